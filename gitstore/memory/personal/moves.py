"""A memory's move from one store to another, and its undo.

A move is an op in each store, with one verb and one clock. Locks are taken in one order: the team's
store, then the personal ones by their paths.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from gitstore.base.errors import NxsError
from gitstore.log import Log
from gitstore.log.ops import Op
from gitstore.memory import MODULE, writes
from gitstore.memory.record import Memory, memory_of
from gitstore.memory.suspects import Suspects
from gitstore.memory.undo import Left, Undone, undo
from gitstore.memory.writer import Writer

MOVES = ("move", "share")


@contextmanager
def locked(logs: Iterable[Log]) -> Iterator[None]:
    with ExitStack() as stack:
        for log in sorted({*logs}, key=lambda log: log.repo.root):
            stack.enter_context(log.locked())
            log.join_fetched()
        yield


def move(
    source: Writer,
    target: Writer,
    key: str,
    verb: str,
    changed: Mapping[str, object] = {},
    *,
    stays: bool = False,
    allow_secret: bool = True,
    force: bool = False,
) -> Memory:
    """The caller holds both locks. The copy is durable before the original goes."""
    with source.writing(force=True) as leaving, target.writing(allow_secret, force) as arriving:
        entity = writes.active(leaving, key)
        refuse_other_text(memory_of(arriving.get(MODULE, key)), entity.value("body"), verb)
        if reason := Suspects(target.log, [key]).held_back(arriving, key, verb, entity.values())[1]:
            raise NxsError("conflict", reason)
        leaving.clock = arriving.clock = max(leaving.clock, arriving.clock)
        writes.copy(arriving, entity, key, verb, changed)
        if not stays:
            leaving.put(MODULE, key, verb, {"body": None})
        if verb == "move" and not force:
            source.refuse_changed_rules(leaving)
        return writes.current(arriving, key)


def refuse_other_text(held: Memory | None, text: object, verb: str) -> None:
    if held and held.body != text:
        owner = "the team" if verb == "share" else "your other store"
        raise NxsError(
            "conflict",
            f"{owner} has another text under '{held.key}'",
            remedy="give yours another key with `nxm rename --personal`",
        )


def is_move(op: Op) -> bool:
    return op.verb in MOVES and "body" in op.set


def undo_together(
    chosen: Mapping[Writer, Sequence[Op]], others: Sequence[Writer], dry_run: bool, force: bool
) -> dict[Writer, Undone]:
    """Half of a move is undone only with its other half, which one of `others` may have.

    The caller holds all locks.
    """
    ops = {store: [*own] for store, own in chosen.items()}
    halves = [
        ((store, op), (other, half))
        for store, own in chosen.items()
        for op in filter(is_move, own)
        for other in others
        if other is not store
        for half in other.log.history(MODULE, [op.key])[op.key]
        if (half.verb, half.clock) == (op.verb, op.clock)
    ]
    for _, (other, half) in halves:
        ops.setdefault(other, []).append(half)
    left: dict[Writer, list[Left]] = {store: [] for store in ops}
    plans = {store: undo(store.log, own, None) for store, own in ops.items() if halves}
    for pair in halves:
        stuck = [each for store, op in pair for each in plans[store].left if each.key == op.key]
        if stuck:
            for store, op in pair:
                ops[store] = [each for each in ops[store] if each.key != op.key]
            (chosen_in, _), _ = pair
            left[chosen_in].append(stuck[0])
    # The inner transaction commits first, so a memory is back before it goes.
    returning = {store for pair in halves for store, op in pair if op.set["body"] is None}
    done = {}
    with ExitStack() as stack:
        for store in sorted(ops, key=returning.__contains__):
            tx = None if dry_run else stack.enter_context(store.writing(True, force=True))
            done[store] = undo(store.log, ops[store], tx)
            done[store].left.extend(dict.fromkeys(left[store]))
            if tx and not force:
                store.refuse_changed_rules(tx)
    return done
