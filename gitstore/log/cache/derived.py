"""A second cache, whose entities a module works out from the log and from a basis of its own.

Views and queries run on it as they do on the log's own cache.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from gitstore.log.entity import Entity, encode
from gitstore.log.ops import ErasedBy, Op
from gitstore.log.store import Log

from . import views
from .database import Cache, CacheDamage, Db, transaction
from .entities import entity_row, put_rows
from .facts import derived_from, set_derived_from
from .views import View

if TYPE_CHECKING:
    from gitstore.git.trees import Trees


T = TypeVar("T")


class Changes(NamedTuple):
    """What has happened in one module since the cache was last brought up to date."""

    fresh: bool
    """The cache is empty, and everything counts as changed."""
    new_basis: bool
    keys: set[str]
    own_ops: list[Op]
    """Those that this clone has written."""
    entity: Callable[[str], Entity | None]
    """As the log has it now."""
    erased: Callable[[], list[ErasedBy]]
    """All that has ever been erased everywhere. When that changes, the cache starts afresh."""


class Derived:
    """The cache lies in `folder`. Only with `own_ops` do its changes list those."""

    def __init__(self, log: Log, folder: str, module: str, *, own_ops: bool) -> None:
        self._log = log
        self._own_ops = own_ops
        self._module = module
        self._cache = Cache(folder, log.patience)
        self._threads = threading.RLock()

    def read(
        self,
        basis: str,
        derive: Callable[[Db, Changes], None],
        view: View | None,
        query: Callable[[Db], T],
    ) -> T:
        """As `Log.read`, but a clone without a log is no refusal.

        Where the log has moved or `basis` differs, `derive` runs first and calls `put_derived`.
        """

        def work(db: Db) -> T:
            with transaction(db):
                current = derived_from(db)[:2] == [basis, tip or ""]
                if current and (view is None or views.is_current(db, view)):
                    return query(db)
            with transaction(db, "IMMEDIATE"):
                self._update(db, basis, derive)
                if view is not None:
                    views.catch_up(db, view, self._log.warn)
            with transaction(db):
                return query(db)

        self._log.join_for_read()
        tip = self._log.tip()
        with self._threads:
            return self._cache.use(work)

    def close(self) -> None:
        with self._threads:
            self._cache.close()

    def _update(self, db: Db, basis: str, derive: Callable[[Db, Changes], None]) -> None:
        from gitstore.log import own
        from gitstore.log.commit import read_snapshot
        from gitstore.log.erase.model import erasers, generation_of
        from gitstore.log.refs import LOG
        from gitstore.log.state import load, path_of

        # Not through the log's methods: a writer holds their lock while it waits for ours.
        tip, trees = self._log.repo.ref(LOG), self._log.trees()
        before = derived_from(db)
        if before[:2] == [basis, tip or ""]:
            return
        old_basis, old_tip, counted = before or ("", "", "0")
        state = read_snapshot(trees, tip).state
        written = own.commits(self._log.repo) if self._own_ops else []
        generation = generation_of(trees, state)
        has_erasure = bool(before) and generation != self._generation_at(trees, old_tip)
        if has_erasure and not self._cache.is_private():
            # It may hold a text that has been erased since, and SQLite keeps what it deletes.
            raise CacheDamage("an erasure has come")

        def erased() -> list[ErasedBy]:
            return erasers(trees, generation, self._module)

        def entity(key: str) -> Entity | None:
            path = path_of(self._module, key)
            return load(trees, path, trees.find(state, path))

        keys = self._changed_keys(trees, old_tip, state)
        ops = self._ops(trees, written[int(counted) :] if len(written) >= int(counted) else written)
        new_basis = has_erasure or basis != old_basis
        derive(db, Changes(not before, new_basis, keys, ops, entity, erased))
        set_derived_from(db, [basis, tip or "", str(len(written))])

    def _generation_at(self, trees: Trees, old_tip: str) -> str | None:
        from gitstore.git.objects import MissingObject
        from gitstore.log.erase.model import generation_at

        try:
            return generation_at(trees, old_tip or None)
        except MissingObject:
            raise CacheDamage("the commit that it was derived from is gone") from None

    def _changed_keys(self, trees: Trees, old_tip: str, state: str | None) -> set[str]:
        from gitstore.git.objects import MissingObject
        from gitstore.log.commit import read_snapshot
        from gitstore.log.state import load, module_of

        try:
            old = read_snapshot(trees, old_tip or None).state
            changed = [
                each for each in trees.diff(old, state) if module_of(each[0]) == self._module
            ]
            found = (
                load(trees, path, entry) or load(trees, path, trees.find(old, path))
                for path, entry in changed
            )
            return {entity.key for entity in found if entity}
        except MissingObject:
            if not old_tip:
                raise
            raise CacheDamage("the commit that it was derived from is gone") from None

    def _ops(self, trees: Trees, commits: list[str]) -> list[Op]:
        from gitstore.git.objects import MissingObject
        from gitstore.log.commit import ops_in

        ops: list[Op] = []
        for commit in commits:
            try:
                ops += (_kept(op) for op in ops_in(trees, [commit]) if op.module == self._module)
            except MissingObject:
                continue  # Its write failed, and git has collected it.
        return ops


def _kept(op: Op) -> Op:
    """Anyone can erase a value, so the null in its place is not what this clone has written."""
    return op._replace(set={n: v for n, v in op.set.items() if n not in (op.erased or ())})


def put_derived(db: Db, module: str, key: str, entity: Entity | None) -> None:
    data = encode(entity) if entity else None
    path = f"{module}/{key}"
    held = db.execute("SELECT data FROM entities WHERE path = ?", (path,)).fetchone()
    if data != (held[0] if held else None):
        put_rows(db, [entity_row(path, module, key, entity, data)])
