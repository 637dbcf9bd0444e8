"""The memory ops, each inside a transaction. Values arrive checked by `registers`."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.log import Entity, Log, changes
from gitstore.log.transaction import Transaction

from . import MODULE, WORK, view
from .record import Memory, memory_of, missing
from .registers import RENAMED, SUPERSEDED


def active(tx: Transaction, key: str) -> Entity:
    entity = tx.get(MODULE, key)
    if entity is None or memory_of(entity) is None:
        raise missing(key)
    return entity


def current(tx: Transaction, key: str) -> Memory:
    memory = memory_of(tx.get(MODULE, key))
    if memory is None:
        raise missing(key)
    return memory


def remember(
    tx: Transaction,
    key: str,
    values: Mapping[str, Any],
    *,
    verb: str = "remember",
    credit: tuple[str, str] | None = None,
    blind: bool = False,
    anyway: Mapping[str, Any] = {},
    beside: Mapping[str, Any] = {},
) -> bool:
    """Write a `body` and any other registers, and say whether anything changed.

    `anyway` is the part of `values` to write even where the log has it already. `beside` is
    written only with a new text.
    """
    entity = tx.get(MODULE, key)
    new = {**changes(entity, values), **anyway}
    if "body" in new:
        new |= beside
        for name in (WORK, SUPERSEDED):
            if entity and entity.value(name):
                new.setdefault(name, None)
        # Even an unchanged introduction: it and its text must win or lose together.
        new["introduction"] = values.get("introduction")
        if entity and (text := entity.winner("body")) and text.value == new["body"]:
            credit = (text.author, text.time)  # This only settles a conflict; the text stays.
    if new:
        tx.put(MODULE, key, verb, new, credit if "body" in new else None, blind=blind)
    return bool(new)


def classify(
    tx: Transaction,
    key: str,
    values: Mapping[str, Any],
    verb: str = "classify",
    anyway: Mapping[str, Any] = {},
) -> None:
    if new := {**changes(active(tx, key), values), **anyway}:
        tx.put(MODULE, key, verb, new)
        tx.subject = f"{verb} {key} ({', '.join(new)})"


def forget(tx: Transaction, key: str, anyway: bool = False, successor: str = "") -> None:
    # Not `active`: a peer's malformed text must be forgettable too.
    entity = tx.get(MODULE, key)
    if not anyway and (entity is None or entity.value("body") is None):
        raise missing(key)
    tx.put(MODULE, key, "forget", {"body": None} | ({SUPERSEDED: successor} if successor else {}))


def reorder(tx: Transaction, keys: Sequence[str], leaders: Mapping[int, str]) -> None:
    """`leaders` has, for each position, the key that was placed there last."""
    if not keys:
        raise NxsError(
            "validation", "no key is given", remedy="name the memories in their new order"
        )
    named = set()
    for key in keys:
        if key in named:
            raise NxsError(
                "validation", f"the key '{key}' is given twice", remedy="name each one once"
            )
        named.add(key)
    for position, key in enumerate(keys, 1):
        if changes(active(tx, key), {"ordinal": position}) or leaders.get(position) != key:
            tx.put(MODULE, key, "reorder", {"ordinal": position})
    tx.subject = f"reorder {' '.join(keys[:5])}"
    if len(keys) > 5:
        tx.subject += f" and {len(keys) - 5} more"


def rename(log: Log, tx: Transaction, old: str, new: str) -> None:
    entity = active(tx, old)
    if memory_of(tx.get(MODULE, new)):
        raise NxsError(
            "conflict", f"there is a memory '{new}' already", remedy="forget it, or use another key"
        )
    copy(tx, entity, new, "rename", {RENAMED: {"from": old}})
    tx.put(MODULE, old, "rename", {"body": None, RENAMED: {"to": new}})
    tx.backdate(MODULE, new, "rename", entity.born)
    tx.subject = f"rename {old} to {new}"
    if placement := entity.winner("ordinal"):
        turns = {new: placement.stamp[0]}
        keep_turns(tx, "rename", turns, {new, *placed_beside(log, tx, turns)} - {old})


def copy(tx: Transaction, source: Entity, key: str, verb: str, changed: Mapping[str, Any]) -> None:
    """Give `key` the registers of `source`, and none that it had before it was forgotten."""
    refuse_contested(source)
    earlier, text = tx.get(MODULE, key), source.winner("body")
    cleared = dict.fromkeys(earlier.registers if earlier else ())
    kept = {name: value for name, value in source.values().items() if name != RENAMED}
    tx.put(MODULE, key, verb, {**cleared, **kept, **changed}, text and (text.author, text.time))


def refuse_contested(source: Entity | None) -> None:
    if source and source.contested():
        raise NxsError(
            "conflict",
            f"'{source.key}' has an open conflict, which would be lost",
            remedy="settle it first; see `nxm conflicts`",
        )


def placed_beside(log: Log, tx: Transaction, keys: Iterable[str]) -> list[str]:
    """The memories that share a position with any of these."""
    positions = {_position(tx.get(MODULE, key)) for key in keys}
    return [key for key, position in log.read(view.VIEW, view.placed) if position in positions]


def keep_turns(tx: Transaction, verb: str, turns: Mapping[str, int], keys: Iterable[str]) -> None:
    """Of the memories on one position, the one placed last leads.

    `turns` has placements that have just been written again, with the clocks of the first time.
    Those of `keys` that led them then are written again too, so that they still do.
    """
    rows: dict[int, list[tuple[int, str]]] = {}
    for key in keys:
        entity = tx.get(MODULE, key)
        if entity and (position := _position(entity)) and (write := entity.winner("ordinal")):
            rows.setdefault(position, []).append((turns.get(key, write.stamp[0]), key))
    for position, row in sorted(rows.items()):
        behind = [*itertools.dropwhile(lambda each: each[1] not in turns, sorted(row))]
        for _, key in behind[1:]:
            tx.clock += 1
            tx.put(MODULE, key, verb, {"ordinal": position})


def _position(entity: Entity | None) -> int | None:
    memory = memory_of(entity)
    return memory.ordinal if memory else None
