"""What a tied memory says in one checkout: the newest text whose work that contains."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from gitstore.git.repository import Repository
from gitstore.log import Db, Entity, Log, stored_entity
from gitstore.memory import MODULE, WORK
from gitstore.memory.lines import PERSONAL
from gitstore.memory.snapshot import Snapshot
from gitstore.memory.ties import about_of, work_of

from .ties import Code, Verdict, code_of, stale_reason

if TYPE_CHECKING:
    from .texts import Text

_MOST_TEXTS = 10
_UNSEEN = "work that is not in this checkout"


class Truth(NamedTuple):
    """`text` is None where the newest is the one to tell. `waits` is what that is waiting for."""

    text: Text | None = None
    stale: str | None = None
    waits: str | None = None


def truths_of(
    snapshot: Snapshot, keys: Collection[str], repo: Repository, *, hasty: bool
) -> dict[str, Truth]:
    def query(db: Db) -> list[Entity]:
        return [*filter(None, (stored_entity(db, MODULE, key) for key in keys))]

    abouts = {entity.key: (entity, about_of(entity)) for entity in snapshot.query(query)}
    with code_of(repo, (p for _, about in abouts.values() for p in about), hasty=hasty) as code:
        return {key: _truth(snapshot, code, *each) for key, each in abouts.items()}


def beside_the_code(
    snapshot: Snapshot, repo: Repository, entity: Entity, about: Any
) -> dict[str, Any]:
    """The registers with which a new text for a tied memory holds here, and where it should.

    `about` is what the writer has tied it to, if anything.
    """
    recorded, spares = about_of(entity), {}
    with code_of(repo, recorded) as code:
        verdicts = code.verdicts(snapshot.log, entity.key, recorded)
        held = recorded
        if not _is_plain(entity, verdicts):
            for text, tie, _ in _examined(snapshot, code, entity):
                if tie is not None:
                    held = {**tie} or recorded
                    break
                spares[text.op] = text.ties[-1]
        names = [code.names(path)[-1] for path in held]
        present = {name: oid for name in names if (oid := code.tree.content_id(name))}
    work = {"spares": spares} if spares else {}
    if about is not None:
        return {WORK: work} if work else {}
    if spares and not _has_arrived(verdicts):
        return {"about": present, WORK: work}
    return {WORK: {**work, "about": present}}


def _truth(snapshot: Snapshot, code: Code, entity: Entity, about: Mapping[str, str]) -> Truth:
    verdicts = code.verdicts(_log_of(snapshot, entity), entity.key, about)
    if _is_plain(entity, verdicts):
        return Truth(stale=stale_reason(verdicts))
    waits = None
    for text, tie, found in _examined(snapshot, code, entity):
        is_newest = text.body == entity.value("body")
        if tie is not None and is_newest:
            return Truth(stale=stale_reason(verdicts))
        if tie is not None:
            return Truth(text, stale_reason(found), waits)
        if is_newest:
            waits = _awaited(found)
    stale = stale_reason(verdicts)
    return Truth(None, stale, None if stale and waits == _UNSEEN else waits)


def _is_plain(entity: Entity, verdicts: list[Verdict]) -> bool:
    """Whether the newest text holds here, as the memory's present state alone shows."""
    work = work_of(entity)
    is_as_tied = not work["spares"] and work["about"] in ({}, about_of(entity))
    return is_as_tied and _has_arrived(verdicts)


def _examined(
    snapshot: Snapshot, code: Code, entity: Entity
) -> Iterator[tuple[Text, Mapping[str, str] | None, list[Verdict]]]:
    """Each text, with its newest tie that has arrived, if any has, and the verdicts on that."""
    from .texts import texts_of

    log = _log_of(snapshot, entity)
    for text in texts_of(snapshot, log, entity)[:_MOST_TEXTS]:
        for tie in reversed(text.ties or [{}]):
            if _has_arrived(verdicts := code.verdicts(log, entity.key, tie)):
                yield text, tie, verdicts
                break
        else:
            yield text, None, verdicts


def _has_arrived(verdicts: list[Verdict]) -> bool:
    return all(verdict.arrived for verdict in verdicts)


def _awaited(verdicts: list[Verdict]) -> str:
    return next((f"the branch {v.branch}" for v in verdicts if v.branch), _UNSEEN)


def _log_of(snapshot: Snapshot, entity: Entity) -> Log:
    if entity.origin != PERSONAL:
        return snapshot.log
    held = ((log, log.entity(MODULE, entity.key)) for log in snapshot.personal)
    return next((log for log, own in held if own and own.value("body")), snapshot.log)
