"""Sends a message and records it, as one step."""

import contextlib
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from gitstore.base import files
from gitstore.pair.agents.channel import Channel, Look, uninterrupted
from gitstore.pair.outcome import Refusal
from gitstore.pair.record.store import Store, event_row, stamp
from gitstore.pair.rules.record import PairEvent
from gitstore.pair.state import Dispatch, Sent


@dataclass(frozen=True)
class Turn:
    """A message of `kind` that the report `name` will answer, and its row in events.tsv."""

    kind: str
    name: str
    line: str
    event: str
    detail: str = ""
    dispatch: Dispatch | None = None


@contextlib.contextmanager
def announced(store: Store, name: str, unit: str, detail: str) -> Iterator[None]:
    """Record a message before it is sent, since the sidekick may act on it at once.

    The row is taken back if the message does not get through.
    """
    row = event_row(PairEvent(int(store.clock.now()), "master", name, unit, detail))
    with uninterrupted():
        store.append("events.tsv", row)
        try:
            yield
        except Refusal:
            with store.lock:
                before, _, after = store.text("events.tsv").rpartition(row + "\n")
                store.write("events.tsv", before + after)
            raise


def open_turn(channel: Channel, turn: Turn, look: Look) -> None:
    store = channel.store
    reply = store.file("reports", turn.name)
    with announced(store, turn.event, turn.name, turn.detail):
        with store.edit() as state:
            before = copy.deepcopy(state)
            state.sent = Sent(turn.name, turn.kind, int(store.clock.now()), seen=False)
            state.dispatch = turn.dispatch or state.dispatch
            if old := stamp(reply):
                if not state.shown.get(turn.name, "").endswith(old):
                    store.warn(f"no wait has returned {reply}; read it before it is written anew")
                state.shown[turn.name] = old  # Only what is written from now on is the answer.
        try:
            channel.tell(turn.line, look, lambda: stamp(reply) != old)
        except Refusal:
            with store.edit() as state:
                state.sent, state.dispatch, state.shown = before.sent, before.dispatch, before.shown
            raise
        if store.queued == turn.name:
            files.remove(store.path / "queue")
