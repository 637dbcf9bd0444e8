"""The list of `nxm tidy`, with the evidence that a person needs to settle each entry."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from gitstore.base.diff import unified
from gitstore.base.files import read_bytes
from gitstore.base.text import counted
from gitstore.git.repository import Repository
from gitstore.memory.checkout.staleness import Stale, StalePath
from gitstore.memory.conflicts import Dispute, Version
from gitstore.memory.record import Memory
from gitstore.memory.tidy.chore import KINDS, Chore, register_name

from . import marks

_MOST_SHOWN = 100
_LARGEST_FILE = 200_000
_MOST_DIFF_LINES = 60
_LONGEST_LINE = 2000


class Side(NamedTuple):
    """One of the texts that are shown side by side. Without `runs`, `instead` says why."""

    label: str
    runs: list[marks.MarkedText]
    instead: str = ""


class Case(NamedTuple):
    """`diff` is what has happened to the code."""

    chore: Chore
    rows: list[list[Side]]
    diff: str = ""


class Concern(NamedTuple):
    """`keys` and `size` are of all entries of one kind; `cases` only the first of them."""

    name: str
    title: str
    why: str
    keys: set[str]
    size: int
    cases: list[Case]


def concerns(
    repo: Repository,
    chores: Sequence[Chore],
    memories: Mapping[str, Memory],
    ties: Mapping[str, Any],
) -> Iterator[Concern]:
    for kind, group in groupby(chores, lambda chore: chore.kind):
        all_ = [*group]
        keys = {key for chore in all_ for key in chore.keys}
        cases = [_case(repo, chore, memories, ties) for chore in all_[:_MOST_SHOWN]]
        yield Concern(kind, *KINDS[kind], keys, len(all_), cases)


def _case(
    repo: Repository, chore: Chore, memories: Mapping[str, Memory], ties: Mapping[str, Any]
) -> Case:
    if chore.disputes:
        return Case(chore, [row for dispute in chore.disputes for row in _disputed(dispute)])
    # Another process may have forgotten one since the list was made.
    about = [memories[key] for key in chore.keys if key in memories]
    texts = [[marks.MarkedText("", memory.body)] for memory in about]
    if chore.kind == "duplicate" and len(about) == 2 and _is_variant(*about):
        texts = [*marks.sides(about[0].body, about[1].body)]
    labels = (f"{m.label}, by {m.author}, {m.updated[:10]}" for m in about)
    diff = _changes(repo, chore.stale, ties.get(chore.keys[0], {})) if chore.stale else ""
    return Case(chore, [[*map(Side, labels, texts)]], diff)


def _is_variant(one: Memory, other: Memory) -> bool:
    """In a text that is worded anew, nearly everything would be marked."""
    ours, theirs = set(one.body.split()), set(other.body.split())
    return 2 * len(ours & theirs) > len(ours | theirs)


def _disputed(dispute: Dispute) -> Iterator[list[Side]]:
    name = register_name(dispute.register)

    def side(state: str, version: Version, runs: list[marks.MarkedText]) -> Side:
        label = f"{version.author}'s {name}, {version.time[:16].replace('T', ' ')}: {state}"
        return Side(label, runs, "The memory is forgotten." if name == "text" else "None.")

    for rival in dispute.rivals:
        lost, won = marks.sides(marks.as_text(rival.value), marks.as_text(dispute.winner.value))
        yield [side("in force", dispute.winner, won), side("overruled", rival, lost)]


def _changes(repo: Repository, stale: Stale, recorded: Mapping[str, str]) -> str:
    paths = (path for path in stale.paths if path.path in recorded)
    return "\n".join(line for path in paths for line in _change(repo, path, recorded[path.path]))


def _change(repo: Repository, path: StalePath, recorded: str) -> Iterator[str]:
    """The commits that changed it, and for a small text file the start of the change itself."""
    yield f"@@ {path.path} has {path.state}"
    yield from (f" {commit['commit'][:10]} {commit['subject']}" for commit in path.commits[:5])
    file = os.path.join(repo.root, path.now or "")
    if not os.path.isfile(file) or os.path.islink(file) or os.stat(file).st_size >= _LARGEST_FILE:
        return
    was = repo.offline("cat-file", "--end-of-options", "blob", recorded, check=False)
    texts = was.out, read_bytes(file) or b""
    if was.code or len(was.out) >= _LARGEST_FILE or b"\0" in b"".join(texts):
        return
    old, new = (text.decode(errors="replace").splitlines() for text in texts)
    lines = [*unified(old, new, context=2)]
    for line in lines[:_MOST_DIFF_LINES]:
        yield line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} […]"
    if len(lines) > _MOST_DIFF_LINES:
        yield f"@@ and {counted(len(lines) - _MOST_DIFF_LINES, 'more line')}"
