"""What in the store needs a person, each with its evidence and the command that settles it."""

import os
from collections.abc import Iterator, Sequence
from shlex import quote
from typing import NamedTuple

from gitstore.base.diff import unified
from gitstore.base.files import read_bytes
from gitstore.base.jsonform import json_line
from gitstore.git.repository import Repository
from gitstore.log import Db
from gitstore.memory import view
from gitstore.memory.checkout.staleness import StalePath
from gitstore.memory.reads import Reads
from gitstore.memory.record import Memory
from gitstore.memory.registers import UNSORTED
from gitstore.memory.retrieval import index, likeness
from gitstore.memory.snapshot import Snapshot

MOST_SHOWN = 50
_LARGEST_FILE = 200_000


class Case(NamedTuple):
    keys: list[str]
    what: str
    diff: str
    commands: list[str]


class Concern(NamedTuple):
    """`keys` are all that it concerns; `cases` only the first of them."""

    name: str
    title: str
    why: str
    keys: list[str]
    cases: list[Case]


def concerns(snapshot: Snapshot, store: Reads, memories: Sequence[Memory]) -> list[Concern]:
    unsorted = [m for m in memories if m.category == UNSORTED]
    bare = [m for m in memories if m.introduction is None]
    found = [
        _concern(
            "conflict", "Conflicts", "Two edits did not see each other.", [*_conflicts(store)]
        ),
        _concern(
            "review", "Waiting for review", "No merge has approved these yet.", _waiting(store)
        ),
        _concern(
            "stale", "Stale", "The code that they describe has changed.", [*_stale(snapshot, store)]
        ),
        _repeats(snapshot, memories),
        _concern(
            "no introduction",
            "No introduction",
            "A session start shows nothing of what they say.",
            [_to_classify(m, m.body[:200], "--introduction 'LINE'") for m in bare],
        ),
        _concern(
            "unsorted",
            "Unsorted",
            "They are the last to get room at a session start.",
            [_to_classify(m, m.introduction or "", "--category SLUG") for m in unsorted],
        ),
    ]
    return [concern for concern in found if concern.keys]


def _concern(name: str, title: str, why: str, cases: list[Case]) -> Concern:
    keys = dict.fromkeys(key for case in cases for key in case.keys)
    return Concern(name, title, why, [*keys], cases[:MOST_SHOWN])


def _conflicts(store: Reads) -> Iterator[Case]:
    for conflict in store.conflicts():
        resolve = f"nxm resolve {quote(conflict.key)}"
        for dispute in conflict.registers:
            winner = dispute.winner
            for rival in dispute.rivals:
                what = f"{dispute.register}: {winner.author}'s (+) overruled {rival.author}'s (−)"
                commands = [resolve, f"{resolve} --keep {quote(rival.op)}"]
                yield Case([conflict.key], what, _diff(rival.value, winner.value), commands)


def _waiting(store: Reads) -> list[Case]:
    return [
        Case([w.key], f"{w.change} by {', '.join(w.authors)}", w.diff, ["nxm doc --publish"])
        for w in store.review()
    ]


def _stale(snapshot: Snapshot, store: Reads) -> Iterator[Case]:
    recorded = snapshot.read(view.VIEW, lambda db: view.extra(db, "about"))
    for number, stale in enumerate(store.stale()):
        paths = stale.paths if number < MOST_SHOWN else []
        diff = "\n".join(_change(snapshot.repo, p, recorded[stale.key][p.path]) for p in paths)
        commands = [f"nxm {verb} {quote(stale.key)}" for verb in ("edit", "confirm")]
        yield Case([stale.key], stale.reason, diff.strip("\n"), commands)


def _change(repo: Repository, path: StalePath, recorded: str) -> str:
    """The commits that changed it, and for a small text file the change itself."""
    lines = [f" {commit['commit'][:10]} {commit['subject']}" for commit in path.commits[:5]]
    file = os.path.join(repo.root, path.now or "")
    if os.path.isfile(file) and not os.path.islink(file) and os.stat(file).st_size < _LARGEST_FILE:
        was = repo.offline("cat-file", "--end-of-options", "blob", recorded, check=False)
        texts = was.out, read_bytes(file) or b""
        if not was.code and len(was.out) < _LARGEST_FILE and b"\0" not in b"".join(texts):
            lines.append(_diff(*(text.decode(errors="replace") for text in texts)))
    return "\n".join(lines)


def _repeats(snapshot: Snapshot, memories: Sequence[Memory]) -> Concern:
    def query(db: Db) -> list[tuple[str, ...]]:
        bodies = {memory.key: memory.body for memory in memories}
        firsts = (
            (key, next(likeness.repeated(db, key, body, bodies.get), None))
            for key, body in bodies.items()
        )
        return [*dict.fromkeys(tuple(sorted((key, other))) for key, other in firsts if other)]

    by_key = {memory.key: memory for memory in memories}
    pairs = index.read(snapshot, query) if index.is_available() else []
    cases = [
        Case(
            [a, b],
            "say nearly the same",
            _diff(by_key[a].body, by_key[b].body) if number < MOST_SHOWN else "",
            [_command("forget", by_key[key]) for key in (a, b)],
        )
        for number, (a, b) in enumerate(pair for pair in pairs if by_key.keys() >= {*pair})
    ]
    return _concern("near-duplicate", "Near-duplicates", "Keep one of each pair.", cases)


def _to_classify(memory: Memory, what: str, option: str) -> Case:
    return Case([memory.key], what, "", [f"{_command('classify', memory)} {option}"])


def _command(verb: str, memory: Memory) -> str:
    return f"nxm {verb} {quote(memory.key)}{' --personal' if memory.personal else ''}"


def _diff(old: object, new: object) -> str:
    def lines(value: object) -> list[str]:
        text = value if isinstance(value, str) else json_line(value)
        return [] if value is None else text.splitlines()

    return "\n".join(unified(lines(old), lines(new), context=2))
