"""The board module: what it adds to a session start and to the status."""

from gitstore.log import Db, Log
from gitstore.module import Module, Section, Summary

from . import view
from .item import MODULE
from .view import lost_claims

_FEW = 5
_HEADING = "\n# Board\n\n`nxf show ID`, `nxf claim ID`, `nxf close ID --reason TEXT`.\n\n"


def _section(db: Db) -> Section:
    ready = view.select(db, view.READY, limit=_FEW)
    claimed = view.select(db, view.UNDER_WAY, limit=_FEW)
    lines = [
        (f"- {claim}\n", item)
        for claim in lost_claims(db)[:_FEW]
        for item in view.select(db, "id = ?", [claim.id])
    ]
    for item in ready + claimed:
        state = f"claimed by {item.assignee}" if item.assignee else "ready"
        lines.append((f"- `{item.id}` {item.priority}, {state}: {item.title}\n", item))
    entries = [(line, {"id": i.id, "title": i.title, "status": i.status}) for line, i in lines]
    return Section(MODULE, _HEADING, entries)


def _counts(log: Log) -> Section:
    counts = log.read(view.VIEW, view.counts)
    line = f"{counts['open']} open and {counts['in_progress']} under way; see `nxf next`.\n"
    return Section(
        MODULE, _HEADING, [(line, {})] if counts["open"] or counts["in_progress"] else []
    )


def _status(log: Log) -> Summary:
    counts, lost = log.read(view.VIEW, lambda db: (view.counts(db), lost_claims(db)))
    row = ", ".join(f"{count} {status}" for status, count in counts.items())
    return Summary({"items": counts, "lost_claims": lost}, {"board": row}, [*map(str, lost)])


DECLARATION = Module(
    view.VIEW, _status, prime=lambda log: log.read(view.VIEW, _section), counts=_counts
)
