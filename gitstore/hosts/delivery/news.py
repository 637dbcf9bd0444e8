"""What has changed since a conversation was told: corrections, withdrawals and new rules."""

from collections.abc import Iterator

from gitstore.hosts.known import HOSTS
from gitstore.log import Entity, Log, stored_entity
from gitstore.log.history import ops_by_key
from gitstore.log.writer import known_replica
from gitstore.memory import MODULE
from gitstore.memory.lines import PERSONAL
from gitstore.memory.retrieval import index
from gitstore.memory.retrieval.matching import Shown, under_keys
from gitstore.memory.snapshot import Snapshot
from gitstore.memory.successors import lead_from

from .conversation import Conversation, checksum, keys_behind, noted_writes
from .events import Event
from .message import Update, version_of

_MOST_NEW_RULES = 100


def changes_for(snapshot: Snapshot, event: Event, seen: Conversation) -> list[Update]:
    repo, told = snapshot.repo, keys_behind(snapshot, seen.lines)
    rules = [r for r in index.read(snapshot, index.rules) if not seen.has("rule", *r[:2])]
    new = [rule.key for rule in rules if checksum(rule.key) not in seen.lines][:_MOST_NEW_RULES]
    present = {memory.key: memory for memory in under_keys(snapshot, told + new, repo)}
    changes = [*_changed(snapshot, seen, told, present)]
    changes += (Update(key, present[key], "new") for key in new if key in present)
    return [c._replace(is_own=_is_own(snapshot, event, seen, c)) for c in changes]


def _changed(
    snapshot: Snapshot, seen: Conversation, told: list[str], present: dict[str, Shown]
) -> Iterator[Update]:
    for key in told:
        if (now := present.get(key)) is None:
            yield from _end_of(snapshot, key)
        elif version_of(now) != seen.lines[checksum(key)]:
            yield Update(key, now, "corrected" if now.is_newest else "as it holds in this checkout")


def _end_of(snapshot: Snapshot, key: str) -> Iterator[Update]:
    """A successor's line is told too, so that its later changes are news."""
    if (lead := lead_from(snapshot, key)) is None:
        yield Update(key, None, f"**{key}** has been withdrawn, and what it said no longer holds.")
        return
    how = "superseded by" if lead.superseded else "called"
    yield Update(key, None, f"**{key}** is now {how} {lead.key}.")
    yield from (Update(lead.key, now) for now in under_keys(snapshot, [lead.key], snapshot.repo))


def _is_own(snapshot: Snapshot, event: Event, seen: Conversation, change: Update) -> bool:
    """Whether this conversation's agent has written it. Its hook may have seen the command.

    Where none has, a write through this host in this clone is taken for its own.
    """
    if change.now and not change.now.is_newest:
        return False
    is_personal = not change.now or change.now.match.entry.origin == PERSONAL
    for log in (snapshot.log, *(snapshot.personal if is_personal else ())):
        entity = log.peek(None, lambda db: stored_entity(db, MODULE, change.key))
        if entity and (found := _written_here(log, entity, seen.began_at)):
            clock, agent = found
            name = checksum(change.key)
            claims = (
                by for key, at, by in noted_writes(snapshot.repo) if key == name and at >= clock
            )
            if claimant := next(claims, None):
                return bool(claimant == checksum(event.conversation))
            return _is_hosts(agent, event.host)
    return False


def _written_here(log: Log, entity: Entity, since: int) -> tuple[int, str | None] | None:
    """The clock and the agent of the latest write to what it says, if this clone has made that."""
    writes = filter(None, map(entity.winner, ("body", "introduction", "category")))
    latest = max(writes, key=lambda write: write.stamp, default=None)
    if not latest or latest.stamp[0] < since or latest.replica != known_replica(log.repo):
        return None
    ops = ops_by_key(log, MODULE, [entity.key])[entity.key]
    return latest.stamp[0], next((op.agent for op in ops if op.stamp == latest.stamp), None)


def _is_hosts(agent: str | None, host: str) -> bool:
    """An MCP client has a longer name than its host, and one of the user's choice has any."""
    named = [name for name in HOSTS if name in (agent or "").lower()]
    return agent is not None and named in ([], [host])
