"""The block that an agent reads when a session starts, within one budget of bytes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitstore.base.budget import Budget, size_of
from gitstore.base.errors import NxsError
from gitstore.base.text import counted
from gitstore.base.visible import visible_line
from gitstore.config import MIN_BUDGET
from gitstore.log import Db, count_contested
from gitstore.module import Section

from . import MODULE, RULES, view
from .lines import line_as_json, listed_line, marked, truth_marks
from .registers import UNSORTED

_HEAD = """\
# Project memory

One line for each thing this project knows. `nxm recall KEY` has the full text, and \
`nxm context 'TASK' --path FILE` finds what bears on a piece of work.
A fact is worth keeping if a later session needs it and the code does not show it: a decision, \
a trap, a convention. Look first with `nxm search WORDS`, and reuse a key to correct it: \
`nxm remember 'TEXT' --key KEY --introduction 'what it says, in one line' --category SLUG \
--about PATH`. Give a text that holds a ' on stdin (`-`) or with `--file`. \
The category `rules` is for what must always hold. `--forbid-command`, `--forbid-edit` and \
`--forbid-text` make a rule stop an action, and `--on-error TEXT` brings a trap with its error.

"""
_SHORT_HEAD = "# Project memory\n\n`nxm recall KEY`, `nxm context TASK`, `nxm remember`.\n\n"
_BORROWED = (
    "This clone lacks the team's log, as forks do, so read texts in NEXUS_MEMORY.md "
    "or run `nxs sync URL --pull`.\n\n"
)
_ADOPT = "`nxm guide adopt` tells an agent how to turn the prohibitions in {} into guards.\n"
_RULES_HEADING = "\n## Rules\n\n"
_AFTER_RULES = "\n## Facts\n\n"
_LINES = (
    "SELECT priority, size, key, introduction, category, position, origin, patterns, tied "
    "FROM memories INDEXED BY memories_by_priority WHERE listed AND priority > ? "
    "AND priority < ? AND size <= ? ORDER BY priority"
)
_ANY_SIZE = 2**31


class Line(NamedTuple):
    priority: str
    size: int
    key: str
    introduction: str | None
    category: str
    position: str = ""
    origin: str = ""
    patterns: str = ""
    tied: bool = False
    stale: str | None = None
    waits: str | None = None
    older_body: str | None = None
    """The text that this checkout is told, where it is not the newest."""

    @property
    def text(self) -> str:
        marks = truth_marks(self.stale, self.waits) if self.stale or self.waits else ()
        tag = marked(self.origin, self.patterns, *marks)
        return listed_line(self.key, self.introduction, tag)

    def as_json(self) -> dict[str, Any]:
        marks = {"stale_reason": self.stale, "waits_for": self.waits}
        fields = line_as_json(self.key, self.introduction, self.category, self.origin)
        return fields | {name: mark for name, mark in marks.items() if mark}


class Surroundings(NamedTuple):
    """What prime says beside the store's memories."""

    sections: Sequence[Section] = ()
    unjoined: bool = False
    borrowed: Sequence[tuple[str, str]] = ()
    """Lines of the document, where the store has none of them."""
    waiting: int | None = None
    """How many memories wait for review, where there is review."""
    tool_guide: str | None = None
    """The opening words for an MCP server, whose instructions hosts cut short. The rules then
    stand before all other lines."""
    handbook: Callable[[], str | None] = lambda: None
    """Finds a file with instructions for agents, such as CLAUDE.md."""
    here: Mapping[str, Line] = {}
    """The lines of tied memories, as they hold in this checkout."""


@dataclass(frozen=True)
class Primed:
    """`count` is every memory that a session start reads; `memories` are those that fit."""

    text: str
    count: int
    omitted: int
    conflicts: int
    memories: list[dict[str, Any]]
    sections: dict[str, list[dict[str, Any]]]
    pending: int = 0
    lines: Sequence[Line] = field(default=(), repr=False)

    def as_json(self) -> dict[str, Any]:
        numbers = {"count": self.count, "omitted": self.omitted, "conflicts": self.conflicts}
        return {**numbers, "pending": self.pending, "memories": self.memories, **self.sections}


