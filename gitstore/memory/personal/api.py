"""`Workspace.personal`: the verbs of `Workspace.memory` on the user's two stores."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, BinaryIO

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath
from gitstore.log import Log, Op
from gitstore.memory import MODULE, registers, writes
from gitstore.memory.api import Memories, each_once
from gitstore.memory.feed import chosen, named, pick_for_undo
from gitstore.memory.reads import lookup
from gitstore.memory.record import Memory, PersonalMemory, memory_of
from gitstore.memory.refusals import refuse_case_twin
from gitstore.memory.review.served import Served
from gitstore.memory.undo import Undone

from . import moves
from .stores import Stores

if TYPE_CHECKING:
    from gitstore.importers.adopt import ImportReport
    from gitstore.importers.run import Options, Source
    from gitstore.log.transaction import Transaction
    from gitstore.memory.conflicts import Conflict
    from gitstore.memory.feed import Logged
    from gitstore.memory.history import Change


class OwnMemories(Memories):
    """One of the user's stores. It has no document."""

    _FLAG = " --personal"

    def _transaction(self, allow_secret: bool) -> AbstractContextManager[Transaction]:
        self._log.writer, self._log.agent = self._project.writer, self._project.agent
        return self._log.write(allow_secret=allow_secret)


class Personal:
    """A memory with the scope `global` is in the store that all projects share, and any other in
    this project's. A key is looked for in the project's first."""

    def __init__(
        self,
        stores: Stores,
        team: Memories,
        told: Served,
        project: Log,
        cwd: str,
        find_item: Callable[[str], tuple[str, str]],
    ) -> None:
        self._stores = stores
        self._team = team
        self._told = told
        self._project = project
        self._opened: dict[Log, OwnMemories] = {}
        self._context = (project, cwd, find_item)

    def remember(
        self, text: str, *, key: str | None = None, scope: str | None = None, **options: Any
    ) -> Memory:
        key = registers.auto_key(registers.check_body(text)) if key is None else lookup(key)
        if self._find(key) is None:
            self._refuse_case_twin(key)
        home = None if scope is None else self._home(registers.check_scope(scope))
        with self._locked(home or self._find(key) or self._home("project")):
            found = self._find(key)
            home = home or found or self._home("project")
            # Asking for a narrower scope overrides a global memory here, and leaves it to others.
            if found and scope == "global" and not self._holds(home, key):
                self._refuse_move(found, home, key)
                found.remember(text, key=key, **options)
                memory = moves.move(found, home, key, "move", {"scope": scope})
            else:
                memory = home.remember(text, key=key, scope=scope, **options)
            if self._find(key) is not home:
                self._project.warn(f"in this project, your own '{key}' hides the global one")
        if self._project.tip() and memory_of(self._project.entity(MODULE, key)):
            self._project.warn(
                f"the team has a memory '{key}' too, and agents are told that one; "
                "`nxm rename --personal` gives yours another key"
            )
        return _own(memory)

    def classify_all(
        self, keys: Iterable[str], *, scope: str | None = None, **filing: Any
    ) -> builtins.list[Memory]:
        keys = each_once(keys)
        self._grouped(keys)
        home = None if scope is None else self._home(registers.check_scope(scope))
        done: builtins.list[Memory] = []
        with self._locked(home):
            groups = self._grouped(keys)
            for store, own in groups:
                for key in own:
                    if home and store is not home:
                        self._refuse_move(store, home, key)
            for store, own in groups:
                if home is None or store is home:
                    done += store.classify_all(own, scope=scope, **filing)
                    continue
                if any(filing.get(name) is not None for name in registers.OPTIONS):
                    store.classify_all(own, **filing)
                done += (moves.move(store, home, key, "move", {"scope": scope}) for key in own)
        return [*map(_own, done)]

    def classify(self, key: str, **filing: Any) -> Memory:
        return self.classify_all([key], **filing)[0]

    def forget(self, key: str, *more: str, force: bool = False) -> None:
        with self._locked():
            for store, keys in self._grouped([key, *more]):
                store.forget(*keys, force=force)

    def reorder(self, keys: Sequence[str]) -> builtins.list[Memory]:
        return [_own(m) for store, own in self._grouped(keys) for m in store.reorder(own)]

    def recall(self, key: str) -> Memory:
        return _own(self._holder(key).recall(key))

    def edit(self, key: str, **options: Any) -> Memory:
        return _own(self._holder(key).edit(key, **options))

    def rename(self, old: str, new: str, *, force: bool = False) -> Memory:
        self._refuse_case_twin(lookup(new), instead_of=lookup(old))
        return _own(self._holder(old).rename(old, new, force=force))

    def restore(self, key: str, **options: Any) -> Memory:
        return _own(self._holder(key).restore(key, **options))

    def confirm(self, key: str) -> Memory:
        return _own(self._holder(key).confirm(key))

    def resolve(self, key: str, **options: Any) -> Memory | None:
        memory = self._holder(key).resolve(key, **options)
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

    def undo(
        self,
        ops: Iterable[str] = (),
        *,
        since: str | None = None,
        author: str | None = None,
        agent: bool = False,
        anyone: bool = True,
        dry_run: bool = False,
        force: bool = False,
    ) -> Undone:
        """All changes here are the user's own, under whichever name."""
        given = [ops] if isinstance(ops, str) else [*ops]
        pick = pick_for_undo(self._project, given, since, author, agent)
        everywhere = self._everywhere()
        with moves.locked(store.store for store in everywhere):
            stores = self._existing()
            for op in given:
                if not any(named(store.store, op) for store in stores):
                    remedy = "`nxm log --personal` lists them"
                    raise NxsError("not_found", f"no op '{op}'", remedy=remedy)
            picked: dict[Memories, builtins.list[Op]] = {
                store: chosen(store.store, own, pick)
                for store in stores
                if (own := [op for op in given if named(store.store, op)]) or not given
            }
            parts = moves.undo_together(picked, everywhere, dry_run, force).values()
        undone, left = [e for p in parts for e in p.undone], [e for p in parts for e in p.left]
        return Undone(dry_run, undone, left, " ".join(p.op for p in parts if p.op) or None)

    def undo_shares(self, ops: Sequence[Op], *, dry_run: bool, force: bool) -> Undone:
        """Undo ops of the team's. What one of them has shared becomes personal again."""
        everywhere = self._everywhere()
        with self._project.locked(), moves.locked(store.store for store in everywhere):
            parts = moves.undo_together({self._team: ops}, everywhere, dry_run, force)
        done = parts.pop(self._team)
        for each in (each for part in parts.values() for each in part.undone if not dry_run):
            self._project.warn(f"'{each.key}' is one of your personal memories again")
        return done

    def import_from(self, source: StrPath | BinaryIO | None = None, **options: Any) -> ImportReport:
        from gitstore.importers.run import Options, read_source

        how = Options(**options)
        found = read_source(self._project, self._context[1], source, how)
        self.take_in(found, how)
        return found.report

    def take_in(self, found: Source, how: Options) -> None:
        """Each memory is compared with the store that its scope puts it in."""
        from gitstore.importers.adopt import decide
        from gitstore.importers.run import import_into

        report, before = found.report, len(found.report.keys)
        wide = found.take(lambda candidate: candidate.values.get("scope") == "global")
        for reading, scope in ((found.reading, "project"), (wide, "global")):
            fitting = (s for s in self._existing() if self._is_global(s) == (scope == "global"))
            store = next(fitting, None)
            if store is None and (how.dry_run or not reading.candidates):
                decide(None, reading, report, how.overwrite)
            else:
                store = self._home(scope)
                import_into(store.store, store.writing, reading, report, how)
        report.personal += report.keys[before:]

    def share(self, key: str, *, allow_secret: bool = False, force: bool = False) -> Memory:
        """Hand a memory to the team. A global one also stays, for the user's other projects."""
        key = self._holder(key).recall(key).key
        self._project.join_fetched()
        with self._project.locked():
            self._refuse_case_twin(key, among=Served(self._project))
            with self._locked():
                store = self._holder(key)
                options: dict[str, Any] = {"allow_secret": allow_secret, "force": force}
                stays = self._is_global(store)
                return moves.move(store, self._team, key, "share", stays=stays, **options)

    def store_of(self, key: str) -> Log:
        return self._holder(key).store

    def places(self) -> builtins.list[str]:
        """The folders of the stores that exist. Each is a repository that can have a remote."""
        return [log.repo.root for log in self._stores.existing()]

    def _locked(self, also: OwnMemories | None = None) -> AbstractContextManager[None]:
        return moves.locked(store.store for store in (*self._existing(), also) if store)

    def _refuse_case_twin(
        self, key: str, *, instead_of: str | None = None, among: Served | None = None
    ) -> None:
        if self._project.tip():
            refuse_case_twin(among or self._told, key, instead_of=instead_of)

    def _refuse_move(self, source: OwnMemories, home: OwnMemories, key: str) -> None:
        """Before anything is written."""
        held = memory_of(home.store.entity(MODULE, key))
        moves.refuse_other_text(held, source.recall(key).body, "move")
        writes.refuse_contested(source.store.entity(MODULE, key))

    def _everywhere(self) -> builtins.list[OwnMemories]:
        return [*map(self._on, self._stores.of_all_projects())]

    def _is_global(self, store: OwnMemories) -> bool:
        return self._stores.is_global(store.store)

    def _holds(self, store: OwnMemories, key: str) -> bool:
        return memory_of(store.store.entity(MODULE, key)) is not None

    def _existing(self) -> builtins.list[OwnMemories]:
        return [self._on(log) for log in self._stores.existing() if log.tip()]

    def _home(self, scope: str) -> OwnMemories:
        return self._on(self._stores.made(everywhere=scope == "global"))

    def _on(self, log: Log) -> OwnMemories:
        if log not in self._opened:
            served = Served(log)
            self._opened[log] = OwnMemories(served, served, *self._context)
        return self._opened[log]

    def _find(self, key: str) -> OwnMemories | None:
        return next((store for store in self._existing() if self._holds(store, key)), None)

    def _holder(self, key: str) -> OwnMemories:
        """The store that has the memory, or else has had it last."""
        key = lookup(key)
        if store := self._find(key):
            return store
        had = {}
        for store in self._existing():
            text = (entity := store.store.entity(MODULE, key)) and entity.winner("body")
            if text or store.store.held_back(MODULE, key):
                had[store] = text.stamp if text else (0, "")
        if had:
            return max(had, key=had.__getitem__)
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
