"""What git says of a path in the work tree: its content, and whether it is ignored."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from gitstore.base.files import read_bytes

from .database import ObjectDatabase
from .repository import OFFLINE, Repository
from .run import Finished, run_git
from .trees import FILE, Entry, Trees

ANY_LINE_ENDS = ("-c", "core.safecrlf=false")
"""Our files are written with LF everywhere, which `core.safecrlf` would refuse to stage."""
_FEW = 8
# Some 10,000 files.
_LARGE_INDEX = 1024 * 1024
_LINK = "120000"
_SUBMODULE = "160000"
_ASK = ("check-ignore", "-z", "--stdin")


def holds(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return folder in (".", path) or path.startswith(folder + "/")


class WorkTree:
    """The work tree at one moment, for the given paths. It writes nothing.

    Only a folder, or a path that is not there, makes git read its index. Where that is large, a
    `hasty` one takes a folder as it was committed. The file `ignoring` is no part of the root.
    """

    def __init__(
        self, repo: Repository, paths: Iterable[str], ignoring: str = "", *, hasty: bool = False
    ) -> None:
        self._repo = repo
        self._ignoring = ignoring
        self._is_hasty = hasty and _index_size(repo) > _LARGE_INDEX
        self._committed: dict[str, str | None] = {}
        self._present: dict[str, str | None] = {}
        self.look_at(paths)

    def content_id(self, path: str, *, exactly: bool = False) -> str | None:
        """The blob's or tree's id if the path were staged as it is; None where it is gone."""
        self.look_at([path])
        if exactly and path not in self._present:
            self._look_below([path])
        return self._present.get(path, self._committed[path])

    def committed_id(self, path: str) -> str | None:
        self.look_at([path])
        return self._committed[path]

    def is_committed(self, names: list[str]) -> bool:
        return all(self.content_id(n, exactly=True) == self.committed_id(n) for n in names)

    def look_at(self, paths: Iterable[str]) -> None:
        """Git is asked once for all of them."""
        new = sorted(set(paths) - self._committed.keys())
        if not new:
            return
        held = ids_at(self._repo, "HEAD", new)
        if "." in new and self._ignoring:
            held["."] = self._trees.changed(held.get("."), {self._ignoring: None})
        self._committed |= {path: held.get(path) for path in new}
        files = [path for path in new if self._is_own_file(path)]
        # What is committed with CRLF has the same id only without git's conversions.
        self._present |= self._hashed(files, "--no-filters")
        self._present |= self._hashed([p for p in files if self._present[p] != held.get(p)])
        rest = (path for path in new if path not in self._present)
        self._look_below([p for p in rest if not (self._is_hasty and self._is_as_committed(p))])

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        return renames(self._repo, "diff-index", "--cached", "HEAD")

    def _is_as_committed(self, path: str) -> bool:
        return os.path.isdir(self._full(path)) == bool(self._committed[path])

    def _look_below(self, paths: list[str]) -> None:
        changes = self._uncommitted(paths) if paths else {}
        below: dict[str, dict[str, Entry | None]] = {path: {} for path in paths}
        for name, entry in changes.items():
            steps = name.split("/")
            for depth in range(len(steps)):
                if (folder := "/".join(steps[:depth]) or ".") in below and name != self._ignoring:
                    below[folder]["/".join(steps[depth:])] = entry
        for path, inner in below.items():
            tree = self._committed[path]
            if path in changes:
                tree = entry.oid if (entry := changes[path]) else None
            self._present[path] = self._trees.changed(tree, inner) if inner else tree

    def _uncommitted(self, paths: list[str]) -> dict[str, Entry | None]:
        # Git tries each pattern on each file, so many are slower than none.
        spec = paths if len(paths) <= _FEW else []
        options = ("-z", "--porcelain=v2", "-uall", "--no-renames", "--ignore-submodules=dirty")
        changes: dict[str, Entry | None] = {}
        modes = {}
        for line in fields(self._repo, "--no-optional-locks", "status", *options, "--", *spec):
            if line.startswith("1 "):
                _, state, _, _, staged_mode, mode, _, staged, name = line.split(" ", 8)
                is_staged = state[1] == "." or mode == _SUBMODULE
                changes[name] = Entry(staged_mode, staged) if is_staged and int(mode) else None
                if not is_staged and int(mode):
                    modes[name] = mode
            elif line.startswith(("? ", "u ")):
                modes[line.split(" ", 1 if line[0] == "?" else 10)[-1]] = ""
        wanted = set(paths)
        for name in [name for name in modes if not wanted.isdisjoint(_with_folders(name))]:
            changes[name] = self._link(name) if os.path.islink(self._full(name)) else None
        hashed = self._hashed([n for n in modes if n in changes and self._is_own_file(n)])
        return changes | {n: Entry(modes[n] or self._mode(n), oid) for n, oid in hashed.items()}

    def _hashed(self, names: list[str], *options: str) -> dict[str, str]:
        oids = (
            oid
            for chunk in _chunks(names)
            for oid in self._repo.git("hash-object", *options, "--", *chunk).text.split()
        )
        return dict(zip(names, oids, strict=True))

    def _link(self, name: str) -> Entry:
        target = os.fsencode(os.readlink(self._full(name)).replace(os.sep, "/"))
        return Entry(_LINK, self._trees.objects.oid_of("blob", target))

    def _is_own_file(self, path: str) -> bool:
        """It counts even where git ignores it."""
        full = self._full(path)
        return os.path.isfile(full) and os.path.realpath(full) == full

    def _full(self, path: str) -> str:
        return os.path.join(self._repo.root, *path.split("/"))

    def _mode(self, name: str) -> str:
        executable = os.stat(self._full(name)).st_mode & 0o100
        return "100755" if executable and self._trusts_modes else FILE

    @cached_property
    def _trusts_modes(self) -> bool:
        """Not on Windows, where a file's name decides whether it looks executable."""
        return self._repo.is_on("core.fileMode", default=True)

    @cached_property
    def _trees(self) -> Trees:
        return ObjectDatabase(self._repo).trees()


