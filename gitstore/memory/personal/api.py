"""`Workspace.personal`: the verbs of `Workspace.memory` on the user's two stores."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, BinaryIO

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath
from gitstore.log import Log
from gitstore.memory import MODULE, registers
from gitstore.memory.api import Memories
from gitstore.memory.reads import lookup
from gitstore.memory.record import Memory, PersonalMemory, memory_of
from gitstore.memory.review.served import Served

from .stores import Stores

if TYPE_CHECKING:
    from gitstore.log.transaction import Transaction
    from gitstore.memory.conflicts import Conflict
    from gitstore.memory.feed import Logged
    from gitstore.memory.history import Change
    from gitstore.memory.importers.adopt import ImportReport
    from gitstore.memory.undo import Undone


class OwnMemories(Memories):
    """One of the user's stores. It has no document."""

    _FLAG = " --personal"

    @property
    def store(self) -> Log:
        return self._log

    def copy_to(
        self, target: Memories, key: str, verb: str, *, allow_secret: bool, replace: bool = False
    ) -> Memory:
        from gitstore.memory import writes

        with self._writing() as own:
            source = writes.active(own, key)
        with target._writing(allow_secret) as tx:
            held = memory_of(tx.get(MODULE, key))
            if held and not replace and held.body != source.value("body"):
                raise NxsError(
                    "conflict",
                    f"the team has another text under '{key}'",
                    remedy="give yours another key with `nxm rename --personal`",
                )
            writes.copy(tx, source, key, verb, {})
            return writes.current(tx, key)

    def _writing(self, allow_secret: bool = False) -> AbstractContextManager[Transaction]:
        self._log.writer, self._log.agent = self._project.writer, self._project.agent
        return self._log.write(allow_secret=allow_secret)


