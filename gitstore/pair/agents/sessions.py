"""Starting, rotating and replacing the sidekick."""

import os
import shlex

from gitstore.pair import clock
from gitstore.pair.outcome import Absent, Exit, Fields, Outcome, Refusal, Worded
from gitstore.pair.record import neighbours, reports, verdicts, worktree
from gitstore.pair.rules.agents import split_resuming
from gitstore.pair.rules.names import READY
from gitstore.pair.rules.permissions import UNKNOWN
from gitstore.pair.state import AgentCommand, Seat

from . import launching, lifecycle
from .channel import Channel
from .launching import Spawn as Spawn
from .master_mode import master_mode


def spawn(channel: Channel, request: Spawn) -> Outcome:
    for kind in filter(None, (request.kind, request.fallback)):
        launching.check_kind(kind)
    store, mux = channel.store, channel.mux
    if not request.kind and not store.state.sidekick.kind:
        raise Refusal(Exit.USAGE, "this pair has had no sidekick yet", remedy="pass --kind KIND")
    placement = request.placement or store.state.placement or os.environ.get("PSTACK_PLACEMENT")
    if placement not in (None, "", "split", "tab"):
        raise Refusal(
            Exit.USAGE, f"PSTACK_PLACEMENT is '{placement}'", remedy="set it to split or tab"
        )
    if request.fallback_args and not request.fallback:
        raise Refusal(Exit.USAGE, "--fallback-arg needs --fallback KIND")
    with channel.sending:
        sidekick = store.state.sidekick
        if channel.glance(sidekick).status != "absent":
            if not sidekick.bootstrap_pending or request.kind not in (None, sidekick.kind):
                raise Refusal(
                    Exit.STATE,
                    f"a {sidekick.kind} sidekick runs in pane {sidekick.pane_id}",
                    remedy="use it, run `nxs pair rotate`, or end it with `nxs pair close`",
                )
            if not lifecycle.is_ready(store):
                lifecycle.bootstrap_sidekick(channel, request.timeout, new_pane=False)
            return _started(channel)
        chosen = Seat(sidekick.name, request.pane or "")
        if request.pane == store.state.master.pane_id or (
            request.pane and not mux.is_vacant(chosen)
        ):
            raise Refusal(
                Exit.STATE,
                f"pane {request.pane} is missing or in use",
                remedy="name one at a shell prompt",
            )
        master, _ = master_mode(store.root, store.warn)
        command, fallback = launching.commands(store, request, master)
        # A sidekick that is its own fallback already stays so.
        replaced = [] if request.kind or request.fallback else sidekick.failovers
        launching.announce(channel, command, master)
        if fallback.kind and not replaced:
            launching.announce(channel, fallback, master)
        neighbours.warn_of_others(store)
        if reason := launching.preflight_failure(command, store.root, store.clock):
            if not fallback.kind or replaced:
                raise Refusal(
                    Exit.CHANNEL, f"preflight failed: {reason}", remedy="fix that or add --fallback"
                )
            store.warn(f"preflight failed: {reason}; starting the fallback, {fallback.kind}")
            _check_fallback(channel, fallback)
        lifecycle.stop_daemon_session(channel)
        with store.edit() as state:
            state.placement = placement or "split"
            state.direction = request.direction or ("" if request.kind else state.direction)
            state.sidekick.fallback, state.sidekick.failovers = fallback, replaced
            if reason:
                _record_failover(channel, command.kind, "preflight failed")
            store.record("master", "spawn", detail=(fallback if reason else command).kind)
        lifecycle.start(channel, fallback if reason else command, request.timeout, chosen)
        return _started(channel)


def rotate(channel: Channel) -> Outcome:
    """Give the sidekick a fresh conversation, in the same pane and with the same arguments."""
    store, agent = channel.store, channel.agent
    store.check_running()
    with channel.sending:
        if not agent.rotates:
            raise Refusal(
                Exit.STATE,
                f"{agent.kind} keeps one conversation",
                remedy="just send the next brief",
            )
        if not reports.answered(store) or not store.state.sidekick.rotation_required:
            raise Refusal(
                Exit.STATE,
                "rotation follows a brief that is done",
                remedy="unfinished work stays in its conversation",
            )
        look = channel.await_rest(clock.END_OF_TURN)
        if look.status not in ("idle", "absent"):
            raise Refusal(
                Exit.STATE, f"the sidekick is {look.status}", remedy="try again once it is idle"
            )
        lifecycle.end(channel, look, force=False)
        lifecycle.start(channel, launching.fresh(store.state.sidekick), clock.START)
        store.record("master", "rotate", detail=f"generation {store.state.sidekick.generation}")
        return _started(channel)


