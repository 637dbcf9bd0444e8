"""The ops that some commits of the log have, and others lack."""

from collections.abc import Iterator

from gitstore.git.commits import commits_between
from gitstore.log.commit import generation_at, ops_in
from gitstore.log.ops import Op, Target
from gitstore.log.store import Store


def count_ops(log: Store, tips: list[str], known: list[str]) -> int:
    return sum(1 for _ in ops_between(log, tips, known))


def ops_between(log: Store, tips: list[str], known: list[str]) -> Iterator[Op]:
    """A rebuilt commit is new to git, but its ops are not."""
    if set(tips) <= set(known):
        return
    trees = log.trees()

    def ops(tips: list[str], known: list[str]) -> Iterator[Op]:
        between = (commits_between(log.repo, known, tip) for tip in tips if tip not in known)
        return ops_in(trees, [*dict.fromkeys(commit for commits in between for commit in commits)])

    if not generation_at(trees, log.tip()):
        yield from filter(lambda op: op.set, ops(tips, known))
        return
    seen = set(map(Target.of, ops(known, tips)))
    for op in ops(tips, known):
        if op.set and Target.of(op) not in seen:
            seen.add(Target.of(op))
            yield op
