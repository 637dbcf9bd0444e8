"""The public entry to the library: one work tree and its store.

Reads must start quickly, so this is a door: each method loads what only it needs.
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
from gitstore.base.text import one_or_many
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory.snapshot import Scope

from .opening import UsersSnapshots, open_log

if TYPE_CHECKING:
    from gitstore.chat.api import Chat
    from gitstore.git.transfer import Progress
    from gitstore.githooks.installer import Hooks
    from gitstore.memory.prime import Primed

    from .board import Board
    from .doctor import Diagnosis
    from .erase.report import Erased
    from .init import InitReport
    from .memories import Memories
    from .personal import PersonalMemories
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
        self.snapshots = UsersSnapshots(log)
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
    def memory(self) -> Memories:
        from .memories import Memories

        return Memories(self.snapshots, self._cwd, self._find_item)

    @property
    def personal(self) -> PersonalMemories:
        return self.memory._personal()

    @property
    def board(self) -> Board:
        from .board import Board

        return Board(self.snapshots, self._cwd)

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
        pull_requests: bool | None = None,
        review: bool = False,
        refresh: bool = True,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> InitReport:
        """Join the remote's store or create one, and write the config and the document.

        With `pull_requests` left at None, a new store goes by the repository's history.
        Without `refresh`, a document that exists is left as it is.
        """
        from .init import init, settings_for

        changes = settings_for(sync_ref, pull_requests, review)
        return init(self.log, self.memory.document, changes, refresh, timeout, progress)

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
        from .sync import Peer, sync_clone

        options = {"push": push, "allow_unrelated": allow_unrelated, "redo": redo}
        return sync_clone(self.log, Peer(remote, timeout, progress), **options)

    def erase(
        self,
        key: str | None = None,
        *,
        ops: str | Iterable[str] = (),
        ids: str | Iterable[str] = (),
        everywhere: bool = False,
        personal: bool = False,
        dry_run: bool = False,
        force: bool = False,
        confirm: Callable[[Erased], bool] = lambda plan: True,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> Erased:
        """Take a memory's texts out of history, or without `key` the values of any ops.

        `confirm` is shown what will go, and may say no.
        """
        from .erase.steps import Logs, Request, erase, is_only_personal

        ops, ids = one_or_many(ops), one_or_many(ids)
        request = Request(key, ops, ids, everywhere, dry_run, force, timeout, progress)
        if key is not None and not personal and self.log.tip():
            personal = is_only_personal(self.snapshots.take(Scope.AGENT), key)
        log = self.personal.store_of(key or "") if personal else self.log
        others = self.snapshots.stores.of_all_projects()
        self.close()  # Windows deletes no cache that is open.
        return erase(Logs(log, self.log, others), request, confirm)

    def publish(self, *keys: str, progress: Progress | None = None) -> Published:
        """Sync, and push the document as a branch on top of the remote's default branch.

        HEAD, the index and the work tree stay as they are. `keys` are proposed even where their
        change files have been committed on a branch.
        """
        from .publish import sync_and_publish

        return sync_and_publish(self.log, keys, progress)

    def prime(
        self, *, budget: int | None = None, memory_only: bool = False, personal: bool = True
    ) -> Primed:
        """What an agent reads when a session starts, in at most `budget` bytes."""
        from .prime import session_start

        limit = self.config.prime_budget if budget is None else budget
        snapshot = self.snapshots.take(Scope.AGENT if personal else Scope.TEAM)
        return session_start(snapshot, limit, memory_only=memory_only)

    def status(self) -> Status:
        """Counts, unsynced ops, conflicts, drift and hooks. Uses no network."""
        from .status import gather

        personal = [store.repo.root for store in self.snapshots.existing_stores()]
        return gather(self.log, lambda: self.memory.document.compared().status, personal)

    def view(self, out: StrPath | None = None, *, personal: bool = False) -> str:
        """Write the page, by default into the user's cache folder, and return its path."""
        from .page.contents import gather
        from .page.html import write_page

        snapshot = self.snapshots.take(Scope.AGENT if personal else Scope.TEAM)
        contents = gather(snapshot, self.memory, self.board, self.chat, self.config.prime_budget)
        return write_page(self.log.repo, contents, out and os.path.join(self._cwd, out))

    def doctor(self, *, repair: bool = False) -> Diagnosis:
        """Check the store and its set-up. With `repair`, join whatever survives of damage."""
        from .doctor import diagnose

        return diagnose(self.log, self.memory.document, self.snapshots.existing_stores(), repair)

    def close(self) -> None:
        """Release the cache and the repository. The next call opens them again."""
        self.snapshots.close()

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
