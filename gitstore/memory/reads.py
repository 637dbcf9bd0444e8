"""Reading one store's memories. Each method takes one snapshot, and says of which scope.

Recall must start quickly, so what only other reads need is behind doors.
"""

from __future__ import annotations

import builtins
import itertools
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gitstore.base.budget import check_page
from gitstore.base.errors import NxsError
from gitstore.base.text import normal, one_or_many
from gitstore.log import Db, Log

from . import GUARDS, MODULE, ON_ERROR, STRICT, registers, view
from .record import EXTRAS, Memory, memory_of, sound_values
from .snapshot import Scope, Snapshot, Snapshots
from .ties import about_of, is_tied

if TYPE_CHECKING:
    from gitstore.base.files import StrPath

    from .checkout.staleness import Awaited, Stale
    from .conflicts import Conflict
    from .feed import Logged
    from .guards.findings import Breach
    from .history import Change
    from .retrieval.context import Context
    from .retrieval.search import Hit
    from .review.waiting import Waiting
    from .tidy.chore import Chore

    Paths = StrPath | Iterable[StrPath]

FindItem = Callable[[str], tuple[str, str]]
"""Turns what the user has typed into a board item's id, and what the item says."""


class Checkout(NamedTuple):
    """Where the user works. Paths are relative to `cwd`, in the work tree of `log`."""

    log: Log
    cwd: str
    find_item: FindItem


class Recalled(NamedTuple):
    """Why the memory may be `stale`, and what there is to say of work that `waits`."""

    memory: Memory
    newest: Memory
    stale: str | None = None
    waits: str | None = None


