"""One clone's log as the rooms below use it: its ref, its lock, its objects and its cache."""

from __future__ import annotations

import _thread
import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeVar

from gitstore.base import libraries
from gitstore.base.errors import REPAIR, NxsError, Warn, as_refusal
from gitstore.base.locking import FileLock, Patience
from gitstore.git.repository import Repository

from .cache import facts
from .cache.database import Cache, Db
from .cache.facts import Facts
from .cache.reading import Tables, caught_up, tables_of
from .cache.views import View
from .folders import disposable
from .refs import LOG

if TYPE_CHECKING:
    from gitstore.git.commits import Identity
    from gitstore.git.database import ObjectDatabase
    from gitstore.git.trees import Trees

    from .ops import Op

T = TypeVar("T")

_PAGE_CACHE_KB = 4_000


class Policy(Protocol):
    """What the log leaves to those who know the modules. Each call comes under the lock."""

    def withdrawn(self, unsent: list[Op]) -> list[Op]:
        """Those of the ops, oldest first, that must not leave whole; each with what must stay."""

    def after_withholding(self, ops: list[Op]) -> None:
        """These are out of the log now. Files that were derived from it may still have them."""

    def after_join(self, *, is_first: bool) -> None:
        """May write. `is_first`: the clone has had no log before."""

    def after_refusal(self) -> None:
        """The default remote does not take the log from this clone."""

    def reads_default_branch(self) -> bool:
        """Whether reads follow it, so that to fetch the memory means to fetch that too."""

    def settle_changes(self) -> None:
        """Takes the lock, and may write what the default branch has brought."""

    def clear_files(self, lost: list[Op], *, asked: bool) -> list[str]:
        """Clears other files of the values that ops have lost.

        Unless this command has `asked` for the erasure, it returns lines on where they still are.
        """


class Store:
    """Threads may share it, and no method joins or uses the network.

    `noted` names the modules whose writes leave a git note on the checked-out commit.
    `expected` says whether the project uses nxs, so that a write may start this clone's log.
    `patience` is the most seconds that all reads of one command wait for other processes, and
    `lock_timeout` the most that one write does.
    """

    def __init__(
        self,
        repo: Repository,
        *,
        warn: Warn,
        actor: str | None = None,
        noted: Collection[str] = (),
        expected: Callable[[], bool] = lambda: True,
        patience: float = 1.0,
    ) -> None:
        self.repo = repo
        self.warn = warn
        self.noted = noted
        self.expected = expected
        self.lock_timeout = 300.0
        self.patience = Patience(patience)
        self.cache = Cache(disposable(repo), self.patience)
        self._threads = _thread.RLock()
        self.facts = Facts(self.cache, self._threads)
        self._actor = actor
        self._lock = FileLock(disposable(repo, "lock"), warn=warn)
        self._holder: int | None = None
        self._page_cache_kb = _PAGE_CACHE_KB

    @property
    def policy(self) -> Policy:
        raise NotImplementedError

    def peek(
        self,
        view: View | None,
        query: Callable[[Db], T],
        *,
        missing_ok: bool = False,
        also: Sequence[Tables] = (),
    ) -> T:
        """Run `query` on one state of the cache, in which `view` matches the ref.

        That writes the cache where it is behind. `query` runs again if the cache turns out to be
        damaged. Without a log it is refused, or with `missing_ok` it runs on empty tables.
        """
        with self._threads:
            tip = self.tip()
            if tip is None and not (missing_ok or self.is_locked):
                raise self.absent()
            return caught_up(self.cache, [*self._tables(tip, view), *also], query, self.warn)

    def refresh(self, ops: int = 0, view: View | None = None, trees: Trees | None = None) -> None:
        """Bring the cache to the ref, and `view` with it. `trees` have just published it.

        A large write fills its indexes in random order, and so gets room in memory for its `ops`.
        """
        self._page_cache_kb = max(_PAGE_CACHE_KB, ops)
        with self._threads:
            caught_up(self.cache, self._tables(self.tip(), view, trees), lambda db: None, self.warn)

    def _tables(
        self, tip: str | None, view: View | None, trees: Trees | None = None
    ) -> list[Tables]:
        """The entities at `tip`, and the view of them."""

        def update(db: Db, skip: Warn) -> None:
            db.execute(f"PRAGMA cache_size = -{self._page_cache_kb}")
            # Read again: while this process waited, another may have gone further.
            if (newest := self.repo.ref(LOG)) and newest != facts.mirrored_tip(db):
                from .cache.mirror import mirror  # A warm read opens no git object.

                mirror(db, trees or self.objects.trees_to_read(), newest, view, self.warn, skip)

        return [Tables(lambda db: facts.mirrored_tip(db) == tip, update), *tables_of(view)]

    def tip(self) -> str | None:
        """Where the log stands. None only where this clone has never had one."""
        tip = self.repo.ref(LOG)
        if tip is None and self.cache.exists() and self.facts.last_tip():
            tip = self.repo.ref(LOG)  # Another process may have started the log just now.
            if tip is None:
                raise NxsError("corrupt", f"{LOG} is gone, though this clone had it", remedy=REPAIR)
        return tip

    def absent(self) -> NxsError:
        """The refusal for a clone without a log."""
        if self.expected():
            cause = "this clone has not fetched the project's memory yet"
        else:
            cause = "this repository has no nxs store"
            if parent := self._superproject():
                remedy = f"it is a submodule, so use its parent's with `-C {parent}`"
                return NxsError("no_workspace", cause, remedy=f"{remedy}, or run `nxs init`")
        return NxsError("no_workspace", cause, remedy="run `nxs init`")

    def _superproject(self) -> str | None:
        """The nearest one that has a store."""
        repo = self.repo
        while root := repo.git("rev-parse", "--show-superproject-working-tree", check=False).text:
            if (repo := Repository.discover(root)).ref(LOG):
                return libraries.shlex.quote(root)
        return None

    @contextlib.contextmanager
    def locked(self, *, briefly: bool = False) -> Iterator[None]:
        """The one lock over every move of our refs and every write of derived files.

        `briefly`: wait as a read does. While a thread waits here, the others can still read.
        """
        waiting = self.patience.waiting() if briefly else contextlib.nullcontext(self.lock_timeout)
        with waiting as seconds:
            self._lock.acquire(seconds)
        outer, self._holder = self._holder, _thread.get_ident()
        try:
            with self._threads:
                yield
        finally:
            self._holder = outer
            self._lock.release()

    @property
    def is_locked(self) -> bool:
        """Whether the calling thread has the lock."""
        return self._holder == _thread.get_ident()

    @contextlib.contextmanager
    def afterwards(self, what: str, remedy: str) -> Iterator[None]:
        """For work that follows a durable change: its failure must not report that as lost."""
        try:
            yield
        except (NxsError, OSError) as error:
            self.warn(f"the change is saved, but {what} ({as_refusal(error).msg}); {remedy}")

    def trees(self) -> Trees:
        return self.objects.trees()

    def close(self) -> None:
        """Release the cache and the repository. The next call opens them again."""
        with self._threads:
            self.cache.close()
            self.__dict__.pop("objects", None)

    @cached_property
    def objects(self) -> ObjectDatabase:
        from gitstore.git.database import ObjectDatabase

        return ObjectDatabase(self.repo)

    @cached_property
    def writer(self) -> Identity:
        return self.present_writer()

    def present_writer(self) -> Identity:
        """In a long-lived process, git's identity may have changed since `writer` was read."""
        from .writer import find_writer

        return find_writer(self.repo, self._actor)
