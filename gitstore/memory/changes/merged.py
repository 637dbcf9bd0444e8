"""Reading change files from git: those on the default branch, and those in unmerged commits."""

from collections.abc import Iterator
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.visible import visible_line
from gitstore.git.repository import Repository
from gitstore.git.worktree import fields

from . import FOLDER
from .file import MAX_FILE, ChangeFile, parse


class Merged(NamedTuple):
    files: dict[str, ChangeFile]
    problems: list[str]
    """A line for each file that is skipped."""


def names_in(repo: Repository, tree: str | None) -> list[str]:
    return fields(repo, "ls-tree", "-z", "--name-only", "--full-tree", tree) if tree else []


def read(repo: Repository, tree: str | None) -> Merged:
    """`tree` is the folder's. A partial clone fetches the files now if it has to."""
    listed = repo.git("ls-tree", "-z", "-l", "--full-tree", tree).text if tree else ""
    merged, blobs = Merged({}, []), {}
    for line in filter(None, listed.split("\0")):
        facts, name = line.split("\t", 1)
        mode, _, oid, size = facts.split()
        if name.startswith("."):
            continue
        if not mode.startswith("100") or not name.endswith(".md"):
            merged.problems.append(skipped(name, "it is no Markdown file"))
        elif int(size) > MAX_FILE:
            merged.problems.append(skipped(name, f"it is over {MAX_FILE} bytes long"))
        else:
            blobs[name] = oid
    for name, data in zip(blobs, contents(repo, [*blobs.values()]), strict=True):
        try:
            merged.files[name] = parse(data)
        except NxsError as error:
            merged.problems.append(skipped(name, error.msg))
    return merged


def skipped(name: str, why: str) -> str:
    return visible_line(f"skipped {FOLDER}/{name}: {why[:300]}")


def contents(repo: Repository, blobs: list[str]) -> Iterator[bytes]:
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    printed, at = repo.git("cat-file", "--batch", stdin=asked).out if blobs else b"", 0
    for _ in blobs:
        start = printed.index(b"\n", at) + 1
        size = printed[at:start].split()[-1]
        at = start + int(size) + 1 if size.isdigit() else start
        yield printed[start : max(start, at - 1)]
