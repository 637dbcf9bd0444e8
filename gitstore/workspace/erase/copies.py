"""Which copies go with the ops that a command names, in that store and others. Reads only."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.log import Log
from gitstore.log.erase.api import Found, find
from gitstore.log.erase.copies import SUMMARIES, Copies, ErasedTexts, texts_of
from gitstore.log.erase.model import Erasures
from gitstore.log.ops import Op, Target
from gitstore.memory import MODULE
from gitstore.memory.history import ops_of
from gitstore.memory.personal.moves import MOVES
from gitstore.memory.registers import TEXTS


class LeftBehind(NamedTuple):
    """What another store has of a memory that was shared or moved."""

    log: Log
    lost: list[Op]
    is_sent: bool


def in_store(log: Log, lost: Sequence[Op], everywhere: bool) -> Copies:
    """Those that have not left; and for an erasure `everywhere`, also those that nxs has made.

    The eraser has seen the other ops. So a correction stays, and the line that it has kept.
    """
    chosen = Erasures.of(lost)
    mains = [op._replace(set=_without_summary(op)) for op in lost]
    erased, entities = ErasedTexts(mains), chosen.entities()

    def is_reached(found: Found) -> bool:
        op = found.op
        is_made = (op.module == MODULE and op.verb != "remember") or (op.module, op.key) in entities
        return not found.is_sent or bool(found.withheld) or (everywhere and is_made)

    def may_be_copy(op: Op) -> bool:
        return any(erased.copies_among([chosen.op_without(op)], reworded=False))

    ops = {Target.of(f.op): f for f in find(log, may_be_copy) if is_reached(f)} if lost else {}
    rests = (chosen.op_without(found.op) for found in ops.values())
    certain, suspected = erased.copies_among(rests, reworded=False)
    return Copies(certain, [op for op in suspected if not ops[Target.of(op)].is_sent])


def left_behind(logs: Sequence[Log], lost: Sequence[Op], whole: bool) -> Iterator[LeftBehind]:
    """With the `whole` memory go the texts that it had in a store before it moved on."""
    texts, unsearched = [op for op in lost if op.module == MODULE], [*logs]
    while found := next(filter(None, (_in(log, texts, whole) for log in unsearched)), None):
        unsearched.remove(found.log)
        texts += found.lost
        yield found


def _in(log: Log, lost: Sequence[Op], whole: bool) -> LeftBehind | None:
    wanted: set[Target] = set()
    for key in {op.key for op in lost}:
        own, past = [op for op in lost if op.key == key], ops_of(log, key)
        same = [op for op in past if op.set.get("body") in _bodies(own)]
        # Projects that once shared a store each have its ops.
        is_twin = not {op.stamp for op in own}.isdisjoint(op.stamp for op in same)
        if is_twin or (same and any(op.verb in MOVES for op in (*own, *same))):
            earlier = (op for op in past if whole and op.stamp < same[0].stamp)
            wanted.update(map(Target.of, (*same, *earlier)))
    found = find(log, lambda op: Target.of(op) in wanted) if wanted else []
    texts = [f.op._replace(set={n: f.op.set[n] for n in TEXTS if f.op.set.get(n)}) for f in found]
    is_sent = any(each.is_sent and not each.withheld for each in found)
    return LeftBehind(log, [op for op in texts if op.set], is_sent) if found else None


def _bodies(ops: Sequence[Op]) -> list[str]:
    return [body for op in ops if isinstance(body := op.set.get("body"), str)]


def _without_summary(op: Op) -> dict[str, object]:
    texts = texts_of(op)
    return {name: op.set[name] for name in [n for n in texts if n not in SUMMARIES] or texts}
