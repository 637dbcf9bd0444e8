"""Everything that the page shows, read from the store."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitstore.base.times import iso, now_ms
from gitstore.board.item import STATUSES, Item
from gitstore.chat.api import Chat
from gitstore.chat.message import Message
from gitstore.log import Db
from gitstore.memory import view
from gitstore.memory.lines import guard_lines
from gitstore.memory.prime import Primed
from gitstore.memory.reads import Reads
from gitstore.memory.record import EXTRAS, Memory, items_of
from gitstore.memory.review.waiting import Waiting
from gitstore.memory.snapshot import Scope, Snapshot
from gitstore.memory.successors import Successor, all_leads
from gitstore.memory.tidy.chores import chores
from gitstore.workspace.board import Board
from gitstore.workspace.prime import session_start

from .activity import Action, activity
from .attention import Concern, concerns

Extras = Mapping[str, Mapping[str, Any]]
"""For each register beyond the record, its values by key."""


class Card(NamedTuple):
    """`read` is where an agent meets it: at the start, outside the budget, or on items."""

    memory: Memory
    read: str
    places: list[str]
    guards: list[str]
    flags: list[str]


class Contents(NamedTuple):
    project: str
    made: str
    cards: list[Card]
    leads: dict[str, Successor]
    primed: Primed
    budget: int
    lacks_personal: bool
    concerns: list[Concern]
    review: list[Waiting]
    activity: list[Action]
    lanes: dict[str, list[Item]]
    threads: list[list[Message]]


def gather(snapshot: Snapshot, store: Reads, board: Board, chat: Chat, budget: int) -> Contents:
    def query(db: Db) -> tuple[dict[str, Memory], Extras]:
        memories = {memory.key: memory for memory in view.select(db, "ORDER BY position")}
        return memories, {name: view.extra(db, name) for name in EXTRAS}

    memories, extras = snapshot.read(view.VIEW, query)
    primed = session_start(snapshot, budget)
    found = [*concerns(snapshot.repo, chores(snapshot), memories, extras["about"])]
    has_log = snapshot.log.tip() is not None
    return Contents(
        project=os.path.basename(snapshot.repo.root),
        made=iso(now_ms() // 1000),
        cards=_cards([*memories.values()], extras, primed, found),
        leads=all_leads(snapshot),
        primed=primed,
        budget=budget,
        lacks_personal=not snapshot.personal and _has_personal(snapshot),
        concerns=found,
        review=store.review(),
        activity=activity(snapshot.log) if has_log else [],
        lanes=_lanes(board) if has_log else {},
        threads=[chat.show(thread.thread) for thread in chat.threads()] if has_log else [],
    )


def _cards(
    memories: Sequence[Memory], extras: Extras, primed: Primed, found: Sequence[Concern]
) -> list[Card]:
    shown = {line["key"] for line in primed.memories}

    def card(memory: Memory) -> Card:
        own = {name: held[memory.key] for name, held in extras.items() if memory.key in held}
        read = "start" if memory.key in shown else "outside"
        return Card(
            memory,
            "items" if items_of(memory) else read,
            [f"{name} {path}" for name in ("about", "applies") for path in own.get(name, ())],
            [*guard_lines(own)],
            [concern.name for concern in found if memory.key in concern.keys],
        )

    return [*map(card, memories)]


def _has_personal(snapshot: Snapshot) -> bool:
    stores = snapshot.owner.take(Scope.AGENT).personal
    return any(log.peek(view.VIEW, view.tally).listed for log in stores)


def _lanes(board: Board) -> dict[str, list[Item]]:
    items = board.list(*STATUSES)
    ready = {each.item.id for each in board.next(limit=len(items) + 1)}
    by_status = {"in_progress": "In progress", "closed": "Closed"}
    lanes: dict[str, list[Item]] = {
        name: [] for name in ("In progress", "Ready", "Waiting", "Deferred", "Closed")
    }
    for item in items:
        lane = "Deferred" if item.deferred else "Ready" if item.id in ready else "Waiting"
        lanes[by_status.get(item.status, lane)].append(item)
    return lanes
