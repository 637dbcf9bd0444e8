"""The pieces that set-up puts into files. Each is a pure pair of edits that undo each other.

A text of None is a file that does not exist. `depth` says how much of a piece's surroundings
the user had before it came: 0 no file, 1 the file, and one more for each JSON container.
Removal clears away only what lies deeper.
"""

import re
import tomllib
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from gitstore.base.errors import NxsError
from gitstore.base.text import wording

State = Literal["present", "missing", "outdated", "custom"]
"""`custom`: the user has a version of their own, which set-up neither changes nor removes."""


class Piece(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def what(self) -> str: ...
    def state(self, text: str | None) -> State: ...
    def depth(self, text: str | None) -> int: ...
    def add(self, text: str | None) -> str: ...
    def remove(self, text: str, depth: int) -> str | None: ...


def untouchable(file: str, problem: str) -> NxsError:
    return NxsError(
        "validation", f"{file} {problem}", remedy="nothing was changed. Correct it and try again"
    )


@dataclass(frozen=True)
class _Text:
    file: str
    what: str
    content: str

    def depth(self, text: str | None) -> int:
        return int(text is not None)

    def _appended(self, text: str | None) -> str:
        """After a blank line. A file without a final newline stays without one."""
        if not text:
            return self.content + "\n"
        added = f"\n{self.content}\n" if text.endswith("\n") else f"\n\n{self.content}"
        return text + _in_line_ends_of(text, added)

    def _cut(self, text: str, start: int, end: int, depth: int) -> str | None:
        before, after = text[:start], text[end:]
        if not after:
            before = re.sub(r"(\r?\n){1,2}\Z", "", before)
        else:
            before = re.sub(r"(?<=\n)\r?\n\Z", "", before) if _ends_paragraph(after) else before
            after = re.sub(r"\A\r?\n", "", after)
        return before + after or ("" if depth else None)


@dataclass(frozen=True)
class Script(_Text):
    """A whole file. One that starts with the mark is replaced, unless it `keeps_edits`."""

    keeps_edits: bool = False

    MARK = "# Written by `nxs setup`."

    def state(self, text: str | None) -> State:
        if text is None:
            return "missing"
        text = text.replace("\r\n", "\n")
        if text == self.content:
            return "present"
        return "outdated" if text.startswith(self.MARK) and not self.keeps_edits else "custom"

    def add(self, text: str | None) -> str:
        return self.content

    def remove(self, text: str, depth: int) -> str | None:
        return None


class Block(_Text):
    """Markdown between a begin and an end mark."""

    BEGIN = "<!-- nxs:begin (written by `nxs setup`; changes up to nxs:end are replaced) -->"
    END = "<!-- nxs:end -->"

    def state(self, text: str | None) -> State:
        if text is None or (span := self._span(text)) is None:
            return "missing"
        # A formatter may have rewrapped it.
        return "present" if wording(text[slice(*span)]) == wording(self.content) else "outdated"

    def add(self, text: str | None) -> str:
        if text is None or (span := self._span(text)) is None:
            return self._appended(text)
        return text[: span[0]] + _in_line_ends_of(text, self.content) + text[span[1] :]

    def remove(self, text: str, depth: int) -> str | None:
        span = self._span(text)
        return self._cut(text, *span, depth) if span else text

    def _span(self, text: str) -> tuple[int, int] | None:
        marks = list(re.finditer(r"(?m)^<!-- nxs:(begin|end)\b[^\r\n]*-->", text))
        if not marks:
            return None
        if [mark[1] for mark in marks] != ["begin", "end"]:
            raise untouchable(self.file, "does not have one nxs:begin and then one nxs:end mark")
        return marks[0].start(), marks[1].end()


class TomlServer(_Text):
    """The table `[mcp_servers.nxs]`. It has no end mark, since hosts add tables of their own."""

    def state(self, text: str | None) -> State:
        servers = self._parsed(text or "").get("mcp_servers", {})
        if not isinstance(servers, dict):
            raise untouchable(self.file, "has an mcp_servers that is not a table")
        if text is None or "nxs" not in servers:
            return "missing"
        ours = servers["nxs"] == self._parsed(self.content)["mcp_servers"]["nxs"]
        return "present" if ours and _in_line_ends_of(text, self.content) in text else "custom"

    def add(self, text: str | None) -> str:
        new = self._appended(text)
        self._parsed(new, "would not be valid TOML with the server added")
        return new

    def remove(self, text: str, depth: int) -> str | None:
        content = _in_line_ends_of(text, self.content)
        start = text.index(content)
        return self._cut(text, start, start + len(content), depth)

    def _parsed(self, text: str, problem: str = "is not valid TOML") -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise untouchable(self.file, f"{problem} ({error})") from None


def _in_line_ends_of(text: str, new: str) -> str:
    return new.replace("\n", "\r\n") if "\r\n" in text else new


def _ends_paragraph(after: str) -> bool:
    return bool(re.match(r"\r?\n(\r?\n|\Z)", after))
