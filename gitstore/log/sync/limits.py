"""What a peer's log or notes may hold. Checked before a ref of ours moves. Reads only."""

import itertools
import re
import time
from collections.abc import Iterator

from gitstore.base.errors import NxsError
from gitstore.git.commits import read_commit
from gitstore.git.listing import piped
from gitstore.git.repository import Repository
from gitstore.git.trees import FILE, FOLDER, MAX_DEPTH, Entry, Trees, folder_of
from gitstore.log.commit import generation_of, read_commit_state
from gitstore.log.entity import Entity, Write, decode, join
from gitstore.log.ops import ERASURE, Target
from gitstore.log.state import MAX_FILE, load, module_of, path_of

_MIB = 2**20
MAX_TREE = 4 * _MIB
MAX_ENTRIES = 2_000_000
MAX_BYTES = 4096 * _MIB
# A few small trees can name one object under millions of paths. A sound log names none twice.
MAX_REPEATS = 100_000
MAX_REPEATED_BYTES = 256 * _MIB

_MODES = (FOLDER, FILE, "100755", "120000", "160000")
_HIGH_NUMBER = re.compile(rb"\[\s*[1-4]\d{18}")


class Excess(NxsError):
    def __init__(self, what: str) -> None:
        super().__init__("sync", what)


def highest_clock() -> int:
    """It rises with time, so that even a write at the limit leaves room for those over it."""
    return 2**60 + time.time_ns() // 1000


def check_limits(
    trees: Trees, ours: str | None, theirs: str, *, is_log: bool, newest: int | None = None
) -> None:
    """Raises Excess. Sizes come first, so that nothing too large is read."""
    objects = trees.objects
    try:
        _check_history(objects.repo, ours, theirs, newest)
        mine = read_commit(objects, ours).tree if ours else None
        _Walk(trees).folder(mine, read_commit(objects, theirs).tree, 0)
        if is_log:
            _check_clock(read_commit_state(trees, theirs).clock or 0)
        if is_log and ours:
            _check_nothing_vanishes(trees, ours, theirs)
    except Excess:
        if not objects.repo.is_on("nxs.noLimits"):
            raise


def _check_history(repo: Repository, ours: str | None, theirs: str, newest: int | None) -> None:
    """Sizes and depths of the objects that `theirs` would add, or that its `newest` commits do."""
    count = [f"--max-count={newest}"] if newest else []
    listing = ("rev-list", "--objects", *count, theirs, "--not", *filter(None, [ours]), "--")
    facts = "--batch-check=%(objectsize) %(objecttype) %(objectname) %(rest)"
    with piped(repo, listing, ("cat-file", "--buffer", facts)) as lines:
        first = lines.readline()
        if first.split()[1:3] != [b"commit", theirs.encode()] and _is_no_commit(repo, theirs):
            raise Excess("is no commit")
        for line in itertools.chain([first], lines):
            if line.count(b"/") > MAX_DEPTH:
                raise _too_deep()
            if line.find(b" ") < len(str(MAX_TREE)) or line.endswith(b" missing\n"):
                continue  # Too few digits to matter; and `rev-list` fails over what is missing.
            size, kind, oid, path = line.decode(errors="replace").removesuffix("\n").split(" ", 3)
            limit = MAX_TREE if kind == "tree" else MAX_FILE
            if int(size) > limit and not (path == "ops.json" and _lists_ops(repo, kind, oid)):
                raise Excess(f"holds a {kind} of {int(size):,} bytes, and the limit is {limit:,}")


def _is_no_commit(repo: Repository, oid: str) -> bool:
    return repo.offline("cat-file", "-t", oid, check=False).text not in ("commit", "")


def _lists_ops(repo: Repository, kind: str, oid: str) -> bool:
    """An import of any size is one ops.json, so there the limit applies to each line."""
    if kind != "blob":
        return False
    with piped(repo, ("cat-file", "blob", oid)) as blob:
        while line := blob.readline(MAX_FILE):
            is_op = line.startswith(b'{"author":') and line.endswith((b'"},\n', b'"}\n'))
            if not is_op and line not in (b"[\n", b"]\n"):
                raise Excess(f"holds an ops.json of over {MAX_FILE:,} bytes that is no list of ops")
    return True


