"""Which guards a command, an edit or a diff runs into. Nothing here runs or writes anything."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitstore.base.globs import alternatives, matches
from gitstore.git.places import place_of
from gitstore.git.repository import Repository
from gitstore.log import stored_text
from gitstore.memory import COMMAND, EDIT, MODULE, TEXT
from gitstore.memory.document import NAME
from gitstore.memory.snapshot import Snapshot
from gitstore.shell import files, patterns
from gitstore.shell.line import Run

from . import table
from .edits import Edit, Replacement
from .table import Guard


class Breach(NamedTuple):
    """`where` is the command, or the path with any line's number."""

    guard: Guard
    where: str

    def as_json(self) -> dict[str, object]:
        return {"key": self.guard.key, "introduction": self.guard.introduction, "where": self.where}


def are_on(repo: Repository) -> bool:
    return repo.is_on("nxs.guards", default=True)


def in_line(snapshot: Snapshot, runs: Sequence[Run], cwd: str) -> Iterator[Breach]:
    """In its commands, and in what its redirections write."""
    if not runs:
        return
    names = {name for run in runs for name in patterns.names_of(run)}
    for guard in table.of_kind(snapshot, COMMAND, names):
        for run in patterns.stopped(guard.pattern, runs):
            if not _is_advised(snapshot, guard, run):
                yield Breach(guard, " ".join(word.text for word in run.words).replace("\0", "…"))
                break
    edits = [
        Edit(path, (Replacement("", text),)) if appends else Edit(path, whole=text)
        for path, text, appends in dict.fromkeys(files.written(runs, cwd))
    ]
    yield from in_edits(snapshot, edits)


def in_edits(snapshot: Snapshot, edits: Sequence[Edit]) -> Iterator[Breach]:
    places = ((edit, place_of(snapshot.repo, edit.path)) for edit in edits)
    placed = [(edit, place.path) for edit, place in places if place]
    if not placed:
        return
    for guard in table.of_kind(snapshot, EDIT):
        yield from (Breach(guard, path) for _, path in placed if _fits([guard.pattern], path))
    on_texts = table.of_kind(snapshot, TEXT)
    for edit, path in placed:
        if guards := watching(on_texts, path):
            before, after = edit.texts()
            grown = (g for g in guards if after.count(g.pattern) > before.count(g.pattern))
            yield from (Breach(guard, path) for guard in grown)


def watching(guards: Iterable[Guard], path: str) -> list[Guard]:
    """The text guards for a file. What nxs writes quotes the rules, and so has none."""
    if path == NAME or path.startswith(".nxs/"):
        return []
    return [g for g in guards if not (globs := json.loads(g.applies)) or _fits(globs, path)]


def each_once(findings: Iterable[Breach]) -> list[Breach]:
    return [*{(each.guard.key, each.where): each for each in findings}.values()]


def _is_advised(snapshot: Snapshot, guard: Guard, run: Run) -> bool:
    """A rule against bare `pytest` that says to use `uv run` does not stop `uv run pytest`.

    A pattern with more than a program forbids what the program does, however it is started.
    """
    if not run.runners or len(guard.pattern.split()) > 1:
        return False
    body = snapshot.query(lambda db: stored_text(db, MODULE, guard.key, "body"))
    return any(runner in f"{guard.introduction} {body}" for runner in run.runners)


def _fits(globs: Iterable[str], path: str) -> bool:
    return any(matches(choice, path) for glob in globs for choice in alternatives(glob))
