"""What has happened in the log since a derived cache was last brought up to date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gitstore.git.objects import MissingObject
from gitstore.git.trees import Trees
from gitstore.log import own, state
from gitstore.log.commit import generation_of, ops_in, read_commit_state, records_in
from gitstore.log.entity import Entity, encode
from gitstore.log.ops import Op, Target
from gitstore.log.refs import LOG

from .database import Cache, CacheDamage, Db
from .entities import entity_row, put_rows
from .facts import Sources, derived_from, set_derived_from


class ErasedBy(NamedTuple):
    """A value that an op has lost in every clone, and who erased it."""

    key: str
    op: str
    register: str
    author: str


class Changes(NamedTuple):
    """Those of one module, with the log's state as it is now."""

    fresh: bool
    """The cache is empty, and everything counts as changed."""
    earlier_basis: str | None
    """None where it is fresh, or an erasure has come."""
    keys: set[str]
    own_ops: list[Op]
    """Those that this clone has written."""
    module: str
    trees: Trees
    tree: str | None

    def entity(self, key: str) -> Entity | None:
        return state.entity_in(self.trees, self.tree, self.module, key)

    def erased(self) -> list[ErasedBy]:
        """All that has ever been erased everywhere."""
        found = []
        for record in records_in(self.trees, generation_of(self.trees, self.tree)):
            module, key, op = Target.named_by(record.key)
            if module == self.module:
                for name in record.registers:
                    write = record.winner(name)
                    found.append(ErasedBy(key, op, name, write.author if write else "someone"))
        return found

    def put(self, db: Db, key: str, entity: Entity | None) -> None:
        """What is now to be read under a key."""
        data, path = encode(entity) if entity else None, f"{self.module}/{key}"
        held = db.execute("SELECT data, origin FROM entities WHERE path = ?", (path,)).fetchone()
        if (held or (None, "")) != (data, entity.origin if entity else ""):
            put_rows(db, [entity_row(path, self.module, key, entity, data)])


@contextmanager
def changes_for(
    cache: Cache, db: Db, trees: Trees, module: str, basis: str, *, own_ops: bool
) -> Iterator[Changes]:
    """After the block, the cache counts as current. Only with `own_ops` are those listed.

    It asks git and not the log, since a writer holds the log's lock while it waits for this cache.
    """
    repo, built = trees.objects.repo, derived_from(db)
    before, tip = built or Sources("", "", 0), repo.ref(LOG)
    tree = read_commit_state(trees, tip).state
    try:
        old = read_commit_state(trees, before.tip or None).state
        keys = _changed_keys(trees, module, old, tree)
        has_erasure = bool(built) and generation_of(trees, old) != generation_of(trees, tree)
    except MissingObject:
        if not before.tip:
            raise
        raise CacheDamage("the commit that it was derived from is gone") from None
    if has_erasure and not cache.is_private():
        # It may hold a text that has been erased since, and SQLite keeps what it deletes.
        raise CacheDamage("an erasure has come")
    written = own.commits(repo) if own_ops else []
    ops = _ops(trees, module, written[before.own :] if len(written) >= before.own else written)
    earlier = None if has_erasure or not built else before.basis
    yield Changes(not built, earlier, keys, ops, module, trees, tree)
    set_derived_from(db, Sources(basis, tip or "", len(written)))


def _changed_keys(trees: Trees, module: str, old: str | None, new: str | None) -> set[str]:
    found = (
        state.load(trees, path, entry) or state.load(trees, path, trees.find(old, path))
        for path, entry in trees.diff(old, new)
        if state.module_of(path) == module
    )
    return {entity.key for entity in found if entity}


def _ops(trees: Trees, module: str, commits: list[str]) -> list[Op]:
    """Anyone can erase a value, so the null in its place is not what this clone has written."""
    ops: list[Op] = []
    for commit in commits:
        with suppress(MissingObject):  # Its write failed, and git has collected it.
            ops += [op for op in ops_in(trees, [commit]) if op.module == module]
    return [
        op._replace(set={n: v for n, v in op.set.items() if n not in (op.erased or ())})
        for op in ops
    ]
