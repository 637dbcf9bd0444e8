"""Filling the cache of a snapshot that is more than the log, one changed key at a time."""

from collections.abc import Sequence

from gitstore.log import Db, Log, decode, encode, stored_entity, stored_keys
from gitstore.log.cache.changes import changes_for
from gitstore.log.cache.database import Cache

from . import MODULE
from .lines import PERSONAL
from .record import memory_of
from .review import approved as review
from .review.branch import Trunk
from .review.records import single


def update(
    cache: Cache, db: Db, basis: str, log: Log, approval: Trunk | None, personal: Sequence[Log]
) -> None:
    """`basis` is the approval's, and then where the personal stores stand."""
    with changes_for(cache, db, log.trees(), MODULE, basis, own_ops=bool(approval)) as changes:
        if changes.fresh:
            db.execute("CREATE TABLE personal (key PRIMARY KEY, record) WITHOUT ROWID")
        earlier = changes.earlier_basis
        if personal and basis != earlier:
            changes.keys.update(_replace_personal(db, personal))
        if approval:
            is_new = earlier is None or not earlier.startswith(approval.basis)
            of_team = review.update(db, changes, log, approval, is_new=is_new)
        else:
            of_team = ((key, changes.entity(key)) for key in changes.keys)
        for key, entity in of_team:
            own = db.execute("SELECT record FROM personal WHERE key = ?", (key,)).fetchone()
            if own and not memory_of(entity):
                entity = decode(own[0])._replace(origin=PERSONAL)
            changes.put(db, key, entity)


def _replace_personal(db: Db, logs: Sequence[Log]) -> set[str]:
    """Returns the keys that have changed. Of two stores with one key, the first counts."""
    held = {*db.execute("SELECT key, record FROM personal")}
    wanted = {key: record for log in reversed(logs) for key, record in log.query(_records).items()}
    db.execute("DELETE FROM personal")
    db.executemany("INSERT INTO personal VALUES (?, ?)", wanted.items())
    return {key for key, _ in held ^ {*wanted.items()}}


def _records(db: Db) -> dict[str, bytes]:
    """Without rivals: a personal conflict is not the team's."""
    records = {}
    for key in stored_keys(db, MODULE):
        if (entity := stored_entity(db, MODULE, key)) and memory_of(entity):
            records[key] = encode(single(key, entity.born, entity.winners()))
    return records
