"""The blocks of a Markdown text: its headings and fences. All pure."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import libraries

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock


class MarkdownLine(NamedTuple):
    """`role` tells text from a fenced block's lines, and from the later lines of a comment."""

    number: int
    text: str
    role: Literal["text", "opening", "code", "closing", "comment"] = "text"
    level: int = 0
    """Of the heading that starts here."""
    title: str = ""
    """That heading's text, or what follows an opening fence."""


@lru_cache(maxsize=32)
def lines_of(text: str, *, flat: bool = False) -> tuple[MarkdownLine, ...]:
    """Numbered from 1. With `flat`, only fences and `#` headings count, however indented."""
    lines = [MarkdownLine(*each) for each in enumerate(re.split(r"\r\n|\r|\n", text), 1)]
    if flat and not any(sign in text for sign in ("#", "```", "~~~")):
        return tuple(lines)
    # The parser drops a last line that has no line end and holds only white space.
    tokens = _parser(flat).parse("".join(f"{line.text}\n" for line in lines))
    for at, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            level, title = int(token.tag[1]), tokens[at + 1].content
            lines[start] = lines[start]._replace(level=level, title=title)
        elif token.type == "html_block":
            lines[start + 1 : end] = (x._replace(role="comment") for x in lines[start + 1 : end])
        elif token.type == "fence":
            closing = start + 1 + token.content.count("\n")
            lines[start] = lines[start]._replace(role="opening", title=token.info.strip())
            for inner in range(start + 1, end):
                lines[inner] = lines[inner]._replace(role="code" if inner < closing else "closing")
    return tuple(lines)


@cache
def _parser(flat: bool) -> "MarkdownIt":
    html_block = libraries.markdown_it.rules_block.html_block

    def comment(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        """Other HTML hides no heading: tools put their tags around sections without a gap."""
        start = state.bMarks[line] + state.tShift[line]
        return state.src.startswith("<!--", start) and html_block(state, line, end, silent)

    parser = libraries.markdown_it.MarkdownIt("zero", {"html": True, "maxNesting": 100})
    parser.enable(["fence", "heading"]).disable(["inline", "text_join"])
    if not flat:
        parser.block.ruler.at("html_block", comment, {"alt": ["paragraph"]})
        parser.enable(["code", "hr", "html_block", "lheading", "list"])
    return parser
