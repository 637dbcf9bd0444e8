"""Before a tool call: stopping it for a guard, and letting it through when it is repeated."""

import contextlib
import json
from collections.abc import Sequence

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, remove
from gitstore.memory.guards import findings
from gitstore.memory.guards.findings import Finding
from gitstore.memory.snapshot import Snapshot
from gitstore.shell.line import Run, runs

from .calls import patched
from .conversation import checksum, locked, path_of, save
from .events import Event, Reply


def answer(snapshot: Snapshot, event: Event) -> Reply:
    call, repo = event.call, snapshot.repo
    started = runs(call.line, powershell=call.powershell) if call.line else []
    found = _findings(snapshot, event, started)
    if found and findings.are_on(repo):
        return _decision(snapshot, event, found)
    if event.conversation:
        remove(path_of(repo, _record(event)))
    if event.host == "claude" and any(run.program in ("nxm", "nxs") for run in started):
        from gitstore.hosts.grants import beyond_claudes

        if why := beyond_claudes(repo, started):
            return Reply(why, decision="ask")
    return Reply()


def _decision(snapshot: Snapshot, event: Event, found: list[Finding]) -> Reply:
    from gitstore.memory.guards.counts import count

    from .reasons import overridden, reason

    may_repeat = bool(event.conversation) and not any(each.guard.strict for each in found)
    turn = _turn(snapshot, event) if may_repeat else "first"
    if turn == "echo":
        return Reply()
    with contextlib.suppress(NxsError, OSError):  # A lost count must not lift a strict guard.
        count(snapshot.repo, (each.guard.key for each in found), overridden=turn == "repeated")
    if turn == "repeated":
        return Reply(for_user=overridden(found))
    return Reply(reason(snapshot, found, may_repeat), decision="deny")


def _findings(snapshot: Snapshot, event: Event, started: Sequence[Run]) -> list[Finding]:
    edits = [*event.call.edits]
    for run in started:
        if run.program == "apply_patch":  # Codex takes this for its tool.
            patch = run.command.text_in or " ".join(word.text for word in run.words[1:])
            edits += patched(patch, event.call.folder)
    found = [*findings.in_line(snapshot, started, event.call.folder)]
    return findings.each_once([*found, *findings.in_edits(snapshot, edits)])


def _turn(snapshot: Snapshot, event: Event) -> str:
    """Whether the call comes `first`, is `repeated`, or is an `echo`.

    A host may run two settings files for one call. The hook that has stopped it then decides alone.
    """
    call = checksum(event.call.line.strip(), event.call.edits)
    with locked(snapshot.repo, _record(event)) as path:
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


def _record(event: Event) -> str:
    return f"stopped {event.conversation}"
