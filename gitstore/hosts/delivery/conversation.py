"""What one conversation has been told and is still owed, so that it is told nothing twice.

Each has a small file in the clone's disposable folder. It holds checksums: no key, no text, and
nothing of a prompt or an output.
"""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from gitstore.base.files import read_bytes, remove
from gitstore.base.locking import FileLock
from gitstore.base.permissions import share
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable
from gitstore.memory import MODULE
from gitstore.memory.snapshot import Snapshot

# Nobody holds the lock for longer than it takes to write the file.
_WAIT_SECONDS = 3
_KEPT_SECONDS = 30 * 24 * 3600
_WRITES = "writes"
_MOST_WRITES = 2000


class Conversation:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.noted: set[int] = set(saved.get("noted", ()))
        """What else it has had or was passed over for, and the rules at its start."""
        self.lines: dict[str, str] = dict(saved.get("lines", {}))
        """For each key that it has been told, the version."""
        self.texts: dict[str, str] = dict(saved.get("texts", {}))
        """The same, for those that it has had in full."""
        self.owed: list[str] = [*saved.get("owed", ())]
        """The keys whose texts have had no room yet."""
        self.rounds_of_rules: int = saved.get("rounds_of_rules", 0)
        """How many more prompts may bring rules for which prime had no room."""
        self.began_at: int = saved.get("began_at", 0)
        """In milliseconds. From then on, `noted` has the rules that were there before."""
        self.as_of: str = saved.get("as_of", "")
        """A state of the store from which it lacks no news."""
        self.head: str = saved.get("head", "")
        """The commit for which it was told tied memories, if it was told any."""
        self.failures: dict[str, list[str]] = dict(saved.get("failures", {}))
        """For each command that has not passed since, the ways in which it has failed."""
        self.hints: int = saved.get("hints", 0)
        self.primed: bool = saved.get("primed", False)
        self.is_subagent: bool = saved.get("is_subagent", False)
        self.owed_prime: bool = saved.get("owed_prime", False)
        """The host has dropped prime, and takes it only with a later event."""
        self.emptied_at: float = saved.get("emptied_at", 0)
        """When its context was last emptied, if nothing has happened in it since."""

    def has(self, *parts: object) -> bool:
        return _number(parts) in self.noted

    def note(self, *parts: object) -> None:
        self.noted.add(_number(parts))

    def begin(self, as_of: str, rules: Iterable[tuple[object, ...]]) -> None:
        """`rules` start with their keys and introductions. They will be no news."""
        if not self.began_at:
            self.began_at, self.as_of = time.time_ns() // 10**6, as_of
            self.noted.update(_number(("rule", *rule[:2])) for rule in rules)

    def may_lack_news(self, as_of: str, repo: Repository) -> bool:
        """Another branch may change what a tied memory says, although the store stands still."""
        is_moved = self.head and self.head != repo.ref("HEAD")
        return bool(self.began_at and (self.as_of != as_of or is_moved))

    def lacks_prime(self, host: str) -> bool:
        """Cursor's cloud sends no start, and Cursor does not wait for one."""
        return self.owed_prime or (host == "cursor" and not self.primed)

    def owe_prime(self) -> None:
        self.empty()
        self.owed_prime = True

    def empty(self) -> None:
        vars(self).update(vars(Conversation({"emptied_at": time.time(), "hints": self.hints})))


def checksum(*parts: object) -> str:
    return f"{_number(parts):08x}"


def peek(repo: Repository, name: str) -> Conversation:
    """Without the lock. A file that is damaged or half written reads as a new conversation."""
    try:
        return Conversation(json.loads(read_bytes(path_of(repo, name)) or b"{}"))
    except (ValueError, TypeError, AttributeError):
        return Conversation({})


@contextlib.contextmanager
def editing(repo: Repository, name: str) -> Iterator[Conversation]:
    """Hooks run in parallel, so the block must neither read the store nor run git."""
    with locked(repo, name) as path:
        conversation = peek(repo, name)
        yield conversation
        save(path, {**vars(conversation), "noted": [*conversation.noted]})


@contextlib.contextmanager
def locked(repo: Repository, name: str) -> Iterator[str]:
    path = path_of(repo, name)
    with FileLock(f"{path}.lock", _WAIT_SECONDS):
        yield path


def save(path: str, value: object) -> None:
    """In one step, for those who `peek`. It need not outlast a power cut."""
    with open(f"{path}.new", "wb") as file:
        file.write(json.dumps(value).encode())
    share(file.name)
    os.replace(file.name, path)


def keys_behind(snapshot: Snapshot, names: Iterable[str]) -> list[str]:
    """The keys that have these checksums, in that order. A forgotten one is still found."""
    if not (names := [*names]):
        return []
    query = "SELECT key FROM entities WHERE module = ? AND key NOT NULL"
    rows = snapshot.query(lambda db: db.execute(query, (MODULE,)).fetchall())
    keys = {checksum(key): key for (key,) in rows}
    return [keys[name] for name in dict.fromkeys(names) if name in keys]


def note_writes(repo: Repository, conversation: str, words: Iterable[str]) -> None:
    """The agent has run a command that writes, and any of these words may be the key."""
    now = time.time_ns() // 10**6
    new = [[checksum(word), now, checksum(conversation)] for word in words]
    with locked(repo, _WRITES) as path:
        save(path, [*noted_writes(repo), *new][-_MOST_WRITES:])


def noted_writes(repo: Repository) -> list[tuple[str, int, str]]:
    try:
        return [(a, b, c) for a, b, c in json.loads(read_bytes(path_of(repo, _WRITES)) or b"[]")]
    except (ValueError, TypeError):
        return []


def remove_old(repo: Repository) -> None:
    for entry in os.scandir(disposable(repo, "conversations")):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                remove(entry.path)


def path_of(repo: Repository, name: str) -> str:
    readable = "".join(char for char in name if char.isascii() and char.isalnum())[:40]
    return disposable(repo, "conversations", f"{readable}-{checksum(name)}")


def _number(parts: tuple[object, ...]) -> int:
    return zlib.crc32(ascii(parts).encode())
