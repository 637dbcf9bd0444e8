"""A work tree's log, as the workspace and the agents' hooks open it."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from gitstore.base.errors import Warn
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory import MODULE

if TYPE_CHECKING:
    from gitstore.log import Op


def open_log(repo: Repository, warn: Warn, actor: str | None, patience: float) -> Log:
    log = Log(
        repo,
        warn=warn,
        actor=actor,
        noted={MODULE},
        expected=lambda: _uses_nxs(repo),
        patience=patience,
    )
    log.on_erased, log.on_written = partial(_clear_files, log), partial(_look_over, log)
    return log


def _clear_files(log: Log, lost: list[Op], asked: bool) -> list[str]:
    from .erase.files import clear

    return clear(log, lost, asked)


def _look_over(log: Log, ops: list[Op]) -> None:
    from .passwords import warn_of_passwords

    warn_of_passwords(log, ops)


def _uses_nxs(repo: Repository) -> bool:
    """Whether the checkout shows that the team has a store, even if this clone has none yet."""
    from gitstore import config
    from gitstore.memory.document import FIRST_LINE, NAME

    path = os.path.join(repo.root, NAME)
    if config.exists(repo):
        return True
    if not os.path.isfile(path) or os.path.islink(path):
        return False
    with open(path, "rb") as file:
        return file.read(200).startswith(FIRST_LINE.encode())
