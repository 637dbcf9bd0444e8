"""One import, from its path to its receipt."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath
from gitstore.base.textfile import read_stream
from gitstore.git.repository import Repository
from gitstore.git.worktree import ignored
from gitstore.log import Log
from gitstore.memory.personal.api import Personal
from gitstore.memory.reads import Checkout
from gitstore.memory.writer import Writer

from . import adopt, claude, detect
from .adopt import ImportReport, Progress
from .discover import leads
from .source import Candidate, Reading

_NO_SUMMARY = "git ignores the index, so its summary is left out; --team takes that too"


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
        private = _private(repo, {*files.values()})
        return {key for key, path in files.items() if path in private}

    def drop_private_summaries(self, repo: Repository) -> None:
        """A note may be the team's while the index beside it is not."""
        reading = self.reading
        keys = reading.summarised & reading.candidates.keys()
        indexes = {os.path.join(reading.folder or "", name) for name in reading.indexes}
        if not (keys and _private(repo, indexes)):
            return
        for key in keys:
            candidate = reading.candidates[key]
            if candidate.values.pop("introduction", None):
                reading.candidates[key] = candidate._replace(notes=(*candidate.notes, _NO_SUMMARY))


def _private(repo: Repository, paths: set[str]) -> set[str]:
    own = claude.own_files(repo, paths)
    return own | ignored(repo, paths - own)


def import_for_team(
    team: Writer,
    personal: Personal | None,
    checkout: Checkout,
    source: StrPath | BinaryIO | None,
    options: Options,
) -> ImportReport:
    """What is private goes to `personal`, if that is given."""
    if team.log.tip() is None and not team.log.expected():
        raise team.log.absent()
    found = _read(checkout, source, options)
    private = found.private_keys(team.log.repo) if personal else set()
    if personal and found.reading.kind not in ("document", "export"):  # Those are the team's.
        private |= personal.only_own() & found.reading.candidates.keys()
    own = found.take(lambda candidate: candidate.key in private)
    if personal:
        found.drop_private_summaries(team.log.repo)
    _import_into(team, found.reading, found.report, options)
    if personal and private:
        _take_in(personal, found._replace(reading=own), options)
    return found.report


def import_for_user(
    personal: Personal, checkout: Checkout, source: StrPath | BinaryIO | None, options: Options
) -> ImportReport:
    found = _read(checkout, source, options)
    _take_in(personal, found, options)
    return found.report


def _take_in(personal: Personal, found: Source, options: Options) -> None:
    """Each memory is compared with the store that its scope puts it in."""
    report, before = found.report, len(found.report.keys)
    wide = found.take(lambda candidate: candidate.values.get("scope") == "global")
    for reading, scope in ((found.reading, "project"), (wide, "global")):
        is_written = bool(reading.candidates) and not options.dry_run
        if store := personal.store_for(scope, make=is_written):
            _import_into(personal.writer(store), reading, report, options)
        else:
            adopt.decide(None, reading, report, options.overwrite)
    report.personal += report.keys[before:]


def _read(checkout: Checkout, source: StrPath | BinaryIO | None, options: Options) -> Source:
    project, cwd, _ = checkout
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


def _import_into(writer: Writer, reading: Reading, report: ImportReport, options: Options) -> None:
    """One commit. Adds to the report, and empties the reading."""
    if options.dry_run:
        adopt.decide(writer.log, reading, report, options.overwrite)
        return
    # Each candidate has been screened for secrets.
    with writer.writing(allow_secret=True, force=options.force) as tx:
        news = adopt.decide(writer.log, reading, report, options.overwrite, tx)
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
        remedy=f"try {others}" if others else "name another source, as PATH or with --from",
    )
