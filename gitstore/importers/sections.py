"""Splitting a Markdown file at its headings. Pure, and linear in the file's length."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from .managed_blocks import spans

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t](.*))?")
_UNDERLINE = re.compile(r" {0,3}(={3,}+|-{3,}+)")
_FENCE = re.compile(r"([ \t]*+(?:[-*+] ++|\d++[.)] ++)?)(`{3,}+(?![^`]*+`)|~{3,}+)")


class _Heading(NamedTuple):
    level: int
    title: str


class Part(NamedTuple):
    """Parts cover their file without a gap. A managed one is some tool's marked block."""

    kind: Literal["section", "managed", "other"]
    line: int
    heading: str
    raw: str
    whole: bool = False
    """It is the text of a file that has no headings to split at."""

    @property
    def body(self) -> str:
        """The text as a memory holds it: with its heading, and with LF line ends."""
        return re.sub("\r\n?", "\n", self.raw).strip()

    @property
    def content(self) -> str:
        """What it says besides its heading. A comment or a rule alone says nothing."""
        text = re.sub(r"\A(#{1,6}(?:[ \t].*)?|.*\n *[-=]{3,} *)(?=\n|\Z)", "", self.body).strip()
        return "" if re.fullmatch(r"(?:<!--[^<>]*+>|-{3,}+|\s++)*+", text) else text


def split(text: str) -> list[Part]:
    lines = _LINE.findall(text)
    starts = {part.line - 1: part for part in _starts(lines)}
    edges = [*starts, len(lines)]
    parts = (
        part._replace(raw="".join(lines[start:end]))
        for (start, part), end in zip(starts.items(), edges[1:], strict=True)
    )
    return [_titles_apart(part) for part in parts if part.raw]


def _titles_apart(part: Part) -> Part:
    """A top-level heading with nothing under it is no section."""
    is_bare = part.kind == "section" and not part.body.startswith("##") and not part.content
    return part._replace(kind="other") if is_bare else part


def without(text: str, bodies: Iterable[str]) -> tuple[str, int]:
    """The file without one section for each of `bodies`, and how many it had."""
    waiting = Counter(bodies)
    parts, kept = split(text), []
    for part in parts:
        if part.kind == "section" and waiting[part.body]:
            waiting[part.body] -= 1
        else:
            kept.append(part.raw)
    return "".join(kept), len(parts) - len(kept)


def _starts(lines: list[str]) -> Iterator[Part]:
    """Where each part starts. Of two on one line, the later counts."""
    bare = [line.rstrip() for line in lines]
    first = 0
    if bare[:1] == ["---"] and "---" in bare[1:] and re.match(r"[\w-]++:", bare[1]):
        first = bare.index("---", 1) + 1
    prose = dict(_prose(bare, first))
    headings = {n: found for n in prose if (found := _heading(bare, prose, n))}
    blocks, resume = {}, 0
    marked = spans(prose, headings.keys())
    for number in prose:
        if number >= resume and number in marked:
            end, is_managed = marked[number]
            resume = end + 1
            if is_managed:
                blocks[number] = resume
        if number < resume:
            headings.pop(number, None)
    level, title = _layout(headings)
    loose = Part("other" if level else "section", 0, "", "", whole=not level)
    yield Part("other", 1, "", "")
    yield loose._replace(line=first + 1)
    deepest = 6
    for number in sorted({*blocks, *headings}):
        if number in blocks:
            yield Part("managed", number + 1, "", "")
            yield loose._replace(line=blocks[number] + 1)
            deepest = 6
        elif number == title:
            yield loose._replace(line=number + 1, heading=headings[number].title)
        elif headings[number].level <= deepest:
            yield Part("section", number + 1, headings[number].title, "")
            deepest = max(level, headings[number].level)


def _layout(headings: dict[int, _Heading]) -> tuple[int, int | None]:
    """The level to split at, or 0 for none; and the line of the file's title, if it has one."""
    levels = Counter(heading.level for heading in headings.values())
    first = next(iter(headings), None)
    has_title = first is not None and headings[first].level == 1 and levels[1] == 1
    if has_title:
        del levels[1]
    return 2 if 2 in levels else min(levels, default=0), first if has_title else None


def _heading(bare: list[str], prose: dict[int, str], number: int) -> _Heading | None:
    line = prose[number]
    if found := _HEADING.fullmatch(line):
        return _Heading(len(found[1]), re.sub(r"(^| )#++$", "", found[2] or "").strip())
    if (
        re.match(r" {0,3}(?!\d++[.)] )\w", line)
        and (number == 0 or not bare[number - 1])
        and (found := _UNDERLINE.fullmatch(prose.get(number + 1, "")))
    ):
        return _Heading(2 if "-" in found[1] else 1, line.strip())
    return None


def _prose(bare: list[str], first: int) -> Iterator[tuple[int, str]]:
    """The lines from `first` on that are outside code fences and HTML comments."""
    fence, margin, in_comment = "", 0, False
    for number, line in enumerate(bare[first:], first):
        text = line.lstrip()
        if fence:
            if (
                text.startswith(fence)
                and not text.strip(fence[0])
                and len(line) - len(text) <= margin
            ):
                fence = ""
        elif in_comment:
            in_comment = "-->" not in line
        elif found := _FENCE.match(line):
            fence, margin = found[2], len(found[1]) + 3
        else:
            in_comment = text.startswith("<!--") and "-->" not in text
            yield number, line
