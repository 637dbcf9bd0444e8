"""The full-text index and the table of paths, in the cache. The first query builds them."""

import itertools
import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from gitstore.base.errors import NxsError
from gitstore.log import Db, Entity, View
from gitstore.memory import MODULE
from gitstore.memory.snapshot import Snapshot

from .words import indexed, paths_in

T = TypeVar("T")

MOST_TERMS = 64
# Scoring takes time for each memory that has a term, and the commonest terms tell the least.
_MOST_OCCURRENCES = 4000
_TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 0 categories 'L* N* M* Co'\""
# A word counts most in the key. Weights this low let a repeated word go on counting for a while.
_SCORE = "-bm25(search_text, 2, 1, 0.5, 1)"
_FIELDS = "search_keys.key, search_keys.introduction, category, updated, items, origin"
_SCHEMA = (
    "CREATE TABLE search_keys "
    "(id INTEGER PRIMARY KEY, key UNIQUE, introduction, category, updated, items, origin)",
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


class Terms(NamedTuple):
    """The rarest of a text's terms that some memory has, and the score of a fair match to all."""

    known: list[str]
    par: float


def _update(db: Db, key: str, entity: Entity | None) -> list[str]:
    # A query on a current index has no use for these.
    from gitstore.base.globs import alternatives
    from gitstore.memory.record import items_of, memory_of, sound_values

    if row := db.execute("SELECT id FROM search_keys WHERE key = ?", (key,)).fetchone():
        db.execute("DELETE FROM search_text WHERE rowid = ?", row)
        db.execute("DELETE FROM search_paths WHERE id = ?", row)
        db.execute("DELETE FROM search_keys WHERE id = ?", row)
    values = sound_values(entity)[0] if entity else {}
    if memory := memory_of(entity, values):
        items = ",".join(items_of(memory))
        entry = Indexed(
            key, memory.introduction, memory.category, memory.updated, items, memory.origin
        )
        insert = "INSERT INTO search_keys VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        number = db.execute(insert, entry).lastrowid
        line, about = memory.introduction or "", [*values.get("about", ())]
        db.execute(
            "INSERT INTO search_text (rowid, key, introduction, body, paths) "
            "VALUES (?, ?, ?, ?, ?)",
            (number, *map(indexed, (key, line, memory.body, " ".join(about)))),
        )
        paths = {
            "about": about,
            "applies": [each for glob in values.get("applies", ()) for each in alternatives(glob)],
            "named": paths_in(f"{line}\n{memory.body}"),
        }
        db.executemany(
            "INSERT OR IGNORE INTO search_paths VALUES (?, ?, ?, ?)",
            ((number, kind, p, p.rpartition("/")[2]) for kind in paths for p in paths[kind]),
        )
    return []  # The memory view reports what has to be skipped.


_VIEW = View("search", MODULE, 5, _SCHEMA, _update)


def read(snapshot: Snapshot, query: Callable[[Db], T]) -> T:
    try:
        return snapshot.read(_VIEW, query)
    except NxsError:
        if is_available():
            raise
        raise NxsError(
            "unsupported", "this Python's SQLite lacks FTS5", remedy="use `nxm memories TEXT`"
        ) from None


def any_of(terms: Iterable[str]) -> str:
    """A query. Quoted, a term is a phrase whatever it holds, and never syntax."""
    return " OR ".join(f'"{term}"' for term in terms)


def weigh(db: Db, terms: Sequence[str]) -> Terms:
    (size,) = db.execute("SELECT count(*) FROM search_keys").fetchone()
    counts = db.execute(
        "SELECT value, (SELECT count(*) FROM search_text WHERE search_text MATCH "
        "'\"' || value || '\"') FROM json_each(?)",
        (json.dumps(terms),),
    ).fetchall()
    known = sorted((row for row in counts if row[1]), key=lambda row: row[1])[:MOST_TERMS]
    before = itertools.accumulate((count for _, count in known), initial=0)
    known = [row for row, spent in zip(known, before, strict=False) if spent < _MOST_OCCURRENCES]
    rarity = sum(max(0, math.log((size - count + 0.5) / (count + 0.5))) for _, count in counts)
    # The geometric mean of what one unique word scores and what the whole text could.
    par = math.sqrt(max(1, math.log(max(size, 1) / 1.5)) * max(1, rarity))
    return Terms([term for term, _ in known], par)


def ranked(db: Db, match: str, limit: int = -1) -> list[tuple[Indexed, float]]:
    """The memories that an FTS5 query finds, with their BM25 scores, best first."""
    rows = db.execute(
        f"SELECT {_FIELDS}, {_SCORE} AS score FROM search_text "
        "JOIN search_keys ON id = search_text.rowid WHERE search_text MATCH ? "
        "ORDER BY score DESC, search_keys.key LIMIT ?",
        (match, min(limit, 2**31)),
    )
    return [(Indexed(*row[:-1]), row[-1]) for row in rows]


def keys_matching(db: Db, match: str, limit: int = -1) -> list[str]:
    """Unranked, which lets a query end at its limit. The most recently indexed come first."""
    rows = db.execute(
        "SELECT search_keys.key FROM search_text JOIN search_keys ON id = search_text.rowid "
        "WHERE search_text MATCH ? ORDER BY search_text.rowid DESC LIMIT ?",
        (match, limit),
    )
    return [key for (key,) in rows]


def with_path(db: Db, where: str, *parameters: str) -> list[tuple[Indexed, str, str]]:
    """The rows of the table of paths that `where` picks: the memory, the kind, and the path."""
    rows = db.execute(
        f"SELECT {_FIELDS}, kind, path FROM search_paths JOIN search_keys USING (id) WHERE {where}",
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
    query = f"SELECT {_FIELDS} FROM search_keys WHERE instr(',' || items || ',', ',' || ? || ',')"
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
