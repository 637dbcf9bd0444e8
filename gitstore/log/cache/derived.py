"""A second cache, whose entities a module works out from the log and from a basis of its own.

Views and queries run on it as they do on the log's own cache.
"""

import threading
from collections.abc import Callable
from typing import TypeVar

from gitstore.base.errors import Warn
from gitstore.base.locking import Patience

from .database import Cache, Db
from .facts import derived_from
from .reading import Step, caught_up, step_for
from .views import View

T = TypeVar("T")


class Derived:
    def __init__(self, folder: str, patience: Patience, warn: Warn) -> None:
        self.cache = Cache(folder, patience)
        self._warn = warn
        self._threads = threading.RLock()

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

        steps = [Step(is_current, lambda db, skip: derive(db)), *step_for(view)]
        with self._threads:
            return caught_up(self.cache, steps, query, self._warn)

    def close(self) -> None:
        with self._threads:
            self.cache.close()
