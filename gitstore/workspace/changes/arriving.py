"""Deriving ops from the change files on the default branch. Every clone derives the same."""

from collections.abc import Iterator, Sequence
from itertools import chain

from gitstore.base.text import counted
from gitstore.git.commits import is_ancestor
from gitstore.git.repository import Repository
from gitstore.git.versions import last_change
from gitstore.log import Entity, Log, Write, in_brief
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction
from gitstore.memory import CHANGE_FILES, MODULE
from gitstore.memory.changes import reading
from gitstore.memory.changes.file import AMEND, ChangeFile, is_news
from gitstore.memory.registers import or_default
from gitstore.memory.review.branch import Trunk

_TAKEN_IN = "change files taken in"


def take_in(log: Log, trunk: Trunk) -> None:
    state = f"{trunk.ref} {trunk.changes}"
    if not trunk.changes or log.facts.get(_TAKEN_IN) == state:
        return
    files, problems = reading.read(log.repo, trunk.changes)
    for line in in_brief(problems):
        log.warn(f"on {trunk.ref}, {line}")
    entities = {file.key: log.entity(MODULE, file.key) for file in files.values()}
    edited = {f.key for f in files.values() if f.amended or _amendments(entities[f.key])}
    past = [op for ops in log.history(MODULE, edited).values() for op in ops] if edited else []
    erased = {(op.id, name) for op in past for name in op.erased or ()}
    with log.write(allow_secret=True, own=False) as tx:  # The files have been screened.
        for name, file in sorted(files.items(), key=lambda each: each[1].ops[-1].stamp):
            commit = _last_edit(log.repo, trunk, name) if file.key in edited else None
            for op, write in chain(file.derived(), _taken_back(log.repo, tx, file, commit, past)):
                entity = tx.get(MODULE, op.key)
                names = [
                    n for n in op.set if (write.id, n) not in erased and is_news(entity, op, n)
                ]
                if names:
                    news = op._replace(
                        set={n: op.set[n] for n in names}, seen={n: op.seen[n] for n in names}
                    )
                    tx.add(_after_amendments(entity, news, commit) if op.verb == AMEND else news)
        tx.subject = f"take in {counted(len({op.key for op in tx.ops}), 'merged change')}"
    log.facts.set(_TAKEN_IN, state)


def _last_edit(repo: Repository, trunk: Trunk, name: str) -> str | None:
    return last_change(repo, trunk.ref or "", f"{CHANGE_FILES}/{name}", "--first-parent") or None


def _taken_back(
    repo: Repository, tx: Transaction, file: ChangeFile, commit: str | None, past: Sequence[Op]
) -> Iterator[tuple[Op, Op]]:
    """Where the file has returned to an earlier value, which the log has seen and replaced.

    A clone that lags sees the same, so the standing edit must be from before the file's `commit`.
    """
    if not commit:
        return
    for name, standing in _amendments(tx.get(MODULE, file.key)).items():
        write, value = file.write_of(name), or_default(name, file.values.get(name))
        source = next((op.code for op in past if op.stamp == standing.stamp), None)
        differs = standing.stamp[0] == write.clock and or_default(name, standing.value) != value
        if differs and source and source != commit and is_ancestor(repo, source, commit):
            yield file.amendment(write, [name], commit), write


def _amendments(entity: Entity | None) -> dict[str, Write]:
    """The registers in which one wins."""
    winners = entity.winners() if entity else {}
    return {name: write for name, write in winners.items() if _is_amendment(write)}


def _is_amendment(write: Write) -> bool:
    """No op that a command makes has an id from 8 on."""
    return write.stamp[1] > "8"


def _after_amendments(entity: Entity | None, op: Op, commit: str | None) -> Op:
    """A file that is edited again on the default branch supersedes its earlier edits."""
    op = op._replace(code=commit)
    standing = (
        w for n in op.set if entity and n in entity.registers for w in entity.registers[n].writes
    )
    earlier = {w.replica: w.stamp for w in standing if w.stamp[0] == op.clock and _is_amendment(w)}
    if not earlier:
        return op
    turn = min(int(max(earlier.values())[1][:2], 16) + 1, 0xFF)
    seen = {name: {**op.seen[name], **earlier} for name in op.set}
    return op._replace(id=f"{turn:x}{op.id[2:]}", seen=seen)
