"""`nxm context`: the lines that bear on a piece of work, within a budget of bytes."""

from dataclasses import dataclass
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.text import normal
from gitstore.git.repository import Repository
from gitstore.memory.checkout.staleness import from_root
from gitstore.memory.lines import PENDING, PERSONAL
from gitstore.memory.prime import check_budget
from gitstore.memory.snapshot import Snapshot

from .matching import BUDGET, Shown, matches, trimmed, within
from .work import MAX_TASK, Work, of_text


@dataclass(frozen=True)
class Relevant:
    """`why` says what led to it. `stale_reason` is None unless it is `stale`.

    `waits_for` names the work that it describes, where this checkout lacks that.
    """

    key: str
    introduction: str | None
    category: str
    why: str
    stale: bool
    stale_reason: str | None
    pending: bool
    personal: bool
    waits_for: str | None = None


@dataclass(frozen=True)
class Context:
    """`omitted` counts the memories that match too, but did not fit."""

    text: str
    memories: list[Relevant]
    omitted: int

    def as_json(self) -> dict[str, Any]:
        memories = [
            {name: value for name, value in vars(each).items() if value or name != "waits_for"}
            for each in self.memories
        ]
        return {"memories": memories, "omitted": self.omitted}


def described(
    repo: Repository, cwd: str, task: str | None, paths: list[str], item: str | None, more: str
) -> Work:
    """What a user has asked about. `more` is the text of the board item."""
    task = normal("" if task is None else task, "the task")
    if (size := len(task.encode())) > MAX_TASK:
        raise NxsError(
            "validation",
            f"the task is {size} bytes long and the limit is {MAX_TASK}",
            remedy="give the part that matters",
        )
    if not (task.strip() or any(paths) or item):
        raise NxsError(
            "validation", "there is nothing to look for", remedy="give a task, --path or --item"
        )
    work = of_text(repo, cwd, f"{task}\n{more}")
    given = [from_root(repo, cwd, path) for path in paths if path]
    return work._replace(paths=[*dict.fromkeys(given + work.paths)], item=item)


def context_for(snapshot: Snapshot, work: Work, budget: int | None) -> Context:
    budget = BUDGET if budget is None else budget
    check_budget(budget)
    found = matches(snapshot, work, snapshot.repo, unasked=False)
    shown = within(snapshot, found, budget, snapshot.repo, hasty=False)
    if len(shown) < len(found):
        shown = trimmed(shown, budget - len(_left_out(len(found))))
    omitted = len(found) - len(shown)
    text = "".join(each.line() for each in shown) + (_left_out(omitted) if omitted else "")
    return Context(text, [*map(_relevant, shown)], omitted)


def _relevant(shown: Shown) -> Relevant:
    entry = shown.match.entry
    return Relevant(
        key=entry.key,
        introduction=entry.introduction,
        category=entry.category,
        why=shown.match.why,
        stale=bool(shown.stale),
        stale_reason=shown.stale,
        pending=entry.origin == PENDING,
        personal=entry.origin == PERSONAL,
        waits_for=shown.waits,
    )


def _left_out(count: int) -> str:
    return f"\n{count} more did not fit.\n"
