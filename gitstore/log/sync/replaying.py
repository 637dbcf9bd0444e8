"""Sending ordinary writes to a remote that refuses the forced push of an erasure.

They are written again on top of the remote's own history, without the record of the erasure. So
the remote stays in its generation, and every other clone goes on as before.
"""

from typing import NamedTuple

from gitstore.git.commits import commits_between, read_commit
from gitstore.git.rewriting import Rewrite
from gitstore.git.trees import Trees
from gitstore.log import state
from gitstore.log.commit import add_log_commit, ops_in, read_commit_state, read_ops
from gitstore.log.committing import committing
from gitstore.log.entity import Entity, encode, join
from gitstore.log.erase.api import recorded
from gitstore.log.ops import ERASURE, Op, Target
from gitstore.log.store import Store


class Replayed(NamedTuple):
    commit: str
    ops: int


def clear_standing(log: Store, theirs: str) -> None:
    """What the remote still reads of an erased op is at least forgotten there. Takes the lock."""
    with log.locked(), committing(log, log.writer, allow_secret=True, own=False) as tx:
        tree = read_commit_state(tx.trees, theirs).state
        for (module, key, op), registers in recorded(log):
            there, here = state.entity_in(tx.trees, tree, module, key), tx.get(module, key)
            standing = [
                name
                for name in sorted(registers)
                if there and there.value(name) is not None
                if here and (write := here.winner(name)) and write.stamp[1] == op
            ]
            if standing:
                tx.put(module, key, "forget", dict.fromkeys(standing))


def replay(log: Store, tip: str, theirs: str, *, sign: bool) -> Replayed:
    """A descendant of `theirs` with the ops that only `tip` has. No ref moves."""
    repo, trees = log.repo, log.trees()
    there = {*map(Target.of, ops_in(trees, commits_between(repo, [tip], theirs)))}
    new, count = theirs, 0
    for oid in reversed(commits_between(repo, [theirs], tip)):
        commit = read_commit(trees.objects, oid)
        ops = read_ops(trees, commit)[0]
        if ops := [op for op in ops if op.module != ERASURE and Target.of(op) not in there]:
            there.update(map(Target.of, ops))
            new = _on_top(log, trees, new, ops, commit.subject)
            count += sum(bool(op.set) for op in ops)
    trees.objects.flush()
    return Replayed(Rewrite(trees.objects, sign=True).run(new, [theirs]) if sign else new, count)


def _on_top(log: Store, trees: Trees, parent: str, ops: list[Op], subject: str) -> str:
    base = read_commit_state(trees, parent)
    changed: dict[str, Entity] = {}
    for op in ops:
        path = state.path_of(op.module, op.key)
        before = changed.get(path) or state.entity_in(trees, base.state, op.module, op.key)
        changed[path] = join(before, op.as_entity())
    tree = trees.update(base.state, {path: trees.file(encode(e)) for path, e in changed.items()})
    clock = max(base.clock or 0, *(op.clock for op in ops))
    return add_log_commit(
        trees, tree, clock, parents=[parent], subject=subject, by=log.writer, ops=ops
    )
