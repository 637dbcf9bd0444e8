"""The records that a proposal holds: the log's memories, but for those that ride with a branch."""

from collections.abc import Callable, Collection

from gitstore.log import Db, Entity, stored_entity, stored_keys
from gitstore.memory import MODULE
from gitstore.memory.changes.carried import carried

from .records import Records, as_approved, said, single


def proposed(
    db: Db, approved: Records, was_approved: Callable[[str], bool], named: Collection[str] = ()
) -> dict[str, Entity]:
    """A tombstone tells a clone that its pending write is past. `named` keys go in as they are."""
    riding, found = carried(db), {}
    for key in stored_keys(db, MODULE):
        entity = stored_entity(db, MODULE, key)
        if entity and riding and key not in named:
            entity = _without(entity, riding, approved.get(key))
        if entity and (record := as_approved(entity)) and (said(record) or was_approved(key)):
            found[key] = record
    return found


def rides(entity: Entity, riding: Collection[str], record: Entity | None) -> list[str]:
    """The registers whose winning write waits for its own pull request."""
    held = record.winners() if record else {}
    return [
        name
        for name, write in entity.winners().items()
        if write.stamp[1] in riding and (name not in held or write.stamp > held[name].stamp)
    ]


def _without(entity: Entity, riding: Collection[str], record: Entity | None) -> Entity:
    if not (names := rides(entity, riding, record)):
        return entity
    sources = {name: record if name in names else entity for name in entity.registers}
    writes = {n: write for n, source in sources.items() if source and (write := source.winner(n))}
    return single(entity.key, entity.born, writes)
