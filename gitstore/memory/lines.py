"""The one line that stands for a memory, as text and as JSON. All pure."""

from typing import Any

from gitstore.base.visible import visible_line

NO_INTRODUCTION = "_(no introduction written yet)_"
INDEX_PATTERN = r"- \*\*([^*\s]+)\*\*: (.*)"
"""Reads the key and the introduction back from an `index_line`."""

PENDING = "pending"
PERSONAL = "personal"
"""The origins that a reader is told of. A memory of the team's has none."""


def index_line(key: str, introduction: str | None) -> str:
    return f"- **{key}**: {introduction or NO_INTRODUCTION}\n"


def listed_line(key: str, introduction: str | None, tag: str = "") -> str:
    """The index line as an agent gets it. Only the document has it exactly."""
    line = visible_line(index_line(key, introduction).removesuffix("\n"))
    return f"{line} [{visible_line(tag)}]\n" if tag else f"{line}\n"


def line_as_json(key: str, introduction: str | None, category: str, origin: str) -> dict[str, Any]:
    return with_origin({"key": key, "introduction": introduction, "category": category}, origin)


def origin_in(line: dict[str, Any]) -> str:
    """The origin of a line in its JSON form."""
    return next((origin for origin in (PENDING, PERSONAL) if origin in line), "")


def with_origin(fields: dict[str, Any], origin: str) -> dict[str, Any]:
    return {**fields, origin: True} if origin else fields
