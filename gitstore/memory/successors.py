"""Where a key leads whose memory has been renamed or superseded."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base import libraries
from gitstore.base.errors import NxsError
from gitstore.log import Db, Entity, stored_entity, stored_with

from . import MODULE, view
from .record import memory_of, missing, new_key, present_key, successor_of
from .registers import RENAMED, SUPERSEDED
from .snapshot import Snapshot


class Successor(NamedTuple):
    """`key` has a memory now. Unless `superseded`, it is the same one under another key."""

    key: str
    superseded: bool


def lead_from(snapshot: Snapshot, key: str) -> Successor | None:
    """For a key without a memory."""
    trail, superseded = [key], False
    while (step := next(_steps(snapshot, trail[-1]), None)) and step.key not in trail:
        trail.append(step.key)
        superseded |= step.superseded
        if memory_of(snapshot.entity(step.key)):
            return Successor(step.key, superseded)
    return None


def all_leads(snapshot: Snapshot) -> dict[str, Successor]:
    linked: list[Entity] = []
    for log in (snapshot.log, *snapshot.personal):
        linked += log.peek(
            None,
            lambda db: [e for n in (RENAMED, SUPERSEDED) for e in stored_with(db, MODULE, n, 0)],
            missing_ok=True,
        )
    free = sorted({each.key for each in linked if not memory_of(snapshot.entity(each.key))})
    return {key: lead for key in free if (lead := lead_from(snapshot, key))}


def miss(snapshot: Snapshot, key: str) -> NxsError:
    """The refusal for a key that has no memory."""
    if (lead := lead_from(snapshot, key)) and lead.superseded:
        cause = f"'{key}' has been superseded by '{lead.key}'"
        return NxsError("not_found", cause, remedy="recall that one")
    return snapshot.read(view.VIEW, lambda db: _miss_in(db, key))


def still_to_supersede(snapshot: Snapshot, key: str, given: Sequence[str]) -> list[Entity]:
    """Refuses what `key` cannot supersede. A command that is run again finds nothing left."""
    if key in given:
        remedy = "a new text under its key replaces the old one; leave that --supersedes out"
        raise NxsError("validation", f"'{key}' cannot supersede itself", remedy=remedy)
    found = []
    for old in given:
        if (entity := snapshot.entity(old)) and memory_of(entity):
            found.append(entity)
        elif lead_from(snapshot, old) != Successor(key, superseded=True):
            raise miss(snapshot, old)
    return found


def _miss_in(db: Db, key: str) -> NxsError:
    """It follows renames to the present key."""
    now = present_key(key, lambda each: stored_entity(db, MODULE, each))
    if now == key:
        return missing(key, _hint_for(db, key))
    return NxsError("not_found", f"'{key}' has been renamed", remedy=f"it is '{now}' now")


def _hint_for(db: Db, key: str) -> str:
    """What to try after a miss."""
    gone = stored_entity(db, MODULE, key)
    if gone and gone.winner("body") and gone.value("body") is None:
        return f"it was forgotten; unless erased, `nxm restore {shlex.quote(key)}` brings it back"
    # Comparing is slow, so only with the keys that share an end with this one or contain it.
    rows = db.execute(
        "SELECT key FROM memories WHERE substr(lower(key), 1, 2) = substr(?1, 1, 2) "
        "OR substr(lower(key), -2) = substr(?1, -2) OR instr(lower(key), ?1) LIMIT 2000",
        (key.lower(),),
    )
    keys = {name.lower(): name for (name,) in rows}
    near = (
        libraries.difflib.get_close_matches(key.lower(), keys)
        or [k for k in keys if key.lower() in k][:3]
    )
    return f"did you mean {', '.join(keys[name] for name in near)}?" if near else ""


def _steps(snapshot: Snapshot, key: str) -> Iterator[Successor]:
    for entity in _tombstones(snapshot, key):
        if new := new_key(entity):
            yield Successor(new, superseded=False)
        elif new := successor_of(entity):
            yield Successor(new, superseded=True)


def _tombstones(snapshot: Snapshot, key: str) -> Iterator[Entity]:
    """A snapshot lacks personal tombstones, and the links of approved ones."""
    if seen := snapshot.entity(key):
        yield seen
        logged = snapshot.log.entity(MODULE, key) if snapshot.under_review else None
        approved, written = seen.winner("body"), logged and logged.winner("body")
        if logged and approved and written and approved.stamp == written.stamp:
            yield logged
    yield from filter(None, (log.entity(MODULE, key) for log in snapshot.personal))
