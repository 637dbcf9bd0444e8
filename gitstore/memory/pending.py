"""Under review, the changes that wait: listing them, writing beside them, and rejecting them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.text import abridged
from gitstore.log import Entity, changes
from gitstore.log.transaction import Transaction

from . import MODULE
from .changes.carried import carried
from .record import renamed
from .review import records
from .review.approved import approved_record
from .review.proposal import rides
from .review.waiting import Waiting, in_cache
from .snapshot import Snapshot


def waiting_in(team: Snapshot) -> list[Waiting]:
    if not team.under_review:
        return []
    riding = team.log.peek(None, carried, missing_ok=True)
    return team.query(lambda db: in_cache(db, riding))


def unseen(team: Snapshot, key: str, values: dict[str, Any]) -> dict[str, Any]:
    """The part of a write that is made although the log may have it.

    That is what this clone does not read yet, even if a peer has written the same; and what
    rides with a branch, which may never be merged.
    """
    entity, riding = team.entity(key), []
    if entity and entity.origin:
        record = team.query(lambda db: approved_record(db, key))
        riding = rides(entity, team.log.query(carried), record)
    return changes(entity, values) | {name: values[name] for name in riding if name in values}


def refuse_unapproved_copy(snapshot: Snapshot, key: str) -> None:
    """A copy of a teammate's unapproved change would be read here as this clone's own."""
    if records.said(snapshot.entity(key)) != records.said(snapshot.log.entity(MODULE, key)):
        raise NxsError(
            "conflict",
            f"'{key}' is not in the log as it is approved",
            remedy="sync, and have what `nxm review` shows of it approved or undone",
        )


def reject(snapshot: Snapshot, tx: Transaction, keys: Sequence[str]) -> list[str]:
    """Puts the approved versions back. A rename is rejected whole, by either of its keys."""
    if not snapshot.under_review:
        cause = "nothing is approved, since this project has no review"
        raise NxsError("validation", cause, remedy="take a change back with `nxm undo`")
    queue = [*keys]
    for key in queue:
        logged = tx.get(MODULE, key)
        approved = snapshot.query(partial(approved_record, key=key))
        if logged and (values := _back_to(approved, logged)):
            text = approved and approved.winner("body")
            credit = (text.author, text.time) if text and values.get("body") else None
            tx.put(MODULE, key, "undo", values, credit)
            others = (renamed(logged.values(), way) for way in ("to", "from") if "body" in values)
            queue += (other for other in others if other and other not in queue)
        elif key in keys and all(op.key != key for op in tx.ops):
            cause = f"no change to '{key}' waits for review"
            raise NxsError("not_found", cause, remedy="`nxm review` lists those that do")
    tx.subject = f"reject {abridged(keys)}"
    return [op.key for op in tx.ops]


def _back_to(approved: Entity | None, logged: Entity) -> dict[str, object]:
    wanted = records.said(approved)
    names = records.changed_registers(approved, records.as_approved(logged))
    if names and not wanted:
        return {"body": None}
    if "body" in names:
        names.append("introduction")
        if approved and logged.value("body") is None:
            names = ["body", "introduction", *_under_tombstone(approved, logged)]
    return {name: wanted.get(name) for name in names}


def _under_tombstone(approved: Entity, logged: Entity) -> list[str]:
    """The registers, such as a rename's link, that would still differ once the text is back."""
    revived = logged._replace(registers={**logged.registers, "body": approved.registers["body"]})
    return records.changed_registers(approved, records.as_approved(revived))
