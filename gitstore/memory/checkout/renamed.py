"""Where tied paths have moved to. The file hook asks after every tool call."""

import json
import os
import zlib
from collections.abc import Iterable

from gitstore.git.repository import Repository
from gitstore.log import Log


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
