"""The latest commands that have changed memories, each with what it has changed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitstore.log import Log, Stamp, same
from gitstore.log.history import OpFilter, newest_ops, ops_by_key
from gitstore.log.ops import Op
from gitstore.memory import MODULE
from gitstore.memory.feed import command_of, handle_of, summary_of
from gitstore.memory.record import superseded_by
from gitstore.memory.registers import REGISTERS, or_default
from gitstore.memory.tidy.chore import register_name

from . import marks

_RECENT = 200
_MOST_CHANGES = 20
_LONGEST_TEXT = 20_000
_LIMITS = (20_000, 400_000)


class ShownChange(NamedTuple):
    """`fields` has each register that has changed, marked. `remark` is what they do not show."""

    key: str
    remark: str
    fields: dict[str, list[marks.MarkedText]]


class Action(NamedTuple):
    """One command, of which `op` is the last op. It has changed `size` memories."""

    op: Op
    summary: str
    handle: str
    size: int
    changes: list[ShownChange]


def activity(log: Log) -> list[Action]:
    """Newest first. The latest of agents are among them, however much people have done since."""
    commands = _latest(log, agent=False)
    if len(commands) == _RECENT:
        commands = _latest(log, agent=True) | commands
    newest_first = sorted(commands.values(), key=lambda ops: ops[0].stamp, reverse=True)
    past = ops_by_key(log, MODULE, {op.key for ops in newest_first for op in ops[:_MOST_CHANGES]})
    written = {(op.key, op.stamp): op for ops in past.values() for op in ops if op.set}
    return [
        Action(
            ops[0],
            summary_of(ops[0]),
            handle_of(ops),
            len({op.key for op in ops}),
            [_change(op, written) for op in ops[:_MOST_CHANGES]],
        )
        for ops in newest_first
    ]


def _latest(log: Log, *, agent: bool) -> dict[tuple[str, ...], list[Op]]:
    """An import is one command with many ops, so it may take more of those to find enough."""
    commands: dict[tuple[str, ...], list[Op]] = {}
    for limit in _LIMITS:
        commands.clear()
        ops = newest_ops(log, MODULE, OpFilter(agent=agent, limit=limit))
        for op in ops:
            if len(commands) == _RECENT and command_of(op) not in commands:
                return commands
            commands.setdefault(command_of(op), []).append(op)
        if len(ops) < limit:
            break
    return commands


def _change(op: Op, written: Mapping[tuple[str, Stamp], Op]) -> ShownChange:
    is_plain = not (op.erased or op.verb == "rename" or superseded_by(op.set))
    return ShownChange(op.key, "" if is_plain else summary_of(op), dict(_fields(op, written)))


def _fields(
    op: Op, written: Mapping[tuple[str, Stamp], Op]
) -> Iterator[tuple[str, list[marks.MarkedText]]]:
    """Against what its writer saw. A rename changes nothing but the key."""
    if op.verb == "rename":
        return
    for name in REGISTERS:
        if name not in op.set or name in (op.erased or ()):
            continue
        seen = written.get((op.key, op.newest_seen(name)))
        old, new = seen.set.get(name) if seen else None, op.set[name]
        if not same(or_default(name, old), or_default(name, new)):
            runs = marks.merged(marks.as_text(old), marks.as_text(new))
            yield register_name(name), _cut(marks.around_changes(runs))


def _cut(runs: Sequence[marks.MarkedText]) -> list[marks.MarkedText]:
    room = _LONGEST_TEXT
    for at, run in enumerate(runs):
        if len(run.text) > room:
            rest = marks.MarkedText("", " […] `nxm history` has the rest")
            return [*runs[:at], run._replace(text=run.text[:room]), rest]
        room -= len(run.text)
    return [*runs]
