"""The cache's copy of the entities, and what had to be skipped in them."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from gitstore.base.errors import Warn
from gitstore.log.entity import Entity, decode

from .database import CacheDamage, Db

_LONGEST = 1000
_ROWS_AT_ONCE = 10
_SHOWN = 5


def cached_entity(data: bytes, origin: str = "") -> Entity:
    try:
        return decode(data)._replace(origin=origin) if origin else decode(data)
    except (ValueError, AttributeError) as error:
        raise CacheDamage(str(error)) from None


def stored_entity(db: Db, module: str, key: str) -> Entity | None:
    query = "SELECT data, origin FROM entities WHERE module = ? AND key = ? AND data NOT NULL"
    row = db.execute(query, (module, key)).fetchone()
    return cached_entity(*row) if row else None


def stored_text(db: Db, module: str, key: str, register: str) -> str | None:
    """The register's value if that is a text. Quicker than decoding the whole entity."""
    query = "SELECT json_extract(CAST(data AS TEXT), ?) FROM entities WHERE module = ? AND key = ?"
    row = db.execute(query, (f"$.registers.{register}.writes[0].value", module, key)).fetchone()
    return row[0] if row and isinstance(row[0], str) else None


Row = tuple[str, str, str | None, int, str, bytearray | None]
"""For bool and bytes, sqlite3 would first look for an adapter, which takes a fifth of the time."""


def entity_row(
    path: str, module: str, key: str | None, entity: Entity | None, data: bytes | None
) -> Row:
    """`data` is the entity's encoding."""
    if entity is None or data is None:
        return path, module, key, 0, "", None
    return path, module, entity.key, len(entity.contested()), entity.origin, bytearray(data)


def put_rows(db: Db, rows: Iterable[Row]) -> None:
    """Several to a statement, since starting one costs as much as a row."""
    rest = iter(rows)
    while values := [*chain.from_iterable(islice(rest, _ROWS_AT_ONCE))]:
        marks = ", ".join(["(?, ?, ?, ?, ?, ?)"] * (len(values) // 6))
        db.execute(
            f"REPLACE INTO entities (path, module, key, contested, origin, data) VALUES {marks}",
            values,
        )


def stored_keys(db: Db, module: str) -> list[str]:
    query = "SELECT key FROM entities WHERE module = ? AND data NOT NULL ORDER BY key"
    return [key for (key,) in db.execute(query, (module,))]


def stored_with(db: Db, module: str, register: str, after: int) -> list[Entity]:
    """The entities that have the register, and have changed since the serial `after`."""
    query = "SELECT data FROM entities WHERE serial > ? AND +module = ? AND instr(data, ?)"
    rows = db.execute(query, (after, module, f'"{register}":{{"seen"'.encode()))
    return [cached_entity(data) for (data,) in rows]


def stored_serial(db: Db) -> int:
    """It grows with each change to an entity, for as long as this cache lasts."""
    return int(db.execute("SELECT coalesce(max(serial), 0) FROM entities").fetchone()[0])


def holds_module(db: Db, module: str) -> bool:
    return bool(db.execute("SELECT 1 FROM entities WHERE module = ?", (module,)).fetchone())


def contested(db: Db) -> Iterator[tuple[str, Entity]]:
    """Each entity in which some write has a rival, with its module."""
    for module, data in db.execute(
        "SELECT module, data FROM entities INDEXED BY entities_contested "
        "WHERE contested ORDER BY module, key"
    ):
        yield module, cached_entity(data)


def count_contested(db: Db, module: str) -> int:
    query = (
        "SELECT count(*) FROM entities INDEXED BY entities_contested WHERE contested AND module = ?"
    )
    return int(db.execute(query, (module,)).fetchone()[0])


def note_problem(db: Db, path: str, source: str, problem: str, warn: Warn) -> None:
    if len(problem) > _LONGEST:  # It quotes what a peer wrote.
        problem = f"{problem[:_LONGEST]}…"
    db.execute("REPLACE INTO problems VALUES (?, ?, ?)", (path, source, f"skipped {problem}"))
    warn(f"skipped {problem}")


def problems(db: Db) -> list[str]:
    return [text for (text,) in db.execute("SELECT DISTINCT problem FROM problems ORDER BY 1")]


def in_brief(problems: Sequence[str]) -> list[str]:
    if len(problems) <= _SHOWN + 1:
        return list(problems)
    return [*problems[:_SHOWN], f"skipped {len(problems) - _SHOWN:,} more like these"]


@contextlib.contextmanager
def summing_up(warn: Warn) -> Iterator[Warn]:
    """Gathers the block's warnings, and passes them on in brief if it succeeds."""
    problems: list[str] = []
    yield problems.append
    for line in in_brief(problems):
        warn(line)
