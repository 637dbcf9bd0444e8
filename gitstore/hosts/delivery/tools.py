"""After a tool call: the files that it has touched, and the traps that its output springs.

Most calls bring nothing, so what only an answer needs is imported for that.
"""

import os
import re
from itertools import chain, islice

from gitstore.git.places import Place, place_of
from gitstore.log import Db
from gitstore.memory import ON_ERROR
from gitstore.memory.checkout.renamed import known_names
from gitstore.memory.guards import table
from gitstore.memory.retrieval import index, paths
from gitstore.memory.snapshot import Snapshot
from gitstore.shell.files import named
from gitstore.shell.line import OURS, Run, runs

from . import attempts
from .conversation import Conversation, editing
from .events import Event

_MOST_FILES = 200
_WRITING = ("remember", "classify", "forget", "rename", "restore", "undo", "share", "resolve")
_COLOURS = r"\x1b\[[0-9;]*+m"
_MOST_FAILURES = 20


def answer(snapshot: Snapshot, event: Event, seen: Conversation) -> str:
    call = event.call
    started = runs(call.line, powershell=call.powershell) if call.line else []
    files = _files(snapshot, event, started)
    if any(run.program == "nxm" and _has_word(run, _WRITING) for run in started):
        from .news import note_writes

        words = re.findall(r"""[^\s"',]+""", f"{call.output[:1000]} {call.line[-1000:]}")
        note_writes(snapshot.repo, event.conversation, dict.fromkeys(words))
    failed = bool(started) and attempts.has_failed(event, started)
    traps = _traps(snapshot, event, started, failed)
    # What a memory has explained is known already.
    solved = not traps and _is_solved(snapshot, event, seen, started, failed)
    is_owed = (
        seen.owed or seen.lacks_prime(event.host) or (seen.is_subagent and seen.rounds_of_rules)
    )
    if not (traps or solved or is_owed or (files and _are_linked(snapshot, files))):
        return ""
    from .telling import after_tool

    return after_tool(snapshot, event, seen, files, traps, solved)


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


def _files(snapshot: Snapshot, event: Event, started: list[Run]) -> list[Place]:
    started = [run for run in started if run.program not in OURS]
    given = dict.fromkeys(
        islice(chain(event.call.paths, named(started, event.call.folder)), _MOST_FILES)
    )
    places = filter(None, (place_of(snapshot.repo, path) for path in given))
    return [place for place in places if os.path.isfile(os.path.join(place.repo.root, place.path))]


def _are_linked(snapshot: Snapshot, files: list[Place]) -> bool:
    names = [place.path for place in files]

    def query(db: Db) -> list[str] | None:
        return None if any(paths.links(db, names, (), {})) else index.paths_of_kind(db, "about")

    if (tied := index.read(snapshot, query)) is None:
        return True
    moved = known_names(snapshot.log, files[0].repo, tied).values()
    return any(f"{name}/".startswith(f"{now}/") for now in moved for name in names)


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
