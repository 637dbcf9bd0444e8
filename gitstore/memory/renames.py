"""Carrying over to a memory's new key what others did under the old one, unaware of the rename.

The ops for that follow from the log alone, so that all clones which write them write the same.
"""

from collections.abc import Iterator, Sequence
from functools import partial, reduce

from gitstore.base import libraries
from gitstore.log import (
    MAX_CLOCK,
    Entity,
    Log,
    Stamp,
    Write,
    join,
    same,
    stored_serial,
    stored_with,
)
from gitstore.log.ops import Op

from . import MODULE
from .record import renamed
from .registers import RENAMED, TEXTS

_CURSOR = "renames followed up to"


def follow_renames(log: Log, *, is_first: bool) -> None:
    """After a join. What a clone's first log holds is for those who have joined it."""
    after, serial = int(log.facts.get(_CURSOR) or 0), log.query(stored_serial)
    moved = [] if is_first else log.query(lambda db: stored_with(db, MODULE, RENAMED, after))
    while moved:
        old = moved.pop()
        if ops := [*_following(log, old)]:
            with log.write(allow_secret=True, own=False) as tx:
                for op in ops:
                    tx.add(op)
                tx.subject = f"follow the rename of {old.key}"
            # It may have been renamed again.
            moved += filter(None, (log.entity(MODULE, key) for key in {op.key for op in ops}))
    log.facts.set(_CURSOR, str(serial))


def carried(rename: Stamp, stamp: Stamp) -> Stamp:
    """A write's stamp under the new key: after the rename, and in the order of the originals."""
    return max(stamp[0], rename[0] + 1), f"{stamp[0]:011x}{stamp[1][-5:]}"


def _following(log: Log, old: Entity) -> Iterator[Op]:
    link, key = old.winner(RENAMED), renamed(old.values(), "to")
    if not (link and key and "body" in old.registers):
        return
    is_reused = all(write.stamp != link.stamp for write in old.registers["body"].writes)
    new, mark = log.entity(MODULE, key), f"+{link.stamp[1]}"
    renames = {write.stamp for write in old.registers[RENAMED].writes}

    def is_by_hand(write: Write | Op) -> bool:
        return write.stamp not in renames and not write.replica.endswith(mark)

    doubtful = [
        (name, write)
        for name, register in sorted(old.registers.items())
        for write in filter(is_by_hand, register.writes)
        if new
        and name != RENAMED
        and not (is_reused and name in TEXTS)
        and not _is_there(new, name, write, link, mark)
    ]
    if not doubtful:
        return
    past = log.history(MODULE, [old.key, key])
    by_stamp = {op.stamp: op for op in past[old.key]}
    copies = (op for op in past[key] if renamed(op.set, "from") == old.key)
    copy = next((op for op in copies if op.clock == link.stamp[0]), None)
    if copy is None or link.stamp not in by_stamp:
        return  # A shallow fetch or a repair has left the rename's ops out.
    unrenamed = reduce(
        join, (op.as_entity() for op in past[old.key] if is_by_hand(op)), old._replace(registers={})
    )

    def was_copied(name: str, write: Write) -> bool:
        if write.stamp > link.stamp:
            return False
        if name == "body":
            return write.stamp in by_stamp[link.stamp].seen.get(name, {}).values()
        return name in (copy.erased or ()) or same(write.value, copy.set.get(name))

    # What was written after the key got a new text may be meant for that.
    reuses = (op.stamp for op in past[old.key] if link.stamp in op.seen.get("body", {}).values())
    end = min(reuses, default=link.stamp) if is_reused else (MAX_CLOCK, "")
    missed: dict[Stamp, dict[str, Write]] = {}
    for name, write in doubtful:
        if write.stamp in by_stamp and write.stamp < end and not was_copied(name, write):
            missed.setdefault(write.stamp, {})[name] = write
    later = partial(carried, link.stamp)
    for stamp, writes in sorted(missed.items()):
        seen = {}
        for name in writes:
            register = unrenamed.registers[name]
            rivals = {write.replica for write in register.writes}
            seen[name] = {r + mark: later(s) for r, s in register.seen.items() if r not in rivals}
            if not any(was_copied(name, write) for write in register.writes):
                seen[name][copy.replica] = copy.stamp  # Its writer had seen what was copied.
        op, (clock, op_id) = by_stamp[stamp], later(stamp)
        yield op._replace(
            id=op_id,
            clock=clock,
            replica=op.replica + mark,
            code=None,
            key=key,
            set={name: write.value for name, write in writes.items()},
            seen=seen,
            credit=op.credited,
            erased={n: size for n, size in (op.erased or {}).items() if n in writes} or None,
        )
    if missed and not is_reused:
        names = {name for writes in missed.values() for name in writes}
        yield from _closing(old, by_stamp[link.stamp], sorted(names), mark)


def _is_there(new: Entity, name: str, write: Write, link: Write, mark: str) -> bool:
    """Whether the entities alone show that the new key has got this write."""
    if name not in new.registers:
        return write.value is None
    register = new.registers[name]
    if register.seen.get(write.replica + mark, (0, "")) >= carried(link.stamp, write.stamp):
        return True
    if name == "body" or write.stamp > link.stamp:
        return False
    copies = (each for each in register.writes if each.stamp[0] == link.stamp[0])
    return write.replica == link.replica or any(same(each.value, write.value) for each in copies)


def _closing(old: Entity, rename: Op, names: Sequence[str], mark: str) -> Iterator[Op]:
    """Leaves the old key empty and without a conflict. The rename's own tombstone stays."""
    over = {
        name: [write for write in old.registers[name].writes if write.stamp != rename.stamp]
        for name in names
        if name == "body" or old.registers[name].rivals
    }
    if stamps := sorted(write.stamp for writes in over.values() for write in writes):
        yield rename._replace(
            id=libraries.hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16],
            clock=max(stamps[-1][0], rename.clock) + 1,
            replica=mark,
            code=None,
            set=dict.fromkeys(over),
            seen={name: {w.replica: w.stamp for w in writes} for name, writes in over.items()},
        )
