"""The pair store: a folder of files, each with one writer, and the lock around shared ones."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gitstore.base import files
from gitstore.base.errors import Warn
from gitstore.base.locking import FileLock
from gitstore.base.textfile import read_text
from gitstore.base.times import iso
from gitstore.pair import state as pair_json
from gitstore.pair.clock import Clock
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import names, tsv
from gitstore.pair.rules.document import Paper, parse
from gitstore.pair.rules.record import PairEvent
from gitstore.pair.state import State

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T")

DOCUMENT_FOLDERS = ("plans", "briefs", "progress", "steers", "reports", "reviews", "notes")
FOLDERS = (*DOCUMENT_FOLDERS, "steps", "evidence", "checks", "scratch", "sessions")


def state_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "pstack"


def expanded(path: str) -> Path:
    """As in a shell, a `~name` that is no user's stays as it is."""
    return Path(os.path.expanduser(path))


def location(slug: str, folder: str | None = None) -> Path:
    return (expanded(folder) if folder else state_home() / "pair" / slug).resolve()


def stamp(path: Path) -> str:
    """Changes whenever the file is written; empty where there is no file."""
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{found.st_mtime_ns}:{found.st_size}"


def event_row(event: PairEvent) -> str:
    return tsv.row([iso(event.epoch), *astuple(event)])


