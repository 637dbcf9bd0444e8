"""Bringing two logs to one generation, so that they can be joined. No ref moves here."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from gitstore.base.text import abridged
from gitstore.git.commits import Identity
from gitstore.git.objects import MissingObject
from gitstore.git.rewriting import Rewrite
from gitstore.git.trees import Trees

from .entity import Entity
from .erasures import Erasures, Target, generation_at, generation_of, records_in
from .ops import ERASURE, Op
from .scrubbing import Scrubber
from .snapshots import ops_in, read_snapshot
from .state import join_states
from .transaction import Transaction


class Rebuilt(NamedTuple):
    """How history has changed on the way to a new tip."""

    erasures: Erasures
    moved: dict[str, str]
    """The commits that have been replaced, each with its replacement."""
    holders: list[str]
    """Those of them whose ops held an erased value."""

    def then(self, later: "Rebuilt") -> "Rebuilt":
        moved = {old: later.moved.get(new, new) for old, new in self.moved.items()}
        erasures = Erasures([*self.erasures, *later.erasures])
        return Rebuilt(erasures, later.moved | moved, self.holders + later.holders)


def level(trees: Trees, ours: str, theirs: str) -> Rebuilt | None:
    """Both histories without what either has erased. None where they have erased the same.

    Nothing of the other side is trusted but the names of ops: our commits are rebuilt from our
    own objects, and give way only to commits with the very same content.
    """
    mine, other = generation_at(trees, ours), generation_at(trees, theirs)
    if mine == other:
        return None
    erasures = Erasures.recorded([*records_in(trees, mine), *records_in(trees, other, mine)])
    states = (read_snapshot(trees, commit).state for commit in (ours, theirs))
    is_newer = generation_of(trees, join_states(trees, *states)) == mine
    return without(trees, erasures, [ours, theirs] if is_newer else [theirs, ours])


def without(
    trees: Trees, erasures: Erasures, tips: list[str], known: Sequence[str] = ()
) -> Rebuilt:
    """The histories of `tips` above `known`. Of two twins, the earlier tip's stays."""
    scrubber = Scrubber(trees, erasures)
    rewrite = Rewrite(trees.objects, scrubber.commit)
    for place, tip in enumerate(tips):
        rewrite.run(tip, [*known, *tips[:place]], onto_twins=place > 0)
    trees.objects.flush()
    return Rebuilt(erasures, rewrite.moved, scrubber.holders)


def lost_in(trees: Trees, holders: Sequence[str], erasures: Erasures) -> list[Op]:
    """The erased ops as they were, each with only the values that it loses."""
    lost = []
    for commit in holders:
        with contextlib.suppress(MissingObject):  # Git has collected it since an interruption.
            for op in ops_in(trees, [commit]):
                if taken := erasures.taken(Target.of(op), op.set):
                    lost.append(op._replace(set=taken))
    return lost


def with_records(trees: Trees, parent: str, erasures: Erasures, by: Identity) -> str:
    """The commit that starts a generation without these values."""
    tx = Transaction(trees, parent, by, allow_secret=True)
    for target, registers in erasures:
        tx.put(ERASURE, target.record, "erase", dict.fromkeys(sorted(registers), True))
    entities = [*erasures.entities()]
    more = f" and {len(entities) - 1} more" if len(entities) > 1 else ""
    tx.subject = f"erase from {' '.join(entities[0])}{more}"
    commit = tx.commit()
    trees.objects.flush()
    return commit


def news(trees: Trees, old: str | None, new: str) -> str:
    """Who has erased what between two commits, or nothing."""
    erased: dict[str, dict[str, None]] = {}
    for record in records_in(trees, generation_at(trees, new), generation_at(trees, old)):
        target = Target.named_by(record.key)
        erased.setdefault(_eraser(record), {})[f"{target.module} '{target.key}'"] = None
    return abridged([f"{who} erased from {abridged([*what])}" for who, what in erased.items()])


def _eraser(record: Entity) -> str:
    writes = (write for register in record.registers.values() for write in register.writes)
    return next((write.author for write in writes), "someone")
