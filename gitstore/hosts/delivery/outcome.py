"""What a finished shell command has touched, sprung and solved."""

import re
from collections.abc import Iterator

from gitstore.memory import ON_ERROR
from gitstore.memory.guards import table
from gitstore.memory.retrieval import index
from gitstore.memory.snapshot import Snapshot
from gitstore.shell.files import named
from gitstore.shell.line import OURS, Run, runs

from . import attempts
from .conversation import Conversation, editing
from .events import Event

_WRITING = ("remember", "classify", "forget", "rename", "restore", "undo", "share", "resolve")
_COLOURS = r"\x1b\[[0-9;]*+m"
_MOST_FAILURES = 20


def examine(
    snapshot: Snapshot, event: Event, seen: Conversation
) -> tuple[Iterator[str], list[str], bool]:
    """The files that it names, the keys of its traps, and whether it has just been made to work."""
    call = event.call
    started = runs(call.line, powershell=call.powershell)
    if any(run.program == "nxm" and _has_word(run, _WRITING) for run in started):
        from .news import note_writes

        words = re.findall(r"""[^\s"',]+""", f"{call.output[:1000]} {call.line[-1000:]}")
        note_writes(snapshot.repo, event.conversation, dict.fromkeys(words))
    failed = bool(started) and attempts.has_failed(event, started)
    traps = _traps(snapshot, event, started, failed)
    # What a memory has explained is known already.
    solved = not traps and _is_solved(snapshot, event, seen, started, failed)
    return named([run for run in started if run.program not in OURS], call.folder), traps, solved


def _is_solved(
    snapshot: Snapshot, event: Event, seen: Conversation, started: list[Run], failed: bool
) -> bool:
    """Whether a command passes that had failed twice in one way. A failure is noted."""
    names = attempts.working(started) if failed or seen.failures else []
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


def _traps(snapshot: Snapshot, event: Event, started: list[Run], failed: bool) -> list[str]:
    """The keys whose declared texts are in the output; or else the one that explains a failure."""
    output = event.call.output
    if not output.strip() or all(run.program in OURS for run in started):
        return []
    output = re.sub(_COLOURS, "", output) if "\x1b" in output else output
    declared = table.of_kind(snapshot, ON_ERROR)
    said = _flat(output) if declared else ""
    if keys := [*dict.fromkeys(trap.key for trap in declared if _flat(trap.pattern) in said)]:
        return keys
    if not failed:
        return []
    from gitstore.memory.retrieval.failures import explaining

    return [*filter(None, [index.read(snapshot, lambda db: explaining(db, output))])]


def _flat(text: str) -> str:
    """A terminal wraps a message anywhere."""
    return " ".join(text.casefold().split())


def _has_word(run: Run, words: tuple[str, ...]) -> bool:
    return any(word.text in words for word in run.words[1:4])
