"""Telling which ops hold a copy of an erased text. All pure.

No hash of an erased text is kept. A clone still has the text at the moment when it learns of the
erasure, and compares with that. Where it never had it, only the text's size is known.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitstore.base.credentials import credentials_in
from gitstore.log.ops import Op

FREE_TEXT = ("body", "text", "title", "description", "introduction", "reason")
"""The other registers hold words such as `task` or `rules`, which would be found everywhere."""
MARK = "[erased]"
TELLING = 32
"""A shorter text may be anyone's."""
LONG_LINE = 20
"""A shorter line, such as a heading, does not show where it comes from."""

SUMMARIES = ("introduction", "reason")
_TYPED = {"remember", "classify"}
_SHORTEST_PART = 8
_FEWEST_WORDS = 3


class Copies(NamedTuple):
    """Ops with only the values in question. A suspected one has the erased text struck from it."""

    certain: list[Op]
    suspected: list[Op]


class _Gone(NamedTuple):
    text: str
    parts: list[str]
    """What gives it away in any other text, the longest first."""
    lines: list[str]
    words: set[str]
    """Like `lines`, without those that its entity has anyway."""


class ErasedTexts:
    """The `lost` ops have the values that they lose. `marked` ones have lost them elsewhere.

    `left` are ops that the eraser has seen and left, so that what they hold is no secret.
    """

    def __init__(self, lost: Sequence[Op], marked: Iterable[Op] = (), left: Iterable[Op] = ()):
        texts = {text for op in lost for text in texts_of(op).values()}
        beside: dict[tuple[str, str], list[str]] = {(op.module, op.key): [] for op in lost}
        for op in left:
            texts.difference_update(texts_of(op).values())
            beside.get((op.module, op.key), []).extend(texts_of(op).values())
        self._texts = texts
        self._gone: dict[tuple[str, str], list[_Gone]] = {}
        for op in lost:
            kept = "\n".join(beside[op.module, op.key])
            gone = (_gone(text, kept) for text in texts_of(op).values() if text in texts)
            self._gone.setdefault((op.module, op.key), []).extend(gone)
        self._everything = [gone for each in self._gone.values() for gone in each]
        known = {op.stamp for op in lost}
        self._marked = [op for op in marked if op.stamp not in known]

    def copies_among(self, ops: Iterable[Op], *, reworded: bool = True) -> Copies:
        """`reworded`: also suspect a text of the same entity that has much of an erased one."""
        found, by_entity = Copies([], []), dict(self._gone)
        alike: list[_Gone] = []  # What only its size makes suspect may have been copied on too.
        for op in sorted(ops, key=lambda op: op.stamp):
            own, texts = by_entity.get((op.module, op.key), []), texts_of(op)
            same = {name: text for name, text in texts.items() if text in self._texts}
            if not (own or op.credit or any(len(text) >= TELLING for text in same.values())):
                same = {}  # Nothing shows that it was taken from there.
            if same.keys() - SUMMARIES:  # What sums up a text goes with it.
                same |= {name: texts[name] for name in SUMMARIES if name in texts}
            if same:
                found.certain.append(op._replace(set={name: op.set[name] for name in same}))
                # As after a rename: from here on, this entity is the erased one.
                taken = (gone for gone in self._everything if gone.text in same.values())
                by_entity[op.module, op.key] = [*own, *taken]
            rest = {name: text for name, text in texts.items() if name not in same}
            by_size = {*self._as_large(op, rest)}
            doubted = {*by_size, *self._doubted(rest, own if reworded else [], alike)}
            alike += (_gone(rest[name], "") for name in by_size)
            if doubted.difference(SUMMARIES):
                doubted.update(rest)
            if held := {name: self._struck(op.set[name]) for name in rest if name in doubted}:
                found.suspected.append(op._replace(set=held))
        return found

    def _as_large(self, op: Op, texts: dict[str, str]) -> Iterator[str]:
        for old in self._marked:
            # Of two typed texts, neither was taken from the other. And under another key, one
            # size would be too little to go by.
            if {op.verb, old.verb} <= _TYPED or not (old.key == op.key or _has_sizes_of(old, op)):
                continue
            yield from (name for name, text in texts.items() if old.may_have_held(name, text))

    def _doubted(
        self, texts: dict[str, str], own: list[_Gone], alike: list[_Gone]
    ) -> Iterator[str]:
        sources = [*self._everything, *alike]
        for name, text in texts.items():
            if (
                (name not in SUMMARIES and any(text == gone.text for gone in sources))
                or any(part in text for gone in sources for part in gone.parts)
                or any(_has_much_of(gone, text) for gone in own)
            ):
                yield name

    def _struck(self, text: str) -> str:
        for gone in self._everything:
            for part in [*gone.parts, gone.text]:
                if len(part) >= _SHORTEST_PART and part != text:
                    text = text.replace(part, MARK)
        return text


def texts_of(op: Op) -> dict[str, str]:
    values = ((name, op.set.get(name)) for name in FREE_TEXT)
    return {
        name: value.replace("\r\n", "\n").strip()
        for name, value in values
        if isinstance(value, str) and value.strip()
    }


def _has_sizes_of(erased: Op, op: Op) -> bool:
    """Whether all texts of `op`, and at least two, are as large as the erased ones."""
    texts = texts_of(op)
    is_telling = len(texts) > 1 and any(len(text) >= TELLING for text in texts.values())
    return is_telling and all(erased.may_have_held(name, text) for name, text in texts.items())


def telling_credentials(text: str) -> list[str]:
    """A private key is found by its first line, which every other key has too."""
    return [found.context for found in credentials_in(text) if "PRIVATE KEY" not in found.context]


def _gone(text: str, kept: str) -> _Gone:
    parts = telling_credentials(text)
    if len(text) >= TELLING:
        parts.append(text)
    lines = (line.strip() for line in text.split("\n"))
    return _Gone(
        text,
        sorted((part for part in parts if part not in kept), key=len, reverse=True),
        [line for line in lines if len(line) >= LONG_LINE and line not in kept],
        _words(text) - _words(kept),
    )


def _has_much_of(gone: _Gone, text: str) -> bool:
    """A line of it, a word with a digit, as numbers and passwords have, or most of its words."""
    shared = gone.words & _words(text)
    is_most = 2 * sum(map(len, shared)) > sum(map(len, gone.words))
    return (
        any(line in text for line in gone.lines)
        or any(len(word) >= 4 and re.search(r"\d", word) for word in shared)
        or (is_most and len(shared) >= min(_FEWEST_WORDS, len(gone.words)))
    )


def _words(text: str) -> set[str]:
    return {word.strip("\"'`*.,:;!?()[]{}<>") for word in text.casefold().split()} - {""}
