"""The messages that start or end a turn: plans, briefs and stop. Also the queue and the pause."""

import contextlib
import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gitstore.base import files
from gitstore.base.text import abridged
from gitstore.pair import clock, sandbox
from gitstore.pair.agents import launching, lifecycle, sessions
from gitstore.pair.agents.channel import Channel, Look, message, uninterrupted
from gitstore.pair.outcome import Absent, Exit, Fields, Outcome, Refusal, Worded
from gitstore.pair.record import (
    checks,
    evidence,
    memories,
    neighbours,
    plans,
    reports,
    units,
    verdicts,
    worktree,
)
from gitstore.pair.record.store import PairStore, event_row, stamp
from gitstore.pair.rules import gates, names
from gitstore.pair.rules.evidence import commits_asked
from gitstore.pair.rules.record import PairEvent
from gitstore.pair.rules.scope import parse_scope
from gitstore.pair.state import Dispatch, Sent

from .waiting import wait


def discuss(channel: Channel, reference: str, seconds: float) -> Outcome:
    store = channel.store
    store.check_running()
    plan = store.resolve("plans", reference)
    gates.check_filled(store.document("plans", plan), f"plan {plan}")
    plans.check_no_gate(store, plan)
    with channel.sending:
        fields, look = _make_room(channel)
        plans.pin(store, plan)
        line = message("PLAN", store.file("plans", plan))
        open_turn(channel, Turn("plan", plan, line, "send-plan"), look)
    return wait(channel, seconds).after(fields)


def dispatch(
    channel: Channel, reference: str, seconds: float | None, *, skip_steps: bool = False
) -> Outcome:
    """With `seconds` None it only sends."""
    store = channel.store
    unit = _checked_brief(store, reference)
    worktree.head(store.root)
    with channel.sending:
        _check_neighbours(store, unit)
        fields, look = _make_room(channel, unit)
        fields |= memories.attach(store, unit)
        _warn_of_obstacles(store, unit, waits=seconds is not None)
        path = store.file("briefs", unit)
        if fresh := store.state.dispatch.brief != unit:
            reports.close_unit(store)
        running = replace(evidence.begin(store, unit), generation=store.state.sidekick.generation)
        detail = "queued" if store.queued == unit else ""
        turn = Turn("brief", unit, message("BRIEF", path), "send-brief", detail, running)
        open_turn(channel, turn, look)
        if fresh:
            store.record("master", "base", unit, running.head, at=running.at)
    if seconds is None:
        return Outcome({"state": "sent", **fields, "brief": str(path)})
    return wait(channel, seconds, skip_steps=skip_steps).after(fields)


def stop(channel: Channel, seconds: float) -> Outcome:
    store = channel.store
    channel.require_mux()
    with channel.sending:
        look = channel.look()
        channel.check_reachable(look)
        # A plan round may have come after the unit that is still open.
        unit = reports.open_unit(store) if reports.answered(store) else ""
        name = names.stop_report(unit or store.state.sent.file or names.READY)
        line = message("STOP", store.path)
        open_turn(channel, Turn("stop", name, line, "send-stop"), look)
        fields = clear_queue(store).fields if store.queued else {}
    return wait(channel, seconds, only=name).after(fields)


def queue(channel: Channel, reference: str, *, replace: bool = False) -> Outcome:
    store = channel.store
    unit = _checked_brief(store, reference)
    channel.require_mux()
    look = channel.look()
    channel.check_reachable(look)
    with store.edit() as state:
        if look.status == "idle":
            raise Refusal(
                Exit.STATE, "the sidekick is idle", remedy="send the brief with `nxs pair dispatch`"
            )
        if (state.sent.file, state.sent.seen) == (unit, False):
            raise Refusal(
                Exit.STATE, f"{unit} is running now", remedy="queue the brief that follows it"
            )
        if store.queued not in ("", unit) and not replace:
            raise Refusal(
                Exit.STATE, f"the queue holds {store.queued}", remedy="pass --replace or --clear"
            )
        if store.queued != unit:
            store.write("queue", f"{store.file('briefs', unit)}\n")
            store.record("master", "queue", unit, "set")
    return Outcome({"queued": str(store.file("briefs", unit))})


def clear_queue(store: PairStore) -> Outcome:
    with store.lock:
        if unit := store.queued:
            store.record("master", "queue", unit, "cleared")
        files.remove(store.path / "queue")
    return Outcome({"unqueued": str(store.file("briefs", unit)) if unit else None})


def pause(store: PairStore, reason: str) -> Outcome:
    with store.lock:
        store.write("paused", f"{reason}\n")
        store.record("master", "pause", detail=reason)
    return Outcome({"paused": store.paused or ""})


