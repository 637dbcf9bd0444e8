"""Holding back a text from a file, an editor or another store that may be an erased one."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from gitstore.log import Log, withheld
from gitstore.log.erase.copies import ErasedTexts
from gitstore.log.history import erased_everywhere
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction

from . import MODULE


class Suspects:
    """For writes to these keys. `history` has the ops of each, newest first.

    With `any_key`, a text is also compared with those that were erased under other keys: its source
    can be older than a rename.
    """

    def __init__(self, log: Log, keys: Collection[str], *, any_key: bool = True) -> None:
        self._log = log
        self.history = log.history(MODULE, keys) if keys else {}
        self._erased = erased_everywhere(log, MODULE) if any_key else []

    def held_back(
        self, tx: Transaction, key: str, verb: str, values: Mapping[str, Any]
    ) -> tuple[dict[str, Any], str | None]:
        if past := [*self.history.get(key, ()), *self._erased]:
            return held_back(self._log, tx, tx.draft(MODULE, key, verb, values), past)
        return dict(values), None


def held_back(
    log: Log,
    tx: Transaction,
    draft: Op,
    past: Sequence[Op],
    lost: Sequence[Op] = (),
) -> tuple[dict[str, Any], str | None]:
    """The values of `draft` that may be written, and what has become of the others.

    `past` are the memory's ops, and `lost` those whose erased values the caller still has.
    """
    marked = [op for op in past if op.erased]
    if not marked:
        return dict(draft.set), None
    entity = tx.get(MODULE, draft.key)
    stored: Mapping[str, Any] = entity.values() if entity else {}
    news = {name: value for name, value in draft.set.items() if value != stored.get(name)}
    certain, suspected = ErasedTexts(lost, marked, past).copies_among([draft._replace(set=news)])
    taken = {name for op in (*certain, *suspected) for name in op.set}
    if not taken:
        return dict(draft.set), None
    kept = {} if "body" in taken else {n: v for n, v in draft.set.items() if n not in taken}
    if suspected:
        (op,) = suspected
        twins = (
            each for each in withheld.held_back(log.repo, MODULE, op.key) if each.set == op.set
        )
        return kept, withheld.hold_back(log.repo, [next(twins, op)])[0]
    part = "text" if "body" in taken else "introduction"
    return kept, f"this {part} of '{draft.key}' has been erased; write a new one"
