"""Runs a query on the cache, after bringing that up to the ref where it is behind."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from gitstore.base.errors import Warn
from gitstore.git.repository import Repository
from gitstore.log.refs import LOG

from . import views
from .database import Cache, Db, transaction
from .entities import summing_up
from .facts import mirrored_tip
from .views import View

if TYPE_CHECKING:
    from gitstore.git.trees import Trees

T = TypeVar("T")

_PAGE_CACHE_KB = 4_000


class Reader:
    def __init__(self, repo: Repository, cache: Cache, warn: Warn) -> None:
        self._repo = repo
        self._cache = cache
        self._warn = warn
        self._page_cache_kb = _PAGE_CACHE_KB

    def make_room(self, ops: int) -> None:
        """A large write fills the indexes in random order. Readers stay small instead."""
        self._page_cache_kb = max(_PAGE_CACHE_KB, ops)

    def read(
        self,
        tip: str | None,
        view: View | None,
        query: Callable[[Db], T],
        trees: Callable[[], Trees],
    ) -> T:
        """`trees` is called only where the entities are behind: a warm read opens no object."""

        def work(db: Db) -> T:
            with transaction(db):
                if mirrored_tip(db) == tip and (view is None or views.is_current(db, view)):
                    return query(db)
            self._update(db, view, trees)
            with transaction(db):
                return query(db)

        return self._cache.use(work)

    def _update(self, db: Db, view: View | None, trees: Callable[[], Trees]) -> None:
        db.execute(f"PRAGMA cache_size = -{self._page_cache_kb}")
        with summing_up(self._warn) as skip, transaction(db, "IMMEDIATE"):
            # Read again: while this process waited, another may have gone further.
            if (newest := self._repo.ref(LOG)) and newest != mirrored_tip(db):
                from .mirror import mirror

                mirror(db, trees(), newest, view, self._warn, skip)
            if view is not None:
                views.catch_up(db, view, skip)
