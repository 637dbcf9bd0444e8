"""The inward half of a sync: fetch, decide whether the remote is ours, and join."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from gitstore.base.errors import NxsError
from gitstore.base.locking import FileLock, LockBusy
from gitstore.git.commits import Project
from gitstore.git.plumbing import delete_ref
from gitstore.git.remotes import default_remote
from gitstore.log import sent
from gitstore.log.folders import disposable
from gitstore.log.refs import BRANCH, NOTES, tracking_ref
from gitstore.log.store import Store

from . import consent
from .admission import Refused, Unrelated, admit, code_tips, lacks_objects, names_code
from .joining import join
from .remote import RefOutcome, Remote

# Even a hook waits this many seconds for its turn, so that a fetch in the background can end.
_A_SHORT_SYNC = 8.0


class Pulled(NamedTuple):
    outcome: RefOutcome
    refs: dict[str, str]
    """Where the remote's refs stood. Its logs have been joined at just these commits."""


def turn_with(log: Store, remote: Remote) -> FileLock:
    """One sync at a time with each remote. Writes, and syncs with other remotes, go on."""
    path = disposable(log.repo, f"sync-{quote(remote.label, safe='')}.lock")
    return FileLock(path, max(log.lock_timeout, _A_SHORT_SYNC), log.warn)


def pull(log: Store, remote: Remote, *, allow_unrelated: bool = False) -> Pulled:
    """Fetch and join. The caller has its `turn_with` the remote."""
    before = remote.known()
    if before.keys() - {NOTES}:
        consent.note_synced(log)
    outcome = remote.fetch(meanwhile=log.objects.backend)  # Loading pygit2 takes about as long.
    if any(lacks_objects(log.repo, oid) for oid in remote.known().values()):
        outcome = remote.fetch(refetch=True)
    if outcome.kind != "done":
        return Pulled(outcome, {})
    sent.conclude(log.repo, remote.label)
    brought = remote.fetched()
    new = [fetched for fetched in brought if not log.facts.is_joined(fetched.oid)]
    logs = [fetched for fetched in new if fetched.ref != NOTES]
    with _forgetting_if_refused(log, remote, before):
        for fetched in logs:
            admit(
                log.trees(), fetched, remote.name, lambda: allow_unrelated or is_ours(log, remote)
            )
        if remote.known().keys() == {NOTES} and not (allow_unrelated or is_ours(log, remote)):
            raise Unrelated(remote.name)
    for fetched in logs:
        join(log, fetched)
    for fetched in new[len(logs) :]:
        try:
            admit(log.trees(), fetched, remote.name, lambda: True)
            join(log, fetched)
        except LockBusy:
            raise
        except NxsError as error:
            log.warn(f"the git notes were not merged: {error.msg}")
            if isinstance(error, Refused):
                log.facts.mark_refused(fetched.oid, error.msg)
    return Pulled(outcome, {fetched.ref: fetched.oid for fetched in brought})


def is_ours(log: Store, remote: Remote, advertised: Mapping[str, str] | None = None) -> bool:
    """Whether a remote whose log does not show it, or that has none, is this project's."""
    branches = code_tips(remote.advertised() if advertised is None else advertised)
    project = Project(log.repo, BRANCH)
    if branches and project.tips:
        return remote.has_code_of(project, branches)
    logs = [oid for ref, oid in remote.known().items() if ref != NOTES]
    if not branches and not logs:
        return True  # It is new or wiped, and so nobody's.
    if project.tips and any(names_code(log.trees(), oid) for oid in logs):
        return False
    # One side has no commit yet. All that speaks for the remote is that the clone calls it its own.
    return remote.of == default_remote(log.repo)


@contextlib.contextmanager
def _forgetting_if_refused(log: Store, remote: Remote, before: Mapping[str, str]) -> Iterator[None]:
    """No ref keeps what was turned away, so that `git gc` drops it and reads do not meet it."""
    try:
        yield
    except Refused:
        with log.locked():
            for ref, oid in remote.known().items():
                if not log.facts.is_joined(oid):
                    delete_ref(log.repo, name := tracking_ref(remote.label, ref))
                    if ref in before and log.facts.is_joined(before[ref]):
                        log.trees().objects.publish(name, None, before[ref], "refused")
        raise
