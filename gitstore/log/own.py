"""Which commits of the log this clone has written itself.

An op's `replica` cannot tell, since any peer can write under any id. Without this file the clone
merely takes none of its earlier writes for its own.
"""

from collections.abc import Container, Mapping

from gitstore.base.files import read_bytes, write_atomic
from gitstore.base.permissions import make_shared_folder, share
from gitstore.git.repository import Repository

from .folders import kept


def record(repo: Repository, commit: str) -> None:
    """The caller holds the lock."""
    make_shared_folder(kept(repo))
    with open(_path(repo), "ab") as file:
        first = file.tell() == 0
        file.write(f"\n{commit}".encode())  # A line that a kill cut short spoils no other.
    if first:
        share(_path(repo))


def follow(repo: Repository, moved: Mapping[str, str]) -> None:
    """Before the log moves to rebuilt commits: they are as much this clone's as the old ones."""
    if rebuilt := [moved[commit] for commit in commits(repo) if commit in moved]:
        record(repo, "\n".join(rebuilt))


def keep_only(repo: Repository, reached: Container[str]) -> None:
    """The caller holds the lock, and wipes the derived caches, which count these lines."""
    if held := commits(repo):
        kept = dict.fromkeys(commit for commit in held if commit in reached)
        write_atomic(_path(repo), "\n".join(kept).encode(), shared=True)


def commits(repo: Repository) -> list[str]:
    """Oldest first. One whose write then failed may be among them, or gone from git."""
    return (read_bytes(_path(repo)) or b"").decode(errors="replace").split()


def _path(repo: Repository) -> str:
    return kept(repo, "own-commits")
