"""The memories that match a piece of work, and the lines of those that fit."""

from collections.abc import Sequence
from typing import NamedTuple

from gitstore.base.budget import Budget
from gitstore.log import Db
from gitstore.memory.snapshot import Snapshot

from . import index
from .ranking import Match, fitting, rank
from .staleness import doubts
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


def matches(snapshot: Snapshot, work: Work, *, thorough: bool = False) -> list[Match]:
    """Best first. Only a `thorough` search lists even the weakest, and follows renames, for which
    git is asked about every tied path that is not there."""

    def query(db: Db) -> list[Match]:
        renamed = {}
        if thorough and work.paths:
            from gitstore.memory.staleness import present_names

            renamed = present_names(snapshot.repo, index.paths_of_kind(db, "about"))
        return rank(db, work, renamed, -1 if thorough else _ENOUGH)

    return index.read(snapshot, query)


def within(snapshot: Snapshot, found: Sequence[Match], room: int) -> list[Shown]:
    """The lines that fit, with their marks. Git is asked only about those."""
    chosen = fitting(found, room)
    reasons = doubts(snapshot, [match.entry.key for match in chosen])
    return trimmed([Shown(match, reasons.get(match.entry.key)) for match in chosen], room)


def trimmed(shown: list[Shown], room: int) -> list[Shown]:
    return Budget(room).fill(shown, lambda each: each.line)
