"""What a commit of the log holds: meta.json, the state and ops.json."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base.errors import REPAIR, NxsError
from gitstore.git.commits import Commit, Identity, add_commit, read_commit
from gitstore.git.trees import FOLDER, Entry, Trees, folder_of

from .entity import MAX_CLOCK, Entity, canonical, parse_json
from .ops import ERASURE, Op, decode_ops, encode_ops
from .state import load

FORMAT = 2
"""The highest that this release reads. A store is in format 1 until it records an erasure."""
CUT = "a shallow fetch has cut the log's history; `nxs sync` brings the rest"


class NotALog(NxsError):
    def __init__(self, oid: str) -> None:
        super().__init__("corrupt", f"commit {oid[:12]} is not part of an nxs log", remedy=REPAIR)


class CommitState(NamedTuple):
    """What one commit says of the whole store. `clock` is None where meta.json is unreadable."""

    state: str | None
    clock: int | None


EMPTY = CommitState(None, 0)


def read_commit_state(trees: Trees, oid: str | None) -> CommitState:
    if oid is None:
        return EMPTY
    root = trees.entries(read_commit(trees.objects, oid).tree)
    if root and not root.keys() & {"meta.json", "state"}:
        raise NotALog(oid)
    try:
        meta = parse_json(trees.content(root["meta.json"]))
        version, clock = meta["format"], meta.get("clock")
    except (ValueError, KeyError, TypeError):
        version, clock = FORMAT, None
    if isinstance(version, int | float) and version > FORMAT:
        raise NxsError(
            "unsupported",
            f"the log is in format {version} and this nxs reads format {FORMAT}",
            remedy="upgrade nxs-git. Nothing was written",
        )
    sound = type(clock) is int and 0 <= clock < MAX_CLOCK // 2
    return CommitState(folder_of(root.get("state")), clock if sound else None)


def add_log_commit(
    trees: Trees,
    state: str | None,
    clock: int,
    *,
    parents: Sequence[str],
    subject: str,
    by: Identity,
    ops: Sequence[Op] = (),
) -> str:
    version = FORMAT if folder_of(trees.find(state, ERASURE)) else 1
    root = {"meta.json": trees.file(canonical({"clock": clock, "format": version}) + b"\n")}
    if ops:
        root["ops.json"] = trees.file(encode_ops(ops))
    if state:
        root["state"] = Entry(FOLDER, state)
    # Dated by the log's clock: git's history walks assume that no commit predates its parents.
    return add_commit(trees.objects, trees.store(root), parents, subject, by, clock // 1000)


def read_ops(trees: Trees, commit: Commit) -> tuple[list[Op], int]:
    """A commit's well-formed ops, and how many others it has."""
    entry = trees.entries(commit.tree).get("ops.json")
    return decode_ops(trees.content(entry)) if entry else ([], 0)


def ops_file(trees: Trees, oid: str) -> bytes:
    entry = trees.entries(read_commit(trees.objects, oid).tree).get("ops.json")
    return trees.content(entry) if entry else b""


def code_of(trees: Trees, commit: Commit) -> str | None:
    """The code commit that a log commit was written on, without decoding a large import."""
    entry = trees.entries(commit.tree).get("ops.json")
    found = re.search(rb'"code":"([0-9a-f]+)"', trees.content(entry)) if entry else None
    return found[1].decode() if found else None


def ops_in(trees: Trees, commits: Sequence[str]) -> Iterator[Op]:
    for oid in commits:
        yield from read_ops(trees, read_commit(trees.objects, oid))[0]


def generation_of(trees: Trees, tree: str | None) -> str | None:
    """What tells a state's generation from every other. None: nothing was ever erased."""
    return folder_of(trees.find(tree, ERASURE))


def generation_at(trees: Trees, commit: str | None) -> str | None:
    return generation_of(trees, read_commit_state(trees, commit).state)


def records_in(trees: Trees, generation: str | None, beyond: str | None = None) -> list[Entity]:
    """A generation's records, apart from those that it shares with `beyond`."""
    changed = trees.diff(beyond, generation, f"{ERASURE}/")
    return [record for path, entry in changed if (record := load(trees, path, entry))]
