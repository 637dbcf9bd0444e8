"""A board item: what its registers may hold, and how they read. All pure."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.text import (
    Checks,
    check_line,
    check_name,
    check_slug,
    check_text,
    checked_registers,
    sound_registers,
)
from gitstore.base.times import utc
from gitstore.log import Entity

MODULE = "board"
MAX_TEXT = 1024 * 1024
STATUSES = ("open", "in_progress", "closed")
EPIC = "epic"
"""The type of an item whose work lies in its children."""
# Each dependency is a register of its own, so that adding one never undoes another.
DEPENDENCY = "needs:"


@dataclass(frozen=True)
class Item:
    """`status` is open, in_progress (claimed by `assignee`) or closed (for `reason`).

    A `deferred` item is set aside, until `deferred_until` if that is set.
    """

    id: str
    title: str
    status: str
    type: str
    priority: str
    description: str
    parent: str | None
    assignee: str | None
    reason: str | None
    depends_on: tuple[str, ...]
    deferred: bool = False
    deferred_until: str | None = None

    def at(self, now: str) -> "Item":
        """The item at that time, by which its deferral may have run out."""
        if self.deferred_until and self.deferred_until <= now:
            return replace(self, deferred=False, deferred_until=None)
        return self

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "depends_on": list(self.depends_on)}


def check_priority(priority: str | int) -> str:
    if not (found := re.fullmatch(r"[Pp]?([0-4])(\.0)?", str(priority).strip())):
        raise NxsError(
            "validation", f"the priority {priority!r} is unknown", remedy="use P0 (first) to P4"
        )
    return f"P{found[1]}"


def _check_flag(flag: object) -> bool:
    if not isinstance(flag, bool):
        raise NxsError("validation", f"{flag!r} is not true or false")
    return flag


def _check_claim(claim: Any) -> Any:
    check_line(claim.get("by", "") if isinstance(claim, dict) else "", "the claimant's name")
    return claim


def _check_deferral(deferral: object) -> dict[str, Any]:
    """`until` is a time, or None for no end. `children` says whether they are set aside too."""
    if not isinstance(deferral, dict):
        raise NxsError("validation", f"{deferral!r} is not a deferral")
    given = deferral.get("until")
    until = None if given is None else utc(str(given))
    if given is not None and until is None:
        raise NxsError(
            "validation",
            f"the date {given!r} is not understood",
            remedy="write one such as 2026-07-01, or a time such as 2026-07-01T09:00+02:00",
        )
    return {"until": until, "children": _check_flag(deferral.get("children", True))}


_REGISTERS: Checks = {
    "title": lambda title: check_line(title, "the title", 500),
    "description": lambda text: (
        text if text == "" else check_text(text, "the description", MAX_TEXT)
    ),
    "type": lambda slug: check_slug(slug, "the type"),
    "priority": check_priority,
    "parent": lambda parent: parent if parent == "" else check_name(parent, "the parent"),
    "closed": _check_flag,
    "reason": lambda reason: check_text(reason, "the reason", MAX_TEXT),
    "claim": _check_claim,
    "deferred": _check_deferral,
}
checked = partial(checked_registers, _REGISTERS)


def item_of(entity: Entity) -> tuple[Item | None, list[str]]:
    """The item, unless it lacks a sound id or title, and what had to be skipped."""
    values, skipped = sound_registers(entity.key, entity.values(), _REGISTERS)
    if "title" not in values:
        is_erased = "title" in entity.registers
        return None, skipped or ([] if is_erased else ["it has no title"])
    closed, claim = values.get("closed"), values.get("claim")
    deferral = None if closed else values.get("deferred")
    needs = (n for n in entity.registers if n.startswith(DEPENDENCY) and entity.value(n) is True)
    item = Item(
        id=entity.key,
        title=values["title"],
        status="closed" if closed else "in_progress" if claim else "open",
        type=values.get("type", "task"),
        priority=values.get("priority", "P2"),
        description=values.get("description", ""),
        parent=values.get("parent") or None,
        assignee=claim["by"].strip() if claim else None,
        reason=values.get("reason") if closed else None,
        depends_on=tuple(sorted(name.removeprefix(DEPENDENCY) for name in needs)),
        deferred=deferral is not None,
        deferred_until=deferral["until"] if deferral else None,
    )
    return item, skipped
