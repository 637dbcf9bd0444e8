"""Edits that last-writer-wins has overruled: showing them, and settling them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.log import Db, Entity, Log, Register, Write, contested
from gitstore.log.transaction import Transaction

from . import MODULE, WORK
from .history import ops_of, pick
from .record import Memory, memory_of, missing, renamed
from .registers import RENAMED, SUPERSEDED


@dataclass(frozen=True)
class Version:
    """One side of a dispute. A body of None is a tombstone."""

    op: str
    author: str
    time: str
    value: Any


@dataclass(frozen=True)
class Dispute:
    register: str
    winner: Version
    rivals: list[Version]


@dataclass(frozen=True)
class Conflict:
    key: str
    registers: list[Dispute]


def open_conflicts(db: Db) -> list[Conflict]:
    return [_conflict(entity) for module, entity in contested(db) if module == MODULE]


def _conflict(entity: Entity) -> Conflict:
    """The work that comes with a text is shown only where nothing else is disputed."""
    names = [name for name in entity.contested() if name != WORK] or [WORK]
    return Conflict(entity.key, [_dispute(name, entity.registers[name]) for name in names])


def _dispute(name: str, register: Register) -> Dispute:
    writes = (register.writes[0], *register.rivals)
    winner, *rivals = (Version(w.stamp[1], w.author, w.time, w.value) for w in writes)
    return Dispute(name, winner, rivals)


def resolve(log: Log, tx: Transaction, key: str, keep: str | None) -> Memory | None:
    entity = tx.get(MODULE, key)
    if entity is None:
        raise missing(key)
    disputed = {name: entity.registers[name].writes for name in entity.contested()}
    if not disputed:
        raise NxsError(
            "not_found", f"'{key}' has no open conflict", remedy="`nxm conflicts` lists them"
        )
    if keep is not None:
        ids = [write.stamp[1] for writes in disputed.values() for write in writes]
        keep = pick(ids, keep, key, "disputed write")
    kept = {
        name: next((write for write in writes if write.stamp[1] == keep), writes[0])
        for name, writes in disputed.items()
    }
    values = {name: write.value for name, write in kept.items()}
    text = kept.get("body")
    if text and text.value is not None:
        values.setdefault("introduction", entity.value("introduction"))
        if text != entity.winner("body"):
            # An overruled text returns with its own line, not the one written for the winner.
            ops = (op for op in ops_of(log, key) if op.stamp == text.stamp)
            own = next((tx.original(op).set for op in ops), {})
            values["introduction"] = own.get("introduction", values["introduction"])
    if RENAMED in kept and entity.value("body") is None:
        values["body"] = None  # A rename's tombstone has the stamp of its link.
        _drop_other_names(tx, kept[RENAMED], disputed[RENAMED])
    if entity.value(SUPERSEDED) and kept.keys() & {"body", SUPERSEDED}:
        values |= _succession(entity, values)
    credit = (text.author, text.time) if text else None
    tx.subject = f"resolve {key}"
    return memory_of(tx.put(MODULE, key, "resolve", values, credit))


def _succession(entity: Entity, values: Mapping[str, Any]) -> dict[str, Any]:
    """A link to a successor holds only under its tombstone's stamp, and goes if a text stays."""
    if values.get("body", entity.value("body")) is not None:
        return {SUPERSEDED: None}
    link, texts = entity.registers[SUPERSEDED].writes[0], entity.registers.get("body")
    stands = texts and any(text.stamp == link.stamp for text in texts.writes)
    return {"body": None, SUPERSEDED: values.get(SUPERSEDED, link.value if stands else None)}


def _drop_other_names(tx: Transaction, kept: Write, links: Sequence[Write]) -> None:
    """Two renames of one memory have left it under two keys. One that has changed since stays."""
    key, *others = (renamed({RENAMED: link.value}, "to") for link in (kept, *links))
    chosen = memory_of(tx.get(MODULE, key)) if key else None
    for other in filter(None, others):
        twin = memory_of(tx.get(MODULE, other))
        if chosen and twin and other != key and twin.body == chosen.body:
            tx.put(MODULE, other, "rename", {"body": None, RENAMED: {"to": key}})
