"""The tools that keep one memory or rule to a file, and how their folders are recognised."""

import os
from typing import NamedTuple

from .frontmatter import Page
from .source import Kind

MARKDOWN = (".md", ".markdown")


class Tool(NamedTuple):
    kind: Kind
    what: str
    places: tuple[str, ...]
    """The folders and single files that it reads, from the root of a project."""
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
    Tool("serena", "Serena's memories", (".serena/memories",), has_rules=False),
    Tool("memory-bank", "the memory bank", ("memory-bank", "cline_docs"), has_rules=False),
)


class Place(NamedTuple):
    """A tool's own folder or file, and the folder whose rules it holds."""

    tool: Tool
    path: str
    owner: str


def place_of(path: str, root: str) -> Place | None:
    """The place that an absolute path is, or lies in. Folders above the project do not count."""
    names = path.split(os.sep)
    lowered = [name.lower() for name in names]
    first = len(root.split(os.sep)) if path.startswith(os.path.join(root, "")) else 0
    for end in range(len(names), first, -1):
        for tool in TOOLS:
            for steps in (place.split("/") for place in tool.places):
                if lowered[first:end][-len(steps) :] == steps:
                    owner = os.sep.join(names[: end - len(steps)])
                    return Place(tool, os.sep.join(names[:end]), owner)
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
