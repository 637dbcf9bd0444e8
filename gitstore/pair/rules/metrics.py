"""Where a pair's time went, from its events. Whole minutes, low medians."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from gitstore.pair.outcome import Absent, Fields, Figures, Worded

from .record import PairEvent

_VERDICT = r"\b(accept|revise|reject|agreed|agree|object)(?:e?d)?\b"
# A queued brief that starts within this many seconds of the last report lost no time.
_PROMPTLY = 120


@dataclass(frozen=True)
class Stint:
    """From a message to its answer. `ending` is the answer's status, or what came instead."""

    unit: str
    kind: str
    start: int
    end: int
    ending: str
    queued: bool = False


def turns(events: Sequence[PairEvent], now: int) -> list[Stint]:
    found: list[Stint] = []
    sent: PairEvent | None = None
    paused = False

    def close(end: int, ending: str) -> None:
        nonlocal sent
        if sent is not None:
            kind = "plan" if sent.name == "send-plan" else "brief"
            found.append(Stint(sent.unit, kind, sent.epoch, end, ending, sent.detail == "queued"))
        sent = None

    for event in events:
        # A steer starts a turn only where it answers an objection.
        resumes = event.name == "send-steer" and sent is None
        if event.name in ("send-plan", "send-brief") or resumes:
            close(event.epoch, "replaced")
            sent = event
        elif event.name == "report" and sent is not None:
            if event.unit == sent.unit:
                close(event.epoch, event.detail)
            elif event.unit.endswith("-stop") and event.unit[:3] == sent.unit[:3]:
                close(event.epoch, "stopped")
        elif event.name in ("failover", "spawn", "restore", "close"):
            close(event.epoch, "stopped")
        elif event.name in ("pause", "resume"):
            paused = event.name == "pause"
    close(now, "paused" if paused else "running")
    return found


def metrics(
    events: Iterable[PairEvent],
    decisions: Iterable[Sequence[str]],
    now: int,
    reviews: Sequence[PairEvent] = (),
) -> Fields:
    """`decisions` are the rows of decisions.tsv. `reviews` has a `verdict` for each such file."""
    ordered = sorted(events, key=lambda event: event.epoch)
    if not ordered:
        return {"wall": _minutes(0)}
    spans = turns(ordered, max(now, ordered[-1].epoch))
    wall = max([ordered[-1].epoch, *(turn.end for turn in spans)]) - ordered[0].epoch
    briefs: dict[str, list[Stint]] = {}
    for turn in spans:
        if turn.kind == "brief":
            briefs.setdefault(turn.unit, []).append(turn)
    lines: Fields = {
        "wall": _minutes(wall),
        "sidekick": _sidekick(spans, [_length(parts) for parts in briefs.values()], wall),
        "queue": _queue(ordered, spans),
        "master": _master(ordered, reviews),
        "failovers": _failovers(ordered),
        "steps": _steps(ordered),
        "verdicts": _verdicts(decisions, reviews),
        "briefs": [_brief(unit, parts) for unit, parts in briefs.items()],
    }
    return {name: line for name, line in lines.items() if line}


