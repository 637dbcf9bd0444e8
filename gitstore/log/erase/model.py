"""Which values are erased, and what an op or an entity is without them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from gitstore.git.trees import Trees, folder_of
from gitstore.log import state
from gitstore.log.commit import read_snapshot
from gitstore.log.entity import Entity, Register, join
from gitstore.log.ops import ERASURE, ErasedBy, Op, size_of


class Target(NamedTuple):
    """An op that an erasure names."""

    module: str
    key: str
    op: str

    @classmethod
    def of(cls, op: Op) -> "Target":
        return cls(op.module, op.key, op.id)

    @classmethod
    def named_by(cls, record: str) -> "Target":
        module, _, rest = record.partition("/")
        key, _, op = rest.rpartition("/")
        return cls(module, key, unquote(op))

    @property
    def record(self) -> str:
        """The key of the entity that records the erasure."""
        return f"{self.module}/{self.key}/{quote(self.op, safe='')}"


class Erasures:
    """For each op, the registers in which it loses its value."""

    def __init__(self, named: Iterable[tuple[Target, Iterable[str]]] = ()) -> None:
        self._by_entity: dict[tuple[str, str], dict[str, set[str]]] = {}
        for (module, key, op), registers in named:
            if module != ERASURE:  # No erasure can be taken back.
                self._by_entity.setdefault((module, key), {}).setdefault(op, set()).update(
                    registers
                )

    @classmethod
    def recorded(cls, records: Iterable[Entity]) -> "Erasures":
        """Only names count, and no join or later write takes a name away."""
        return cls((Target.named_by(record.key), record.registers) for record in records)

    @classmethod
    def of(cls, ops: Iterable[Op]) -> "Erasures":
        """For every value that these ops have."""
        return cls((Target.of(op), op.set) for op in ops)

    def __bool__(self) -> bool:
        return bool(self._by_entity)

    def __iter__(self) -> Iterator[tuple[Target, set[str]]]:
        for (module, key), ops in self._by_entity.items():
            yield from ((Target(module, key, op), registers) for op, registers in ops.items())

    def entities(self) -> Iterable[tuple[str, str]]:
        return self._by_entity.keys()

    def registers(self, target: Target) -> set[str]:
        return self._by_entity.get(target[:2], {}).get(target.op, set())

    def taken(self, target: Target, values: Mapping[str, Any]) -> dict[str, Any]:
        """The part of an op's values that has yet to go."""
        return {n: values[n] for n in self.registers(target) if values.get(n) is not None}

    def op_without(self, op: Op) -> Op:
        if not (taken := self.taken(Target.of(op), op.set)):
            return op
        marks = {**(op.erased or {}), **marks_for(taken)}
        return op._replace(set={**op.set, **dict.fromkeys(taken)}, erased=marks)

    def entity_without(self, module: str, entity: Entity) -> Entity:
        if not (ops := self._by_entity.get((module, entity.key))):
            return entity

        def without(name: str, register: Register) -> Register:
            writes = (
                write._replace(value=None) if name in ops.get(write.stamp[1], ()) else write
                for write in register.writes
            )
            return register._replace(writes=tuple(writes))

        return entity._replace(registers={n: without(n, r) for n, r in entity.registers.items()})


def marks_for(taken: Mapping[str, Any]) -> dict[str, int]:
    return {name: size_of(value) for name, value in taken.items()}


def generation_of(trees: Trees, tree: str | None) -> str | None:
    """What tells a state's generation from every other. None: nothing was ever erased."""
    return folder_of(trees.find(tree, ERASURE))


def generation_at(trees: Trees, commit: str | None) -> str | None:
    return generation_of(trees, read_snapshot(trees, commit).state)


def records_in(trees: Trees, generation: str | None, beyond: str | None = None) -> list[Entity]:
    """A generation's records, apart from those that it shares with `beyond`."""
    changed = trees.diff(beyond, generation, f"{ERASURE}/")
    return [record for path, entry in changed if (record := state.load(trees, path, entry))]


def erasers(trees: Trees, generation: str | None, module: str) -> list[ErasedBy]:
    """Each value that a module's ops have lost everywhere, with who erased it."""
    return [
        ErasedBy(target.key, target.op, name, write.author if write else "someone")
        for record in records_in(trees, generation)
        if (target := Target.named_by(record.key)).module == module
        for name in record.registers
        for write in [record.winner(name)]
    ]


def holds(entity: Entity | None, older: Entity) -> bool:
    """Whether `entity` has all that `older` has, erased values aside."""
    if entity is None:
        return False
    emptied = Erasures(
        (Target("", entity.key, write.stamp[1]), [name])
        for name, register in entity.registers.items()
        for write in register.writes
        if write.value is None
    )
    return join(entity, emptied.entity_without("", older)) == entity
