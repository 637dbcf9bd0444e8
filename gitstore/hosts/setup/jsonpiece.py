"""The piece that is a value in a JSON settings file."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from gitstore.base.jsonfiles import uncommented

from . import jsontext
from .pieces import State, untouchable

_BLANK = -1
"""The depth of a file that was there but held no JSON."""


@dataclass(frozen=True)
class JsonValue:
    """`value` in the container at `path`: in an object under `name`, or else in an array.

    In an array, an element is ours if it differs from `value`, or from an `earlier` one, only in
    a command that matches `mark`.
    Another that holds one of `signs` is the user's own version. So is one that holds
    `rival`, which does the same job: ours gives way to it even where both are there.
    `preamble` has the top-level members without which the host would not read the file.
    """

    file: str
    what: str
    path: tuple[str, ...]
    name: str | None
    value: Any
    mark: str = ""
    earlier: tuple[Any, ...] = ()
    signs: tuple[str, ...] = ()
    rival: str = ""
    comments: bool = False
    preamble: dict[str, Any] = field(default_factory=dict)

    def state(self, text: str | None) -> State:
        containers = self._containers(text)
        if len(containers) <= len(self.path):
            return "missing"
        found = containers[-1]
        if self.name is not None:
            if self.name not in found:
                return "missing"
            return "present" if found[self.name] == self.value else "custom"
        ours, held = [*filter(self._is_ours, found)], json.dumps(found)
        if self.rival and self.rival in held:
            return "outdated" if ours else "custom"
        if ours:
            return "present" if ours == [self.value] else "outdated"
        return "custom" if any(sign in held for sign in self.signs) else "missing"

    def depth(self, text: str | None) -> int:
        return _BLANK if text is not None and not text.strip() else len(self._containers(text))

    def add(self, text: str | None) -> str:
        text = text if text and text.strip() else "{}\n"
        if self.state(text) == "outdated":
            text = self._without_ours(text)
            if self.rival and self.rival in json.dumps(self._containers(text)[-1]):
                return text
        containers = self._containers(text)
        for name in self.preamble.keys() - containers[0]:
            text = jsontext.insert(text, (), name, self.preamble[name])
        reached = len(containers) - 1
        name, value = self.name, self.value
        for step in reversed(self.path[reached:]):
            name, value = step, [value] if name is None else {name: value}
        return jsontext.insert(text, self.path[:reached], name, value)

    def remove(self, text: str, depth: int) -> str | None:
        text = self._without_ours(text)
        for level in range(len(self.path), max(depth - 1, 0), -1):
            if not self._containers(text)[level]:
                text = jsontext.delete(text, self.path[:level])
        bare = self._containers(text)[0] == self.preamble and uncommented(text) == text
        if bare and depth < 1:
            return "" if depth == _BLANK else None
        return text

    def _without_ours(self, text: str) -> str:
        if self.name is not None:
            return jsontext.delete(text, (*self.path, self.name))
        for at, element in reversed([*enumerate(self._containers(text)[-1])]):
            if self._is_ours(element):
                text = jsontext.delete(text, (*self.path, at))
        return text

    def _is_ours(self, element: object) -> bool:
        def without_our_command(fields: dict[str, Any]) -> dict[str, Any]:
            if re.fullmatch(self.mark, str(fields.get("command"))):
                return {**fields, "command": None}
            return fields

        theirs, *ours = (
            json.loads(json.dumps(each), object_hook=without_our_command)
            for each in (element, self.value, *self.earlier)
        )
        return theirs in ours

    def _containers(self, text: str | None) -> list[Any]:
        """The top-level object and those on the path, as far as they exist."""
        if not text or not text.strip():
            return []
        try:
            found: list[Any] = [json.loads(uncommented(text) if self.comments else text)]
        except (ValueError, RecursionError) as error:
            raise untouchable(self.file, f"is not valid JSON ({error})") from None
        for level in range(len(self.path) + 1):
            is_array = level == len(self.path) and self.name is None
            kind: type = list if is_array else dict
            if type(found[-1]) is not kind:
                place = ".".join(self.path[:level]) or "its top level"
                raise untouchable(
                    self.file, f"has no {'array' if is_array else 'object'} at {place}"
                )
            container: dict[str, Any] = found[level]
            if level == len(self.path) or self.path[level] not in container:
                break
            found.append(container[self.path[level]])
        return found


@dataclass(frozen=True)
class JsonTexts:
    """Several strings in the array at `path`, beside the user's own."""

    file: str
    what: str
    path: tuple[str, ...]
    texts: tuple[str, ...]

    def state(self, text: str | None) -> State:
        states = {part.state(text) for part in self._parts()}
        return states.pop() if len(states) == 1 else "outdated"

    def depth(self, text: str | None) -> int:
        return self._parts()[0].depth(text)

    def add(self, text: str | None) -> str:
        for part in self._parts():
            text = text if part.state(text) == "present" else part.add(text)
        return text or ""

    def remove(self, text: str, depth: int) -> str | None:
        left: str | None = text
        for part in reversed(self._parts()):
            left = part.remove(left, depth) if left and part.state(left) != "missing" else left
        return left

    def _parts(self) -> list[JsonValue]:
        return [JsonValue(self.file, self.what, self.path, None, text) for text in self.texts]
