"""What an agent is told at each moment, given what its conversation has had already."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitstore.base.budget import Budget, size_of
from gitstore.base.visible import visible, visible_line
from gitstore.log import stored_entity, stored_serial
from gitstore.memory import MODULE
from gitstore.memory.lines import listed_line, origin_in
from gitstore.memory.retrieval.matching import BUDGET, Shown, matches, within
from gitstore.memory.retrieval.ranking import Match
from gitstore.memory.retrieval.staleness import doubts
from gitstore.memory.retrieval.work import Work
from gitstore.memory.snapshot import Snapshot

from .conversation import Conversation

if TYPE_CHECKING:
    from gitstore.memory.prime import Primed

PROMPT_BUDGET = BUDGET
FILE_BUDGET = 2000
_RULES_BUDGET = 2000
_LATER_LINES = 3
# Plain statements: a host may take a command in a hook's output for an injected prompt.
_FOR_TASK = "Project memory that may bear on this task. `nxm recall KEY` has each full text.\n"
_NEW_RULES = "These rules have been added to the project memory:\n"
_SINCE = "Project memory since this conversation began:\n"
_MORE = "More did not fit; `nxm context --path FILE` lists it.\n"


def at_start(snapshot: Snapshot, conversation: Conversation, primed: "Primed") -> str:
    """Prime; or, where the conversation still has it, the lines that it has gained."""
    new = ""
    for line in primed.memories:
        said = (line["key"], line["introduction"])
        if not conversation.has("line", *said):
            new += listed_line(*said, origin_in(line))
            conversation.note("line", *said)
    _begin(snapshot, conversation)
    again = conversation.primed
    conversation.primed, conversation.owed_prime = True, False
    if again:
        return _SINCE + new if new else ""
    return primed.text


def at_prompt(snapshot: Snapshot, conversation: Conversation, work: Work, budget: int) -> str:
    found = matches(snapshot, work)
    _begin(snapshot, conversation)
    rules = _new_rules(snapshot, conversation)
    states_task = bool(found) and (len(work.terms) > 1 or bool(work.paths))
    if states_task and not conversation.had_task:
        conversation.had_task = True
    else:
        # Of the best three, not the next three: a prompt that comes twice adds nothing.
        found = [match for match in found if match.strong][:_LATER_LINES]
    room = budget - size_of(rules + _FOR_TASK)
    lines = _tell(conversation, within(snapshot, _untold(conversation, found), room))
    return rules + _FOR_TASK + lines if lines else rules


def about_files(snapshot: Snapshot, paths: list[str]) -> list[Match]:
    return matches(snapshot, Work([], paths, []))


def at_file(
    snapshot: Snapshot, conversation: Conversation, paths: Sequence[str], found: Sequence[Match]
) -> str:
    """Each memory has one chance for each file, so that editing it again does not page through."""
    tied_keys = [match.entry.key for match in found if match.tied]
    entities = snapshot.query(lambda db: [stored_entity(db, MODULE, key) for key in tied_keys])
    bodies = {e.key: body for e in entities if e and isinstance(body := e.value("body"), str)}
    fresh = []
    for match in found:
        key, body = match.entry.key, bodies.get(match.entry.key)
        chances = [("file", path, key, match.entry.introduction, body) for path in paths]
        if not all(conversation.has(*each) for each in chances) and not conversation.has(
            "text", key, body
        ):
            fresh.append(match)
        for each in chances:
            conversation.note(*each)

    about = visible_line(paths[0][-200:]) if len(paths) == 1 else "these files"
    head = f"Project memory about {about}:\n"
    room = FILE_BUDGET - size_of(head + _MORE)
    tied = [match for match in fresh if match.entry.key in bodies]
    texts = _in_full(snapshot, conversation, tied, bodies, room)
    untold = _untold(conversation, fresh)
    shown = within(snapshot, untold, room - size_of(texts))
    told = _tell(conversation, shown) + texts
    if not told:
        return ""
    return head + told + (_MORE if len(shown) < len(untold) else "")


def _in_full(
    snapshot: Snapshot,
    conversation: Conversation,
    tied: list[Match],
    bodies: dict[str, str],
    room: int,
) -> str:
    """The texts that fit while each of the other tied memories keeps room for its line."""
    lines = {match.entry.key: size_of(match.line()) for match in _untold(conversation, tied)}
    room -= sum(lines.values())
    short = [m for m in tied if size_of(bodies[m.entry.key]) <= room + lines.get(m.entry.key, 0)]
    reasons = doubts(snapshot, [match.entry.key for match in short])
    texts, budget = [], Budget(room)
    for match in short:
        key, introduction = match.entry[:2]
        tags = match.tags(reasons.get(key))
        heading = f"{key} [{tags}]" if tags else key
        lead = f"{introduction}\n" if introduction and key in lines else ""
        text = f"\n### {visible_line(heading)}\n{visible(lead + bodies[key].rstrip())}\n"
        if budget.take(size_of(text) - lines.get(key, 0)):
            texts.append(text)
            conversation.note("text", key, bodies[key])
            conversation.note("line", key, introduction)
    return "".join(texts)


def _begin(snapshot: Snapshot, conversation: Conversation) -> None:
    if not conversation.begun:
        conversation.begun, conversation.rules_as_of = True, _state(snapshot)
        for key, introduction, _ in _rules(snapshot):
            conversation.note("rule", key, introduction)


def _new_rules(snapshot: Snapshot, conversation: Conversation) -> str:
    """As many as fit. The others come with the next prompt."""
    state = _state(snapshot)
    new = [
        (key, line, origin)
        for key, line, origin in (_rules(snapshot) if state != conversation.rules_as_of else ())
        if not conversation.has("rule", key, line) and not conversation.has("line", key, line)
    ]
    lines = [listed_line(*rule) for rule in new]
    first = size_of(_NEW_RULES + "".join(lines[:1]))  # One line gets through, however long.
    text, count = Budget(max(_RULES_BUDGET, first)).headed(_NEW_RULES, lines)
    for key, line, _ in new[:count]:
        conversation.note("line", key, line)
    if count == len(new):
        conversation.rules_as_of = state
    return text


def _state(snapshot: Snapshot) -> str:
    return f"{snapshot.log.tip()} {snapshot.query(stored_serial)}"


def _rules(snapshot: Snapshot) -> list[tuple[str, str | None, str]]:
    from gitstore.memory import view  # Most prompts find the store as it was.

    return snapshot.read(view.VIEW, view.rule_lines)


def _untold(conversation: Conversation, found: Sequence[Match]) -> list[Match]:
    return [m for m in found if not conversation.has("line", m.entry.key, m.entry.introduction)]


def _tell(conversation: Conversation, shown: Sequence[Shown]) -> str:
    for match, _ in shown:
        conversation.note("line", match.entry.key, match.entry.introduction)
    return "".join(each.line for each in shown)
