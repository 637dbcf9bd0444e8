"""The memories that match a piece of work, and what those that fit say in this checkout."""

from collections.abc import Sequence
from typing import NamedTuple

from gitstore.base.budget import Budget
from gitstore.base.text import abridged
from gitstore.base.visible import visible, visible_line
from gitstore.git.repository import Repository
from gitstore.log import Db, stored_text
from gitstore.memory import MODULE
from gitstore.memory.checkout.api import gone, known_names, present_names, truths
from gitstore.memory.lines import truth_marks
from gitstore.memory.snapshot import Snapshot

from . import index
from .ranking import Match, fitting, rank
from .work import Work

BUDGET = 6000
# Several times as many as that budget holds.
_ENOUGH = 250


class Shown(NamedTuple):
    """A memory with the introduction and the text that hold in one checkout."""

    match: Match
    body: str
    stale: str | None = None
    waits: str | None = None
    is_tied: bool = False
    is_newest: bool = True

    @property
    def key(self) -> str:
        return self.match.entry.key

    @property
    def introduction(self) -> str | None:
        return self.match.entry.introduction

    def line(self, *marks: str) -> str:
        return self.match.line(*marks, *truth_marks(self.stale, self.waits))

    def whole(self) -> str:
        tag = self.match.tag(*truth_marks(self.stale, self.waits))
        heading = visible_line(f"{self.key} [{tag}]" if tag else self.key)
        says_more = self.introduction and self.introduction not in self.body
        lead = f"{self.introduction}\n" if says_more else ""
        return f"\n### {heading}\n{visible(lead + self.body.rstrip())}\n"


def matches(snapshot: Snapshot, work: Work, repo: Repository, *, unasked: bool) -> list[Match]:
    """Best first. For a hook, which is `unasked`, the weakest are left out and git is spared."""
    renamed = {}
    if work.paths:
        tied = index.read(snapshot, lambda db: index.paths_of_kind(db, "about"))
        renamed = known_names(snapshot.log, repo, tied) if unasked else present_names(repo, tied)
    most = _ENOUGH if unasked else -1
    return index.read(snapshot, lambda db: rank(db, work, renamed, most, unasked=unasked))


def within(
    snapshot: Snapshot, found: Sequence[Match], room: int, repo: Repository, *, hasty: bool = True
) -> list[Shown]:
    """The lines that fit, with their marks. Git is asked only about those."""
    return trimmed(shown(snapshot, fitting(found, room), repo, hasty=hasty), room)


def trimmed(lines: list[Shown], room: int) -> list[Shown]:
    return Budget(room).fill(lines, Shown.line)


def under_keys(snapshot: Snapshot, keys: Sequence[str], repo: Repository) -> list[Shown]:
    found = index.read(snapshot, lambda db: index.entries(db, keys)) if keys else []
    return shown(snapshot, [*map(Match, found)], repo)


def shown(
    snapshot: Snapshot, found: Sequence[Match], repo: Repository, *, hasty: bool = True
) -> list[Shown]:
    def query(db: Db) -> list[tuple[Shown, list[str]]]:
        rows = []
        for match in found:
            paths = index.paths_of(db, match.entry.key)
            if body := stored_text(db, MODULE, match.entry.key, "body"):
                each = Shown(match, body, is_tied=any(kind == "about" for kind, _ in paths))
                rows.append((each, [path for kind, path in paths if kind == "named"]))
        return rows

    rows = index.read(snapshot, query) if found else []
    lost = gone(repo, (path for _, named in rows for path in named))
    plain = [each._replace(stale=_loss([p for p in named if p in lost])) for each, named in rows]
    if not (tied := [each.key for each in plain if each.is_tied]):
        return plain
    here = truths(snapshot, tied, repo, hasty=hasty)
    for at, each in enumerate(plain):
        if (truth := here.get(each.key)) and (text := truth.text):
            match = each.match._replace(
                entry=each.match.entry._replace(introduction=text.introduction)
            )
            plain[at] = Shown(match, text.body, truth.stale, is_tied=True, is_newest=False)
        elif truth:  # A file that its branch has yet to bring has not gone.
            stale = truth.stale or (None if truth.waits else each.stale)
            plain[at] = each._replace(stale=stale, waits=truth.waits)
    return plain


def _loss(paths: list[str]) -> str | None:
    return f"{abridged(paths, 2)} has gone" if paths else None
