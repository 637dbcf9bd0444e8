"""The one line that stands for a memory, as text and as JSON. All pure."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gitstore.base.text import abridged
from gitstore.base.visible import visible_line

from . import COMMAND, EDIT, GUARDS, ON_ERROR, STRICT, TEXT

NO_INTRODUCTION = "_(no introduction written yet)_"
INDEX_PATTERN = r"- \*\*([^*\s]+)\*\*: (.*)"
"""Reads the key and the introduction back from an `index_line`."""

PENDING = "pending"
PERSONAL = "personal"
"""The origins that a reader is told of. A memory of the team's has none."""

_GUARD_WORDS = {
    COMMAND: "stops the command",
    EDIT: "stops an edit of",
    TEXT: "stops the text",
    ON_ERROR: "arrives with the error",
}


def index_line(key: str, introduction: str | None) -> str:
    return f"- **{key}**: {introduction or NO_INTRODUCTION}\n"


def listed_line(key: str, introduction: str | None, tag: str = "") -> str:
    """The index line as an agent gets it. Only the document has it exactly."""
    line = visible_line(index_line(key, introduction).removesuffix("\n"))
    return f"{line} [{visible_line(tag)}]\n" if tag else f"{line}\n"


def marked(*marks: str) -> str:
    """The tag of a line, from those of its marks that there are."""
    return "; ".join(filter(None, marks))


def truth_marks(stale: str | None, waits: str | None) -> list[str]:
    return [f"stale: {stale}" if stale else "", f"waits for {waits}" if waits else ""]


def pattern_mark(applies: Sequence[str]) -> str:
    """Empty for a memory that holds for the whole project."""
    if not applies or any(not pattern.strip("*/") for pattern in applies):
        return ""
    return f"for {abridged(applies, 3)}"


def guard_lines(values: Mapping[str, Any]) -> Iterator[str]:
    """A line for each of a memory's guards and declared errors."""
    for name, words in _GUARD_WORDS.items():
        strictly = " (strict)" if values.get(STRICT) and name in GUARDS else ""
        yield from (f"{words}: {pattern}{strictly}" for pattern in values.get(name, ()))


def line_as_json(key: str, introduction: str | None, category: str, origin: str) -> dict[str, Any]:
    return with_origin({"key": key, "introduction": introduction, "category": category}, origin)


def with_origin(fields: dict[str, Any], origin: str) -> dict[str, Any]:
    return {**fields, origin: True} if origin else fields
