"""The board's operations. Wherever an id is taken, a suffix that only one id has will do."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath
from gitstore.base.ids import new_id
from gitstore.base.text import comparable
from gitstore.log import Db, Log

from . import view, writes
from .graph import cycles
from .item import DEPENDENCY, MODULE, STATUSES, Item, checked

if TYPE_CHECKING:
    from .beads.run import BoardImport


@dataclass(frozen=True)
class Blocked:
    """`cycle` has the items that all wait for each other, after a merge or through parents."""

    item: Item
    blocked_by: list[str]
    cycle: list[str]

    def as_json(self) -> dict[str, Any]:
        return {**self.item.as_json(), "blocked_by": self.blocked_by, "cycle": self.cycle}


class Items:
    def __init__(self, log: Log, cwd: str) -> None:
        self._log = log
        self._cwd = cwd

    def create(
        self,
        title: str,
        *,
        description: str | None = None,
        type: str | None = None,
        priority: str | None = None,
        parent: str | None = None,
        depends_on: Iterable[str] = (),
        allow_secret: bool = False,
    ) -> Item:
        values = checked(title=title or "", description=description, type=type, priority=priority)
        blockers = [depends_on] if isinstance(depends_on, str) else depends_on
        with self._log.write(allow_secret=allow_secret) as tx:
            if parent:
                values["parent"] = writes.current(tx, self._id(parent)).id
            for blocker in blockers:
                values[DEPENDENCY + writes.current(tx, self._id(blocker)).id] = True
            item_id = new_id(tx.replica, lambda candidate: tx.get(MODULE, candidate))
            return writes.put(tx, item_id, "create", values)

    def update(
        self,
        item: str,
        *,
        title: str | None = None,
        description: str | None = None,
        type: str | None = None,
        priority: str | None = None,
        parent: str | None = None,
        allow_secret: bool = False,
    ) -> Item:
        """None leaves a field alone; "" clears the description or the parent."""
        values = checked(title=title, description=description, type=type, priority=priority)
        if not values and parent is None:
            raise NxsError(
                "validation",
                "nothing to update",
                remedy="give --title, --description, --type, --priority or --parent",
            )
        with self._log.write(allow_secret=allow_secret) as tx:
            if parent is not None:
                values["parent"] = parent and writes.current(tx, self._id(parent)).id
            return writes.update(tx, self._id(item), values)

    def claim(self, item: str) -> Item:
        """Take an item. One that is claimed already, under any name, is a `conflict`."""
        with self._log.write() as tx:
            return writes.claim(tx, self._id(item))

    def close(self, item: str, *, reason: str, allow_secret: bool = False) -> Item:
        with self._log.write(allow_secret=allow_secret) as tx:
            return writes.close(tx, self._id(item), reason or "")

    def reopen(self, item: str) -> Item:
        """Make a closed, claimed or deferred item open and unclaimed."""
        with self._log.write() as tx:
            return writes.reopen(tx, self._id(item))

    def defer(self, item: str, *, until: str | None = None) -> Item:
        """Keep an item and all below it out of `next` and prime. `until` is an ISO 8601 date."""
        with self._log.write() as tx:
            deferred = writes.defer(tx, self._id(item), until)
        if not deferred.deferred:
            self._log.warn(f"{until} has passed, so {deferred.id} is not set aside")
        return deferred

    def undefer(self, item: str) -> Item:
        with self._log.write() as tx:
            back = writes.undefer(tx, self._id(item))
        for cause in self._log.read(view.VIEW, lambda db: view.deferred_above(db, back.id)):
            self._log.warn(f"{back.id} stays aside while {cause}, which is above it, is deferred")
        return back

    def add_dependency(self, item: str, blocker: str) -> Item:
        return self._depend(item, blocker, True)

    def remove_dependency(self, item: str, blocker: str) -> Item:
        return self._depend(item, blocker, False)

    def import_from(
        self, path: StrPath, *, dry_run: bool = False, allow_secret: bool = False
    ) -> BoardImport:
        """Add the issues of a beads export, in one commit. No edit made here is undone."""
        from .beads.run import import_beads

        return import_beads(self._log, os.path.join(self._cwd, path), dry_run, allow_secret)

    def list(self, *statuses: str, mine: bool = False) -> builtins.list[Item]:
        """By priority, then oldest first. Without `statuses`: all that are not closed.

        `mine` keeps only those that the actor has claimed.
        """
        for status in set(statuses) - set(STATUSES):
            raise NxsError(
                "validation",
                f"the status {status!r} is unknown",
                remedy=f"use {', '.join(STATUSES)}",
            )
        wanted = statuses or STATUSES[:2]
        where = f"status IN ({', '.join('?' * len(wanted))})"
        items = self._log.read(view.VIEW, lambda db: view.select(db, where, wanted))
        if not mine:
            return items
        me = comparable(self._log.writer.name)
        return [item for item in items if item.assignee and comparable(item.assignee) == me]

    def blocked(self) -> builtins.list[Blocked]:
        def query(db: Db) -> builtins.list[Blocked]:
            items, waits = view.select(db, view.BLOCKED), view.open_blockers(db)
            edges = view.open_parts(db)
            for item in items:
                edges[item.id] = edges.get(item.id, []) + waits[item.id]
            circles = cycles(edges)
            return [Blocked(item, waits[item.id], circles.get(item.id, [])) for item in items]

        return self._log.read(view.VIEW, query)

    def _depend(self, item: str, blocker: str, wanted: bool) -> Item:
        with self._log.write() as tx:
            return writes.depend(tx, self._id(item), self._id(blocker), wanted)

    def _id(self, given: str) -> str:
        return self._log.read(view.VIEW, lambda db: view.full_id(db, given))
