"""The pieces that set-up puts into files. Each is a pure pair of edits that undo each other.

A text of None is a file that does not exist. `depth` says how much of a piece's surroundings
the user had before it came: 0 no file, 1 the file, and one more for each JSON container.
Removal clears away only what lies deeper.
"""

from typing import Literal, Protocol

from gitstore.base.errors import NxsError

State = Literal["present", "missing", "outdated", "custom"]
"""`custom`: the user has a version of their own, which set-up neither changes nor removes."""


class Piece(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def what(self) -> str: ...
    def state(self, text: str | None) -> State: ...
    def depth(self, text: str | None) -> int: ...
    def add(self, text: str | None) -> str: ...
    def remove(self, text: str, depth: int) -> str | None: ...


def untouchable(file: str, problem: str) -> NxsError:
    return NxsError(
        "validation", f"{file} {problem}", remedy="nothing was changed. Correct it and try again"
    )
