"""Reads the Markdown that the agents write: a title, `key: value` lines, then sections."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from gitstore.base.markdown import MarkdownLine, lines_of
from gitstore.pair.outcome import Fields, printed

_HEADER = re.compile(r"\s*(?:[-*+]\s+)?[*_`]*([A-Za-z][A-Za-z _-]*+)[*`]*\s*:(?:\*\*|__)?(.*)")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d+[.)])\s+(.*)")
_PLACEHOLDER = re.compile(r"(?<!\$)\{\{[^{}]*\}\}")
_NOTHING = {"", "none", "nothing", "n/a", "-"}
_TITLES = ("facts", "facts worth keeping", "worth keeping", "remember", "facts to keep")
_KEYED = re.compile(r"[*`]*([a-z0-9][a-z0-9._/-]{0,79})[*`]*:[*]*\s+(\S.*)")
_LONGEST_INTRODUCTION = 200


@dataclass(frozen=True)
class Paper:
    """Names are lower case, and the first of a name wins. Fenced code is only ever text."""

    headers: Mapping[str, str]
    sections: Mapping[str, str]
    placeholders: tuple[tuple[int, str], ...] = ()

    def value(self, key: str) -> str:
        """A header's value without the quotes around it; empty where it is absent or `none`."""
        value = self.headers.get(key, "")
        if len(value) > 1 and value[0] == value[-1] and value[0] in "`\"'":
            value = value[1:-1]
        return "" if is_nothing(value) else value

    def word(self, key: str, *, exact: bool = False) -> str:
        """The first word of a header, so that `Status: **Done** (see below)` reads `done`."""
        words = self.value(key).split()
        word = words[0].strip("*_`\"'.,;") if words else ""
        return word if exact else word.lower()

    def section(self, name: str) -> str:
        return self.sections.get(name, "")

    def items(self, name: str) -> list[str]:
        """The entries of a section, each on one line. Prose counts as an entry, `none` not."""
        entries: list[list[str]] = []
        depth = None
        for line in read_lines(self.section(name)):
            bullet = _BULLET.fullmatch(line.text) if line.role == "text" else None
            text = line.text.strip()
            if bullet and (depth is None or len(bullet[1]) <= depth):
                depth = len(bullet[1])
                entries.append([bullet[2].strip()])
            elif text and entries:
                entries[-1].append(text)
            elif text:
                entries.append([text])
        return [entry for entry in map(" ".join, entries) if not is_nothing(entry)]


def is_nothing(text: str) -> bool:
    return text.strip(" \t*_`().").lower() in _NOTHING and text.strip("` ") not in ("*", "**", ".")


def read_lines(text: str) -> tuple[MarkdownLine, ...]:
    return lines_of(text.removeprefix("\ufeff"), flat=True)


def heading_of(line: MarkdownLine) -> tuple[int, str]:
    """Its level and its name in lower case; 0 for any other line."""
    if line.level and line.title and not line.text.startswith(("    ", "\t")):
        return line.level, _name(line.title)
    return 0, ""


def parse(text: str) -> Paper:
    headers: dict[str, str] = {}
    sections: dict[str, list[str]] = {}
    placeholders: list[tuple[int, str]] = []
    body: list[str] | None = None
    titled = False
    for line in read_lines(text):
        if line.role == "text":
            prose = re.sub(r"`[^`]*`", "", line.text)
            placeholders += [(line.number, found) for found in _PLACEHOLDER.findall(prose)]
        level, name = heading_of(line)
        if level and not titled and not headers:
            titled = True
        elif level and (level <= 2 or body is None):
            body = []
            sections.setdefault(name, body)
        elif body is not None:
            body.append(line.text)
        elif line.role == "text" and (header := _HEADER.fullmatch(line.text)):
            headers.setdefault(_name(header[1]).replace("-", " "), header[2].strip())
    joined = {name: "\n".join(lines).strip("\n") for name, lines in sections.items()}
    return Paper(headers, joined, tuple(placeholders))


def _name(text: str) -> str:
    return " ".join(text.replace("_", " ").strip(" \t#*:").lower().split())


def one_line(text: str) -> str:
    """`text` with line breaks and other control characters written as escapes."""
    unsafe = "[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], text)


def field_lines(fields: Fields) -> list[str]:
    """`name: value` lines, one for each item of a list."""
    return [
        f"{name}: {one_line(str(item))}"
        for name, value in printed(fields).items()
        for item in ((value or ["none"]) if isinstance(value, list) else [value])
    ]


def with_header(text: str, key: str, value: str) -> str:
    """`text` with the header that `parse` reads for `key` set to `value`."""
    read = list(read_lines(text))
    lines = [line.text for line in read]
    after = 0
    for line in read:
        if heading_of(line)[0]:
            if after:
                break
            after = line.number  # The title.
        elif line.role == "text" and (header := _HEADER.fullmatch(line.text)):
            if _name(header[1]) == key:
                lines[line.number - 1] = f"{key}: {value}"
                return "\n".join(lines)
            after = line.number
    lines.insert(after, f"{key}: {value}")
    return "\n".join(lines)


def with_section(text: str, title: str, body: str) -> str:
    """`text` with `body` in place of that section's. A section that is missing is appended."""
    lines: list[str] = []
    inside = placed = False
    for line in read_lines(text):
        level, name = heading_of(line)
        if 0 < level <= 2:
            inside = name == _name(title)
            if inside and not placed:
                lines += [line.text, "", body, ""]
                placed = True
        if not inside:
            lines.append(line.text)
    if not placed:
        lines = ["\n".join(lines).rstrip("\n"), "", f"## {title}", "", body, ""]
    return "\n".join(lines)


@dataclass(frozen=True)
class Fact:
    """Without a key, its text names it."""

    key: str | None
    text: str

    @property
    def introduction(self) -> str:
        """The first sentence, as far as it fits."""
        sentence = re.split(r"(?<=[.!?]) (?=[A-Z])", " ".join(self.text.split()), maxsplit=1)[0]
        if len(sentence) <= _LONGEST_INTRODUCTION:
            return sentence
        return sentence[: _LONGEST_INTRODUCTION - 1].rsplit(" ", 1)[0] + "…"


def entries(document: Paper) -> list[str]:
    return [entry for title in _TITLES for entry in document.items(title)]


def facts(document: Paper) -> list[Fact]:
    """Each entry is `KEY: TEXT` or only a text."""
    found = []
    for entry in entries(document):
        keyed = _KEYED.fullmatch(entry)
        found.append(Fact(keyed[1], keyed[2]) if keyed else Fact(None, entry))
    return found
