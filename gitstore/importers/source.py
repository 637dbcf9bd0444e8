"""What every reader gives back: candidates for the store, and a word on all else that it met."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.secrets import screen
from gitstore.log.ops import Op
from gitstore.memory import RULES, registers

Kind = Literal[
    "export",
    "document",
    "beads",
    "claude",
    "serena",
    "memory-bank",
    "cursor",
    "claude-rules",
    "copilot",
    "windsurf",
    "kiro",
    "cline",
    "roo",
    "kilo",
    "amazon-q",
    "continue",
    "trae",
    "mulch",
    "server-memory",
]
ON_REQUEST = "on-request"
"""The category of a rule that its tool loads only when a person or the model asks for it."""
# The ops of any other kind name it, so that one tool's text never follows up another's.
_UNNAMED = ("export", "document", "beads", "claude", "serena", "memory-bank", "cursor")


class Remark(NamedTuple):
    """A line of the receipt. `source` is a file, or a place in one."""

    source: str
    key: str | None
    reason: str


class Candidate(NamedTuple):
    source: str
    key: str
    values: dict[str, Any]
    """Checked registers. One that the source says nothing about is absent."""
    credit: tuple[str, str] | None
    notes: tuple[str, ...]
    """What to tell the user if it is written."""
    blind: bool = False
    """Its author may not have seen the text that it replaces."""
    aliases: tuple[str, ...] = ()
    """Other keys that an earlier import may have given it."""
    namesakes: tuple[str, ...] = ()
    """The same, but these may be another file's: they count only where the text is the same."""


@dataclass
class Reading:
    kind: Kind
    allow_secret: bool
    candidates: dict[str, Candidate] = field(default_factory=dict)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    reformatted: bool = False
    """A generated document that a formatter has rewritten."""
    folder: str | None = None
    """For a source of several files, the folder from which the candidates name theirs."""
    indexes: list[str] = field(default_factory=list)
    """The files in that folder which summarise the others."""
    summarised: set[str] = field(default_factory=set)
    """The keys whose introduction is from one of those."""

    @property
    def verb(self) -> str:
        return "import" if self.kind in _UNNAMED else f"import {self.kind}"

    def origin(self, candidate: Candidate) -> str | None:
        return _origin(self.verb, candidate.values)

    def spare_key(self, key: str) -> str:
        """For a memory whose key another tool's import holds."""
        return f"{self.kind.removesuffix('-rules')}-{key}"

    def offer(
        self,
        source: str,
        name: str,
        body: str,
        *introductions: str | None,
        filing: dict[str, Any] | None = None,
        credit: tuple[str, str] | None = None,
        notes: tuple[str, ...] = (),
        others: tuple[tuple[str, ...], tuple[str, ...]] | None = None,
    ) -> str | None:
        """Add a memory and return its key, or say why not.

        The first of `introductions` that fits is taken. `others` are its aliases and namesakes.
        Without them its key is fixed.
        """
        introduction, gaps = _first_fitting(introductions)
        values = {**(filing or {}), **({"introduction": introduction} if introduction else {})}
        try:
            if not self.allow_secret:
                screen("it", name, body, values)
            key = registers.check_key(re.sub(r"\s+", "-", name.strip()))
            values["body"] = registers.check_body(body)
        except NxsError as error:
            self.skip(source, error.msg)
            return None
        if first := self.candidates.get(key):
            self.skip(source, f"{first.source} has the same key; give one of them another", key)
            return None
        if len(name.split()) > 1:
            gaps = (f"white space in its name {name!r} became '-'", *gaps)
        candidate = Candidate(source, key, values, credit, gaps + notes)
        if others is not None:
            aliases, namesakes = ([*dict.fromkeys(filter(_is_key, keys))] for keys in others)
            aliases.insert(0, self.spare_key(key))
            candidate = candidate._replace(aliases=tuple(aliases), namesakes=tuple(namesakes))
        self.candidates[key] = candidate
        return key

    def skip(self, source: str, reason: str, key: str | None = None) -> None:
        self.skipped.append(Remark(source, key, reason))

    def note_unused(self, source: str, fields: Iterable[str]) -> None:
        if names := ", ".join(sorted(fields)):
            reason = f"no register takes these fields, so they are left out: {names}"
            self.notes.append(Remark(source, None, reason))


def origins(ops: Iterable[Op]) -> set[str]:
    """The tools from which these ops have imported, as far as that can be told."""
    return {found for op in ops if (found := _origin(op.verb, op.set))}


def _origin(verb: str, values: Mapping[str, Any]) -> str | None:
    if verb == "import":  # Cursor's rules are told from other memories by their filing alone.
        return "cursor" if values.get("category") in (RULES, ON_REQUEST) else None
    return verb.removeprefix("import ") if verb.startswith("import ") else None


def fitting(lines: Iterable[str]) -> str | None:
    """The first that can be an introduction."""
    return _first_fitting(lines)[0]


def _is_key(name: str) -> bool:
    try:
        return registers.check_key(name) == name
    except NxsError:
        return False


def _first_fitting(lines: Iterable[str | None]) -> tuple[str | None, tuple[str, ...]]:
    gaps: tuple[str, ...] = ()
    for line in lines:
        if line and not line.isspace():
            try:
                return registers.check_introduction(line), gaps
            except NxsError as error:
                gaps += (f"{error.cause}, so it is left out",)
    return None, gaps
