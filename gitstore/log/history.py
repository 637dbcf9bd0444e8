"""Every op on an entity, from an index in the cache that is built on first use."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from gitstore.base.errors import NxsError, Warn
from gitstore.base.text import comparable
from gitstore.base.times import iso
from gitstore.git.commits import commits_between, is_cut, read_commit
from gitstore.git.trees import Trees

from .cache import facts
from .cache.database import Db
from .cache.entities import stored_keys
from .cache.reading import Tables
from .commit import CUT, read_ops
from .entity import parse_json
from .ops import ERASURE, Op, Target, decode_op, encode_op
from .store import Store
from .withheld import Withheld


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


def ops_by_key(log: Store, module: str, keys: Iterable[str]) -> dict[str, list[Op]]:
    """Each key's ops, newest first."""
    select = "SELECT op FROM ops WHERE module = ? AND key = ? ORDER BY clock DESC, id DESC"

    def query(db: Db) -> dict[str, list[Op]]:
        return {key: [*_decoded(db.execute(select, (module, key)))] for key in keys}

    found = log.peek(None, query, missing_ok=True, also=[_op_index(log)])
    filled = iter(Withheld.withdrawn(log.repo).filled_in([*chain(*found.values())]))
    return {key: [*islice(filled, len(ops))] for key, ops in found.items()}


def newest_ops(log: Store, module: str, wanted: OpFilter) -> list[Op]:
    def query(db: Db) -> list[Op]:
        # No op's clock is behind its time.
        rows = db.execute(
            "SELECT op FROM ops INDEXED BY ops_by_age WHERE module = ? AND clock >= ? "
            "AND substr(id, 1, ?) = ? ORDER BY clock DESC, id DESC",
            (module, wanted.since * 1000, len(wanted.prefix), wanted.prefix),
        )
        with closing(rows):
            return [*islice(filter(wanted.takes, _decoded(rows)), wanted.limit)]

    return Withheld.withdrawn(log.repo).filled_in(log.peek(None, query, also=[_op_index(log)]))


def erasures_of(log: Store, ops: Iterable[Op]) -> list[tuple[Op, Op]]:
    """The ops that have erased any of these everywhere, each with its target."""
    targets = {Target.of(op).record: op for op in ops if op.erased}
    found = ops_by_key(log, ERASURE, targets) if targets else {}
    return [(erasure, targets[record]) for record in found for erasure in found[record]]


def erased_everywhere(log: Store, module: str) -> list[Op]:
    """The module's ops that have lost values in every clone."""
    records = log.peek(None, lambda db: stored_keys(db, ERASURE), missing_ok=True)
    targets = {target for target in map(Target.named_by, records) if target.module == module}
    past = ops_by_key(log, module, {target.key for target in targets}) if targets else {}
    return [op for ops in past.values() for op in ops if Target.of(op) in targets]


def _decoded(rows: Iterable[tuple[bytes]]) -> Iterator[Op]:
    return (decode_op(parse_json(op)) for (op,) in rows)


def _op_index(log: Store) -> Tables:
    def is_current(db: Db) -> bool:
        return facts.indexed_tip(db) == (facts.mirrored_tip(db) or "")

    return Tables(is_current, lambda db, skip: _index(db, log.trees(), log.warn, skip))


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
