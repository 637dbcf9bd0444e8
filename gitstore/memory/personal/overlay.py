"""Laying personal memories under the team's, one changed key at a time."""

from collections.abc import Sequence

from gitstore.log import (
    Changes,
    Db,
    Entity,
    Log,
    Register,
    decode,
    encode,
    put_derived,
    stored_entity,
    stored_keys,
)
from gitstore.memory import MODULE
from gitstore.memory.lines import PERSONAL
from gitstore.memory.record import memory_of
from gitstore.memory.review.branch import Approval
from gitstore.memory.review.served import Served


def update(
    db: Db, changes: Changes, team: Served, approved: Approval | None, logs: Sequence[Log]
) -> None:
    if changes.fresh:
        db.execute("CREATE TABLE personal (key PRIMARY KEY, record) WITHOUT ROWID")
    if changes.new_basis:
        held = {*db.execute("SELECT key, record FROM personal")}
        wanted = {key: r for log in reversed(logs) for key, r in log.query(_records).items()}
        db.execute("DELETE FROM personal")
        db.executemany("INSERT INTO personal VALUES (?, ?)", wanted.items())
        changes.keys.update(key for key, _ in held ^ {*wanted.items()})
    for key, teams in team.changed(db, changes, approved):
        own = db.execute("SELECT record FROM personal WHERE key = ?", (key,)).fetchone()
        put_derived(db, MODULE, key, decode(own[0]) if own and not memory_of(teams) else teams)


def _records(db: Db) -> dict[str, bytes]:
    entities = (stored_entity(db, MODULE, key) for key in stored_keys(db, MODULE))
    return {e.key: encode(_marked(e)) for e in entities if e and memory_of(e)}


def _marked(entity: Entity) -> Entity:
    winners = ((name, entity.winner(name)) for name in entity.registers)
    registers = {
        name: Register((write._replace(replica=PERSONAL),), {PERSONAL: write.stamp})
        for name, write in winners
        if write
    }
    return entity._replace(registers=registers)
