"""A memory as readers see it, where it is read, and in which order. All pure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.text import MAX_NAME, sound_registers
from gitstore.log import MAX_CLOCK, Entity, sortable

from . import RULES
from .lines import PENDING, PERSONAL, line_as_json, with_origin
from .registers import CHECKS, DEFAULTS, REGISTERS, RENAMED, SUPERSEDED, UNSORTED

_BACKWARDS = str.maketrans("0123456789abcdef", "fedcba9876543210")
_RANKS = {"introduction": "1", "architecture": "2", RULES: "3", UNSORTED: "5"}


@dataclass(frozen=True)
class Memory:
    """One fact. `author` and `updated` belong to the text, and move only when it does."""

    key: str
    body: str
    author: str
    updated: str
    active: bool = True
    category: str = UNSORTED
    scope: str = "project"
    refs: tuple[str, ...] = ()
    ordinal: int | None = None
    introduction: str | None = None
    origin: str = ""
    """Pending: it shows a write of this clone that waits for review. Personal: it is the user's."""

    @property
    def pending(self) -> bool:
        return self.origin == PENDING

    @property
    def personal(self) -> bool:
        return self.origin == PERSONAL

    @property
    def label(self) -> str:
        """The key as lists show it."""
        return f"{self.key} [{self.origin}]" if self.origin else self.key

    def as_json(self) -> dict[str, Any]:
        """The ten fields, in the order that `--json` prints them, and then any origin."""
        fields = {**vars(self), "refs": list(self.refs)}
        return with_origin(fields, fields.pop("origin"))


EXTRAS = [name for name in REGISTERS if name not in Memory.__dataclass_fields__]
"""The registers that the record has no field for. An export adds those that are set."""


def sound_values(entity: Entity) -> tuple[dict[str, Any], list[str]]:
    """The winning value of each known register, and why any had to be skipped."""
    return sound_registers(entity.key, entity.values(), CHECKS)


def memory_of(entity: Entity | None, values: dict[str, Any] | None = None) -> Memory | None:
    """None where there is no text: never written, or under a tombstone."""
    if entity is None or (text := entity.winner("body")) is None:
        return None
    values = sound_values(entity)[0] if values is None else values
    if "body" not in values:
        return None
    values = DEFAULTS | values
    return Memory(
        key=entity.key,
        body=values["body"],
        author=text.author,
        updated=text.time,
        category=values["category"],
        scope=values["scope"],
        refs=tuple(values["refs"]),
        ordinal=values.get("ordinal"),
        introduction=values.get("introduction"),
        origin=entity.origin,
    )


def items_of(memory: Memory) -> tuple[str, ...]:
    """The retrieval rule: the board items on which a memory is read.

    A memory with none is read at session start instead, so that none is read nowhere.
    """
    return memory.refs if memory.scope == "item" else ()


def _section(category: str) -> str:
    """What the positions of a category start with. The space sorts below any slug character."""
    return f"{_RANKS.get(category, '4')}{category} "


def position(memory: Memory, entity: Entity) -> str:
    """Text that sorts in reading order: by category, the placed ones, then as first written."""
    placed = entity.winner("ordinal")
    if memory.ordinal is None or placed is None:
        return f"{_section(memory.category)}1{sortable(entity.born)} {memory.key}"
    newest_first = f"{MAX_CLOCK - placed.stamp[0]:019d}"
    return f"{_section(memory.category)}0{memory.ordinal:09d}{newest_first} {memory.key}"


def priority(memory: Memory, entity: Entity, *, for_some_paths: bool = False) -> str:
    """Text that sorts in the order in which lines get room at a session start.

    The classes are rules for the whole project, rules for some paths, what someone has filed or
    placed to be read early, and the rest. In each, the placed ones lead and then the newest.
    """
    if memory.category == RULES:
        group = "1" if for_some_paths else "0"
    elif memory.category in ("introduction", "architecture") or memory.ordinal is not None:
        group = "2" if memory.category == "introduction" else "3"
    else:
        group = "4"
    if memory.ordinal is not None:
        return f"{group}0{position(memory, entity)}"
    text = entity.winner("body")
    written = memory.updated + sortable(text.stamp if text else entity.born)
    return f"{group}1{written.translate(_BACKWARDS)} {memory.key}"


def index_as_json(memories: list[Memory]) -> dict[str, Any]:
    lines = [line_as_json(m.key, m.introduction, m.category, m.origin) for m in memories]
    return {"count": len(lines), "memories": lines}


def renamed(values: Mapping[str, Any], direction: str) -> str | None:
    """The key that a rename's values lead `to` or come `from`."""
    link = values.get(RENAMED)
    other = link.get(direction) if isinstance(link, dict) else None
    return other if isinstance(other, str) and len(other) <= MAX_NAME else None


def new_key(entity: Entity) -> str | None:
    """Where the memory has gone, if its tombstone is that of a rename."""
    return renamed(entity.values(), "to") if _came_with_tombstone(entity, RENAMED) else None


def present_key(key: str, entity_of: Callable[[str], Entity | None]) -> str:
    """Where all the renames of a key have led."""
    trail = [key]
    while (entity := entity_of(trail[-1])) and (new := new_key(entity)) and new not in trail:
        trail.append(new)
    return trail[-1]


def superseded_by(values: Mapping[str, Any]) -> str | None:
    other = values.get(SUPERSEDED)
    return other if isinstance(other, str) and len(other) <= MAX_NAME else None


def successor_of(entity: Entity) -> str | None:
    """The key whose memory has taken this one's place, if that is what its tombstone is for."""
    return superseded_by(entity.values()) if _came_with_tombstone(entity, SUPERSEDED) else None


def _came_with_tombstone(entity: Entity, register: str) -> bool:
    link, texts = entity.winner(register), entity.registers.get("body")
    stands = link and texts and any(write.stamp == link.stamp for write in texts.writes)
    return bool(stands) and entity.value("body") is None


def forgotten_as_json(key: str) -> dict[str, Any]:
    """What stands for the record of a memory that has none any more."""
    return {"key": key, "ok": True}


def missing(key: str, hint: str = "") -> NxsError:
    return NxsError("not_found", f"no memory '{key}'", hint or "`nxm memories` lists the keys")
