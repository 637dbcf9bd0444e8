"""Which process is the master's wait. A newer one takes over from the older."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator

from gitstore.base import files
from gitstore.base.errors import NxsError
from gitstore.base.locking import FileLock
from gitstore.pair.record.store import PairStore


@contextlib.contextmanager
def take_over(store: PairStore) -> Iterator[Callable[[], bool]]:
    """Become the wait, which owns wait.pid. The yielded function tells whether it still is."""
    token = f"{os.getpid()}-{os.urandom(4).hex()}"
    # The system drops this lock with its holder, so a killed wait is never taken for alive.
    lock = _lock(store, token)
    try:
        with lock:
            with store.lock:
                if (earlier := _owner(store)) and not is_waiting(store):
                    files.remove(_lock(store, earlier).path)
                store.write("wait.pid", token.replace("-", "\n") + "\n")
            yield lambda: _owner(store) == token
    finally:
        with store.lock:
            if _owner(store) == token:
                files.remove(store.path / "wait.pid")
            files.remove(lock.path)


def is_waiting(store: PairStore) -> bool:
    with store.lock:
        if not (token := _owner(store)):
            return False
        try:
            with _lock(store, token, timeout=0):
                return False
        except NxsError:
            return True


def _owner(store: PairStore) -> str:
    token = "-".join(store.text("wait.pid").split())
    return token if re.fullmatch(r"\d+-[0-9a-f]+", token) else ""


def _lock(store: PairStore, token: str, timeout: float = 10) -> FileLock:
    return FileLock(store.path / f".wait-{token}.lock", timeout)
