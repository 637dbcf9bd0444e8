"""The files that a line names, and those that it writes by a redirection."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from gitstore.base import libraries
from gitstore.base.globs import alternatives

from .lexer import UNKNOWN, Word
from .line import Run

PRINTING = ("echo", "printf", "write-host", "write-output")
TEXT_FLAGS = frozenset(
    ("-m", "-am", "--message", "--title", "--body", "--grep", "--search", "--description")
)
"""The word after one of these is prose."""

_MOST_MATCHES = 200
_MOST_WORDS = 2000


class Written(NamedTuple):
    """`text` is what goes into the file, where the line shows it."""

    path: str
    text: str
    appends: bool


def named(runs: Iterable[Run], cwd: str) -> Iterator[str]:
    """The absolute paths of those that exist."""
    for run, word in islice(_candidates(runs), _MOST_WORDS):
        folder = _folder(run, cwd)
        if run.program == "git" and len(run.words) > 2 and run.words[1].text == "-C":
            folder = _joined(folder, run.words[2].text.replace(UNKNOWN, "."))
        spellings = (_joined(folder, text) for text in _spellings(word.text))
        if path := next(filter(os.path.isfile, spellings), None):
            yield path
        elif word.pattern and UNKNOWN not in word.text:
            yield from _expanded(word.pattern, folder)


def written(runs: Iterable[Run], cwd: str) -> Iterator[Written]:
    for run in runs:
        targets = [*run.command.writes]
        if run.program == "tee":
            appends = any(word.text in ("-a", "--append") for word in run.words)
            targets += ((word, appends) for word in run.words[1:] if not word.text.startswith("-"))
        for word, appends in targets:
            if UNKNOWN not in word.text:
                yield Written(_joined(_folder(run, cwd), word.text), _output(run), appends)


def _candidates(runs: Iterable[Run]) -> Iterator[tuple[Run, Word]]:
    for run in runs:
        words = [*run.command.reads, *(word for word, _ in run.command.writes)]
        if not run.wraps and run.program not in PRINTING:
            before = ["", *(word.text for word in run.words)]
            words += (
                w for w, flag in zip(run.words, before, strict=False) if flag not in TEXT_FLAGS
            )
        yield from ((run, word) for word in words)


def _spellings(text: str) -> list[str]:
    """Also the path in `--file=PATH`, `PATH:12`, `PATH::test` and `HEAD:PATH`."""
    if UNKNOWN in text or len(text) > 4096:
        return []
    parts = (text.partition("=")[2], text.partition(":")[0], text.partition(":")[2])
    return [*filter(None, dict.fromkeys((text, text.replace("\\", "/"), *parts)))]


def _expanded(pattern: str, folder: str) -> Iterator[str]:
    choices = islice(alternatives(pattern.replace("\\", "/")[:4096], keep_lone=True), 20)
    start = libraries.glob.escape(folder)
    found = (p for each in choices for p in libraries.glob.iglob(_joined(start, each)))
    return filter(os.path.isfile, sorted(islice(found, _MOST_MATCHES)))


def _folder(run: Run, cwd: str) -> str:
    """After a command, some hosts give the folder to which its `cd` has already led."""
    folder = _joined(cwd, run.command.folder.replace("\\", "/"))
    return folder if os.path.isdir(folder) or not cwd.endswith(_tail(run)) else cwd


def _tail(run: Run) -> str:
    return os.path.normpath(run.command.folder.replace("\\", "/")).lstrip("./\\")


def _joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _output(run: Run) -> str:
    if run.program == "tee" and (before := run.command.fed_by):
        run = Run(before, before.words)
    if run.program in PRINTING:
        return " ".join(word.text for word in run.words[1:])
    return (run.command.text_in or "") if run.program in ("cat", "tee") else ""
