"""The board's tables in the cache, and the queries on them. Readiness is never stored."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gitstore.base.ids import only_match
from gitstore.base.text import first_line, normal
from gitstore.base.times import iso, now_ms
from gitstore.log import Db, Entity, View, contested, sortable

from .item import EPIC, MODULE, STATUSES, Item, item_of

_SCHEMA = (
    "CREATE TABLE items (id PRIMARY KEY, status, position, parent, type, record)",
    "CREATE INDEX items_in_order ON items (status, position)",
    "CREATE INDEX items_by_parent ON items (parent) WHERE parent NOT NULL",
    "CREATE TABLE dependencies (item, blocker, PRIMARY KEY (item, blocker)) WITHOUT ROWID",
    "CREATE TABLE deferrals (item PRIMARY KEY, until, children) WITHOUT ROWID",
)
_IN_FORCE = "(until IS NULL OR until > ?)"
# The deferred items, and all that lies below them. UNION ends a cycle of parents.
_ASIDE = f"""WITH RECURSIVE aside (item, children) AS (
    SELECT item, children FROM deferrals WHERE {_IN_FORCE}
    UNION SELECT id, 1 FROM aside JOIN items ON parent = item WHERE children)"""
_ACTIVE = "id NOT IN (SELECT item FROM aside)"
_WAITS = """SELECT item, blocker FROM dependencies
    JOIN items AS blocking ON blocking.id = blocker AND blocking.status != 'closed'"""
# What a parent waits for, its children wait for too, unless that is one of its own parts.
_HANDED_DOWN = f"""{_WAITS}
    WHERE item IN (SELECT parent FROM items WHERE parent NOT NULL)
    AND (SELECT status FROM items WHERE id = item) != 'closed'
    AND item NOT IN (WITH RECURSIVE above (id) AS (
        SELECT blocker UNION SELECT parent FROM above JOIN items USING (id) WHERE parent NOT NULL
    ) SELECT id FROM above)"""
_INHERITED = f"""WITH RECURSIVE held (item, blocker) AS ({_HANDED_DOWN}
    UNION SELECT id, blocker FROM held JOIN items ON parent = item WHERE status != 'closed')
    SELECT item, blocker FROM held"""
# The same items without their blockers, so that each is visited once.
_HELD = f"""WITH RECURSIVE held (item) AS (SELECT item FROM ({_HANDED_DOWN})
    UNION SELECT id FROM held JOIN items ON parent = item WHERE status != 'closed')
    SELECT item FROM held"""
_WAITING = f"(EXISTS ({_WAITS} WHERE item = items.id) OR (parent NOT NULL AND id IN ({_HELD})))"
# The children that come before their epic. One that depends on the epic comes after it.
_PARTS = f"""SELECT epic.id, part.id FROM items AS epic JOIN items AS part ON part.parent = epic.id
    WHERE epic.type = '{EPIC}' AND epic.status != 'closed' AND part.status != 'closed'
    AND NOT EXISTS (SELECT 1 FROM dependencies WHERE item = part.id AND blocker = epic.id)"""
READY = f"""status = 'open' AND {_ACTIVE} AND NOT {_WAITING}
    AND NOT EXISTS ({_PARTS} AND epic.id = items.id)"""
UNDER_WAY = f"status = 'in_progress' AND {_ACTIVE}"
BLOCKED = f"status != 'closed' AND {_WAITING}"


def _update(db: Db, key: str, entity: Entity | None) -> list[str]:
    db.execute("DELETE FROM items WHERE id = ?", (key,))
    db.execute("DELETE FROM dependencies WHERE item = ?", (key,))
    db.execute("DELETE FROM deferrals WHERE item = ?", (key,))
    if entity is None:
        return []
    item, skipped = item_of(entity)
    if item:
        position = f"{item.priority}{sortable(entity.born)} {key}"
        row = (key, item.status, position, item.parent, item.type, json.dumps(item.as_json()))
        db.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", row)
        db.executemany(
            "INSERT INTO dependencies VALUES (?, ?)", ((key, b) for b in item.depends_on)
        )
        if item.deferred:
            children = entity.value("deferred").get("children", True)
            db.execute(
                "INSERT INTO deferrals VALUES (?, ?, ?)", (key, item.deferred_until, children)
            )
    return skipped


VIEW = View("items", MODULE, 3, _SCHEMA, _update)


def select(
    db: Db, where: str, parameters: Sequence[Any] = (), limit: int | None = None
) -> list[Item]:
    """By priority, then oldest first. Users' text goes in `parameters`."""
    now = _now()
    rows = db.execute(
        f"{_ASIDE} SELECT record FROM items WHERE {where} ORDER BY position LIMIT ?",
        (now, *parameters, -1 if limit is None else min(limit, 2**31)),
    )
    records = (json.loads(record) for (record,) in rows)
    return [Item(**{**r, "depends_on": tuple(r["depends_on"])}).at(now) for r in records]


def deferred_above(db: Db, item: str) -> list[str]:
    """The deferred items above this one that set it aside."""
    query = f"""WITH RECURSIVE above (item) AS (
        SELECT ? UNION SELECT parent FROM above JOIN items ON id = item)
        SELECT item FROM above JOIN deferrals USING (item) WHERE children AND {_IN_FORCE}"""
    return sorted(cause for (cause,) in db.execute(query, (item, _now())) if cause != item)


def _now() -> str:
    return iso(now_ms() // 1000)


def full_id(db: Db, given: str) -> str:
    given = normal(given, "the id")
    rows = db.execute(
        "SELECT id FROM items WHERE substr(id, -length(?1)) = ?1 ORDER BY id", (given,)
    )
    return only_match(given, [found for (found,) in rows], "item", "nxf list --all")


def open_blockers(db: Db, item: str | None = None) -> dict[str, list[str]]:
    """What one item, or each item, still waits for, by itself or through a parent."""
    where, parameters = ("WHERE item = ?", (item,)) if item else ("", ())
    own = db.execute(f"{_WAITS} {where}", parameters).fetchall()
    return _grouped({*own, *db.execute(f"{_INHERITED} {where}", parameters)})


def open_parts(db: Db) -> dict[str, list[str]]:
    """For each epic, the children that keep it from being ready."""
    return _grouped(db.execute(_PARTS))


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for item, other in sorted(pairs):
        groups.setdefault(item, []).append(other)
    return groups


def counts(db: Db) -> dict[str, int]:
    found = db.execute("SELECT status, count(*) FROM items GROUP BY status").fetchall()
    return dict.fromkeys(STATUSES, 0) | dict(found)


@dataclass(frozen=True)
class LostWrite:
    """A write that lost to one which had not seen it, so that its author can be told."""

    register: str
    author: str
    time: str
    value: Any


@dataclass(frozen=True)
class LostClaim:
    id: str
    author: str
    assignee: str | None

    def __str__(self) -> str:
        holder = f"{self.assignee} holds it" if self.assignee else "it was freed"
        return f"the claim of {first_line(self.author)} on {self.id} was overruled; {holder}"


def lost_writes(entity: Entity) -> list[LostWrite]:
    return [
        LostWrite(name, rival.author, rival.time, rival.value)
        for name in entity.contested()
        for rival in entity.registers[name].rivals
    ]


def lost_claims(db: Db) -> list[LostClaim]:
    """Each stands until its item is closed or freed."""
    claims = []
    for module, entity in contested(db):
        item = item_of(entity)[0] if module == MODULE else None
        if item and item.status != "closed":
            losers = (w.author for w in lost_writes(entity) if w.register == "claim" and w.value)
            claims += [LostClaim(item.id, author, item.assignee) for author in losers]
    return claims
