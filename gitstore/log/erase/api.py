"""Taking values out of the log: finding the ops, and rebuilding history without their values."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.git.commits import commits_between, is_cut
from gitstore.log import sent
from gitstore.log.cache.entities import stored_entity
from gitstore.log.commit import (
    CUT,
    generation_at,
    ops_in,
    records_in,
)
from gitstore.log.notes import Notes
from gitstore.log.ops import ERASURE, Op, Target, ops_behind
from gitstore.log.store import Store
from gitstore.log.withheld import Withheld, with_values

from . import cleanup
from .copies import Copies
from .model import Erasures
from .rewrite import Rebuilt, with_records, without
from .screening import take_out


class Found(NamedTuple):
    op: Op
    is_sent: bool
    """A remote has it, or may have."""
    withheld: Collection[str] = ()
    """The registers whose values only this clone has, even so."""


def all_ops(log: Store) -> Iterator[Op]:
    """From git, since the cache may lack some. One that two commits hold comes twice."""
    tip = log.tip()
    return ops_in(log.trees(), commits_between(log.repo, [], tip) if tip else [])


def find(
    log: Store, wanted: Callable[[Op], bool], entities: Collection[tuple[str, str]] = ()
) -> list[Found]:
    """The wanted ops, oldest first. Of the `entities`, also writes that have outlived their op."""
    repo, trees, tip = log.repo, log.trees(), log.tip()
    if tip is None:
        raise log.absent()
    unsent = sent.unsent(repo, log.facts, tip)
    here = set(unsent.commits)
    held = {t: op for place in Withheld.both(repo) for t, op in place.ops().items()}
    is_noted = _in_sent_notes(log)
    found: dict[Target, Found] = {}
    for commit in commits_between(repo, [], tip):
        for op in ops_in(trees, [commit]):
            if op.module != ERASURE and wanted(with_values(op, held.get(Target.of(op)))):
                is_sent = commit not in here or is_noted(op)
                twin = found.get(Target.of(op), Found(op, is_sent))
                values = {n: v for n, v in twin.op.set.items() if v is not None}
                op = (twin.op if op.verb == "recover" else op)._replace(set={**op.set, **values})
                found[Target.of(op)] = Found(op, is_sent or twin.is_sent)
    for module, key in entities:
        if entity := log.peek(None, partial(stored_entity, module=module, key=key)):
            for op in filter(wanted, ops_behind(module, entity)):
                found.setdefault(Target.of(op), Found(op, bool(unsent.above)))
    for target, op in held.items():
        if target in found or wanted(op):
            logged = found.get(target, Found(op, False))
            found[target] = Found(with_values(logged.op, op), logged.is_sent, op.set.keys())
    return sorted(found.values(), key=lambda each: each.op.stamp)


def recorded(log: Store) -> Erasures:
    """What has been erased everywhere."""
    trees = log.trees()
    return Erasures.recorded(records_in(trees, generation_at(trees, log.tip())))


def erase_here(log: Store, erasures: Erasures, copies: Copies) -> list[str]:
    """Rebuild the unpushed commits. Refuses unless the ops are in no other. Takes the lock.

    Returns what has become of the `copies`.
    """
    with log.locked():
        cleanup.finish(log)
        repo, trees, tip = log.repo, log.trees(), log.tip()
        all_of = Erasures([*erasures, *Erasures.of(copies.certain)])
        refuse_sent(log, find(log, lambda op: bool(all_of.taken(Target.of(op), op.set))), all_of)
        assert tip
        above = sent.unsent(repo, log.facts, tip).above
        rebuilt = without(trees, erasures, [tip], above)
        holders = {
            commit: [op.id for op in ops_in(trees, [commit]) if erasures.registers(Target.of(op))]
            for commit in rebuilt.holders
        }
        sent.note_replaced(repo, holders)
        return _replace(log, tip, rebuilt.moved.get(tip, tip), rebuilt, copies, is_local=True)


def erase_everywhere(log: Store, erasures: Erasures, copies: Copies) -> list[str]:
    """As `erase_here`, but in a new generation, which every sync then spreads."""
    with log.locked():
        cleanup.finish(log)
        trees, tip = log.trees(), log.tip()
        assert tip
        if is_cut(log.repo, tip):
            raise NxsError("conflict", CUT)
        rebuilt = without(trees, erasures, [tip])
        new = with_records(trees, rebuilt.moved.get(tip, tip), erasures, log.writer)
        return _replace(log, tip, new, rebuilt, copies, is_local=False)


def _replace(
    log: Store, old: str, new: str, rebuilt: Rebuilt, copies: Copies, *, is_local: bool
) -> list[str]:
    outside = sent.unsent(log.repo, log.facts, old).above
    screened = take_out(log.trees(), new, rebuilt, copies, outside, log.writer)
    cleanup.replace(log, old, screened.tip, screened.rebuilt, "erase", is_local=is_local)
    cleanup.finish(log, asked=True)
    return screened.notices


def refuse_sent(log: Store, found: Sequence[Found], erasures: Erasures) -> None:
    def has_left(each: Found) -> bool:
        taken = erasures.taken(Target.of(each.op), each.op.set)
        return each.is_sent and any(name not in each.withheld for name in taken)

    gone = [each.op for each in found if has_left(each)]
    if not gone:
        return
    remedy = "add --everywhere, which replaces the log on the remote and in every clone"
    if sent.in_doubt(log.repo):
        remedy = f"a push is under way or was cut off, so `nxs sync --pull` can tell; or {remedy}"
    if kept := [each.op.id for each in found if not has_left(each)]:
        remedy += f". Op {kept[-1]} has not left, and --op takes it alone"
    cause = f"op {gone[-1].id} on {gone[-1].module} '{gone[-1].key}' has left this clone"
    raise NxsError("conflict", f"{cause}, so nothing was erased", remedy=remedy)


def _in_sent_notes(log: Store) -> Callable[[Op], bool]:
    """A host may have taken the notes from a push whose log it refused."""
    notes, commits = Notes(log), sent.notes(log.repo)
    return lambda op: any(
        line.endswith(f"[{op.id}]".encode())
        for commit in commits
        for line in notes.lines_on(commit, op.code or "")
    )
