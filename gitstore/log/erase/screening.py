"""Taking the copies of erased texts out of a history that is about to become the log.

No ref moves here. The caller holds the lock.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gitstore.base.text import abridged
from gitstore.git.commits import Identity, commits_between
from gitstore.git.trees import Trees
from gitstore.log.commit import generation_at, ops_in, records_in
from gitstore.log.ops import Op, Target
from gitstore.log.transaction import Transaction
from gitstore.log.withheld import hold_back

from .copies import FREE_TEXT, SUMMARIES, Copies, ErasedTexts
from .model import Erasures
from .rewrite import Rebuilt, lost_in, with_records, without


class Screened(NamedTuple):
    tip: str
    rebuilt: Rebuilt
    notices: list[str]


def written_unaware(trees: Trees, rebuilt: Rebuilt, side: str, other: str) -> Copies:
    """The copies that one of two levelled logs has made, unaware of the other's erasures."""
    repo = trees.objects.repo
    records = records_in(trees, generation_at(trees, other), generation_at(trees, side))
    if not (news := Erasures.recorded(records)):
        return Copies([], [])
    new_side, new_other = (rebuilt.moved.get(tip, tip) for tip in (side, other))
    if not (unaware := [*ops_in(trees, commits_between(repo, [new_other], new_side))]):
        return Copies([], [])
    history = commits_between(repo, [], new_other)
    marked = [op for op in ops_in(trees, history) if news.registers(Target.of(op))]
    erased = ErasedTexts(lost_in(trees, rebuilt.holders, news), marked, ops_in(trees, history))
    return erased.copies_among(unaware)


def take_out(
    trees: Trees, tip: str, rebuilt: Rebuilt, copies: Copies, sent: Sequence[str], by: Identity
) -> Screened:
    """A certain copy is erased, and everywhere if it has been sent. A suspected one is withheld,
    unless it has been sent.

    `rebuilt` has led to `tip`, and `sent` reach what had left before that.
    """
    if not (copies.certain or copies.suspected):
        return Screened(tip, rebuilt, [])
    above = [rebuilt.moved.get(commit, commit) for commit in sent]
    here = {*map(Target.of, ops_in(trees, commits_between(trees.objects.repo, above, tip)))}
    local = [op for op in copies.certain if Target.of(op) in here]
    public = [op for op in copies.certain if Target.of(op) not in here]
    held = [op for op in copies.suspected if Target.of(op) in here]
    notices = hold_back(trees.objects.repo, held)
    if local or held:
        step = without(trees, Erasures.of(local + held), [tip], above)
        rebuilt = rebuilt.then(step._replace(erasures=Erasures.of(local)))
        tip = step.moved.get(tip, tip)
    if public:
        step = without(trees, Erasures.of(public), [tip])
        rebuilt = rebuilt.then(step)
        tip = with_records(trees, step.moved.get(tip, tip), step.erasures, by)
    if names := [*dict.fromkeys(f"{op.module} '{op.key}'" for op in copies.certain)]:
        notices.insert(0, f"a copy of an erased text is erased too, in {abridged(names)}")
    return Screened(_fall_back(trees, tip, [*local, *public, *held], by), rebuilt, notices)


def _fall_back(trees: Trees, tip: str, emptied: Sequence[Op], by: Identity) -> str:
    """The null that a copy leaves must not overrule a text that nobody has erased or undone."""
    gone, tx = Erasures.of(emptied), Transaction(trees, tip, by, allow_secret=True)
    history = ops_in(trees, commits_between(trees.objects.repo, [], tip) if gone else [])
    past = [op for op in history if (op.module, op.key) in gone.entities()]
    past.sort(key=lambda op: op.stamp, reverse=True)
    for copy in emptied:
        entity = tx.get(copy.module, copy.key)
        own = [op for op in past if (op.module, op.key) == (copy.module, copy.key)]
        sources = {}
        for name in copy.set:
            writes = entity.registers[name].writes if entity else ()
            texts = {write.stamp for write in writes if write.value is not None}
            others = (op for op in own if name in op.set.keys() - gone.registers(Target.of(op)))
            source = next((op for op in others if not texts or op.stamp in texts), None)
            stands = any(write.stamp == copy.stamp for write in writes)
            if stands and source and source.set[name] and (texts or copy.verb != "undo"):
                sources[name] = source
        kept = (entity.values() if entity else {}) | sources
        has_text = any(kept.get(name) for name in FREE_TEXT if name not in SUMMARIES)
        if has_text and (first := next(iter(sources.values()), None)):
            values = {name: source.set[name] for name, source in sources.items()}
            tx.put(copy.module, copy.key, "undo", values, first.credited)
    if not tx.ops:
        return tip
    commit = tx.commit()
    trees.objects.flush()
    return commit
