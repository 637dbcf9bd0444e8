"""Adding one value to a JSON text and taking it out again, with every other byte kept. Pure.

Loading and dumping would reformat a file that its owner has laid out, and drop its comments.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitstore.base.jsonfiles import uncommented

Path = Sequence[str | int]

_GAP = re.compile(r"[\s,:]*+")


class _Child(NamedTuple):
    name: str | int
    start: int
    value: int
    end: int


def insert(text: str, path: Path, name: str | None, value: Any) -> str:
    """Append to the object (under `name`) or the array at `path`, in the text's own layout."""
    start, children, close = _container(uncommented(text), path)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    label = "" if name is None else f"{json.dumps(name)}: "
    if children and "\n" not in text[start : children[0].start]:
        return _spliced(text, children[-1].end, f", {label}{json.dumps(value)}")
    indent = _indent_at(text, children[0].start) if children else _indent_at(text, start) + unit
    lines = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", newline + indent)
    if children:
        return _spliced(text, children[-1].end, f",{lines}")
    closing = "" if "\n" in text[start:close] else newline + _indent_at(text, start)
    return _spliced(text, start + 1, lines + closing)


def delete(text: str, path: Path) -> str:
    """Take out the value at `path`: the reverse of `insert`."""
    plain = uncommented(text)
    start, children, close = _container(plain, path[:-1])
    at = max(number for number, child in enumerate(children) if child.name == path[-1])
    child = children[at]
    before, after = text[: child.start].rstrip(), text[child.end :]
    if len(children) == 1:
        if not (before[start + 1 :] + text[child.end : close]).strip():
            return text[: start + 1] + text[close:]
    elif at == len(children) - 1:
        comma = plain.index(",", children[at - 1].end)
        before = before[:comma] + before[comma + 1 :]
    else:
        comma = plain.index(",", child.end)
        after = text[child.end : comma] + text[comma + 1 :]
    if before[-1:] != uncommented(before)[-1:] and after[:1] not in "\r\n":
        before += "\n"  # A comment must not swallow what follows.
    return before + after


def _container(plain: str, path: Path) -> tuple[int, list[_Child], int]:
    """Where the container at `path` opens, what it holds, and where it closes."""
    start = _skip(plain, 0)
    for step in path:
        start = [child for child in _children(plain, start) if child.name == step][-1].value
    children = _children(plain, start)
    return start, children, _skip(plain, children[-1].end if children else start + 1)


def _children(plain: str, start: int) -> list[_Child]:
    decode = json.JSONDecoder().raw_decode
    children: list[_Child] = []
    at = _skip(plain, start + 1)
    while plain[at] not in "]}":
        name, value = decode(plain, at) if plain[start] == "{" else (len(children), at)
        value = _skip(plain, value)
        children.append(_Child(name, at, value, decode(plain, value)[1]))
        at = _skip(plain, children[-1].end)
    return children


def _skip(plain: str, at: int) -> int:
    found = _GAP.match(plain, at)
    return found.end() if found else at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _spliced(text: str, at: int, new: str) -> str:
    return text[:at] + new + text[at:]
