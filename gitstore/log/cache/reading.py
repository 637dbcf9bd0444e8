"""The one way to read a cache: bring what is behind up to date, and then query."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from gitstore.base.errors import Warn

from . import views
from .database import Cache, Db, transaction
from .entities import summing_up
from .views import View

T = TypeVar("T")


class Step(NamedTuple):
    """Some tables. `update` gets where to report what it skips, and may find them current."""

    is_current: Callable[[Db], bool]
    update: Callable[[Db, Warn], None]


def step_for(view: View | None) -> list[Step]:
    if view is None:
        return []
    return [
        Step(lambda db: views.is_current(db, view), lambda db, skip: views.catch_up(db, view, skip))
    ]


def caught_up(cache: Cache, steps: Sequence[Step], query: Callable[[Db], T], warn: Warn) -> T:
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
