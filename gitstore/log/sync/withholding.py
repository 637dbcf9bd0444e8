"""Rebuilding unsent commits without the texts that have been withdrawn since."""

import re

from gitstore.log import sent
from gitstore.log.commit import ops_file, ops_in
from gitstore.log.erase import cleanup
from gitstore.log.erase.model import Erasures
from gitstore.log.erase.rewrite import without
from gitstore.log.store import Store
from gitstore.log.withheld import Withheld

# Only an op that clears a value, or an undo, withdraws one. This spares decoding a large import.
_WITHDRAWS = re.compile(rb'(?<!"code"):null|"verb":"undo"')


def withhold_withdrawn(log: Store) -> str | None:
    """Takes the lock. Returns the tip, which may then be pushed."""
    with log.locked():
        cleanup.finish(log)
        if (tip := log.tip()) is None:
            return None
        trees, unsent = log.trees(), sent.unsent(log.repo, log.facts, tip)
        if not any(_WITHDRAWS.search(ops_file(trees, commit)) for commit in unsent.commits):
            return tip
        ops = sorted(ops_in(trees, unsent.commits), key=lambda op: op.stamp)
        if not (withdrawn := log.policy.withdrawn(ops)):
            return tip
        Withheld.withdrawn(log.repo).add(withdrawn)
        rebuilt = without(trees, Erasures.of(withdrawn), [tip], unsent.above)
        new, nothing_erased = rebuilt.moved.get(tip, tip), rebuilt._replace(erasures=Erasures())
        cleanup.replace(log, tip, new, nothing_erased, "withhold", is_local=True)
        cleanup.finish(log, asked=True)
        log.policy.after_withholding(withdrawn)
        return new
