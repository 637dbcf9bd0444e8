"""The check-in: all that the master reads between two reports."""

from dataclasses import dataclass

from gitstore.pair.outcome import Fields, Figures, alert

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
    fields: Fields = {"check-in": CheckIn(int(elapsed // 60), timebox)}
    if not unseen and not signs_of_life:
        words = "no progress, tree change or running command all interval; read the pane"
        fields["STALE"] = alert(words)
    fields["progress"] = unseen[-MOST_PROGRESS:]
    if len(unseen) > MOST_PROGRESS:
        fields["progress omitted"] = len(unseen) - MOST_PROGRESS
    return fields | found.fields() | {"steers": _steers(unit), "steps": _steps(unit)}


@dataclass(frozen=True)
class CheckIn:
    """`since` is the kind of the last message, where that was no brief."""

    minutes: int
    timebox: float | None = None
    since: str = ""

    @property
    def over(self) -> bool:
        return self.timebox is not None and 0 < self.timebox < self.minutes

    def __str__(self) -> str:
        words = f"{self.minutes}m of {self.timebox:g}m" if self.timebox else f"{self.minutes}m"
        if self.since:
            words += f" since the {self.since} message"
        return f"{words} OVER" if self.over else words

    def as_json(self) -> dict[str, object]:
        return {"minutes": self.minutes, "timebox": self.timebox, "over": self.over}


def _steers(unit: Unit) -> Figures:
    sent = [steer for steer in unit.steers if steer.sent]
    heard = acknowledgements(unit.progress)
    counts = {
        "sent": len(sent),
        "fresh": sum(not steer.supersedes for steer in sent),
        "acknowledged": sum(steer.number in heard for steer in sent),
        "objected": sum(steer.objected for steer in sent),
    }
    words = f"{{sent}} sent ({{fresh}} of {FRESH_STEERS} fresh), {{acknowledged}} acknowledged, "
    words += "{objected} objected to"
    return Figures(words, **counts)


def _steps(unit: Unit) -> Figures:
    counts = {
        "recorded": len(unit.steps),
        "reviewed": unit.reviewed_through,
        "open_notes": len(unit.open_notes),
    }
    words = "{recorded} recorded, {reviewed} reviewed, {open_notes} blocking note(s) open"
    return Figures(words, **counts)
