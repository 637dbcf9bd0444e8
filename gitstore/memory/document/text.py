"""The text of NEXUS_MEMORY.md: rendering it, and reading it back. All pure."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitstore.base.text import fenced
from gitstore.memory.lines import INDEX_PATTERN, NO_INTRODUCTION, index_line

from . import FIRST_LINE
from .fences import FENCE_INFO, breaks_out

_HEAD = f"""{FIRST_LINE}
# Project memory

> **This file is generated.** It mirrors the memories that this repository keeps in git, for \
readers who do not have nxs. Use `nxm remember` or `nxm forget` to change one: the next write \
replaces whatever is typed here, and `nxm doc --check` tells when the two differ.

> **Agents: do not read this file from top to bottom.** `nxs prime` hands you the index when a \
session starts, and `nxm index` has any lines that did not fit. When a line matters to your task, \
fetch that one memory with `nxm recall <key>`, or look up its heading under "Full text".

"""
RULE = "\n\n---\n\n"
_LAST_RULE = RULE.rstrip()
_HEADING = r"(?m)^### `([^`\s]+)`[ \t]*$"
_WRAPPER = f"(`{{3,}}){FENCE_INFO}\n"


class Passage(NamedTuple):
    key: str
    introduction: str | None
    body: str


class Parsed(NamedTuple):
    entries: list[Passage]
    unmatched: list[str]
    """Lines of the index that name no entry, and text before the first entry."""
    well_formed: bool
    """The index and the entries agree. The notices may be another tool's."""


def render(entries: Iterable[Passage]) -> str:
    rows = [pieces(entry) for entry in entries]
    return b"".join(assemble(len(rows), rows)).decode()


def pieces(entry: Passage) -> tuple[bytes, bytes]:
    """An entry's index line and its full text. The cache keeps both, so a write only joins them."""
    key, introduction, body = entry
    text = f"### `{key}`\n\n{fenced(body, FENCE_INFO) if breaks_out(body) else body}"
    return index_line(key, introduction).encode(), text.encode()


def assemble(count: int, runs: Sequence[tuple[bytes, bytes]]) -> list[bytes]:
    """The document in parts. A run has index lines, and their texts with `RULE`s between."""
    head = f"{_HEAD}## Index ({count})\n\n".encode()
    if not count:
        return [head, b"## Full text\n"]
    lines, texts = zip(*runs, strict=True)
    ruled = [part for text in texts for part in (RULE.encode(), text)][1:]
    # Editors add and strip blank lines at a file's end, so a rule marks where such a body stops.
    needs_rule = texts[-1].decode()[-1].isspace() or texts[-1].endswith(_LAST_RULE.encode())
    end = f"{_LAST_RULE}\n".encode() if needs_rule else b"\n"
    return [head, *lines, b"\n## Full text\n\n", *ruled, end]


def with_lf(text: str) -> str:
    """Undo a conversion of line ends. The first line tells: a body may hold CR of its own."""
    for end in ("\r\n", "\r"):
        if text.startswith(FIRST_LINE + end):
            return text.replace(end, "\n")
    return text


def is_reformatted(text: str) -> bool:
    """Prettier and its kind put a blank line after the first. They may have changed any text."""
    return with_lf(text[:200]).startswith(f"{FIRST_LINE}\n\n")


def conflict_line(text: str) -> int | None:
    """The line of a merge conflict that git left in the index, where no body can stand."""
    index = text.partition("\n## Full text")[0]
    at = index.find("\n<<<<<<< ")
    return None if at < 0 else index.count("\n", 0, at) + 2


def parse(text: str) -> Parsed | None:
    """None unless `text` is a generated document. Takes time in proportion to its length."""
    text = with_lf(text)
    start = re.search(r"(?m)^## Index \(([0-9]{1,9})\)[ \t]*$", text)
    if not text.startswith(FIRST_LINE) or not start:
        return None
    end = re.compile(r"(?m)^## Full text[ \t]*$").search(text, start.end())
    if not end:
        return None
    index, unmatched = [], []
    for line in filter(str.strip, text[start.end() : end.start()].split("\n")):
        if found := re.fullmatch(INDEX_PATTERN, line):
            index.append((found[1], found[2].strip()))
        else:
            unmatched.append(line)
    lines: defaultdict[str, deque[str]] = defaultdict(deque)
    for key, introduction in index:
        lines[key].append(introduction)
    before, texts = _texts(text[end.end() :], Counter(key for key, _ in index))
    entries = []
    for key, body in texts:
        line = lines[key].popleft() if lines[key] else NO_INTRODUCTION
        entries.append(Passage(key, None if line == NO_INTRODUCTION else line, body))
    unmatched += [index_line(key, line).rstrip() for key in lines for line in lines[key]]
    if before.strip():
        unmatched.append(before.strip())
    agree = [key for key, _ in index] == [entry.key for entry in entries]
    return Parsed(entries, unmatched, agree and not unmatched and int(start[1]) == len(index))


def _texts(text: str, expected: Counter[str]) -> tuple[str, list[tuple[str, str]]]:
    """What stands before the first entry, and each entry's key and body."""
    heading = re.search(_HEADING, text)
    before = text[: heading.start()] if heading else text
    texts = []
    unclosed = False
    while heading:
        key = heading[1]
        expected[key] -= 1
        start = heading.end() + (2 if text.startswith("\n\n", heading.end()) else 1)
        inner, scan = None, start
        if not unclosed and (wrapper := re.compile(_WRAPPER).match(text, start)):
            close = text.find(f"\n{wrapper[1]}\n", wrapper.end())
            unclosed = close < 0  # Searching to the end for each entry would be quadratic.
            if not unclosed:
                inner, scan = text[wrapper.end() : close], close + 1 + len(wrapper[1])
        heading = _next_entry(text, scan, expected)
        rest = text[scan : heading.start()] if heading else text[scan:]
        rest = _without_rule(rest) if heading else rest.rstrip().removesuffix(_LAST_RULE)
        texts.append((key, rest if inner is None else inner + rest))
    return before, texts


def _next_entry(text: str, start: int, expected: Counter[str]) -> re.Match[str] | None:
    """Other tools leave bodies unwrapped, so a heading counts only after a rule, and one that
    the index does not name only outside a code fence."""
    fences = 0
    for heading in re.compile(_HEADING).finditer(text, start):
        between = text[start : heading.start()]
        start = heading.start()
        fences += between.count("\n```") + between.startswith("```")
        if between.rstrip().endswith("\n---") and (expected[heading[1]] > 0 or fences % 2 == 0):
            return heading
    return None


def _without_rule(text: str) -> str:
    if text.endswith(RULE):
        return text.removesuffix(RULE)
    return text.rstrip().removesuffix("---").rstrip()
