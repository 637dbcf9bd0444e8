"""Deriving ops from the change files on the default branch. Every clone derives the same."""

from gitstore.base.text import counted
from gitstore.log import Log, Write, in_brief
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction
from gitstore.memory import MODULE
from gitstore.memory.changes import reading
from gitstore.memory.changes.file import AMEND, is_news
from gitstore.memory.review.branch import Trunk


def take_in(log: Log, trunk: Trunk) -> None:
    fact = f"derived from {trunk.changes}"
    if not trunk.changes or log.facts.get(fact):
        return
    files, problems = reading.read(log.repo, trunk.changes)
    for line in in_brief(problems):
        log.warn(f"on {trunk.ref}, {line}")
    derived = sorted(
        (pair for file in files.values() for pair in file.derived()), key=lambda p: p[0].stamp
    )
    amended = {op.key for op, _ in derived if op.verb == AMEND}
    past = log.history(MODULE, amended) if amended else {}
    erased = {(op.id, name) for ops in past.values() for op in ops for name in op.erased or ()}
    with log.write(allow_secret=True, own=False) as tx:  # The files have been screened.
        for op, write in derived:
            names = [
                n
                for n in op.set
                if (write.id, n) not in erased and is_news(tx.get(MODULE, op.key), op, n)
            ]
            if names:
                news = op._replace(
                    set={n: op.set[n] for n in names}, seen={n: op.seen[n] for n in names}
                )
                tx.add(_after_amendments(tx, news) if op.verb == AMEND else news)
        tx.subject = f"take in {counted(len({op.key for op in tx.ops}), 'merged change')}"
    log.facts.set(fact)


def _is_amendment(write: Write) -> bool:
    """No op that a command makes has an id from 8 on."""
    return write.stamp[1] > "8"


def _after_amendments(tx: Transaction, op: Op) -> Op:
    """A file that is edited again on the default branch supersedes its earlier edits."""
    entity = tx.get(MODULE, op.key)
    standing = (
        w for n in op.set if entity and n in entity.registers for w in entity.registers[n].writes
    )
    earlier = {w.replica: w.stamp for w in standing if w.stamp[0] == op.clock and _is_amendment(w)}
    if not earlier:
        return op
    turn = min(int(max(earlier.values())[1][:2], 16) + 1, 0xFF)
    seen = {name: {**op.seen[name], **earlier} for name in op.set}
    return op._replace(id=f"{turn:x}{op.id[2:]}", seen=seen)
