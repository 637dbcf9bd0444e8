"""The plan: what would move where. It is a JSON file that a person or a judge fills in."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.secrets import screen
from gitstore.importers.handbooks import Handbook, LeftOut, digest, folder_of, is_handbook, read_all
from gitstore.importers.keys import free, slug
from gitstore.importers.tools import everything_in
from gitstore.log import Db, Log, stored_entity
from gitstore.memory import GUARDS, MODULE, ON_ERROR, STRICT, registers, view
from gitstore.memory.record import Memory, sound_values
from gitstore.memory.registers import UNSORTED

VERSION = 1
STORE = "memory"
"""The `source` of an entry that is a memory already."""
GUARDING = (*GUARDS, STRICT, ON_ERROR)
DECIDED = ("key", "category", "scope", "introduction", *GUARDING)
"""The fields that may be changed in a plan, besides the order of its entries."""

Lookup = Callable[[str], Memory | None]

_MOST_PROBLEMS = 10


class PlanEntry(NamedTuple):
    id: int
    source: str
    origin: str
    """The section's heading, or the memory's present key."""
    key: str
    category: str
    scope: str
    introduction: str | None
    body: str
    digest: str
    """Of the source when the plan was made."""
    applies: tuple[str, ...] = ()
    """For a nested file's section, the pattern for its folder."""
    forbid_command: tuple[str, ...] = ()
    forbid_edit: tuple[str, ...] = ()
    forbid_text: tuple[str, ...] = ()
    strict: bool = False
    on_error: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        fields = {n: v for n, v in self._asdict().items() if n not in self._field_defaults}
        return fields | ({"applies": [*self.applies]} if self.applies else {}) | self.guards

    @property
    def guards(self) -> dict[str, Any]:
        """Those of the registers for guards and errors that it sets."""
        return joined_guards([self._asdict()])

    @property
    def label(self) -> str:
        return f"entry {self.id} ({self.key})"

    @property
    def gaps(self) -> list[str]:
        gaps = ["is still unsorted"] if self.category == UNSORTED else []
        if self.introduction is None:
            gaps.append("has no introduction")
        return gaps


@dataclass(frozen=True)
class Plan:
    entries: list[PlanEntry]
    skipped: list[LeftOut] = field(default_factory=list)
    kept: dict[int, dict[str, Any]] = field(default_factory=dict)
    """By an entry's id, the guards that its memory has. The JSON lacks them: a plan only adds."""

    def as_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "entries": [entry.as_json() for entry in self.entries],
            "skipped": [left._asdict() for left in self.skipped],
        }


