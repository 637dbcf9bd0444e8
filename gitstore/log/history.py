"""Every op on an entity, from an index in the cache that is built on first use."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gitstore.base.errors import REPAIR, NxsError, Warn
from gitstore.base.text import comparable
from gitstore.base.times import iso
from gitstore.git.commits import commits_between, is_cut, read_commit
from gitstore.git.trees import Trees

from .cache import facts
from .cache.database import Db, transaction
from .cache.entities import summing_up
from .commit import CUT, read_ops
from .entity import parse_json
from .ops import Op, decode_op, encode_op


def ops_by_key(
    db: Db, trees: Callable[[], Trees], module: str, keys: Iterable[str], warn: Warn
) -> dict[str, list[Op]]:
    """Each key's ops, newest first."""
    with _indexed(db, trees, warn):
        select = "SELECT op FROM ops WHERE module = ? AND key = ? ORDER BY clock DESC, id DESC"
        return {
            key: [decode_op(parse_json(op)) for (op,) in db.execute(select, (module, key))]
            for key in keys
        }


def newest_ops(
    db: Db, trees: Callable[[], Trees], module: str, pick: OpFilter, warn: Warn
) -> list[Op]:
    with _indexed(db, trees, warn):
        # No op's clock is behind its time.
        rows = db.execute(
            "SELECT op FROM ops INDEXED BY ops_by_age WHERE module = ? AND clock >= ? "
            "AND substr(id, 1, ?) = ? ORDER BY clock DESC, id DESC",
            (module, pick.since * 1000, len(pick.prefix), pick.prefix),
        )
        ops = (decode_op(parse_json(op)) for (op,) in rows)
        found = [*itertools.islice(filter(pick.takes, ops), pick.limit)]
        rows.close()
        return found


def originals(trees: Trees, tip: str | None, cached: Sequence[Op]) -> list[Op]:
    """The ops as git holds them."""

    def name(op: Op) -> tuple[object, ...]:
        return op.id, op.module, op.key, op.verb == "recover"

    def distance(commit: tuple[int, str]) -> int:
        at = bisect.bisect(seconds, commit[0])
        return min(abs(commit[0] - each) for each in seconds[max(at - 1, 0) : at + 1])

    if not cached:
        return []
    listed = trees.objects.repo.offline("rev-list", "--timestamp", tip, "--").text if tip else ""
    seconds, wanted = sorted(op.clock // 1000 for op in cached), {*map(name, cached)}
    found: dict[tuple[object, ...], Op] = {}
    # A commit is dated by the log's clock, so the search starts at the ops' own.
    dated = [(int(time), oid) for time, oid in map(str.split, listed.splitlines())]
    for _, oid in sorted(dated, key=distance):
        ops = read_ops(trees, read_commit(trees.objects, oid))[0]
        found |= {name(op): op for op in ops if name(op) in wanted}
        if len(found) == len(wanted):
            return [found[name(op)] for op in cached]
    lost = next(op for op in cached if name(op) not in found)
    raise NxsError("corrupt", f"the cache has an op {lost.id} that the log lacks", remedy=REPAIR)


@contextmanager
def _indexed(db: Db, trees: Callable[[], Trees], warn: Warn) -> Iterator[None]:
    tip = facts.mirrored_tip(db)
    if tip and tip == facts.indexed_tip(db):
        yield
        return
    db.commit()  # Out of the read's snapshot: indexing writes.
    with summing_up(warn) as skip, transaction(db, "IMMEDIATE"):
        _index(db, trees(), warn, skip)
        yield


def _index(db: Db, trees: Trees, warn: Warn, skip: Warn) -> None:
    repo = trees.objects.repo
    db.execute(
        "CREATE TABLE IF NOT EXISTS ops (module TEXT, key TEXT, clock INTEGER, id TEXT, op BLOB, "
        "PRIMARY KEY (module, key, clock, id))"
    )
    db.execute("CREATE INDEX IF NOT EXISTS ops_by_age ON ops (module, clock, id)")
    tip, indexed = facts.mirrored_tip(db), facts.indexed_tip(db)
    if tip is None or tip == indexed:
        return
    if indexed is None:
        db.execute("DELETE FROM ops")
    try:
        commits = commits_between(repo, [indexed] if indexed else [], tip)
    except NxsError:  # The indexed commit is gone; if the tip is at fault, this fails again.
        commits = commits_between(repo, [], tip)
    for oid in commits:
        ops, skipped = read_ops(trees, read_commit(trees.objects, oid))
        if skipped:
            skip(f"skipped {skipped} malformed op(s) in log commit {oid[:12]}")
        # An op that a repair made up from the state gives way to the real one.
        for clause, made_up in (("REPLACE", False), ("IGNORE", True)):
            db.executemany(
                f"INSERT OR {clause} INTO ops VALUES (?, ?, ?, ?, ?)",
                (
                    (op.module, op.key, op.clock, op.id, encode_op(op))
                    for op in ops
                    if (op.verb == "recover") == made_up
                ),
            )
    if is_cut(repo, tip):
        warn(CUT)
    else:
        facts.set_indexed_tip(db, tip)


class OpFilter(NamedTuple):
    """The newest ops that fit all of these. `prefix` is the start of an op's id."""

    since: int = 0
    author: str | None = None
    agent: bool = False
    prefix: str = ""
    limit: int | None = None

    def takes(self, op: Op) -> bool:
        return (
            bool(op.set)
            and (not self.since or op.time >= iso(self.since))
            and (self.author is None or _same_name(op.author, self.author))
            and (not self.agent or op.agent is not None)
        )


def _same_name(one: str, other: str) -> bool:
    return comparable(one.strip()) == comparable(other.strip())
