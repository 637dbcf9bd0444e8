"""What a prompt or a finished tool call brings. All is gathered first, and told under the lock."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitstore.base.files import read_bytes
from gitstore.base.visible import visible_line
from gitstore.git.places import Place
from gitstore.hosts.known import CAPS, HOSTS, UNCAPPED
from gitstore.memory.retrieval import index
from gitstore.memory.retrieval.matching import BUDGET, Shown, matches, shown, under_keys, within
from gitstore.memory.retrieval.ranking import Match
from gitstore.memory.retrieval.work import MAX_TASK, Work, of_text, yet_to_be_written
from gitstore.memory.snapshot import Snapshot

from . import hints
from .conversation import Conversation, checksum, editing, keys_behind
from .events import Event
from .lessons import FROM_A_FAILURE
from .message import HookMessage, Update

if TYPE_CHECKING:
    from .starting import Start

_FILE_LINES_BUDGET = 2000
_NEWS_BUDGET = 3000
_LEAST_FOR_LINES = 2000
# More of these than any event has room for.
_MOST_TEXTS = 100
_BEST = 150
_FOR_TASK = "Project memory that may bear on this task. `nxm recall KEY` has each full text.\n"
_FOR_ERROR = "Project memory about this error:\n"
_KNOWN = "The project memory seems to say this already:\n"
_MOST_HINTS = 3
_CHANGED = "The project memory has changed:\n"
_RULES = "More rules of this project:\n"
_IN_FULL = "Project memory, in full:\n"


class _Offer(NamedTuple):
    """What an event could tell, in the order in which it gets room."""

    changes: Sequence[Update] = ()
    as_of: str = ""
    hint: str = ""
    known: Sequence[Shown] = ()
    """What says already what the user has just said."""
    traps: Sequence[Shown] = ()
    heading: str = _IN_FULL
    texts: Sequence[Shown] = ()
    later: Sequence[str] = ()
    """The keys of more texts than are worth looking at now."""
    lines_heading: str = _FOR_TASK
    lines: Sequence[Shown] = ()
    lines_budget: int = BUDGET
    chances: Sequence[tuple[str, ...]] = ()


def wants_prime(snapshot: Snapshot, event: Event, seen: Conversation) -> bool:
    """A conversation that lacks it, or that has it from a hook of the user's own."""
    if seen.primed:
        return False
    return seen.lacks_prime(event.host) or _has_own_hook(snapshot, event, seen)


def task_of(event: Event) -> str:
    """As much of the prompt as is read."""
    return event.prompt[:MAX_TASK]


def at_prompt(
    snapshot: Snapshot,
    event: Event,
    seen: Conversation,
    start: "Start | None",
    changes: Sequence[Update],
    as_of: str,
) -> str:
    """`changes` are all that it lacks of the state `as_of`."""
    repo, prompt = snapshot.repo, task_of(event)
    work = of_text(repo, event.cwd, prompt, event.attached)
    work = work._replace(paths=work.paths + yet_to_be_written(repo, event.cwd, work))
    found = matches(snapshot, work, repo, unasked=True)
    tied = [match for match in found if match.covers]
    asked = ("prompt", checksum(*work.terms))
    # A prompt that comes twice adds nothing, and similar ones do not page through the store.
    rest = [] if seen.has(*asked) else [match for match in found if not match.covers][:_BEST]
    hint, known = ("", []) if seen.is_subagent else hints.for_prompt(snapshot, prompt)
    offer = _Offer(
        hint=hint,
        known=known,
        changes=changes,
        as_of=as_of,
        texts=shown(snapshot, tied[:_MOST_TEXTS], repo),
        later=[match.entry.key for match in tied[_MOST_TEXTS:]],
        lines=within(snapshot, _untold(seen, rest), BUDGET - len(_FOR_TASK) - 1, repo),
        chances=[asked],
    )
    return _told(snapshot, event, seen, start, offer)


def after_tool(
    snapshot: Snapshot,
    event: Event,
    seen: Conversation,
    start: "Start | None",
    files: list[Place],
    traps: list[str],
    solved: bool,
) -> str:
    """A memory that only names a file has one chance for it, so that edits do not page through."""
    repo = files[0].repo if files else snapshot.repo
    paths = [place.path for place in files]
    found = matches(snapshot, Work([], paths, []), repo, unasked=True) if paths else []
    tied = [match for match in found if match.covers]
    named = [match for match in found if not match.covers]
    fresh = [m for m in named if not all(seen.has("file", path, m.entry.key) for path in paths)]
    if seen.as_of == snapshot.state() and seen.head in ("", repo.ref("HEAD")):
        tied = [match for match in tied if checksum(match.entry.key) not in seen.texts]
    about = visible_line(paths[0][-200:]) if len(paths) == 1 else "these files"
    heading = f"Project memory about {about}:\n"
    offer = _Offer(
        hint=FROM_A_FAILURE if solved and hints.are_on(snapshot) else "",
        traps=under_keys(snapshot, traps, repo),
        heading=heading if tied else _IN_FULL,
        texts=shown(snapshot, tied[:_MOST_TEXTS], repo),
        later=[match.entry.key for match in tied[_MOST_TEXTS:]],
        lines_heading=f"Project memory that names {about}:\n",
        lines=within(snapshot, _untold(seen, fresh), _FILE_LINES_BUDGET, repo),
        lines_budget=_FILE_LINES_BUDGET,
        chances=[("file", path, match.entry.key) for path in paths for match in fresh],
    )
    return _told(snapshot, event, seen, start, offer)


