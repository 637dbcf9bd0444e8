"""Working out what a clone reads under review, and what waits, one changed key at a time."""

import hashlib
import json
from collections.abc import Iterator

from gitstore.base.errors import NxsError, Warn
from gitstore.git.repository import Repository
from gitstore.log import Db, Entity, Log, Write, decode, encode
from gitstore.log.cache.changes import Changes
from gitstore.log.ops import Op
from gitstore.memory.document.text import parse
from gitstore.memory.lines import PENDING
from gitstore.memory.registers import DEFAULTS

from . import records
from .branch import RECORDS, Approval, blob_at, text_of

_MOST_EARLIER = 3
_SCHEMA = (
    "CREATE TABLE approved (key PRIMARY KEY, record) WITHOUT ROWID",
    "CREATE TABLE own_writes (key, digest, clock, op, PRIMARY KEY (key, digest)) WITHOUT ROWID",
    "CREATE TABLE waiting (key PRIMARY KEY, proposed) WITHOUT ROWID",
)


def update(
    db: Db, changes: Changes, log: Log, approval: Approval
) -> Iterator[tuple[str, Entity | None]]:
    """What is now to be read under each key that may have changed."""
    if changes.fresh:
        for statement in _SCHEMA:
            db.execute(statement)
    keys = changes.keys | {op.key for op in changes.own_ops}
    for op in changes.own_ops:
        for name, register in op.as_entity().registers.items():
            row = (op.key, _digest(name, register.writes[0]), *op.stamp)
            db.execute("REPLACE INTO own_writes VALUES (?, ?, ?, ?)", row)
    if changes.new_basis:
        merged = approved_records(log.repo, approval, log.warn)
        keys |= _replace_approved(db, records.without_erased(merged, changes.erased()))
    for key in keys:
        approved, logged = approved_record(db, key), changes.entity(key)
        yield key, _as_read(db, key, approved, logged)
        db.execute("DELETE FROM waiting WHERE key = ?", (key,))
        proposed = records.as_approved(logged) if logged else None
        if proposed and records.changed_registers(approved, proposed):
            db.execute("INSERT INTO waiting VALUES (?, ?)", (key, encode(proposed)))


def approved_records(repo: Repository, approval: Approval, warn: Warn) -> records.Records:
    """Where the branch has no sound records, its document stands in, so that no gap opens."""
    if approval.records:
        try:
            return records.parse(text_of(repo, approval.records))
        except NxsError as error:
            if error.kind != "validation":
                raise
            warn(f"on {approval.ref}, {error.msg}. Until then its document is served")
    parsed = parse(text_of(repo, approval.document)) if approval.document else None
    return records.of_document(parsed.entries if parsed else [])


def approved_record(db: Db, key: str) -> Entity | None:
    row = db.execute("SELECT record FROM approved WHERE key = ?", (key,)).fetchone()
    return decode(row[0]) if row else None


def earlier_records(repo: Repository, approval: Approval, record: Entity) -> list[Entity]:
    """The few that were approved under its key before its text was, newest first."""
    found, start = [record], approval.ref
    while start and len(found) <= _MOST_EARLIER and (text := found[-1].winner("body")):
        search = (
            "-1",
            "--first-parent",
            "-m",
            "-s",
            "--format=%H",
            '-S"body": "{} {}"'.format(*text.stamp),
        )
        commit = repo.offline("log", *search, start, "--", RECORDS, check=False).text
        start = f"{commit}^"
        if not (blob := commit and blob_at(repo, start, RECORDS)):
            break
        try:
            found += records.parse(text_of(repo, blob), only=record.key).values()
        except NxsError:
            break
        if found[-1].winner("body") == text or found[-1].value("body") is None:
            break
    return found[1:]


def is_own(db: Db, op: Op) -> bool:
    """Whether this clone has written all that the op sets."""
    query = "SELECT 1 FROM own_writes WHERE key = ? AND digest = ?"
    digests = (_digest(name, r.writes[0]) for name, r in op.as_entity().registers.items())
    return all(db.execute(query, (op.key, digest)).fetchone() for digest in digests)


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
    writes = {name: r.writes[0] for name, r in approved.registers.items()} if approved else {}
    rows = db.execute("SELECT digest, clock, op FROM own_writes WHERE key = ?", (key,))
    own = {digest: (clock, op) for digest, clock, op in rows}
    if logged is None or not own:
        return approved
    origin = ""
    for name in logged.registers:
        write, held = logged.winner(name), writes.get(name)
        if write is None or _digest(name, write) not in own:
            continue
        was = held.value if held else DEFAULTS.get(name)
        if write.value != was and (held is None or write.stamp > held.stamp):
            writes[name] = write
            origin = PENDING
    # Not the log's `born`, which a peer could move.
    born = approved.born if approved else min(own.values())
    return records.single(key, born, writes)._replace(origin=origin)


def _digest(register: str, write: Write) -> bytes:
    return hashlib.sha256(json.dumps([register, *write], sort_keys=True).encode()).digest()[:16]
