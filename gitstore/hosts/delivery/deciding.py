"""A call that runs into a guard: stopping it, letting it through when it is repeated, and why."""

import contextlib
import json
from collections.abc import Sequence

from gitstore.base.budget import Budget, size_of
from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes
from gitstore.base.text import abridged
from gitstore.base.visible import visible_line
from gitstore.memory.guards.counts import count
from gitstore.memory.guards.findings import Breach
from gitstore.memory.retrieval.matching import under_keys
from gitstore.memory.snapshot import Snapshot

from .conversation import checksum, locked, save
from .events import Event, Reply
from .message import pointer_to
from .stopping import record_of

_BUDGET = 8000
_MAY_REPEAT = "\nFollow the rule. Only if this is an exception to it, repeat the call as it is.\n"
_NEVER = "\nFollow the rule. The call will not run if it is repeated.\n"


def decide(snapshot: Snapshot, event: Event, found: list[Breach]) -> Reply:
    may_repeat = bool(event.conversation) and not any(each.guard.strict for each in found)
    turn = _turn(snapshot, event) if may_repeat else "first"
    if turn == "echo":
        return Reply()
    with contextlib.suppress(NxsError, OSError):  # A lost count must not lift a strict guard.
        count(snapshot.repo, (each.guard.key for each in found), overridden=turn == "repeated")
    if turn == "repeated":
        return Reply(for_user=_overridden(found))
    return Reply(_reason(snapshot, found, may_repeat), decision="deny")


def _turn(snapshot: Snapshot, event: Event) -> str:
    """Whether the call comes `first`, is `repeated`, or is an `echo`.

    A host may run two settings files for one call. The hook that has stopped it then decides alone.
    """
    call = checksum(event.call.line.strip(), event.call.edits)
    with locked(snapshot.repo, record_of(event)) as path:
        last, by, turn = _last_stop(path)
        if last == call and by != event.named_by:
            return "echo"
        turn = "repeated" if (last, turn) == (call, "first") else "first"
        save(path, [call, event.named_by, turn])
    return turn


def _last_stop(path: str) -> tuple[str, str, str]:
    try:
        call, by, turn = json.loads(read_bytes(path) or b"")
    except (ValueError, TypeError):
        return "", "", ""
    return call, by, turn


def _reason(snapshot: Snapshot, found: Sequence[Breach], may_repeat: bool) -> str:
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


def _overridden(found: Sequence[Breach]) -> str:
    keys = visible_line(abridged([*dict.fromkeys(finding.guard.key for finding in found)]))
    where = visible_line(found[0].where[:200])
    return f"nxs: the agent has repeated a call that the rule {keys} stops, so it runs: {where}"
