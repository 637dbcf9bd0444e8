"""Mulch's expertise: a file of JSON records for each domain."""

import contextlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.jsonfiles import records
from gitstore.base.text import check_line
from gitstore.base.textfile import check_size, read_text
from gitstore.base.times import utc
from gitstore.memory import registers

from .keys import free, slug, typeable
from .source import Reading, fitting
from .tools import everything_in, literal

FOLDER = "expertise"
PLACE = f".mulch/{FOLDER}"
_TITLES = ("title", "name")
_TEXTS = ("content", "description", "rationale")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?](?=\s)")


class _Record(NamedTuple):
    place: str
    domain: str
    fields: dict[str, Any]


def is_record(fields: dict[str, Any]) -> bool:
    return "type" in fields and not fields.keys().isdisjoint({"recorded_at", "classification"})


def domain_of(path: str) -> str:
    """Empty for a file that has left mulch's folder, whose name may then say nothing."""
    folder, name = os.path.split(path)
    return os.path.splitext(name)[0] if os.path.basename(folder) == FOLDER else ""


def read_folder(folder: str, shown: str, allow_secret: bool) -> Reading:
    reading = Reading("mulch", allow_secret, folder=folder)
    found, size = [], 0
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if not name.lower().endswith(".jsonl") or os.path.islink(path) or not os.path.isfile(path):
            reading.skip(name, "it is not a plain .jsonl file")
            continue
        size += os.path.getsize(path)
        check_size(size, shown)
        lines = records(read_text(path), os.path.join(shown, name))
        found += [_Record(f"{name}:{line}", domain_of(path), fields) for line, fields in lines]
    _offer_all(reading, found)
    return reading


def read_lines(
    lines: Iterable[tuple[int, dict[str, Any]]], domain: str, allow_secret: bool
) -> Reading:
    reading = Reading("mulch", allow_secret)
    _offer_all(reading, [_Record(f"line {line}", domain, fields) for line, fields in lines])
    return reading


def _offer_all(reading: Reading, found: list[_Record]) -> None:
    live = []
    for record in _newest(reading, found):
        if not is_record(record.fields):
            reading.skip(record.place, "it is no record of mulch")
        elif record.fields.get("status") == "archived":
            reading.skip(record.place, "mulch has archived it")
        else:
            live.append((record, *_keys(record)))
    uses = Counter(short for _, short, _ in live)
    keyed: dict[str, tuple[_Record, tuple[str, str]]] = {}
    successors: dict[str, list[str]] = {}
    for record, short, long in live:
        key = free(short if uses[short] == 1 else long, keyed.__contains__)
        keyed[key] = record, (short, long)
        for older in _strings(record.fields.get("supersedes")):
            successors.setdefault(older.rpartition(":")[2], []).append(key)
    for key, (record, namesakes) in keyed.items():
        newer = successors.get(_first(record.fields, ["id"]), [])
        _offer(reading, key, namesakes, record, [other for other in newer if other != key])


def _keys(record: _Record) -> tuple[str, str]:
    """Its key, and a longer one for where another record has the same."""
    digest = registers.auto_key(ascii(_first(record.fields, _TEXTS)))
    name = slug(_first(record.fields, _TITLES)) or typeable(_first(record.fields, ["id"]))
    short = typeable(f"{record.domain}-{name or digest}")
    return short, f"{short}-{digest[-6:]}"


def _newest(reading: Reading, found: list[_Record]) -> Iterable[_Record]:
    """Git merges these files by keeping both sides, which can leave a record on several lines.

    An id alone does not tell: mulch derives it from the name, and that may be empty.
    """
    kept: dict[tuple[str, str, str], _Record] = {}
    for record in found:
        said = _first(record.fields, (*_TITLES, *_TEXTS))
        name = (record.domain, _first(record.fields, ["id"]) or record.place, said)
        if other := kept.get(name):
            older, record = sorted((other, record), key=lambda one: _time(one.fields) or "")
            reading.skip(older.place, f"it is an older copy of {record.place}")
        kept[name] = record
    return kept.values()


def _offer(
    reading: Reading, key: str, namesakes: tuple[str, str], record: _Record, successors: list[str]
) -> None:
    fields = record.fields
    title, text = _first(fields, _TITLES), _first(fields, _TEXTS)
    parts = [f"Superseded by: {', '.join(successors)}"] if successors else []
    parts += [title, text]
    rest = {name: value for name, value in sorted(fields.items()) if value not in (title, text)}
    if resolution := rest.pop("resolution", None):
        parts.append(f"Resolution: {_as_text(resolution)}")
    facts = ((name.replace("_", " ").capitalize(), _as_text(v)) for name, v in rest.items())
    parts.append("\n".join(f"- {label}: {value}" for label, value in facts if value))

    state = "superseded" if successors else fields.get("status")
    lead = f"{state.capitalize()}: " if state in ("superseded", "deprecated", "draft") else ""
    # A decision's title says what was decided, while a pattern's name is only a label.
    lines = [_first(fields, ["title"]), text, _first_sentence(text), title]
    filing, notes = _filing(record)
    credit = None
    if time := _time(fields):
        credit = (fitting([_first(fields, ["owner"])]) or "mulch", time)
    elif "recorded_at" in fields:
        notes.append("its recorded_at is no time, so it is dated today")
    reading.offer(
        record.place,
        key,
        "\n\n".join(filter(None, parts)),
        fitting(lead + line for line in lines if line),
        filing=filing,
        credit=credit,
        notes=tuple(notes),
        others=((), namesakes),
    )


def _filing(record: _Record) -> tuple[dict[str, Any], list[str]]:
    filing: dict[str, Any] = {"applies": []}
    notes = []
    with contextlib.suppress(NxsError):  # A domain that is no slug leaves it unsorted.
        filing["category"] = registers.check_category(record.domain.lower())
    for path, is_folder in _paths(record.fields):
        pattern = everything_in(path) if is_folder else literal(path)
        try:
            check_line(path, "the path")
            anchored = pattern if "/" in pattern else f"/{pattern}"
            filing["applies"] = registers.check_applies([*filing["applies"], anchored])
        except NxsError:
            notes.append(f"it is not tied to {path!r}, which is only named in its text")
    return filing, notes


def _paths(fields: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    for name in ("files", "dir_anchors"):
        for path in _strings(fields.get(name))[: 2 * registers.MAX_GLOBS]:
            yield path.replace("\\", "/").removeprefix("./").rstrip("/"), name == "dir_anchors"


def _strings(value: object) -> list[str]:
    given = value if isinstance(value, list) else str(value or "").split(",")
    return [entry.strip() for entry in given if isinstance(entry, str) and entry.strip()]


def _first(fields: dict[str, Any], names: Iterable[str]) -> str:
    texts = (fields.get(name) for name in names)
    return next((text for text in texts if isinstance(text, str) and text.strip()), "")


def _first_sentence(text: str) -> str:
    found = _SENTENCE_END.search(text[:300])
    return text[: found.end()] if found else ""


def _time(fields: dict[str, Any]) -> str | None:
    return utc(str(fields.get("recorded_at")))


def _as_text(value: object) -> str:
    if isinstance(value, list):
        between = "; " if any(isinstance(entry, dict) for entry in value) else ", "
        return between.join(map(_flat, value))
    return _flat(value)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(entry)}" for name, entry in sorted(value.items()))
    return "" if value is None else _plain(value)


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
