"""Splitting a Markdown file at its headings. Pure."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from gitstore.base.markdown import MarkdownLine, lines_of

from .managed_blocks import spans

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++")
_UNDERLINE = re.compile(r" {0,3}(={3,}+|-{3,}+)")


class Stretch(NamedTuple):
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


def split(text: str) -> list[Stretch]:
    lines = _LINE.findall(text)
    starts = {part.line - 1: part for part in _starts(lines)}
    edges = [*starts, len(lines)]
    parts = (
        part._replace(raw="".join(lines[start:end]))
        for (start, part), end in zip(starts.items(), edges[1:], strict=True)
    )
    return [_titles_apart(part) for part in parts if part.raw]


def _titles_apart(part: Stretch) -> Stretch:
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


def _starts(lines: list[str]) -> Iterator[Stretch]:
    """Where each part starts. Of two on one line, the later counts."""
    bare = [line.rstrip() for line in lines]
    first = 0
    if bare[:1] == ["---"] and "---" in bare[1:] and re.match(r"[\w-]++:", bare[1]):
        first = bare.index("---", 1) + 1
    read = lines_of("\n".join([""] * first + bare[first:]))
    prose = {n: line.text for n, line in enumerate(read) if n >= first and line.role == "text"}
    headings = {n: read[n] for n in prose if read[n].level and _is_meant(bare, n)}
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
    loose = Stretch("other" if level else "section", 0, "", "", whole=not level)
    yield Stretch("other", 1, "", "")
    yield loose._replace(line=first + 1)
    deepest = 6
    for number in sorted({*blocks, *headings}):
        if number in blocks:
            yield Stretch("managed", number + 1, "", "")
            yield loose._replace(line=blocks[number] + 1)
            deepest = 6
        elif number == title:
            yield loose._replace(line=number + 1, heading=headings[number].title)
        elif headings[number].level <= deepest:
            yield Stretch("section", number + 1, headings[number].title, "")
            deepest = max(level, headings[number].level)


def _layout(headings: dict[int, MarkdownLine]) -> tuple[int, int | None]:
    """The level to split at, or 0 for none; and the line of the file's title, if it has one."""
    levels = Counter(heading.level for heading in headings.values())
    first = next(iter(headings), None)
    has_title = first is not None and headings[first].level == 1 and levels[1] == 1
    if has_title:
        del levels[1]
    return 2 if 2 in levels else min(levels, default=0), first if has_title else None


def _is_meant(bare: list[str], number: int) -> bool:
    """An underlined heading counts only as one line apart, since a rule may follow any prose."""
    if bare[number].lstrip().startswith("#"):
        return True
    apart = number == 0 or not bare[number - 1]
    return apart and bool(
        re.match(r" *\w", bare[number]) and _UNDERLINE.fullmatch(bare[number + 1])
    )
