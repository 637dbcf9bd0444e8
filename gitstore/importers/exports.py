"""Two sources in JSON: our own export, and that of beads."""

from collections.abc import Iterable
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.text import check_line, counted
from gitstore.base.times import utc
from gitstore.memory import registers
from gitstore.memory.record import Memory

from .source import Reading

_KNOWN = {*Memory.__dataclass_fields__, *registers.REGISTERS}


def is_record(fields: dict[str, Any]) -> bool:
    is_issue = "id" in fields and "title" in fields
    return is_issue or not fields.keys().isdisjoint({"key", "body", "_type", "_schema"})


def read_lines(
    lines: Iterable[tuple[int, dict[str, Any]]], source: str, allow_secret: bool
) -> Reading:
    """Each line tells its own kind. One that is neither kind refuses the whole file."""
    reading = Reading("export", allow_secret)
    issues = memories = 0
    unused: set[str] = set()
    for line, record in lines:
        place = f"line {line}"
        kind = record.get("_type", "issue" if "id" in record and "title" in record else None)
        try:
            if kind is None and "_schema" not in record:
                _offer_record(reading, place, record)
                unused |= record.keys() - _KNOWN
                continue
            reading.kind = "beads"
            if kind == "memory":
                memories += 1
                reading.offer(place, _string(record, "key"), _string(record, "value"))
            elif kind == "issue":
                issues += 1
            elif kind is not None:
                reading.skip(place, f"its type {kind!r} is not a memory")
        except NxsError as error:
            raise NxsError(
                "validation", f"{source}, {place}: {error.msg}. Nothing was imported"
            ) from None
    if issues:
        reason = f"it holds {counted(issues, 'issue')}, which `nxf import --from` puts on the board"
        reading.skip(source, reason)
    if reading.kind == "beads" and not memories:
        reading.skip(source, "it holds no memories; `bd export` needs --include-memories for them")
    reading.note_unused(source, unused)
    return reading


def _offer_record(reading: Reading, place: str, record: dict[str, Any]) -> None:
    key = _string(record, "key")
    if record.get("active") is False:
        reading.skip(place, "it is marked as forgotten", key)
        return
    body = _string(record, "body")
    introduction = None if record.get("introduction") is None else _string(record, "introduction")
    filing = registers.checked(**{name: record.get(name) for name in registers.FILING})
    credit = None
    notes: tuple[str, ...] = ()
    if record.get("author") is not None and record.get("updated") is not None:
        author = check_line(_string(record, "author"), '"author"', 1000)
        credit = (author, _utc(_string(record, "updated")))
    elif record.get("author") or record.get("updated"):
        notes = ('"author" and "updated" are kept only as a pair, so it is credited to you',)
    reading.offer(place, key, body, introduction, filing=filing, credit=credit, notes=notes)


def _string(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    if not isinstance(value, str):
        problem = "is not a string" if name in record else "is missing"
        raise NxsError("validation", f'"{name}" {problem}', remedy="correct or remove the line")
    return value


def _utc(text: str) -> str:
    if time := utc(text):
        return time
    raise NxsError(
        "validation", f'"updated" is {text!r}', remedy="write a time such as 2026-06-20T10:00:00Z"
    )
