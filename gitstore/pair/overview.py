"""The status table, the list of pairs, the decision log and the metrics."""

from collections.abc import Iterable, Mapping, Sequence

from gitstore.base.errors import Warn
from gitstore.base.times import iso

from .agents.channel import Channel
from .mux.base import Mux
from .outcome import Exit, Figures, Outcome, Refusal
from .record import neighbours, plans, reports, units, verdicts
from .record.creation import DECISION_COLUMNS
from .record.store import PairStore, stamp
from .rules import names, tsv
from .rules.document import one_line
from .rules.metrics import metrics as measure
from .rules.record import PairEvent
from .state import Seat

_COLUMNS = ("seq", "kind", "unit", "report", "review")


def status(channel: Channel) -> tuple[dict[str, object], str]:
    """The status as data and as the Markdown that is written to status.md."""
    store = channel.store
    state = store.state
    master, sidekick = _agent_state(channel, state.master), _agent_state(channel, state.sidekick)
    objections = _objections(store)
    found = sorted(
        (
            (unit, kind, *_report(store, unit, objections))
            for kind in ("plan", "brief")
            for unit in store.names(f"{kind}s")
        ),
        key=lambda entry: (names.sequence(entry[0]), entry),
    )
    standings = {unit: verdicts.standing(store, unit) for unit, *_ in found}
    rows = [_row(store, kind, unit, report, standings[unit]) for unit, kind, report, _ in found]
    refused = _reasons({unit: why for unit, _, _, why in found})
    unrecorded = _reasons({unit: each.refused for unit, each in standings.items()})
    despite = _reasons({unit: each.despite for unit, each in standings.items()})
    objecting = [str(store.file("reports", name)) for name in objections.values()]
    open_gates = plans.open_gates(store)
    data: dict[str, object] = {
        "store": str(store.path),
        "master": master,
        "sidekick": sidekick,
        "kind": state.sidekick.kind or None,
        "generation": state.sidekick.generation,
        "rotation_required": state.sidekick.rotation_required,
        "units": [_row_as_json(row) for row in rows],
        "queue": store.queued or None,
        "paused": store.paused,
        "scratches": state.scratches,
        "gates": open_gates,
        "refused": refused,
        "objections": objecting,
        "work_tree": state.git_root or None,
        "closed": state.closed,
        "setup": state.setup or None,
        "refused_verdicts": unrecorded,
        "despite": despite,
    }
    about = f"{state.sidekick.kind}, generation {state.sidekick.generation}"
    if state.closed:
        about += ", closed"
    if state.sidekick.rotation_required:
        about += ", rotation due"
    lines = [
        f"# Pair {state.slug}",
        "",
        f"- master: {master}",
        f"- sidekick: {sidekick}" + (f" ({about})" if state.sidekick.kind else ""),
        f"- work tree: {state.git_root or 'none'}",
        f"- set-up: {state.setup or 'none'}",
        f"- queue: {store.queued or 'empty'}",
        f"- paused: {store.paused or 'no'}",
        *(f"- scratch: {name} at {path}" for name, path in state.scratches.items()),
        *(f"- refused report: {line}" for line in refused),
        *(f"- refused verdict: {line}" for line in unrecorded),
        *(f"- accepted despite its checks: {line}" for line in despite),
        *(f"- open objection: {path}" for path in objecting),
        *(f"- open gate: {gate}" for gate in open_gates),
        "",
        *_table(_COLUMNS, ([cell or "-" for cell in row] for row in rows)),
    ]
    text = "\n".join(map(one_line, lines))
    store.write("status.md", text + "\n")
    return data, text


def _reasons(by_unit: Mapping[str, str]) -> list[Figures]:
    return [
        Figures("{unit}: {reason}", unit=unit, reason=why) for unit, why in by_unit.items() if why
    ]


def _agent_state(channel: Channel, seat: Seat) -> str:
    if not seat.pane_id:
        return "absent"
    if channel.found is None:
        return "unknown"
    try:
        return channel.look(seat).status
    except Refusal as refusal:
        channel.store.warn(f"{seat.name}: {refusal.msg}")
        return "unknown"


