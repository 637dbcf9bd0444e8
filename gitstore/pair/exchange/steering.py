"""What the master sends into a running brief: steers, and notes on its steps."""

from gitstore.pair import clock
from gitstore.pair.agents.channel import Channel, message
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.record import reports, units
from gitstore.pair.record.store import PairStore
from gitstore.pair.rules import gates, names
from gitstore.pair.rules.document import Paper
from gitstore.pair.rules.record import Steer, Unit
from gitstore.pair.rules.scope import parse_effect

from .sending import Turn, announced, open_turn
from .waiting import wait


def steer(
    channel: Channel,
    reference: str,
    seconds: float,
    *,
    interrupt: bool = False,
    force: bool = False,
) -> Outcome:
    store = channel.store
    name = store.resolve("steers", reference)
    path = store.file("steers", name)
    line = message("STEER", path)
    with channel.sending:
        unit, steer = _checked_steer(store, name)
        objecting = bool(unit.open_objections)
        look = channel.await_rest(clock.END_OF_TURN if objecting else 0)
        channel.check_reachable(look)
        if look.status == "unknown" and not force:
            raise Refusal(
                Exit.STATE,
                "the sidekick's state is unknown",
                remedy="read its pane, or pass --force",
            )
        if not objecting and (look.status == "idle" or reports.answered(store)):
            raise Refusal(
                Exit.STATE,
                "the sidekick is not working on the brief",
                remedy="`nxs pair wait` for its report, "
                "or put the change into the brief and dispatch that",
            )
        if interrupt and look.status != "idle" and (look := channel.interrupt()).status != "idle":
            raise Refusal(
                Exit.DIALOG,
                f"the sidekick is {look.status} after Esc",
                remedy="nothing was sent, read its pane",
            )
        if not objecting:
            with announced(store, "send-steer", unit.name, f"s{steer.number}"):
                route = channel.tell(line, look)
            return Outcome({"state": look.status, "steer": str(path), "route": route})
        if steer.supersedes:
            objection = reports.assess(store, steer.supersedes)
            reports.register(store, objection)
            reports.note_shown(store, objection)
        open_turn(channel, Turn("brief", unit.name, line, "send-steer", f"s{steer.number}"), look)
    return wait(channel, seconds).after({"steer": str(path)})


def _checked_steer(store: PairStore, name: str) -> tuple[Unit, Steer]:
    document = store.document("steers", name)
    gates.check_filled(document, f"steer {name}")
    gates.check_choice(document, "kind", gates.STEER_KINDS, f"steer {name}")
    parse_effect(document.headers.get("scope effect", ""), may_ban=True)
    unit = units.load(store, units.current(store))
    steer = next((each for each in unit.steers if each.name == name), None)
    if steer is None or store.state.sent.file != unit.name:
        raise Refusal(
            Exit.STATE, f"{name} is not for a running brief", remedy="see `nxs pair status`"
        )
    if steer.sent and steer not in unit.unanswered_steers:
        raise Refusal(Exit.STATE, f"{name} was sent and answered", remedy="write a new steer")
    forced = any(
        (event.name, event.unit, event.detail) == ("force-steer", unit.name, f"s{steer.number}")
        for event in store.events()
    )
    others = [other for other in unit.steers if other.sent and other != steer]
    gates.check_steer(steer, others, forced=forced or steer.sent)
    if unit.open_objections and not steer.supersedes:
        raise Refusal(
            Exit.STATE,
            f"the sidekick is paused at its objection to {unit.open_objections[0].name}",
            remedy="answer that with `new-steer --supersedes`",
        )
    return unit, steer


def note(channel: Channel, reference: str) -> Outcome:
    """Publish a draft. It stands even if the sidekick cannot be prompted."""
    store = channel.store
    with store.lock:
        name = store.resolve("notes", reference, ".md.draft")
        path = store.file("notes", name)
        draft = path.with_suffix(".md.draft")
        document = store.document("notes", name, ".md.draft")
        unit, through = _checked_note(store, name, document)
        status = document.word("status")
        followups = [f"- [{unit} n{through}] {item}" for item in document.items("follow-ups")]
        known = store.text("followups.md").split("\n")
        if fresh := [line for line in followups if line not in known]:
            store.append("followups.md", "\n".join(fresh))
        draft.rename(path)
        if status == "blocking":
            reports.reopen(store, unit)
        store.record("master", "note", unit, f"n{through}:{status}")
    fields: Fields = {"note": str(path), "status": status, "follow-ups": len(followups)}
    if status == "blocking":
        fields["route"] = _deliver(channel, unit, message("NOTE", path))
    return Outcome(fields)


def _checked_note(store: PairStore, name: str, document: Paper) -> tuple[str, int]:
    parts = names.split_note(name)
    if parts is None or parts[1] not in [step.number for step in units.steps(store, parts[0])]:
        raise Refusal(
            Exit.USAGE, f"{name} is for no recorded step", remedy="use `nxs pair new-note`"
        )
    if store.file("notes", name).exists():
        raise Refusal(Exit.STATE, f"{name} is published already", remedy="delete this draft")
    gates.check_filled(document, f"note {name}")
    status = gates.check_choice(document, "status", ("blocking", "clear"), f"note {name}")
    parse_effect(document.headers.get("scope effect", ""), may_ban=False)
    if (status == "blocking") != bool(document.items("blocking")):
        raise Refusal(
            Exit.USAGE,
            f"note {name} says `status: {status}`, and its Blocking section disagrees",
            remedy="a blocking note lists what must change, a clear one `- none`",
        )
    return parts


def _deliver(channel: Channel, unit: str, line: str) -> str:
    store = channel.store
    state = store.state
    if state.sent.file != unit or state.sent.seen or units.load(store, unit).open_objections:
        store.warn(f"{unit} is not running, so the note waits in the store")
        return "store"
    try:
        with channel.sending:
            look = channel.look()
            channel.check_reachable(look)
            return channel.tell(line, look)
    except Refusal as refusal:
        store.warn(f"the sidekick sees the note at its next command, not now: {refusal.msg}")
        return "store"
