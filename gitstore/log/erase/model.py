"""Which values are erased, and what an op or an entity is without them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitstore.log.entity import Entity, Register
from gitstore.log.ops import ERASURE, Op, Target, size_of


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
        marks = {**(op.erased or {}), **sizes_of(taken)}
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


def sizes_of(taken: Mapping[str, Any]) -> dict[str, int]:
    return {name: size_of(value) for name, value in taken.items()}
