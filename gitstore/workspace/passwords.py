"""The warning after a write that may hold a password, while it can still be taken back."""

import shlex

from gitstore.base.secrets import suspicion
from gitstore.log import Log, Op, in_brief
from gitstore.memory import MODULE


def warn_of_passwords(log: Log, ops: list[Op]) -> None:
    for line in in_brief([_hint(op, kind) for op in ops if (kind := suspicion(*op.set.values()))]):
        log.warn(line)


def _hint(op: Op, kind: str) -> str:
    command = f"nxm erase {shlex.quote(op.key)}" if op.module == MODULE else "nxs erase"
    return (
        f"{op.module} '{op.key}' seems to hold {kind}, and the next sync or push sends it to the "
        f"remote; if it is real, take it back with `{command} --op {op.id}`"
    )
