"""Joining an admitted log or its notes, of whichever generation. The caller holds the lock."""

import os
from contextlib import AbstractContextManager
from typing import Protocol

from gitstore.git.commits import Identity, commits_between, is_ancestor, one_line
from gitstore.git.trees import Trees
from gitstore.log import sent
from gitstore.log.commit import add_snapshot, read_snapshot
from gitstore.log.erase import cleanup
from gitstore.log.erase.copies import Copies
from gitstore.log.erase.model import generation_at
from gitstore.log.erase.rewrite import Rebuilt, level, news
from gitstore.log.erase.screening import Screened, take_out, written_unaware
from gitstore.log.refs import BRANCH, LOG, NOTES, Fetched
from gitstore.log.state import join_states


class Joining(cleanup.Swept, Protocol):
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
            cleanup.retire(log.trees(), fetched.tracking, fetched.oid, None)
        return
    twin = log.memos.twin(fetched.oid) or _join_log(log, fetched)
    log.memos.mark_joined(twin)
    if twin != fetched.oid:
        log.memos.mark_twin(fetched.oid, twin)
        cleanup.retire_fetched(log, {fetched.oid: twin}, LOG)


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
            cleanup.replace(log, ours, new, screened.rebuilt, why, notice=notice)
            cleanup.finish(log)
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


def joined(
    trees: Trees, ours: str | None, theirs: str, source: str, by: Identity
) -> tuple[str, str]:
    """A commit that descends from both and whose state is their join, and words for the reflog.

    The states are joined whatever the ancestry says, so that a descendant which has
    dropped entities removes nothing here.
    """
    repo, subject = trees.objects.repo, f"join {source}"
    if ours == theirs:
        return theirs, subject
    mine, other = read_snapshot(trees, ours), read_snapshot(trees, theirs)
    state = join_states(trees, mine.state, other.state)
    clock = max(mine.clock or 0, other.clock or 0)
    if ours and state == mine.state and is_ancestor(repo, theirs, ours):
        return ours, subject
    if (state, clock) == other and (ours is None or is_ancestor(repo, ours, theirs)):
        return theirs, f"fast-forward to {source}"
    parents = [ours, theirs] if ours else [theirs]
    return add_snapshot(trees, state, clock, parents=parents, subject=subject, by=by), subject
