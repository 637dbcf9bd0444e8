"""`nxm log`: the changes to all memories, and choosing some of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gitstore.base.budget import check_page
from gitstore.base.errors import NxsError
from gitstore.base.text import abridged, normal, one_or_many
from gitstore.git.dates import seconds_at
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.log.history import OpFilter, newest_ops
from gitstore.log.ops import Op

from . import MODULE
from .history import Change, described
from .record import renamed, superseded_by
from .snapshot import Snapshot


@dataclass(frozen=True)
class Logged:
    """One change. `summary` says in a line what it set; `patch` has all of it, if asked for."""

    op: str
    key: str
    verb: str
    author: str
    time: str
    agent: str | None
    summary: str
    patch: Change | None = None

    def as_json(self) -> dict[str, Any]:
        head = {name: value for name, value in vars(self).items() if name != "patch"}
        return head | self.patch.as_json() if self.patch else head


class Choice(NamedTuple):
    """What to undo: the ops that are `wanted`, of those `given` by id, or else of all."""

    given: list[str]
    wanted: OpFilter

    @classmethod
    def of(
        cls,
        repo: Repository,
        ops: Iterable[str],
        since: str | None,
        author: str | None,
        agent: bool,
    ) -> "Choice":
        given = one_or_many(ops)
        if not given and since is None and author is None and not agent:
            raise NxsError(
                "validation",
                "nothing is chosen to undo",
                remedy="give ops from `nxm log`, or --since, --author or --agent",
            )
        return cls(given, filter_of(repo, since, author, agent))

    def among(self, log: Log) -> list[Op]:
        if not self.given:
            return newest_ops(log, MODULE, self.wanted)
        found: list[Op] = []
        for prefix in self.given:
            if not (ops := named(log, prefix)):
                raise NxsError("not_found", f"no op '{prefix}'", remedy="`nxm log` lists them")
            found += filter(self.wanted.takes, _with_superseding(log, ops))
        return found


def filter_of(
    repo: Repository, since: str | None, author: str | None, agent: bool, limit: int | None = None
) -> OpFilter:
    check_page(limit)
    seconds = 0 if since is None else seconds_at(repo, since)
    return OpFilter(seconds, author, agent, limit=limit and min(limit, 2**31))


def feed(snapshot: Snapshot, wanted: OpFilter, patch: bool) -> list[Logged]:
    ops = newest_ops(snapshot.log, MODULE, wanted)
    patches: Sequence[Change | None] = described(snapshot.log, ops) if patch else [None] * len(ops)
    return [
        Logged(op.id, op.key, op.verb, op.author, op.time, op.agent, summary_of(op), change)
        for op, change in zip(ops, patches, strict=True)
    ]


def named(log: Log, given: str) -> list[Op]:
    """The op with this id; or, since one command's ids start alike, all that start with it."""
    prefix = normal(given, "the op").strip().lower()
    ops = newest_ops(log, MODULE, OpFilter(prefix=prefix)) if prefix else []
    if len({*map(command_of, ops)}) > 1:
        choices = abridged([op.id for op in ops])
        raise NxsError("validation", f"'{given}' fits the ops {choices}", remedy="give more of it")
    return ops


def command_of(op: Op) -> tuple[str, str, str]:
    """What the ops of one command have in common."""
    return op.author, op.time, op.id[:8]


def _with_superseding(log: Log, ops: Sequence[Op]) -> Sequence[Op]:
    """A memory and the tombstones of those that it supersedes are taken back together."""
    if ops[0].verb not in ("remember", "forget"):
        return ops
    alike = newest_ops(log, MODULE, OpFilter(prefix=ops[0].id[:8]))
    together = [op for op in alike if command_of(op) == command_of(ops[0])]
    return together if any(superseded_by(op.set) for op in together) else ops


def handle_of(ops: Sequence[Op]) -> str:
    """What `named` takes for all the ops of one command."""
    ids = [op.id for op in ops if op.set]
    return next(ids[0][:n] for n in range(10, -1, -1) if ids[0][:n] == ids[-1][:n])


def summary_of(op: Op) -> str:
    if op.erased:
        return "erased"
    for direction in ("from", "to"):
        if other := renamed(op.set, direction):
            return f"{direction} {other}"
    if successor := superseded_by(op.set):
        return f"superseded by {successor}"
    if "body" not in op.set:
        return ", ".join(sorted(op.set))
    if op.set["body"] is None:
        return "" if op.verb == "forget" else "forgotten"
    return line[:200] if isinstance(line := op.set.get("introduction"), str) else ""
