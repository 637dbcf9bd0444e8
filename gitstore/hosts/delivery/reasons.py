"""The words for a call that a guard has stopped, or has let through."""

from collections.abc import Sequence

from gitstore.base.budget import Budget, size_of
from gitstore.base.text import abridged
from gitstore.base.visible import visible_line
from gitstore.memory.guards.findings import Finding
from gitstore.memory.retrieval.matching import under_keys
from gitstore.memory.snapshot import Snapshot

from .message import pointer_to

_BUDGET = 8000
_MAY_REPEAT = "\nFollow the rule. Only if this is an exception to it, repeat the call as it is.\n"
_NEVER = "\nFollow the rule. The call will not run if it is repeated.\n"


def reason(snapshot: Snapshot, found: Sequence[Finding], may_repeat: bool) -> str:
    keys = [*dict.fromkeys(finding.guard.key for finding in found)]
    where = visible_line(abridged([*dict.fromkeys(finding.where[:200] for finding in found)], 3))
    head, tail = (
        f"Stopped by the project's memory: {where}\n",
        _MAY_REPEAT if may_repeat else _NEVER,
    )
    room, parts = Budget(_BUDGET - size_of(head + tail)), []
    for memory in under_keys(snapshot, keys, snapshot.repo):
        forms = (memory.whole(), f"\n{pointer_to(memory)}")
        parts.append(next(filter(room.take, forms), ""))
    return head + "".join(parts) + tail


def overridden(found: Sequence[Finding]) -> str:
    keys = visible_line(abridged([*dict.fromkeys(finding.guard.key for finding in found)]))
    where = visible_line(found[0].where[:200])
    return f"nxs: the agent has repeated a call that the rule {keys} stops, so it runs: {where}"
