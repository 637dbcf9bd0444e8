"""The backend for what pygit2 cannot open, such as reftable and SHA-256: git's own plumbing."""

import contextlib
import os
import threading
from collections.abc import Callable

from gitstore.base.files import remove

from .catfile import CatFile
from .objects import Backend, Fresh, clear_stale_lock, pack, ref_lock
from .repository import Repository

DURABLE = ("-c", "core.fsync=loose-object,reference", "-c", "core.fsyncMethod=fsync")
# A reference-transaction hook is meant for the user's refs, and pygit2 runs none either.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


class Plumbing:
    """Where it only stands in for the `usual` backend, that has the last word on a failed read."""

    name = "git"

    def __init__(self, repo: Repository, usual: Callable[[], Backend] | None = None) -> None:
        self._repo = repo
        self._usual = usual
        self._reader: CatFile | None = None
        self._one_at_a_time = threading.Lock()
        if usual is None:  # Fails with git's reason where git, too, refuses the repository.
            repo.offline("rev-parse", "--git-dir")

    def read(self, oid: str) -> bytes | None:
        with self._one_at_a_time:
            # Unset until the answer is complete: after an interruption the pipe is out of step.
            reader, self._reader = self._reader or CatFile(self._repo), None
            reader.ask([oid])
            if (data := reader.answer()) is not None:
                self._reader = reader
                return data
        return self._usual().read(oid) if self._usual else None

    def write(self, fresh: Fresh) -> None:
        self._run("unpack-objects", "-q", stdin=pack(fresh, self._repo.hash_name))

    def move(self, ref: str, old: str | None, new: str, why: str) -> None:
        self._run("update-ref", "--create-reflog", "-m", why, ref, new, old or "")

    def _run(self, *args: str, stdin: bytes = b"") -> None:
        done = self._repo.offline(*DURABLE, *NO_HOOKS, *args, stdin=stdin, check=False)
        if done.code:
            raise OSError(f"git {args[0]} failed: {done.reason}")


def delete_ref(repo: Repository, ref: str) -> None:
    """With its reflog, whatever it points at."""
    clear_stale_lock(ref_lock(repo, ref))
    if not repo.reftable:
        empty_reflog(repo, ref)  # First, so that a kill cannot leave it without its ref.
        remove(os.path.join(repo.common_dir, ref))  # Git refuses to delete a ref it cannot parse.
    repo.offline(*NO_HOOKS, "update-ref", "--no-deref", "-d", ref)


def empty_reflog(repo: Repository, ref: str) -> None:
    """So that it neither keeps the commits at which the ref has stood, nor quotes them."""
    if not repo.reftable:
        # Not by git, whose lock files a kill would leave behind.
        with contextlib.suppress(FileNotFoundError):
            os.truncate(os.path.join(repo.common_dir, "logs", ref), 0)
    elif repo.offline("reflog", "exists", ref, check=False).code == 0:
        repo.offline(*NO_HOOKS, "reflog", "expire", "--expire=all", ref)
