"""What a module declares about itself, so that the workspace needs to know none of them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gitstore.log import Log, View


class Section(NamedTuple):
    """What a module says at a session start: a heading, and lines in order of importance."""

    name: str
    heading: str
    entries: Sequence[tuple[str, dict[str, Any]]]
    """Each line with its JSON form, which a count lacks."""


class Summary(NamedTuple):
    """A module's part of a report: members of its JSON, labelled rows, and lines to heed."""

    fields: Mapping[str, Any]
    rows: Mapping[str, str] = {}
    notices: Sequence[str] = ()

    def plus(self, other: "Summary") -> "Summary":
        return Summary(
            {**self.fields, **other.fields},
            {**self.rows, **other.rows},
            [*self.notices, *other.notices],
        )


class Module(NamedTuple):
    """`view` has the module's name, its tables and their version."""

    view: View
    status: Callable[[Log], Summary]
    prime: Callable[[Log], Section] | None = None
    counts: Callable[[Log], Section] | None = None
    """What it says in place of `prime` under review, where nobody has approved its texts."""
    after_sync: Callable[[Log], Summary] | None = None

    def section(self, log: Log, *, under_review: bool) -> Section | None:
        speaker = self.counts if under_review else self.prime
        return speaker(log) if speaker else None
