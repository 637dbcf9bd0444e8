"""`nxm undo`: new ops that leave the memories as if some earlier ops had not been written."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gitstore.base.text import counted
from gitstore.log import Log, Stamp, same
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction

from . import MODULE, writes
from .feed import handle_of
from .record import renamed
from .registers import TEXTS, or_default

# These write a value again without anyone having chosen it anew.
_CARRYING = ("undo", "rename")
_MIGRATED = (
    "an undo changes no file; if `--remove-sources` took these texts out of CLAUDE.md or its like, "
    "get them back with `git restore FILE`, or from the commit before it"
)


class Reverted(NamedTuple):
    """`change` is what the undo does to the memory: forgotten, restored or reverted."""

    key: str
    change: str
    registers: list[str]


class Left(NamedTuple):
    """A memory that stays, wholly or in part, as the later `op` has left it."""

    key: str
    op: str
    author: str


@dataclass(frozen=True)
class Undone:
    """`op` stands for the whole undo, for another one to take back.

    `others` counts the changes that fit the choice, but are other people's.
    """

    dry_run: bool
    undone: list[Reverted]
    left: list[Left]
    op: str | None = None
    others: int = 0


class _Plan(NamedTuple):
    sources: dict[str, Op | None]
    """For each register to write, the op whose value it gets; None where it had none."""
    obstacle: Op | None
    change: str


def undo(log: Log, chosen: Sequence[Op], tx: Transaction | None) -> Undone:
    """Without a transaction, nothing is written."""
    partners = {op.key: other for op in chosen if (other := _other_key(op))}
    past = log.history(MODULE, {op.key for op in chosen} | {*partners.values()})
    stamps = {op.stamp for op in chosen} | {*_other_halves(chosen, past)}
    plans = {key: _plan([op for op in ops if op.set], stamps) for key, ops in sorted(past.items())}
    _keep_renames_whole(plans, [*partners.items()])
    undone = [Reverted(k, p.change, sorted(p.sources)) for k, p in plans.items() if p.sources]
    left = [Left(k, p.obstacle.id, p.obstacle.author) for k, p in plans.items() if p.obstacle]
    if undone and any(op.verb == "migrate" for op in chosen):
        log.warn(_MIGRATED)
    if tx is None or not undone:
        return Undone(tx is None, undone, left)
    _write(log, tx, {key: plan.sources for key, plan in plans.items() if plan.sources})
    tx.subject = f"undo the changes to {counted(len(undone), 'memory', 'memories')}"
    return Undone(False, undone, left, handle_of(tx.ops))


def _plan(ops: Sequence[Op], chosen: Collection[Stamp]) -> _Plan:
    """For one key, from its ops, newest first."""

    def last(name: str, fits: Callable[[Op], bool] = lambda op: True) -> Op | None:
        return next((op for op in ops if name in op.set and fits(op)), None)

    def before(name: str, limit: Op) -> Op | None:
        return last(name, lambda op: op.stamp < limit.stamp and op.stamp not in chosen)

    def changed_since(name: str, start: Op) -> Op | None:
        now, then = last(name), last(name, lambda op: op.stamp <= start.stamp)
        if now is None or now is then or (now.verb in _CARRYING and _alike(name, now, then)):
            return None
        return now

    # The newest chosen op on each register.
    taken = {name: op for op in reversed(ops) if op.stamp in chosen for name in op.set}
    sources = {name: before(name, op) for name, op in taken.items()}
    was_there = _value("body", last("body")) is not None
    stays = _value("body", sources["body"]) is not None if "body" in sources else was_there
    if "body" in taken and not stays:
        # A memory that others have worked on since it was made stays whole.
        earlier = sources["body"].stamp if sources["body"] else (0, "")
        made = [op for op in ops if op.stamp in chosen and op.stamp > earlier][-1]
        names = {name for op in ops for name in op.set}
        later = [op for name in names if (op := changed_since(name, taken.get(name, made)))]
        if later:
            newest = max(later, key=lambda op: op.stamp)
            return _Plan({}, newest if was_there or _other_key(newest) else None, "")
    obstacles = {name: op for name in taken if (op := changed_since(name, taken[name]))}
    held = {*obstacles, *(TEXTS if obstacles.keys() & TEXTS else ())}
    obstacle = next((op for n, op in obstacles.items() if not _alike(n, op, sources[n])), None)
    sources = {
        name: op
        for name, op in sources.items()
        if name not in held and not _holds_already(name, last(name), op)
    }
    if "body" in sources and stays:  # A text and its introduction win or lose together.
        sources.setdefault("introduction", last("introduction"))
    if "body" not in sources or was_there == stays:
        return _Plan(sources, obstacle, "reverted")
    return _Plan(sources, obstacle, "restored" if stays else "forgotten")


def _value(name: str, op: Op | None) -> object:
    return or_default(name, op.set[name] if op else None)


def _alike(name: str, one: Op | None, other: Op | None) -> bool:
    return same(_value(name, one), _value(name, other))


def _holds_already(name: str, now: Op | None, wanted: Op | None) -> bool:
    """A text also has its author and time, and a position its turn among equal ones."""
    if name in ("body", "ordinal") and _value(name, wanted) is not None:
        return False
    return _alike(name, now, wanted)


def _other_key(op: Op) -> str | None:
    return renamed(op.set, "to") or renamed(op.set, "from") if op.verb == "rename" else None


def _other_halves(chosen: Sequence[Op], past: Mapping[str, Sequence[Op]]) -> Iterator[Stamp]:
    """A rename is an op on each key, under one clock."""
    for op in chosen:
        for other in past.get(_other_key(op) or "", ()):
            if other.clock == op.clock and _other_key(other) == op.key:
                yield other.stamp


def _keep_renames_whole(plans: dict[str, _Plan], pairs: Sequence[tuple[str, str]]) -> None:
    """Half of one would leave a memory under both keys, or under none."""
    while stuck := [
        (key, plans[other].obstacle)
        for pair in pairs
        for key, other in (pair, pair[::-1])
        if "body" in plans[key].sources
        and "body" not in plans[other].sources
        and plans[other].obstacle
    ]:
        plans |= {key: _Plan({}, obstacle, "") for key, obstacle in stuck}


def _write(log: Log, tx: Transaction, plans: Mapping[str, Mapping[str, Op | None]]) -> None:
    cached = {op.stamp: op for sources in plans.values() for op in sources.values() if op}
    true = dict(zip(cached, tx.originals([*cached.values()]), strict=True))
    turns = {}
    for key, sources in plans.items():
        ops = {name: true[op.stamp] if op else None for name, op in sources.items()}
        values = {name: op.set.get(name) if op else None for name, op in ops.items()}
        text = ops["body"] if values.get("body") is not None else None
        tx.put(MODULE, key, "undo", values, text.credited if text else None)
        if placement := ops.get("ordinal"):
            turns[key] = placement.clock
    writes.keep_turns(tx, "undo", turns, {*plans, *writes.placed_beside(log, tx, turns)})
