"""Where reads of memory come from: the log, or under review the approved records."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from gitstore.log import Db, Entity, Log, View
from gitstore.memory import MODULE

from .branch import Approval, approval

if TYPE_CHECKING:
    from gitstore.log import Changes, Derived

T = TypeVar("T")

_UNFETCHED = (
    "this project reviews its memory, and nothing is approved here because the remote's default "
    "branch is not known; fetch it, then run `git remote set-head REMOTE --auto`"
)


class Served:
    """Under review, the entities are the approved records with this clone's pending writes."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.repo = log.repo

    def under_review(self) -> bool:
        return approval(self.repo) is not None

    def read(self, view: View | None, query: Callable[[Db], T]) -> T:
        """As `Log.read`."""
        approved = approval(self.repo)
        if approved is None:
            return self.log.read(view, query)
        return self._read(approved, view, query)

    def query(self, query: Callable[[Db], T]) -> T:
        return self.read(None, query)

    def personal_among(self, keys: Iterable[str]) -> list[str]:
        """Those under which a personal memory is read."""
        return []

    def count_waiting(self) -> int | None:
        """How many memories wait for review. None where review is off."""
        approved = approval(self.repo)
        if approved is None:
            return None
        count = "SELECT count(*) FROM waiting"
        return self._read(approved, None, lambda db: int(db.execute(count).fetchone()[0]))

    def close(self) -> None:
        if "_derived" in vars(self):
            self._derived.close()

    def _read(self, approved: Approval, view: View | None, query: Callable[[Db], T]) -> T:
        def derive(db: Db, changes: Changes) -> None:
            from gitstore.log import put_derived

            for key, entity in self.changed(db, changes, approved):
                put_derived(db, MODULE, key, entity)

        return self._derived.read(self.basis(approved), derive, view, query)

    def basis(self, approved: Approval | None) -> str:
        """What reads depend on beside the log. Warns where nothing can be approved."""
        if approved and approved.ref is None:
            self.log.warn(_UNFETCHED)
        return f"{approved.records} {approved.document}" if approved else ""

    def changed(
        self, db: Db, changes: Changes, approved: Approval | None
    ) -> Iterable[tuple[str, Entity | None]]:
        """For a derived cache: what is to be read under each key that may have changed."""
        if approved is None:
            return ((key, changes.entity(key)) for key in changes.keys)
        from .overlay import update  # A warm read has no use for it.

        return update(db, changes, self.log, approved)

    @cached_property
    def _derived(self) -> Derived:
        from gitstore.log import Derived

        folder = os.path.join(self.repo.private_dir, "approved")
        return Derived(self.log, folder, MODULE, own_ops=True)
