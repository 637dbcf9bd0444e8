"""`nxm search`: the memories that hold some words, best first, each with a snippet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitstore.base.budget import check_page
from gitstore.base.errors import NxsError
from gitstore.log import Db, stored_entity
from gitstore.memory import MODULE
from gitstore.memory.record import Memory, memory_of
from gitstore.memory.snapshot import Snapshot

from . import index, scoring
from .paths import TIED, links
from .words import paths_in, phrase, plain, split_phrase, telling_terms

_SNIPPET = 100
_AS_SPACES = dict.fromkeys(map(ord, ",;、。，"), " ")


class Hit(NamedTuple):
    memory: Memory
    snippet: str
    """One line of the text, around a word that matched."""


def search(snapshot: Snapshot, text: str, limit: int) -> list[Hit]:
    """Those tied to a path in `text`, then those with all the words, or else with any."""
    check_page(limit)
    if not text.strip():
        raise NxsError(
            "validation", "there is nothing to search for", remedy="give one or more words"
        )
    words = [word for word in dict.fromkeys(text.translate(_AS_SPACES).split()) if phrase(word)]

    def query(db: Db) -> list[Hit]:
        paths = paths_in(text)[: scoring.MOST_TERMS]
        linked = sorted(links(db, paths, (), {}), key=lambda link: -link.weight)
        keys = [link.entry.key for link in linked if link.weight >= TIED]
        found, terms = _first_finds(db, words, limit)
        keys += found
        entities = (stored_entity(db, MODULE, key) for key in [*dict.fromkeys(keys)][:limit])
        return [Hit(m, _snippet(m, terms)) for m in map(memory_of, entities) if m]

    return index.read(snapshot, query)


def _first_finds(db: Db, words: list[str], limit: int) -> tuple[list[str], list[str]]:
    for match, terms in _queries(db, words):
        if found := scoring.ranked(db, match, limit):
            return [entry.key for entry, _ in found], terms
    return [], []


def _queries(db: Db, words: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Ever wider queries, each with its terms: all words, their beginnings, and any part of one."""
    terms = [*map(phrase, words)]
    if 0 < len(words) <= scoring.MOST_TERMS:
        spellings = [dict.fromkeys((phrase(word), split_phrase(word))) for word in words]
        yield " AND ".join(f"({scoring.any_of(each)})" for each in spellings), terms
        yield " AND ".join(f'"{term}"*' for term in terms), terms
    parts = telling_terms(" ".join(words))
    weighed = scoring.weigh(db, [*dict.fromkeys(terms + parts)], " ".join(words))
    if known := weighed.telling + weighed.ordinary:
        yield scoring.any_of(known), [term.removesuffix("*") for term in known]


def _snippet(memory: Memory, terms: list[str]) -> str:
    """Cut from the text as it was written, since the index holds it without case and accents."""
    text = " ".join(memory.body.split())
    if len(text) <= _SNIPPET:
        return text
    # Stemming trims only a word's end, so its start finds the other forms.
    stems = [
        term.replace(" ", "") if " " in term else term[: max(4, len(term) - 4)] for term in terms
    ]
    step, between_words = _SNIPPET // 4, re.compile(r"[\W_]")

    def score(at: int) -> int:
        window = between_words.sub("", plain(text[at : at + 3 * step]))
        return sum(stem in window for stem in stems)

    best, most = 0, 0
    for at in range(0, len(text), step):
        if (found := score(at)) > most:
            best, most = at, found
        if most == len(stems):
            break
    start = min(best, len(text) - _SNIPPET)
    if start and (space := text.rfind(" ", max(0, start - step // 2), start)) >= 0:
        start = space + 1
    end = best + _SNIPPET
    if end < len(text) and (space := text.rfind(" ", end - step // 2, end)) >= 0:
        end = space
    opening, closing = "… " if start > 0 else "", " …" if end < len(text) else ""
    return opening + text[start:end] + closing
