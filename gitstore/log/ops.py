"""An op: one write to some registers of one entity, and what its writer had seen of them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from gitstore.base import libraries

from .entity import (
    Entity,
    Register,
    Stamp,
    Write,
    as_stamp,
    as_text,
    as_value,
    canonical,
    parse_json,
)

ERASURE = "erasure"
"""The log's own module. It has an entity for each op that has lost values on every clone."""

_MARKUP = bytes(byte for byte in range(128) if not chr(byte).isalnum())


class Op(NamedTuple):
    id: str
    clock: int
    replica: str
    author: str
    time: str
    code: str | None
    module: str
    key: str
    verb: str
    set: Mapping[str, Any]
    seen: Mapping[str, Mapping[str, Stamp]]
    credit: tuple[str, str] | None = None
    """The author and time that the values carry, where they are not the op's own."""
    agent: str | None = None
    """The agent host through which it was written, where that made itself known."""
    erased: Mapping[str, int] | None = None
    """The registers whose values have been erased, each with the `size_of` what it held."""

    @property
    def stamp(self) -> Stamp:
        return self.clock, self.id

    @property
    def credited(self) -> tuple[str, str]:
        """The author and time of its values."""
        return self.credit or (self.author, self.time)

    def newest_seen(self, register: str) -> Stamp:
        """The write that won in a register when this one was made."""
        return max(self.seen.get(register, {}).values(), default=(0, ""))

    def may_have_held(self, register: str, text: str | None) -> bool:
        """Whether a text in some file may be the one that was erased from this op."""
        return bool(text and self.erased and self.erased.get(register) == size_of(text))

    def as_entity(self) -> Entity:
        """The small state that, joined in, applies this op."""
        stamp = self.stamp
        author, time = self.credited
        registers = {
            name: Register(
                (Write(stamp, self.replica, author, time, value),),
                {**self.seen.get(name, {}), self.replica: stamp},
            )
            for name, value in self.set.items()
        }
        return Entity(self.key, stamp, registers)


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
        return cls(module, key, libraries.urllib.parse.unquote(op))

    @property
    def record(self) -> str:
        """The key of the entity that records the erasure."""
        return f"{self.module}/{self.key}/{libraries.urllib.parse.quote(self.op, safe='')}"


def size_of(value: object) -> int:
    """All that stays known of an erased text. A formatter or other line ends do not change it."""
    if not isinstance(value, str):
        return 0
    return len(value.encode(errors="replace").translate(None, _MARKUP))


def ops_behind(module: str, entity: Entity) -> Iterator[Op]:
    """Ops that fold to `entity`, for a state that has outlived its history."""
    clock, first = entity.born
    blank = Op(first, clock, "", "", "", None, module, entity.key, "recover", {}, {})
    by_stamp = {entity.born: blank}
    for name, register in entity.registers.items():
        standing = {write.replica for write in register.writes}
        seen = {r: stamp for r, stamp in register.seen.items() if r not in standing}
        for write in register.writes:
            op = by_stamp.get(write.stamp, blank)
            by_stamp[write.stamp] = op._replace(
                id=write.stamp[1],
                clock=write.stamp[0],
                replica=write.replica,
                author=write.author,
                time=write.time,
                set={**op.set, name: write.value},
                seen={**op.seen, name: seen},
            )
    return iter(by_stamp.values())


def encode_op(op: Op) -> bytes:
    fields = op._asdict()
    for optional in ("credit", "agent", "erased"):
        if fields[optional] is None:
            del fields[optional]
    return canonical(fields)


def encode_ops(ops: Iterable[Op]) -> bytes:
    return ops_json(map(encode_op, ops))


def ops_json(encoded: Iterable[bytes]) -> bytes:
    """A JSON array with one op a line, which reads well in `git show`."""
    return b"[\n" + b",\n".join(encoded) + b"\n]\n"


def decode_op(raw: Any) -> Op:
    """Raises ValueError unless `raw` is a well-formed op."""
    try:
        clock, op_id = as_stamp((raw["clock"], raw["id"]))
        credit = raw.get("credit")
        return Op(
            id=op_id,
            clock=clock,
            replica=as_text(raw["replica"]),
            author=as_text(raw["author"]),
            time=as_text(raw["time"]),
            code=None if raw["code"] is None else as_text(raw["code"]),
            module=as_text(raw["module"]),
            key=as_text(raw["key"]),
            verb=as_text(raw["verb"]),
            set={name: as_value(value) for name, value in raw["set"].items()},
            seen={n: {r: as_stamp(s) for r, s in by.items()} for n, by in raw["seen"].items()},
            credit=None if credit is None else (as_text(credit[0]), as_text(credit[1])),
            # The first release passes over this field, so it must not decide whether an op counts.
            agent=agent if isinstance(agent := raw.get("agent"), str) else None,
            erased=as_value(raw["erased"]) if isinstance(raw.get("erased"), dict) else None,
        )
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"not shaped like an op ({error!r})") from None


def decode_ops(data: bytes) -> tuple[list[Op], int]:
    """The well-formed ops in an ops.json, and how many others had to be skipped."""
    try:
        raws = parse_json(data)
    except ValueError:
        return [], 1
    if not isinstance(raws, list):
        return [], 1
    ops, skipped = [], 0
    raws.reverse()
    while raws:  # Popped one by one, so that a large import is not in memory twice.
        try:
            ops.append(decode_op(raws.pop()))
        except ValueError:
            skipped += 1
    return ops, skipped
