"""The file of approved memories: its records, and how one differs from the log's. All pure.

A record has every register, and a text as an array of lines, so that a pull request shows it well.
"""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.visible import visible
from gitstore.log import Entity, Register, Write, decode, encode
from gitstore.log.cache.changes import ErasedBy
from gitstore.memory.document.text import Passage, render
from gitstore.memory.record import items_of, memory_of, new_key, position, sound_values
from gitstore.memory.registers import CHECKS, DEFAULTS, RENAMED, TEXTS

from .branch import RECORDS

_VERSION = 1

Records = Mapping[str, Entity]


def as_approved(entity: Entity) -> Entity | None:
    """What approving would make of it: the sound winners alone. A tombstone keeps its link."""
    sound = sound_values(entity)[0]
    text = entity.winner("body")
    if text is None:
        return None
    if "body" not in sound:
        link = entity.winner(RENAMED) if new_key(entity) else None
        kept = {"body": text._replace(value=None), **({RENAMED: link} if link else {})}
        return single(entity.key, entity.born, kept)
    later = {name: value for name, value in entity.values().items() if name not in CHECKS}
    writes = {
        name: write._replace(value=value)
        for name, value in (sound | later).items()
        if (write := entity.winner(name))
    }
    return single(entity.key, entity.born, writes)


def single(key: str, born: tuple[int, str], writes: Mapping[str, Write]) -> Entity:
    """An entity with one write in each register."""
    return Entity(key, born, {n: Register((w,), {w.replica: w.stamp}) for n, w in writes.items()})


def without_erased(approved: Records, erased: Iterable[ErasedBy]) -> Records:
    """The one thing that the log does to what is approved. Only texts go, and a notice says so.

    A record that stands for an entry of the document names no op, so any erasure counts for it.
    """
    left = dict(approved)
    for key, op, name, author in erased:
        write = left[key].winner(name) if key in left and name in TEXTS else None
        if write and write.value is not None and write.stamp[1] in (op, ""):
            # Anyone can give any name, so it gets no room to say more.
            who = re.sub(r"[^\w .@'-]+", " ", author)[:40].strip()
            notice = write._replace(value=f"[erased by {who}]")
            register = Register((notice,), {notice.replica: notice.stamp})
            left[key] = left[key]._replace(registers={**left[key].registers, name: register})
    return left


def changed_registers(approved: Entity | None, proposed: Entity | None) -> list[str]:
    """Where the log is beyond the approved record. It may also be behind it, until a sync."""
    old, new = said(approved), said(proposed)
    changed = []
    for name in old | new:
        was = approved.winner(name) or approved.winner("body") if approved else None
        now = proposed.winner(name) or proposed.winner("body") if proposed else None
        newer = now is not None and (was is None or now.stamp >= was.stamp)
        placed_again = name == "ordinal" and was and now and was.stamp != now.stamp
        if newer and (old.get(name) != new.get(name) or placed_again):
            changed.append(name)
    return changed


def said(entity: Entity | None) -> dict[str, Any]:
    """The values that differ from their defaults. A forgotten memory has none."""
    values = entity.values() if entity else {}
    if values.get("body") is None:
        return {}
    return {name: value for name, value in values.items() if value != DEFAULTS.get(name)}


def entry_of(entity: Entity | None) -> Passage | None:
    """What the document shows of it, if anything."""
    memory = memory_of(entity)
    if memory is None or items_of(memory):
        return None
    return Passage(memory.key, memory.introduction, memory.body)


def document_of(records: Records) -> str:
    memories = ((memory_of(entity), entity) for entity in records.values())
    ordered = sorted((position(memory, entity), entity) for memory, entity in memories if memory)
    return render(entry for _, entity in ordered if (entry := entry_of(entity)))


def of_document(entries: Iterable[Passage]) -> dict[str, Entity]:
    """For a branch that asks for review and has no records yet: what its document shows."""
    records = {}
    for place, (key, introduction, body) in enumerate(entries):
        stamp = (place, "")
        values = {"body": body, "introduction": introduction}
        writes = {name: Write(stamp, "", "unknown", "", value) for name, value in values.items()}
        records[key] = single(key, stamp, writes)
    return records


def dump(records: Records) -> bytes:
    memories = {key: _as_json(records[key]) for key in sorted(records)}
    text = json.dumps({"version": _VERSION, "memories": memories}, indent=1, ensure_ascii=False)
    return "".join(f"{_unhidden(line)}\n" for line in text.split("\n")).encode()


def has_key(text: str, key: str) -> bool:
    """It is only looked for, so that this works on a damaged file too."""
    return _unhidden(json.dumps(key, ensure_ascii=False) + ": {") in text


def parse(text: str, only: str | None = None) -> dict[str, Entity]:
    try:
        raw = json.loads(text, object_pairs_hook=_without_twins)
        if raw["version"] != _VERSION:
            raise NxsError(
                "unsupported", f"{RECORDS} has version {raw['version']!r}", remedy="upgrade nxs-git"
            )
        wanted = (each for each in raw["memories"].items() if only in (None, each[0]))
        return {key: _from_json(key, record) for key, record in wanted}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise NxsError(
            "validation",
            f"{RECORDS} is not as nxs wrote it ({type(error).__name__}: {error})",
            remedy="propose it anew with `nxm doc --publish`",
        ) from None


def _as_json(entity: Entity) -> dict[str, Any]:
    writes = dict(sorted(entity.winners().items()))
    text = writes["body"]
    return {
        "registers": {name: write.value for name, write in writes.items() if name != "body"},
        "text": None if text.value is None else text.value.split("\n"),
        "author": text.author,
        "updated": text.time,
        "born": "{} {}".format(*entity.born),
        "stamps": {name: "{} {}".format(*write.stamp) for name, write in writes.items()},
    }


def _from_json(key: str, raw: Any) -> Entity:
    body = None if raw["text"] is None else "\n".join(raw["text"])
    author, time = str(raw["author"]), str(raw["updated"])
    writes = {
        name: Write(_stamp(raw["stamps"][name]), "", author, time, value)
        for name, value in {**raw["registers"], "body": body}.items()
    }
    return decode(encode(single(key, _stamp(raw["born"]), writes)))  # As strict as the log.


def _stamp(text: str) -> tuple[int, str]:
    clock, op = text.split(" ", 1)
    return int(clock), op


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two members with one name a reviewer could read the first, and nxs the last."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has one name twice")
    return found


def _unhidden(line: str) -> str:
    """A reviewer must see what an editor would hide."""
    if visible(line) == line:
        return line
    return re.sub(r"[^ -~]+", lambda found: json.dumps(found[0])[1:-1], line)
