"""The facts that a report proposes for the project's memory, and that a review keeps."""

import re
from dataclasses import dataclass

from .document import Paper

_TITLES = ("facts", "facts worth keeping", "worth keeping", "remember", "facts to keep")
_KEYED = re.compile(r"[*`]*([a-z0-9][a-z0-9._/-]{0,79})[*`]*:[*]*\s+(\S.*)")
_LONGEST_INTRODUCTION = 200


@dataclass(frozen=True)
class Fact:
    """Without a key, its text names it."""

    key: str | None
    text: str

    @property
    def introduction(self) -> str:
        """The first sentence, as far as it fits."""
        sentence = re.split(r"(?<=[.!?]) (?=[A-Z])", " ".join(self.text.split()), maxsplit=1)[0]
        if len(sentence) <= _LONGEST_INTRODUCTION:
            return sentence
        return sentence[: _LONGEST_INTRODUCTION - 1].rsplit(" ", 1)[0] + "…"


def entries(document: Paper) -> list[str]:
    return [entry for title in _TITLES for entry in document.items(title)]


def facts(document: Paper) -> list[Fact]:
    """Each entry is `KEY: TEXT` or only a text."""
    found = []
    for entry in entries(document):
        keyed = _KEYED.fullmatch(entry)
        found.append(Fact(keyed[1], keyed[2]) if keyed else Fact(None, entry))
    return found
