"""A memory's history, and bringing an earlier text back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gitstore.base.diff import unified
from gitstore.base.errors import NxsError
from gitstore.log import MAX_CLOCK, Log, Stamp, stored_entity
from gitstore.log.history import erasures_of, ops_by_key
from gitstore.log.ops import Op, Target
from gitstore.log.transaction import Transaction
from gitstore.log.withheld import Withheld, held_back

from . import MODULE, registers, writes
from .record import Memory, memory_of, missing, renamed
from .registers import RENAMED, SUPERSEDED
from .renames import carried
from .snapshot import Scope, Snapshot


@dataclass(frozen=True)
class Change:
    """One op. `values` has the registers that it set; `diff` is against the text it replaced.

    `erased` are the registers in which it has lost its value. For an `erase`, `target` has.
    What is `held_back` is only in this clone, until it is restored.
    """

    op: str
    verb: str
    author: str
    time: str
    code: str | None
    overruled: bool
    key: str
    agent: str | None
    values: dict[str, Any]
    diff: str
    erased: tuple[str, ...] = ()
    target: str | None = None
    held_back: bool = False

    def as_json(self) -> dict[str, Any]:
        unset = (name for name in ("erased", "target", "held_back") if not getattr(self, name))
        left_out = ("values", "diff", *unset)
        head = {name: value for name, value in vars(self).items() if name not in left_out}
        names = (*registers.REGISTERS, RENAMED, SUPERSEDED)
        known = {name: self.values[name] for name in names if self.values.get(name) is not None}
        return {**head, **known, "diff": self.diff}


def changes_of(snapshot: Snapshot, key: str) -> list[Change]:
    log = snapshot.log
    held = {op.id: op for op in held_back(log.repo, MODULE, key)}
    if snapshot.entity(key) is None and not held:
        raise _missing(snapshot, key)
    ops = [op for op in ops_of(log, key) if op.id not in held]
    erasures = ((op.stamp, _erasure(op, target)) for op, target in erasures_of(log, ops))
    changes = [*zip((op.stamp for op in ops), described(log, ops), strict=True), *erasures]
    changes += ((op.stamp, _held_back(op)) for op in held.values())
    return [change for _, change in sorted(changes, key=lambda pair: pair[0], reverse=True)]


def _missing(snapshot: Snapshot, key: str) -> NxsError:
    if any(log.entity(MODULE, key) for log in snapshot.owner.take(Scope.AGENT).personal):
        cause = f"the team has no memory '{key}'"
        return NxsError("not_found", cause, remedy="for your own, add --personal")
    return missing(key)


def described(log: Log, ops: Sequence[Op]) -> list[Change]:
    past = ops_by_key(log, MODULE, {op.key for op in ops})
    texts = {(op.key, op.stamp): op.set.get("body") for each in past.values() for op in each}
    stored = log.peek(None, lambda db: [stored_entity(db, MODULE, key) for key in past])
    held = (register for entity in stored if entity for register in entity.registers.values())
    rivals = {rival.stamp for register in held for rival in register.rivals}

    def diff(op: Op) -> str:
        if "body" not in op.set or op.verb == "rename" or "body" in (op.erased or ()):
            return ""
        # The text that this writer saw, which is not always the one before it in the list.
        return _diff(texts.get((op.key, op.newest_seen("body"))), op.set["body"])

    return [
        Change(
            **_written(op),
            overruled=op.stamp in rivals,
            key=op.key,
            values={name: v for name, v in op.set.items() if name not in (op.erased or ())},
            diff=diff(op),
            erased=tuple(sorted(op.erased or ())),
        )
        for op in ops
    ]


def _erasure(op: Op, target: Op) -> Change:
    return Change(
        **_written(op),
        overruled=False,
        key=target.key,
        values={},
        diff="",
        erased=tuple(sorted(op.set)),
        target=target.id,
    )


def _held_back(op: Op) -> Change:
    diff = _diff(None, op.set.get("body"))
    return Change(
        **_written(op), overruled=False, key=op.key, values={**op.set}, diff=diff, held_back=True
    )


def _written(op: Op) -> dict[str, Any]:
    """The fields of a `Change` that say how its op was written."""
    who = {"author": op.author, "agent": op.agent}
    return {"op": op.id, "verb": op.verb, "time": op.time, "code": op.code, **who}


def restore(snapshot: Snapshot, tx: Transaction, key: str, to: str | None) -> Memory:
    log = snapshot.log
    stored, past, held = tx.get(MODULE, key), ops_of(log, key), held_back(log.repo, MODULE, key)
    texts = [op for op in past if isinstance(op.set.get("body"), str)]
    if not texts and not held:
        if any("body" in (op.erased or ()) for op in past):
            cause = f"every text of '{key}' was erased, or never left its writer's clone"
            raise NxsError("not_found", cause, remedy="write a new one")
        raise _missing(snapshot, key)
    if to is None and memory_of(stored):
        raise NxsError(
            "validation",
            f"'{key}' is not forgotten",
            remedy="to go back to an earlier text, give --to with an op from `nxm history`",
        )
    choices = [op.id for op in (*texts, *held)]
    picked = choices[0] if to is None else pick(choices, to, key, "text")
    given = {n: v for op in texts if op.id == picked for n, v in tx.original(op).set.items()}
    if to is None and given:
        # The introduction has no tombstone, and may have been improved since the text was written.
        latest = next((op for op in past if "introduction" in op.set), None)
        given["introduction"] = latest and tx.original(latest).set["introduction"]
    given |= {name: value for op in held if op.id == picked for name, value in op.set.items()}
    values = registers.checked(introduction=given.get("introduction"))
    if "body" in given:
        values["body"] = registers.check_body(given["body"])
        writes.remember(tx, key, values, verb="restore")
    else:
        writes.classify(tx, key, values, verb="restore")
    return writes.current(tx, key)


def ops_of(log: Log, key: str) -> list[Op]:
    """Newest first, with those from before each rename that led to this key."""
    found: dict[Stamp, Op] = {}
    late: dict[Stamp, Stamp] = {}
    trail = [(key, MAX_CLOCK)]
    while trail:
        name, before = trail.pop()
        past = ops_by_key(log, MODULE, [name])[name]
        for op in past:
            if op.set and op.clock < before and op.stamp not in found:
                found[op.stamp] = op
                if op.verb == "rename" and (old := renamed(op.set, "from")):
                    trail.append((old, op.clock))
        for rename in (op for op in past if op.clock == before and renamed(op.set, "to")):
            for op in _withheld_beside(log, rename, past):
                late[op.stamp] = carried(rename.stamp, op.stamp)
                found[op.stamp] = op
    for stamp in late.values():
        found.pop(stamp, None)  # The copy of it has no values.
    return sorted(found.values(), key=lambda op: late.get(op.stamp, op.stamp), reverse=True)


def _withheld_beside(log: Log, rename: Op, past: Sequence[Op]) -> list[Op]:
    """This clone's withdrawn texts that a teammate's rename has not seen, and so has not copied."""
    seen = rename.newest_seen("body")
    reuses = (op.stamp for op in past if rename.stamp in op.seen.get("body", {}).values())
    end, held = min(reuses, default=(MAX_CLOCK, "")), Withheld.withdrawn(log.repo).ops()
    return [
        op
        for op in past
        if seen < op.stamp < end and Target.of(op) in held and "body" in held[Target.of(op)].set
    ]


def pick(ids: Sequence[str], prefix: str, key: str, what: str) -> str:
    """The one op id that starts with `prefix`."""
    found = sorted({op for op in ids if prefix and op.startswith(prefix)})
    if len(found) > 1:
        raise NxsError(
            "validation", f"'{prefix}' fits the ops {', '.join(found)}", remedy="give more of it"
        )
    if not found:
        choices = ", ".join(list(dict.fromkeys(ids))[:5])
        raise NxsError(
            "not_found", f"'{key}' has no {what} from op '{prefix}'", remedy=f"try {choices}"
        )
    return found[0]


def _diff(old: object, new: object) -> str:
    a, b = (text.split("\n") if isinstance(text, str) else [] for text in (old, new))
    return "\n".join(unified(a, b, context=2))
