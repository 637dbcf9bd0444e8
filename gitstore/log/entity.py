"""Entities, their registers, the join, and their form as canonical JSON. All pure."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

Stamp = tuple[int, str]
"""(clock, op id). A higher stamp wins."""

MAX_CLOCK = 2**62
MAX_NESTING = 32

_made = tuple.__new__
"""Calling the class instead makes building a cache a tenth slower."""


class Write(NamedTuple):
    stamp: Stamp
    replica: str
    author: str
    time: str
    value: Any


class Register(NamedTuple):
    """The writes that no other write has seen, highest first, and the highest stamp seen
    from each replica."""

    writes: tuple[Write, ...]
    seen: Mapping[str, Stamp]

    @property
    def rivals(self) -> tuple[Write, ...]:
        """The overruled writes that differ from the winner."""
        return tuple(w for w in self.writes[1:] if not same(w.value, self.writes[0].value))


class Entity(NamedTuple):
    key: str
    born: Stamp
    registers: Mapping[str, Register]
    origin: str = ""
    """Where a derived cache has it from. It is no part of the encoding, so no peer can set it."""

    def winner(self, name: str) -> Write | None:
        register = self.registers.get(name)
        return register.writes[0] if register and register.writes else None

    def value(self, name: str) -> Any:
        write = self.winner(name)
        return write.value if write else None

    def winners(self) -> dict[str, Write]:
        return {name: r.writes[0] for name, r in self.registers.items() if r.writes}

    def values(self) -> dict[str, Any]:
        """Each register's winning value."""
        return {name: r.writes[0].value for name, r in self.registers.items() if r.writes}

    def contested(self) -> list[str]:
        return sorted([n for n, r in self.registers.items() if len(r.writes) > 1 and r.rivals])


def join_registers(a: Register, b: Register) -> Register:
    """Keep a write that both sides hold, or that the other side has not seen."""
    kept: dict[tuple[Stamp, str], Write] = {}
    for side, other in ((a, b), (b, a)):
        held = {(write.stamp, write.replica) for write in other.writes}
        for write in side.writes:
            name = (write.stamp, write.replica)
            seen = other.seen.get(write.replica)
            if name in held or seen is None or write.stamp > seen:
                # Only a faulty peer makes two writes under one stamp; every clone picks alike.
                twin = kept.get(name)
                kept[name] = write if twin is None else max(twin, write, key=canonical)
    highest = dict(a.seen)
    for replica, stamp in b.seen.items():
        highest[replica] = max(stamp, highest.get(replica, stamp))
    return Register(tuple(kept[name] for name in sorted(kept, reverse=True)), highest)


def join(a: Entity | None, b: Entity) -> Entity:
    """Commutative, associative and idempotent. Folding an op and merging clones are both this."""
    if a is None:
        return b
    registers = dict(a.registers)
    for name, theirs in b.registers.items():
        ours = registers.get(name)
        registers[name] = theirs if ours is None else join_registers(ours, theirs)
    return Entity(a.key, min(a.born, b.born), registers)


def holds(entity: Entity | None, older: Entity) -> bool:
    """Whether `entity` has all that `older` has, erased values aside."""
    if entity is None:
        return False
    registers = dict(older.registers)
    for name in registers.keys() & entity.registers.keys():
        emptied = {write.stamp for write in entity.registers[name].writes if write.value is None}
        writes = (
            w._replace(value=None) if w.stamp in emptied else w for w in registers[name].writes
        )
        registers[name] = registers[name]._replace(writes=tuple(writes))
    return join(entity, older._replace(registers=registers)) == entity


def changes(entity: Entity | None, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The part of `wanted` that is worth writing: it differs, or it settles a conflict.

    None in `wanted` means "leave the register alone".
    """
    disputed = entity.contested() if entity else []
    return {
        name: value
        for name, value in wanted.items()
        if value is not None
        and (entity is None or name in disputed or not same(entity.value(name), value))
    }


def sortable(stamp: Stamp) -> str:
    """Text that sorts as the stamp does."""
    return f"{stamp[0]:019d}{stamp[1]}"


def same(a: object, b: object) -> bool:
    """Equality as JSON has it, where `true` is not 1."""
    return a == b and (isinstance(a, str) or canonical(a) == canonical(b))


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), allow_nan=False
)


def canonical(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def _finite(text: str) -> float:
    number = float(text)
    if number - number != 0:
        raise ValueError(f"{text} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def parse_json(data: bytes) -> Any:
    """JSON from a peer. Raises ValueError for whatever `canonical` could not write back."""
    try:
        value = _DECODER.decode(text := data.decode())
        if "\\" in text and ("\\ud" in text or "\\uD" in text):
            canonical(value)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return value


def encode(entity: Entity) -> bytes:
    registers = {
        name: {"seen": register.seen, "writes": [write._asdict() for write in register.writes]}
        for name, register in entity.registers.items()
    }
    return canonical({"born": entity.born, "key": entity.key, "registers": registers}) + b"\n"


def decode(data: bytes) -> Entity:
    """Raises ValueError unless `data` is a well-formed entity."""
    raw = parse_json(data)
    try:
        registers = {name: _register(value) for name, value in raw["registers"].items()}
        return _made(Entity, (as_text(raw["key"]), as_stamp(raw["born"]), registers, ""))
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"not shaped like an entity ({error!r})") from None


def _register(raw: Any) -> Register:
    """A first read comes through here for every register, hence the checks in line."""
    seen = raw["seen"]
    for replica, stamp in seen.items():
        seen[replica] = as_stamp(stamp)
    writes = []
    for w in raw["writes"]:
        stamp, replica = as_stamp(w["stamp"]), w["replica"]
        author, time, value = w["author"], w["time"], w["value"]
        if type(author) is not str or type(time) is not str:
            raise ValueError("an author or a time is not text")
        if stamp > seen[replica]:
            raise ValueError("a write lies above its register's `seen`")
        if type(value) is not str:
            as_value(value)
        writes.append(_made(Write, (stamp, replica, author, time, value)))
    if len(writes) > 1:
        writes.sort(key=lambda write: write[:2], reverse=True)
    return _made(Register, (tuple(writes), seen))


def as_stamp(raw: Any) -> Stamp:
    clock, op = raw
    if type(clock) is not int or not 0 <= clock < MAX_CLOCK:
        raise ValueError("a clock is not a whole number in range")
    return clock, op if type(op) is str else as_text(op)


def as_value(raw: Any, levels: int = MAX_NESTING) -> Any:
    """A fixed limit, so that whether a value is sound does not depend on the reader's stack."""
    if isinstance(raw, list | dict):
        if levels == 0:
            raise ValueError("nested too deeply")
        for inner in raw.values() if isinstance(raw, dict) else raw:
            as_value(inner, levels - 1)
    return raw


def as_text(raw: Any) -> str:
    if not isinstance(raw, str):
        raise ValueError(f"{type(raw).__name__} found where text belongs")
    return raw
