"""What a checkout says of the paths in memories: which have moved or gone, and which text holds.

Hooks and reads ask all the time. Git is asked only about a path that is absent or a memory that is
tied, so this is a door.
"""

import json
import os
import zlib
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory.snapshot import Snapshot

if TYPE_CHECKING:
    from .truth import Truth


def truths(
    snapshot: Snapshot, keys: Collection[str], repo: Repository, *, hasty: bool = True
) -> "dict[str, Truth]":
    """For memories that are tied to paths, as the work tree of `repo` has those."""
    from .truth import truths_of

    return truths_of(snapshot, keys, repo, hasty=hasty)


def gone(repo: Repository, paths: Iterable[str]) -> set[str]:
    """Those that were files of this project, since a text also names URLs and others' files.

    Nearly every file that a text names changes some day, so for those only its removal counts.
    """
    inner = (path for path in set(paths) if not {"", ".", ".."} & set(path.split("/")))
    absent = sorted(p for p in inner if not os.path.lexists(os.path.join(repo.root, p)))
    if not absent:
        return set()
    from gitstore.git.worktree import fields, ids_at

    from .history import CodeHistory

    with CodeHistory(repo, hasty=True) as history:
        lost = {*ids_at(repo, "HEAD", absent), *history.removed(absent)}
    if all("/" in path for path in lost):
        return lost
    # A bare name may mean a file in any folder.
    in_folders = (path for path in fields(repo, "ls-files", "-z") if "/" in path)
    return lost - {path.rpartition("/")[2] for path in in_folders}


def present_names(repo: Repository, paths: Iterable[str], *, hasty: bool = False) -> dict[str, str]:
    """Where each of the recorded paths is now, for those that git has seen renamed."""
    if not (absent := _absent(repo, paths)):
        return {}
    from .ties import code_of

    with code_of(repo, absent, hasty=hasty) as code:
        return {path: now for path in absent if (now := code.names(path)[-1]) != path}


def known_names(log: Log, repo: Repository, paths: Iterable[str]) -> dict[str, str]:
    """The same in haste, and with no git while HEAD and the index stand still."""
    if not (absent := _absent(repo, paths)):
        return {}
    index = os.path.join(repo.git_dir, "index")
    staged = os.stat(index).st_mtime_ns if os.path.exists(index) else 0
    basis = [repo.ref("HEAD"), staged, zlib.crc32(ascii(absent).encode())]
    fact = f"renamed in {repo.git_dir!a}"
    known, names = json.loads(log.facts.get(fact) or "[null, {}]")
    if known != basis:
        names = present_names(repo, absent, hasty=True)
        log.facts.set(fact, json.dumps([basis, names]))
    return dict(names)


def _absent(repo: Repository, paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if not os.path.lexists(f"{repo.root}/{path}"))
