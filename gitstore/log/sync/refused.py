"""Whether the default remote has refused this clone's log, and not taken it since."""

import os

from gitstore.base.files import remove, write_atomic
from gitstore.git.repository import Repository
from gitstore.log.folders import kept


def was_refused(repo: Repository) -> bool:
    return os.path.exists(_path(repo))


def note_refusal(repo: Repository, *, refused: bool) -> None:
    if refused:
        write_atomic(_path(repo), b"", shared=True)
    else:
        remove(_path(repo))


def _path(repo: Repository) -> str:
    return kept(repo, "refused")
