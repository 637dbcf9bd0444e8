"""What the log asks about the modules, when it pushes, joins or erases."""

from typing import NamedTuple

from gitstore.log import Log
from gitstore.log.ops import Op
from gitstore.memory import renames


class ModulePolicy(NamedTuple):
    log: Log

    def withdrawn(self, unsent: list[Op]) -> list[Op]:
        from gitstore.memory.withdrawn import withdrawn

        return withdrawn(self.log, unsent)

    def after_withholding(self, ops: list[Op]) -> None:
        from gitstore.githooks.installer import guard_pushes

        remedy = "look for the text in unpushed commits before you push"
        with self.log.afterwards("pushes of the code are not guarded", remedy):
            guard_pushes(self.log, ops)

    def after_join(self, *, is_first: bool) -> None:
        renames.follow_renames(self.log, is_first=is_first)

    def clear_files(self, lost: list[Op], *, asked: bool) -> list[str]:
        from .erase.files import clear

        return clear(self.log, lost, asked)