class Personal:
    """A memory with the scope `global` is in the store that all projects share, and any other in
    this project's. A key is looked for in the project's first."""

    def __init__(
        self,
        stores: Stores,
        team: Memories,
        project: Log,
        cwd: str,
        find_item: Callable[[str], tuple[str, str]],
    ) -> None:
        self._stores = stores
        self._team = team
        self._project = project
        self._context = (project, cwd, find_item)

    def remember(
        self, text: str, *, key: str | None = None, scope: str | None = None, **options: Any
    ) -> Memory:
        key = registers.auto_key(registers.check_body(text)) if key is None else lookup(key)
        found = self._find(key)
        # Asking for a narrower scope overrides a global memory here, and leaves it to the others.
        if found is None or (scope not in (None, "global") and self._stores.is_global(found.store)):
            found = self._made(everywhere=scope == "global")
        memory = found.remember(text, key=key, scope=scope, **options)
        self._settle()
        if self._project.tip() and memory_of(self._project.entity(MODULE, key)):
            self._project.warn(
                f"the team has a memory '{key}' too, and agents are told that one; "
                "`nxm rename --personal` gives yours another key"
            )
        return _own(memory)

    def classify_all(self, keys: Iterable[str], **filing: Any) -> builtins.list[Memory]:
        done = [m for store, own in self._grouped(keys) for m in store.classify_all(own, **filing)]
        self._settle()
        return [*map(_own, done)]

    def classify(self, key: str, **filing: Any) -> Memory:
        return self.classify_all([key], **filing)[0]

    def forget(self, key: str, *more: str) -> None:
        for store, keys in self._grouped([key, *more]):
            store.forget(*keys)

    def reorder(self, keys: Sequence[str]) -> builtins.list[Memory]:
        return [_own(m) for store, own in self._grouped(keys) for m in store.reorder(own)]

    def recall(self, key: str) -> Memory:
        return _own(self._holder(key).recall(key))

    def edit(self, key: str, **options: Any) -> Memory:
        return _own(self._holder(key).edit(key, **options))

    def rename(self, old: str, new: str) -> Memory:
        return _own(self._holder(old).rename(old, new))

    def restore(self, key: str, *, to: str | None = None) -> Memory:
        return _own(self._holder(key).restore(key, to=to))

    def confirm(self, key: str) -> Memory:
        return _own(self._holder(key).confirm(key))

    def resolve(self, key: str, *, keep: str | None = None) -> Memory | None:
        memory = self._holder(key).resolve(key, keep=keep)
        return memory and _own(memory)

    def history(self, key: str) -> builtins.list[Change]:
        return self._holder(key).history(key)

    def conflicts(self) -> builtins.list[Conflict]:
        return [conflict for store in self._existing() for conflict in store.conflicts()]

    def index(self) -> builtins.list[Memory]:
        return [_own(memory) for store in self._existing() for memory in store.index()]

    def list(
        self,
        search: str | None = None,
        *,
        limit: int | None = None,
        offset: int = 0,
        **filters: Any,
    ) -> builtins.list[Memory]:
        if offset < 0 or (limit or 0) < 0:
            raise NxsError("validation", "limit and offset count entries", remedy="give 0 or more")
        found = [_own(m) for store in self._existing() for m in store.list(search, **filters)]
        if not filters.get("ordered"):
            found.sort(key=lambda memory: memory.key)
        return found[offset:][:limit]

    def log(self, *, limit: int | None = None, **filters: Any) -> builtins.list[Logged]:
        found = [each for store in self._existing() for each in store.log(limit=limit, **filters)]
        return sorted(found, key=lambda each: each.time, reverse=True)[:limit]

    def undo(self, ops: Iterable[str] = (), *, dry_run: bool = False, **filters: Any) -> Undone:
        from gitstore.memory.feed import named
        from gitstore.memory.undo import Undone

        given = [ops] if isinstance(ops, str) else [*ops]
        stores = self._existing() or [self._made(everywhere=False)]
        homes = [next((s for s in stores if named(s.store, op)), stores[0]) for op in given]
        parts = [
            store.undo(own, dry_run=dry_run, **filters)
            for store in stores
            if (own := [op for op, home in zip(given, homes, strict=True) if home is store])
            or not given
        ]
        undone, left = [e for p in parts for e in p.undone], [e for p in parts for e in p.left]
        return Undone(dry_run, undone, left, " ".join(p.op for p in parts if p.op) or None)

    def import_from(self, source: StrPath | BinaryIO | None = None, **options: Any) -> ImportReport:
        report = self._made(everywhere=False).import_from(source, **options)
        self._settle()
        return report

    def share(self, key: str, *, allow_secret: bool = False) -> Memory:
        """Hand a memory to the team. A global one also stays, for the user's other projects."""
        store, key = self._holder(key), lookup(key)
        shared = store.copy_to(self._team, key, "share", allow_secret=allow_secret)
        if not self._stores.is_global(store.store):
            store.forget(key)
        return shared

    def places(self) -> builtins.list[str]:
        """The folders of the stores that exist. Each is a repository that can have a remote."""
        return [log.repo.root for log in self._stores.existing()]

    def _settle(self) -> None:
        """Move each memory whose scope belongs in the other store."""
        for store in self._existing():
            everywhere = self._stores.is_global(store.store)
            scopes = ("item", "project") if everywhere else ("global",)
            for memory in (memory for scope in scopes for memory in store.list(scope=scope)):
                other = self._made(not everywhere)
                store.copy_to(other, memory.key, "move", allow_secret=True, replace=True)
                store.forget(memory.key)

    def _existing(self) -> builtins.list[OwnMemories]:
        return [self._on(log) for log in self._stores.existing() if log.tip()]

    def _made(self, everywhere: bool) -> OwnMemories:
        return self._on(self._stores.made(everywhere=everywhere))

    def _on(self, log: Log) -> OwnMemories:
        served = Served(log)
        return OwnMemories(served, served, *self._context)

    def _find(self, key: str) -> OwnMemories | None:
        return next((s for s in self._existing() if memory_of(s.store.entity(MODULE, key))), None)

    def _holder(self, key: str) -> OwnMemories:
        """The store that has the memory, or else has had it."""
        key = lookup(key)
        had = (store for store in self._existing() if store.store.entity(MODULE, key))
        if store := self._find(key) or next(had, None):
            return store
        raise NxsError(
            "not_found", f"no personal memory '{key}'", "`nxm memories --personal` lists the keys"
        )

    def _grouped(
        self, keys: Iterable[str]
    ) -> builtins.list[tuple[OwnMemories, builtins.list[str]]]:
        """Refuses an unknown key before any store is written."""
        groups: dict[Log, builtins.list[str]] = {}
        for key in [keys] if isinstance(keys, str) else keys:
            store = self._holder(key)
            groups.setdefault(store.store, []).append(store.recall(key).key)
        return [(self._on(log), own) for log, own in groups.items()]


def _own(memory: Memory) -> Memory:
    return PersonalMemory(**vars(memory))
