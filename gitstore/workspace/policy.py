"""What the log asks about the modules, when it pushes, joins or erases."""

from typing import NamedTuple

from gitstore.log import Log
from gitstore.log.ops import Op
from gitstore.memory import renames
from gitstore.memory.review.branch import trunk_of


class ModulePolicy(NamedTuple):
    log: Log

    def withdrawn(self, unsent: list[Op]) -> list[Op]:
        from gitstore.memory.withdrawn import withdrawn

        return withdrawn(self.log, unsent)

    def after_withholding(self, ops: list[Op]) -> None:
        from gitstore.githooks.arming import guard_withheld

        guard_withheld(self.log, ops)

    def after_join(self, *, is_first: bool) -> None:
        renames.follow_renames(self.log, is_first=is_first)

    def after_refusal(self) -> None:
        from .changes.api import after_refusal

        after_refusal(self.log)

    def reads_default_branch(self) -> bool:
        return trunk_of(self.log.repo).is_reviewed

    def settle_changes(self) -> None:
        from .changes.api import settle

        settle(self.log)

    def clear_files(self, lost: list[Op], *, asked: bool) -> list[str]:
        from gitstore.githooks.arming import guard_erased

        from .erase.files import clear

        guard_erased(self.log, lost)
        return clear(self.log, lost, asked)
