"""The public entry to the library: one work tree and its store.

Reads must start quickly, so whatever only other commands need is imported where it is used.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Self

from gitstore import config
from gitstore.base.errors import NxsError, Warn
from gitstore.base.files import StrPath
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory import MODULE
from gitstore.memory.personal.stores import Stores
from gitstore.memory.personal.told import Told
from gitstore.memory.review.served import Served

from .opening import open_log

if TYPE_CHECKING:
    from gitstore.chat.api import Chat
    from gitstore.git.transfer import Progress
    from gitstore.githooks.installer import Hooks
    from gitstore.memory.personal.api import Personal
    from gitstore.memory.personal.team import TeamMemories
    from gitstore.memory.prime import Primed

    from .board import Board
    from .doctor import Diagnosis
    from .erase.report import Erased
    from .init import InitReport
    from .publish import Published
    from .status import Status
    from .sync import Synced


class Workspace:
    """Open one with `Workspace.open`. It sees other processes' writes at once.

    Every method raises `NxsError` for a refusal, and `OSError` where the disk fails.
    """

    def __init__(self, log: Log, cwd: str) -> None:
        self.log = log
        self.root = log.repo.root
        self.served = Served(log)
        self._stores = Stores(log)
        self.told = Told(log, self._stores)
        self._cwd = cwd

    @classmethod
    def open(
        cls,
        path: StrPath = ".",
        *,
        actor: str | None = None,
        warn: Warn | None = None,
        patience: float = 1.0,
    ) -> Self:
        """The workspace of the git work tree around `path`, whether or not it has a store yet.

        `actor` is the author of its writes. `warn` gets each warning; by default they go to
        the `warnings` module. `patience` is the most seconds that reads wait for other processes.
        """
        log = open_log(Repository.discover(path), warn or warnings.warn, actor, patience)
        return cls(log, os.path.realpath(path))

    @property
    def config(self) -> config.Config:
        return config.load(self.log.repo, self.log.warn)

    @cached_property
    def memory(self) -> TeamMemories:
        from gitstore.memory.personal.team import TeamMemories

        memories = TeamMemories(self.served, self.told, self.log, self._cwd, self._find_item)
        memories.personal = lambda: self.personal
        return memories

    @property
    def personal(self) -> Personal:
        from gitstore.memory.personal.api import Personal

        return Personal(self._stores, self.memory, self.told, self.log, self._cwd, self._find_item)

    @property
    def board(self) -> Board:
        from .board import Board

        return Board(self.served, self._cwd)

    @property
    def chat(self) -> Chat:
        from gitstore.chat.api import Chat

        return Chat(self.log, lambda given: self.board.show(given).item.id)

    @property
    def hooks(self) -> Hooks:
        from gitstore.githooks.installer import Hooks

        return Hooks(self.log.repo)

    def init(
        self,
        *,
        sync_ref: str | None = None,
        pull_requests: bool = False,
        review: bool = False,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> InitReport:
        """Join the remote's store or create one, and write the config and the document."""
        from .init import init, settings_for

        changes = settings_for(sync_ref, pull_requests, review)
        return init(self.log, self.memory.document, changes, timeout, progress)

    def sync(
        self,
        remote: str | None = None,
        *,
        push: bool = True,
        allow_unrelated: bool = False,
        redo: bool = False,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Fetch the remote's log, join it, and push the result.

        `timeout` is the seconds for which a transfer may stand still; 0 is for ever.
        """
        from gitstore.log.sync.remote import Remote

        from .sync import sync_clone

        peer, document = Remote(self.log.repo, remote, timeout, progress), self.memory.document
        return sync_clone(
            self.log,
            document,
            self.config,
            peer,
            push=push,
            allow_unrelated=allow_unrelated,
            redo=redo,
        )

    def erase(
        self,
        key: str | None = None,
        *,
        ops: str | Iterable[str] = (),
        ids: str | Iterable[str] = (),
        everywhere: bool = False,
        personal: bool = False,
        dry_run: bool = False,
        confirm: Callable[[Erased], bool] = lambda plan: True,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> Erased:
        """Take a memory's texts out of history, or without `key` the values of any ops.

        `confirm` is shown what will go, and may say no.
        """
        from gitstore.git.remotes import remote_names
        from gitstore.log.sync.api import sync
        from gitstore.log.sync.remote import Remote

        from .erase.steps import Request, Stores, erase
        from .sync import sync_clone

        if key is not None and not personal and self.log.tip():
            is_teams = self.log.entity(MODULE, key) or self.log.held_back(MODULE, key)
            personal = not is_teams and bool(self.told.personal_among([key]))
        log = self.personal.store_of(key or "") if personal else self.log
        has_remote = everywhere and remote_names(log.repo)
        remote = Remote(log.repo, None, timeout, progress) if has_remote else None
        ops, ids = ([given] if isinstance(given, str) else [*given] for given in (ops, ids))

        def send() -> object:
            assert remote
            if personal:
                return sync(log, remote)
            how = {"push": True, "allow_unrelated": False, "asked": False}
            return sync_clone(log, self.memory.document, self.config, remote, **how)

        stores = Stores(log, self.log, self._stores.of_all_projects())
        self.close()  # Windows deletes no cache that is open.
        return erase(stores, Request(key, ops, ids, everywhere, dry_run), confirm, remote, send)

    def publish(self, *, progress: Progress | None = None) -> Published:
        """Sync, and push the document as a branch on top of the remote's default branch.

        HEAD, the index and the work tree stay as they are.
        """
        from gitstore.log.sync.api import sync
        from gitstore.log.sync.remote import Remote

        from .publish import publish

        remote = Remote(self.log.repo, None, None, progress)
        sync(self.log, remote, as_branch=self.config.sync_ref == "branch")
        return publish(self.log, remote)

    def prime(
        self, *, budget: int | None = None, memory_only: bool = False, personal: bool = True
    ) -> Primed:
        """What an agent reads when a session starts, in at most `budget` bytes."""
        from .prime import session_start

        limit = self.config.prime_budget if budget is None else budget
        return session_start(self.told if personal else self.served, limit, memory_only=memory_only)

    def status(self) -> Status:
        """Counts, unsynced ops, conflicts, drift and hooks. Uses no network."""
        from .status import gather

        return gather(
            self.log, self.memory.document, [s.repo.root for s in self._stores.existing()]
        )

    def view(self, out: StrPath | None = None, *, personal: bool = False) -> str:
        """Write the page, by default into the user's cache folder, and return its path."""
        from .page.contents import gather
        from .page.html import write_page

        served = self.told if personal else self.served
        primed, budget = self.prime(personal=personal), self.config.prime_budget
        contents = gather(served, self.memory, self.board, self.chat, primed, budget)
        return write_page(self.log.repo, contents, out and os.path.join(self._cwd, out))

    def doctor(self, *, repair: bool = False) -> Diagnosis:
        """Check the store and its set-up. With `repair`, join whatever survives of damage."""
        from .doctor import diagnose

        return diagnose(self.log, self.memory.document, repair)

    def close(self) -> None:
        """Release the cache and the repository. The next call opens them again."""
        self.served.close()
        self.told.close()
        self._stores.close()
        self.log.close()

    def _find_item(self, given: str) -> tuple[str, str]:
        try:
            item = self.board.show(given).item
        except NxsError as error:
            # Refs may name another tracker's items.
            if error.kind != "not_found" or not self.memory.for_item(given):
                raise
            return given, ""
        return item.id, f"{item.title}\n{item.description}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
