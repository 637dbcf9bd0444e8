"""One entry of the list, and the kinds that there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gitstore.memory.checkout.staleness import Stale
from gitstore.memory.conflicts import Dispute
from gitstore.memory.registers import REGISTERS, RENAMED, SUPERSEDED

_NAMES = {name: name for name in REGISTERS} | {
    "body": "text",
    RENAMED: "new key",
    SUPERSEDED: "successor",
}


class Kind(NamedTuple):
    title: str
    why: str


KINDS = {
    "conflict": Kind("Conflicts", "Two edits did not see each other."),
    "stale": Kind("Stale", "The code that they describe has changed."),
    "gone": Kind("Files that have gone", "They name a file that the project no longer has."),
    "duplicate": Kind("Near-duplicates", "Read both, since alike is not always the same."),
    "superseded": Kind("Superseded", "Another memory says that it takes their place."),
    "no-introduction": Kind("Rules without an introduction", "A session start shows only a key."),
    "overridden": Kind("Overridden guards", "In this clone, agents mostly go on in spite of them."),
}
"""The surest first."""


class Remedy(NamedTuple):
    """A line for a POSIX shell, and what it does."""

    command: str
    effect: str


@dataclass(frozen=True)
class Chore:
    """`command` settles it, and has that `effect`. So would each of the `alternatives`."""

    kind: str
    keys: list[str]
    reason: str
    remedies: Sequence[Remedy]
    disputes: Sequence[Dispute] = ()
    stale: Stale | None = None

    @property
    def command(self) -> str:
        return self.remedies[0].command

    @property
    def effect(self) -> str:
        return self.remedies[0].effect

    @property
    def alternatives(self) -> list[Remedy]:
        return [*self.remedies[1:]]

    def as_json(self) -> dict[str, Any]:
        first, *others = (remedy._asdict() for remedy in self.remedies)
        head = {"kind": self.kind, "keys": self.keys, "reason": self.reason}
        return {**head, **first, "alternatives": others}


def register_name(register: str) -> str:
    return _NAMES.get(register, "other data")