def _minutes(seconds: int) -> Worded:
    return Worded(f"{seconds // 60}m", seconds // 60)


def _median(seconds: Sequence[int]) -> Worded | Absent:
    return _minutes(median_low(seconds)) if seconds else Absent.DASH


def _length(spans: Iterable[Stint]) -> int:
    return sum(turn.end - turn.start for turn in spans)


def _sidekick(spans: Sequence[Stint], briefs: Sequence[int], wall: int) -> Figures:
    busy = _length(spans)
    gaps = [later.start - earlier.end for earlier, later in pairwise(spans)]
    plans = [turn for turn in spans if turn.kind == "plan" and turn.ending in ("agree", "object")]
    return Figures(
        "busy {busy_minutes} ({busy_percent}%), idle {idle_minutes} in {gaps} gaps; "
        "{briefs} briefs, median {median_minutes}; "
        "{plan_responses} plan responses in {plan_minutes}",
        busy_minutes=_minutes(busy),
        busy_percent=busy * 100 // wall if wall else 0,
        idle_minutes=_minutes(sum(gaps)),
        gaps=len(gaps),
        briefs=len(briefs),
        median_minutes=_median(briefs),
        plan_responses=len(plans),
        plan_minutes=_minutes(_length(plans)),
    )


def _queue(events: Sequence[PairEvent], spans: Sequence[Stint]) -> Figures | None:
    if not (queued := sum(event.name == "queue" and event.detail == "set" for event in events)):
        return None
    return Figures(
        "{queued} queued, {taken} taken, {without_delay} started without delay",
        queued=queued,
        taken=sum(turn.queued for turn in spans),
        without_delay=sum(b.queued and b.start - a.end <= _PROMPTLY for a, b in pairwise(spans)),
    )


def _master(events: Sequence[PairEvent], reviews: Sequence[PairEvent]) -> Figures:
    wakes = [event.detail for event in events if event.name == "wake"]
    # A file's time says little once it is restored, so a recorded verdict goes before it.
    recorded = {event.unit for event in events if event.name == "verdict"}
    unrecorded = [review for review in reviews if review.unit not in recorded]
    delays = []
    reported: dict[str, int] = {}
    number = ""
    for event in sorted([*events, *unrecorded], key=lambda event: event.epoch):
        if event.name == "report" and event.detail not in ("agree", "object"):
            number = event.unit.partition("-")[0]
            reported[number] = event.epoch
        elif event.name == "verdict" or (event.name, event.detail) == ("log", "review"):
            judged = event.unit.partition("-")[0] if event.name == "verdict" else number
            if judged in reported:
                delays.append(event.epoch - reported.pop(judged))
    return Figures(
        "{wakes} wakes, {check_ins} check-ins, median {median_minutes} from report to review",
        wakes=len(wakes),
        check_ins=wakes.count("checkin"),
        median_minutes=_median(delays),
    )


def _failovers(events: Sequence[PairEvent]) -> Worded | None:
    details = [event.detail for event in events if event.name == "failover"]
    return Worded(f"{len(details)} ({'; '.join(details)})", details) if details else None


def _steps(events: Sequence[PairEvent]) -> Figures | None:
    unreviewed: dict[tuple[str, int], int] = {}
    delays = []
    steps = notes = blocking = 0
    for event in events:
        if event.name == "step" and re.fullmatch("[0-9]{1,9}", event.detail):
            steps += 1
            unreviewed[event.unit, int(event.detail)] = event.epoch
        elif event.name == "note" and (note := re.fullmatch(r"n([0-9]{1,9}):(\w+)", event.detail)):
            notes += 1
            blocking += note[2] == "blocking"
            covered = [key for key in unreviewed if key[0] == event.unit and key[1] <= int(note[1])]
            delays += [event.epoch - unreviewed.pop(key) for key in covered]
    if not steps:
        return None
    return Figures(
        "{steps} steps, {notes} notes, {blocking} blocking, "
        "median {median_minutes} from step to note",
        steps=steps,
        notes=notes,
        blocking=blocking,
        median_minutes=_median(delays),
    )


def _verdicts(decisions: Iterable[Sequence[str]], reviews: Sequence[PairEvent]) -> Figures:
    logged: Counter[str] = Counter()
    for _, phase, decision, _, _, result in decisions:
        if phase.lower() in ("plan", "review"):
            found = re.search(_VERDICT, f"{decision} {result}".lower())
            logged[found[1] if found else "other"] += 1
    # A verdict that is both written and logged counts once.
    counts = dict(sorted((logged | Counter(review.detail for review in reviews)).items()))
    return Figures(", ".join(f"{word} {{{word}}}" for word in counts) or "none", **counts)


def _brief(unit: str, parts: Sequence[Stint]) -> Figures:
    ending = {"object": "paused"}.get(parts[-1].ending, parts[-1].ending)
    words = "{unit} {minutes}" if ending == "done" else "{unit} {minutes} ({ending})"
    return Figures(words, unit=unit, minutes=_minutes(_length(parts)), ending=ending)
