"""How often each memory's guards have stopped a call in this clone, and been overridden."""

import json
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from gitstore.base.files import read_bytes, write_atomic
from gitstore.base.locking import FileLock
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable


class Count(NamedTuple):
    stopped: int = 0
    overridden: int = 0


def counts_of(repo: Repository, keys: Iterable[str]) -> dict[str, Count]:
    held = _held(repo)
    return {key: held[_name(key)] for key in keys if _name(key) in held}


def count(repo: Repository, keys: Iterable[str], *, overridden: bool) -> None:
    with FileLock(f"{_path(repo)}.lock", 1):
        held = _held(repo)
        for name in {*map(_name, keys)}:
            before = held.get(name, Count())
            held[name] = Count(before.stopped + (not overridden), before.overridden + overridden)
        write_atomic(_path(repo), json.dumps(held).encode(), shared=True)


def _held(repo: Repository) -> dict[str, Count]:
    """A damaged file starts the counts anew."""
    try:
        saved = json.loads(read_bytes(_path(repo)) or b"{}")
        return {name: Count(*map(int, numbers)) for name, numbers in saved.items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def _name(key: str) -> str:
    """The key may be a personal one, and others may read the git folder."""
    return f"{zlib.crc32(key.encode()):08x}"


def _path(repo: Repository) -> str:
    return disposable(repo, "guard-counts.json")
