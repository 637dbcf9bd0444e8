"""The memory tables in the cache, and the queries on them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gitstore.log import Db, Entity, View

from . import MODULE, RULES, WORK
from .lines import listed_line, marked, pattern_mark
from .record import (
    EXTRAS,
    Memory,
    items_of,
    memory_of,
    position,
    priority,
    sound_values,
)
from .ties import is_tied

_FIELDS = "key, body, author, updated, category, scope, refs, ordinal, introduction, origin"
_TALLY = """UPDATE memory_tally SET
    active = active {0} 1,
    listed = listed {0} {1}.listed,
    size = size {0} {1}.listed * {1}.size,
    unintroduced = unintroduced {0}
        ({1}.listed AND {1}.introduction IS NULL AND {1}.origin != 'personal'),
    unsorted = unsorted {0} ({1}.category = 'unsorted' AND {1}.origin != 'personal')"""
# A failure ends the transaction anyway. Without OR FAIL, SQLite copies each page that a statement
# with a trigger changes, to be able to take back that one statement.
_INSERT = f"INSERT OR FAIL INTO memories VALUES ({'?, ' * 16}?)"
_SCHEMA = (
    # `listed`: read at session start. `size`: the bytes of its line there. `folded`: the key
    # without case, where that is not the key itself. `patterns`: the mark of a rule for some paths.
    f"CREATE TABLE memories (position, priority, listed, size, folded, patterns, tied, {_FIELDS}, "
    "PRIMARY KEY (key))",
    "CREATE INDEX memories_folded ON memories (folded) WHERE folded NOT NULL",
    "CREATE INDEX memories_in_order ON memories (position) WHERE listed",
    "CREATE INDEX memories_by_priority ON memories (priority, size) WHERE listed",
    "CREATE INDEX memories_by_size ON memories (size) WHERE listed",
    "CREATE INDEX memories_placed ON memories (ordinal) WHERE ordinal NOT NULL",
    "CREATE TABLE memory_items (key, item, PRIMARY KEY (key, item)) WITHOUT ROWID",
    "CREATE INDEX memory_items_by_item ON memory_items (item)",
    "CREATE TABLE memory_extras (key, register, value, PRIMARY KEY (key, register)) WITHOUT ROWID",
    # Kept up by triggers, so that prime counts nothing and takes the same time at any size.
    "CREATE TABLE memory_tally (active, listed, size, unintroduced, unsorted)",
    "INSERT INTO memory_tally VALUES (0, 0, 0, 0, 0)",
    f"CREATE TRIGGER memory_in AFTER INSERT ON memories BEGIN {_TALLY.format('+', 'new')}; END",
    f"CREATE TRIGGER memory_out AFTER DELETE ON memories BEGIN {_TALLY.format('-', 'old')}; "
    "DELETE FROM memory_items WHERE key = old.key; "
    "DELETE FROM memory_extras WHERE key = old.key; END",
)


class Tally(NamedTuple):
    active: int
    listed: int
    size: int
    unintroduced: int
    unsorted: int


def _update(db: Db, key: str, entity: Entity | None) -> list[str]:
    db.execute("DELETE FROM memories WHERE key = ?", (key,))
    if entity is None:
        return []
    values, skipped = sound_values(entity)
    if m := memory_of(entity, values):
        items = items_of(m)
        patterns = pattern_mark(values.get("applies", ())) if m.category == RULES else ""
        size = len(listed_line(key, m.introduction, marked(m.origin, patterns)).encode())
        turn = priority(m, entity, for_some_paths=bool(patterns))
        placing = (position(m, entity), turn, int(not items), size)
        tied = int(bool(values.get("about") or (WORK in entity.registers and is_tied(entity))))
        filed = (m.category, m.scope, ",".join(m.refs), m.ordinal, m.introduction, m.origin)
        folded = None if key.casefold() == key else key.casefold()
        db.execute(
            _INSERT, (*placing, folded, patterns, tied, key, m.body, m.author, m.updated, *filed)
        )
        for item in items:
            db.execute("INSERT INTO memory_items VALUES (?, ?)", (key, item))
        for name in filter(values.get, EXTRAS):
            row = (key, name, json.dumps(values[name]))
            db.execute("INSERT INTO memory_extras VALUES (?, ?, ?)", row)
    return skipped


VIEW = View("memories", MODULE, 8, _SCHEMA, _update)


def select(db: Db, tail: str, parameters: Sequence[Any] = ()) -> Iterator[Memory]:
    """The memories that the SQL in `tail` picks. Users' text goes in `parameters`."""
    rows = db.execute(f"SELECT {_FIELDS} FROM memories {tail}", parameters)
    for key, body, author, updated, category, scope, refs, ordinal, introduction, origin in rows:
        items = tuple(refs.split(",")) if refs else ()
        yield Memory(
            key, body, author, updated, True, category, scope, items, ordinal, introduction, origin
        )


def one(db: Db, key: str) -> Memory | None:
    return next(select(db, "WHERE key = ?", (key,)), None)


def same_but_for_case(db: Db, key: str) -> list[str]:
    query = "SELECT key FROM memories WHERE (key = ?1 OR folded = ?1) AND key != ?2"
    return [other for (other,) in db.execute(query, (key.casefold(), key))]


def listed(db: Db) -> list[Memory]:
    return list(select(db, "WHERE listed ORDER BY position"))


def rule_lines(db: Db) -> list[tuple[str, str | None, str]]:
    """Each rule that a session start reads, in its turn: its key, its line, and its patterns."""
    return db.execute(
        "SELECT key, introduction, patterns FROM memories INDEXED BY memories_by_priority "
        "WHERE listed AND priority < '2' ORDER BY priority"
    ).fetchall()


def tally(db: Db) -> Tally:
    return Tally(*db.execute("SELECT * FROM memory_tally").fetchone())


def extra(db: Db, register: str) -> dict[str, Any]:
    """A register beyond the record, by key, of all the memories that have it set."""
    query = "SELECT key, value FROM memory_extras WHERE register = ? ORDER BY key"
    return {key: json.loads(value) for key, value in db.execute(query, (register,))}


def leaders(db: Db) -> dict[int, str]:
    """For each position that `reorder` has given, the key that got it last."""
    rows = db.execute(
        "SELECT ordinal, key FROM memories INDEXED BY memories_placed WHERE ordinal NOT NULL "
        "ORDER BY substr(position, instr(position, ' ')) DESC"
    )
    return dict(rows.fetchall())


def placed(db: Db) -> list[tuple[str, int]]:
    """Each key that has a position, with it."""
    return db.execute(
        "SELECT key, ordinal FROM memories INDEXED BY memories_placed WHERE ordinal NOT NULL"
    ).fetchall()


def for_item(db: Db, item: str) -> list[Memory]:
    tail = "WHERE key IN (SELECT key FROM memory_items WHERE item = ?) ORDER BY position"
    return list(select(db, tail, [item]))


def counts_by_item(db: Db, items: Sequence[str]) -> dict[str, int]:
    """How many memories are read on each of those that have any."""
    query = "SELECT item, count(*) FROM memory_items WHERE item IN (SELECT value FROM json_each(?))"
    return dict(db.execute(f"{query} GROUP BY item", (json.dumps(items),)))
