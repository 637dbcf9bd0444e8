"""Which texts were forgotten or undone before they left the clone. A corrected one is history."""

from collections import defaultdict
from collections.abc import Sequence

from gitstore.log import Entity, Log, Write
from gitstore.log.ops import Op
from gitstore.log.withheld import Withheld

from . import MODULE
from .record import new_key, renamed
from .registers import TEXTS


def withdrawn(log: Log, unsent: Sequence[Op]) -> list[Op]:
    """Of these ops, oldest first, those that hold such a text, each with only that."""
    ops = [op for op in unsent if op.module == MODULE]
    if not (gone := _dropped(log, ops)):
        return []
    holders = [op for op in ops if any(_text(op, name) in gone for name in TEXTS)]
    keys = {op.key for op in holders} | {old for op in holders if (old := renamed(op.set, "from"))}
    here, withheld = {(op.key, op.id) for op in ops}, Withheld.withdrawn(log.repo).ops()
    for past in log.history(MODULE, keys).values():
        for op in past:
            if (op.key, op.id) not in here and (MODULE, op.key, op.id) not in withheld:
                gone -= {_text(op, name) for name in TEXTS}  # That has left already.
    for key in keys:
        entity = log.entity(MODULE, key)
        if entity and any(write.value is not None for write in _standing(entity, "body")):
            gone -= {str(write.value) for name in TEXTS for write in _standing(entity, name)}
    found = ((op, {n: op.set[n] for n in TEXTS if _text(op, n) in gone}) for op in holders)
    return [op._replace(set=values) for op, values in found if values]


def _dropped(log: Log, ops: Sequence[Op]) -> set[str]:
    """Each register has a stack of the texts that led to its value. These are on none."""
    stacks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    written: set[str] = set()
    for op in ops:
        is_tombstone = "body" in op.set and op.set["body"] is None and not op.erased
        heir = _heir(log, op) if is_tombstone else None
        for name in TEXTS:
            stack, text = stacks[op.key, name], _text(op, name)
            if heir:
                stacks[heir, name][:0] = stack
            if is_tombstone:
                stack.clear()
                continue
            while op.verb == "undo" and name in op.set and stack and stack[-1] != text:
                stack.pop()
            if text is not None:
                stack.append(text)
                written.add(text)
    return written.difference(*stacks.values())


def _heir(log: Log, tombstone: Op) -> str | None:
    """The key that the memory has moved to, if it was renamed and not forgotten."""
    if tombstone.verb != "rename":
        return None
    entity = log.entity(MODULE, tombstone.key)
    return renamed(tombstone.set, "to") or (entity and new_key(entity)) or None


def _text(op: Op, name: str) -> str | None:
    return value if isinstance(value := op.set.get(name), str) else None


def _standing(entity: Entity, name: str) -> tuple[Write, ...]:
    return entity.registers[name].writes if name in entity.registers else ()
