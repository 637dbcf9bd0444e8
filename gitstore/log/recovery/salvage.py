"""Finding what is left of a log whose ref or objects are damaged. Reads only."""

import contextlib
import glob
import os
import re
import zlib
from collections.abc import Iterable, Iterator

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes
from gitstore.git.commits import Commit, read_commit
from gitstore.git.objects import MissingObject
from gitstore.git.repository import Repository
from gitstore.git.trees import FILE, FOLDER, Entry, Trees
from gitstore.log import state
from gitstore.log.commit import read_ops
from gitstore.log.entity import Entity, decode, join
from gitstore.log.ops import Op, decode_ops
from gitstore.log.refs import LOG
from gitstore.log.store import Store

Entities = dict[tuple[str, str], Entity]
"""By module and key."""


def add(entities: Entities, module: str, entity: Entity) -> None:
    held = entities.get((module, entity.key))
    if held != entity:
        entities[module, entity.key] = join(held, entity)


def fold_ops(ops: Iterable[Op]) -> Entities:
    entities: Entities = {}
    for op in ops:
        add(entities, op.module, op.as_entity())
    return entities


def stored_entities(trees: Trees, tree: str | None, like: Entities) -> Entities:
    """An entity that equals one of `like` shares it, which halves a large store's memory."""
    entities: Entities = {}
    for path, entry in trees.diff(None, tree):
        if entity := state.load(trees, path, entry):
            name = (state.module_of(path), entity.key)
            entities[name] = like[name] if like.get(name) == entity else entity
    return entities


def cached_entities(log: Store) -> Iterator[tuple[str, Entity]]:
    """What the cache holds, whatever the ref says."""
    query = "SELECT module, data FROM entities WHERE data NOT NULL"
    for module, data in log.cache.use(lambda db: db.execute(query).fetchall()):
        with contextlib.suppress(ValueError, AttributeError):  # A damaged row holds nothing.
            yield module, decode(data)


def damage_under(trees: Trees, tip: str) -> str | None:
    """What is wrong with the objects that `tip` reaches, if anything."""
    repo = trees.objects.repo
    listing = ("rev-list", "--objects", "--no-object-names", f"{tip}^{{commit}}", "--")
    done = repo.offline(*listing, check=False)
    if done.code:
        return done.reason
    # Git only checks that a blob's file exists. Packs have checksums; loose files are read.
    for oid in done.text.split():
        if os.path.exists(repo.loose_path(oid)) and trees.objects.backend.read(oid) is None:
            return f"{repo.loose_path(oid)} is empty or corrupt"
    return None


def reflog(repo: Repository) -> set[str]:
    """Commits at which the ref has stood."""
    if repo.reftable:
        return set(repo.offline("reflog", "show", "--format=%H", LOG, check=False).text.split())
    lines = read_bytes(os.path.join(repo.common_dir, "logs", LOG)) or b""
    # Each line's old value: a line is written before its move, which may then fail or be killed.
    return {oid.decode() for oid in re.findall(rb"(?m)^([0-9a-f]+) ", lines) if oid.strip(b"0")}


def stray_commits(log: Store, reached: Iterable[str]) -> list[str]:
    """The log commits in the object database, apart from `reached`."""
    repo, trees = log.repo, log.trees()
    listing = ("--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)")
    found = re.findall(r"(?m)^commit (\w+)$", repo.offline("cat-file", *listing, check=False).text)
    code = repo.offline("rev-list", "--exclude=*nxs/log", "--branches", "--tags", check=False)
    strays = []
    for oid in sorted(set(found) - set(code.text.split()) - set(reached)):
        with contextlib.suppress(MissingObject):  # Unreadable: see `loose_ops`.
            root = trees.entries(read_commit(trees.objects, oid).tree)
            is_shaped = "meta.json" in root and root.keys() <= {"meta.json", "ops.json", "state"}
            if is_shaped and b'"format":' in trees.content(root["meta.json"]):
                strays.append(oid)
    return strays


def loose_ops(repo: Repository) -> Iterator[Op]:
    """Ops in loose blobs. They outlive the loss of the commit or tree that named them."""
    for path in glob.glob(os.path.join(glob.escape(repo.common_dir), "objects", "??", "*")):
        with contextlib.suppress(zlib.error, FileNotFoundError), open(path, "rb") as file:
            if b'\0[\n{"author":' in zlib.decompressobj().decompress(file.read(1024), 64):
                file.seek(0)
                yield from decode_ops(zlib.decompress(file.read()).partition(b"\0")[2])[0]


class Survey:
    """Walks history from several tips, and sorts its commits into whole and broken ones."""

    def __init__(self, trees: Trees, tips: Iterable[str]) -> None:
        self._trees = trees
        self._sound: dict[str, bool] = {}
        self.unreadable: set[str] = set()
        self.commits: dict[str, Commit] = {}
        children: dict[str, list[str]] = {}
        pending, flawed = list(tips), []
        while pending:
            if (oid := pending.pop()) in self.commits or oid in self.unreadable:
                continue
            try:
                commit = self.commits[oid] = read_commit(trees.objects, oid)
            except MissingObject:
                self.unreadable.add(oid)
                flawed.append(oid)
                continue
            if not self._is_sound(Entry(FOLDER, commit.tree)):
                flawed.append(oid)
            for parent in commit.parents:
                children.setdefault(parent, []).append(oid)
                pending.append(parent)
        self.broken: set[str] = set()
        while flawed:  # Git can neither push nor check a commit with a flaw anywhere below it.
            if (oid := flawed.pop()) not in self.broken:
                self.broken.add(oid)
                flawed += children.get(oid, [])
        self.whole = self.commits.keys() - self.broken
        self.heads = sorted(o for o in self.whole if self.whole.isdisjoint(children.get(o, ())))

    def ops(self, commits: Iterable[str]) -> Iterator[Op]:
        for oid in self.commits.keys() & set(commits):
            with contextlib.suppress(MissingObject):
                yield from read_ops(self._trees, self.commits[oid])[0]

    def entities_of_broken(self) -> Iterator[tuple[str, Entity]]:
        seen = set()
        pending = [
            ("", Entry(FOLDER, self.commits[o].tree)) for o in self.broken if o in self.commits
        ]
        while pending:
            path, entry = pending.pop()
            if entry.oid in seen or entry.oid in self.unreadable:
                continue
            seen.add(entry.oid)
            if entry.mode == FOLDER:
                inside = self._trees.entries(entry.oid).items()
                pending += [(f"{path}/{name}", inner) for name, inner in inside]
            elif found := state.load(self._trees, path := path.removeprefix("/state/"), entry):
                yield state.module_of(path), found

    def _is_sound(self, entry: Entry) -> bool:
        if entry.oid not in self._sound:
            try:
                inside = self._trees.entries(entry.oid).values() if entry.mode == FOLDER else ()
                if entry.mode == FILE:
                    self._trees.objects.read(entry.oid)
                # No short cut: every unreadable object must be found.
                self._sound[entry.oid] = sum(not self._is_sound(inner) for inner in inside) == 0
            except NxsError:
                self.unreadable.add(entry.oid)
                self._sound[entry.oid] = False
        return self._sound[entry.oid]