def compose(db: Db, budget: int, around: Surroundings) -> Primed:
    """Rules take the room first, then other modules up to a quarter, then other memories."""
    check_budget(budget)
    tally = view.tally(db)
    conflicts = count_contested(db, MODULE)
    guide = (around.tool_guide or _HEAD) if budget >= 1500 else _SHORT_HEAD
    head = guide + _opening(tally, around)
    borrowed = [
        Line("", size_of(listed_line(key, line)), key, line, UNSORTED)
        for key, line in around.borrowed
    ]
    count, size = tally.listed + len(borrowed), tally.size + sum(line.size for line in borrowed)
    size += sum(size_of(line.text) - line.size for line in around.here.values())
    reserve = size_of(_left_out(count))
    # The same room whatever the count, so that what waits cannot push an approved line out.
    room = Budget(budget - size_of(head + _waiting(None if around.waiting is None else 10**6)))
    share = Budget(min(budget // 3, room.room - reserve))
    notices = share.headed("\n", _notices(tally, conflicts))[0]
    room.take(notices)

    headings = size_of(_RULES_HEADING + _AFTER_RULES)
    all_fit = size + headings <= room.room
    for_rules = Budget(room.room - headings - (0 if all_fit else reserve))
    rules = fitting(db, ("0", "2"), around.here, for_rules)
    remaining = size - sum(line.size for line in rules)
    if rules:
        room.take(size - remaining + headings)

    others, shown = _sections(
        around.sections, min(budget // 4, room.room - min(reserve, remaining))
    )
    room.take(others)
    if remaining > room.room:
        room.room -= reserve

    lines = sorted(
        rules + fitting(db, ("2", "5"), around.here, room), key=lambda line: line.position
    )
    if around.tool_guide:
        lines.sort(key=lambda line: line.category != RULES)
    lines += room.fill(borrowed, lambda line: line.size)
    omitted = count - len(lines)
    tail = (_left_out(omitted) if omitted else "") + notices + _waiting(around.waiting)
    return Primed(
        text=head + _index(lines) + tail + others,
        count=count,
        omitted=omitted,
        conflicts=conflicts,
        memories=[line.as_json() for line in lines],
        sections=shown,
        pending=around.waiting or 0,
        lines=lines,
    )


def check_budget(budget: int) -> None:
    if budget < MIN_BUDGET:
        raise NxsError(
            "validation",
            f"a budget of {budget} bytes is too small",
            remedy=f"give {MIN_BUDGET} or more",
        )


def fitting(
    db: Db, priorities: tuple[str, str], here: Mapping[str, Line], budget: Budget
) -> list[Line]:
    """As `Budget.fill`, by priority. Once a line has found no room, the index does the skipping."""
    after, end = priorities
    lines: list[Line] = []

    def take(row: tuple[Any, ...]) -> bool:
        nonlocal after
        line = Line(*row)
        if line.key in here:
            line = here[line.key]._replace(size=size_of(here[line.key].text))
        after = line.priority
        if fits := budget.take(line.size):
            lines.append(line)
        return fits

    with closing(db.execute(_LINES, (after, end, _ANY_SIZE))) as rows:
        if all(map(take, rows)):
            return lines
    # Without this bound, learning that nothing more fits would read the rest of the index.
    (shortest,) = db.execute("SELECT min(size) FROM memories WHERE listed").fetchone()
    while budget.room >= shortest and (
        row := db.execute(f"{_LINES} LIMIT 1", (after, end, budget.room)).fetchone()
    ):
        take(row)
    return lines


def _index(lines: Sequence[Line]) -> str:
    """The lines, with the rules under a heading of their own."""
    parts = []
    among_rules = False
    for line in lines:
        if among_rules != (line.category == RULES):
            among_rules = not among_rules
            parts.append(_RULES_HEADING if among_rules else _AFTER_RULES)
        parts.append(line.text)
    return "".join(parts).removeprefix("\n")


def _sections(
    sections: Sequence[Section], room: int
) -> tuple[str, dict[str, list[dict[str, Any]]]]:
    """Their text and their JSON. Each gets an equal share of what the earlier ones have left."""
    said, shown = "", {}
    speaking = [part for part in sections if part.entries]
    for left, part in zip(range(len(speaking), 0, -1), speaking, strict=True):
        texts = [visible_line(text.rstrip()) + "\n" for text, _ in part.entries]
        text, count = Budget((room - size_of(said)) // left).headed(part.heading, texts)
        said += text
        if count:
            shown[part.name] = [data for _, data in part.entries[:count] if data]
    return said, shown


def _opening(tally: view.Tally, around: Surroundings) -> str:
    if around.borrowed:
        return _BORROWED
    if around.unjoined:
        return "Not synced with the team yet: run `nxs sync`, or read NEXUS_MEMORY.md.\n\n"
    if tally.active:
        return ""
    empty = f"Nothing is {'remembered' if around.waiting is None else 'approved'} yet.\n"
    if name := around.handbook():
        return empty + _ADOPT.format(name)
    return empty


def _waiting(count: int | None) -> str:
    return f"\nChanges waiting for review: {count}.\n" if count else ""


def _notices(tally: view.Tally, conflicts: int) -> list[str]:
    notices = (
        (conflicts, "with an open conflict: see `nxm conflicts`."),
        (tally.unintroduced, "with no introduction: `nxm classify KEY --introduction 'LINE'`."),
        (tally.unsorted, "still unsorted: see `nxm migrate status`."),
    )
    return [f"{counted(count, 'memory', 'memories')} {text}\n" for count, text in notices if count]


def _left_out(count: int) -> str:
    return f"\n{count} more did not fit here; `nxm index` lists them all.\n"
