"""The tools that keep one memory or rule to a file: their folders, and when they load a rule."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.memory import RULES
from gitstore.memory.registers import check_applies

from .frontmatter import Page
from .source import ON_REQUEST, Kind

MARKDOWN = (".md", ".markdown")
_PATTERN_FIELDS = ("paths", "globs", "glob", "applyto", "filematchpattern")
_MODE_FIELDS = ("trigger", "inclusion")
FIELDS = {"description", "alwaysapply", *_PATTERN_FIELDS, *_MODE_FIELDS}
"""Those of the front matter that a rule's memory stands for."""
_MODES = {
    **dict.fromkeys(("always", "alwayson"), "always"),
    **dict.fromkeys(("glob", "filematch"), "files"),
    **dict.fromkeys(("manual", "modeldecision", "auto"), "request"),
}
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_CHOICE = re.compile(r"@?\(([^()|]*+(?:\|[^()|]*+)++)\)|@\(([^()]*+)\)")
_NO_GLOB = re.compile(r"[?*+!]\([^()]*+\)|\\\.|^\^|\$$|\s\*")


class Tool(NamedTuple):
    kind: Kind
    what: str
    places: tuple[str, ...]
    """The folders and single files that it reads, from the root of a project.

    A `*` at the end stands for the name of one of the tool's modes.
    """
    suffixes: tuple[str, ...] = MARKDOWN
    has_rules: bool = True
    sign: str = ""
    """The front matter's field by which its files are known anywhere else."""


CLAUDE = Tool("claude", "Claude Code's memories", (), has_rules=False)


CURSOR = Tool(
    "cursor", "Cursor's rules", (".cursor/rules", ".cursorrules"), (".mdc", ".cursorrules")
)


COPILOT = Tool("copilot", "Copilot's instructions", (".github/instructions",), sign="applyto")


CLINE = Tool(
    "cline", "Cline's rules", (".clinerules", ".cline/rules"), (*MARKDOWN, ".txt", ".clinerules")
)


TOOLS = (
    Tool("claude-rules", "Claude Code's rules", (".claude/rules",), sign="paths"),
    CURSOR,
    COPILOT,
    Tool(
        "windsurf",
        "Windsurf's rules",
        (".windsurf/rules", ".devin/rules", ".windsurfrules"),
        (*MARKDOWN, ".windsurfrules"),
        sign="trigger",
    ),
    Tool("kiro", "Kiro's steering files", (".kiro/steering",), sign="inclusion"),
    CLINE,
    Tool(
        "roo",
        "Roo Code's rules",
        (".roo/rules", ".roo/rules-*", ".roorules"),
        (*MARKDOWN, ".txt", ".roorules"),
    ),
    Tool(
        "kilo", "Kilo Code's rules", (".kilocode/rules", ".kilocode/rules-*"), (*MARKDOWN, ".txt")
    ),
    Tool("amazon-q", "Amazon Q's rules", (".amazonq/rules",)),
    Tool("continue", "Continue's rules", (".continue/rules",)),
    Tool("trae", "Trae's rules", (".trae/rules",)),
    Tool("serena", "Serena's memories", (".serena/memories",), has_rules=False),
    Tool("memory-bank", "the memory bank", ("memory-bank", "cline_docs"), has_rules=False),
)


class ToolPlace(NamedTuple):
    """A tool's own folder or file, and the folder whose rules it holds."""

    tool: Tool
    path: str
    owner: str
    only_in: str = ""
    """The tool's mode, if it loads them in that one alone."""


def place_of(path: str, root: str) -> ToolPlace | None:
    """The place that an absolute path is, or lies in. Folders above the project do not count."""
    names = path.split(os.sep)
    lowered = [name.lower() for name in names]
    first = len(root.split(os.sep)) if path.startswith(os.path.join(root, "")) else 0
    for end in range(len(names), first, -1):
        for tool in TOOLS:
            for steps in (place.split("/") for place in tool.places):
                last = lowered[first:end][-len(steps) :]
                if len(last) == len(steps) and all(map(fnmatchcase, last, steps)):
                    owner = os.sep.join(names[: end - len(steps)])
                    only_in = last[-1].removeprefix(steps[-1].removesuffix("*"))
                    return ToolPlace(tool, os.sep.join(names[:end]), owner, only_in)
    return None


