"""The text of one change file, and the ops that it stands for. All pure.

It shows the whole memory. Its `written` part names the writes that it carries, and has a checksum
of each value as nxs wrote it, by which a reviewer's edit is told.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitstore.base import libraries
from gitstore.base.errors import NxsError
from gitstore.base.secrets import kind_in, screen
from gitstore.base.visible import visible
from gitstore.log import Entity, Stamp
from gitstore.log.entity import as_value, canonical
from gitstore.log.ops import Op
from gitstore.memory import MODULE, STRICT
from gitstore.memory.registers import CHECKS, DEFAULTS, MAX_BODY, TEXTS, UNSHOWN, check_key

MAX_FILE = 2 * MAX_BODY
AMEND = "amend"

_NOTE = "# To amend the memory, edit the lines above or the text. To strike it, delete this file.\n"
_MOST_HEAD = 100_000
_LATEST_CLOCK = 2**53
_OF_AN_OP = ("id", "replica", "author", "time", "verb")


class ChangeFile(NamedTuple):
    key: str
    values: dict[str, Any]
    """Those that differ from their defaults. A forgotten memory has no `body`."""
    ops: list[Op]
    """Oldest first, each with the registers that it still sets. Their values are in `values`."""
    seen: Mapping[str, Stamp]
    """The writes to this memory that its writer knew."""
    checksums: dict[str, str]

    @property
    def amended(self) -> list[str]:
        now, then = checksums_of(self.values), self.checksums
        return sorted(name for name in now | then if now.get(name) != then.get(name))

    def derived(self) -> Iterator[tuple[Op, Op]]:
        """Each op that it stands for, with the write that this is or amends.

        An amendment sorts after its write and before any later one. No op that a command makes has
        an id from 8 on.
        """
        amended = self.amended
        for op in self.ops:
            yield self._setting(op, [name for name in op.set if name not in amended], op), op
        for op in self.ops:
            if names := [name for name in amended if self.write_of(name) is op]:
                yield self.amendment(op, names), op

    def amendment(self, write: Op, names: list[str], *occasion: str) -> Op:
        """One with an `occasion` differs from an earlier one to the same values."""
        digest = _digest([write.id, {name: self.values.get(name) for name in names}, *occasion], 14)
        replica = f"{write.replica}+{digest}"
        op = write._replace(id=f"80{digest}", replica=replica, verb=AMEND, agent=None)
        return self._setting(op, names, write)

    def write_of(self, name: str) -> Op:
        """A register that only a reviewer has set counts as the last write's."""
        return next((op for op in self.ops if name in op.set), self.ops[-1])

    def _setting(self, op: Op, names: list[str], write: Op) -> Op:
        seen = {replica: stamp for replica, stamp in self.seen.items() if stamp < write.stamp}
        seen[write.replica] = write.stamp
        values = {name: self.values.get(name, DEFAULTS.get(name)) for name in names}
        return op._replace(set=values, seen=dict.fromkeys(names, seen))


def checksums_of(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: _digest(value, 8) for name, value in values.items() if name not in UNSHOWN}


def is_news(entity: Entity | None, op: Op, name: str) -> bool:
    """Not where the log has the write, even erased or superseded."""
    register = entity.registers.get(name) if entity else None
    if register is None:
        return True
    if op.verb == AMEND:  # It would only stand as a rival of a write that has replaced its own.
        is_replaced = any(write.stamp[0] > op.clock for write in register.writes)
        return op.replica not in register.seen and not is_replaced
    return register.seen.get(op.replica, (0, "")) < op.stamp


def texts_in(data: bytes) -> list[tuple[str, str]]:
    """Its text and its introduction, each with its key. A malformed file shows none."""
    try:
        change = parse(data)
    except NxsError:
        return []
    return [(change.key, change.values[name]) for name in TEXTS if name in change.values]


def name_for(key: str, op: str) -> str:
    """No two branches come to the same name."""
    readable = re.sub("[^a-z0-9]+", "-", key.lower()).strip("-")[:60]
    return f"{readable or 'memory'}-{op[-10:]}.md"


def render(change: ChangeFile) -> bytes:
    values = {name: change.values[name] for name in CHECKS if name in change.values}
    body = values.pop("body", None)
    head: dict[str, Any] = {"key": change.key, **values}
    written: dict[str, Any] = {
        "ops": [_op_as_yaml(op) for op in change.ops],
        "seen": {replica: "{} {}".format(*stamp) for replica, stamp in sorted(change.seen.items())},
        "checksums": {"key": _digest(change.key, 8), **change.checksums},
        **{name: change.values[name] for name in UNSHOWN if name in change.values},
    }
    if body is None:
        head["forgotten"] = True
    elif visible(body) != body:  # A reviewer must see what an editor would hide.
        head["text"], body = body, None
    elif ending := body[len(body.rstrip()) :]:
        written["ending"] = ending
    if kind_in(*map(str, change.values.values())):
        head["allow_secret"] = True
    ours = _yaml({"written": written}, flowing=None)
    text = f"---\n{_yaml(head, flowing=False)}{_NOTE}{ours}---\n"
    return (text + (f"\n{body.rstrip()}\n" if body else "")).encode()


