"""Joining an admitted log or its notes, of whichever generation. The caller holds the lock."""

import os
from contextlib import AbstractContextManager
from typing import Protocol

from gitstore.git.commits import Identity, commits_between

from . import sent, sweeping
from .erasures import generation_at
from .generations import level, news
from .merge import joined
from .refs import BRANCH, LOG, NOTES, Fetched


class Joining(sweeping.Swept, Protocol):
    """What a join needs of the `Log`."""

    @property
    def writer(self) -> Identity: ...
    def tip(self) -> str | None: ...
    def afterwards(self, what: str, remedy: str) -> AbstractContextManager[None]: ...


def join(log: Joining, fetched: Fetched) -> None:
    """What is of an older generation never counts as joined, since no ref may keep it."""
    if fetched.ref == NOTES:
        notes = log.notes()
        notes.merge(fetched.oid)
        if notes.is_current(fetched.oid):
            log.memos.mark_joined(fetched.oid)
        else:
            sweeping.retire(log.trees(), fetched.tracking, fetched.oid, None)
        return
    twin = log.memos.twin(fetched.oid) or _join_log(log, fetched)
    log.memos.mark_joined(twin)
    if twin != fetched.oid:
        log.memos.mark_twin(fetched.oid, twin)
        sweeping.retire_fetched(log, {fetched.oid: twin}, LOG)


def _join_log(log: Joining, fetched: Fetched) -> str:
    """Returns the commit of our history that stands for the fetched one."""
    repo, trees, ours = log.repo, log.trees(), log.tip()
    rebuilt = level(trees, ours, fetched.oid) if ours else None
    moved = rebuilt.moved if rebuilt else {}
    theirs = moved.get(fetched.oid, fetched.oid)
    new, why = joined(trees, ours and moved.get(ours, ours), theirs, fetched.label, log.writer)
    if rebuilt and (ours in moved or generation_at(trees, new) != generation_at(trees, ours)):
        trees.objects.flush()
        notice = (
            f"{news(trees, ours, new) or 'the log was rebuilt'}. This clone has dropped the erased "
            "values and kept its own changes; `git gc --prune=now` removes git's last copies"
        )
        sweeping.replace(log, ours, new, rebuilt, why, notice=notice)
        sweeping.finish(log)
        return theirs
    if new != ours:
        trees.objects.publish(LOG, ours, new, why)
    log.catch_up()
    known = [ours] if ours else []
    if fetched.ref == BRANCH or rebuilt:  # No notes come with these, or none that can be used.
        with log.afterwards("its git notes could not be rebuilt", "the log is complete"):
            log.notes().rebuild(commits_between(repo, known, theirs))
    if os.path.exists(sent.replaced_path(repo)) and (
        ops := sent.came_back(repo, set(commits_between(repo, known, theirs)))
    ):
        log.warn(
            f"what was erased only in this clone had reached {fetched.label} after all, and is "
            f"back in the history; run `nxs erase --everywhere --op {' '.join(ops)}`"
        )
    return theirs
