"""Puts an accepted review's facts into the project's memory, and takes them back.

events.tsv has a row `remember` for each fact that a unit holds there, with the op that wrote it.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.secrets import screen
from gitstore.memory import MODULE, registers
from gitstore.memory.record import Memory
from gitstore.pair.outcome import Exit, Fields, Refusal
from gitstore.pair.rules.document import Fact
from gitstore.workspace.api import Workspace

from .store import PairStore

# In place of an op, for a fact that the memory had before any unit proposed it.
_NOT_OURS = "-"
_SAME_MOMENT = 60


class _Held(NamedTuple):
    """An older row has no `op`, and is matched to one by its time."""

    unit: str
    key: str
    digest: str
    op: str
    epoch: int = 0


def keep(store: PairStore, unit: str, facts: Sequence[Fact]) -> list[str]:
    """Remember all the facts or none, and return the new keys. No other text is ever replaced."""
    held = _holdings(store)
    # One that was remembered and has since been corrected or forgotten stays that way.
    done = {(each.key, each.digest) for each in held if each.unit == unit}
    due = [fact for fact in dict.fromkeys(facts) if _identity(fact) not in done]
    if not due:
        return []
    item = store.document("briefs", unit).value("item") or None
    written: list[_Held] = []
    with _opened(store) as workspace:
        new = [fact for fact in due if _is_new(workspace, unit, fact, due)]
        try:
            for fact in new:
                written.append(_remember(workspace, unit, fact, item))
                _note(store, "remember", written[-1])
        except (NxsError, OSError):
            _undo(store, workspace, written)
            raise
    for identity in (_identity(fact) for fact in due if fact not in new):
        op = next((each.op for each in held if (each.key, each.digest) == identity), "")
        _note(store, "remember", _Held(unit, *identity, op or _NOT_OURS))
    return [each.key for each in written]


def take_back(store: PairStore, unit: str) -> Fields:
    """Forget what accepting `unit` remembered, unless someone has worked on it since."""
    held = _holdings(store)
    wanted = {(each.key, each.digest) for each in held if each.unit != unit}
    own = [each for each in held if each.unit == unit]
    shared = [each for each in own if (each.key, each.digest) in wanted or each.op == _NOT_OURS]
    with _opened(store) as workspace:
        fields = _undo(store, workspace, [each for each in own if each not in shared])
    for each in shared:
        _note(store, "take-back", each)
    return fields


@contextlib.contextmanager
def _opened(store: PairStore) -> Iterator[Workspace]:
    with Workspace.open(store.root, warn=store.warn) as workspace:
        # It is the sidekick's work tree, where the master changes nothing.
        workspace.memory.leaves_files = False
        yield workspace


def _identity(fact: Fact) -> tuple[str, str]:
    digest = registers.auto_key(fact.text)
    return fact.key or digest, digest


def _holdings(store: PairStore) -> list[_Held]:
    held: dict[tuple[str, str, str], _Held] = {}
    for event in store.events():
        key, digest, op, *_ = [*event.detail.split(" "), "", ""]
        if event.name == "remember":
            held[event.unit, key, digest] = _Held(event.unit, key, digest, op, event.epoch)
        elif event.name == "take-back":
            held.pop((event.unit, key, digest), None)
    return list(held.values())


def _note(store: PairStore, name: str, held: _Held) -> None:
    store.record("master", name, held.unit, f"{held.key} {held.digest} {held.op}".rstrip())


@contextlib.contextmanager
def _naming(unit: str, key: str) -> Iterator[None]:
    """The memory's own remedies name flags that `review` does not have."""
    try:
        yield
    except (NxsError, OSError) as failure:
        error = as_refusal(failure)
        about_the_fact = error.kind in ("validation", "conflict")
        remedy = "reword it or give it another key there" if about_the_fact else error.remedy
        raise Refusal(
            Exit(error.exit_code),
            f"the fact {key} in the review of {unit} cannot be remembered: {error.cause}",
            error.kind,
            remedy=", or ".join(filter(None, (remedy, "delete it from the review"))),
        ) from None


def _is_new(workspace: Workspace, unit: str, fact: Fact, others: Sequence[Fact]) -> bool:
    """Raises whatever can be known before anything is written."""
    key, _ = _identity(fact)
    with _naming(unit, key):
        screen("it", key, fact.text)
        registers.check_key(key)
        registers.check_body(fact.text)
        if any(_identity(other)[0] == key and other.text != fact.text for other in others):
            raise Refusal(Exit.STATE, "another fact there has the same key")
        found = _memory(workspace, key)
        if found and found.personal:
            raise Refusal(Exit.STATE, "one of your personal memories has that key")
        if found and found.body != fact.text:
            raise Refusal(Exit.STATE, "a memory with that key says something else")
    return found is None


def _memory(workspace: Workspace, key: str) -> Memory | None:
    try:
        return workspace.memory.recall(key)
    except NxsError as error:
        if error.kind != "not_found":
            raise
        return None


def _remember(workspace: Workspace, unit: str, fact: Fact, item: str | None) -> _Held:
    key, digest = _identity(fact)
    with _naming(unit, key):
        workspace.memory.remember(fact.text, key=key, introduction=fact.introduction, refs=item)
    entity = workspace.log.entity(MODULE, key)
    write = entity.winner("body") if entity else None
    return _Held(unit, key, digest, write.stamp[1] if write else _NOT_OURS)


def _undo(store: PairStore, workspace: Workspace, held: Sequence[_Held]) -> Fields:
    if not held:
        return {}
    past = workspace.log.history(MODULE, {each.key for each in held})
    ops = [
        op.id
        for each in held
        for op in past.get(each.key, ())
        if op.id == each.op or (not each.op and abs(op.clock / 1000 - each.epoch) < _SAME_MOMENT)
        if op.verb == "remember" and registers.auto_key(str(op.set.get("body"))) == each.digest
    ]
    undone = [each.key for each in workspace.memory.undo(ops).undone] if ops else []
    fields: Fields = {"taken back": undone}
    for each in held:
        if each.key in undone:
            _note(store, "take-back", each)
    if left := [e.key for e in held if e.key not in undone and _memory(workspace, e.key)]:
        store.warn(f"changed since the accept, and left for `nxm forget`: {', '.join(left)}")
        fields["not taken back"] = left
    return fields
