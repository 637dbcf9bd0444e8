"""Objects from a running `git cat-file`, one by one or many at a time."""

import contextlib
import itertools
import subprocess
import weakref
from collections.abc import Iterable, Iterator

from .objects import object_id
from .repository import OFFLINE, Repository
from .run import environment, not_started
from .trees import Entry, Trees, is_file

# Mapped packs count as memory. Replacements are for the user's history, and pygit2 knows none.
_COMMAND = (
    *("git", "-c", "core.packedGitWindowSize=1m", "-c", "core.packedGitLimit=16m"),
    *("-c", "core.deltaBaseCacheLimit=8m", "--no-replace-objects", "cat-file", "--batch"),
)
# Twice as many ids fit into the smallest pipe, so that asking never waits for git.
_ASKED_AT_ONCE = 30
_WORTH_A_PROCESS = 300

Changes = Iterable[tuple[str, Entry | None]]


class CatFile:
    """Answers come in the order of the questions. The process ends with this object."""

    def __init__(self, repo: Repository) -> None:
        try:
            process = subprocess.Popen(
                _COMMAND,
                cwd=repo.root,
                env=environment({**repo.env, **OFFLINE}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except FileNotFoundError as error:
            raise not_started(error) from None
        self._hash_name = repo.hash_name
        assert process.stdin and process.stdout
        self._questions, self._answers = process.stdin, process.stdout
        self.close = weakref.finalize(self, _stop, process)

    def ask(self, oids: Iterable[str]) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._questions.write("".join(f"{oid}\n" for oid in oids).encode())
            self._questions.flush()

    def answer(self) -> bytes | None:
        """None for an object that is missing or damaged, after which no more may be asked."""
        header = self._answers.readline().decode().split()
        if len(header) != 3:
            return None
        oid, kind, size = header
        data: bytes = self._answers.read(int(size))
        # Git hands over whatever it finds under an id.
        sound = self._answers.read(1) == b"\n" and object_id(self._hash_name, kind, data) == oid
        return data if sound else None


def contents(trees: Trees, changes: Changes) -> Iterator[tuple[str, bytes | None]]:
    """A diff with each entry's `Trees.content`. Git unpacks a long one while the caller works."""
    rest, in_memory = iter(changes), trees.objects.published
    yield from _one_by_one(trees, itertools.islice(rest, _WORTH_A_PROCESS))
    if not (following := [*itertools.islice(rest, _ASKED_AT_ONCE)]):
        return
    with contextlib.closing(CatFile(trees.objects.repo)) as git:
        asked: list[tuple[str, Entry | None]] = []
        while asked or following:
            git.ask(e.oid for _, e in following if e and is_file(e) and e.oid not in in_memory)
            for at, (path, entry) in enumerate(asked):
                if entry is None or not is_file(entry) or entry.oid in in_memory:
                    yield path, entry and trees.content(entry)
                elif (data := git.answer()) is not None:
                    yield path, data
                else:  # Whether the object or the process is at fault shows here.
                    yield from _one_by_one(trees, itertools.chain(asked[at:], following, rest))
                    return
            asked, following = following, [*itertools.islice(rest, _ASKED_AT_ONCE)]


def _one_by_one(trees: Trees, changes: Changes) -> Iterator[tuple[str, bytes | None]]:
    return ((path, entry and trees.content(entry)) for path, entry in changes)


def _stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), process:
        process.kill()
