"""A work tree's log, as the workspace and the agents' hooks open it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from gitstore.base.errors import Warn
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory import MODULE

if TYPE_CHECKING:
    from .policy import ModulePolicy


def open_log(repo: Repository, warn: Warn, actor: str | None, patience: float) -> Log:
    return Log(
        repo,
        warn=warn,
        policy_for=_policy_for,
        find_agent=_find_agent,
        first_use=_first_use,
        actor=actor,
        noted={MODULE},
        expected=lambda: _uses_nxs(repo),
        patience=patience,
    )


def _find_agent(given: str | None) -> str | None:
    from gitstore.hosts.known import running

    return running(given)


def _first_use(repo: Repository) -> None:
    from gitstore import config

    if config.exists(repo):
        from .fetching import for_first_use

        for_first_use(repo)


def _policy_for(log: Log) -> ModulePolicy:
    from .policy import ModulePolicy

    return ModulePolicy(log)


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
