"""Choosing ops by when they were written, and by whom."""

from typing import NamedTuple

from gitstore.base.text import comparable
from gitstore.base.times import iso

from .ops import Op


class Pick(NamedTuple):
    """The newest ops that fit all of these. `prefix` is the start of an op's id."""

    since: int = 0
    author: str | None = None
    agent: bool = False
    prefix: str = ""
    limit: int | None = None

    def takes(self, op: Op) -> bool:
        return (
            bool(op.set)
            and (not self.since or op.time >= iso(self.since))
            and (self.author is None or _same_name(op.author, self.author))
            and (not self.agent or op.agent is not None)
        )


def _same_name(one: str, other: str) -> bool:
    return comparable(one.strip()) == comparable(other.strip())