class Reads:
    def __init__(self, snapshots: Snapshots, checkout: Checkout) -> None:
        self._snapshots = snapshots
        self._take = snapshots.take
        self._log = snapshots.log
        self._checkout = checkout

    def recall(self, key: str) -> Memory:
        """The newest text whose work this checkout contains; or else the newest."""
        return self.recall_with_remarks(key).memory

    def recall_with_ties(self, key: str) -> tuple[Memory, bool]:
        """`recall`, and whether the memory is about any path. Only then can it be `stale`."""
        snapshot = self._take(Scope.AGENT)
        memory = self._with_remarks(snapshot, key).memory
        entity = snapshot.entity(memory.key)
        return memory, bool(entity and about_of(entity))

    def recall_with_remarks(self, key: str) -> Recalled:
        return self._with_remarks(self._take(Scope.AGENT), key)

    def _with_remarks(self, snapshot: Snapshot, key: str) -> Recalled:
        memory, tied = _recalled(snapshot, lookup(key))
        if not tied:
            return Recalled(memory, memory)
        from .checkout.api import truths

        try:
            found = truths(snapshot, [memory.key], self._checkout.log.repo, hasty=False)
        except NxsError as error:
            self._log.warn(f"cannot tell whether this memory is stale: {error.msg}")
            return Recalled(memory, memory)
        text, stale, waits = found[memory.key]
        if text is None:
            return Recalled(memory, memory, stale, waits and f"this memory waits for {waits}")
        said = {name: getattr(text, name) for name in ("body", "introduction", "author", "updated")}
        newer = f"waits for {waits}" if waits else "was written without the work in this checkout"
        remark = f"a newer text of this memory {newer}; `nxm history` shows it"
        return Recalled(replace(memory, **said), memory, stale, remark)

    def list(
        self,
        search: str | None = None,
        *,
        category: str | None = None,
        scope: str | None = None,
        about: StrPath | None = None,
        ordered: bool = False,
        limit: int | None = None,
        offset: int = 0,
        with_personal: bool = False,
    ) -> builtins.list[Memory]:
        """By key, or in reading order. `search` is a substring of key or body, in any case."""
        check_page(limit, offset)
        filters = registers.checked(category=category, scope=scope)
        where = " AND ".join(["1", *(f"{name} = ?" for name in filters)])
        tail = f"WHERE {where} ORDER BY {'position' if ordered else 'key'}"
        needle = _caseless(search) if search else ""
        snapshot, keys = self._take(Scope.AGENT if with_personal else Scope.TEAM), None
        if about is not None:
            from .checkout.staleness import keys_about

            log, cwd, _ = self._checkout
            keys = keys_about(log.repo, cwd, os.fspath(about), _ties_in(snapshot))

        def fits(memory: Memory) -> bool:
            if keys is not None and memory.key not in keys:
                return False
            return not needle or needle in _caseless(memory.key) or needle in _caseless(memory.body)

        def query(db: Db) -> builtins.list[Memory]:
            found = filter(fits, view.select(db, tail, [*filters.values()]))
            rest = itertools.islice(found, min(offset, 2**31), None)
            return [*itertools.islice(rest, None if limit is None else min(limit, 2**31))]

        return snapshot.read(view.VIEW, query)

    def search(self, words: str, *, limit: int = 10) -> builtins.list[Hit]:
        """The best matches by BM25 over key, introduction and text, each with a snippet."""
        from .retrieval.search import search

        return search(self._take(Scope.AGENT), normal(words, "the search text"), limit)

    def context(
        self,
        task: str | None = None,
        *,
        paths: Paths = (),
        item: str | None = None,
        budget: int | None = None,
    ) -> Context:
        """What bears on a piece of work, best first, in at most `budget` bytes of text."""
        from .retrieval.context import context_for, described

        log, cwd, find_item = self._checkout
        item_id, item_text = find_item(item) if item else (None, "")
        work = described(log.repo, cwd, task, as_list(paths), item_id, item_text)
        return context_for(self._take(Scope.AGENT), work, budget)

    def index(self) -> builtins.list[Memory]:
        """What a session start reads, in reading order, whatever the budget."""
        return self._take(Scope.AGENT).read(view.VIEW, view.listed)

    def guards(self, key: str) -> dict[str, Any]:
        """Those of a memory's guards and declared errors that are set, by their registers."""
        entity = self._take(Scope.AGENT).entity(lookup(key))
        values = sound_values(entity)[0] if entity else {}
        return {name: values[name] for name in (*GUARDS, STRICT, ON_ERROR) if values.get(name)}

    def check(
        self,
        *,
        command: str | Iterable[str] = (),
        edit: Paths = (),
        staged: bool = False,
        base: str | None = None,
    ) -> builtins.list[Breach]:
        """The guards that would stop shell lines, the writing of files, or lines that are added."""
        from .guards.check import check

        lines = one_or_many(command)
        return check(
            self._take(Scope.AGENT), self._checkout.cwd, lines, as_list(edit), staged, base
        )

    def patterns(self) -> dict[str, str]:
        """For each rule that holds only for some paths, how its line in prime says so."""
        lines = self._take(Scope.AGENT).read(view.VIEW, view.rule_lines)
        return {key: patterns for key, _, patterns in lines if patterns}

    def for_item(self, item: str) -> builtins.list[Memory]:
        """The item-scoped memories that name exactly this board item, in reading order."""
        item = normal(item, "the id")
        return self._take(Scope.TEAM).read(view.VIEW, lambda db: view.for_item(db, item))

    def history(self, key: str) -> builtins.list[Change]:
        """Every op on the key, newest first: forgotten and overruled texts too."""
        from .history import changes_of

        return changes_of(self._take(Scope.LOG), lookup(key))

    def log(
        self,
        *,
        since: str | None = None,
        author: str | None = None,
        agent: bool = False,
        limit: int | None = None,
        patch: bool = False,
    ) -> builtins.list[Logged]:
        """The changes to all memories, newest first."""
        from .feed import feed, filter_of

        wanted = filter_of(self._log.repo, since, author, agent, limit)
        return feed(self._take(Scope.LOG), wanted, patch)

    def conflicts(self) -> builtins.list[Conflict]:
        """Where writes that did not see each other differ. The same on every synced clone."""
        from .conflicts import open_conflicts

        return self._take(Scope.LOG).query(open_conflicts)

    def stale(self, key: str | None = None, *, base: str | None = None) -> builtins.list[Stale]:
        """The memories, or the one, whose paths have changed or gone since it was confirmed.

        With `base`, only paths that the work tree has changed since it forked off that commit.
        """
        return self._examined(key, base)[0]

    def ties(
        self, *, base: str | None = None
    ) -> tuple[builtins.list[Stale], builtins.list[Awaited]]:
        """What `stale` gives, and the paths whose recorded content has not arrived here."""
        return self._examined(None, base)

    def review(self) -> builtins.list[Waiting]:
        """The changes that no pull request has approved yet. Without review there are none."""
        from .pending import waiting_in

        return waiting_in(self._take(Scope.TEAM))

    def tidy(self, *, with_personal: bool = False) -> builtins.list[Chore]:
        """What needs attention, surest first, each with the commands that settle it."""
        from .tidy.chores import chores

        return chores(self._take(Scope.AGENT if with_personal else Scope.TEAM))

    def export(self) -> builtins.list[dict[str, Any]]:
        """Every memory's record in reading order, with any other register that is set."""

        def query(db: Db) -> builtins.list[dict[str, Any]]:
            records = {m.key: m.as_json() for m in view.select(db, "ORDER BY position")}
            for name in EXTRAS:
                for key, value in view.extra(db, name).items():
                    records[key][name] = value
            return [*records.values()]

        return self._take(Scope.LOG).read(view.VIEW, query)

    def _examined(
        self, key: str | None, base: str | None
    ) -> tuple[builtins.list[Stale], builtins.list[Awaited]]:
        if base is not None:  # A pull request's memories and confirmations are not approved yet.
            snapshot = self._take(Scope.LOG)
        else:
            snapshot = self._take(Scope.TEAM if key is None else Scope.AGENT)
        if key is None:
            recorded = _ties_in(snapshot)
        else:
            entity = snapshot.entity(key := lookup(key))
            values = sound_values(entity)[0] if entity else {}
            recorded = {key: values["about"]} if values.get("about") and "body" in values else {}
        if not recorded and base is None:
            return [], []
        from .checkout.staleness import examine, touched_since

        log = self._checkout.log
        return examine(log, recorded if base is None else touched_since(log.repo, base, recorded))


def as_list(paths: Paths) -> list[str]:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in given]


def lookup(key: str) -> str:
    return normal(key, "the key")


def each_once(keys: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(map(lookup, one_or_many(keys)))]


def only_own(seen: Snapshot, keys: Iterable[str]) -> list[str]:
    """Those of the keys that the user has a memory under, and the team has not."""
    return [
        key
        for key in keys
        if any(memory_of(log.entity(MODULE, key)) for log in seen.personal)
        and not memory_of(seen.of_team().entity(key, missing_ok=True))
    ]


def recall_from(snapshot: Snapshot, key: str) -> Memory:
    return _recalled(snapshot, key)[0]


def _recalled(snapshot: Snapshot, key: str) -> tuple[Memory, bool]:
    """From the entity, so that only a miss needs the view, which a new clone has yet to build."""
    entity = snapshot.entity(key)
    if entity and (memory := memory_of(entity)):
        return memory, is_tied(entity)
    from .successors import miss

    raise miss(snapshot, key)


def _ties_in(snapshot: Snapshot) -> dict[str, Any]:
    return snapshot.read(view.VIEW, lambda db: view.extra(db, "about"))


def _caseless(text: str) -> str:
    return normal(text.casefold(), "the search text")