def _told(
    snapshot: Snapshot, event: Event, seen: Conversation, start: "Start | None", offer: _Offer
) -> str:
    repo, asked = snapshot.repo, seen.owed[:_MOST_TEXTS]
    owed = under_keys(snapshot, keys_behind(snapshot, asked), repo)
    corrected = [change.now for change in offer.changes if change.now]
    wants_rules = seen.rounds_of_rules and (event.kind == "prompt" or seen.is_subagent)
    rules = _rules_left_out(snapshot, event, seen) if wants_rules else []
    baseline = [] if seen.began_at or start else index.read(snapshot, index.rules)
    as_of, head = offer.as_of or snapshot.state(), repo.ref("HEAD") or ""
    with editing(repo, event.conversation) as conversation:
        message = HookMessage(conversation, _cap(event))
        conversation.emptied_at = 0
        if start and not conversation.primed:
            text = start.told_to(conversation)
            message.add(text if seen.lacks_prime(event.host) else "")
        conversation.begin(as_of, baseline)
        if message.changes(_CHANGED, offer.changes, _NEWS_BUDGET) and offer.as_of:
            conversation.as_of, conversation.head = as_of, conversation.head and head
        # Two hosts' settings may each bring the same prompt.
        is_repeated = event.kind == "prompt" and all(conversation.has(*c) for c in offer.chances)
        is_due = offer.hint and not is_repeated and conversation.hints < _MOST_HINTS
        if is_due and message.add(offer.hint):
            conversation.hints += 1
        if offer.known and not is_repeated:
            conversation.texts.pop(checksum(offer.known[0].key), None)
            message.texts(_KNOWN, offer.known)
        if offer.traps:
            message.texts(_FOR_ERROR, offer.traps)
        again = [memory for memory in corrected if checksum(memory.key) in conversation.owed]
        conversation.owed = [name for name in conversation.owed if name not in asked]
        conversation.owed += map(checksum, offer.later)
        unintroduced = [rule for rule in rules if rule.introduction is None]
        message.texts(offer.heading, [*offer.texts, *again, *owed, *unintroduced])
        if wants_rules:
            room = message.budget.room - (_LEAST_FOR_LINES if offer.lines else 0)
            all_fit = message.lines(_RULES, [rule for rule in rules if rule.introduction], room)
            is_last = all_fit and len(rules) < _MOST_TEXTS
            conversation.rounds_of_rules = 0 if is_last else seen.rounds_of_rules - 1
        message.lines(offer.lines_heading, offer.lines, offer.lines_budget)
        for chance in offer.chances:
            conversation.note(*chance)
        if any(memory.is_tied for memory in (*offer.traps, *offer.texts, *offer.lines, *rules)):
            conversation.head = conversation.head or head
    return message.text


def _rules_left_out(snapshot: Snapshot, event: Event, seen: Conversation) -> list[Shown]:
    """Those for the whole project that prime has not shown, or not with an introduction.

    It gives more than the event has room for, by which the caller knows that some are left.
    """
    most = len(seen.lines) + len(seen.texts) + _MOST_TEXTS
    room, due = _cap(event), []
    for rule in index.read(snapshot, lambda db: index.rules(db, most, everywhere=True)):
        if checksum(rule.key) not in (seen.lines if rule.introduction else seen.texts):
            due.append(Match(rule))
            if (room := room - len(rule.key) - len(rule.introduction or "")) < 0:
                break
    return shown(snapshot, due[:_MOST_TEXTS], snapshot.repo)


def _cap(event: Event) -> int:
    return CAPS.get(event.host, UNCAPPED)


def _untold(seen: Conversation, found: Sequence[Match]) -> list[Match]:
    return [match for match in found if checksum(match.entry.key) not in seen.lines]


def _has_own_hook(snapshot: Snapshot, event: Event, seen: Conversation) -> bool:
    if seen.began_at or event.named_by not in HOSTS:
        return False
    settings = read_bytes(os.path.join(snapshot.repo.root, HOSTS[event.named_by].hooks_file)) or b""
    commands = settings.replace(b"Bash(nx", b"")  # Permissions name the commands too.
    return b"nxs prime" in commands or b"nxm prime" in commands
