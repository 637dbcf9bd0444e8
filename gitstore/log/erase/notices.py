"""News of an erasure, kept until a sync has shown it.

Any read can meet a new generation, also one in a hook or in the background that nobody hears.
"""

from gitstore.base.errors import Warn
from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.commits import one_line
from gitstore.git.repository import Repository
from gitstore.log.folders import kept


def tell(repo: Repository, warn: Warn, lines: list[str]) -> None:
    """The caller holds the lock."""
    kept = "\n".join(dict.fromkeys([*pending(repo), *map(one_line, lines)]))
    write_atomic(_path(repo), kept.encode(errors="replace"), shared=True)
    for line in lines:
        warn(line)


def pending(repo: Repository) -> list[str]:
    return (read_bytes(_path(repo)) or b"").decode(errors="replace").splitlines()


def clear(repo: Repository) -> None:
    remove(_path(repo))


def _path(repo: Repository) -> str:
    return kept(repo, "untold")
