"""`Workspace.board`: the board together with the memories that are read on its items."""

import builtins
from dataclasses import dataclass
from typing import Any

from gitstore.base.budget import check_page
from gitstore.base.errors import NxsError
from gitstore.base.jsonform import json_form
from gitstore.board import view
from gitstore.board.api import Items
from gitstore.board.item import MODULE, Item
from gitstore.board.view import LostWrite, lost_claims, lost_writes
from gitstore.log import Db, stored_entity
from gitstore.memory import view as memory_view
from gitstore.memory.record import Memory
from gitstore.memory.snapshot import Scope, Snapshots


@dataclass(frozen=True)
class ShownItem:
    item: Item
    blocked_by: list[str]
    children: list[str]
    overruled: list[LostWrite]
    memories: list[Memory]
    deferred_by: list[str]
    """The deferred items above it."""

    def as_json(self) -> dict[str, Any]:
        return {
            **self.item.as_json(),
            "blocked_by": self.blocked_by,
            "deferred_by": self.deferred_by,
            "children": self.children,
            "overruled": json_form(self.overruled),
            "memories": [memory.as_json() for memory in self.memories],
        }


@dataclass(frozen=True)
class Ready:
    item: Item
    memory_count: int

    def as_json(self) -> dict[str, Any]:
        return {**self.item.as_json(), "memory_count": self.memory_count}


class Board(Items):
    def __init__(self, snapshots: Snapshots, cwd: str) -> None:
        super().__init__(snapshots.log, cwd)
        self._snapshots = snapshots

    def show(self, item: str) -> ShownItem:
        """One item, with the full text of the memories that name exactly it."""
        item_id = self._id(item)
        snapshot = self._snapshots.take(Scope.TEAM)
        memories = snapshot.read(memory_view.VIEW, lambda db: memory_view.for_item(db, item_id))

        def query(db: Db) -> ShownItem:
            stored = stored_entity(db, MODULE, item_id)
            return ShownItem(
                item=view.select(db, "id = ?", [item_id])[0],
                blocked_by=view.open_blockers(db, item_id).get(item_id, []),
                children=[child.id for child in view.select(db, "parent = ?", [item_id])],
                overruled=lost_writes(stored) if stored else [],
                memories=memories,
                deferred_by=view.deferred_above(db, item_id),
            )

        return self._log.peek(view.VIEW, query)

    def next(self, *, limit: int = 20, offset: int = 0) -> builtins.list[Ready]:
        """Open items that are not claimed, blocked or deferred: by priority, then oldest first."""
        if limit < 1:
            raise NxsError("validation", f"the limit is {limit}", remedy="give 1 or more")
        check_page(limit, offset)
        snapshot = self._snapshots.take(Scope.TEAM)
        items, lost = self._log.peek(
            view.VIEW,
            lambda db: (
                view.select(db, view.READY, limit=limit + offset)[offset:],
                lost_claims(db),
            ),
        )
        for claim in lost:
            self._log.warn(str(claim))
        ids = [item.id for item in items]
        counts = snapshot.read(memory_view.VIEW, lambda db: memory_view.counts_by_item(db, ids))
        return [Ready(item, counts.get(item.id, 0)) for item in items]
