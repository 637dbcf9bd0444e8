"""What one conversation has been told, so that it is told nothing twice.

Each has a small file in the clone's disposable folder. It holds checksums, and never a prompt.
"""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from typing import Any

from gitstore.base.files import read_bytes, remove
from gitstore.base.locking import FileLock
from gitstore.base.permissions import share
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable

_WAIT_SECONDS = 0.5
_KEPT_SECONDS = 30 * 24 * 3600


class Conversation:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.told: set[int] = set(saved.get("told", ()))
        """Checksums of what it has got or was passed over for, and of the rules at its start."""
        self.begun: bool = saved.get("begun", False)
        """Whether `told` has the rules that were there before it began."""
        self.rules_as_of: str = saved.get("rules_as_of", "")
        """A state of the store from which it lacks no rule."""
        self.primed: bool = saved.get("primed", False)
        self.owed_prime: bool = saved.get("owed_prime", False)
        """The host has dropped prime, and takes it only with a later event."""
        self.had_task: bool = saved.get("had_task", False)
        self.emptied_at: float = saved.get("emptied_at", 0)
        """When its context was last emptied, if nothing has happened in it since."""

    def has(self, *parts: object) -> bool:
        return _checksum(parts) in self.told

    def note(self, *parts: object) -> None:
        self.told.add(_checksum(parts))

    def empty(self) -> None:
        vars(self).update(vars(Conversation({"emptied_at": time.time()})))


def peek(repo: Repository, name: str) -> Conversation:
    """Without the lock. A file that is damaged or half written reads as a new conversation."""
    try:
        return Conversation(json.loads(read_bytes(_path(repo, name)) or b"{}"))
    except (ValueError, TypeError, AttributeError):
        return Conversation({})


@contextlib.contextmanager
def editing(repo: Repository, name: str) -> Iterator[Conversation]:
    """Two hosts may run one event's hook at once. The second sees what the first has told."""
    path = _path(repo, name)
    with FileLock(f"{path}.lock", _WAIT_SECONDS):
        conversation = peek(repo, name)
        yield conversation
        with open(path, "wb") as file:
            file.write(json.dumps({**vars(conversation), "told": [*conversation.told]}).encode())
        share(path)


def remove_old(repo: Repository) -> None:
    for entry in os.scandir(_folder(repo)):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                remove(entry.path)


def _folder(repo: Repository) -> str:
    return disposable(repo, "conversations")


def _path(repo: Repository, name: str) -> str:
    readable = "".join(char for char in name if char.isascii() and char.isalnum())[:40]
    return os.path.join(_folder(repo), f"{readable}-{_checksum((name,)):08x}")


def _checksum(parts: tuple[object, ...]) -> int:
    return zlib.crc32(ascii(parts).encode())
