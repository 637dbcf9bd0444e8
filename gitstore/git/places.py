"""Where a path lies in the project: in which of its work trees, and under which name."""

import os
from typing import NamedTuple

from gitstore.base import libraries

from .repository import Repository, walk_up


class Place(NamedTuple):
    repo: Repository
    path: str
    """From that work tree's root, which is itself `.`."""


def place_of(repo: Repository, absolute: str) -> Place | None:
    """The path need not exist. A link at its end is not followed, and no git is run."""
    if "\0" in absolute:
        return None
    folder, name = os.path.split(_respelled(repo.root, os.path.abspath(absolute)))
    full = os.path.join(os.path.realpath(folder), name)
    tree = _work_tree(repo, full)
    if tree.root in (full, os.path.realpath(full)):
        return Place(tree, ".")
    inner = full.removeprefix(os.path.join(tree.root, ""))
    if inner == full:
        return None
    composed = _composed(inner)
    # Git has the composed form wherever the file system takes both for one name.
    is_same = os.path.lexists(os.path.join(tree.root, composed)) or not os.path.lexists(full)
    return Place(tree, (composed if is_same else inner).replace(os.sep, "/"))


def _work_tree(repo: Repository, path: str) -> Repository:
    found = walk_up(path)
    is_linked = found and found[2] == repo.common_dir and found[0] != repo.root
    return Repository(*found) if found and is_linked else repo


def _respelled(root: str, path: str) -> str:
    """On macOS, a host may spell the root in another case or Unicode form than git does."""
    *names, rest = [*path.split(os.sep, root.count(os.sep) + 1), ""][: root.count(os.sep) + 2]
    start = os.sep.join(names)
    if start == root or _composed(start).casefold() != _composed(root).casefold():
        return path
    is_other = os.path.exists(start) and not os.path.samefile(start, root)
    return path if is_other else os.path.join(root, rest).removesuffix(os.sep)


def _composed(path: str) -> str:
    if path.isascii():
        return path
    return libraries.unicodedata.normalize("NFC", path)