def _objections(store: PairStore) -> dict[str, str]:
    """The unit that is paused at an objection, with the name of that objection."""
    state = store.state
    if not (unit := state.dispatch.brief) or state.sent.file != unit:
        return {}
    report = store.file("reports", unit)
    for steer in units.load(store, unit).open_objections:
        objected = store.file("reports", steer.name).stat().st_mtime_ns
        if not report.exists() or report.stat().st_mtime_ns <= objected:
            return {unit: steer.name}
    return {}


def _report(store: PairStore, unit: str, objections: dict[str, str]) -> tuple[str, str]:
    """The word for a unit's report, and why it is refused if it is."""
    state = store.state
    if unit in objections:
        return "objection", ""
    status, version = reports.status_of(store, unit), stamp(store.file("reports", unit))
    running = (state.sent.file, state.sent.seen) == (unit, False)
    if running and version in ("", state.shown.get(unit)):
        return "running", ""
    if not version:
        return "stopped" if store.file("reports", names.stop_report(unit)).exists() else "", ""
    if state.logged.get(unit) != version and (problem := reports.assess(store, unit).problem):
        return status if status == "unreadable" else "refused", problem.msg
    return status, ""


def _row(
    store: PairStore, kind: str, unit: str, report: str, standing: verdicts.Standing
) -> tuple[str, ...]:
    verdict = standing.verdict or store.document("reviews", unit).word("verdict")
    if "{{" in verdict:
        verdict = "draft"
    elif kind == "plan" and verdict == "agreed" and plans.is_rewritten(store, unit):
        verdict = "outdated"
    elif standing.refused:
        verdict = "refused"
    number, _, slug = unit.partition("-")
    return number, kind, slug, report, verdict


def _row_as_json(row: Sequence[str]) -> dict[str, object]:
    cells = {name: cell or None for name, cell in zip(_COLUMNS, row, strict=True)}
    return {**cells, "seq": int(row[0])}


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    table = [columns, ("-",) * len(columns), *rows]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table]


def listing(mux: Mux | None, warn: Warn) -> tuple[dict[str, object], str]:
    pairs = []
    for store in neighbours.stores(warn):
        state = store.state
        channel = Channel(store, mux if mux and mux.name == state.mux else None)
        pairs.append(
            {
                "slug": state.slug,
                "sidekick": "closed" if state.closed else _agent_state(channel, state.sidekick),
                "kind": state.sidekick.kind or None,
                "running": None if state.sent.seen else state.sent.file,
                "work_tree": state.git_root or None,
                "store": str(store.path),
            }
        )
    if not pairs:
        return {"pairs": []}, "no pair yet; `nxs pair init SLUG` makes one"
    columns = [name.replace("_", " ") for name in pairs[0]]
    lines = _table(columns, ([cell or "-" for cell in pair.values()] for pair in pairs))
    return {"pairs": pairs}, "\n".join(map(one_line, lines))


def log(
    store: PairStore, phase: str, decision: str, why: str, evidence: str, result: str
) -> Outcome:
    if not phase.strip() or not decision.strip():
        raise Refusal(
            Exit.USAGE, "a log row needs a phase and a decision", remedy="neither may be empty"
        )
    now = iso(store.clock.now())
    with store.lock:
        if not store.text("decisions.tsv"):
            store.append("decisions.tsv", tsv.row(DECISION_COLUMNS))
        store.append("decisions.tsv", tsv.row([now, phase, decision, why, evidence, result]))
        store.record("master", "log", detail=phase.lower())
    return Outcome({"logged": str(store.path / "decisions.tsv")})


def metrics(store: PairStore) -> Outcome:
    decisions = store.table("decisions.tsv", *(".*" for _ in DECISION_COLUMNS))
    written = [
        PairEvent(
            int(store.file("reviews", unit).stat().st_mtime), "master", "verdict", unit, verdict
        )
        for unit in store.names("reviews")
        if (verdict := verdicts.standing(store, unit).verdict)
    ]
    return Outcome(measure(store.events(), decisions, int(store.clock.now()), written))
