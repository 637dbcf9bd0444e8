"""The outward half of a sync: what is pushed, what may be pushed over, and what a refusal means."""

import os
import re
from collections.abc import Mapping

from gitstore.base.errors import REPAIR, NxsError
from gitstore.git.commits import is_ancestor
from gitstore.git.remotes import default_remote
from gitstore.log import sent
from gitstore.log.commit import generation_at
from gitstore.log.erase import outstanding
from gitstore.log.notes import Notes
from gitstore.log.refs import BRANCH, LOG, NOTES, Fetched, journal_path, tracking_ref
from gitstore.log.store import Store

from .joining import join
from .rebuilding import rebuild_unpushed
from .refused import note_refusal, was_refused
from .remote import RefOutcome, Remote
from .replaying import clear_standing, replay
from .withholding import withhold_withdrawn

# What GitHub, GitLab, Gitea, Gerrit, Azure and Bitbucket say of a commit that breaks their rules.
_OVER_A_SIGNATURE = re.compile(r"(?i)\b(signatures?|(un)?signed(?!-off)|gpg|unverified commit)\b")
_OVER_AN_EMAIL = re.compile(r"(?i)\b(e-?mails?|author|committer)\b")
_REBUILT = RefOutcome("raced", "this clone's log was rebuilt meanwhile")


def prepare(
    log: Store, remote: Remote, ref: str, theirs: Mapping[str, str], *, redo: bool = False
) -> str | None:
    """The commit to push, rebuilt where that is due. None: the log was replaced meanwhile."""
    tip = log.tip()
    if tip not in theirs.values():
        tip = withhold_withdrawn(log)
    sign = (redo or ref == BRANCH) and log.repo.is_on("commit.gpgSign")
    if tip is None or not (redo or sign):
        return tip
    return rebuild_unpushed(log, tip, remote.label, theirs, anew=redo, sign=sign)


def push_refs(
    log: Store, remote: Remote, ref: str, tip: str, theirs: Mapping[str, str], *, joined: bool
) -> dict[str, RefOutcome]:
    """The outcome for each ref that had to move. A refusal of the log is raised.

    Only where `theirs` have been `joined` may an older generation among them be replaced. A refusal
    of that is an outcome.
    """
    with log.locked():  # An erasure must either come before this push, or know of it.
        if not _is_still_ours(log, tip):
            return {ref: _REBUILT}
        older = _older(log, tip, theirs) if joined else {}
        tips = {ref: tip, **dict.fromkeys(older.keys() - {NOTES}, tip)}
        if (ref == LOG or NOTES in older) and (notes := _notes(log, theirs)):
            tips[NOTES] = notes
        tips = {name: oid for name, oid in tips.items() if theirs.get(name) != oid}
        if tips:
            sent.announce(log.repo, remote.label, tip)
    # Clones must not get a generation's notes from a remote that refuses its log.
    later = {NOTES: tips.pop(NOTES)} if ref in older and NOTES in tips else {}
    outcomes = _push(log, remote, tips, older)
    if (of_log := outcomes.get(ref, RefOutcome("done"))).kind == "done":
        outcomes |= _push(log, remote, later, older)
    sent.conclude(log.repo, remote.label)
    refused = {name: each.reason for name, each in outcomes.items() if each.kind == "refused"}
    if ref not in older and of_log.kind != "raced":
        _note_outcome(log, remote, is_refused=of_log.kind == "refused")
    if of_log.kind == "refused" and ref not in older:
        raise _refusal(remote, ref, of_log.reason)
    if of_log.kind != "raced" and joined:
        kept = [_still_held(remote, name, refused[name]) for name in refused if name in older]
        outstanding.note(log.repo, remote.label, " ".join(kept) or None)
        for line in kept:
            log.warn(line)
    if of_log.kind == "done" and NOTES in refused and NOTES not in older:
        warn_of_notes(log, remote, refused[NOTES])
    return outcomes


def push_beside_erasure(
    log: Store, remote: Remote, ref: str, theirs: Mapping[str, str]
) -> tuple[RefOutcome, int]:
    """For a remote that has refused to have `ref` replaced. Also says how many ops it has got."""
    clear_standing(log, theirs[ref])
    if (tip := withhold_withdrawn(log)) is None:
        return _REBUILT, 0
    sign = ref == BRANCH and log.repo.is_on("commit.gpgSign")
    commit, count = replay(log, tip, theirs[ref], sign=sign)
    with log.locked():
        if not _is_still_ours(log, tip):
            return _REBUILT, 0
        sent.announce(log.repo, remote.label, tip)
    outcome = remote.push({ref: commit}, {})[ref] if commit != theirs[ref] else RefOutcome("done")
    if outcome.kind == "done":
        log.facts.mark_twin(commit, tip)
        join(log, Fetched(remote.label, ref, commit))  # No ref may keep that history.
        _track(log, tracking_ref(remote.label, ref), tip)
    sent.conclude(log.repo, remote.label)
    if outcome.kind == "refused":
        raise _refusal(remote, ref, outcome.reason)
    return outcome, count if outcome.kind == "done" else 0


