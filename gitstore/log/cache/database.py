"""The SQLite file behind reads: opening it, and carrying on if it is damaged, busy or read-only."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from gitstore.base import libraries
from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.files import remove
from gitstore.base.locking import FileLock, LockBusy, Patience
from gitstore.base.permissions import share

T = TypeVar("T")
Db = sqlite3.Connection

# Raise this when one of these tables changes: the cache is then rebuilt. Views have their own.
_VERSION = 2
_SCHEMA = f"""
PRAGMA user_version = {_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE views (name TEXT PRIMARY KEY, serial INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE problems (path TEXT, source TEXT, problem TEXT, PRIMARY KEY (path, source));
CREATE TABLE entities (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    module TEXT NOT NULL,
    key TEXT,
    contested INTEGER NOT NULL,
    origin TEXT NOT NULL,
    data BLOB
);
CREATE INDEX entities_by_key ON entities (module, key);
CREATE INDEX entities_contested ON entities (module, key) WHERE contested;
"""

# A usual entity takes 1 KB, which would leave a quarter of each of SQLite's 4 KB pages empty.
_PAGE_BYTES = 8192

_Fault = Literal["busy", "damage", "disk", "statement"]
_FAULTS: dict[_Fault, tuple[str, ...]] = {
    "busy": ("BUSY", "PROTOCOL"),
    "damage": ("CORRUPT", "NOTADB", "IOERR_SHORT_READ"),
    "disk": ("IOERR", "FULL", "READONLY", "CANTOPEN", "PERM", "NOLFS"),
}


class CacheDamage(sqlite3.DatabaseError):
    """SQLite can read the cache, but what it holds makes no sense."""


class Cache:
    def __init__(self, folder: str, patience: Patience) -> None:
        self.path = os.path.join(folder, "cache.sqlite")
        self.patience = patience
        self._db: Db | None = None
        self._inode: int | None = None
        self._private: _Fault | None = None
        """Why `_db` is a temporary database and not the file, if it is."""

    def use(self, work: Callable[[Db], T]) -> T:
        """Run `work`, perhaps several times: on a new file where the old one is damaged, and on
        a private copy where the file cannot be written or another process keeps it too long."""
        if self._private == "busy" and self._db and not self._db.in_transaction and self._is_free():
            self.close()
        replaced = False
        while True:
            try:
                if self._private is None or self._db is None:
                    return work(self._connect())
                return work(self._db)
            except (sqlite3.Error, _Unavailable) as error:
                fault = _fault(error)
                if self._private is not None:
                    self.close()
                    raise self._refusal(error) from error
            if fault == "busy" and self.patience.pause():
                continue
            if fault == "statement":
                self._try_on_empty_tables(work)
            if fault in ("damage", "statement") and not replaced:
                replaced = True
                with contextlib.suppress(_Unavailable):
                    self._discard()
                    continue
            self._go_private(fault)

    def is_private(self) -> bool:
        """Whether work runs on a temporary copy just now."""
        return self._private is not None

    def exists(self) -> bool:
        return _inode(self.path) is not None

    def discard(self) -> None:
        """Delete the file that this process has open, unless another has replaced it already."""
        try:
            self._discard()
        except _Unavailable as error:
            raise self._refusal(error) from error

    def wipe(self) -> None:
        """Delete the file with its side files. SQLite keeps deleted rows in all of them."""
        self.close()
        try:
            with self._exclusive():
                self._remove_files()
        except _Unavailable as error:
            raise self._refusal(error) from error

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db, self._private = None, None

    __del__ = close

    def _discard(self) -> None:
        self.close()
        with self._exclusive():
            if _inode(self.path) == self._inode:
                remove(self.path)

    def _connect(self) -> Db:
        inode = _inode(self.path)
        if self._db is not None and inode == self._inode:
            return self._db
        self.close()
        if inode is None:
            self._create()
        self._inode = _inode(self.path)
        with contextlib.ExitStack() as on_failure:
            db = on_failure.enter_context(contextlib.closing(_open(self.path)))
            # In WAL mode this can lose the last update in a power cut, but never corrupts the file.
            db.execute("PRAGMA synchronous = NORMAL")
            _check_version(db)
            on_failure.pop_all()
        self._db = db
        return db

    def _create(self) -> None:
        with self._exclusive():
            if self.exists():
                return
            draft = self.path + ".new"
            self._remove_files()
            with contextlib.closing(_open(draft)) as db:
                db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
                db.executescript(f"BEGIN; {_SCHEMA} COMMIT; PRAGMA journal_mode = WAL;")
            share(draft)  # SQLite gives its side files the same permissions.
            os.replace(draft, self.path)

    def _remove_files(self) -> None:
        for stem in (self.path + ".new", self.path):
            for suffix in ("", "-wal", "-shm", "-journal"):
                remove(stem + suffix)

    def _is_free(self) -> bool:
        with contextlib.suppress(sqlite3.Error), contextlib.closing(self._by_uri("mode=rw")) as db:
            db.execute("BEGIN IMMEDIATE")
            return True
        return False

    def _try_on_empty_tables(self, work: Callable[[Db], object]) -> None:
        """A statement can fail because a table is lost. If it fails here too, it is at fault."""
        try:
            with contextlib.closing(_empty()) as db:
                work(db)
        except sqlite3.Error as error:
            raise self._refusal(error) from error

    def _go_private(self, fault: _Fault) -> None:
        """Change to a temporary database, started from the file where that can be read."""
        self.close()
        try:
            copy = self._copy("mode=ro", check=False) if fault == "busy" else None
            if fault in ("busy", "disk"):
                copy = copy or self._copy("immutable=1", check=True)
            self._db, self._private = copy or _empty(), fault
        except sqlite3.Error as error:
            raise self._refusal(error) from error

    def _copy(self, how: str, *, check: bool) -> Db | None:
        db = _open("")
        with contextlib.suppress(sqlite3.Error), contextlib.closing(self._by_uri(how)) as source:
            source.execute("BEGIN")  # With the snapshot in hand, `backup` has nothing to wait for.
            _check_version(source)
            source.backup(db)
            if not check or db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
                return db
        db.close()
        return None

    def _by_uri(self, how: str) -> Db:
        return _open(f"file:{libraries.urllib.parse.quote(os.fsencode(self.path))}?{how}")

    def _refusal(self, error: Exception) -> NxsError:
        if isinstance(error, _Unavailable):
            return as_refusal(error.reason)
        if _fault(error) == "statement":
            return as_refusal(error)
        remedy = "free some disk space" if _fault(error) == "disk" else "delete that file"
        return NxsError("io", f"cannot use the cache {self.path}: {error}", remedy=remedy)

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[None]:
        lock = FileLock(self.path + ".lock")
        try:
            with self.patience.waiting() as left:
                lock.acquire(left)
            try:
                yield
            finally:
                lock.release()
        except (OSError, LockBusy) as error:
            raise _Unavailable(error) from error


class _Unavailable(Exception):
    """The file cannot be created or deleted."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


def _fault(error: Exception) -> _Fault:
    if isinstance(error, CacheDamage):
        return "damage"
    if isinstance(error, _Unavailable):
        return "disk" if isinstance(error.reason, OSError) else "busy"
    name = (getattr(error, "sqlite_errorname", None) or "").removeprefix("SQLITE_")
    return next((fault for fault, names in _FAULTS.items() if name.startswith(names)), "statement")


def _check_version(db: Db) -> None:
    if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
        raise CacheDamage("written by another version")


def _empty() -> Db:
    db = _open("")
    db.executescript(_SCHEMA)
    return db


@contextlib.contextmanager
def transaction(db: Db, mode: str = "DEFERRED") -> Iterator[None]:
    db.execute(f"BEGIN {mode}")
    with db:
        yield


def _open(name: str) -> Db:
    return sqlite3.connect(
        name,
        timeout=0,  # `use` does the waiting, so that all of it counts against one budget.
        isolation_level=None,
        check_same_thread=False,
        uri=name.startswith("file:"),
    )


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
