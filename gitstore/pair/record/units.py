"""Gathers a unit's files into the values that the rules work on."""

from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import names, tsv
from gitstore.pair.rules.document import Paper
from gitstore.pair.rules.record import Note, Steer, Step, Unit
from gitstore.pair.rules.scope import WriteScope, parse_effect

from .store import PairStore


def current(store: PairStore) -> str:
    """The unit that was dispatched last."""
    if not (unit := store.state.dispatch.brief):
        raise Refusal(Exit.STATE, "no brief has been dispatched", remedy="wait for a BRIEF message")
    return unit


def load(store: PairStore, unit: str) -> Unit:
    resolved = frozenset(
        note
        for each in store.names("steps", ".tsv")
        for step in steps(store, each)
        for note in step.resolves
    )
    progress = tuple(filter(None, store.text(store.file("progress", unit)).split("\n")))
    return Unit(
        unit, progress, steps(store, unit), _notes(store, unit), _steers(store, unit), resolved
    )


def steps(store: PairStore, unit: str) -> tuple[Step, ...]:
    rows = store.table(
        f"steps/{unit}.tsv", "[0-9]{1,9}", "[0-9a-f]{40,64}", "[0-9]{1,11}", ".*", ".*"
    )
    return tuple(
        Step(int(number), sha, int(epoch), tuple(filter(None, ids.split(","))), summary)
        for number, sha, epoch, ids, summary in rows
    )


def save_steps(store: PairStore, unit: str, recorded: list[Step]) -> None:
    rows = [[s.number, s.sha, s.epoch, ",".join(s.resolves), s.summary] for s in recorded]
    store.write(f"steps/{unit}.tsv", "".join(tsv.row(row) + "\n" for row in rows))


def step_range(store: PairStore, unit: Unit, through: int) -> str:
    """The commits from the last reviewed step up to step `through`, as `git log` takes them."""
    shas = {step.number: step.sha for step in unit.steps}
    dispatch = store.state.dispatch
    start = dispatch.head if dispatch.brief == unit.name else f"{unit.steps[0].sha}^"
    return f"{shas.get(unit.reviewed_through, start)}..{shas[through]}"


def _notes(store: PairStore, unit: str) -> tuple[Note, ...]:
    found = []
    for name in store.names("notes"):
        if (parts := names.split_note(name)) and parts[0] == unit:
            note = store.document("notes", name)
            blocking = note.word("status") == "blocking"
            found.append(Note(name, names.note_id(name, unit), parts[1], blocking, _effect(note)))
    return tuple(found)


def _steers(store: PairStore, unit: str) -> tuple[Steer, ...]:
    sent = {e.detail for e in store.events() if e.name == "send-steer" and e.unit == unit}
    found = []
    steers = store.names("steers")
    for name in steers:
        if (parts := names.split_steer(name)) and parts[0] == unit:
            steer = store.document("steers", name)
            earlier = steer.value("supersedes")
            found.append(
                Steer(
                    name,
                    parts[1],
                    steer.word("kind"),
                    names.named_in(earlier, steers, unit) or names.referenced(earlier),
                    _effect(steer),
                    sent=f"s{parts[1]}" in sent,
                    objected=store.document("reports", name).word("status") == "object",
                )
            )
    return tuple(found)


def _effect(document: Paper) -> WriteScope:
    try:
        return parse_effect(document.headers.get("scope effect", ""), may_ban=True)
    except Refusal:
        return WriteScope()  # A draft. Sending or publishing it is what refuses a bad effect.
