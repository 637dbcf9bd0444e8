"""The memories that match a piece of work, and the lines of those that fit."""

from collections.abc import Sequence
from typing import NamedTuple

from gitstore.log import Db
from gitstore.memory.review.served import Served

from . import index
from .ranking import Match, fitting, rank
from .work import Work

BUDGET = 6000
# Several times as many as that budget holds.
_ENOUGH = 250


class Shown(NamedTuple):
    match: Match
    doubt: str | None

    @property
    def line(self) -> str:
        return self.match.line(self.doubt)


def matches(served: Served, work: Work, *, thorough: bool = False) -> list[Match]:
    """Best first. Only a `thorough` search lists even the weakest, and follows renames, for which
    git is asked about every tied path that is not there."""

    def query(db: Db) -> list[Match]:
        renamed = {}
        if thorough and work.paths:
            from gitstore.memory.staleness import present_names

            renamed = present_names(served.repo, index.paths_of_kind(db, "about"))
        return rank(db, work, renamed, -1 if thorough else _ENOUGH)

    return index.read(served, query)


def within(served: Served, found: Sequence[Match], room: int) -> list[Shown]:
    """The lines that fit, with their marks. Git is asked only about those."""
    from .staleness import doubts

    chosen = fitting(found, room)
    reasons = doubts(served, [match.entry.key for match in chosen])
    return trimmed([Shown(match, reasons.get(match.entry.key)) for match in chosen], room)


def trimmed(shown: list[Shown], room: int) -> list[Shown]:
    kept = []
    for each in shown:
        if (size := len(each.line.encode())) <= room:
            kept.append(each)
            room -= size
    return kept
