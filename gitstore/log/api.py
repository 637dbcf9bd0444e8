"""The log as modules use it: a read or a write first joins what a plain `git fetch` has brought.

A warm read must not load what touches git objects, so those parts are behind doors.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from gitstore.base.errors import NxsError, Warn, as_refusal
from gitstore.base.locking import LockBusy
from gitstore.git.repository import Repository

from . import folders
from .arrivals import has_work
from .cache.database import Db
from .cache.entities import stored_entity
from .cache.views import View
from .entity import Entity
from .store import Policy, Store

if TYPE_CHECKING:
    from .ops import Op
    from .transaction import Transaction

T = TypeVar("T")


class Log(Store):
    """`find_agent` tells which agent host this process works for. It gets `agent`, which a caller
    sets where it knows better than the environment. `first_use` may fetch a log for a clone that
    has never had one."""

    def __init__(
        self,
        repo: Repository,
        *,
        warn: Warn,
        policy_for: Callable[[Log], Policy],
        find_agent: Callable[[str | None], str | None],
        first_use: Callable[[Repository], None] = lambda repo: None,
        **options: Any,
    ) -> None:
        super().__init__(repo, warn=warn, **options)
        self.agent: str | None = None
        self._policy_for = policy_for
        self._find_agent = find_agent
        self._first_use = first_use
        self._has_had_log = False
        if folders.strays(repo):
            self._carry_over()

    @property
    def policy(self) -> Policy:
        return self._policy_for(self)

    def host(self) -> str | None:
        return self._find_agent(self.agent)

    def beside(self, repo: Repository) -> Log:
        """The log of another repository, for the same user."""
        return Log(
            repo,
            warn=self.warn,
            policy_for=self._policy_for,
            find_agent=lambda given: self.host(),
        )

    def read(self, view: View | None, query: Callable[[Db], T], *, missing_ok: bool = False) -> T:
        """`join_for_read`, and then `peek`."""
        self.join_for_read()
        return self.peek(view, query, missing_ok=missing_ok)

    def query(self, query: Callable[[Db], T], *, missing_ok: bool = False) -> T:
        """A `read` of the entities alone."""
        return self.read(None, query, missing_ok=missing_ok)

    def catch_up(self, view: View | None = None) -> None:
        """The effects of a `read`, and its refusal where there is no log."""
        self.read(view, lambda db: None)

    def entity(self, module: str, key: str) -> Entity | None:
        """A `read` of one entity."""
        return self.query(lambda db: stored_entity(db, module, key))

    def history(self, module: str, keys: Collection[str]) -> dict[str, list[Op]]:
        """A `read` of each key's ops, newest first. The first in a clone reads every commit."""
        from .history import ops_by_key

        self.join_for_read()
        return ops_by_key(self, module, keys)

    @contextmanager
    def write(
        self,
        then: Callable[[], object] | None = None,
        *,
        allow_secret: bool = False,
        own: bool = True,
    ) -> Iterator[Transaction]:
        """All of the block's ops become one durable commit; an exception writes nothing.

        The block runs under the lock, after `join_fetched`. `then` runs afterwards under the
        same lock, for files that are derived from the state. A write that nobody here has chosen
        is not the clone's `own`, and so under review does not count as pending.
        """
        from .committing import committing, tidying

        if self.tip() is None:
            self.join_for_read(quietly=True)
        if self.tip() is None and not self.expected():
            self.catch_up()  # Refuses, unless a log has been fetched.
        writer, is_outermost = self.writer, not self.is_locked
        with tidying(self), self.locked():
            if is_outermost:
                self.join_fetched()
            with committing(self, writer, allow_secret=allow_secret, own=own) as tx:
                tx.agent = self.host()
                yield tx
            if then is not None:
                then()

    def withhold(self) -> None:
        """After a write that takes texts back: rebuild the unsent commits without them.

        Takes the lock. A failure is a warning, since a sync does the same before it pushes.
        """
        from .sync.withholding import withhold_withdrawn

        what = "its text is still in the log's unsent history"
        with self.afterwards(what, "`nxs sync` takes it out before it pushes"):
            withhold_withdrawn(self)

    def start(self) -> None:
        """Where there is no log, create an empty one. Takes the lock."""
        from .committing import start

        start(self)

    def start_from(self, other: Log, clock: int) -> None:
        """Where there is no log, copy another as it was at that clock. Takes the lock."""
        from .committing import start_from

        start_from(self, other, clock)

    def clock(self) -> int:
        from .commit import read_commit_state

        return read_commit_state(self.trees(), self.tip()).clock or 0

    def join_for_read(self, *, quietly: bool = False) -> None:
        """`join_fetched`, unless this thread holds the lock."""
        if not self.is_locked:
            self.join_fetched(quietly=quietly)
            if not self._has_had_log:
                self._fetch_first()

    def _fetch_first(self) -> None:
        """A clone that has lost its log has kept a trace of it, and needs a repair."""
        self._has_had_log = self.tip() is not None or os.path.exists(
            folders.kept(self.repo, "own-commits")
        )
        if not self._has_had_log:
            self._first_use(self.repo)

    def join_fetched(self, *, quietly: bool = False) -> None:
        """Also finishes a killed erasure. May take the lock and commit; a failure is a warning."""
        if has_work(self, quietly=quietly):
            from .sync.joining import join_fetched

            join_fetched(self, quietly=quietly)

    def _carry_over(self) -> None:
        try:
            with self.locked(briefly=True):
                folders.carry_over(self.repo)
        except (NxsError, OSError) as error:
            again = "try again" if isinstance(error, LockBusy) else "run nxs once with write access"
            self.warn(
                f"what an earlier nxs has kept in {folders.disposable(self.repo)} is not read "
                f"until it has been moved ({as_refusal(error).cause}); {again}"
            )
