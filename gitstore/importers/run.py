"""One import, from its path to its receipt."""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath
from gitstore.base.textfile import read_stream
from gitstore.git.repository import Repository
from gitstore.git.worktree import ignored
from gitstore.log import Log
from gitstore.log.transaction import Transaction

from . import adopt, claude, detect
from .adopt import ImportReport, Progress
from .discover import leads
from .source import Candidate, Reading


class Options(NamedTuple):
    dry_run: bool = False
    overwrite: bool = False
    allow_secret: bool = False
    force: bool = False
    progress: Progress | None = None


class Source(NamedTuple):
    """`path` is None for a stream."""

    reading: Reading
    path: str | None
    report: ImportReport

    def take(self, wanted: Callable[[Candidate], bool]) -> Reading:
        """Moves some candidates into a reading of their own."""
        offered = self.reading.candidates
        taken = {key: offered.pop(key) for key in [*offered] if wanted(offered[key])}
        return replace(self.reading, candidates=taken, skipped=[], notes=[])

    def private_keys(self, repo: Repository) -> set[str]:
        """Those from Claude Code's own folders, and from files that git ignores."""
        if self.path is None:
            return set()
        folder = self.reading.folder
        files = {
            key: os.path.join(folder, re.sub(r":\d+$", "", c.source)) if folder else self.path
            for key, c in self.reading.candidates.items()
        }
        paths = {*files.values()}
        private = claude.own_files(repo, paths)
        private |= ignored(repo, paths - private)
        return {key for key, path in files.items() if path in private}


def read_source(
    project: Log, cwd: str, source: StrPath | BinaryIO | None, options: Options
) -> Source:
    if source is None:
        source = _default(project)
    if isinstance(source, str | os.PathLike):
        shown = os.fspath(source)
        path = os.path.join(cwd, os.path.expanduser(shown))
        reading = detect.read_path(path, shown, project.repo.root, options.allow_secret)
    else:
        shown, path = "standard input", None
        reading = detect.read_text(read_stream(source, shown), shown, options.allow_secret)
    return Source(reading, path, ImportReport(reading.kind, shown, options.dry_run))


def import_into(
    log: Log,
    writing: Callable[[bool, bool], AbstractContextManager[Transaction]],
    reading: Reading,
    report: ImportReport,
    options: Options,
) -> None:
    """One commit. Adds to the report, and empties the reading."""
    if options.dry_run:
        adopt.decide(log, reading, report, options.overwrite)
        return
    with writing(True, options.force) as tx:  # Each candidate has been screened for secrets.
        news = adopt.decide(log, reading, report, options.overwrite, tx)
        reading.candidates.clear()
        adopt.write(tx, news, report.kind, reading.verb, options.progress)
        del news  # The commit is the peak of a large import's memory.


def _default(log: Log) -> str:
    folder = claude.default_folder(log.repo)
    if os.path.isdir(folder):
        return folder
    others = " or ".join(f"`{lead.command}`" for lead in leads(log))
    raise NxsError(
        "not_found",
        f"Claude Code has no memories for this project at {folder}",
        remedy=f"try {others}" if others else "name another source with --from",
    )