def ids_at(repo: Repository, commit: str, paths: list[str]) -> dict[str, str | None]:
    """The ids of those paths that a commit has."""
    found: dict[str, str | None] = {}
    for chunk in _chunks([path for path in paths if path != "."]):
        for line in fields(repo, "ls-tree", "-t", "-z", commit, "--", *chunk):
            facts, name = line.split("\t", 1)
            found[name] = facts.split()[2]
    if "." in paths:
        root = repo.offline("rev-parse", "-q", "--verify", f"{commit}^{{tree}}", check=False)
        found["."] = root.text or None
    return {path: found[path] for path in paths if found.get(path)}


def renames(repo: Repository, command: str, *arguments: str) -> dict[str, str]:
    """The new name of each file that one of git's diffs sees renamed."""
    listed = fields(repo, command, "-z", "-M", "--diff-filter=R", "--name-status", *arguments)
    return dict(zip(listed[1::3], listed[2::3], strict=True))


def _with_folders(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition("/")[0]
    yield "."


def _chunks(names: list[str]) -> Iterator[list[str]]:
    """A command line is finite."""
    return (names[start : start + 200] for start in range(0, len(names), 200))


def _index_size(repo: Repository) -> int:
    path = os.path.join(repo.git_dir, "index")
    return os.path.getsize(path) if os.path.exists(path) else 0


def fields(repo: Repository, *args: str, check: bool = False) -> list[str]:
    """Git's NUL-terminated fields. History may be absent: no commit yet, or a partial clone."""
    plain = ("--literal-pathspecs", "-c", "log.showSignature=false", "-c", "log.follow=false")
    done = repo.git(*plain, *args, env=OFFLINE, check=check)
    return [] if done.code else done.text.split("\0")[:-1]


def uncommitted(repo: Repository, paths: Iterable[str], *options: str) -> dict[str, str]:
    """The files at or below the paths that differ from HEAD, each with git's two letters."""
    asked = ("status", "-z", "--porcelain", "-uall", "--no-renames", *options, "--", *paths)
    return {line[3:]: line[:2] for line in fields(repo, "--no-optional-locks", *asked)}


def ignored(repo: Repository, paths: Iterable[str]) -> set[str]:
    """Of absolute paths, in any repository. One that is reached by an ignored link counts too."""
    names = {path: {os.path.realpath(path), *_links(path)} for path in paths}
    asked = {name for each in names.values() for name in each}
    inside = {name for name in asked if name.startswith(os.path.join(repo.root, ""))}
    done = repo.git(*_ASK, stdin=_listed(inside), check=False) if inside else None
    found = _named(done) if done else set()
    by_folder: dict[str, set[str]] = {}
    # Git stops at a path in a submodule, which only that can judge.
    for name in asked if done and done.code > 1 else asked - inside:
        by_folder.setdefault(os.path.dirname(name), set()).add(name)
    for folder, held in by_folder.items():
        if os.path.isdir(folder):
            found |= _named(run_git(folder, *_ASK, stdin=_listed(held), check=False))
    return {path for path, each in names.items() if each & found}


def _links(path: str) -> Iterator[str]:
    while path != (folder := os.path.dirname(path)):
        if os.path.islink(path):
            yield os.path.join(os.path.realpath(folder), os.path.basename(path))
        path = folder


def _listed(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _named(done: Finished) -> set[str]:
    return {*map(os.fsdecode, done.out.split(b"\0"))}


def work_trees(repo: Repository) -> list[Repository]:
    """This one, and the others that share its store."""
    listed = repo.offline("worktree", "list", "--porcelain", check=False).text
    trees = {repo.root: repo}
    for root in map(os.path.realpath, re.findall(r"(?m)^worktree (.*)$", listed)):
        marker = os.path.join(root, ".git")
        if root not in trees and os.path.exists(marker):
            link = os.fsdecode(read_bytes(marker) or b"").removeprefix("gitdir: ").rstrip("\r\n")
            git_dir = os.path.realpath(os.path.join(root, link or marker))
            trees[root] = Repository(root, git_dir, repo.common_dir)
            trees[root].env["GIT_INDEX_FILE"] = os.path.join(git_dir, "index")
    return [*trees.values()]
