"""The one memory that is clearly about a failed command's output, if any is."""

import errno
import math
import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from gitstore.log import Db, stored_entity
from gitstore.memory import MODULE
from gitstore.memory.snapshot import Snapshot

from . import index, scoring
from .index import Indexed
from .ordinary import is_ordinary
from .words import plain, telling_terms

# Multiples of par: the geometric mean of what one unique word scores and what the output could.
_CLEAR = 1.5
_FAIR = 0.7
_CANDIDATES = 40
_BEST = 5
_RUN = 4
_MOST_NAMING = 5
_ENDS = 4000
_PATH = r"(?<!\S)\S*?/[\w.-]+\.[a-z]{1,4}\b\S*+"
_CODE = (
    r"\b(?:[A-Za-z]+(?:_[A-Za-z0-9]+)+|[A-Z]{1,5}\d{3,5}|E[A-Z]{4,}|[a-z]+(?:[A-Z][a-z]+){2,})\b"
)
_QUOTED = r"""`([^`\n]++)`|"([^"\n]++)"|(?<!\w)'([^\n]{1,200}?)'(?!\w)"""


def explaining(snapshot: Snapshot, output: str) -> str | None:
    return index.read(snapshot, lambda db: _explaining(db, output))


def _explaining(db: Db, output: str) -> str | None:
    """It quotes the message, or shares a phrase or a rare code with it, or matches very well."""
    said = _without_noise(output)
    terms = scoring.weigh(db, telling_terms(said))
    if not terms.telling:
        return None
    par = math.sqrt(terms.unique * max(1, terms.rarity))
    flat = f" {' '.join(_tokens(said))} "
    runs = {run for line in said.split("\n") for run in _runs(line)}
    codes = {code: plain(code).replace("_", " ") for code in re.findall(_CODE, said)[:50]}
    naming = scoring.occurrences(db, [*codes.values()])
    rare = [code for code, term in codes.items() if naming[term] <= _MOST_NAMING]
    found = scoring.ranked(db, scoring.any_of(terms.telling + terms.ordinary), _CANDIDATES)
    texts = [
        (entry.key, score / par, _text(db, entry)) for entry, score in found if not entry.items
    ]
    # Among few memories no word is rare, and scores tell nothing.
    fair = [each for each in texts[:_BEST] if each[1] > _FAIR or terms.size <= 2 * _BEST]
    clear = chain(
        (key for key, _, text in texts if _quotes(text, flat)),
        (key for key, _, text in fair if any(code in text for code in rare)),
        (key for key, _, text in fair if not runs.isdisjoint(_runs(text))),
        (key for key, score, _ in texts if score > _CLEAR),
    )
    return next(clear, None)


def _text(db: Db, entry: Indexed) -> str:
    entity = stored_entity(db, MODULE, entry.key)
    return f"{entry.introduction}\n{entity and entity.value('body')}"[: 2 * _ENDS]


def _without_noise(output: str) -> str:
    """A long output has its error at one end. Paths and echoed commands say where, not what."""
    ends = output if len(output) <= 2 * _ENDS else f"{output[:_ENDS]}\n{output[-_ENDS:]}"
    lines = (line for line in ends.split("\n") if not line.startswith("$ "))
    return "\n".join(re.sub(_PATH, "", line[:500]) for line in lines)


def _quotes(text: str, flat: str) -> bool:
    spans = (_tokens("".join(groups)) for groups in re.findall(_QUOTED, text))
    quotes = (" ".join(span) for span in spans if len(span) >= _RUN)
    return any(f" {quote} " in flat and quote not in _systems_messages() for quote in quotes)


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    """The system's own messages are in every second failure, so each counts as one word."""
    flat = " ".join(_tokens(text))
    for message in _systems_messages():
        flat = flat.replace(message, "error")
    tokens = flat.split()
    runs = zip(*(tokens[at:] for at in range(_RUN)), strict=False)
    return (run for run in runs if not all(map(is_ordinary, run)))


@cache
def _systems_messages() -> list[str]:
    return [" ".join(_tokens(os.strerror(code))) for code in errno.errorcode]


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))
