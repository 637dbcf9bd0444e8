"""The board's ops, each inside a transaction. Ids arrive in full, and values checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from gitstore.base.errors import NxsError
from gitstore.log import changes

from .graph import path_between
from .item import DEPENDENCY, MODULE, Item, checked, item_of

if TYPE_CHECKING:
    from gitstore.log.transaction import Transaction


def find(tx: Transaction, item_id: str) -> Item | None:
    entity = tx.get(MODULE, item_id)
    item = item_of(entity)[0] if entity else None
    return item.at(tx.time) if item else None


def current(tx: Transaction, item_id: str) -> Item:
    if item := find(tx, item_id):
        return item
    raise NxsError("not_found", f"no item '{item_id}'")


def _changes(tx: Transaction, item_id: str, values: dict[str, Any]) -> dict[str, Any]:
    return changes(tx.get(MODULE, item_id), values)


def put(tx: Transaction, item_id: str, verb: str, values: dict[str, Any]) -> Item:
    if values:
        tx.put(MODULE, item_id, verb, values)
    item = current(tx, item_id)
    tx.subject = f"{verb} {item_id}: {item.title}"
    return item


def update(tx: Transaction, item_id: str, values: dict[str, Any]) -> Item:
    if parent := values.get("parent"):
        refuse_parent_cycle(tx, item_id, parent)
    return put(tx, item_id, "update", _changes(tx, item_id, values))


def _not_closed(tx: Transaction, item_id: str) -> Item:
    item = current(tx, item_id)
    if item.status == "closed":
        raise NxsError(
            "conflict", f"{item_id} is closed", remedy=f"`nxf reopen {item_id}` comes first"
        )
    return item


def _undeferred(tx: Transaction, item_id: str) -> dict[str, Any]:
    """What ends the item's deferral, if it has one."""
    entity = tx.get(MODULE, item_id)
    return {"deferred": None} if entity and entity.value("deferred") is not None else {}


def claim(tx: Transaction, item_id: str) -> Item:
    item = _not_closed(tx, item_id)
    # Also against the same name: the agents in one clone all carry their user's.
    if item.assignee:
        raise NxsError(
            "conflict",
            f"{item_id} is already claimed by {item.assignee}",
            remedy=f"take another from `nxf next`, or free it with `nxf reopen {item_id}`",
        )
    # The replica makes two offline claims differ even when they are made under one name.
    values = checked(claim={"by": tx.writer.name, "replica": tx.replica})
    return put(tx, item_id, "claim", values | _undeferred(tx, item_id))


def defer(tx: Transaction, item_id: str, until: str | None) -> Item:
    values = checked(deferred={"until": until})
    _not_closed(tx, item_id)
    return put(tx, item_id, "defer", _changes(tx, item_id, values))


def undefer(tx: Transaction, item_id: str) -> Item:
    return put(tx, item_id, "undefer", _undeferred(tx, item_id))


def close(tx: Transaction, item_id: str, reason: str) -> Item:
    values = checked(closed=True, reason=reason)
    return put(tx, item_id, "close", values if _changes(tx, item_id, values) else {})


def reopen(tx: Transaction, item_id: str) -> Item:
    item = current(tx, item_id)
    values: dict[str, Any] = {"closed": False} if item.status == "closed" else {}
    if item.assignee:
        values["claim"] = None
    return put(tx, item_id, "reopen", values | _undeferred(tx, item_id))


def depend(tx: Transaction, item_id: str, blocker: str, wanted: bool) -> Item:
    if blocker not in current(tx, item_id).depends_on:
        if not wanted:
            raise NxsError(
                "not_found",
                f"{item_id} does not depend on {blocker}",
                remedy=f"see `nxf show {item_id}`",
            )
        refuse_dependency_cycle(tx, item_id, current(tx, blocker).id)
    values = _changes(tx, item_id, {DEPENDENCY + blocker: wanted})
    return put(tx, item_id, "dep add" if wanted else "dep remove", values)


def refuse_dependency_cycle(tx: Transaction, item_id: str, blocker: str) -> None:
    _refuse_cycle(tx, item_id, blocker, lambda item: item.depends_on, "dependencies")


def refuse_parent_cycle(tx: Transaction, item_id: str, parent: str) -> None:
    _refuse_cycle(tx, item_id, parent, lambda item: filter(None, [item.parent]), "parents")


def _refuse_cycle(
    tx: Transaction, source: str, target: str, links: Callable[[Item], Iterable[str]], what: str
) -> None:
    def edges(item_id: str) -> Iterable[str]:
        item = find(tx, item_id)
        return links(item) if item else ()

    if path := path_between(target, source, edges):
        raise NxsError(
            "validation",
            f"that would make a cycle of {what}: {' -> '.join([source, *path])}",
            remedy="remove one of its links first",
        )
