"""The guards and the declared errors in the cache. A hook reads them around every tool call."""

import json
from collections.abc import Collection
from typing import NamedTuple

from gitstore.log import Db, Entity, View
from gitstore.memory import GUARDS, MODULE, ON_ERROR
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
        from .rows import rows_of  # A query on a current table has no use for the checks.

        db.executemany("INSERT INTO guards VALUES (?, ?, ?, ?, ?, ?, ?)", rows_of(entity))
    return []  # The memory view reports what has to be skipped.


_VIEW = View("guards", MODULE, 1, _SCHEMA, _update)
