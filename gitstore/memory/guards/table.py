"""The guards and the declared errors in the cache. A hook reads them around every tool call."""

import json
from collections.abc import Collection
from typing import NamedTuple

from gitstore.log import Db, Entity, View
from gitstore.memory import COMMAND, GUARDS, MODULE, ON_ERROR, STRICT
from gitstore.memory.snapshot import Snapshot

# `name` is the program of a command pattern. `applies` is JSON.
_SCHEMA = (
    "CREATE TABLE guards (kind, name, pattern, key, introduction, strict, applies)",
    "CREATE INDEX guards_by_kind ON guards (kind, name)",
    "CREATE INDEX guards_by_key ON guards (key)",
)


class Guard(NamedTuple):
    pattern: str
    key: str
    introduction: str | None
    strict: bool
    applies: str


def of_kind(snapshot: Snapshot, kind: str, names: Collection[str] = ("",)) -> list[Guard]:
    query = (
        "SELECT pattern, key, introduction, strict, applies FROM guards "
        "WHERE kind = ? AND name IN (SELECT value FROM json_each(?)) ORDER BY key"
    )
    asked = (kind, json.dumps([*names]))
    return snapshot.read(_VIEW, lambda db: [Guard(*row) for row in db.execute(query, asked)])


def _update(db: Db, key: str, entity: Entity | None) -> list[str]:
    db.execute("DELETE FROM guards WHERE key = ?", (key,))
    if entity and any(entity.value(kind) for kind in (*GUARDS, ON_ERROR)):
        _insert(db, entity)
    return []  # The memory view reports what has to be skipped.


def _insert(db: Db, entity: Entity) -> None:
    """Each pattern is checked alone, so that a peer's bad one does not lift the others."""
    from gitstore.base.text import sound_registers
    from gitstore.memory.record import sound_values
    from gitstore.memory.registers import CHECKS, MOST_GUARDS
    from gitstore.shell.patterns import program_of

    values = sound_values(entity)[0]
    if "body" not in values:
        return
    rest = (
        values.get("introduction"),
        values.get(STRICT, False),
        json.dumps(values.get("applies")),
    )
    for kind in (*GUARDS, ON_ERROR):
        given = held if isinstance(held := entity.value(kind), list) else []
        for each in given[:MOST_GUARDS]:
            for pattern in sound_registers(entity.key, {kind: [each]}, CHECKS)[0].get(kind, ()):
                name = program_of(pattern) if kind == COMMAND else ""
                row = (kind, name, pattern, entity.key, *rest)
                db.execute("INSERT INTO guards VALUES (?, ?, ?, ?, ?, ?, ?)", row)


_VIEW = View("guards", MODULE, 1, _SCHEMA, _update)
