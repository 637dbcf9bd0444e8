"""What a finished shell command has touched, sprung and solved."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitstore.memory import ON_ERROR
from gitstore.memory.guards import table
from gitstore.memory.snapshot import Snapshot
from gitstore.shell.files import named
from gitstore.shell.line import OURS, Run, runs

from . import attempts
from .conversation import Conversation, editing, note_writes
from .events import Event

_WRITING = ("remember", "classify", "forget", "rename", "restore", "undo", "share", "resolve")
_COLOURS = r"\x1b\[[0-9;]*+m"
_MOST_FAILURES = 20


class CommandOutcome(NamedTuple):
    """`output` is empty where it cannot hold a trap's error. `traps` are keys."""

    started: list[Run]
    failed: bool
    output: str
    traps: list[str]
    files: Iterator[str]


def examine(snapshot: Snapshot, event: Event) -> CommandOutcome:
    call = event.call
    started = runs(call.line, powershell=call.powershell)
    if any(run.program == "nxm" and _has_word(run, _WRITING) for run in started):
        words = re.findall(r"""[^\s"',]+""", f"{call.output[:1000]} {call.line[-1000:]}")
        note_writes(snapshot.repo, event.conversation, dict.fromkeys(words))
    failed = bool(started) and attempts.has_failed(event, started)
    others = [run for run in started if run.program not in OURS]
    output = call.output if others and call.output.strip() else ""
    output = re.sub(_COLOURS, "", output) if "\x1b" in output else output
    return CommandOutcome(
        started, failed, output, _traps(snapshot, output), named(others, call.folder)
    )


def is_solved(
    snapshot: Snapshot, event: Event, seen: Conversation, outcome: CommandOutcome
) -> bool:
    """Whether a command passes that had failed twice in one way. A failure is noted."""
    failed = outcome.failed
    names = attempts.working(outcome.started) if failed or seen.failures else []
    if not names or not (failed or seen.failures.keys() & names):
        return False
    way = attempts.way_of_failing(event.call.output) if failed else None
    with editing(snapshot.repo, event.conversation) as conversation:
        before = [conversation.failures.pop(name, []) for name in names]
        if way:
            ways = [*before[-1][-4:], way]
            kept = [*conversation.failures.items()][-_MOST_FAILURES:]
            conversation.failures = {**dict(kept), names[-1]: ways}
    return not failed and any(len(set(ways)) < len(ways) for ways in before)


def _traps(snapshot: Snapshot, output: str) -> list[str]:
    """The keys whose declared texts are in it."""
    declared = table.of_kind(snapshot, ON_ERROR) if output else []
    said = _flat(output) if declared else ""
    return [*dict.fromkeys(trap.key for trap in declared if _flat(trap.pattern) in said)]


def _flat(text: str) -> str:
    """A terminal wraps a message anywhere."""
    return " ".join(text.casefold().split())


def _has_word(run: Run, words: tuple[str, ...]) -> bool:
    return any(word.text in words for word in run.words[1:4])
