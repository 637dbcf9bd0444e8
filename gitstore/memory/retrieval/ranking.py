"""Which memories bear on a piece of work, how much, and which of them get the room."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitstore.base.budget import Budget, size_of
from gitstore.log import Db
from gitstore.memory import RULES
from gitstore.memory.lines import listed_line

from . import index, paths
from .index import Indexed
from .paths import TIED, Link
from .work import Work

# A match is strong from this multiple of par, or where few memories name one of the work's paths.
_STRONG_WORDS = 1.2
_STRONG_PATH = 0.3
_SURE_OF_ROOM = 3
_NEWEST_GAINS = 0.2
_LENGTH_COSTS = 0.4


class Match(NamedTuple):
    entry: Indexed
    score: float
    why: str
    tied: bool = False
    strong: bool = False

    def tags(self, doubt: str | None) -> str:
        tags = ["rule"] if self.entry.category == RULES else []
        if self.entry.origin:
            tags.append(self.entry.origin)
        if doubt:
            tags.append(f"stale: {doubt}")
        return "; ".join(tags)

    def line(self, doubt: str | None = None) -> str:
        return listed_line(self.entry.key, self.entry.introduction, self.tags(doubt))


def rank(db: Db, work: Work, renamed: Mapping[str, str], most: int) -> list[Match]:
    """Best first: the item's own, those tied to a path, and then by words and named paths.

    Words find at `most` so many, or with -1 any number.
    """
    found = {match.entry.key: match for match in _by_words(db, work.terms, most)}
    links = [*paths.links(db, work.paths, work.loose_paths, renamed)]
    if work.item:
        links += [Link(e, 2 * TIED + 1, f"on {work.item}") for e in index.on_item(db, work.item)]
    best = {link.entry.key: link for link in sorted(links, key=lambda link: link[1:])}
    for key, (entry, weight, why) in best.items():
        words = found.get(key, Match(entry, 0, ""))
        strong = words.strong or weight >= _STRONG_PATH
        found[key] = Match(entry, words.score + weight, why, weight >= TIED, strong)
    readable = (
        match
        for match in found.values()
        if not match.entry.items or work.item in match.entry.items.split(",")
    )
    return sorted(readable, key=lambda m: (m.score, m.entry.updated, m.entry.key), reverse=True)


def fitting(matches: Sequence[Match], room: int) -> list[Match]:
    """Those that get the room, in the order given.

    The tied ones and the first few are sure of theirs. Among the rest, where scores tell little,
    a newer memory is the likelier to hold still, and a shorter line leaves room for another.
    """
    # No line is shorter than 10 bytes, and one far down the list would never get its turn.
    matches = matches[: max(200, room // 10)]
    sizes = [size_of(match.line()) for match in matches]
    dates = sorted(match.entry.updated for match in matches)
    newness = {date: place / len(dates) for place, date in enumerate(dates)}

    def claim(at: int) -> float:
        match = matches[at]
        if match.tied or at < _SURE_OF_ROOM:
            return float("inf")
        gain = 1 + _NEWEST_GAINS * newness[match.entry.updated]
        return float(match.score * gain / sizes[at] ** _LENGTH_COSTS)

    chosen = Budget(room).fill(
        sorted(range(len(matches)), key=claim, reverse=True), sizes.__getitem__
    )
    return [matches[at] for at in sorted(chosen)]


def _by_words(db: Db, terms: Sequence[str], most: int) -> list[Match]:
    if not terms:
        return []
    known, par = index.weigh(db, terms)
    scored = index.ranked(db, index.any_of(known), most) if known else []
    return [
        Match(entry, score / scored[0][1], "matches the task", strong=score > _STRONG_WORDS * par)
        for entry, score in scored
    ]
