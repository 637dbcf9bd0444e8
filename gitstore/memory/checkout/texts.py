"""The texts of one memory that a checkout may be told, each with the code that it describes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitstore.base.text import sound_registers
from gitstore.log import Entity, Log
from gitstore.log.history import erased_everywhere
from gitstore.log.ops import Op, ops_behind
from gitstore.memory import MODULE, WORK
from gitstore.memory.history import ops_of
from gitstore.memory.lines import PERSONAL
from gitstore.memory.registers import CHECKS
from gitstore.memory.review import approved
from gitstore.memory.review.merges import earlier_records
from gitstore.memory.snapshot import Snapshot
from gitstore.memory.ties import recorded_by, sound_work

# These bring back what has been there before.
_RETURNING = ("undo", "recover")


class Text(NamedTuple):
    op: str
    body: str
    introduction: str | None
    author: str
    updated: str
    ties: list[Mapping[str, str]]
    """What was recorded with it, and each time since. Without any it holds everywhere."""
    spares: list[str]
    """The ops of texts that waited where it was written. It does not replace those."""


def texts_of(snapshot: Snapshot, log: Log, entity: Entity) -> list[Text]:
    """In the order in which they count. None was forgotten, undone, erased or is unapproved."""
    if snapshot.approval and entity.origin != PERSONAL:
        stack = _stacked(_reviewed_ops(snapshot, entity))
    else:
        stack = _stacked(reversed(ops_of(log, entity.key)))
    # A shallow fetch or a repair may have left out the newest text's op.
    if not stack or stack[-1].body != entity.value("body"):
        stack = _stacked(_ops_behind(entity))
    by_op = {text.op: text for text in stack}
    ordered = (op for text in reversed(stack) for op in (*text.spares, text.op) if op in by_op)
    return [by_op[op] for op in dict.fromkeys(ordered)]


def _reviewed_ops(snapshot: Snapshot, entity: Entity) -> list[Op]:
    """What has been approved in turn, and this clone's own writes since."""
    assert snapshot.approval
    log, key = snapshot.log, entity.key
    record = snapshot.query(lambda db: approved.approved_record(db, key))
    earlier = earlier_records(log.repo, snapshot.approval, record) if record else []
    erased = {op.id for op in erased_everywhere(log, MODULE)} if earlier else set()
    ops = []
    for each in filter(None, (*reversed(earlier), record)):
        behind = _ops_behind(each)
        if each is record or erased.isdisjoint(op.id for op in behind if op.set):
            ops += behind
    newest = max((op.stamp for op in ops), default=(0, ""))
    past = [op for op in reversed(ops_of(log, key)) if op.stamp > newest]
    return ops + snapshot.query(lambda db: [op for op in past if approved.is_own(db, op)])


def _ops_behind(entity: Entity) -> list[Op]:
    return sorted(ops_behind(MODULE, entity), key=lambda op: op.stamp)


def _stacked(ops: Iterable[Op]) -> list[Text]:
    """From ops and to texts that are both oldest first."""
    stack: list[Text] = []
    for op in ops:
        values = sound_registers(op.key, op.set, CHECKS)[0]
        if "body" in values:
            _push(stack, op, values["body"])
        elif "body" in op.set:
            if op.verb != "rename" and not op.erased:
                stack.clear()
            continue
        if not stack:
            continue
        text = stack[-1]
        if "introduction" in op.set:
            text = text._replace(introduction=values.get("introduction"))
        if "about" in op.set and op.verb not in ("rename", "undo"):
            text = text._replace(spares=[], ties=text.ties if values.get("about") else [])
        if op.verb not in ("rename", "undo") or not text.ties:
            text = text._replace(ties=[*text.ties, *recorded_by(op.set)])
        stack[-1] = text._replace(spares=[*text.spares, *sound_work(op.set.get(WORK))["spares"]])
    return stack


def _push(stack: list[Text], op: Op, body: str) -> None:
    while op.verb in _RETURNING and body in (text.body for text in stack[:-1]):
        stack.pop()
    if op.verb == "undo" and stack and stack[-1].body != body:
        stack.pop()
    if not stack or stack[-1].body != body:
        stack.append(Text(op.id, body, None, *op.credited, [], []))
