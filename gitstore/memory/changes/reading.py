"""Reading change files: those on the default branch, and those of a work tree."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes
from gitstore.base.visible import visible_line
from gitstore.git.repository import Repository
from gitstore.git.worktree import fields
from gitstore.memory import CHANGE_FILES

from .file import MAX_FILE, ChangeFile, parse


class Files(NamedTuple):
    files: dict[str, ChangeFile]
    problems: list[str]
    """A line for each file that is skipped."""

    def admits(self, name: str, mode: int, size: int) -> bool:
        """Whether the file is worth reading."""
        if name.startswith("."):
            return False
        if not stat.S_ISREG(mode) or not name.endswith(".md"):
            self._skip(name, "it is no Markdown file")
            return False
        if size > MAX_FILE:
            self._skip(name, f"it is over {MAX_FILE} bytes long")
            return False
        return True

    def add(self, name: str, data: bytes) -> None:
        try:
            self.files[name] = parse(data)
        except NxsError as error:
            self._skip(name, error.msg)

    def _skip(self, name: str, why: str) -> None:
        self.problems.append(visible_line(f"skipped {CHANGE_FILES}/{name}: {why[:300]}"))


def names_in(repo: Repository, tree: str | None) -> list[str]:
    return fields(repo, "ls-tree", "-z", "--name-only", "--full-tree", tree) if tree else []


def read(repo: Repository, tree: str | None) -> Files:
    """`tree` is the folder's. A partial clone fetches the files now if it has to."""
    listed = repo.git("ls-tree", "-z", "-l", "--full-tree", tree).text if tree else ""
    found, blobs = Files({}, []), {}
    for line in filter(None, listed.split("\0")):
        facts, name = line.split("\t", 1)
        mode, _, oid, size = facts.split()
        if found.admits(name, int(mode, 8), int(size) if size.isdigit() else 0):
            blobs[name] = oid
    for name, data in zip(blobs, contents(repo, [*blobs.values()]), strict=True):
        found.add(name, data)
    return found


def unmerged_names(repo: Repository, merged: str | None) -> set[str]:
    """Those in the work tree that `merged`, the folder on the default branch, lacks."""
    folder = os.path.join(repo.root, CHANGE_FILES)
    names = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    return names - {*names_in(repo, merged)} if names else names


def read_in_work_tree(repo: Repository, names: Iterable[str]) -> Files:
    found = Files({}, [])
    for name in sorted(names):
        facts = os.lstat(path := os.path.join(repo.root, CHANGE_FILES, name))
        if found.admits(name, facts.st_mode, facts.st_size):
            found.add(name, read_bytes(path) or b"")
    return found


def contents(repo: Repository, blobs: list[str]) -> Iterator[bytes]:
    """A blob that is missing reads as empty."""
    if not blobs:
        return
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    printed = io.BytesIO(repo.git("cat-file", "--batch", stdin=asked).out)
    for _ in blobs:
        size = printed.readline().split()[-1]
        yield printed.read(int(size) + 1)[:-1] if size.isdigit() else b""
