"""The one way to read a cache: bring what is behind up to date, and then query."""

import _thread
from collections.abc import Callable, Sequence
from typing import TypeVar

from gitstore.base.errors import Warn
from gitstore.base.locking import Patience

from . import views
from .database import Cache, Db, transaction
from .entities import summing_up
from .facts import derived_from
from .views import View

T = TypeVar("T")


class Tables:
    """Some tables. `update` gets where to report what it skips, and may find them current."""

    def __init__(
        self, is_current: Callable[[Db], bool], update: Callable[[Db, Warn], None]
    ) -> None:
        self.is_current = is_current
        self.update = update


def tables_of(view: View | None) -> list[Tables]:
    if view is None:
        return []
    return [
        Tables(
            lambda db: views.is_current(db, view), lambda db, skip: views.catch_up(db, view, skip)
        )
    ]


def caught_up(cache: Cache, steps: Sequence[Tables], query: Callable[[Db], T], warn: Warn) -> T:
    """Each step builds on those before it. A warm read takes no lock."""

    def work(db: Db) -> T:
        with transaction(db):
            if all(step.is_current(db) for step in steps):
                return query(db)
        with summing_up(warn) as skip, transaction(db, "IMMEDIATE"):
            for step in steps:
                step.update(db, skip)
        with transaction(db):
            return query(db)

    return cache.use(work)


class Derived:
    """A second cache, whose entities a module works out from the log and a basis of its own."""

    def __init__(self, folder: str, patience: Patience, warn: Warn) -> None:
        self.cache = Cache(folder, patience)
        self._warn = warn
        self._threads = _thread.RLock()

    def read(
        self,
        tip: str | None,
        basis: str,
        derive: Callable[[Db], None],
        view: View | None,
        query: Callable[[Db], T],
    ) -> T:
        """Where it was made from another `tip` or `basis`, `derive` runs first."""

        def is_current(db: Db) -> bool:
            built = derived_from(db)
            return built is not None and (built.basis, built.tip) == (basis, tip or "")

        steps = [Tables(is_current, lambda db, skip: derive(db)), *tables_of(view)]
        with self._threads:
            return caught_up(self.cache, steps, query, self._warn)

    def close(self) -> None:
        with self._threads:
            self.cache.close()
