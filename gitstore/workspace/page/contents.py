"""Everything that the page shows, read from the store."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitstore.board.item import STATUSES, Item
from gitstore.chat.api import Chat
from gitstore.chat.message import Message
from gitstore.memory import view
from gitstore.memory.feed import Logged
from gitstore.memory.prime import Primed
from gitstore.memory.reads import Reads
from gitstore.memory.record import EXTRAS, Memory, items_of
from gitstore.memory.snapshot import Snapshot
from gitstore.workspace.board import Board
from gitstore.workspace.prime import session_start

from .attention import Concern, concerns

_RECENT = 200


class Card(NamedTuple):
    """`read` is where an agent meets it: at the start, outside the budget, or on items."""

    memory: Memory
    read: str
    extras: dict[str, Any]
    flags: list[str]


class Contents(NamedTuple):
    project: str
    cards: list[Card]
    primed: Primed
    budget: int
    concerns: list[Concern]
    activity: list[Logged]
    lanes: dict[str, list[Item]]
    threads: list[list[Message]]


def gather(snapshot: Snapshot, store: Reads, board: Board, chat: Chat, budget: int) -> Contents:
    memories = snapshot.read(view.VIEW, lambda db: [*view.select(db, "ORDER BY position")])
    primed = session_start(snapshot, budget)
    found = concerns(snapshot, store, memories)
    has_log = snapshot.log.tip() is not None
    return Contents(
        project=os.path.basename(snapshot.repo.root),
        cards=_cards(snapshot, memories, primed, found),
        primed=primed,
        budget=budget,
        concerns=found,
        activity=store.log(limit=_RECENT, patch=True),
        lanes=_lanes(board) if has_log else {},
        threads=[chat.show(thread.thread) for thread in chat.threads()] if has_log else [],
    )


def _cards(
    snapshot: Snapshot, memories: Sequence[Memory], primed: Primed, found: Sequence[Concern]
) -> list[Card]:
    extras = snapshot.read(view.VIEW, lambda db: {name: view.extra(db, name) for name in EXTRAS})
    shown = {line["key"] for line in primed.memories}
    flagged = {concern.name: {*concern.keys} for concern in found}
    return [
        Card(
            memory,
            "items" if items_of(memory) else "start" if memory.key in shown else "outside",
            {name: [*held[memory.key]] for name, held in extras.items() if memory.key in held},
            [name for name, keys in flagged.items() if memory.key in keys],
        )
        for memory in memories
    ]


def _lanes(board: Board) -> dict[str, list[Item]]:
    items = board.list(*STATUSES)
    ready = {each.item.id for each in board.next(limit=len(items) + 1)}
    lanes: dict[str, list[Item]] = {"In progress": [], "Ready": [], "Waiting": [], "Closed": []}
    for item in items:
        by_status = {"in_progress": "In progress", "closed": "Closed"}
        lanes[by_status.get(item.status, "Ready" if item.id in ready else "Waiting")].append(item)
    return lanes
