"""Which URLs may be sent the log without being asked for by name.

A remote's name says nothing: it can be pointed at a public repository from one day to the next.
"""

import os
from collections.abc import Sequence

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, write_atomic
from gitstore.git.commits import roots
from gitstore.git.repository import Repository
from gitstore.log import sent
from gitstore.log.folders import kept
from gitstore.log.store import Store

from .remote import Remote


def require(log: Store, remote: Remote, theirs: Sequence[str]) -> None:
    """Refuses a new URL whose logs, `theirs`, lack a history that this clone shares elsewhere."""
    repo, tip = log.repo, log.tip()
    if tip is None or remote.url in _given(repo):
        return
    outside = sent.unsent(repo, log.facts, tip).above
    if not outside and os.path.exists(_path(repo)):
        outside = [tip]
    there = [log.facts.twin(commit) or commit for commit in theirs]
    if (roots(repo, outside) & roots(repo, [tip])) - roots(repo, there):
        raise NxsError(
            "sync",
            f"this clone has never sent its log to {remote.url}, so nothing was sent now",
            remedy="if all memories, the board, the chat and their history may go there, "
            f"run `nxs sync {remote.of if remote.named else 'URL'}` once",
        )


def record(log: Store, remote: Remote) -> None:
    if remote.url not in _given(log.repo):
        with log.locked():
            urls = [*_given(log.repo), remote.url]
            write_atomic(_path(log.repo), os.fsencode("\n".join(urls)), shared=True)


def note_synced(log: Store) -> None:
    """Before a fetch prunes the tracking refs, which may be all that shows an earlier sync."""
    if not os.path.exists(_path(log.repo)):
        with log.locked():
            write_atomic(_path(log.repo), os.fsencode("\n".join(_given(log.repo))), shared=True)


def _given(repo: Repository) -> list[str]:
    return os.fsdecode(read_bytes(_path(repo)) or b"").splitlines()


def _path(repo: Repository) -> str:
    return kept(repo, "destinations")
