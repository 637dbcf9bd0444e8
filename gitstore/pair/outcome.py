"""How a verb ends: an exit code that agents branch on, with a result or a refusal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum

from gitstore.base.errors import Kind, NxsError
from gitstore.base.jsonform import json_form


class Exit(IntEnum):
    OK = 0
    USAGE = 1
    CHANNEL = 2
    DIALOG = 3
    NO_REPORT = 4
    STATE = 5
    PLAN = 6
    LIMIT = 7


_KINDS: dict[Exit, Kind] = {Exit.USAGE: "validation", Exit.CHANNEL: "io", Exit.NO_REPORT: "io"}


class Refusal(NxsError):
    def __init__(self, code: Exit, msg: str, kind: Kind | None = None, *, remedy: str = "") -> None:
        super().__init__(kind or _KINDS.get(code, "conflict"), msg, remedy=remedy)
        self.exit_code = int(code)


class Absent(Enum):
    """Null in JSON, where the printed word for that is not `none`."""

    MISSING = "missing"
    NO = "no"
    DASH = "-"
    UNKNOWN = "unknown"

    def __str__(self) -> str:
        return self.value

    def as_json(self) -> None:
        return None


@dataclass(frozen=True)
class Worded:
    """A value that is printed as `words`, and goes into JSON as it is."""

    words: str
    value: object

    def __str__(self) -> str:
        return self.words

    def as_json(self) -> object:
        return self.value


def alert(advice: str) -> Worded:
    """For a field that is there only when it holds."""
    return Worded(advice, True)


class Figures:
    """Named values, which are printed in a sentence that has a `{name}` for each."""

    def __init__(self, sentence: str, /, **values: object) -> None:
        self._sentence = sentence
        self._values = values

    def __str__(self) -> str:
        return self._sentence.format(**self._values)

    def as_json(self) -> object:
        return json_form(self._values)


Fields = dict[str, object]
"""Each value is printed as `str` gives it, and goes into JSON as `json_form` gives it."""


def json_of(fields: Mapping[str, object]) -> dict[str, object]:
    data = {
        re.sub("[ -]", "_", name.lower()): None if value == "" else json_form(value)
        for name, value in fields.items()
    }
    return {"data": data}


def printed(fields: Fields) -> dict[str, str | int | list[str]]:
    def words(value: object) -> str | int | list[str]:
        if isinstance(value, list):
            return [*map(str, value)]
        if value is None:
            return "none"
        return value if isinstance(value, int) else str(value)

    return {name: words(value) for name, value in fields.items()}


@dataclass(frozen=True)
class Outcome:
    """Named values in the order in which they are shown."""

    fields: Fields
    code: Exit = Exit.OK

    @property
    def printed(self) -> dict[str, str | int | list[str]]:
        return printed(self.fields)

    def after(self, earlier: Fields) -> "Outcome":
        """With what happened before a wait; `state` stays the first field."""
        state: Fields = {"state": self.fields["state"]} if "state" in self.fields else {}
        return Outcome({**state, **earlier, **self.fields}, self.code)
