"""What git shows of a unit's work, and whether a `done` report agrees with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gitstore.pair.outcome import Fields

from .document import Paper

MOST_FILES = 30


@dataclass(frozen=True)
class UnitWork:
    """What the work tree shows since the dispatch. A commit is its short id and its subject."""

    files: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    diverged: bool = False
    uncommitted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Size:
    files: int
    added: int
    removed: int

    def __str__(self) -> str:
        return f"{self.files} file(s), +{self.added} -{self.removed}"


@dataclass(frozen=True)
class CommitLine:
    id: str
    subject: str

    def __str__(self) -> str:
        return f"{self.id} {self.subject}".rstrip()


@dataclass(frozen=True)
class Evidence:
    """A unit's work at one moment, held against its Scope. `head` is a report's, resolved."""

    base: str = ""
    head: str = ""
    commits: list[str] = field(default_factory=list)
    touched: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    diverged: bool = False

    def fields(self) -> Fields:
        commits = [CommitLine(*line.partition(" ")[::2]) for line in self.commits]
        fields: Fields = {"head": self.head} if self.head else {}
        fields |= _capped("touched", self.touched)
        fields |= _capped("outside scope", self.outside)
        fields |= _capped("commits", commits)
        if self.uncommitted:
            fields |= _capped("uncommitted", self.uncommitted)
        if self.diverged:
            fields["branch"] = "switched or rebased; only commits made since the dispatch count"
        if self.remarks:
            fields["remarks"] = self.remarks
        return fields


def _capped(name: str, lines: Sequence[object]) -> Fields:
    fields: Fields = {name: list(lines[:MOST_FILES])}
    if len(lines) > MOST_FILES:
        fields[f"{name} omitted"] = len(lines) - MOST_FILES
    return fields


def commits_asked(brief: Paper) -> bool | None:
    """What a brief's `commit:` line says, if it says yes or no."""
    return {"yes": True, "true": True, "no": False, "false": False}.get(brief.word("commit"))


def contradiction(
    brief: Paper, report: Paper, found: Evidence, *, head_is_new: bool, resumed: bool
) -> str | None:
    """Why git does not bear a `done` report out. `resumed` means commits from an earlier turn."""
    if not head_is_new and (found.head != found.base or (found.commits and not resumed)):
        return (
            f"its head, {found.head[:12]}, is from before the dispatch; "
            "name the unit's last commit, from `git rev-parse HEAD`"
        )
    if commits_asked(brief) and not head_is_new and not resumed:
        return (
            "the brief says `commit: yes`, and no commit was made since the dispatch; "
            "commit the work, or report `partial` or `blocked` and say why there is none"
        )
    if report.word("tree") == "clean" and found.uncommitted:
        more = f" and {len(found.uncommitted) - 1} more" if found.uncommitted[1:] else ""
        return (
            f"it says `tree: clean`, and git shows uncommitted changes in {found.uncommitted[0]}"
            f"{more}; commit or remove them, or write `tree: dirty`"
        )
    return None
