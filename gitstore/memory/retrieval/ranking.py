"""Which memories bear on a piece of work, how much, and which of them get the room."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitstore.base.budget import Budget, size_of
from gitstore.log import Db
from gitstore.memory import RULES
from gitstore.memory.lines import listed_line, marked

from . import index, paths, scoring
from .index import Indexed
from .ordinary import is_ordinary
from .paths import TIED, Link
from .work import Work

# How many times a word that one memory has the best match must score: by a prompt's telling words;
# by its only one; and by that one together with the ordinary ones.
_ENOUGH = 0.75
_ENOUGH_ALONE = 1.2
_ENOUGH_TOGETHER = 2.5
# Among so few memories no word is rare, and any telling one will do.
_FEW = 10
# The weight of a path that few memories name.
_TELLING_PATH = 0.3
_SURE_OF_ROOM = 3
_NEWEST_GAINS = 0.2
_LENGTH_COSTS = 0.4


class Match(NamedTuple):
    """`tied` by a register, and then perhaps so that it `covers` one of the work's files."""

    entry: Indexed
    score: float = 0
    why: str = ""
    tied: bool = False
    covers: bool = False

    @property
    def is_rule(self) -> bool:
        return self.entry.category == RULES

    def line(self, *marks: str) -> str:
        return listed_line(self.entry.key, self.entry.introduction, self.tag(*marks))

    def tag(self, *marks: str) -> str:
        return marked("rule" if self.is_rule else "", self.entry.origin, *marks)


def rank(
    db: Db, work: Work, renamed: Mapping[str, str], most: int, *, unasked: bool = False
) -> list[Match]:
    """Best first: the item's own, those tied to a path, and then by words and named paths.

    Words find at `most` so many, or with -1 any number. `unasked`, they find nothing unless they
    match well and distinctively.
    """
    found = {match.entry.key: match for match in _by_words(db, work, most, unasked)}
    links = [*paths.links(db, work.paths, work.loose_paths, renamed)]
    if unasked and work.terms and not found:
        links = [link for link in links if link.weight >= _TELLING_PATH]
    if work.item:
        links += [Link(e, 2 * TIED + 1, f"on {work.item}") for e in index.on_item(db, work.item)]
    best = {link.entry.key: link for link in sorted(links, key=lambda link: link[1:])}
    covering = {link.entry.key for link in links if link.covers}
    for key, (entry, weight, why, _) in best.items():
        score = weight + found.get(key, Match(entry)).score
        found[key] = Match(entry, score, why, weight >= TIED, key in covering)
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


def _by_words(db: Db, work: Work, most: int, unasked: bool) -> list[Match]:
    """Ordinary words help to rank, but only telling ones bring anything unasked."""
    telling = sum(not is_ordinary(term) for term in work.terms) if unasked else len(work.terms)
    if not telling:
        return []
    terms = scoring.weigh(db, work.terms, work.text)
    if not terms.telling and (unasked or not terms.ordinary):
        return []
    everything = scoring.any_of(terms.telling + terms.ordinary)
    if unasked and (telling == 1 or terms.size <= _FEW):
        scored = _by_thin_words(db, terms, everything, most)
    elif unasked and scoring.best(db, scoring.any_of(terms.telling)) < _ENOUGH * terms.unique:
        scored = []
    else:
        scored = scoring.ranked(db, everything, most)
    return [Match(entry, score / scored[0][1], "matches the task") for entry, score in scored]


def _by_thin_words(
    db: Db, terms: scoring.Terms, everything: str, most: int
) -> list[tuple[Indexed, float]]:
    """Only those with a telling word. It matches well alone, or together with the ordinary ones."""
    alone = scoring.ranked(db, scoring.any_of(terms.telling), most)
    distinct = {entry.key for entry, _ in alone}
    scored = [each for each in scoring.ranked(db, everything, most) if each[0].key in distinct]
    is_enough = alone[0][1] >= _ENOUGH_ALONE * terms.unique or any(
        score >= _ENOUGH_TOGETHER * terms.unique for _, score in scored
    )
    return scored if is_enough or terms.size <= _FEW else []
