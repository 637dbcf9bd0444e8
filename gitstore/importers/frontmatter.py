"""The `---` block that opens a memory or rule file. Pure.

It is read line by line, not as YAML: most real ones are not valid YAML, and a YAML parser
would cut a description at ` #`.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitstore.base.globs import CURLY_QUOTES

_FIELD = re.compile(r"""["']?([A-Za-z_][\w-]*)["']?[ \t]*:(?!//)(.*)""")
_BLOCK_SCALAR = re.compile(r"[>|][-+1-9]{0,2}([ \t]+#.*)?")
_DOUBLE_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"(?:[ \t]+#.*)?')
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*+)'(?:[ \t]+#.*)?")
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|\S|\s++(?!#))*+")
# A comma between quotes or braces belongs to its item.
_ITEM = re.compile(rf"(?:{_QUOTED}|\{{[^{{}}]*+\}}|[^,])++")


class Page(NamedTuple):
    fields: dict[str, list[str]]
    """Each top-level field's trimmed lines, under its name in lower case."""
    body: str
    problems: tuple[str, ...] = ()

    def text(self, name: str) -> str:
        """A field as one line; empty where there is none."""
        first, *rest = self.fields.get(name, [""])
        if _BLOCK_SCALAR.fullmatch(first):
            return " ".join(rest)
        return _unquoted(" ".join([first, *rest]).strip())

    def word(self, name: str) -> str:
        """A field that names one of a few choices, as nothing but its letters in lower case."""
        return re.sub("[^a-z]", "", self.text(name).partition("#")[0].lower())

    def listed(self, name: str) -> list[str]:
        """A list's items: inline, in a block or between commas, with any quotes and comments."""
        lines = (_uncommented(line) for line in self.fields.get(name, []))
        bare = (re.sub(r"^-(\s++|$)", "", line) for line in lines)
        text = ",".join(line for line in bare if not _BLOCK_SCALAR.fullmatch(line)).strip(",")
        return [*_items(text)]


def parse(text: str) -> Page:
    """Split a file with LF line ends. Without a block of fields, all of it is the body."""
    text = trimmed(text)
    lines = text.split("\n")
    head = next((line for line in lines[1:] if line.strip() and not _is_comment(line)), "")
    if lines[0].strip() != "---" or not (_FIELD.match(head.strip()) or head.strip() == "---"):
        return Page({}, text)
    margin = _indent(head)
    fields: dict[str, list[str]] = {}
    problems: list[str] = []
    value: list[str] = []
    for number, line in enumerate(lines[1:], 1):
        outer = _indent(line) <= margin
        if outer and line.strip() in ("---", "..."):
            return Page(fields, trimmed("\n".join(lines[number + 1 :])), tuple(problems))
        if outer and (found := _FIELD.match(line.strip())):
            value = [found[2].strip()]
            if fields.setdefault(found[1].lower(), value) is not value:
                problems.append(f"its front matter has '{found[1]}' twice; the first is taken")
        elif line.strip() and not (_is_comment(line) and (outer or not value)):
            value.append(line.strip())
    return Page({}, text, ("its front matter has no closing '---', so it is kept as text",))


def trimmed(text: str) -> str:
    """Without blank lines around it. The first line keeps its indentation."""
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :].rstrip()


def _items(text: str, depth: int = 0) -> Iterator[str]:
    """Between quotes there may be a list again. Quotes that YAML does not know are dropped."""
    text = text.strip(CURLY_QUOTES)
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    for found in map(str.strip, _ITEM.findall(text)):
        item = _unquoted(found)
        if item != found and depth < 2:
            yield from _items(item, depth + 1)
        elif item := item.strip(CURLY_QUOTES + "\"'` "):
            yield item


def _uncommented(line: str) -> str:
    found = _BEFORE_COMMENT.match(line)
    return found[0] if found and not line.startswith("#") else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _unquoted(value: str) -> str:
    if found := _SINGLE_QUOTED.fullmatch(value):
        return found[1].replace("''", "'")
    if found := _DOUBLE_QUOTED.fullmatch(value):
        try:
            return str(json.loads(f'"{found[1]}"', strict=False))
        except ValueError:  # A backslash that escapes nothing, as in a Windows path.
            return found[1].replace('\\"', '"')
    return "" if value in ("null", "~") else value
