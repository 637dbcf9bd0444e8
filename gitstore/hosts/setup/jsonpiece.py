"""The piece that is a value in a JSON settings file."""

import json
from dataclasses import dataclass, field
from typing import Any

from gitstore.base.jsoncomments import uncommented

from . import jsontext
from .pieces import State, untouchable

_BLANK = -1
"""The depth of a file that was there but held no JSON."""


@dataclass(frozen=True)
class JsonValue:
    """`value` in the container at `path`: in an object under `name`, or else in an array.

    In an array, an element among `variants` is ours too, and gives way to `value`. Another
    that holds `sign` is the user's own version. So is one that holds `rival`, which does the
    same job: ours gives way to it even where both are there.
    `preamble` has the top-level members without which the host would not read the file.
    """

    file: str
    what: str
    path: tuple[str, ...]
    name: str | None
    value: Any
    sign: str = ""
    comments: bool = False
    preamble: dict[str, Any] = field(default_factory=dict)
    variants: tuple[Any, ...] = ()
    rival: str = ""

    def state(self, text: str | None) -> State:
        containers = self._containers(text)
        if len(containers) <= len(self.path):
            return "missing"
        found = containers[-1]
        if self.name is not None:
            if self.name not in found:
                return "missing"
            return "present" if found[self.name] == self.value else "custom"
        if self.rival and self.rival in json.dumps(found):
            doubled = any(ours in found for ours in (self.value, *self.variants))
            return "outdated" if doubled else "custom"
        if self.value in found:
            return "present"
        if any(variant in found for variant in self.variants):
            return "outdated"
        return "custom" if self.sign in json.dumps(found) else "missing"

    def depth(self, text: str | None) -> int:
        return _BLANK if text is not None and not text.strip() else len(self._containers(text))

    def add(self, text: str | None) -> str:
        text = text if text and text.strip() else "{}\n"
        if self.state(text) == "outdated":
            text = jsontext.delete(text, (*self.path, self._place(text)))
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
        text = jsontext.delete(text, (*self.path, self._place(text)))
        for level in range(len(self.path), max(depth - 1, 0), -1):
            if not self._containers(text)[level]:
                text = jsontext.delete(text, self.path[:level])
        bare = self._containers(text)[0] == self.preamble and uncommented(text) == text
        if bare and depth < 1:
            return "" if depth == _BLANK else None
        return text

    def _place(self, text: str) -> str | int:
        if self.name is not None:
            return self.name
        ours = (self.value, *self.variants)
        return next(at for at, value in enumerate(self._containers(text)[-1]) if value in ours)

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
