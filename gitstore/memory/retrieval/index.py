"""The full-text index and the table of paths, in the cache. The first query builds them."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from gitstore.base.errors import NxsError
from gitstore.log import Db, Entity, View
from gitstore.memory import MODULE, RULES
from gitstore.memory.snapshot import Snapshot

T = TypeVar("T")

_TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 0 categories 'L* N* M* Co'\""
FIELDS = "search_keys.key, search_keys.introduction, category, updated, items, origin, patterns"
NEWEST = "SELECT rowid AS id FROM search_text WHERE search_text MATCH ? ORDER BY rowid DESC LIMIT ?"
_IS_RULE = f"category = '{RULES}' AND items = ''"
_SCHEMA = (
    "CREATE TABLE search_keys (id INTEGER PRIMARY KEY, "
    "key UNIQUE, introduction, category, updated, items, origin, patterns)",
    f"CREATE INDEX search_rules ON search_keys (updated) WHERE {_IS_RULE}",
    f"CREATE VIRTUAL TABLE search_text USING fts5 (key, introduction, body, paths, {_TOKENIZER})",
    # `kind` is about, applies, or named in the text. `name` is the path's last part.
    "CREATE TABLE search_paths (id, kind, path, name, PRIMARY KEY (id, kind, path)) WITHOUT ROWID",
    "CREATE INDEX search_paths_by_path ON search_paths (kind, path)",
    "CREATE INDEX search_paths_by_name ON search_paths (name)",
)


class Indexed(NamedTuple):
    """What the index knows of a memory. One with `items` is read only on those board items."""

    key: str
    introduction: str | None
    category: str
    updated: str
    items: str
    origin: str
    patterns: str
    """The mark of one that holds only for some paths."""


def _update(db: Db, key: str, entity: Entity | None) -> list[str]:
    from .indexing import rows_of  # A query on a current index has no use for the records.

    if row := db.execute("SELECT id FROM search_keys WHERE key = ?", (key,)).fetchone():
        db.execute("DELETE FROM search_text WHERE rowid = ?", row)
        db.execute("DELETE FROM search_paths WHERE id = ?", row)
        db.execute("DELETE FROM search_keys WHERE id = ?", row)
    if entity and (rows := rows_of(entity)):
        entry, texts, paths = rows
        insert = "INSERT INTO search_keys VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        number = db.execute(insert, entry).lastrowid
        db.execute(
            "INSERT INTO search_text (rowid, key, introduction, body, paths) "
            "VALUES (?, ?, ?, ?, ?)",
            (number, *texts),
        )
        db.executemany(
            "INSERT OR IGNORE INTO search_paths VALUES (?, ?, ?, ?)",
            ((number, *path) for path in paths),
        )
    return []  # The memory view reports what has to be skipped.


_VIEW = View("search", MODULE, 6, _SCHEMA, _update)


def read(snapshot: Snapshot, query: Callable[[Db], T]) -> T:
    try:
        return snapshot.read(_VIEW, query)
    except NxsError:
        if is_available():
            raise
        raise NxsError(
            "unsupported", "this Python's SQLite lacks FTS5", remedy="use `nxm memories TEXT`"
        ) from None


def entries(db: Db, keys: Sequence[str]) -> list[Indexed]:
    """In that order, for the keys that have a memory."""
    query = f"SELECT {FIELDS} FROM json_each(?) AS j JOIN search_keys ON search_keys.key = j.value"
    return [Indexed(*row) for row in db.execute(f"{query} ORDER BY j.key", (json.dumps(keys),))]


def rules(db: Db, most: int = -1, *, everywhere: bool = False) -> list[Indexed]:
    """Newest first. With `everywhere`, only those for the whole project."""
    narrowed = " AND patterns = ''" if everywhere else ""
    query = f"SELECT {FIELDS} FROM search_keys WHERE {_IS_RULE}{narrowed}"
    return [Indexed(*row) for row in db.execute(f"{query} ORDER BY updated DESC LIMIT ?", (most,))]


def holders(db: Db, queries: Sequence[str], counted: int) -> list[float]:
    """How many memories each query finds.

    Beyond `counted`, that is told from how far back the last so many reach.
    """
    if not queries:
        return []
    size, last = db.execute(
        "SELECT (SELECT count(*) FROM search_keys), (SELECT max(id) FROM search_keys)"
    ).fetchone()
    rows = (
        db.execute(f"SELECT count(*), min(id) FROM ({NEWEST})", (query, counted)).fetchone()
        for query in queries
    )
    return [
        found if found < counted else max(found, found * size / (last - oldest + 1))
        for found, oldest in rows
    ]


def with_path(db: Db, where: str, *parameters: str) -> list[tuple[Indexed, str, str]]:
    """The rows of the table of paths that `where` picks: the memory, the kind, and the path."""
    rows = db.execute(
        f"SELECT {FIELDS}, kind, path FROM search_paths JOIN search_keys USING (id) WHERE {where}",
        parameters,
    )
    return [(Indexed(*row[:-2]), row[-2], row[-1]) for row in rows]


def paths_of(db: Db, key: str) -> list[tuple[str, str]]:
    """A memory's rows in the table of paths: each kind and path."""
    query = "SELECT kind, path FROM search_paths JOIN search_keys USING (id) WHERE key = ?"
    return db.execute(query, (key,)).fetchall()


def paths_of_kind(db: Db, kind: str) -> list[str]:
    rows = db.execute("SELECT DISTINCT path FROM search_paths WHERE kind = ?", (kind,))
    return [path for (path,) in rows]


def on_item(db: Db, item: str) -> list[Indexed]:
    query = f"SELECT {FIELDS} FROM search_keys WHERE instr(',' || items || ',', ',' || ? || ',')"
    return [Indexed(*row) for row in db.execute(query, (item,))]


@cache
def is_available() -> bool:
    db = sqlite3.connect(":memory:")
    try:
        db.execute(f"CREATE VIRTUAL TABLE probe USING fts5 (text, {_TOKENIZER})")
    except sqlite3.OperationalError:
        return False
    finally:
        db.close()
    return True
