"""The usual backend: pygit2, in this process."""

import os

import pygit2
from pygit2.enums import ObjectType, Option, RepositoryOpenFlag

from .objects import Fresh
from .repository import UNSHARED, Repository

_TYPES = {"commit": ObjectType.COMMIT, "tree": ObjectType.TREE, "blob": ObjectType.BLOB}


class Libgit2:
    name = "pygit2"

    def __init__(self, repo: Repository) -> None:
        # Off by default, and only read when a repository is opened.
        pygit2.option(Option.ENABLE_FSYNC_GITDIR, True)
        # Mapped packs count as memory, and by default all of a pack stays mapped once it is read.
        pygit2.option(Option.SET_MWINDOW_SIZE, 2**20)
        pygit2.option(Option.SET_MWINDOW_MAPPED_LIMIT, 8 * 2**20)
        self._logs = os.path.join(repo.common_dir, "logs")
        self._repo = pygit2.Repository(repo.common_dir, RepositoryOpenFlag.NO_SEARCH)
        self._odb = self._repo.odb

    def is_shared(self) -> bool:
        """Whether `core.sharedRepository` asks for permissions, which libgit2 would not give."""
        config, name = self._repo.config, "core.sharedRepository"
        return name in config and str(config[name]).lower() not in UNSHARED

    def read(self, oid: str) -> bytes | None:
        try:
            return self._odb.read(oid)[1]
        except (KeyError, ValueError, OSError, pygit2.GitError):
            return None

    def write(self, fresh: Fresh) -> None:
        try:
            for kind, data in fresh.values():
                self._odb.write(_TYPES[kind], data)
        except (KeyError, pygit2.GitError) as error:
            raise OSError(f"cannot write a git object: {error}") from None

    def move(self, ref: str, old: str | None, new: str, why: str) -> None:
        # Outside refs/heads, libgit2 only appends to a reflog that exists.
        reflog = os.path.join(self._logs, ref)
        os.makedirs(os.path.dirname(reflog), exist_ok=True)
        open(reflog, "ab").close()
        try:
            if old is None:
                self._repo.create_reference_direct(ref, new, False, message=why)
                return
            # `set_target` fails if the ref has moved since this lookup; a forced create would not.
            current = self._repo.lookup_reference(ref)
            if str(current.target) != old:
                raise OSError(f"{ref} has moved")
            current.set_target(new, why)
        except (KeyError, ValueError, pygit2.GitError) as error:
            raise OSError(f"cannot move {ref}: {error}") from None