def joined_guards(holders: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The guards and errors that any of these sets of registers has, checked."""
    joined: dict[str, Any] = {}
    for values in holders:
        given = registers.checked(**{name: values[name] for name in GUARDING if values.get(name)})
        for name, value in given.items():
            joined[name] = value if name == STRICT else [*joined.get(name, ()), *value]
    return registers.checked(**joined)


def digest_of(memory: Memory) -> str:
    return digest(memory.body, memory.introduction, memory.category, memory.scope)


def draw_up(log: Log, allow_secret: bool) -> Plan:
    books, left = read_all(log)
    entries: list[PlanEntry] = []
    for entry in log.read(view.VIEW, lambda db: [*_entries(db, books)]):
        try:
            if not allow_secret:  # Held back here, a secret reaches neither the judge nor the log.
                screen("it", entry.body)
        except NxsError as error:
            left.append(LeftOut(f"{entry.source}: {entry.origin}", error.msg))
        else:
            entries.append(entry._replace(id=len(entries) + 1))
    return Plan(entries, left, log.read(view.VIEW, lambda db: _kept(db, entries)))


def _kept(db: Db, entries: list[PlanEntry]) -> dict[int, dict[str, Any]]:
    stored = {entry.id: stored_entity(db, MODULE, entry.key) for entry in entries}
    return {n: joined_guards([sound_values(entity)[0]]) for n, entity in stored.items() if entity}


def _entries(db: Db, books: list[Handbook]) -> Iterator[PlanEntry]:
    for m in view.select(db, "WHERE category = ? ORDER BY position", [UNSORTED]):
        yield PlanEntry(
            0, STORE, m.key, m.key, UNSORTED, m.scope, m.introduction, m.body, digest_of(m)
        )
    # A text that the store or an earlier section has keeps its key, so that it is stored once.
    bodies = {section.body for book in books for section in book.sections}
    known = (
        {m.body: m for m in view.select(db, "ORDER BY key") if m.body in bodies} if bodies else {}
    )
    taken: set[str] = set()
    tried: Counter[str] = Counter()
    for book in books:
        folder = folder_of(book.name)
        applies = (everything_in(folder),) if folder else ()
        for section in book.sections:
            body = section.body
            if body not in known:
                name = slug(section.heading or book.name.rpartition("/")[2]) or "section"
                stem = f"{slug(folder[-80:])}-{name}".lstrip("-")
                key = free(stem, lambda k: k in taken or stored_entity(db, MODULE, k), tried)
                taken.add(key)
                known[body] = Memory(key, body, "", "")
            m = known[body]
            filing = (m.key, m.category, m.scope, m.introduction)
            yield PlanEntry(0, book.name, section.heading, *filing, body, book.digest, applies)


def parse(text: str, source: str) -> Plan:
    """A plan from its JSON. Every entry is checked, and all that are wrong are named."""
    try:
        raw = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise NxsError(
            "validation", f"{source} is not valid JSON ({error})", remedy="correct it"
        ) from None
    if not isinstance(raw, dict) or not isinstance(raw.get("entries"), list):
        raise NxsError(
            "validation",
            f"{source} is not a plan",
            remedy="write one with `nxm migrate plan --json`",
        )
    if raw.get("version") != VERSION:
        raise NxsError(
            "unsupported", f"{source} is not a plan of version {VERSION}", remedy="plan again"
        )
    entries, problems = [], []
    for number, fields in enumerate(raw["entries"], 1):
        try:
            entries.append(checked_entry(fields))
        except NxsError as error:
            name = fields.get("id", number) if isinstance(fields, dict) else number
            problems.append(f"entry {name}: {error.msg}")
    refuse(problems, f"{source} cannot be applied", "correct it")
    return Plan(entries)


def checked_entry(raw: object) -> PlanEntry:
    if not isinstance(raw, dict):
        raise NxsError("validation", "it is not a JSON object")
    if strangers := raw.keys() - PlanEntry._fields:
        raise NxsError("validation", f"a plan has no field {min(strangers)!r}")
    entry = PlanEntry._make(raw.get(name) for name in PlanEntry._fields)
    for name in ("source", "origin", "body", "digest"):
        if not isinstance(raw.get(name), str):
            raise NxsError("validation", f'"{name}" is not as the plan gave it')
    if entry.source != STORE and not is_handbook(entry.source):
        raise NxsError("validation", f"{entry.source!r} is no file that migration reads")
    has_line = entry.introduction not in (None, "")
    return entry._replace(
        key=registers.check_key(entry.key),
        category=registers.check_category(entry.category or UNSORTED),
        scope=registers.check_scope(entry.scope),
        introduction=registers.check_introduction(raw["introduction"]) if has_line else None,
        body=registers.check_body(entry.body),
        applies=tuple(registers.check_applies(entry.applies or ())),
        **entry.guards,
    )


def clashes(one: Lookup, entries: list[PlanEntry]) -> list[str]:
    """Where a key would stand for two texts."""
    problems = []
    first: dict[str, PlanEntry] = {}
    for entry in entries:
        other = first.setdefault(entry.key, entry)
        if other.body != entry.body:
            problems.append(f"{entry.label} has the key of entry {other.id}")
        elif entry.source != STORE or entry.origin != entry.key:
            memory = one(entry.key)
            if memory and memory.body != entry.body:
                problems.append(f"{entry.label} has the key of another memory")
    return problems


def refuse(problems: list[str], what: str, remedy: str) -> None:
    if problems:
        listed = "; ".join(problems[:_MOST_PROBLEMS])
        if len(problems) > _MOST_PROBLEMS:
            listed += f"; and {len(problems) - _MOST_PROBLEMS} more"
        raise NxsError("validation", f"{what}: {listed}. Nothing was changed", remedy=remedy)
