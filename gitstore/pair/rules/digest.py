"""The check-in: all that the master reads between two reports."""

from gitstore.pair.outcome import Fields, Worded

from .evidence import Evidence
from .gates import FRESH_STEERS
from .record import Unit, acknowledgements

MOST_PROGRESS = 20


def digest(
    unit: Unit,
    found: Evidence,
    *,
    elapsed: float,
    timebox: float | None,
    seen: int,
    signs_of_life: bool,
) -> Fields:
    """`seen` counts the progress lines that earlier check-ins showed."""
    unseen = list(unit.progress[seen:])
    fields: Fields = {"check-in": check_in(elapsed, timebox)}
    if not unseen and not signs_of_life:
        words = "no progress, tree change or running command all interval; read the pane"
        fields["STALE"] = Worded(words, True)
    fields["progress"] = unseen[-MOST_PROGRESS:]
    if len(unseen) > MOST_PROGRESS:
        fields["progress omitted"] = len(unseen) - MOST_PROGRESS
    return fields | found.fields() | {"steers": _steers(unit), "steps": _steps(unit)}


def check_in(elapsed: float, timebox: float | None = None, since: str = "") -> Worded:
    minutes = int(elapsed // 60)
    over = timebox is not None and 0 < timebox < minutes
    words = f"{minutes}m of {timebox:g}m" if timebox else f"{minutes}m"
    if since:
        words += f" since the {since} message"
    if over:
        words += " OVER"
    return Worded(words, {"minutes": minutes, "timebox": timebox, "over": over})


def _steers(unit: Unit) -> Worded:
    sent = [steer for steer in unit.steers if steer.sent]
    heard = acknowledgements(unit.progress)
    counts = {
        "sent": len(sent),
        "fresh": sum(not steer.supersedes for steer in sent),
        "acknowledged": sum(steer.number in heard for steer in sent),
        "objected": sum(steer.objected for steer in sent),
    }
    words = "{sent} sent ({fresh} of {most} fresh), {acknowledged} acknowledged, "
    words += "{objected} objected to"
    return Worded(words.format(most=FRESH_STEERS, **counts), counts)


def _steps(unit: Unit) -> Worded:
    counts = {
        "recorded": len(unit.steps),
        "reviewed": unit.reviewed_through,
        "open_notes": len(unit.open_notes),
    }
    words = "{recorded} recorded, {reviewed} reviewed, {open_notes} blocking note(s) open"
    return Worded(words.format(**counts), counts)