def resume(store: PairStore) -> Outcome:
    with store.lock:
        if store.paused is not None:
            files.remove(store.path / "paused")
            store.record("master", "resume")
    return Outcome({"paused": Absent.NO})


def _checked_brief(store: PairStore, reference: str) -> str:
    store.check_running()
    unit = store.resolve("briefs", reference)
    brief = store.document("briefs", unit)
    gates.check_brief(brief, f"brief {unit}")
    checks.listed(store, unit)
    plans.check_agreed(store, brief)
    if reports.is_done(store, unit):
        raise Refusal(Exit.STATE, f"{unit} is done", remedy="put further work into a new brief")
    return unit


def _warn_of_obstacles(store: PairStore, unit: str, *, waits: bool) -> None:
    neighbours.warn_of_others(store)
    checks.warn_of_gaps(store, unit)
    last = store.state.dispatch
    if last.brief not in ("", unit) and not reports.is_done(store, last.brief):
        left = worktree.since(store.root, last).uncommitted
        if left:
            store.warn(
                f"{last.brief} has left uncommitted changes, which {unit} finds in the work tree: "
                f"{abridged(left)}"
            )
    sidekick = store.state.sidekick
    for lack in launching.lacks(store, sidekick):
        if lack.what == sandbox.COMMIT and commits_asked(store.document("briefs", unit)):
            store.warn(
                f"{unit} asks for commits, which {sidekick.kind}'s sandbox does not allow; if the "
                f"human agrees, run `nxs pair close` and `nxs pair spawn {lack.flag}`"
            )
        elif lack.what == sandbox.PROMPT and not waits:
            store.warn(f"{sidekick.kind} cannot prompt you from its sandbox; run `nxs pair wait`")


def _check_neighbours(store: PairStore, unit: str) -> None:
    """Two sidekicks that write in one work tree would commit each other's files."""

    def writes(store: PairStore, unit: str) -> bool:
        brief = store.document("briefs", unit)
        return bool(commits_asked(brief) or parse_scope(brief.section("scope")).allowed)

    if not writes(store, unit):
        return
    for other in neighbours.at_work(store, store.root):
        if (theirs := reports.open_unit(other)) and writes(other, theirs):
            raise Refusal(
                Exit.STATE,
                f"the pair '{other.state.slug}' has the unit {theirs} open in this work tree",
                remedy=f"wait for it, end that pair with `nxs pair close {other.path}`, or close "
                "this one and give it a tree of its own with `nxs pair init SLUG --worktree`",
            )


def _check_no_other_unit(store: PairStore, brief: str, look: Look) -> None:
    """A second unit would take over the first one's edits, and nobody would finish those."""
    if (unit := reports.open_unit(store)) in ("", brief):
        return
    number = f"{names.sequence(unit):03d}"
    if look.status == "working":
        why, way = "the sidekick is working", "`wait` for it and `queue` this brief"
    elif units.load(store, unit).open_objections:
        why = "it is paused at an objection"
        way = f"answer it with `new-steer {number} --supersedes`"
    elif store.file("reports", unit).exists():
        why = "it has no done report that holds up"
        way = f"`dispatch {number}` again, or judge it with `review {number} --verdict`"
    else:
        why, way = "it has no report", f"`dispatch {number}` again"
    raise Refusal(
        Exit.STATE, f"{unit} is still open: {why}", remedy=f"{way}, or end it with `stop`"
    )


def _make_room(channel: Channel, brief: str = "") -> tuple[Fields, Look]:
    """An idle sidekick, in a fresh conversation if one is due, and the work tree for `brief`."""
    store = channel.store
    channel.require_mux()
    fields = verdicts.adopt_all(store)  # First, so that a fresh sidekick is primed with the facts.
    answered = reports.answered(store)
    if answered and store.state.sidekick.rotation_required:
        sessions.rotate(channel)
        generation = store.state.sidekick.generation
        fields["rotated"] = Worded(f"generation {generation}", generation)
    # After its answer, an agent needs a moment to end its turn.
    look = channel.await_rest(clock.END_OF_TURN if answered else 0)
    channel.check_reachable(look)
    if not lifecycle.is_ready(store):
        raise Refusal(
            Exit.STATE, "the sidekick has not reported ready", remedy="run `nxs pair spawn` again"
        )
    if brief:
        _check_no_other_unit(store, brief, look)
    if look.status != "idle":
        raise Refusal(
            Exit.STATE,
            f"the sidekick is {look.status}",
            remedy="`nxs pair wait` for it, or `nxs pair queue` the brief",
        )
    return fields, look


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
def announced(store: PairStore, name: str, unit: str, detail: str) -> Iterator[None]:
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
