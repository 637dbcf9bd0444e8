"""Writes that are refused because they would most likely cost a memory by mistake."""

import shlex
from collections.abc import Iterable

from gitstore.base.errors import NxsError
from gitstore.log import Db, Entity, same, stored_entity
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction

from . import GUARDS, MODULE, RULES, view
from .lines import PERSONAL
from .record import memory_of, sound_values
from .registers import DEFAULTS, REGISTERS, or_default
from .snapshot import Snapshot

_SHOWN = 2000
_FORCE = "for another topic use another key; if the rule itself must change, add --force"


def refuse_changed_rules(tx: Transaction, snapshot: Snapshot) -> None:
    """An agent that picks a key does not know that a rule has it."""
    ops = [op for op in tx.ops if op.module == MODULE]
    approved = {}
    if snapshot.under_review:
        approved = snapshot.query(
            lambda db: {op.key: stored_entity(db, MODULE, op.key) for op in ops}
        )
    for op in ops:
        logged = tx.before(MODULE, op.key)
        read = approved.get(op.key, logged)
        if (rule := memory_of(read)) and _changes_a_rule(op, read):
            text = rule.body if len(rule.body) <= _SHOWN else f"{rule.body[:_SHOWN]}…"
            line = f" ({rule.introduction})" if rule.introduction else ""
            cause = f"this would change or remove the rule '{op.key}'{line}, which says: {text}"
            raise NxsError("conflict", cause, remedy=_FORCE)
        if _changes_a_rule(op, logged):  # Its text is not for an agent to read yet.
            cause = f"this would change or remove a rule under '{op.key}' that waits for review"
            raise NxsError("conflict", cause, remedy=_FORCE)


def is_rule(entity: Entity | None) -> bool:
    """A memory with a guard is one in any category."""
    if entity is None or (memory := memory_of(entity)) is None:
        return False
    return memory.category == RULES or any(map(entity.value, GUARDS))


def _changes_a_rule(op: Op, entity: Entity | None) -> bool:
    if entity is None or not is_rule(entity):
        return False
    values = DEFAULTS | sound_values(entity)[0]
    written = {name: or_default(name, new) for name, new in op.set.items()}
    said = (name for name in written if name in REGISTERS and name != "ordinal")
    return any(not same(written[name], values.get(name)) for name in said)


def case_twin(key: str, others: Iterable[str]) -> str | None:
    return next((other for other in others if other.casefold() == key.casefold()), None)


def refuse_case_twin(snapshot: Snapshot, key: str, *, instead_of: str | None = None) -> None:
    """A correction under such a key would leave both versions in force."""

    def query(db: Db) -> list[str]:
        return [] if view.one(db, key) else view.same_but_for_case(db, key)

    for twin in snapshot.read(view.VIEW, query, missing_ok=True):
        if twin != instead_of:
            raise NxsError(
                "conflict",
                f"the key '{key}' differs only in case from the memory '{twin}'",
                remedy=f"to correct that one use its key, {shlex.quote(twin)}; "
                "for another fact choose another key",
            )


def refuse_hiding(snapshot: Snapshot, key: str) -> None:
    """Under a key that both have, agents are told the team's memory."""
    if (entity := snapshot.entity(key)) and entity.origin == PERSONAL:
        remedy = "use another key, or first give yours another with `nxm rename`"
        raise NxsError("conflict", f"you have a personal memory '{key}'", remedy=remedy)
