"""Joining an admitted log or its notes, of whichever generation. The caller holds the lock."""

import os
from contextlib import AbstractContextManager
from typing import Protocol

from gitstore.git.commits import Identity, commits_between, one_line
from gitstore.git.trees import Trees

from . import sent, sweeping
from .copies import Copies
from .erasures import generation_at
from .generations import Rebuilt, level, news
from .merge import joined
from .refs import BRANCH, LOG, NOTES, Fetched
from .screening import Screened, take_out, written_unaware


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
    if ours and rebuilt:
        trees.objects.flush()
        screened = _without_copies(log, trees, new, rebuilt, (ours, fetched.oid))
        new, moved = screened.tip, screened.rebuilt.moved
        theirs = moved.get(fetched.oid, fetched.oid)
        if ours in moved or generation_at(trees, new) != generation_at(trees, ours):
            notice = (
                f"{news(trees, ours, new) or 'the log was rebuilt'}. This clone has dropped the "
                "erased values and kept its own changes; `git gc --prune=now` removes git's last "
                "copies"
            )
            notice = "\n".join(map(one_line, [notice, *screened.notices]))
            sweeping.replace(log, ours, new, screened.rebuilt, why, notice=notice)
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


def _without_copies(
    log: Joining, trees: Trees, tip: str, rebuilt: Rebuilt, sides: tuple[str, str]
) -> Screened:
    ours, theirs = (written_unaware(trees, rebuilt, *pair) for pair in (sides, sides[::-1]))
    copies = Copies(ours.certain + theirs.certain, ours.suspected)
    outside = [*sent.unsent(log.repo, log.memos, sides[0]).above, sides[1]]
    return take_out(trees, tip, rebuilt, copies, outside, log.writer)
