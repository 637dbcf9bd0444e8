"""What has happened in a pair, as plain values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from .names import stop_report
from .scope import WriteScope


@dataclass(frozen=True)
class PairEvent:
    epoch: int
    actor: str
    name: str
    unit: str = "-"
    detail: str = ""


@dataclass(frozen=True)
class Step:
    number: int
    sha: str
    epoch: int
    resolves: tuple[str, ...]
    summary: str


@dataclass(frozen=True)
class Note:
    """A published review of the steps up to `through`."""

    name: str
    id: str
    through: int
    blocking: bool
    effect: WriteScope


@dataclass(frozen=True)
class Steer:
    name: str
    number: int
    kind: str = ""
    supersedes: str = ""
    effect: WriteScope = field(default_factory=WriteScope)
    sent: bool = False
    objected: bool = False


@dataclass(frozen=True)
class Unit:
    """One brief and all that was said about it while it ran."""

    name: str
    progress: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    notes: tuple[Note, ...] = ()
    steers: tuple[Steer, ...] = ()
    resolved: frozenset[str] = frozenset()

    @property
    def open_notes(self) -> list[Note]:
        return [note for note in self.notes if note.blocking and note.id not in self.resolved]

    @property
    def reviewed_through(self) -> int:
        return max((note.through for note in self.notes), default=0)

    @property
    def standing_steers(self) -> list[Steer]:
        """Sent, and not replaced by another that was sent."""
        replaced = {steer.supersedes for steer in self.steers if steer.sent}
        return [steer for steer in self.steers if steer.sent and steer.name not in replaced]

    @property
    def open_objections(self) -> list[Steer]:
        return [steer for steer in self.standing_steers if steer.objected]

    @property
    def unacknowledged_steers(self) -> list[Steer]:
        heard = acknowledgements(self.progress)
        return [steer for steer in self.standing_steers if steer.number not in heard]

    @property
    def unanswered_steers(self) -> list[Steer]:
        return [steer for steer in self.unacknowledged_steers if not steer.objected]

    @property
    def effects(self) -> list[WriteScope]:
        heard = acknowledgements(self.progress)
        steers = [
            steer.effect
            for steer in self.standing_steers
            if steer.kind != "withdraw" and heard.get(steer.number) != "withdrawn"
        ]
        return [*(note.effect for note in self.notes), *steers]


def was_ended(unit: str, events: Iterable[PairEvent]) -> bool:
    """Whether a unit that is not done was stopped, or its report judged, since it was last sent."""
    ended = reported = False
    for event in events:
        if event.name == "report" and event.unit == stop_report(unit):
            ended = True
        elif event.unit != unit:
            continue
        elif event.name in ("send-brief", "send-steer"):
            ended = reported = False
        elif event.name in ("report", "refused") and event.detail != "object":
            reported = True
        elif event.name == "verdict" and reported:
            ended = True
    return ended


def acknowledgements(progress: Iterable[str]) -> dict[int, str]:
    pattern = r"\bsteer s([0-9]{1,9}):? (applied|withdrawn|late)\b"
    return {int(k): word for line in progress for k, word in re.findall(pattern, line.lower())}
