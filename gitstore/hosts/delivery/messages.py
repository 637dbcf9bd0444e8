"""What an agent is told at each moment, given what its conversation has had already."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitstore.base.visible import visible, visible_line
from gitstore.log import stored_entity, stored_serial
from gitstore.memory import MODULE
from gitstore.memory.lines import listed_line, mark_in
from gitstore.memory.retrieval.matching import Shown, within
from gitstore.memory.retrieval.ranking import Match
from gitstore.memory.retrieval.staleness import doubts
from gitstore.memory.retrieval.work import Work
from gitstore.memory.review.served import Served

from .conversation import Conversation

if TYPE_CHECKING:
    from gitstore.memory.prime import Primed

FILE_BUDGET = 2000
_RULES_BUDGET = 2000
_LATER_LINES = 3
# Plain statements: a host may take a command in a hook's output for an injected prompt.
_FOR_TASK = "Project memory that may bear on this task. `nxm recall KEY` has each full text.\n"
_NEW_RULES = "These rules have been added to the project memory:\n"
_SINCE = "Project memory since this conversation began:\n"
_MORE = "More did not fit; `nxm context --path FILE` lists it.\n"


def at_start(served: Served, conversation: Conversation, primed: "Primed") -> str:
    """Prime; or, where the conversation still has it, the lines that it has gained."""
    new = ""
    for line in primed.memories:
        said = (line["key"], line["introduction"])
        if not conversation.has("line", *said):
            new += listed_line(*said, mark_in(line))
            conversation.note("line", *said)
    _begin(served, conversation)
    again = conversation.primed
    conversation.primed, conversation.owed_prime = True, False
    if again:
        return _SINCE + new if new else ""
    return primed.text


def at_prompt(
    served: Served, conversation: Conversation, work: Work, found: Sequence[Match], budget: int
) -> str:
    _begin(served, conversation)
    rules = _new_rules(served, conversation)
    states_task = bool(found) and (len(work.terms) > 1 or bool(work.paths))
    if states_task and not conversation.had_task:
        conversation.had_task = True
    else:
        # Of the best three, not the next three: a prompt that comes twice adds nothing.
        found = [match for match in found if match.strong][:_LATER_LINES]
    room = budget - _size(rules + _FOR_TASK)
    lines = _tell(conversation, within(served, _untold(conversation, found), room))
    return rules + _FOR_TASK + lines if lines else rules


def at_file(
    served: Served, conversation: Conversation, paths: Sequence[str], found: Sequence[Match]
) -> str:
    """Each memory has one chance for each file, so that editing it again does not page through."""
    tied_keys = [match.entry.key for match in found if match.tied]
    entities = served.query(lambda db: [stored_entity(db, MODULE, key) for key in tied_keys])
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
    room = FILE_BUDGET - _size(head + _MORE)
    tied = [match for match in fresh if match.entry.key in bodies]
    texts = _in_full(served, conversation, tied, bodies, room)
    untold = _untold(conversation, fresh)
    shown = within(served, untold, room - _size(texts))
    told = _tell(conversation, shown) + texts
    if not told:
        return ""
    return head + told + (_MORE if len(shown) < len(untold) else "")


def _in_full(
    served: Served, conversation: Conversation, tied: list[Match], bodies: dict[str, str], room: int
) -> str:
    """The texts that fit while each of the other tied memories keeps room for its line."""
    lines = {match.entry.key: _size(match.line()) for match in _untold(conversation, tied)}
    room -= sum(lines.values())
    short = [m for m in tied if _size(bodies[m.entry.key]) <= room + lines.get(m.entry.key, 0)]
    reasons = doubts(served, [match.entry.key for match in short])
    texts = []
    for match in short:
        key, introduction = match.entry[:2]
        marks = match.marks(reasons.get(key))
        heading = f"{key} [{marks}]" if marks else key
        lead = f"{introduction}\n" if introduction and key in lines else ""
        text = f"\n### {visible_line(heading)}\n{visible(lead + bodies[key].rstrip())}\n"
        if (cost := _size(text) - lines.get(key, 0)) <= room:
            room -= cost
            texts.append(text)
            conversation.note("text", key, bodies[key])
            conversation.note("line", key, introduction)
    return "".join(texts)


def _begin(served: Served, conversation: Conversation) -> None:
    if not conversation.begun:
        conversation.begun, conversation.rules_as_of = True, _state(served)
        for key, introduction, _ in _rules(served):
            conversation.note("rule", key, introduction)


def _new_rules(served: Served, conversation: Conversation) -> str:
    """As many as fit. The others come with the next prompt."""
    text, state = _NEW_RULES, _state(served)
    for key, introduction, mark in _rules(served) if state != conversation.rules_as_of else ():
        rule = (key, introduction)
        if not conversation.has("rule", *rule) and not conversation.has("line", *rule):
            line = listed_line(*rule, mark)
            if _size(text + line) > _RULES_BUDGET and text != _NEW_RULES:
                return text
            text += line
            conversation.note("line", *rule)
    conversation.rules_as_of = state
    return "" if text == _NEW_RULES else text


def _state(served: Served) -> str:
    return f"{served.log.tip()} {served.query(stored_serial)}"


def _rules(served: Served) -> list[tuple[str, str | None, str]]:
    from gitstore.memory import view  # Most prompts find the store as it was.

    return served.read(view.VIEW, view.rule_lines)


def _untold(conversation: Conversation, found: Sequence[Match]) -> list[Match]:
    return [m for m in found if not conversation.has("line", m.entry.key, m.entry.introduction)]


def _tell(conversation: Conversation, shown: Sequence[Shown]) -> str:
    for match, _ in shown:
        conversation.note("line", match.entry.key, match.entry.introduction)
    return "".join(each.line for each in shown)


def _size(text: str) -> int:
    return len(text.encode())
