"""`nxm review --reject`: putting the approved version of a memory back into the log."""

from collections.abc import Sequence
from functools import partial

from gitstore.base.errors import NxsError
from gitstore.base.text import abridged
from gitstore.log import Entity
from gitstore.log.transaction import Transaction

from . import MODULE
from .record import renamed
from .review import records
from .review.approved import approved_record
from .snapshot import Snapshot


def reject(snapshot: Snapshot, tx: Transaction, keys: Sequence[str]) -> list[str]:
    """A rename is rejected whole, by either of its keys."""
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
