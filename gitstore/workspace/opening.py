"""A work tree's log, as the workspace and the agents' hooks open it.

The log calls back here for what only the layers above it know. A warm read needs none of that, so
this is a door.
"""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from gitstore.base.errors import Warn
from gitstore.base.userdirs import personal_folder
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory import MODULE
from gitstore.memory.review.branch import trunk_of
from gitstore.memory.snapshot import Snapshots

if TYPE_CHECKING:
    from gitstore.log.ops import Op
    from gitstore.memory.personal.stores import Stores


class UsersSnapshots(Snapshots):
    """The snapshots of a project's log and the user's own stores. Closing it closes them all."""

    def __init__(self, log: Log) -> None:
        super().__init__(log, self.existing_stores)

    @cached_property
    def stores(self) -> Stores:
        from gitstore.memory.personal.stores import Stores

        return Stores(self.log)

    def existing_stores(self) -> list[Log]:
        return self.stores.existing() if os.path.isdir(personal_folder()) else []

    def close(self) -> None:
        super().close()
        if "stores" in vars(self):
            self.stores.close()
        self.log.close()


def open_log(repo: Repository, warn: Warn, actor: str | None, patience: float) -> Log:
    return Log(
        repo,
        warn=warn,
        policy_for=_Modules,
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
    from .fetching import for_first_use

    for_first_use(repo)


def _uses_nxs(repo: Repository) -> bool:
    from .fetching import uses_nxs

    return uses_nxs(repo)


class _Modules:
    """What the log asks about the modules, when it pushes, joins or erases."""

    def __init__(self, log: Log) -> None:
        self.log = log

    def withdrawn(self, unsent: list[Op]) -> list[Op]:
        from gitstore.memory.withdrawn import withdrawn

        return withdrawn(self.log, unsent)

    def after_withholding(self, ops: list[Op]) -> None:
        from gitstore.githooks.arming import guard_withheld

        guard_withheld(self.log, ops)

    def after_join(self, *, is_first: bool) -> None:
        from gitstore.memory.renames import follow_renames

        follow_renames(self.log, is_first=is_first)

    def after_refusal(self) -> None:
        from .changes.api import after_refusal

        after_refusal(self.log)

    def reads_default_branch(self) -> bool:
        return trunk_of(self.log.repo).is_reviewed

    def settle_changes(self) -> None:
        from .changes.api import settle

        settle(self.log)

    def clear_files(self, lost: list[Op], *, asked: bool) -> list[str]:
        from .erase.files import clear

        return clear(self.log, lost, asked)