class PairStore:
    def __init__(self, path: Path, warn: Warn, clock: Clock | None = None) -> None:
        self.path = path
        self.warn = warn
        self.clock = clock or Clock.from_environment()
        self.lock = FileLock(path / ".pair.lock")
        self._editing: State | None = None
        self._damage_told: set[str] = set()

    @classmethod
    def open(cls, reference: str, warn: Warn) -> "PairStore":
        """By its folder, or by the slug of a store in the default place."""
        places = [location("", reference or ".")]
        if re.fullmatch(names.PAIR_SLUG, reference):
            places.append(location(reference))
        for place in places:
            if (place / "pair.json").is_file():
                return cls(place, warn)
        raise Refusal(
            Exit.USAGE,
            f"'{reference}' is not a pair store",
            "not_found",
            remedy="give the path or the slug of one, or create it with `nxs pair init SLUG`",
        )

    @property
    def state(self) -> State:
        if self._editing is not None:
            return self._editing
        try:
            return pair_json.loads(read_text(self.path / "pair.json"))
        except ValueError as error:
            raise Refusal(
                Exit.USAGE,
                f"{self.path / 'pair.json'} is damaged ({error})",
                "corrupt",
                remedy="move it away and run `nxs pair init` again, which keeps every document",
            ) from None

    def save(self, state: State) -> None:
        files.write_atomic(self.path / "pair.json", pair_json.dumps(state))

    @contextlib.contextmanager
    def edit(self) -> Iterator[State]:
        """Change pair.json under the lock. An exception leaves it as it was. May be nested."""
        with self.lock:
            if self._editing is not None:
                yield self._editing
                return
            state = self._editing = self.state
            before = repr(state)
            try:
                yield state
            finally:
                self._editing = None
            if repr(state) != before:
                self.save(state)

    @property
    def root(self) -> Path:
        """The work tree that the pair works on."""
        root = self.state.git_root
        if not root or not os.path.isdir(root):
            raise Refusal(
                Exit.USAGE,
                f"this store has no work tree{f' at {root}' if root else ''}",
                "no_workspace",
                remedy="run `nxs pair init` for it in the repository",
            )
        return Path(root)

    def file(self, folder: str, name: str) -> Path:
        return self.path / folder / f"{name}.md"

    def names(self, folder: str, suffix: str = ".md") -> list[str]:
        """The units, steers or notes in a folder, in sequence."""
        entries = os.listdir(self.path / folder) if (self.path / folder).is_dir() else []
        stems = [entry.removesuffix(suffix) for entry in entries if entry.endswith(suffix)]
        found = [stem for stem in stems if re.fullmatch(names.UNIT, stem)]
        return sorted(found, key=lambda name: (names.sequence(name), len(name), name))

    def resolve(self, folder: str, reference: str, suffix: str = ".md") -> str:
        """The name of the file in `folder` that a path, a name, a number or `sK` means."""
        given = expanded(reference)
        home = (self.path / folder).resolve()
        found = []
        if str(given.parent) in (".", folder) or given.parent.resolve() == home:
            name = given.name.removesuffix(suffix)
            found = names.meant(name, self.names(folder, suffix), self.state.dispatch.brief)
        if len(found) != 1:
            problem = f"could mean {' or '.join(found)}" if found else "is not there"
            raise Refusal(
                Exit.USAGE,
                f"'{reference}' {problem}",
                "not_found",
                remedy=f"name one file NNN-slug{suffix} in {home}",
            )
        return found[0]

    def text(self, relative: str | Path) -> str:
        """A file's text; empty where there is no such file."""
        try:
            return read_text(self.path / relative)
        except FileNotFoundError:
            return ""

    def document(self, folder: str, name: str, suffix: str = ".md") -> Paper:
        return parse(self.text(f"{folder}/{name}{suffix}"))

    def write(self, relative: str | Path, text: str) -> Path:
        files.write_atomic(self.path / relative, text.encode(errors="backslashreplace"))
        return self.path / relative

    def dump(self, relative: str, value: "DataclassInstance") -> None:
        self.write(relative, json.dumps(asdict(value), indent=2) + "\n")

    def load(self, relative: str, shape: type[T]) -> T | None:
        """What `dump` wrote, unless it is missing or damaged."""
        if not (text := self.text(relative)):
            return None
        try:
            return pair_json.build(shape, json.loads(text), "the top level")
        except ValueError as error:
            self.warn(f"{self.path / relative} is damaged ({error}), and is passed over")
            return None

    def set_aside(self, folder: str, name: str) -> None:
        """Move a document that no longer stands to sessions/, where it can still be read."""
        kept = self.path / "sessions" / f"{folder}-{name}-{os.urandom(3).hex()}.md"
        kept.parent.mkdir(exist_ok=True)
        self.file(folder, name).rename(kept)
        self.warn(f"{self.file(folder, name)} is about an earlier version, and is now {kept}")

    def append(self, relative: str | Path, text: str) -> None:
        """Add whole lines, also after a last line that a crash or an editor left open."""
        with self.lock:
            before = self.text(relative)
            if before and not before.endswith("\n"):
                before += "\n"
            self.write(relative, f"{before}{text}\n")

    def table(self, relative: str, *columns: str) -> list[list[str]]:
        """The rows of a TSV file whose cells match the patterns `columns`."""
        rows, bad = tsv.rows(self.text(relative), len(columns))
        patterns = [re.compile(column, re.S) for column in columns]
        good = [row for row in rows if all(map(re.Pattern.fullmatch, patterns, row))]
        if (skipped := len(bad) + len(rows) - len(good)) and relative not in self._damage_told:
            self._damage_told.add(relative)
            self.warn(f"{self.path / relative}: skipped {skipped} damaged line(s)")
        return good

    def record(
        self, actor: str, name: str, unit: str = "", detail: str = "", at: float | None = None
    ) -> None:
        now = int(self.clock.now() if at is None else at)
        self.append("events.tsv", event_row(PairEvent(now, actor, name, unit or "-", detail)))

    def events(self) -> list[PairEvent]:
        rows = self.table("events.tsv", ".*", "[0-9]{1,11}", ".*", ".+", ".+", ".*")
        return [PairEvent(int(epoch), *rest) for _, epoch, *rest in rows]

    def last(self, name: str, unit: str) -> str:
        """The detail of the newest event of this name for `unit`."""
        found = [event for event in self.events() if (event.name, event.unit) == (name, unit)]
        return found[-1].detail if found else ""

    @property
    def queued(self) -> str:
        return names.referenced(self.text("queue").strip())

    @property
    def paused(self) -> str | None:
        """The reason, while the store is paused."""
        if not (self.path / "paused").exists():
            return None
        return self.text("paused").strip() or "no reason given"

    def check_running(self) -> None:
        if self.paused is not None:
            raise Refusal(
                Exit.STATE, f"the pair is paused ({self.paused})", remedy="run `nxs pair resume`"
            )
