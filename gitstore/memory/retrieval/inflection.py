"""Finding the other forms of a German, Russian or Turkish word. The index stems only English."""

import re
from collections.abc import Container

from gitstore.base import libraries

from .ordinary import is_inflecting, is_ordinary
from .words import phrase

_MOST_WORDS = 200
_LONGEST = 40
_ENGLISH = {"the", "and", "to", "of", "for", "is", "this", "with", "that", "it", "on"}


def beginnings(
    text: str, terms: list[str], wanted: Container[str], known: Container[str]
) -> dict[str, str]:
    """For the `wanted` terms of a text that is not English, the start that all their forms share.

    Where nothing shows the language, only those that the index does not know are taken for foreign.
    """
    is_foreign = is_inflecting(terms)
    if not is_foreign and text.isascii() and not _ENGLISH.isdisjoint(text.lower().split()):
        return {}
    found = {}
    for word in [*dict.fromkeys(re.findall(r"[^\W\d_]{3,}", text[:100_000]))][:_MOST_WORDS]:
        term = phrase(word)
        is_english = term in known and word.isascii() and not is_foreign
        if term not in wanted or len(term) > _LONGEST or is_english or is_ordinary(term):
            continue
        if start := _beginning(word.lower().replace("i̇", "i"), term):
            found[term] = start
    return found


def _beginning(word: str, term: str) -> str | None:
    is_cyrillic = "\u0400" <= word[0] <= "\u04ff"
    if not (is_cyrillic or term.isascii()):
        return None
    languages, shortest = (["russian"], 3) if is_cyrillic else (["german", "turkish"], 4)
    length = min(
        len(phrase(libraries.Stemmer.Stemmer(language).stemWord(word))) for language in languages
    )
    return term[: max(length, shortest)] if len(term) >= shortest else None
