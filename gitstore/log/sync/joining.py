"""Joining a fetched log or its notes, of whichever generation."""

import os

from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.locking import LockBusy
from gitstore.git.commits import Identity, commits_between, is_ancestor, one_line
from gitstore.git.trees import Trees
from gitstore.log import sent
from gitstore.log.arrivals import not_joined, unjoined
from gitstore.log.commit import add_log_commit, generation_at, read_commit_state
from gitstore.log.erase import cleanup
from gitstore.log.erase.copies import Copies
from gitstore.log.erase.rewrite import Rebuilt, level, news
from gitstore.log.erase.screening import Screened, take_out, written_unaware
from gitstore.log.notes import Notes
from gitstore.log.refs import BRANCH, LOG, NOTES, Fetched, journal_path
from gitstore.log.state import join_states
from gitstore.log.store import Store

from .admission import Refused, admit


def join_fetched(log: Store, *, quietly: bool) -> None:
    """What a plain `git fetch` has brought, after a killed erasure. A failure is a warning."""
    _finish_erasure(log)
    for fetched in unjoined(log):
        try:
            if log.facts.refusal(fetched.oid) is None:
                with log.locked(briefly=True):
                    _admit_and_join(log, fetched)
        except (NxsError, OSError) as error:
            if not quietly:
                log.warn(not_joined(fetched, as_refusal(error).msg))


def join(log: Store, fetched: Fetched) -> None:
    """A log or notes that have been admitted. Takes the lock, and may commit."""
    with log.locked():
        is_first = log.tip() is None
        _join(log, fetched)
        if fetched.ref != NOTES:
            with log.afterwards("not all that it brought was followed up", "sync again"):
                log.policy.after_join(is_first=is_first)


def _finish_erasure(log: Store) -> None:
    if os.path.exists(journal_path(log.repo)):
        try:
            with log.locked(briefly=True):
                cleanup.finish(log)
        except LockBusy:
            return  # Whoever has the lock is at it, or has just done it.
        except (NxsError, OSError) as error:
            log.warn(f"an erasure is unfinished in this clone: {as_refusal(error).msg}")


def _admit_and_join(log: Store, fetched: Fetched) -> None:
    if _is_ours_already(log, fetched):
        log.facts.mark_joined(fetched.oid)
    elif not log.facts.is_joined(fetched.oid):
        try:
            admit(log.trees(), fetched, fetched.label, None)
        except Refused as refusal:
            log.facts.mark_refused(fetched.oid, refusal.msg)
            raise
        join(log, fetched)


def _is_ours_already(log: Store, fetched: Fetched) -> bool:
    """As after a sync, once the cache has been lost. Our notes may be older than an erasure."""
    tip = log.repo.ref(LOG)
    if fetched.ref != NOTES:
        return fetched.oid == tip
    if fetched.oid != log.repo.ref(NOTES):
        return False
    return not generation_at(log.objects.trees_to_read(), tip)


def _join(log: Store, fetched: Fetched) -> None:
    """What is of an older generation never counts as joined, since no ref may keep it."""
    if fetched.ref == NOTES:
        notes = Notes(log)
        notes.merge(fetched.oid)
        if notes.is_current(fetched.oid):
            log.facts.mark_joined(fetched.oid)
        else:
            cleanup.retire(log.trees(), fetched.tracking, fetched.oid, None)
        return
    twin = log.facts.twin(fetched.oid) or _join_log(log, fetched)
    log.facts.mark_joined(twin)
    if twin != fetched.oid:
        log.facts.mark_twin(fetched.oid, twin)
        cleanup.retire_fetched(log, {fetched.oid: twin}, LOG)


def _join_log(log: Store, fetched: Fetched) -> str:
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
    log.refresh()
    known = [ours] if ours else []
    if fetched.ref == BRANCH or rebuilt:  # No notes come with these, or none that can be used.
        with log.afterwards("its git notes could not be rebuilt", "the log is complete"):
            Notes(log).rebuild(commits_between(repo, known, theirs))
    if os.path.exists(sent.replaced_path(repo)) and (
        ops := sent.came_back(repo, set(commits_between(repo, known, theirs)))
    ):
        log.warn(
            f"what was erased only in this clone had reached {fetched.label} after all, and is "
            f"back in the history; run `nxs erase --everywhere --op {' '.join(ops)}`"
        )
    return theirs


def _without_copies(
    log: Store, trees: Trees, tip: str, rebuilt: Rebuilt, sides: tuple[str, str]
) -> Screened:
    ours, theirs = (written_unaware(trees, rebuilt, *pair) for pair in (sides, sides[::-1]))
    copies = Copies(ours.certain + theirs.certain, ours.suspected)
    outside = [*sent.unsent(log.repo, log.facts, sides[0]).above, sides[1]]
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
    mine, other = read_commit_state(trees, ours), read_commit_state(trees, theirs)
    state = join_states(trees, mine.state, other.state)
    clock = max(mine.clock or 0, other.clock or 0)
    if ours and state == mine.state and is_ancestor(repo, theirs, ours):
        return ours, subject
    if (state, clock) == other and (ours is None or is_ancestor(repo, ours, theirs)):
        return theirs, f"fast-forward to {source}"
    parents = [ours, theirs] if ours else [theirs]
    return add_log_commit(trees, state, clock, parents=parents, subject=subject, by=by), subject
