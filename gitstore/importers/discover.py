"""Which sources a project has, each with the command that brings it in."""

import contextlib
import glob
import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from gitstore.base.text import abridged
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory.document import FIRST_LINE, NAME

from . import claude, mulch, tools
from .handbooks import own_files, read_all

# How much of a file is searched to see whether it is worth naming.
_GLIMPSE = 32 * 2**20
_BEADS = (".beads/issues.jsonl", ".beads/beads.jsonl")
_MCP_SETTINGS = (".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".gemini/settings.json")
_GRAPH_SETTING = re.compile(rb'"MEMORY_FILE_PATH"\s*+:\s*+("(?:[^"\\]|\\.)*+")')


class Lead(NamedTuple):
    """Something that could be brought in, and the command that does it."""

    what: str
    command: str


def leads(log: Log, *, store_is_empty: bool = False) -> list[Lead]:
    """What the usual places hold."""
    repo = log.repo

    def holds(name: str, needle: str) -> bool:
        return needle.encode() in _glimpse(repo, name)

    default = claude.default_folder(repo)
    found = [
        Lead(tools.CLAUDE.what, "nxm import" if folder == default else _command(folder))
        for folder in claude.folders(repo)
        if glob.glob("*.md", root_dir=folder)
    ]
    found += [Lead(tool.what, _command(name)) for tool, name in _places(repo)]
    if glob.glob("*.jsonl", root_dir=os.path.join(repo.root, mulch.PLACE)):
        found.append(Lead("mulch's expertise", _command(mulch.PLACE)))
    graphs = (name for name in _graph_files(repo) if holds(name, '"entityType"'))
    found += [Lead("the graph of server-memory", _command(name)) for name in graphs]
    for name in _BEADS:
        if holds(name, '"memory"'):
            found.append(Lead("the memories of beads", _command(name)))
        if holds(name, '"title"'):
            found.append(Lead("the issues of beads", _command(name, "nxf")))
    reformatted = any(holds(NAME, FIRST_LINE + 2 * end) for end in ("\n", "\r\n"))
    if store_is_empty and not reformatted and all(holds(NAME, s) for s in (FIRST_LINE, "### `")):
        found.append(Lead("the committed document", _command(NAME)))
    if books := [book.name for book in read_all(log)[0] if book.sections]:
        found.append(Lead(f"the sections of {abridged(books)}", "nxm migrate plan"))
    return found


def _command(path: str, program: str = "nxm") -> str:
    return f"{program} import --from {shlex.quote(path)}"


def _glimpse(repo: Repository, name: str) -> bytes:
    path = os.path.join(repo.root, name)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read(_GLIMPSE)


def _places(repo: Repository) -> Iterator[tuple[tools.Tool, str]]:
    """At the root, even where git ignores them; and below it, among the project's own files."""
    places = [(tool, place) for tool in tools.TOOLS for place in tool.places]
    for tool, place in places:
        for name in sorted(glob.glob(place, root_dir=repo.root)):
            path = os.path.join(repo.root, name)
            if os.path.isfile(path) or glob.glob("*", root_dir=path):
                yield tool, name.replace(os.sep, "/")
    nested = {}
    for name in own_files(repo, [f"*/**/{place}/**" for _, place in places]):
        found = tools.place_of(os.path.join(repo.root, *name.split("/")), repo.root)
        if found and found.owner != repo.root and name.lower().endswith(found.tool.suffixes):
            nested[os.path.relpath(found.path, repo.root).replace(os.sep, "/")] = found.tool
    yield from ((tool, name) for name, tool in nested.items())


def _graph_files(repo: Repository) -> list[str]:
    """The server's usual names for its file, and those that the project's settings give it."""
    names = ["memory.jsonl", "memory.json"]
    for settings in _MCP_SETTINGS:
        for found in _GRAPH_SETTING.finditer(_glimpse(repo, settings)):
            with contextlib.suppress(ValueError):
                path = re.sub(r"^\$\{[^{}]*+\}[/\\]", "", json.loads(found[1]))
                path = os.path.normpath(os.path.join(repo.root, os.path.expanduser(path)))
                names.append(path.removeprefix(os.path.join(repo.root, "")))
    return [*dict.fromkeys(names)]
