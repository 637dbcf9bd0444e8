"""What git says of a path in the work tree: its content, where it has moved, if it is ignored."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from .database import ObjectDatabase
from .repository import OFFLINE, Repository
from .run import Finished, run_git
from .trees import FILE, Entry

_LINK = "120000"
_SUBMODULE = "160000"
_ASK = ("check-ignore", "-z", "--stdin")


def holds(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return folder in (".", path) or path.startswith(folder + "/")


class WorkTree:
    """The work tree at one moment, for the given paths. It writes nothing.

    The file `ignoring` counts as no part of any folder.
    """

    def __init__(self, repo: Repository, paths: Iterable[str], ignoring: str = "") -> None:
        self._repo = repo
        self._root = repo.root
        self._ignoring = ignoring
        self._trees = ObjectDatabase(repo).trees()
        self._files: dict[str, Entry] = {}
        self._scanned: set[str] = set()
        self._scan(set(paths))

    def content_id(self, path: str) -> str | None:
        """The blob's or tree's id if the path were staged as it is; None where it is gone."""
        self._scan({path})
        if path in self._files:
            return self._files[path].oid
        skip = 0 if path == "." else len(path) + 1
        below = {
            os.fsencode(name[skip:]).decode("latin-1"): entry
            for name, entry in self._files.items()
            if holds(path, name) and name != self._ignoring
        }
        return self._trees.update(None, below) if below else None

    def follow(self, path: str) -> list[str]:
        """The names that a path has had, ending with the present one or the last before it went."""
        names = [path]
        while self.content_id(names[-1]) is None:
            moved = _moved(self._staged_renames, names[-1]) or self._renamed_by_commit(names[-1])
            if moved is None or moved in names:
                break
            names.append(moved)
        return names

    def is_committed(self, names: list[str]) -> bool:
        return not self._git("--no-optional-locks", "status", "-z", "--porcelain", "--", *names)

    def _scan(self, paths: set[str]) -> None:
        paths -= self._scanned
        if not paths:
            return
        self._scanned |= paths
        spec = sorted(paths) if len(paths) < 200 else ["."]  # A command line is finite.
        for line in self._git("ls-files", "-z", "--stage", "--", *spec):
            facts, name = line.split("\t", 1)
            self._files[name] = Entry(*facts.split()[:2])
        changed = self._git("ls-files", "-z", "-m", "-o", "--exclude-standard", "--", *spec)
        # A file that is named outright counts even where git ignores it.
        changed += [p for p in paths if p not in self._files and self._is_own_file(p)]
        plain = []
        for name in dict.fromkeys(changed):
            full = os.path.join(self._root, name)
            if os.path.islink(full):
                target = os.fsencode(os.readlink(full).replace(os.sep, "/"))
                self._files[name] = Entry(_LINK, self._trees.objects.oid_of("blob", target))
            elif os.path.isfile(full):
                plain.append(name)
            elif name in self._files and self._files[name].mode != _SUBMODULE:
                del self._files[name]
        for start in range(0, len(plain), 200):
            chunk = plain[start : start + 200]
            oids = self._repo.git("hash-object", "--", *chunk).text.split()
            for name, oid in zip(chunk, oids, strict=True):
                self._files[name] = Entry(self._mode(name), oid)

    def _is_own_file(self, path: str) -> bool:
        full = os.path.join(self._root, *path.split("/"))
        return os.path.isfile(full) and os.path.realpath(full) == full

    def _mode(self, name: str) -> str:
        if name in self._files and self._files[name].mode != _LINK:
            return self._files[name].mode
        executable = os.stat(os.path.join(self._root, name)).st_mode & 0o100
        return "100755" if executable and self._trusts_modes else FILE

    @cached_property
    def _trusts_modes(self) -> bool:
        """Not on Windows, where a file's name decides whether it looks executable."""
        return self._repo.is_on("core.fileMode", default=True)

    @cached_property
    def _staged_renames(self) -> list[str]:
        return self._git("diff-index", "-z", "-M", "--diff-filter=R", "--name-status", "HEAD")

    def _renamed_by_commit(self, path: str) -> str | None:
        removal = ("--no-renames", "--diff-filter=D", "--no-patch", "--format=%H")
        for commit in self._git("log", "-z", "-1", *removal, "--", path):
            renames = ("-M", "--diff-filter=R", "--name-status", "--no-commit-id")
            return _moved(self._git("diff-tree", "-z", "-r", *renames, commit), path)
        return None

    def _git(self, *args: str) -> list[str]:
        return fields(self._repo, *args, check=args[0] == "ls-files")


def fields(repo: Repository, *args: str, check: bool = False) -> list[str]:
    """Git's NUL-terminated fields. History may be absent: no commit yet, or a partial clone."""
    plain = ("--literal-pathspecs", "-c", "log.showSignature=false", "-c", "log.follow=false")
    done = repo.git(*plain, *args, env=OFFLINE, check=check)
    return [] if done.code else done.text.split("\0")[:-1]


def _moved(renames: list[str], path: str) -> str | None:
    """Where `path` went, given git's rename triples. A folder follows most of its files."""
    votes = Counter(
        new[: len(new) - len(old) + len(path)]
        for old, new in zip(renames[1::3], renames[2::3], strict=True)
        if holds(path, old) and new.endswith(old[len(path) :])
    )
    return votes.most_common(1)[0][0] if votes else None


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
