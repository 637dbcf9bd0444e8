"""The sidekick's verbs. Each also shows what the master has left for it in the store."""

import time
from dataclasses import replace

from gitstore.pair import sandbox
from gitstore.pair.agents.channel import Channel, message
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.record import evidence, reports, units, worktree
from gitstore.pair.record.reports import Report
from gitstore.pair.record.store import PairStore
from gitstore.pair.rules import gates, names
from gitstore.pair.rules.document import one_line
from gitstore.pair.rules.record import Step
from gitstore.pair.rules.screen import is_busy

from . import waitlock


def progress(store: PairStore, text: str) -> Outcome:
    _check_text(text, "the progress line")
    with store.lock:
        sent = store.state.sent
        unit = sent.file if sent.kind == "plan" and not sent.seen else units.current(store)
        line = _log_progress(store, unit, text)
        store.record("sidekick", "progress", unit)
    return Outcome({"progress": line, **_pending(store)})


def step(store: PairStore, revision: str, summary: str, resolves: str = "") -> Outcome:
    _check_text(summary, "the summary")
    name = units.current(store)
    if (sha := worktree.commit(store.root, revision)) is None:
        raise Refusal(
            Exit.USAGE, f"'{revision}' is not a commit", remedy="commit the step, then give its id"
        )
    ids = [names.note_id(each, name) for each in resolves.replace(",", " ").split()]
    with store.lock:
        unit = units.load(store, name)
        published = [names.note_id(n, name) for n in store.names("notes") if names.split_note(n)]
        gates.check_step(unit, ids, published)
        known = next((each for each in unit.steps if each.sha == sha), None)
        dispatch = store.state.dispatch
        if known is None and not worktree.is_new(store.root, dispatch, sha):
            what = (
                "the dispatch's own commit" if sha == dispatch.head else "older than the dispatch"
            )
            raise Refusal(
                Exit.USAGE, f"{sha[:12]} is {what}", remedy="commit the step, then give its id"
            )
        number = max((each.number for each in unit.steps), default=0) + 1
        recorded = known or Step(number, sha, int(store.clock.now()), (), summary)
        recorded = replace(recorded, resolves=tuple(dict.fromkeys([*recorded.resolves, *ids])))
        steps = {each.number: each for each in (*unit.steps, recorded)}
        units.save_steps(store, name, list(steps.values()))
        if known is None:
            _log_progress(store, name, f"step {number} {sha[:12]}: {summary}")
            store.record("sidekick", "step", name, str(number))
    found = evidence.gather(store, dispatch).fields()
    return Outcome({"step": recorded.number, "commit": sha, **found, **_pending(store)})


def notes(store: PairStore) -> Outcome:
    """The open blocking notes: the running unit's, and those left over from earlier ones."""
    running = store.state.dispatch.brief
    noted = {parts[0] for name in store.names("notes") if (parts := names.split_note(name))}
    lines = {
        unit: [
            f"{note.id} {store.file('notes', note.name)}"
            for note in units.load(store, unit).open_notes
        ]
        for unit in sorted(noted)
    }
    fields: Fields = {"open": lines.pop(running, [])}
    if earlier := [line for each in lines.values() for line in each]:
        fields["earlier"] = earlier
    return Outcome(fields | _pending(store))


def finish(channel: Channel, reference: str) -> Outcome:
    """Check a report, record it, and tell the master."""
    store = channel.store
    with store.lock:
        report = reports.assess(store, store.resolve("reports", reference))
        if report.problem:
            reports.refuse(store, report)
            raise report.problem
        report = reports.seal(store, report)
        reports.register(store, report)
    line = message("REPORT", report.path)
    master = _notify(channel, report, line)
    return Outcome(report.fields() | {"master": master, "end your turn with": line})


def refuse_next() -> Refusal:
    return Refusal(
        Exit.STATE,
        "the sidekick never takes a queued brief itself",
        remedy="end your turn, and the master sends it to a fresh conversation",
    )


def _notify(channel: Channel, report: Report, line: str) -> str:
    """Prompt the master, but only one that is idle and would not learn of it otherwise."""
    store = channel.store
    if waitlock.is_waiting(store):
        return "waiting"
    if store.state.shown.get(report.name) == report.version:
        return "has it"
    master = store.state.master
    try:
        look = channel.look(master)
        for _ in range(2):  # A hint that comes or goes on an idle screen looks like work.
            if look.status == "working" and not is_busy(look.screen):
                look = channel.look(master)
        if look.status != "idle":
            return look.status
        if (draft := channel.draft(master)) != "":
            why = "its input box cannot be made out" if draft is None else "someone types there"
            store.warn(f"the master gets the report at its next wait, not now: {why}")
            return "unknown" if draft is None else "typing"
        channel.prompt(master, line)
    except Refusal as refusal:
        why = "the sandbox hides its pane" if sandbox.has_no_sockets() else refusal.msg
        store.warn(f"the master gets the report at its next wait, not now: {why}")
        return "unreachable"
    reports.note_shown(store, report)
    store.record("master", "wake", report.unit, f"report:{report.status}")
    return "prompted"


def _check_text(text: str, what: str) -> None:
    if not text.strip():
        raise Refusal(Exit.USAGE, f"{what} is empty", remedy="say what was done")


def _log_progress(store: PairStore, unit: str, text: str) -> str:
    line = f"{time.strftime('%H:%M', time.localtime(store.clock.now()))} {one_line(text.strip())}"
    store.append(store.file("progress", unit), line)
    return line


def _pending(store: PairStore) -> Fields:
    state = store.state
    fields: Fields = {}
    if state.sent.kind == "stop" and not state.sent.seen:
        fields["STOP"] = str(store.file("reports", state.sent.file))
    if store.paused is not None:
        fields["PAUSE"] = store.paused
    if state.dispatch.brief:
        unit = units.load(store, state.dispatch.brief)
        fields["STEER"] = [str(store.file("steers", s.name)) for s in unit.unanswered_steers]
        fields["NOTE"] = [str(store.file("notes", note.name)) for note in unit.open_notes]
    return {name: value for name, value in fields.items() if value}
