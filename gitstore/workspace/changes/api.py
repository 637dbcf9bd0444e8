"""When change files are written, tidied and taken in. Each step comes after a durable change."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing

from gitstore.base.text import counted
from gitstore.git.repository import Repository
from gitstore.git.worktree import work_trees
from gitstore.log import Log, own
from gitstore.log.commit import ops_in
from gitstore.log.ops import Op
from gitstore.log.sent import unsent
from gitstore.memory import CHANGE_FILES, MODULE
from gitstore.memory.review.branch import trunk_of
from gitstore.memory.snapshot import Snapshot, Snapshots

from .arriving import take_in
from .keeping import ChangeFiles

# Under review, one command's writes to more memories than this are for a proposal.
_MOST_FILES = 50


def after_write(log: Log, ops: Sequence[Op], *, is_only_way: bool) -> None:
    """`is_only_way`: the log will not reach the team from here."""
    count = len({op.key for op in ops})
    if count > _MOST_FILES and not is_only_way:
        log.warn(f"these {count} memories get no change files; `nxm doc --publish` proposes them")
        ops = []
    keep(log, [log.repo], ops)


def after_withdrawal(log: Log) -> None:
    """Another work tree may have an uncommitted file with the text."""
    others = [
        t for t in work_trees(log.repo)[1:] if os.path.isdir(os.path.join(t.root, CHANGE_FILES))
    ]
    if others:
        keep(log, others)


def after_refusal(log: Log) -> None:
    """What this clone has written and not sent would go with it."""
    if (tip := log.tip()) is None:
        return
    waiting = set(unsent(log.repo, log.facts, tip).commits)
    commits = [commit for commit in dict.fromkeys(own.commits(log.repo)) if commit in waiting]
    if ops := [op for op in ops_in(log.trees(), commits) if op.module == MODULE]:
        keep(log, [log.repo], sorted(ops, key=lambda op: op.stamp))
        memories = counted(len({op.key for op in ops}), "memory", "memories")
        log.warn(f"the changes to {memories} are in {CHANGE_FILES} now; commit that with your work")


def settle(log: Log) -> None:
    """After the log or the default branch has moved."""
    with log.locked(briefly=True):
        take_in(log, trunk_of(log.repo))
        keep(log, [log.repo])


def keep(log: Log, trees: Iterable[Repository], ops: Sequence[Op] = ()) -> None:
    with (
        log.afterwards(f"{CHANGE_FILES} is not up to date", "write the memory again"),
        log.locked(),
    ):
        trunk = trunk_of(log.repo)
        with closing(Snapshots(log)) as snapshots:
            team = Snapshot(snapshots, trunk if trunk.is_reviewed else None, {})
            for repo in trees:
                ChangeFiles(team, trunk, repo).keep(ops)
