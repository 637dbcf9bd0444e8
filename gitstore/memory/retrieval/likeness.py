"""Memories that nearly repeat each other."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from gitstore.log import Db

from . import scoring
from .words import telling_terms

# The share of their words that two texts have in common.
_ALIKE = 0.75
_FEWEST_WORDS = 4
_READ = 4000
_PROBES = 10
_CANDIDATES = 20
_STEM = 6


def repeated(db: Db, key: str, body: str, body_of: Callable[[str], object]) -> Iterator[str]:
    """The other memories with nearly the words of `body`. `body_of` looks up theirs by key.

    Such a text has all of at least one of a few small groups of them, which the index finds fast.
    """
    terms, stems = _words(body[:_READ])
    if not terms:
        return
    ring = terms[:_PROBES]
    groups = {frozenset((ring * 3)[at : at + 3]) for at in range(len(ring))}
    match = " OR ".join(" AND ".join(f'"{term}"' for term in group) for group in groups)
    for other in scoring.keys_matching(db, f"body : ({match})", _CANDIDATES):
        if other == key or not isinstance(text := body_of(other), str):
            continue
        theirs = _words(text[:_READ])[1]
        share = 2 * len(stems & theirs) / (len(stems) + len(theirs))
        if text == body or (len(stems) >= _FEWEST_WORDS and share >= _ALIKE):
            yield other


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[list[str], frozenset[str]]:
    """The longest first, as the likeliest to be rare; and all of them without their endings."""
    terms = sorted(telling_terms(text), key=len, reverse=True)
    return terms, frozenset(t[:_STEM].removesuffix("s") if t.isalpha() else t for t in terms)
