"""The verbs of `Workspace.memory` on the user's two stores, and sharing with the team."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from gitstore.base.budget import check_page
from gitstore.base.errors import NxsError
from gitstore.base.text import one_or_many
from gitstore.log import Log
from gitstore.log.ops import Op
from gitstore.log.withheld import held_back
from gitstore.memory import MODULE, registers, writes
from gitstore.memory.conflicts import Conflict
from gitstore.memory.feed import Choice, Logged, named
from gitstore.memory.history import Change
from gitstore.memory.lines import PERSONAL
from gitstore.memory.reads import Checkout, Reads, Recalled, each_once, lookup, only_own
from gitstore.memory.record import Memory, memory_of
from gitstore.memory.refusals import case_twin, refuse_case_twin
from gitstore.memory.snapshot import Scope, Snapshots
from gitstore.memory.undo import Undone
from gitstore.memory.writer import Writer

from . import moves
from .stores import Stores


class Personal:
    """A memory with the scope `global` is in the store that all projects share, and any other in
    this project's. A key is looked for in the project's first."""

    def __init__(
        self, stores: Stores, snapshots: Snapshots, team: Callable[[], Writer], checkout: Checkout
    ) -> None:
        self._stores = stores
        self._snapshots = snapshots
        self._team = team
        self._checkout = checkout
        self._project = checkout.log

    def remember(
        self,
        text: str,
        *,
        key: str | None = None,
        scope: str | None = None,
        supersedes: str | Iterable[str] | None = None,
        **options: Any,
    ) -> Memory:
        key = registers.auto_key(registers.check_body(text)) if key is None else lookup(key)
        outdated = options["supersedes"] = each_once(supersedes or ())
        if self._find(key) is None:
            self._refuse_case_twin(Scope.AGENT, key, instead_of=case_twin(key, outdated))
        home = None if scope is None else self._home(registers.check_scope(scope))
        with self._locked(home or self._find(key) or self._home("project")):
            found = self._find(key)
            home = home or found or self._home("project")
            # Asking for a narrower scope overrides a global memory here, and leaves it to others.
            is_moving = found and scope == "global" and not _holds(home, key)
            self._refuse_superseding_elsewhere(outdated, None if is_moving else home)
            if found and is_moving:
                _refuse_move(found, home, key)
                self.writer(found).remember(text, key=key, **options)
                memory = self._move(found, home, key, options.get("force", False), scope)
            else:
                memory = self.writer(home).remember(text, key=key, scope=scope, **options)
            if self._find(key) is not home:
                self._project.warn(f"in this project, your own '{key}' hides the global one")
        if self._project.tip() and _holds(self._project, key):
            self._project.warn(
                f"the team has a memory '{key}' too, and agents are told that one; "
                "`nxm rename --personal` gives yours another key"
            )
        return _own(memory)

    def classify_all(
        self, keys: Iterable[str], *, scope: str | None = None, **filing: Any
    ) -> builtins.list[Memory]:
        keys, force = each_once(keys), filing.get("force", False)
        self._grouped(keys)  # An unknown key must not make a store.
        home = None if scope is None else self._home(registers.check_scope(scope))
        done: builtins.list[Memory] = []
        with self._locked(home):
            groups = self._grouped(keys)
            for store, own in groups.items():
                for key in own:
                    if home and store is not home:
                        _refuse_move(store, home, key)
            for store, own in groups.items():
                if home is None or store is home:
                    done += self.writer(store).classify_all(own, scope=scope, **filing)
                    continue
                if any(filing.get(name) is not None for name in registers.OPTIONS):
                    self.writer(store).classify_all(own, **filing)
                done += (self._move(store, home, key, force, scope) for key in own)
        return [*map(_own, done)]

    def classify(self, key: str, **filing: Any) -> Memory:
        return self.classify_all([key], **filing)[0]

    def forget(self, *keys: str, force: bool = False) -> None:
        with self._locked():
            for store, own in self._grouped(each_once(keys)).items():
                self.writer(store).forget(*own, force=force)

    def reorder(self, keys: Sequence[str]) -> builtins.list[Memory]:
        groups = self._grouped(one_or_many(keys)).items()
        return [_own(memory) for store, own in groups for memory in self.writer(store).reorder(own)]

    def recall(self, key: str) -> Memory:
        return self.recall_with_remarks(key).memory

    def recall_with_remarks(self, key: str) -> Recalled:
        recalled = self._reads(self.store_of(key)).recall_with_remarks(key)
        return recalled._replace(memory=_own(recalled.memory), newest=_own(recalled.newest))

    def guards(self, key: str) -> dict[str, Any]:
        return self._reads(self.store_of(key)).guards(key)

    def edit(self, key: str, **options: Any) -> Memory:
        return _own(self._writer_of(key).edit(lookup(key), **options))

    def rename(self, old: str, new: str, *, force: bool = False) -> Memory:
        self._refuse_case_twin(Scope.AGENT, lookup(new), instead_of=lookup(old))
        return _own(self._writer_of(old).rename(lookup(old), new, force=force))

    def restore(self, key: str, **options: Any) -> Memory:
        return _own(self._writer_of(key).restore(lookup(key), **options))

    def confirm(self, key: str) -> Memory:
        return _own(self._writer_of(key).confirm(lookup(key)))

    def resolve(self, key: str, **options: Any) -> Memory | None:
        memory = self._writer_of(key).resolve(lookup(key), **options)
        return memory and _own(memory)

    def history(self, key: str) -> builtins.list[Change]:
        return self._reads(self.store_of(key)).history(key)

    def conflicts(self) -> builtins.list[Conflict]:
        return [conflict for reads in self._each() for conflict in reads.conflicts()]

    def index(self) -> builtins.list[Memory]:
        return [_own(memory) for reads in self._each() for memory in reads.index()]

    def list(
        self,
        search: str | None = None,
        *,
        limit: int | None = None,
        offset: int = 0,
        **filters: Any,
    ) -> builtins.list[Memory]:
        check_page(limit, offset)
        found = [_own(memory) for reads in self._each() for memory in reads.list(search, **filters)]
        if not filters.get("ordered"):
            found.sort(key=lambda memory: memory.key)
        return found[offset:][:limit]

    def log(self, *, limit: int | None = None, **filters: Any) -> builtins.list[Logged]:
        found = [each for reads in self._each() for each in reads.log(limit=limit, **filters)]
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
        choice = Choice.of(self._project.repo, ops, since, author, agent)
        everywhere = {log: self.writer(log) for log in self._stores.of_all_projects()}
        with moves.locked(everywhere):
            stores = self._existing()
            for op in choice.given:
                if not any(named(store, op) for store in stores):
                    remedy = "`nxm log --personal` lists them"
                    raise NxsError("not_found", f"no op '{op}'", remedy=remedy)
            picked = {
                everywhere[store]: choice._replace(given=own).among(store)
                for store in stores
                if (own := [op for op in choice.given if named(store, op)]) or not choice.given
            }
            parts = moves.undo_together(picked, [*everywhere.values()], dry_run, force).values()
        undone, left = [e for p in parts for e in p.undone], [e for p in parts for e in p.left]
        return Undone(dry_run, undone, left, " ".join(p.op for p in parts if p.op) or None)

    def undo_for_team(self, choice: Choice, *, anyone: bool, dry_run: bool, force: bool) -> Undone:
        """An undo in the team's store. What a chosen op has shared becomes personal again."""
        team, project = self._team(), self._project
        with nullcontext() if dry_run else project.locked():
            for op in choice.given:
                if not named(project, op) and any(named(own, op) for own in self._existing()):
                    cause = f"the op '{op}' has changed a personal memory"
                    raise NxsError("not_found", cause, remedy="add --personal")
            ops = fitting = choice.among(project)
            if not (anyone or choice.given or choice.wanted.author):
                ops = [*filter(choice.wanted._replace(author=project.writer.name).takes, fitting)]
            if any(map(moves.is_move, ops)):
                done = self._undo_shares(team, ops, dry_run, force)
            else:
                done = team.undo(ops, dry_run=dry_run, force=force)
        if not (ops or choice.given) and any(map(choice.among, self._existing())):
            project.warn("changes to your personal memories fit that; --personal takes those")
        return replace(done, others=len(fitting) - len(ops))

    def share(self, key: str, *, allow_secret: bool = False, force: bool = False) -> Memory:
        """Hand a memory to the team. A global one also stays, for the user's other projects."""
        key, team = self.recall(key).key, self._team()
        with self._project.locked():
            self._refuse_case_twin(Scope.TEAM, key)
            with self._locked():
                store = self.store_of(key)
                options: dict[str, Any] = {"allow_secret": allow_secret, "force": force}
                stays = self._stores.is_global(store)
                return moves.move(self.writer(store), team, key, "share", stays=stays, **options)

    def only_own(self) -> set[str]:
        keys = [memory.key for memory in self.list()]
        return {*only_own(self._snapshots.take(Scope.AGENT), keys)}

    def places(self) -> builtins.list[str]:
        """The folders of the stores that exist. Each is a repository that can have a remote."""
        return [log.repo.root for log in self._stores.existing()]

    def store_of(self, key: str) -> Log:
        """The store that has the memory, or else has had it last."""
        key = lookup(key)
        if store := self._find(key):
            return store
        had = {}
        for store in self._existing():
            text = (entity := store.entity(MODULE, key)) and entity.winner("body")
            if text or held_back(store.repo, MODULE, key):
                had[store] = text.stamp if text else (0, "")
        if had:
            return max(had, key=had.__getitem__)
        raise NxsError(
            "not_found", f"no personal memory '{key}'", "`nxm memories --personal` lists the keys"
        )

    def store_for(self, scope: str, *, make: bool) -> Log | None:
        """The store in which memories of that scope belong."""
        if make:
            return self._home(scope)
        is_global = scope == "global"
        return next((s for s in self._existing() if self._stores.is_global(s) == is_global), None)

    def writer(self, store: Log) -> Writer:
        return Writer(Snapshots(store).take(Scope.LOG), self._checkout)

    def _undo_shares(self, team: Writer, ops: Sequence[Op], dry_run: bool, force: bool) -> Undone:
        logs = self._stores.of_all_projects()
        with moves.locked(logs):
            parts = moves.undo_together({team: ops}, [*map(self.writer, logs)], dry_run, force)
        done = parts.pop(team)
        if not dry_run:
            for each in (each for part in parts.values() for each in part.undone):
                self._project.warn(f"'{each.key}' is one of your personal memories again")
        return done

    def _move(self, source: Log, home: Log, key: str, force: bool, scope: str | None) -> Memory:
        leaving, arriving = self.writer(source), self.writer(home)
        return moves.move(leaving, arriving, key, "move", {"scope": scope}, force=force)

    def _locked(self, also: Log | None = None) -> AbstractContextManager[None]:
        return moves.locked(filter(None, [*self._existing(), also]))

    def _refuse_case_twin(self, scope: Scope, key: str, instead_of: str | None = None) -> None:
        refuse_case_twin(self._snapshots.take(scope), key, instead_of=instead_of)

    def _refuse_superseding_elsewhere(self, keys: Sequence[str], home: Log | None) -> None:
        """One commit holds a memory and the tombstones of those that it supersedes."""
        for key in keys:
            if not self._find(key) and self._project.tip() and _holds(self._project, key):
                cause = f"a personal memory cannot supersede the team's '{key}'"
                raise NxsError("validation", cause, remedy="forget that one separately")
            if self.store_of(key) is not home:
                cause = f"'{key}' is not in the same personal store as its successor"
                remedy = "give both the same --scope first, or forget it separately"
                raise NxsError("validation", cause, remedy=remedy)

    def _existing(self) -> builtins.list[Log]:
        return [log for log in self._stores.existing() if log.tip()]

    def _home(self, scope: str) -> Log:
        return self._stores.made(everywhere=scope == "global")

    def _find(self, key: str) -> Log | None:
        return next((store for store in self._existing() if _holds(store, key)), None)

    def _reads(self, store: Log) -> Reads:
        return Reads(Snapshots(store), self._checkout)

    def _each(self) -> builtins.list[Reads]:
        return [*map(self._reads, self._existing())]

    def _writer_of(self, key: str) -> Writer:
        return self.writer(self.store_of(key))

    def _grouped(self, keys: Iterable[str]) -> dict[Log, builtins.list[str]]:
        """Refuses an unknown key before any store is written."""
        groups: dict[Log, builtins.list[str]] = {}
        for key in keys:
            groups.setdefault(self.store_of(key), []).append(self.recall(key).key)
        return groups


def _holds(store: Log, key: str) -> bool:
    return memory_of(store.entity(MODULE, key)) is not None


def _refuse_move(source: Log, home: Log, key: str) -> None:
    """Before anything is written."""
    entity = source.entity(MODULE, key)
    moves.refuse_other_text(
        memory_of(home.entity(MODULE, key)), entity and entity.value("body"), "move"
    )
    writes.refuse_contested(entity)


def _own(memory: Memory) -> Memory:
    return replace(memory, origin=PERSONAL)
