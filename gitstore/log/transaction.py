"""One command's ops, which become one commit or nothing."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from gitstore.base import libraries
from gitstore.base.errors import REPAIR, NxsError
from gitstore.base.secrets import screen
from gitstore.base.times import iso, now_ms
from gitstore.git.commits import Identity, read_commit
from gitstore.git.trees import Trees

from . import state
from .cache.views import View
from .commit import add_log_commit, read_commit_state, read_ops
from .entity import MAX_CLOCK, Entity, Register, Stamp, encode, join
from .ops import Op
from .withheld import Withheld
from .writer import replica_id


class Transaction:
    """Reads come from git objects, so that a damaged cache cannot reach the log."""

    def __init__(
        self, trees: Trees, parent: str | None, writer: Identity, allow_secret: bool = False
    ) -> None:
        self.subject = ""
        """The commit's subject; by default the first op's verb and key."""
        self.next_read: View | None = None
        """The view that follows the commit. An empty cache gets it as it is filled."""
        self.parent = parent
        self.writer = writer
        self.agent: str | None = None
        self.ops: list[Op] = []
        self.trees = trees
        self._allow_secret = allow_secret
        self._base = read_commit_state(trees, parent)
        self._changed: dict[tuple[str, str], Entity] = {}
        self._absent: set[tuple[str, str]] = set()
        now = now_ms()
        self.time = iso(now // 1000)
        self.clock = max(now, (self._base.clock or 0) + 1)
        # Ids count up, so that the ops of one command keep their order under one clock.
        self._first_id = int.from_bytes(os.urandom(8)) >> 1
        self._drafted = 0
        self.replica = replica_id(trees.objects.repo)
        try:
            self._code = trees.objects.repo.ref("HEAD")
        except NxsError:  # A broken branch is the user's to mend, and no reason to lose a fact.
            self._code = None

    def get(self, module: str, key: str) -> Entity | None:
        """The entity, with this transaction's writes."""
        return self._changed.get((module, key)) or self.before(module, key)

    def before(self, module: str, key: str) -> Entity | None:
        """The entity, without them."""
        if (module, key) in self._absent:
            return None
        entity = state.entity_in(self.trees, self._base.state, module, key)
        if entity is None:
            self._absent.add((module, key))  # An import asks for each new key several times.
        return entity

    def original(self, op: Op) -> Op:
        """An op from `Log.history` as git holds it, for a write that takes over its values."""
        return self.originals([op])[0]

    def originals(self, ops: Sequence[Op]) -> list[Op]:
        found = _originals(self.trees, self.parent, ops)
        return Withheld.withdrawn(self.trees.objects.repo).filled_in(found)

    def backdate(self, module: str, key: str, verb: str, born: Stamp) -> None:
        """Let an entity count as first written at `born`. That takes an op which sets nothing."""
        self.add(self.draft(module, key, verb, {})._replace(clock=born[0], id=born[1]))

    def draft(self, module: str, key: str, verb: str, values: Mapping[str, Any]) -> Op:
        """The op that would come next, without what it has seen. Nothing is written."""
        self._drafted += 1
        return Op(
            id=f"{self._first_id + self._drafted:016x}",
            clock=self.clock,
            replica=self.replica,
            author=self.writer.name,
            time=self.time,
            code=self._code,
            module=module,
            key=key,
            verb=verb,
            set=dict(values),
            seen={},
            agent=self.agent,
        )

    def add(self, op: Op) -> Entity:
        """Write an op as it is."""
        return self._fold(self.get(op.module, op.key), op)

    def put(
        self,
        module: str,
        key: str,
        verb: str,
        values: Mapping[str, Any],
        credit: tuple[str, str] | None = None,
        *,
        blind: bool = False,
    ) -> Entity:
        """Write `values` under one stamp that beats every write this clone has seen.

        `blind`: whoever chose them had not seen those writes, which therefore stay as rivals.
        What looks like a credential is refused, unless the transaction allows it.
        """
        before = self.get(module, key)
        if not self._allow_secret:
            screen("the text", None if before else key, *values.values())
        registers = before.registers if before else {}
        written = {name: registers[name] for name in values if name in registers}
        op = self.draft(module, key, verb, values)
        # meta.json's clock already covers these, unless a faulty peer wrote it.
        highest = max((s for r in written.values() for s in r.seen.values()), default=(0, ""))
        if highest >= op.stamp:
            self.clock = highest[0] + 1
        if self.clock >= MAX_CLOCK:
            raise NxsError(
                "corrupt",
                f"a faulty peer has given {module} {key!r} the highest possible clock, "
                "so nothing can be written over it",
                remedy="use another key",
            )
        op = op._replace(
            clock=self.clock,
            replica=f"{self.replica}+{op.id}" if blind else self.replica,
            seen={} if blind else {name: _standing(r) for name, r in written.items()},
            credit=credit,
        )
        return self._fold(before, op)

    def _fold(self, before: Entity | None, op: Op) -> Entity:
        self.clock = max(self.clock, op.clock)
        self.ops.append(op)
        after = self._changed[op.module, op.key] = join(before, op.as_entity())
        return after

    def commit(self) -> str:
        trees = self.trees
        by_path = {state.path_of(*name): entity for name, entity in self._changed.items()}
        # In the order of the tree, so that the cache reads a large pack from front to back.
        files = {path: trees.file(_sendable(by_path[path])) for path in sorted(by_path)}
        self.subject = self.subject or f"{self.ops[0].verb} {self.ops[0].key}"
        return add_log_commit(
            trees,
            trees.update(self._base.state, files) if files else self._base.state,
            self.clock,
            parents=[self.parent] if self.parent else [],
            subject=self.subject,
            by=self.writer,
            ops=self.ops,
        )


def _originals(trees: Trees, tip: str | None, cached: Sequence[Op]) -> list[Op]:
    """The ops as git holds them."""

    def name(op: Op) -> tuple[object, ...]:
        return op.id, op.module, op.key, op.verb == "recover"

    def distance(commit: tuple[int, str]) -> int:
        at = libraries.bisect.bisect(seconds, commit[0])
        return min(abs(commit[0] - each) for each in seconds[max(at - 1, 0) : at + 1])

    if not cached:
        return []
    listed = trees.objects.repo.offline("rev-list", "--timestamp", tip, "--").text if tip else ""
    seconds, wanted = sorted(op.clock // 1000 for op in cached), {*map(name, cached)}
    found: dict[tuple[object, ...], Op] = {}
    # A commit is dated by the log's clock, so the search starts at the ops' own.
    dated = [(int(time), oid) for time, oid in map(str.split, listed.splitlines())]
    for _, oid in sorted(dated, key=distance):
        ops = read_ops(trees, read_commit(trees.objects, oid))[0]
        found |= {name(op): op for op in ops if name(op) in wanted}
        if len(found) == len(wanted):
            return [found[name(op)] for op in cached]
    lost = next(op for op in cached if name(op) not in found)
    raise NxsError("corrupt", f"the cache has an op {lost.id} that the log lacks", remedy=REPAIR)


def _standing(register: Register) -> dict[str, Stamp]:
    """What an op has to supersede. Every other write has been superseded by an earlier op."""
    return {write.replica: register.seen[write.replica] for write in register.writes}


def _sendable(entity: Entity) -> bytes:
    data = encode(entity)
    if len(data) > state.MAX_FILE:
        cause = f"{entity.key!r} would take {len(data)} bytes, and the limit is {state.MAX_FILE}"
        raise NxsError("validation", cause, remedy="shorten it")
    return data