def parse(data: bytes) -> ChangeFile:
    """Refuses all that a writer would have been refused."""
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
        parts = re.fullmatch(r"(?s)\s*+---[ \t]*\n(.*?)\n---[ \t]*(?:\n\n?(.*))?", text)
        if not parts or _is_too_long(parts[1]):
            raise ValueError("it does not start with a header between two lines of ---")
        events = libraries.yaml.parse(parts[1], libraries.yaml.BaseLoader)
        if any(isinstance(event, libraries.yaml.AliasEvent) for event in events):
            raise ValueError("its header has an alias")
        return _checked(
            libraries.yaml.load(parts[1], libraries.yaml.BaseLoader), (parts[2] or "").rstrip()
        )
    except (libraries.yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(getattr(error, "problem", None) or error).split())
    except (LookupError, TypeError, AttributeError):
        cause = "its `key` or its `written` part is not as nxs wrote it"
    raise NxsError("validation", cause, remedy="mend it, or write the memory again and delete it")


def _is_too_long(head: str) -> bool:
    """A text that stands in the header may have an escape for each character."""
    room_for_text = 6 * MAX_BODY if "\ntext:" in head else 0
    return len(head) > _MOST_HEAD + room_for_text


def _checked(head: dict[str, Any], text: str) -> ChangeFile:
    key, written = check_key(head.pop("key")), head.pop("written")
    checksums = {name: str(checksum) for name, checksum in written["checksums"].items()}
    if checksums.pop("key") != _digest(key, 8):
        raise ValueError("its key has been changed, which only `nxm rename` can do")
    is_forgotten, may_be_secret = (head.pop(n, "") == "true" for n in ("forgotten", "allow_secret"))
    if text:
        text += written.get("ending", "")
    given = {"body": head.pop("text", text)}
    if strangers := head.keys() - (CHECKS.keys() - {"body"}):
        raise ValueError(f"a memory has no field {min(strangers)!r}")
    given = {} if is_forgotten else given | {n: _typed(n, v) for n, v in head.items() if v != ""}
    values = {name: CHECKS[name](value) for name, value in given.items()}
    values = {name: value for name, value in values.items() if value != DEFAULTS.get(name)}
    values |= {name: as_value(written[name]) for name in UNSHOWN if name in written}
    ops = sorted((_op(key, raw) for raw in written["ops"]), key=lambda op: op.stamp)
    seen = {replica: _stamp(stamp) for replica, stamp in written["seen"].items()}
    if not ops:
        raise LookupError
    change = ChangeFile(key, values, ops, seen, checksums)
    screened = change.amended if may_be_secret else values
    screen("it", None if may_be_secret else key, *(values.get(name) for name in screened))
    return change


def _typed(name: str, value: Any) -> Any:
    if name == STRICT:
        return {"true": True, "false": False}.get(value, value)
    return int(value) if name == "ordinal" else value


def _op_as_yaml(op: Op) -> dict[str, Any]:
    fields = {name: getattr(op, name) for name in ("clock", *_OF_AN_OP, "agent", "credit")}
    fields = {name: list(v) if name == "credit" else v for name, v in fields.items() if v}
    return {**fields, "sets": sorted(op.set)}


def _op(key: str, raw: dict[str, Any]) -> Op:
    texts = {name: raw[name] for name in _OF_AN_OP}
    author, time = credit = raw.get("credit") or (None, None)
    optional = (raw.get("agent"), *credit)
    if not all(isinstance(text, str) for text in (*texts.values(), *filter(None, optional))):
        raise TypeError
    if not re.fullmatch("[0-9a-f]{16}", raw["id"]) or set(raw["sets"]) - {*CHECKS, *UNSHOWN}:
        raise TypeError
    canonical([texts, optional])  # An escape may stand for half a character.
    return Op(
        **texts,
        clock=_clock(raw["clock"]),
        code=None,
        module=MODULE,
        key=key,
        set=dict.fromkeys(raw["sets"]),
        seen={},
        credit=(author, time) if author and time else None,
        agent=raw.get("agent"),
    )


def _stamp(text: str) -> Stamp:
    clock, op = text.split(" ")
    return _clock(clock), op


def _clock(text: str) -> int:
    if not 0 <= int(text) < _LATEST_CLOCK:
        raise ValueError("a clock in it is out of range")
    return int(text)


def _yaml(fields: dict[str, Any], *, flowing: bool | None) -> str:
    options: dict[str, Any] = {"sort_keys": False, "width": 10**9, "default_flow_style": flowing}
    text: str = libraries.yaml.safe_dump(fields, allow_unicode=True, **options)
    return text if visible(text) == text else libraries.yaml.safe_dump(fields, **options)


def _digest(value: object, length: int) -> str:
    return libraries.hashlib.sha256(canonical(value)).hexdigest()[:length]
