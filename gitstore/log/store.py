"""The log as modules use it: `read` through the cache, `write` under the lock.

A cached read imports nothing that touches git objects, hence the imports inside methods.
"""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from gitstore.base.errors import REPAIR, NxsError, Warn, as_refusal
from gitstore.base.locking import LockBusy, Patience
from gitstore.git.repository import Repository

from .cache import entities as stored
from .cache.database import Cache, Db
from .cache.facts import Memos
from .cache.reading import Reader
from .cache.views import View
from .entity import Entity
from .lock import LogLock
from .refs import LOG, NOTES, TRACKING, Fetched, journal_path
from .sync.arrivals import arrivals, is_ours_already, not_joined

if TYPE_CHECKING:
    from gitstore.git.commits import Identity
    from gitstore.git.database import ObjectDatabase
    from gitstore.git.trees import Trees

    from .history import OpFilter
    from .notes import Notes
    from .ops import Op
    from .policy import Policy
    from .transaction import Transaction

T = TypeVar("T")

_UNJOINED = "this clone has not fetched the team's memory yet; run `nxs sync`"


class Log:
    """One clone's log. Threads may share it, and no method uses the network.

    `noted` names the modules whose writes leave a git note on the checked-out commit.
    `expected` says whether the project uses nxs, so that a write may start this clone's log.
    `patience` is the most seconds that all reads of one command wait for other processes, and
    `lock_timeout` the most that one write does. `agent` names the host that is writing, where the
    caller knows better than the environment.
    """

    def __init__(
        self,
        repo: Repository,
        *,
        warn: Warn,
        policy_for: Callable[[Log], Policy],
        actor: str | None = None,
        noted: Collection[str] = (),
        expected: Callable[[], bool] = lambda: True,
        patience: float = 1.0,
    ) -> None:
        self.repo = repo
        self.warn = warn
        self.expected = expected
        self.lock_timeout = 300.0
        self.agent: str | None = None
        self.policy_for = policy_for
        self.patience = Patience(patience)
        self.cache = Cache(repo.private_dir, self.patience)
        self._threads = threading.RLock()
        self.memos = Memos(self.cache, self._threads)
        self._noted = noted
        self._actor = actor
        self._lock = LogLock(repo.private_dir, self._threads, warn)
        self._not_joining: set[int] = set()
        self._reader = Reader(repo, self.cache, warn)

    def read(self, view: View | None, query: Callable[[Db], T], *, missing_ok: bool = False) -> T:
        """Run `query` on one snapshot of the cache, in which `view` matches the ref.

        A read is not free of effects. It first calls `join_fetched`, which may take the lock and
        commit a merge, and it writes the cache where that is behind. `query` runs again if the
        cache turns out to be damaged. Without a log a read is refused, or with `missing_ok` it
        runs on empty tables.
        """
        self.join_for_read()
        with self._threads:
            tip = self.tip()
            if tip is None and not (missing_ok or self._lock.held):
                raise self.absent()
            return self._reader.read(tip, view, query, self.trees_to_read)

    def query(self, query: Callable[[Db], T], *, missing_ok: bool = False) -> T:
        """A `read` of the entities alone."""
        return self.read(None, query, missing_ok=missing_ok)

    def catch_up(self, view: View | None = None) -> None:
        """The effects of a `read`, and its refusal where there is no log."""
        self.read(view, lambda db: None)

    def entity(self, module: str, key: str) -> Entity | None:
        """A `read` of one entity."""
        return self.query(lambda db: stored.stored_entity(db, module, key))

    def modules_in_use(self, names: Iterable[str]) -> list[str]:
        """A `read` of which of these modules have ever been written to."""
        return self.query(lambda db: [name for name in names if stored.holds_module(db, name)])

    def problems(self) -> list[str]:
        """A `read` of what peers wrote that the views read so far had to skip."""
        return self.query(stored.problems)

    def history(self, module: str, keys: Collection[str]) -> dict[str, list[Op]]:
        """A `read` of each key's ops, newest first. The first in a clone reads every commit."""
        from .history import ops_by_key
        from .withheld import Withheld

        found = self.query(
            lambda db: ops_by_key(db, self.trees, module, keys, self.warn), missing_ok=True
        )
        filled = iter(Withheld.withdrawn(self.repo).filled_in([*chain(*found.values())]))
        return {key: [*islice(filled, len(ops))] for key, ops in found.items()}

    def newest(self, module: str, pick: OpFilter) -> list[Op]:
        """As `history`, for the ops that are picked on any key."""
        from .history import newest_ops
        from .withheld import Withheld

        found = self.query(lambda db: newest_ops(db, self.trees, module, pick, self.warn))
        return Withheld.withdrawn(self.repo).filled_in(found)

    def withheld(self) -> Container[tuple[str, str, str]]:
        """The module, key and id of each op that has values which only this clone has."""
        from .withheld import Withheld

        return Withheld.withdrawn(self.repo).ops()

    def held_back(self, module: str, key: str) -> list[Op]:
        """The writes that may repeat an erased text, newest first, with the values in question."""
        from .withheld import Withheld

        ops = Withheld.suspected(self.repo).ops().values()
        found = (op for op in ops if (op.module, op.key) == (module, key))
        return sorted(found, key=lambda op: op.stamp, reverse=True)

    def hold_back(self, op: Op) -> str:
        """Keep an op out of the log, and return the words for that. Takes the lock."""
        from .erase.screening import held_back
        from .withheld import Withheld

        place = Withheld.suspected(self.repo)
        with self.locked():
            earlier = (each for each in self.held_back(op.module, op.key) if each.set == op.set)
            place.add([op := next(earlier, op)])
        return held_back(op, place)

    def erasures(self, ops: Iterable[Op]) -> list[tuple[Op, Op]]:
        """A `read` of the ops that have erased any of these everywhere, each with its target."""
        from .erase.model import Target
        from .ops import ERASURE

        targets = {Target.of(op).record: op for op in ops if op.erased}
        found = self.history(ERASURE, targets) if targets else {}
        return [(erasure, targets[record]) for record in found for erasure in found[record]]

    def erased_everywhere(self, module: str) -> list[Op]:
        """A `read` of the module's ops that have lost values in every clone."""
        from .erase.model import Target
        from .ops import ERASURE

        records = self.query(lambda db: stored.stored_keys(db, ERASURE), missing_ok=True)
        targets = {target for target in map(Target.named_by, records) if target.module == module}
        past = self.history(module, {target.key for target in targets}) if targets else {}
        return [op for ops in past.values() for op in ops if Target.of(op) in targets]

    @contextlib.contextmanager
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
        from gitstore.git.database import clutter, collect_if_due

        from .transaction import Transaction

        if self.tip() is None and not self.expected():
            self.catch_up()  # Refuses, unless a log has been fetched.
        writer, outermost, before = self.writer, not self._lock.held, clutter(self.repo)
        with self.locked():
            if outermost:
                self.join_fetched()
            tx = Transaction(self.trees(), self.tip(), writer, allow_secret)
            tx.agent = self.host()
            yield tx
            self._reader.make_room(len(tx.ops))
            if tx.ops:
                self._publish(tx, is_own=own)
                if tx.parent is None and self.repo.git("remote").out:
                    self.memos.mark_started_alone()
                    self.warn(_UNJOINED)
            if then is not None:
                then()
        if outermost and clutter(self.repo) > before:
            with self.afterwards("git could not tidy up", "run `git gc`"):
                collect_if_due(self.repo)

    def start(self) -> None:
        """Create an empty log where there is none. Takes the lock."""
        from .transaction import Transaction

        with self.locked():
            if self.tip():
                return
            tx = Transaction(self.trees(), None, self.writer)
            tx.subject = "start the log"
            self._publish(tx)

    def start_from(self, other: Log, clock: int) -> None:
        """Where there is no log, take another local one as it was at that time. Takes the lock."""
        from .commit import read_snapshot

        with self.locked():
            commits = other.repo.git("rev-list", "--first-parent", LOG, "--").text.split()
            trees = other.trees()
            then = (oid for oid in commits if (read_snapshot(trees, oid).clock or 0) <= clock)
            if self.tip() is None and (commit := next(then, None)):
                revisions = f"{commit}\n".encode()
                pack = other.repo.git("pack-objects", "-q", "--revs", "--stdout", stdin=revisions)
                self.repo.git("index-pack", "--stdin", stdin=pack.out)
                self.trees().objects.publish(LOG, None, commit, "copy")

    def clock(self) -> int:
        from .commit import read_snapshot

        return read_snapshot(self.trees(), self.tip()).clock or 0

    def join_fetched(self, *, quietly: bool = False) -> None:
        """Join what a plain `git fetch` has brought, under the lock. A failure is a warning."""
        warn: Warn = (lambda text: None) if quietly else self.warn
        self.finish_erasure()
        for fetched in arrivals(self.repo, self.memos, warn):
            try:
                with self.locked(briefly=True):
                    if is_ours_already(self.repo, fetched, self.trees_to_read):
                        self.memos.mark_joined(fetched.oid)
                    elif not self.memos.is_joined(fetched.oid):
                        self._admit(fetched)
                        self.join(fetched)
            except (NxsError, OSError) as error:
                warn(not_joined(fetched, as_refusal(error).msg))

    def join_for_read(self) -> None:
        """`join_fetched`, unless this thread holds the lock or reads `without_joining`."""
        if not self._lock.held and threading.get_ident() not in self._not_joining:
            self.join_fetched()

    def join(self, fetched: Fetched) -> None:
        """Join a log or notes that have been admitted. Takes the lock, and may commit."""
        from .sync.joining import join

        with self.locked():
            is_first = self.tip() is None
            join(self, fetched)
            if fetched.ref != NOTES:
                with self.afterwards("not all that it brought was followed up", "sync again"):
                    self.policy.after_join(is_first=is_first)

    def finish_erasure(self) -> None:
        """Carry on where a killed erasure stopped. Takes the lock. A failure is a warning."""
        if os.path.exists(journal_path(self.repo)):
            from .erase.cleanup import finish

            try:
                with self.locked(briefly=True):
                    finish(self)
            except LockBusy:
                return  # Whoever has the lock is at it, or has just done it.
            except (NxsError, OSError) as error:
                self.warn(f"an erasure is unfinished in this clone: {as_refusal(error).msg}")

    def locked(self, *, briefly: bool = False) -> contextlib.AbstractContextManager[None]:
        """The one lock over every move of our refs and every write of derived files.

        `briefly`: wait as a read does. While a thread waits here, the others can still read.
        """
        waiting = self.patience.waiting() if briefly else contextlib.nullcontext(self.lock_timeout)
        return self._lock.holding(waiting)

    @contextlib.contextmanager
    def afterwards(self, what: str, remedy: str) -> Iterator[None]:
        """For work that follows a durable change: its failure must not report that as lost.

        Its reads join nothing, so that they do not queue for the lock behind the next writer.
        """
        try:
            with self.without_joining():
                yield
        except (NxsError, OSError) as error:
            self.warn(f"the change is saved, but {what} ({as_refusal(error).msg}); {remedy}")

    @contextlib.contextmanager
    def without_joining(self) -> Iterator[None]:
        """The block's reads, in this thread, do not look for what has been fetched."""
        entered = {threading.get_ident()} - self._not_joining
        self._not_joining.update(entered)
        try:
            yield
        finally:
            self._not_joining.difference_update(entered)

    def tip(self) -> str | None:
        """Where the log stands, without joining. None only where this clone has never had one."""
        tip = self.repo.ref(LOG)
        if tip is None and self.cache.exists() and self.memos.last_tip():
            tip = self.repo.ref(LOG)  # Another process may have started the log just now.
            if tip is None:
                raise NxsError("corrupt", f"{LOG} is gone, though this clone had it", remedy=REPAIR)
        return tip

    def host(self) -> str | None:
        """The agent host that this process works for, if that is known."""
        from .writer import find_agent

        return find_agent(self.agent)

    def is_own(self, op: Op) -> bool:
        """Whether the op claims to be this clone's. A peer could make that claim too."""
        from .writer import known_replica

        return op.replica == known_replica(self.repo)

    def is_unjoined(self) -> bool:
        """Whether the remote may hold a log of the team's that this one has never met."""
        return self.memos.started_alone() and not self.repo.refs(TRACKING)

    def absent(self) -> NxsError:
        """The refusal for a clone without a log."""
        if self.expected():
            cause = "this clone has not fetched the project's memory yet"
        else:
            cause = "this repository has no nxs store"
        return NxsError("no_workspace", cause, remedy="run `nxs init`")

    def trees(self) -> Trees:
        return self.objects.trees()

    def trees_to_read(self) -> Trees:
        return self.objects.trees_to_read()

    def notes(self) -> Notes:
        from .notes import Notes

        return Notes(self.trees(), self.writer, self._noted)

    def close(self) -> None:
        """Release the cache and the repository. The next call opens them again."""
        with self._threads:
            self.cache.close()
            self.__dict__.pop("objects", None)

    @property
    def policy(self) -> Policy:
        return self.policy_for(self)

    @cached_property
    def objects(self) -> ObjectDatabase:
        from gitstore.git.database import ObjectDatabase

        return ObjectDatabase(self.repo)

    @cached_property
    def writer(self) -> Identity:
        from .writer import find_writer

        return find_writer(self.repo, self._actor)

    def _admit(self, fetched: Fetched) -> None:
        from .sync.admission import Refused, admit

        try:
            admit(self.trees(), fetched, fetched.label, None)
        except Refused as refusal:
            self.memos.mark_refused(fetched.oid, refusal.msg)
            raise

    def _publish(self, tx: Transaction, *, is_own: bool = True) -> None:
        from gitstore.git.commits import one_line

        from . import own

        commit = tx.commit()
        if is_own:
            own.record(self.repo, commit)
        tx.trees.objects.publish(LOG, tx.parent, commit, one_line(tx.subject))
        with self.afterwards("its git note could not be written", REPAIR):
            self.notes().add_ops(tx.ops, tx.subject)
        # The cache now remembers this commit, which is what tells a lost ref from no store.
        with self.afterwards("the cache could not be updated", "the next read tries again"):
            self.catch_up()
