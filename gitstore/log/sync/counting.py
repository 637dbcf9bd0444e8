"""The ops that some commits of the log have, and others lack."""

from collections.abc import Iterator

from gitstore.git.commits import commits_between, is_ancestor
from gitstore.git.remotes import urls_by_remote
from gitstore.log.commit import generation_at, ops_in
from gitstore.log.ops import Op, Target
from gitstore.log.refs import NOTES, all_fetched, url_label
from gitstore.log.store import Store


def count_ops(log: Store, tips: list[str], known: list[str]) -> int:
    return sum(1 for _ in ops_between(log, tips, known))


def ops_between(log: Store, tips: list[str], known: list[str]) -> Iterator[Op]:
    """A rebuilt commit is new to git, but its ops are not."""
    if set(tips) <= set(known):
        return
    trees = log.trees()

    def ops(tips: list[str], known: list[str]) -> Iterator[Op]:
        between = (commits_between(log.repo, known, tip) for tip in tips)
        return ops_in(trees, [*dict.fromkeys(commit for commits in between for commit in commits)])

    if not generation_at(trees, log.tip()):
        yield from filter(lambda op: op.set, ops(tips, known))
        return
    seen = set(map(Target.of, ops(known, tips)))
    for op in ops(tips, known):
        if op.set and Target.of(op) not in seen:
            seen.add(Target.of(op))
            yield op


def unsynced_ops(log: Store, remote: str | None) -> int:
    """Ops that the remote did not have, at any of its URLs, when we last spoke."""
    tip, theirs = log.tip(), _known(log, remote) if remote else []
    if tip is None or tip in theirs:
        return 0
    # The last count is kept with the remote's commits and the tip that it was for.
    against, _, counted = (log.facts.get("unsynced") or "").partition("\n")
    was, _, number = counted.partition(" ") if against == " ".join(theirs) else ("", "", "")
    count = int(number or 0)
    if was != tip:
        if not was or not is_ancestor(log.repo, was, tip):
            was, count = "", 0
        count += count_ops(log, [tip], [*theirs, was] if was else theirs)
        log.facts.set("unsynced", f"{' '.join(theirs)}\n{tip} {count}")
    return count


def _known(log: Store, remote: str) -> list[str]:
    logs = [fetched for fetched in all_fetched(log.repo) if fetched.ref != NOTES]
    labels = {remote}
    has_others = any(fetched.label != remote for fetched in logs)
    if has_others and (urls := urls_by_remote(log.repo).get(remote)):
        labels |= {*map(url_label, urls.push)}
    return [fetched.oid for fetched in logs if fetched.label in labels]
