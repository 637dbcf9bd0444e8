"""Texts that say they take another memory's place, or have lost theirs. All pure."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

_HINTS = ("supersed", "superced", "replace", "obsolete", "ersetzt")
_CLAIM = re.compile(
    r"\b(?P<denied>(?:not|never|nicht)\s+)?"
    r"(?:(?P<passive>(?:super[sc]eded|replaced|obsoleted)\s+by|ersetzt\s+durch)"
    r"|(?P<plain>super[sc]ed(?:es|ing))|replaces|obsoletes|ersetzt)\b(?!-):?"
    r"(?=(?P<rest>(?:[^.;:!?\n]|[.:](?=\S)){1,120}))",
    re.IGNORECASE,
)
_FILLERS = {"the", "memory", "memories", "key", "and", "und"}
_AROUND = "`'\"*,()[]"


class Claim(NamedTuple):
    old: str
    new: str


def claims_in(key: str, text: str, keys: Container[str]) -> Iterator[Claim]:
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return
    for found in _CLAIM.finditer(text):
        if found["denied"]:
            continue
        for other in _named(found["rest"].split(), keys, anywhere=bool(found["plain"])):
            if other != key:
                yield Claim(key, other) if found["passive"] else Claim(other, key)


def _named(words: list[str], keys: Container[str], *, anywhere: bool) -> Iterator[str]:
    """The keys that follow the verb. One that is also a plain word must stand out as a key.

    Code is replaced too, so only "supersedes" reaches a key `anywhere` in the rest of its clause.
    """
    is_object = True
    for word, following in zip(words, [*words[1:], ""], strict=True):
        name = word.strip(_AROUND).removesuffix("'s").strip(_AROUND)
        if name not in keys:
            is_object = is_object and name.lower() in _FILLERS
        elif not name.isalpha():
            if is_object or anywhere:
                yield name
        elif is_object and (name != word or following in ("", "and", "und", "memory")):
            yield name
