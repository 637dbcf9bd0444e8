"""What the log leaves to those who know the modules. Each call comes under the lock."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from .ops import Op


class Policy(Protocol):
    def withdrawn(self, unsent: list[Op]) -> list[Op]:
        """Those of the ops, oldest first, that must not leave whole; each with what must stay."""

    def after_join(self, *, is_first: bool) -> None:
        """May write. `is_first`: the clone has had no log before."""

    def clear_files(self, lost: list[Op], *, asked: bool) -> list[str]:
        """Clears other files of the values that ops have lost.

        Unless this command has `asked` for the erasure, it returns lines on where they still are.
        """
