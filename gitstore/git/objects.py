"""Git objects and ref moves, on whichever backend can open the repository."""

import os
import time
import zlib
from collections.abc import Callable, Container, Mapping
from functools import cached_property
from typing import Literal, Protocol

from gitstore.base import libraries
from gitstore.base.errors import REPAIR, NxsError
from gitstore.base.files import remove

from .repository import Repository

ObjectKind = Literal["commit", "tree", "blob"]
Fresh = Mapping[str, tuple[ObjectKind, bytes]]
# Above this many objects, one pack and one fsync beat a file and an fsync each.
_PACK_FROM = 100
# A rewrite of a long history holds no more than so many bytes of new objects in memory.
_MOST_FRESH = 32 * 2**20
# Git holds a ref's lock for milliseconds. One that stands this long has lost its owner.
STALE_LOCK_SECONDS = 2.0


class Backend(Protocol):
    """What pygit2 and git's plumbing both do."""

    name: str

    def read(self, oid: str) -> bytes | None:
        """The object's content, or None where it is missing or damaged."""

    def write(self, fresh: Fresh) -> None:
        """Store the objects durably. Raises OSError."""

    def move(self, ref: str, old: str | None, new: str, why: str) -> None:
        """Durably move a ref that stands at `old`, with a reflog line. Raises OSError."""


def pack(fresh: Fresh, hash_name: str) -> bytes:
    """A version 2 pack without deltas. libgit2 can only pack objects that are already on disk."""
    codes = {"commit": 1, "tree": 2, "blob": 3}
    out = bytearray(b"PACK" + (2).to_bytes(4) + len(fresh).to_bytes(4))
    for kind, data in fresh.values():
        byte, size = codes[kind] << 4 | len(data) & 15, len(data) >> 4
        while size:
            out.append(byte | 128)
            byte, size = size & 127, size >> 7
        out.append(byte)
        out += zlib.compress(data, 1)
    out += libraries.hashlib.new(hash_name, out).digest()
    return bytes(out)


class MissingObject(NxsError):
    def __init__(self, oid: str) -> None:
        super().__init__(
            "corrupt", f"git object {oid} of the log is missing or damaged", remedy=REPAIR
        )


class Objects:
    """New objects gather in memory and reach the disk when a ref is about to name them."""

    def __init__(self, repo: Repository, open_backend: Callable[[], Backend]) -> None:
        self.repo = repo
        self._open_backend = open_backend
        self.oid_size = libraries.hashlib.new(repo.hash_name).digest_size
        self._fresh: dict[str, tuple[ObjectKind, bytes]] = {}
        self._fresh_bytes = 0
        self.published: Fresh = {}
        """The objects of the last `publish` stay in memory, since the cache reads them next."""

    @cached_property
    def backend(self) -> Backend:
        """Opened late, since computing an object's id needs none."""
        return self._open_backend()

    def read(self, oid: str) -> bytes:
        held = self._fresh.get(oid) or self.published.get(oid)
        data = held[1] if held else self.backend.read(oid)
        if data is None:
            raise MissingObject(oid)
        return data

    def oid_of(self, kind: ObjectKind, data: bytes) -> str:
        return object_id(self.repo.hash_name, kind, data)

    def add(self, kind: ObjectKind, data: bytes) -> str:
        oid = self.oid_of(kind, data)
        self._fresh[oid] = (kind, data)
        self._fresh_bytes += len(data)
        return oid

    def flush_if_large(self) -> None:
        if self._fresh_bytes > _MOST_FRESH:
            self.flush()

    def flush(self, only: Container[str] | None = None) -> None:
        fresh = {oid: new for oid, new in self._fresh.items() if only is None or oid in only}
        self._fresh, self._fresh_bytes = {}, 0
        if not fresh:
            return
        for oid in fresh:
            # Git takes an empty file, left by a power cut, for the object and writes nothing.
            path = self.repo.loose_path(oid)
            if os.path.exists(path) and os.path.getsize(path) == 0:
                remove(path)
        if len(fresh) >= _PACK_FROM:
            self.repo.offline("index-pack", "--stdin", stdin=pack(fresh, self.repo.hash_name))
            return
        for retries_left in reversed(range(6)):
            try:
                self.backend.write(fresh)
                return
            except OSError:
                # `git gc` removes empty object folders, also one that is about to be used.
                if not retries_left:
                    raise

    def publish(self, ref: str, old: str | None, new: str, why: str) -> None:
        """Write the new objects, then compare and swap. The caller holds the store's lock."""
        self.published = self._fresh
        self.flush()
        lock = ref_lock(self.repo, ref)
        for retries_left in reversed(range(4)):
            clear_stale_lock(lock)
            try:
                self.backend.move(ref, old, new, why)
                return
            except OSError:
                now_at = self.repo.ref(ref)
                if now_at == new:
                    return
                if now_at != old:
                    raise NxsError(
                        "conflict",
                        f"another program moved {ref} during this write, and nothing was written",
                        remedy="run the command again",
                    ) from None
                if not retries_left:
                    raise


def object_id(hash_name: str, kind: str, data: bytes) -> str:
    # `hashlib.new` would look the name up in OpenSSL each time.
    start = libraries.hashlib.sha1 if hash_name == "sha1" else libraries.hashlib.sha256
    digest = start(b"%b %d\0" % (kind.encode(), len(data)))
    digest.update(data)
    return digest.hexdigest()


def ref_lock(repo: Repository, ref: str) -> str:
    return os.path.join(repo.common_dir, "reftable/tables.list" if repo.reftable else ref) + ".lock"


def clear_stale_lock(path: str) -> None:
    """Wait for git's lock on one of our refs, and remove it if its owner has died."""
    watched, since = None, 0.0
    while True:
        try:
            found = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return
        if watched != (found.st_ino, found.st_mtime_ns):
            watched, since = (found.st_ino, found.st_mtime_ns), time.monotonic()
        age = max(time.time() - found.st_mtime, time.monotonic() - since)
        if age > STALE_LOCK_SECONDS:
            # Reftable's one lock also guards the user's branches, so it is not ours to break.
            if not path.endswith("tables.list.lock"):
                remove(path)
            return
        time.sleep(0.01)
