"""The room that a text may take, in bytes of UTF-8."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import TypeVar

from .errors import NxsError

T = TypeVar("T")


def size_of(text: str) -> int:
    return len(text.encode())


class Budget:
    """Nothing is ever cut: a piece takes its room whole, or none."""

    def __init__(self, room: int) -> None:
        self.room = room

    def take(self, piece: str | int) -> bool:
        """Whether a text, or so many bytes, fit. If so, the room shrinks."""
        size = size_of(piece) if isinstance(piece, str) else piece
        if size > self.room:
            return False
        self.room -= size
        return True

    def fill(self, items: Iterable[T], piece: Callable[[T], str | int]) -> list[T]:
        """An item that does not fit is skipped, and shorter ones may follow."""
        return [item for item in items if self.take(piece(item))]

    def headed(self, heading: str, lines: Iterable[str]) -> tuple[str, int]:
        """The heading and as many leading lines as fit, with their number. No line, no heading."""
        rest = Budget(self.room - size_of(heading))
        taken = [*takewhile(rest.take, lines)]
        if not taken:
            return "", 0
        self.room = rest.room
        return heading + "".join(taken), len(taken)


def check_page(limit: int | None, offset: int = 0) -> None:
    if offset < 0 or (limit is not None and limit < 0):
        raise NxsError("validation", "limit and offset count entries", remedy="give 0 or more")