def place_below(folder: str) -> str | None:
    """For a tool's top folder, such as `.kiro`, the one in it that can be imported."""
    top = os.path.basename(folder).lower()
    places = (place.partition("/") for tool in TOOLS for place in tool.places)
    inner = (os.path.join(folder, name) for parent, _, name in places if parent == top and name)
    return next(filter(os.path.isdir, inner), None)


def by_content(name: str, page: Page) -> Tool | None:
    """Whose rule a Markdown file is that lies in no tool's place."""
    if name.lower().endswith(".instructions.md"):
        return COPILOT
    return next((tool for tool in TOOLS if tool.sign in page.fields), None)


class Filed(NamedTuple):
    filing: dict[str, Any]
    notes: tuple[str, ...]


def filed(tool: Tool, page: Page, folder: str, only_in: str = "") -> Filed:
    """`folder` is where a nested tool's folder lies, or empty for the project's root."""
    if only_in:
        note = f"its tool loads it only in the mode {only_in!r}, so it is filed as {ON_REQUEST}"
        return Filed({"category": ON_REQUEST, "applies": []}, (note,))
    given = [pattern for name in _PATTERN_FIELDS for pattern in page.listed(name)]
    notes: list[str] = []
    mode = _mode(tool, page, bool(given), notes)
    applies: list[str] = []
    if mode == "files":
        for pattern in _translated(tool, given, folder, notes):
            try:
                applies = check_applies([*applies, pattern])
            except NxsError as error:
                notes.append(f"{error.cause}, so {pattern!r} is left out")
                if "more than" in error.cause:
                    break
        if not applies:
            mode = "request"
            notes.append('it names no files that it holds for; use `nxm classify --applies "GLOB"`')
    elif mode == "always" and folder:
        applies = check_applies([everything_in(folder)])
    if given and mode != "files" and not notes:
        when = "always" if mode == "always" else "only on request"
        notes.append(f"its tool loads it {when}, whatever its patterns say, so it is tied to none")
    category = ON_REQUEST if mode == "request" else RULES
    return Filed({"category": category, "applies": applies}, tuple(notes))


def everything_in(folder: str) -> str:
    return f"{literal(folder)}/**"


def literal(path: str) -> str:
    """A pattern for the path, in which a comma or a brace would be syntax."""
    return re.sub(r"[,{}]|^!", "?", path)


def _mode(tool: Tool, page: Page, has_patterns: bool, notes: list[str]) -> str:
    for name in sorted(_MODE_FIELDS, key=lambda name: name != tool.sign):  # Some files have both.
        if word := page.word(name):
            if word in _MODES:
                return _MODES[word]
            notes.append(f"its {name} {page.text(name)!r} is unknown, and is passed over")
    always = _FLAGS.get(page.word("alwaysapply"))
    if always:
        return "always"
    if has_patterns:
        return "files"
    # Copilot has no default pattern, and in Cline an empty list switches a rule off.
    if always is False or tool is COPILOT or (tool is CLINE and page.text("paths") == "[]"):
        return "request"
    return "always"


def _translated(tool: Tool, given: list[str], folder: str, notes: list[str]) -> Iterator[str]:
    for written in given:
        braced = _CHOICE.sub(lambda m: "{" + (m[1] or m[2]).replace("|", ",") + "}", written)
        if _NO_GLOB.search(braced):
            notes.append(f"{written!r} is no plain path pattern, so it is left out")
            continue
        for pattern in filter(None, map(str.strip, braced.split("|"))):
            if pattern.startswith("!"):
                notes.append(f"it also reaches the files that {pattern!r} left out")
            else:
                yield _from_the_root(tool, pattern, folder)


def _from_the_root(tool: Tool, pattern: str, folder: str) -> str:
    if "/" not in pattern.rstrip("/") and "**" not in pattern and tool is CLINE:
        pattern = f"/{pattern}"  # Cline looks for a bare name at the root alone.
    if not folder or pattern.lstrip("./").startswith(f"{folder}/"):
        return pattern
    if "/" not in pattern.rstrip("/"):
        return f"{literal(folder)}/**/{pattern}"
    return f"{literal(folder)}/{pattern.removeprefix('./').lstrip('/')}"
