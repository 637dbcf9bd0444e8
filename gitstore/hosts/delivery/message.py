"""What one event tells the agent: of all that is offered, what is new to it and has room. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from gitstore.base import libraries
from gitstore.base.budget import Budget, size_of
from gitstore.base.visible import visible_line
from gitstore.memory.retrieval.matching import Shown

from .conversation import Conversation, checksum

# Plain statements: a host may take a command in a hook's output for an injected prompt.
_FOLLOWING = "\nThese had no room, and follow with the next events: "
_TOO_LONG = "\nToo long to be given here, and to be read with the command:\n"
_HEADING_ROOM = 300
_NAMING_ROOM = 1500


class Update(NamedTuple):
    """Something new about a key: the memory as it is now, or what has become of it."""

    key: str
    now: Shown | None
    said: str = ""
    is_own: bool = False


class HookMessage:
    def __init__(self, conversation: Conversation, cap: int) -> None:
        self._conversation = conversation
        self._cap = cap
        self._parts: list[str] = []
        self.budget = Budget(cap)

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, text: str) -> bool:
        spaced = f"\n{text}" if self._parts and text[:1] not in ("", "\n") else text
        if fits := self.budget.take(spaced):
            self._parts += filter(None, [spaced])
        return fits

    def is_told(self, memory: Shown) -> bool:
        return self._conversation.lines.get(checksum(memory.key)) == version_of(memory)

    def lines(self, heading: str, memories: Sequence[Shown], most: int) -> bool:
        """Whether all had room."""
        room = Budget(min(most, self.budget.room - 1) - size_of(heading))
        told, lines, is_complete = self._conversation.lines, [], True
        for memory in memories:
            name, version = checksum(memory.key), version_of(memory)
            if told.get(name) == version:
                continue
            if room.take(line := _line(memory)):
                told[name] = version
                lines.append(line)
            else:
                is_complete = False
        if lines:
            self.add(heading + "".join(lines))
        return is_complete

    def changes(self, heading: str, changes: Sequence[Update], most: int) -> bool:
        """Whether all had room. A text that it had in full is owed in full again."""
        conversation, lines, is_complete = self._conversation, [], True
        room = Budget(min(most, self.budget.room - 1) - size_of(heading))
        for key, now, said, is_own in changes:
            name = checksum(key)
            if self.is_told(now) if now else name not in conversation.lines:
                continue
            line = now.line(now.match.entry.patterns, said) if now else f"- {visible_line(said)}\n"
            if not is_own and not room.take(line):
                is_complete = False
                continue
            if not is_own:
                lines.append(line)
            had_text = conversation.texts.pop(name, None)
            conversation.lines.pop(name, None)
            if now:
                conversation.lines[name] = version_of(now)
            if now and had_text and is_own:
                conversation.texts[name] = version_of(now)
            elif now and had_text:
                conversation.owed.append(name)
        if lines:
            self.add(heading + "".join(lines))
        return is_complete

    def texts(self, heading: str, memories: Sequence[Shown]) -> None:
        """In full. What has no room is named and owed, and what never would is only named."""
        conversation = self._conversation
        due = {
            m.key: m for m in memories if conversation.texts.get(checksum(m.key)) != version_of(m)
        }
        wholes = {key: memory.whole() for key, memory in due.items()}
        endless = [key for key in due if size_of(wholes[key]) > self._cap - 2 * _HEADING_ROOM]
        naming = min(_NAMING_ROOM, sum(size_of(key) + 2 for key in due) + _HEADING_ROOM)
        room = Budget(self.budget.room - size_of(heading) - _HEADING_ROOM)
        told: list[str] = []
        for key in due:
            leaves_room = not told or size_of(wholes[key]) + naming <= room.room
            if key not in endless and leaves_room and room.take(wholes[key]):
                told.append(key)
        pointers = {key: pointer_to(due[key]) for key in endless}
        rest = Budget(room.room - size_of(_TOO_LONG))
        named = rest.fill(endless, pointers.__getitem__)
        parts = [wholes[key] for key in told]
        if named:
            parts += [_TOO_LONG, *map(pointers.__getitem__, named)]
        for key in (*told, *named):
            name = checksum(key)
            conversation.lines[name] = conversation.texts[name] = version_of(due[key])
        waiting = [key for key in due if key not in told and key not in named]
        offered = {checksum(memory.key) for memory in memories}
        earlier = [name for name in conversation.owed if name not in offered]
        conversation.owed = [*map(checksum, waiting), *earlier]
        if parts:
            self.add(heading + "".join(parts))
        if waiting:
            self._name(waiting)

    def _name(self, keys: list[str]) -> None:
        room = Budget(min(_NAMING_ROOM, self.budget.room) - size_of(_FOLLOWING) - 30)
        shown = room.fill(map(visible_line, keys), lambda key: f"{key}, ")
        more = [f"{len(keys) - len(shown)} more"] if len(shown) < len(keys) else []
        self.add(f"{_FOLLOWING}{', '.join([*shown, *more])}.\n")


def _line(memory: Shown) -> str:
    return memory.line(memory.match.entry.patterns if memory.match.is_rule else "")


def version_of(memory: Shown) -> str:
    return checksum(memory.introduction, memory.body)


def pointer_to(memory: Shown) -> str:
    return f"{memory.line()}  `nxm recall {visible_line(libraries.shlex.quote(memory.key))}`\n"
