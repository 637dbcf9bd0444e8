"""Which memories a reader sees. A command takes one snapshot, and reads only from that."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import NamedTuple, TypeVar

from gitstore.base.errors import NxsError
from gitstore.base.userdirs import cache_folder, make_private
from gitstore.git.repository import Repository
from gitstore.log import Db, Entity, Log, View, stored_entity, stored_serial
from gitstore.log.cache.reading import Derived
from gitstore.log.folders import disposable

from . import MODULE
from .review.branch import Trunk, settle_changes, trunk_of

T = TypeVar("T")

_UNFETCHED = (
    "this project reviews its memory, and nothing is approved here because the remote's default "
    "branch is not known; run `nxs sync --pull`"
)


class Scope(Enum):
    LOG = "log"
    """All that has been written, approved or not."""
    TEAM = "team"
    """The log; or under review, the approved records with this clone's pending writes."""
    AGENT = "agent"
    """The team's, and this user's personal memories under the keys that are free."""


class Snapshots:
    """Takes the snapshots of one store, and owns the caches behind them.

    `personal` finds the user's own stores. Without it the store is one of those, and has one scope.
    """

    def __init__(self, log: Log, personal: Callable[[], Iterable[Log]] | None = None) -> None:
        self.log = log
        self._personal = personal
        self._caches: dict[str, Derived] = {}

    def take(self, scope: Scope, *, for_write: bool = False) -> "Snapshot":
        """Joins what has been fetched, reads the approval and finds the personal stores, once.

        A write joins again once it has the lock, and warns only then.
        """
        log = self.log
        log.join_for_read(quietly=for_write)
        if self._personal is None:
            return Snapshot(self, None, {})
        trunk = trunk_of(log.repo)
        settle_changes(log, trunk)
        if scope is Scope.LOG:
            return Snapshot(self, None, {})
        approved = trunk if trunk.is_reviewed else None
        if approved and approved.ref is None:
            log.warn(_UNFETCHED)
        return Snapshot(
            self, approved, self._tips(self._personal()) if scope is Scope.AGENT else {}
        )

    def cache(self, *, reviewed: bool, personal: bool) -> Derived:
        """One with personal memories lies in the user's own cache folder."""
        repo = self.log.repo
        own = cache_folder(repo.common_dir)
        folder = os.path.join(
            own if personal else disposable(repo), "reviewed" if reviewed else "logged"
        )
        if folder not in self._caches:
            if personal:
                with contextlib.suppress(OSError):  # One that cannot be written is a temporary one.
                    make_private(own)
            self._caches[folder] = Derived(folder, self.log.patience, self.log.warn)
        return self._caches[folder]

    def close(self) -> None:
        for cache in self._caches.values():
            cache.close()

    def _tips(self, logs: Iterable[Log]) -> dict[Log, str]:
        tips = {}
        for log in logs:
            try:
                if tip := log.tip():
                    tips[log] = tip
            except NxsError as error:
                self.log.warn(f"the personal store {log.repo.root} is left out: {error.msg} there")
        return tips


class Snapshot(NamedTuple):
    """The sources of one scope, as they were found. An entity's `origin` says which it is from.

    A read joins nothing and looks for no other source. It may write a cache that is behind, and it
    sees a write that has been committed to the log since, such as the command's own.
    """

    owner: Snapshots
    approval: Trunk | None
    personal: Mapping[Log, str]

    @property
    def log(self) -> Log:
        return self.owner.log

    @property
    def repo(self) -> Repository:
        return self.log.repo

    @property
    def under_review(self) -> bool:
        return self.approval is not None

    def of_team(self) -> "Snapshot":
        """The same, narrowed to `Scope.TEAM`."""
        return self._replace(personal={})

    def read(self, view: View | None, query: Callable[[Db], T], *, missing_ok: bool = False) -> T:
        """A clone without a log is refused, unless there is something else to read."""
        log, approved = self.log, self.approval
        if approved is None and not self.personal:
            return log.peek(view, query, missing_ok=missing_ok)
        tip = log.tip()
        if approved is None and tip is None and not missing_ok and log.expected():
            raise log.absent()  # Personal memories must not hide that the team's are missing.
        blobs = [approved.basis] if approved else []
        basis = " ".join([*blobs, *self.personal.values()])
        derived = self.owner.cache(reviewed=self.under_review, personal=bool(self.personal))

        def derive(db: Db) -> None:
            from .overlay import update  # A warm read has no use for it.

            update(derived.cache, db, basis, log, approved, [*self.personal])

        return derived.read(tip, basis, derive, view, query)

    def query(self, query: Callable[[Db], T], *, missing_ok: bool = False) -> T:
        """A `read` of the entities alone."""
        return self.read(None, query, missing_ok=missing_ok)

    def entity(self, key: str, *, missing_ok: bool = False) -> Entity | None:
        return self.query(lambda db: stored_entity(db, MODULE, key), missing_ok=missing_ok)

    def state(self) -> str:
        """It changes whenever a memory does."""
        return f"{self.log.tip()} {self.query(stored_serial)}"

    def unread(self) -> list[str]:
        """A line for each file of the default branch that review has had to skip."""
        if not self.under_review:
            return []
        rows = self.query(lambda db: db.execute("SELECT * FROM unread").fetchall())
        return [problem for (problem,) in rows]

    def count_waiting(self) -> int | None:
        """How many memories wait for review. None where review is off."""
        if not self.under_review:
            return None
        return int(self.query(lambda db: db.execute("SELECT count(*) FROM waiting").fetchone()[0]))
