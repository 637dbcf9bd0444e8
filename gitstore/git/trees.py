"""Git trees: look up, rewrite, compare and merge by path. None stands for the empty tree."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from .objects import Objects

FILE = "100644"
FOLDER = "40000"
# No tree of ours is deeper, and a peer's must not exhaust the stack.
MAX_DEPTH = 8


class Entry(NamedTuple):
    mode: str
    oid: str


Resolve = Callable[[str, Entry, Entry], Entry]


def folder_of(entry: Entry | None) -> str | None:
    return entry.oid if entry and entry.mode == FOLDER else None


def is_file(entry: Entry) -> bool:
    return entry.mode in (FILE, "100755")


class Trees:
    """Remembers the trees that it has parsed, so it should live for one operation."""

    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._pattern = re.compile(rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % objects.oid_size)
        self._parsed: dict[str, dict[str, Entry]] = {}

    def entries(self, tree: str | None) -> dict[str, Entry]:
        if tree is None:
            return {}
        # Latin-1 keeps any bytes, and their order.
        return {
            name.decode("latin-1"): Entry(mode.decode(), oid.hex())
            for mode, name, oid in self._pattern.findall(self.objects.read(tree))
        }

    def store(self, entries: Mapping[str, Entry]) -> str:
        return self.objects.add("tree", self.encoded(entries))

    @staticmethod
    def encoded(entries: Mapping[str, Entry]) -> bytes:
        # Git sorts a folder as if its name ended with a slash.
        ordered = sorted(entries.items(), key=lambda e: f"{e[0]}/" if e[1].mode == FOLDER else e[0])
        return b"".join(
            f"{mode} {name}\0".encode("latin-1") + bytes.fromhex(oid)
            for name, (mode, oid) in ordered
        )

    def file(self, data: bytes) -> Entry:
        return Entry(FILE, self.objects.add("blob", data))

    def content(self, entry: Entry) -> bytes:
        """A file's bytes. Anything else, such as a symlink or a folder, has none."""
        return self.objects.read(entry.oid) if is_file(entry) else b""

    def find(self, tree: str | None, path: str) -> Entry | None:
        entry = None
        for name in path.split("/"):
            entry = self._remembered(tree).get(name)
            tree = folder_of(entry)
        return entry

    def update(self, tree: str | None, changes: Mapping[str, Entry]) -> str:
        entries = dict(self._remembered(tree))
        below: dict[str, dict[str, Entry]] = {}
        for path, entry in changes.items():
            name, _, rest = path.partition("/")
            if rest:
                below.setdefault(name, {})[rest] = entry
            else:
                entries[name] = entry
        for name, inner in below.items():
            entries[name] = Entry(FOLDER, self.update(folder_of(entries.get(name)), inner))
        return self.store(entries)

    def changed(self, tree: str | None, changes: Mapping[str, Entry | None]) -> str | None:
        """As `update`, for a user's paths. None removes one, and an emptied folder goes."""
        entries = self.entries(tree)
        below: dict[str, dict[str, Entry | None]] = {}
        for path, entry in changes.items():
            first, _, rest = path.partition("/")
            name = os.fsencode(first).decode("latin-1")
            if rest:
                below.setdefault(name, {})[rest] = entry
            elif entry:
                entries[name] = entry
            else:
                entries.pop(name, None)
        for name, inner in below.items():
            if oid := self.changed(folder_of(entries.get(name)), inner):
                entries[name] = Entry(FOLDER, oid)
            elif folder_of(entries.get(name)):
                del entries[name]
        return self.store(entries) if entries else None

    def diff(
        self, old: str | None, new: str | None, prefix: str = ""
    ) -> Iterator[tuple[str, Entry | None]]:
        """Each path whose file differs, with its new entry or None. Skips equal subtrees."""
        if old == new:
            return
        before, after = self.entries(old), self.entries(new)
        names = {name for name, _ in before.items() ^ after.items()} if before else after
        for name in sorted(names):
            was, now = before.get(name), after.get(name)
            path = prefix + name
            inner_old, inner_new = folder_of(was), folder_of(now)
            if inner_old != inner_new and prefix.count("/") < MAX_DEPTH:
                yield from self.diff(inner_old, inner_new, path + "/")
            if now and now.mode != FOLDER:
                yield path, now
            elif was and was.mode != FOLDER:
                yield path, None

    def merge(
        self, ours: str | None, theirs: str | None, resolve: Resolve, prefix: str = ""
    ) -> str | None:
        """The union of two trees. `resolve` decides each path at which they differ."""
        if ours is None or theirs is None or ours == theirs:
            return ours or theirs
        mine, other = self.entries(ours), self.entries(theirs)
        merged = other | mine
        for name, b in other.items() - mine.items():
            a = mine.get(name)
            if a is None:
                continue
            if a.mode == b.mode == FOLDER and prefix.count("/") < MAX_DEPTH:
                inner = self.merge(a.oid, b.oid, resolve, f"{prefix}{name}/")
                merged[name] = Entry(FOLDER, inner or a.oid)
            else:
                merged[name] = resolve(prefix + name, a, b)
        if merged == mine:
            return ours
        return theirs if merged == other else self.store(merged)

    def _remembered(self, tree: str | None) -> dict[str, Entry]:
        if tree is None:
            return {}
        if tree not in self._parsed:
            self._parsed[tree] = self.entries(tree)
        return self._parsed[tree]