def _note_outcome(log: Store, remote: Remote, *, is_refused: bool) -> None:
    if (is_refused or was_refused(log.repo)) and remote.of == default_remote(log.repo):
        note_refusal(log.repo, refused=is_refused)
        if is_refused:
            log.policy.after_refusal()


def _is_still_ours(log: Store, tip: str) -> bool:
    now = log.tip()
    return now == tip or bool(now and is_ancestor(log.repo, tip, now))


def _push(
    log: Store, remote: Remote, tips: Mapping[str, str], older: Mapping[str, str]
) -> dict[str, RefOutcome]:
    if not tips:
        return {}
    outcomes = remote.push(tips, {name: older[name] for name in tips if name in older})
    for name, outcome in outcomes.items():
        if outcome.kind == "done":
            log.facts.mark_joined(tips[name])
            _track(log, tracking_ref(remote.label, name), tips[name])
    return outcomes


def warn_of_notes(log: Store, remote: Remote, reason: str) -> None:
    redo = "; `nxs sync --redo` rebuilds them" if _OVER_AN_EMAIL.search(reason) else ""
    log.warn(f"the log is synced, but {remote.name} refused {NOTES}: {reason}{redo}")


def _older(log: Store, tip: str, theirs: Mapping[str, str]) -> dict[str, str]:
    """The remote's refs that hold erased values."""
    if not generation_at(log.trees(), tip):
        return {}

    def is_older(ref: str, oid: str) -> bool:
        if ref == NOTES:
            return log.facts.refusal(oid) is None and not Notes(log).is_current(oid)
        return log.facts.twin(oid) is not None and not is_ancestor(log.repo, oid, tip)

    return {ref: oid for ref, oid in theirs.items() if is_older(ref, oid)}


def _notes(log: Store, theirs: Mapping[str, str]) -> str | None:
    """Our notes, if they may be pushed."""
    unmerged = NOTES in theirs and log.facts.refusal(theirs[NOTES]) is not None
    if unmerged or os.path.exists(journal_path(log.repo)):
        return None
    try:
        if notes := log.repo.ref(NOTES):
            log.trees().objects.read(notes)
        return notes
    except NxsError:
        log.warn(f"{NOTES} is damaged and was not pushed; {REPAIR}")
        return None


def _still_held(remote: Remote, ref: str, reason: str) -> str:
    if remedy := _for_commits(reason):
        remedy += ", then run `nxs sync --redo`"
    else:
        remedy = "allow a forced push to that ref once, then run `nxs sync`"
    return (
        f"an erasure is outstanding: {remote.name} refused to replace {ref}, which still holds "
        f"what was erased ({reason.rstrip('.')}); {remedy}."
    )


def _refusal(remote: Remote, ref: str, reason: str) -> NxsError:
    if remedy := _for_commits(reason):
        again = "run `nxs sync --redo`, which rebuilds the unpushed commits"
        return remote.failure(f"push {ref} to", reason, remedy, again)
    remedy = "check that you may push there"
    if ref == LOG:
        remedy += (
            ', and if the host accepts only branches set sync.ref = "branch" '
            "with `nxs init --sync-ref branch`"
        )
    return remote.failure(f"push {ref} to", reason, remedy)


def _for_commits(reason: str) -> str | None:
    """The remedy, if a host has refused a push over who made or signed its commits."""
    said = re.sub(r"\S*[/\\]\S*", "", reason)  # Without URLs and paths, which can hold any word.
    if _OVER_A_SIGNATURE.search(said):
        return "set up signing in git and turn on commit.gpgSign"
    if _OVER_AN_EMAIL.search(said):
        return "set git's user.name and user.email to what the host accepts"
    return None


def _track(log: Store, ref: str, new: str) -> None:
    # Git does this itself after a push where our refspecs are configured.
    with log.afterwards(f"{ref} could not be updated", "the next sync does that"), log.locked():
        old = log.repo.ref(ref)
        if old != new and (old is None or log.facts.is_joined(old)):
            log.trees().objects.publish(ref, old, new, "push")
