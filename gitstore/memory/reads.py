"""The reading half of `Workspace.memory`.

Reads must start quickly, so whatever only rare commands need is imported there.
"""

from __future__ import annotations

import builtins
import itertools
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from gitstore.base.errors import NxsError
from gitstore.base.text import normal
from gitstore.log import Db, Log, stored_entity

from . import MODULE, registers, view
from .record import EXTRAS, Memory, memory_of, sound_values
from .review.served import Served

if TYPE_CHECKING:
    from gitstore.base.files import StrPath

    from .conflicts import Conflict
    from .feed import Logged
    from .history import Change
    from .retrieval.context import Context
    from .retrieval.search import Hit
    from .review.waiting import Waiting
    from .staleness import Awaited, Stale

    Paths = StrPath | Iterable[StrPath]


class Reads:
    """`served` is this store. `told` is what an agent is told, personal memories included.

    Paths are relative to `cwd`, in the work tree of `project`. `find_item` turns what a user typed
    into a board item's id, and what the item says.
    """

    def __init__(
        self,
        served: Served,
        told: Served,
        project: Log,
        cwd: str,
        find_item: Callable[[str], tuple[str, str]],
    ) -> None:
        self._served = served
        self._told = told
        self._log = served.log
        self._project = project
        self._cwd = cwd
        self._find_item = find_item

    def recall(self, key: str) -> Memory:
        return recall_from(self._told, lookup(key))

    def recall_with_ties(self, key: str) -> tuple[Memory, bool]:
        """`recall`, and whether the memory is about any path. Only then can it be `stale`."""
        memory, values = _recalled(self._told, lookup(key))
        return memory, bool(values.get("about"))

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
        if offset < 0 or (limit is not None and limit < 0):
            raise NxsError("validation", "limit and offset count entries", remedy="give 0 or more")
        filters = registers.checked(category=category, scope=scope)
        where = " AND ".join(["1", *(f"{name} = ?" for name in filters)])
        tail = f"WHERE {where} ORDER BY {'position' if ordered else 'key'}"
        needle = _caseless(search) if search else ""
        served = self._told if with_personal else self._served
        keys = None
        if about is not None:
            from .staleness import keys_about

            recorded = served.read(view.VIEW, lambda db: view.extra(db, "about"))
            keys = keys_about(self._project.repo, self._cwd, os.fspath(about), recorded)

        def query(db: Db) -> builtins.list[Memory]:
            found = (
                memory
                for memory in view.select(db, tail, [*filters.values()])
                if (keys is None or memory.key in keys)
                and (
                    not needle
                    or needle in _caseless(memory.key)
                    or needle in _caseless(memory.body)
                )
            )
            rest = itertools.islice(found, min(offset, 2**31), None)
            return [*itertools.islice(rest, None if limit is None else min(limit, 2**31))]

        return served.read(view.VIEW, query)

    def search(self, words: str, *, limit: int = 10) -> builtins.list[Hit]:
        """The best matches by BM25 over key, introduction and text, each with a snippet."""
        from .retrieval.search import search

        return search(self._told, normal(words, "the search text"), limit)

    def context(
        self,
        task: str | None = None,
        *,
        paths: Paths = (),
        item: str | None = None,
        budget: int | None = None,
    ) -> Context:
        """What bears on a piece of work, best first, in at most `budget` bytes of text."""
        from .retrieval.context import context_for
        from .retrieval.work import described

        item_id, item_text = self._find_item(item) if item else (None, "")
        work = described(self._log.repo, self._cwd, task, as_list(paths), item_id, item_text)
        return context_for(self._told, work, budget)

    def index(self) -> builtins.list[Memory]:
        """What a session start reads, in reading order, whatever the budget."""
        return self._served.read(view.VIEW, view.listed)

    def for_item(self, item: str) -> builtins.list[Memory]:
        """The item-scoped memories that name exactly this board item, in reading order."""
        item = normal(item, "the id")
        return self._served.read(view.VIEW, lambda db: view.for_item(db, item))

    def history(self, key: str) -> builtins.list[Change]:
        """Every op on the key, newest first: forgotten and overruled texts too."""
        from .history import changes_of

        return changes_of(self._log, lookup(key))

    def log(
        self,
        *,
        since: str | None = None,
        author: str | None = None,
        agent: bool = False,
        limit: int | None = None,
        patch: bool = False,
    ) -> builtins.list[Logged]:
        """The changes to all memories, newest first. `since` is a time as git reads it."""
        from .feed import feed, pick_of

        return feed(self._log, pick_of(self._log, since, author, agent, limit), patch)

    def conflicts(self) -> builtins.list[Conflict]:
        """Where writes that did not see each other differ. The same on every synced clone."""
        from .conflicts import open_conflicts

        return self._log.query(open_conflicts)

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
        from .review.waiting import in_cache

        return self._served.query(in_cache) if self._served.under_review() else []

    def export(self) -> builtins.list[dict[str, Any]]:
        """Every memory's record in reading order, with any other register that is set."""

        def query(db: Db) -> builtins.list[dict[str, Any]]:
            records = {m.key: m.as_json() for m in view.select(db, "ORDER BY position")}
            for name in EXTRAS:
                for key, value in view.extra(db, name).items():
                    records[key][name] = value
            return [*records.values()]

        return self._log.read(view.VIEW, query)

    def _examined(
        self, key: str | None, base: str | None
    ) -> tuple[builtins.list[Stale], builtins.list[Awaited]]:
        # A pull request's own memories, and its confirmations, have not been approved yet.
        source = self._log if base is not None else self._served if key is None else self._told
        if key is None:
            recorded = source.read(view.VIEW, lambda db: view.extra(db, "about"))
        else:
            key = lookup(key)
            entity = source.query(lambda db: stored_entity(db, MODULE, key))
            values = sound_values(entity)[0] if entity else {}
            recorded = {key: values["about"]} if values.get("about") and "body" in values else {}
        if not recorded and base is None:
            return [], []
        from .staleness import examine, touched_since

        log = self._project
        return examine(log, recorded if base is None else touched_since(log.repo, base, recorded))


def as_list(paths: Paths) -> list[str]:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in given]


def lookup(key: str) -> str:
    return normal(key, "the key")


def recall_from(served: Served, key: str) -> Memory:
    return _recalled(served, key)[0]


def _recalled(served: Served, key: str) -> tuple[Memory, dict[str, Any]]:
    """From the entity, so that only a miss needs the view, which a new clone has yet to build."""
    entity = served.query(lambda db: stored_entity(db, MODULE, key))
    values = sound_values(entity)[0] if entity else {}
    if memory := memory_of(entity, values):
        return memory, values
    raise served.read(view.VIEW, lambda db: view.miss(db, key))


def _caseless(text: str) -> str:
    return normal(text.casefold(), "the search text")