def failover(channel: Channel, reason: str = "", *, force: bool = False) -> Outcome:
    """Replace the sidekick with its fallback, for good."""
    store = channel.store
    with channel.sending:
        look = channel.look()
        sidekick = store.state.sidekick
        if not sidekick.fallback.kind:
            raise Refusal(
                Exit.STATE, "there is no fallback", remedy="name one with `spawn --fallback KIND`"
            )
        if sidekick.failovers:
            raise Refusal(
                Exit.STATE,
                f"the sidekick is the fallback, {sidekick.kind}, already",
                remedy="run `nxs pair close`, then `spawn --kind KIND`",
            )
        if look.status in ("working", "unknown") and not force:
            raise Refusal(
                Exit.STATE, f"the sidekick is {look.status}", remedy="wait, or pass --force"
            )
        _check_fallback(channel, sidekick.fallback)
        lifecycle.end(channel, look, force=force)
        unfinished = not reports.answered(store)
        _record_failover(channel, sidekick.kind, reason or "no reason given")
        lifecycle.start(channel, sidekick.fallback, clock.START)
        fields = _started(channel).fields
        state = store.state
        if unfinished and state.sent.kind == "plan":
            fields["discuss again"] = str(store.file("plans", state.sent.file))
        elif state.dispatch.brief and not reports.is_done(store, state.dispatch.brief):
            fields["dispatch again"] = str(store.file("briefs", state.dispatch.brief))
        return Outcome(fields)


def close(channel: Channel, *, force: bool = False) -> Outcome:
    """End the sidekick and remove its pane. Every document, and the queue, stays."""
    store = channel.store
    with channel.sending:
        fields = verdicts.adopt_all(store)
        # After its answer, an agent needs a moment to end its turn.
        look = channel.await_rest(clock.END_OF_TURN if reports.answered(store) and not force else 0)
        sidekick = store.state.sidekick
        if look.status in ("working", "unknown") and not force:
            raise Refusal(
                Exit.STATE,
                f"the sidekick is {look.status}",
                remedy="`nxs pair stop` has it report first, and --force does not",
            )
        if sidekick.pane_id or sidekick.daemon_session:
            lifecycle.end(channel, look, force=force)
        # Without an occupant, a pane that was found empty may be anyone's by now.
        ours = not sidekick.borrowed and (look.status != "absent" or bool(sidekick.occupant))
        if ours and channel.mux.is_vacant(sidekick):
            channel.mux.close(sidekick.pane_id)
        reports.close_unit(store)
        with store.edit() as state:
            if not state.closed:
                store.record("master", "close", state.dispatch.brief)
            state.closed = state.sent.seen = True
            state.sidekick.pane_id = state.sidekick.occupant = ""
            state.sidekick.rotation_required = False
    ended = None if look.status == "absent" else sidekick.name
    return Outcome({"closed": state.slug, "ended": ended, **fields})


def _check_fallback(channel: Channel, fallback: AgentCommand) -> None:
    if reason := launching.preflight_failure(fallback, channel.store.root, channel.clock):
        raise Refusal(Exit.CHANNEL, f"the fallback cannot start: {reason}")


def _record_failover(channel: Channel, kind: str, reason: str) -> None:
    with channel.store.edit() as state:
        detail = f"{kind} to {state.sidekick.fallback.kind}: {reason}"
        state.sidekick.failovers.append(detail)
        channel.store.record("master", "failover", state.dispatch.brief, detail)


def _started(channel: Channel) -> Outcome:
    sidekick = channel.store.state.sidekick
    mode = sidekick.permission_mode
    fields: Fields = {
        "sidekick": sidekick.name,
        "kind": sidekick.kind,
        "pane": sidekick.pane_id,
        "permission": Absent.UNKNOWN if mode == UNKNOWN else mode,
        "generation": sidekick.generation,
        "ready": str(channel.store.file("reports", READY)),
    }
    if sidekick.allow_git and channel.agent.add_dir and sidekick.permission_mode != "plan":
        fields["may write"] = [str(folder) for folder in worktree.git_folders(channel.store.root)]
    if lacks := launching.lacks(channel.store, sidekick):
        fields["cannot"] = lacks
    if once := split_resuming(channel.agent, sidekick.native_args)[1]:
        fields["first start only"] = Worded(shlex.join(once), once)
    if sidekick.failovers:
        fields["failover"] = sidekick.failovers[-1]
    return Outcome(fields)
