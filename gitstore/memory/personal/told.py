"""What an agent is told: the team's memories, and the user's own under the keys that are free.

Both are in one cache, so that one budget and one ranking hold for all. It is in the user's cache
folder, and exists only for a user who has personal memories.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from gitstore.base.errors import NxsError
from gitstore.base.userdirs import cache_folder, make_private
from gitstore.log import Db, Log, View, stored_entity
from gitstore.memory import MODULE
from gitstore.memory.record import memory_of
from gitstore.memory.review.branch import approval
from gitstore.memory.review.served import Served

from .stores import Stores

if TYPE_CHECKING:
    from gitstore.log import Changes, Derived

T = TypeVar("T")


class Told(Served):
    def __init__(self, log: Log, stores: Stores) -> None:
        super().__init__(log)
        self._stores = stores
        self._caches: dict[bool, Derived] = {}

    def read(self, view: View | None, query: Callable[[Db], T]) -> T:
        tips = self._tips()
        if not tips:
            return super().read(view, query)
        approved = approval(self.repo)
        if approved is None and self.log.tip() is None and self.log.expected():
            self.log.catch_up()  # Personal memories must not hide that the team's are missing.

        def derive(db: Db, changes: Changes) -> None:
            from .overlay import update  # A warm read has no use for it.

            update(db, changes, self, approved, [*tips])

        basis = " ".join([self.basis(approved), *tips.values()])
        return self._cache(approved is not None).read(basis, derive, view, query)

    def personal_among(self, keys: Iterable[str]) -> list[str]:
        """Also in a clone that has yet to get the team's log."""
        logs = self._tips()
        own = [key for key in keys if any(memory_of(log.entity(MODULE, key)) for log in logs)]
        if not own or (self.log.tip() is None and not self.under_review()):
            return own
        read = super().read(None, lambda db: [stored_entity(db, MODULE, key) for key in own])
        return [key for key, teams in zip(own, read, strict=True) if not memory_of(teams)]

    def close(self) -> None:
        super().close()
        for cache in self._caches.values():
            cache.close()

    def _tips(self) -> dict[Log, str]:
        tips = {}
        for log in self._stores.existing():
            try:
                if tip := log.tip():
                    tips[log] = tip
            except NxsError as error:
                self.log.warn(f"the personal store {log.repo.root} is left out: {error.msg} there")
        return tips

    def _cache(self, reviewed: bool) -> Derived:
        if reviewed not in self._caches:
            from gitstore.log import Derived

            folder = cache_folder(self.repo.common_dir)
            with contextlib.suppress(OSError):  # A cache that cannot be written is a temporary one.
                make_private(folder)
            inner = os.path.join(folder, "approved" if reviewed else "logged")
            self._caches[reviewed] = Derived(self.log, inner, MODULE, own_ops=reviewed)
        return self._caches[reviewed]
