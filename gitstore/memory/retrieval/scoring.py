"""Queries on the words in the index: what each is worth, and which memories have them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitstore.log import Db

from . import index
from .index import FIELDS, Indexed
from .inflection import beginnings
from .ordinary import is_ordinary

MOST_TERMS = 64
# Scoring takes time for each memory that has a term, and the commonest terms tell the least.
_MOST_OCCURRENCES = 4000
# A term that so many memories have is not counted to the end.
_COMMON = 300
# A word counts most in the key. Weights this low let a repeated word go on counting for a while.
_SCORE = "-bm25(search_text, 2, 1, 0.5, 1)"


class Terms(NamedTuple):
    """The rarest of a text's terms that some memory has. One that ends in * is a word's start."""

    telling: list[str]
    ordinary: list[str]
    size: int
    """How many memories there are."""
    unique: float
    """What a word that only one memory has would score."""
    rarity: float
    """What all the terms could score together."""


def any_of(terms: Iterable[str]) -> str:
    return " OR ".join(map(_quoted, terms))


def _quoted(term: str) -> str:
    """Quoted, a term is a phrase whatever it holds, and never syntax."""
    return f'"{term[:-1]}"*' if term.endswith("*") else f'"{term}"'


def weigh(db: Db, terms: Sequence[str], text: str = "") -> Terms:
    """With the `text` that they come from, foreign words stand for all their forms."""
    (size,) = db.execute("SELECT count(*) FROM search_keys").fetchone()
    counts = occurrences(db, terms)
    # More forms of a common word would tell no more, and are slow to look up.
    rare = {term for term in counts if counts[term] < _COMMON}
    found = {term for term in counts if counts[term]}
    starts = beginnings(text, [*terms], rare, found) if text and rare else {}
    counts = {term: count for term, count in counts.items() if term not in starts}
    counts |= occurrences(db, [f"{start}*" for start in starts.values()])
    known = sorted((term for term in counts if counts[term]), key=counts.__getitem__)[:MOST_TERMS]
    before = itertools.accumulate(map(counts.__getitem__, known), initial=0)
    known = [term for term, spent in zip(known, before, strict=False) if spent < _MOST_OCCURRENCES]
    ordinary = [*filter(is_ordinary, known)]
    rarity = sum(max(0, math.log((size - n + 0.5) / (n + 0.5))) for n in counts.values())
    unique = max(1, math.log(max(size, 1) / 1.5))
    return Terms([term for term in known if term not in ordinary], ordinary, size, unique, rarity)


def occurrences(db: Db, terms: Sequence[str]) -> dict[str, float]:
    """How many memories have each."""
    return dict(zip(terms, index.holders(db, [*map(_quoted, terms)], _COMMON), strict=True))


def best(db: Db, match: str) -> float:
    """The score of the first that `ranked` gives, without looking any of them up."""
    query = f"SELECT {_SCORE} FROM search_text WHERE search_text MATCH ? ORDER BY 1 DESC LIMIT 1"
    return float(db.execute(query, (match,)).fetchone()[0])


def ranked(db: Db, match: str, limit: int = -1) -> list[tuple[Indexed, float]]:
    """The memories that an FTS5 query finds, with their BM25 scores, best first."""
    rows = db.execute(
        f"SELECT {FIELDS}, {_SCORE} AS score FROM search_text "
        "JOIN search_keys ON id = search_text.rowid WHERE search_text MATCH ? "
        "ORDER BY score DESC, search_keys.key LIMIT ?",
        (match, min(limit, 2**31)),
    )
    return [(Indexed(*row[:-1]), row[-1]) for row in rows]
