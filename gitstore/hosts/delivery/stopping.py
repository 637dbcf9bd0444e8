"""Before a tool call: the guards that it runs into."""

from collections.abc import Sequence

from gitstore.base.files import remove
from gitstore.memory.guards import findings
from gitstore.memory.guards.findings import Breach
from gitstore.memory.snapshot import Snapshot
from gitstore.shell.line import Run, runs

from .calls import patched
from .conversation import path_of
from .events import Event


def examine(snapshot: Snapshot, event: Event) -> tuple[list[Run], list[Breach]]:
    """The commands that it starts, and what stops it. A call that passes ends an earlier stop."""
    call = event.call
    started = runs(call.line, powershell=call.powershell) if call.line else []
    found = _findings(snapshot, event, started)
    if found and findings.are_on(snapshot.repo):
        return started, found
    if event.conversation:
        remove(path_of(snapshot.repo, record_of(event)))
    return started, []


def record_of(event: Event) -> str:
    """The name under which a conversation's last stop is kept."""
    return f"stopped {event.conversation}"


def _findings(snapshot: Snapshot, event: Event, started: Sequence[Run]) -> list[Breach]:
    edits = [*event.call.edits]
    for run in started:
        if run.program == "apply_patch":  # Codex takes this for its tool.
            patch = run.command.text_in or " ".join(word.text for word in run.words[1:])
            edits += patched(patch, event.call.folder)
    found = [*findings.in_line(snapshot, started, event.call.folder)]
    return findings.each_once([*found, *findings.in_edits(snapshot, edits)])