class _Walk:
    """Over the paths of a commit where it differs from ours."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._sizes: dict[str, int] = {}
        self._entries = self._bytes = self._repeats = self._repeated_bytes = 0

    def folder(self, ours: str | None, theirs: str, depth: int) -> None:
        trees = self._trees
        mine, other = trees.entries(ours), trees.entries(theirs)
        if other and depth > MAX_DEPTH:
            raise _too_deep()
        if theirs not in self._sizes and not _is_well_formed(trees, theirs, other):
            raise Excess(f"holds the malformed tree {theirs[:12]}")
        self._count(theirs, 0)
        for name, entry in other.items():
            if entry == mine.get(name) or (
                depth == 0 and entry.mode == FILE and name == "ops.json"
            ):
                continue
            if entry.mode == FOLDER:
                self.folder(folder_of(mine.get(name)), entry.oid, depth + 1)
            else:
                self._count(entry.oid, self._sizes.get(entry.oid) or self._checked_size(entry))

    def _checked_size(self, entry: Entry) -> int:
        data = self._trees.content(entry)
        if len(data) > MAX_FILE:
            raise Excess(f"holds a blob of {len(data):,} bytes, and the limit is {MAX_FILE:,}")
        if _HIGH_NUMBER.search(data):
            try:
                entity = decode(data)
            except ValueError:
                return len(data)  # Readers skip it.
            for register in entity.registers.values():
                _check_clock(max((clock for clock, _ in register.seen.values()), default=0))
        return len(data)

    def _count(self, oid: str, size: int) -> None:
        self._entries += 1
        self._bytes += size
        if oid in self._sizes:
            self._repeats += 1
            self._repeated_bytes += size
        self._sizes[oid] = size
        for found, limit, what in (
            (self._entries, MAX_ENTRIES, "new files and folders"),
            (self._bytes, MAX_BYTES, "bytes of new files"),
            (self._repeats, MAX_REPEATS, "paths that repeat another's content"),
            (self._repeated_bytes, MAX_REPEATED_BYTES, "bytes in files that repeat another"),
        ):
            if found > limit:
                raise Excess(f"holds over {limit:,} {what}")


def _is_well_formed(trees: Trees, oid: str, entries: dict[str, Entry]) -> bool:
    """Otherwise readers could disagree on what lies at a path, and hosts refuse our pushes."""
    for name, entry in entries.items():
        if entry.mode not in _MODES or "/" in name or name.lower() in (".", "..", ".git"):
            return False
    return trees.objects.oid_of("tree", trees.encoded(entries)) == oid


def _check_nothing_vanishes(trees: Trees, ours: str, theirs: str) -> None:
    """A rebuilt history hides what else was done to it, so only a named value may go from one."""
    mine, other = (read_commit_state(trees, commit).state for commit in (ours, theirs))
    if not (generation_of(trees, mine) or generation_of(trees, other)):
        return

    def is_named(target: Target, register: str) -> bool:
        path = path_of(ERASURE, target.record)
        records = (load(trees, path, trees.find(tree, path)) for tree in (mine, other))
        return any(record and register in record.registers for record in records)

    for path, entry in trees.diff(mine, other):
        held = load(trees, path, trees.find(mine, path)) if entry else None
        if held and (offered := load(trees, path, entry)) and module_of(path) != ERASURE:
            for register, write in _vanishing(held, offered):
                if not is_named(Target(module_of(path), held.key, write.stamp[1]), register):
                    raise Excess(
                        f"takes the {register} of op {write.stamp[1]} from {module_of(path)} "
                        f"{held.key!r}, which no erasure names"
                    )


def _vanishing(held: Entity, offered: Entity) -> Iterator[tuple[str, Write]]:
    """The values that a join would change or drop, though no later write replaces them."""
    joined = join(held, offered)
    for name, register in held.registers.items():
        standing = joined.registers[name].writes
        for write in register.writes:
            replaced = any(other.stamp > write.stamp for other in standing)
            twins = [other for other in standing if other[:2] == write[:2]]
            if write.value is not None and (write not in twins if twins else not replaced):
                yield name, write


def _check_clock(clock: int) -> None:
    if clock > highest_clock():
        raise Excess(f"holds the clock {clock}, which leaves no room for later writes")


def _too_deep() -> Excess:
    return Excess(f"holds folders nested more than {MAX_DEPTH} deep")
