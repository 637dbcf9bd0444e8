"""Memories that nearly repeat each other.

The measure is the cosine between two texts' stems, each weighted by (1 + ln tf) · ln(N / df). So
what counts is the rare words that both have. Only likely pairs are measured, so that comparing all
texts takes time in proportion to their number.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import mul
from typing import NamedTuple

from Stemmer import Stemmer  # type: ignore[import-not-found]

from gitstore.log import Db, stored_text
from gitstore.memory import MODULE

from . import index
from .words import telling_terms

ALIKE = 0.5
_FEWEST_SHARED = 3
_READ = 4000
# A small store cannot tell rare words from common ones, so it counts as if it had so many more.
_UNSEEN = 50
_PROBES = 12
_NEIGHBOURS = 16
_MEASURED = 4
_COUNTED = 100
_AS_SPACES = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))

Vector = dict[str, float]
"""Each stem's weight. Its length is 1."""


class Pair(NamedTuple):
    """Two texts by their places in a list, `first` before `second`."""

    first: int
    second: int
    likeness: float


class _Stems(dict[bytes, list[str]]):
    """Each word's stems, worked out once."""

    def __init__(self) -> None:
        self._spelling: dict[str, str] = {}
        self._stemmer = Stemmer("porter", 0)

    def __missing__(self, word: bytes) -> list[str]:
        terms = telling_terms(word.decode())
        stems: list[str] = self._stemmer.stemWords(terms)
        self._spelling.update(zip(stems, terms, strict=True))
        self[word] = stems
        return stems

    def counted(self, text: str) -> Counter[str]:
        # As bytes, a text is split several times faster than by a pattern.
        words = text[:_READ].encode(errors="replace").translate(_AS_SPACES).split()
        return Counter(chain.from_iterable(map(self.__getitem__, words)))

    def queries(self, stems: Iterable[str]) -> dict[str, str]:
        """What finds each in the index, which must be given a whole word to stem."""
        return {stem: f'body : "{self._spelling[stem]}"' for stem in stems}


def repeated(db: Db, key: str, body: str) -> list[str]:
    """The other memories in the index that nearly say `body`, the closest first."""
    stems = _Stems()
    own = stems.counted(body)
    (size,) = db.execute("SELECT count(*) FROM search_keys").fetchone()
    rarity = _rarities_in(db, size, stems.queries(own))
    vector = _vector(own, rarity)
    probes = stems.queries(_heaviest(vector, rarity, _rarity(size, 1))).values()
    found = {}
    for other in _sharing_most(db, [*probes], key):
        if (text := stored_text(db, MODULE, other, "body")) is None:
            continue
        theirs = stems.counted(text)
        uncounted = theirs.keys() - rarity
        # Counting takes time. Most texts are unlike this one even if those stems are all common.
        at_best = dict.fromkeys(uncounted, min(rarity.values())) | rarity
        if text == body:
            found[other] = 1.0
        elif _likeness(vector, _vector(theirs, at_best)) >= ALIKE:
            rarity |= _rarities_in(db, size, stems.queries(uncounted))
            found[other] = _likeness(vector, _vector(theirs, rarity))
    return sorted((other for other in found if found[other] >= ALIKE), key=lambda k: -found[k])


def pairs(texts: Sequence[str]) -> list[Pair]:
    """The texts that nearly repeat each other, the closest first."""
    counts = [*map(_Stems().counted, texts)]
    holders = Counter(chain.from_iterable(counts))
    rarity = {stem: _rarity(len(texts), number) for stem, number in holders.items()}
    vectors = [_vector(each, rarity) for each in counts]
    unique = _rarity(len(texts), 1)
    probes = [_heaviest(vector, rarity, unique) for vector in vectors]
    met: defaultdict[str, list[int]] = defaultdict(list)
    first_with: dict[str, int] = {}
    found = []
    # In this order like texts come close together, so a stem need only recall its last few.
    for at in sorted(range(len(texts)), key=probes.__getitem__):
        if (twin := first_with.setdefault(texts[at], at)) != at:
            found.append(Pair(twin, at, 1.0))
            continue
        shared = Counter(chain.from_iterable([met[stem][-_NEIGHBOURS:] for stem in probes[at]]))
        for other in sorted(shared, key=shared.__getitem__, reverse=True)[:_MEASURED]:
            if shared[other] > 1 and (alike := _likeness(vectors[at], vectors[other])) >= ALIKE:
                found.append(Pair(min(at, other), max(at, other), alike))
        for stem in probes[at]:
            met[stem].append(at)
    return sorted(found, key=lambda pair: (-pair.likeness, pair))


def _rarities_in(db: Db, size: int, queries: Mapping[str, str]) -> dict[str, float]:
    found = index.holders(db, [*queries.values()], _COUNTED)
    return {stem: _rarity(size, number) for stem, number in zip(queries, found, strict=True)}


def _sharing_most(db: Db, probes: Sequence[str], key: str) -> list[str]:
    """The keys of the texts with most of them. Threes reach back further than a common one does."""
    groups = [probes[at : at + length] for length in (1, 3) for at in range(0, len(probes), length)]
    shared: Counter[int] = Counter()
    for group in groups:
        rows = db.execute(index.NEWEST, (" AND ".join(group), _COUNTED)).fetchall()
        shared.update([number for (number,) in rows] * len(group))
    best = json.dumps([number for number, _ in shared.most_common(2 * _MEASURED)])
    query = "SELECT key FROM search_keys WHERE id IN (SELECT value FROM json_each(?)) AND key != ?"
    return [other for (other,) in db.execute(query, (best, key))]


def _rarity(size: int, holders: float) -> float:
    return math.log((size + _UNSEEN) / max(holders, 1))


def _vector(counts: Mapping[str, int], rarity: Mapping[str, float]) -> Vector:
    weights = [
        rarity[stem] if n == 1 else rarity[stem] * (1 + math.log(n)) for stem, n in counts.items()
    ]
    length = math.hypot(*weights)
    return dict(zip(counts, [weight / length for weight in weights], strict=True))


def _heaviest(vector: Vector, rarity: Mapping[str, float], unique: float) -> list[str]:
    """Of the stems that another text has too."""
    common = [stem for stem in vector if rarity[stem] < unique]
    return sorted(common, key=vector.__getitem__, reverse=True)[:_PROBES]


def _likeness(one: Vector, other: Vector) -> float:
    shared = one.keys() & other.keys()
    if len(shared) < _FEWEST_SHARED:
        return 0
    return math.fsum(map(mul, map(one.__getitem__, shared), map(other.__getitem__, shared)))
