"""Working out what a clone reads under review, and what waits, one changed key at a time."""

import json
from collections.abc import Iterator

from gitstore.base import libraries
from gitstore.log import Db, Entity, Log, Write, decode, encode
from gitstore.log.cache.changes import Changes
from gitstore.log.ops import Op
from gitstore.memory.lines import PENDING
from gitstore.memory.record import renamed
from gitstore.memory.registers import UNSHOWN, or_default

from . import records
from .branch import Trunk
from .merges import Approved, approved_by, with_ops

_SCHEMA = (
    "CREATE TABLE approved (key PRIMARY KEY, record) WITHOUT ROWID",
    "CREATE TABLE own_writes (key, digest, clock, op, PRIMARY KEY (key, digest)) WITHOUT ROWID",
    "CREATE TABLE moved (key PRIMARY KEY, record, source) WITHOUT ROWID",
    "CREATE TABLE unread (problem)",
    "CREATE TABLE struck (op PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE waiting (key PRIMARY KEY, proposed) WITHOUT ROWID",
)


def update(
    db: Db, changes: Changes, log: Log, approval: Trunk, *, is_new: bool
) -> Iterator[tuple[str, Entity | None]]:
    """What is now to be read under each key that may have changed.

    The default branch's files are read only if the `approval` `is_new`, since that takes long.
    """
    if changes.fresh:
        for statement in _SCHEMA:
            db.execute(statement)
    keys = changes.keys | {op.key for op in changes.own_ops}
    for op in changes.own_ops:
        for name, write in op.as_entity().winners().items():
            row = (op.key, _digest(name, write), *op.stamp)
            db.execute("REPLACE INTO own_writes VALUES (?, ?, ?, ?)", row)
        _note_move(db, op)
    if is_new:
        merged = approved_by(log.repo, approval)
        keys |= _replace_approved(db, _without_erased(merged, changes))
        db.execute("DELETE FROM unread")
        db.executemany("INSERT INTO unread VALUES (?)", zip(merged.problems))
        db.execute("DELETE FROM struck")
        db.executemany("INSERT INTO struck VALUES (?)", zip(merged.struck_ops()))
    keys |= _moves_taken_back(db, keys, changes)
    for key in keys:
        approved, logged = approved_record(db, key), changes.entity(key)
        yield key, _as_read(db, key, approved, logged)
        db.execute("DELETE FROM waiting WHERE key = ?", (key,))
        proposed = records.as_approved(logged) if logged else None
        if proposed and records.changed_registers(approved, proposed):
            db.execute("INSERT INTO waiting VALUES (?, ?)", (key, encode(proposed)))


def _without_erased(approved: Approved, changes: Changes) -> records.Records:
    """An edit to a file is a copy of its text, unless the log had it before the erasure."""
    erased = changes.erased()
    for op, write in (pair for file in approved.files.values() for pair in file.derived()):
        for each in [each for each in erased if op.id != write.id and each.register in op.set]:
            logged = changes.entity(op.key)
            known = logged.registers.get(each.register) if logged else None
            is_copy = each.op == write.id and not (known and op.replica in known.seen)
            if is_copy or each.op[2:] == op.id[2:]:
                erased.append(each._replace(op=op.id))
    return records.without_erased(approved.records, erased)


def approved_record(db: Db, key: str) -> Entity | None:
    row = db.execute("SELECT record FROM approved WHERE key = ?", (key,)).fetchone()
    return decode(row[0]) if row else None


def is_struck(db: Db, op: str) -> bool:
    """Whether the default branch shows that a reviewer has struck this write from a proposal."""
    return bool(db.execute("SELECT 1 FROM struck WHERE op = ?", (op,)).fetchone())


def is_own(db: Db, op: Op) -> bool:
    """Whether this clone has written all that the op sets."""
    return all(_holds(db, op.key, name, write) for name, write in op.as_entity().winners().items())


def _holds(db: Db, key: str, register: str, write: Write) -> bool:
    query = "SELECT 1 FROM own_writes WHERE key = ? AND digest = ?"
    return bool(db.execute(query, (key, _digest(register, write))).fetchone())


def _note_move(db: Db, op: Op) -> None:
    """What this clone has renamed was approved, and stays whatever a teammate writes over it."""
    before = _moved(db, op.key)
    if op.set and (before or renamed(op.set, "from")) and (record := with_ops(before, [op])):
        source = renamed(op.set, "from") or (before and renamed(before.values(), "from"))
        db.execute("REPLACE INTO moved VALUES (?, ?, ?)", (op.key, encode(record), source or None))


def _moves_taken_back(db: Db, keys: set[str], changes: Changes) -> set[str]:
    """Once a teammate has written over the old key's tombstone, the memory is read there again."""
    ended = set()
    for key, source in db.execute("SELECT key, source FROM moved").fetchall():
        old = changes.entity(source) if source and keys & {key, source} else None
        if (text := old and old.winner("body")) and not _holds(db, source, "body", text):
            db.execute("DELETE FROM moved WHERE key = ?", (key,))
            ended.add(key)
    return ended


def _moved(db: Db, key: str) -> Entity | None:
    row = db.execute("SELECT record FROM moved WHERE key = ?", (key,)).fetchone()
    return decode(row[0]) if row else None


def _replace_approved(db: Db, new: records.Records) -> set[str]:
    held = dict(db.execute("SELECT key, record FROM approved"))
    wanted = {key: encode(entity) for key, entity in new.items()}
    changed = {key for key in held.keys() | wanted.keys() if held.get(key) != wanted.get(key)}
    for key in changed:
        db.execute("DELETE FROM approved WHERE key = ?", (key,))
        if key in wanted:
            db.execute("INSERT INTO approved VALUES (?, ?)", (key, wanted[key]))
    return changed


def _as_read(db: Db, key: str, approved: Entity | None, logged: Entity | None) -> Entity | None:
    """The approved record, under each own write that wins in the log and is newer than it."""
    writes = approved.winners() if approved else {}
    rows = db.execute("SELECT digest, clock, op FROM own_writes WHERE key = ?", (key,))
    own = {digest: (clock, op) for digest, clock, op in rows}
    if logged is None or not own:
        return approved
    origin, moved = "", _moved(db, key)
    mine = moved.winners() if moved else {}
    mine |= {name: w for name, w in logged.winners().items() if _digest(name, w) in own}
    for name, write in mine.items():
        held = writes.get(name)
        was = or_default(name, held.value if held else None)
        if or_default(name, write.value) != was and (held is None or write.stamp > held.stamp):
            writes[name] = write
            if name not in UNSHOWN:
                origin = PENDING
    # Not the log's `born`, which a peer could move.
    born = approved.born if approved else min(own.values())
    return records.single(key, born, writes)._replace(origin=origin)


def _digest(register: str, write: Write) -> bytes:
    written = json.dumps([register, *write], sort_keys=True).encode()
    return libraries.hashlib.sha256(written).digest()[:16]
