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

from .conversation import Conversation
from .events import Event

_MOST_FILES = 200
_WRITING = ("remember", "classify", "forget", "rename", "restore", "undo", "share", "resolve")
# What these print is somebody's text, whatever it says of errors.
_SHOWING = frozenset(
    [
        "cat",
        "sed",
        "head",
        "tail",
        "grep",
        "rg",
        "ls",
        "find",
        "nl",
        "awk",
        "wc",
        "sort",
        "diff",
        "echo",
        "cd",
        "less",
        "bat",
        "jq",
        "tree",
        "get-content",
        "select-string",
    ]
)
_GIT_SHOWING = ("diff", "show", "log", "grep", "blame", "status")
_COLOURS = r"\x1b\[[0-9;]*+m"
_FAILING = (
    r"(?im)^\W*+(?:\w*(?:error|exception)|fatal|panic|fail(?:ed)?|traceback|npm err)\b"
    r"|\berror(?::| TS\d|\[)|: (?:command not found|permission denied)|exit(?:ed with)? code [1-9]"
)


def answer(snapshot: Snapshot, event: Event, seen: Conversation) -> str:
    call = event.call
    started = runs(call.line, powershell=call.powershell) if call.line else []
    files = _files(snapshot, event, started)
    if any(run.program == "nxm" and _has_word(run, _WRITING) for run in started):
        from .news import note_writes

        words = re.findall(r"""[^\s"',]+""", f"{call.output[:1000]} {call.line[-1000:]}")
        note_writes(snapshot.repo, event.conversation, dict.fromkeys(words))
    traps = _traps(snapshot, event, started)
    is_owed = (
        seen.owed or seen.lacks_prime(event.host) or (seen.is_subagent and seen.rounds_of_rules)
    )
    if not (traps or is_owed or (files and _are_linked(snapshot, files))):
        return ""
    from .telling import after_tool

    return after_tool(snapshot, event, seen, files, traps)


def has_failed(event: Event, started: list[Run]) -> bool:
    """Codex gives no exit code, and a pipe hides it, so the output's own words count too."""
    if event.kind == "failure" or event.call.exit_code():
        return True
    is_hidden = event.host == "codex" or any(run.command.fed_by for run in started)
    if not is_hidden or all(map(_only_shows, started)):
        return False
    return bool(re.search(_FAILING, event.call.output[-20_000:]))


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


def _traps(snapshot: Snapshot, event: Event, started: list[Run]) -> list[str]:
    """The keys whose declared texts are in the output; or else the one that explains a failure."""
    output = event.call.output
    if not output.strip() or all(run.program in OURS for run in started):
        return []
    output = re.sub(_COLOURS, "", output) if "\x1b" in output else output
    declared = table.of_kind(snapshot, ON_ERROR)
    said = _flat(output) if declared else ""
    if keys := [*dict.fromkeys(trap.key for trap in declared if _flat(trap.pattern) in said)]:
        return keys
    if not has_failed(event, started):
        return []
    from gitstore.memory.retrieval.failures import explaining

    return [*filter(None, [index.read(snapshot, lambda db: explaining(db, output))])]


def _flat(text: str) -> str:
    """A terminal wraps a message anywhere."""
    return " ".join(text.casefold().split())


def _only_shows(run: Run) -> bool:
    is_git = run.program == "git" and _has_word(run, _GIT_SHOWING)
    return is_git or run.wraps or run.program in _SHOWING or run.program in OURS


def _has_word(run: Run, words: tuple[str, ...]) -> bool:
    return any(word.text in words for word in run.words[1:4])
