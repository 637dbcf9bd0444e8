"""A module's own tables in the cache, derived from its entities and caught up when read."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitstore.base.errors import Warn
from gitstore.log.entity import Entity

from .database import Db
from .entities import cached_entity, note_problem, stored_serial


class View(NamedTuple):
    name: str
    module: str
    version: int
    """Raise it when the tables or the meaning of their rows change. They are then built anew."""
    schema: Sequence[str]
    """SQL statements, run before the first update."""
    update: Callable[[Db, str, Entity | None], Sequence[str]]
    """Replaces one key's rows (None: the entity is gone), and returns what it had to skip."""

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"


def is_current(db: Db, view: View) -> bool:
    return _serial(db, view) == stored_serial(db)


def catch_up(db: Db, view: View, warn: Warn) -> None:
    serial = _serial(db, view)
    if serial is None:
        _create(db, view)
    # The plus keeps SQLite on the serial range, off the index that spans the whole module.
    for path, key, data, origin in db.execute(
        "SELECT path, key, data, origin FROM entities "
        "WHERE serial > ? AND +module = ? AND key NOT NULL",
        (serial or 0, view.module),
    ):
        apply(db, view, path, key, None if data is None else cached_entity(data, origin), warn)
    mark_current(db, view)


def apply(db: Db, view: View, path: str, key: str, entity: Entity | None, warn: Warn) -> None:
    if skipped := view.update(db, key, entity):
        note_problem(db, path, view.name, f"{view.module} {key!r}: {'; '.join(skipped)}", warn)


def mark_current(db: Db, view: View) -> None:
    db.execute("REPLACE INTO views VALUES (?, ?)", (view.label, stored_serial(db)))


def _create(db: Db, view: View) -> None:
    """In place of the tables that another version of the view has left."""
    db.execute("DELETE FROM views WHERE name = ?1 OR name GLOB ?1 || ' *'", (view.name,))
    for statement in view.schema:
        if table := re.match(r"CREATE (?:VIRTUAL )?TABLE (\w+)", statement):
            db.execute(f"DROP TABLE IF EXISTS {table[1]}")
        db.execute(statement)


def _serial(db: Db, view: View) -> int | None:
    row = db.execute("SELECT serial FROM views WHERE name = ?", (view.label,)).fetchone()
    return row[0] if row else None
