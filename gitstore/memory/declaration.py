"""The memory module. Its index is the frame of prime, so it has no section there."""

import contextlib

from gitstore.base.text import counted
from gitstore.log import Log, count_contested
from gitstore.module import Module, Summary

from . import MODULE, view
from .snapshot import Scope, Snapshots


def _conflicts(log: Log) -> Summary:
    count = log.query(lambda db: count_contested(db, MODULE))
    notices = [f"{counted(count, 'open conflict')}: see `nxm conflicts`"] if count else []
    return Summary({"conflicts": count}, notices=notices)


def _status(log: Log) -> Summary:
    tally = log.read(view.VIEW, view.tally)
    with contextlib.closing(Snapshots(log, list)) as snapshots:
        waiting = snapshots.take(Scope.TEAM).count_waiting()
    fields = {"memories": tally.active, "unsorted": tally.unsorted, "pending": waiting or 0}
    rows = {"memories": f"{tally.active} ({tally.unsorted} unsorted)"}
    if waiting is not None:
        rows["review"] = f"{waiting} waiting; see `nxm review`" if waiting else "nothing waits"
    return Summary(fields, rows).plus(_conflicts(log))


DECLARATION = Module(view.VIEW, _status, after_sync=_conflicts)
