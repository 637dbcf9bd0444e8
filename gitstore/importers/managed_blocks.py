"""The marks between which tools keep their own text in an instruction file. Pure, and linear."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

_COMMENT = re.compile(
    r"<!--(.{0,300})-->|\{?/\*(.{0,300})\*/\}?|\[(?://|comment)\]: (?:#|<>) (.{0,300})"
)
# Prose and headings start so too, which is why only capitals and arrows count here.
_BANNER = re.compile(r"(?:#++|//|;|%%|={2,}+|-{2,}+|(?=>>>|<<<))(.{0,300})")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,80})(?:\s[^<>]{0,300})?(?<!/)>")
_BEGIN = re.compile(r"(?i)(?<![a-z])(?:begin|start)(?![a-z])|>>>")
_END = re.compile(r"(?i)(?<![a-z])end(?![a-z])|<<<|^\s*+/")
_LOUD = re.compile(r"(?<![A-Za-z])(?:BEGIN|START|END)(?![A-Za-z])|>>>|<<<")
_FILLER = {"begin", "start", "end", "of"}
# People write these themselves, and they stay in the section around them.
_OWN_TAGS = re.compile(
    r"details|summary|div|p|table|thead|tbody|tr|td|ul|ol|li|pre|blockquote|center|picture|a"
    r"|.*(example|snippet).*"
)
_FOR_LINTERS = ("prettier", "markdownlint", "cspell", "vale", "todo")


class Span(NamedTuple):
    end: int
    is_managed: bool
    """Otherwise the author wrote it, and it only must not be cut apart."""


def spans(prose: dict[int, str], headings: Collection[int]) -> dict[int, Span]:
    """By the line of its first mark, each stretch between two marks that belong together."""
    ordered = sorted(headings)

    def has_heading(start: int, end: int) -> bool:
        return bisect_right(ordered, start) < bisect_left(ordered, end)

    found = {start: Span(end, True) for start, end in _repeated(prose) if has_heading(start, end)}
    found |= {start: Span(end, True) for start, end in _named(prose)}
    tagged = [*_tagged(prose)]
    uses = Counter(name for name, _, _ in tagged)
    for name, start, end in tagged:
        # A tool writes its block once, and under a name of several words.
        is_a_tools = has_heading(start, end) or (uses[name] == 1 and not name.isalnum())
        found[start] = Span(end, is_a_tools and not _OWN_TAGS.fullmatch(name))
    return found


def _comment(line: str) -> str | None:
    found = _COMMENT.fullmatch(line.strip())
    return "".join(found.groups("")) if found else None


def _banner(line: str) -> str:
    found = _BANNER.fullmatch(line.strip())
    return found[1] if found and _LOUD.search(found[1]) else ""


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[^\W_]++", text.lower()) if word not in _FILLER)


def _named(prose: dict[int, str]) -> Iterator[tuple[int, int]]:
    """An end mark closes a mark that starts with the same words, or else the last begin comment."""
    begun: dict[tuple[str, ...], list[int]] = defaultdict(list)
    plain: dict[tuple[str, ...], list[int]] = defaultdict(list)
    closed = set()

    def unclosed(numbers: list[int]) -> int | None:
        while numbers and numbers[-1] in closed:
            numbers.pop()
        return numbers[-1] if numbers else None

    for number, line in prose.items():
        comment = _comment(line)
        text = _banner(line) if comment is None else comment
        if not text:
            continue
        words = _words(text)
        names = [words[:length] for length in (2, 1) if len(words) >= length]
        if _BEGIN.search(text) and not text.lstrip().startswith("/"):
            for name in names if comment is None else [*names, ()]:
                begun[name].append(number)
        elif _END.search(text):
            places = [marks[name] for name in names for marks in (begun, plain)]
            if comment is not None:
                places.append(begun[()])
            start = next((n for n in map(unclosed, places) if n is not None), None)
            if start is not None:
                closed.add(start)
                yield start, number
        else:
            for name in names:
                if unclosed(plain[name]) is None:  # Later ones are notes inside the block.
                    plain[name].append(number)


def _repeated(prose: dict[int, str]) -> Iterator[tuple[int, int]]:
    """Some tools put the same one-word comment on both sides."""
    lines: dict[str, list[int]] = defaultdict(list)
    for number, line in prose.items():
        text = (_comment(line) or "").strip().lower()
        if len(text.split()) == 1 and not text.startswith(_FOR_LINTERS):
            lines[text].append(number)
    for text, numbers in lines.items():
        if len(numbers) == 2 and not _BEGIN.search(text) and not _END.search(text):
            yield numbers[0], numbers[1]


def _tagged(prose: dict[int, str]) -> Iterator[tuple[str, int, int]]:
    opened: dict[str, list[int]] = defaultdict(list)
    for number, line in prose.items():
        if found := _TAG.fullmatch(line.strip()):
            name = found[2].lower()
            if not found[1]:
                opened[name].append(number)
            elif opened[name]:
                yield name, opened[name].pop(), number
