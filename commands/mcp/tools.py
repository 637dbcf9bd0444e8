"""The MCP tools: each is a library call that gives the result of one command's --json."""

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gitstore import NxsError, Workspace
from gitstore.base.budget import check_page
from gitstore.memory.record import Memory, forgotten_as_json
from gitstore.memory.registers import FILING, OPTIONS, text_schema, texts_schema

if TYPE_CHECKING:
    from gitstore.workspace.memories import Memories
    from gitstore.workspace.personal import PersonalMemories

Schema = dict[str, Any]

GUIDE = """\
# Project memory

One line for each thing this project knows. memory_show has the full text, memory_context finds \
what bears on a task or a file, and memory_search and memory_list find the rest.
A fact is worth keeping if a later session needs it and the code does not show it. Look first, \
then write it with memory_update (under a key) or memory_add, and give category and about. \
forbid_command, forbid_edit and forbid_text make a rule stop an action, and on_error brings a trap \
with its error. memory_classify files, memory_reorder places, memory_close forgets and \
memory_tidy lists what needs attention.
The board: flow_next, flow_show, flow_create, flow_claim, flow_close.

"""
_TOOL_FOR = {
    "nxm memories": "memory_list",
    "nxm classify KEY --about PATH": "memory_classify",
    "nxf next": "flow_next",
}
_SETTLING = (
    "Read each with memory_show first. Without a shell: forget is memory_close, edit and resolve "
    "are memory_update, and confirm is memory_classify with the same about."
)
_ARGUMENT_FOR = {"path": "paths"}
# The library refuses a call without these itself, in the words that the command uses.
_REFUSED_BY_LIBRARY = ("introduction", "title", "reason")
_ALL = 2**31 - 1
_TYPES = {"string": str, "integer": int, "boolean": bool}


class McpTool(NamedTuple):
    description: str
    required: dict[str, Schema]
    optional: dict[str, Schema]
    call: Callable[..., object]
    """Takes the workspace, and the arguments by name. Gives the result, or an `Answer`."""
    read_only: bool = False

    def schema(self) -> Schema:
        schema = {"type": "object", "properties": self.required | self.optional}
        return schema | ({"required": [*self.required]} if self.required else {})


class Answer(NamedTuple):
    result: object
    remarks: list[str]
    """What else the caller should know."""


def call(workspace: Workspace, name: str, arguments: Mapping[str, Any]) -> Answer:
    """Check the arguments' names and types. What they may hold is the library's to say."""
    tool = named(name)
    known = tool.required | tool.optional
    given = {field: value for field, value in arguments.items() if value is not None}
    for field, value in given.items():
        if field not in known:
            raise NxsError(
                "validation", f"{name} takes no {field!r}", remedy=f"it takes {', '.join(known)}"
            )
        given[field] = _typed(field, value, known[field]["type"])
    for field in tool.required.keys() - given:
        given[field] = None
    absent = [f for f in tool.required if given[f] is None and f not in _REFUSED_BY_LIBRARY]
    if absent:
        raise NxsError(
            "validation", f"{name} needs {' and '.join(absent)}", remedy="add it to the call"
        )
    result = tool.call(workspace, **given)
    return result if isinstance(result, Answer) else Answer(result, [])


def named(name: str) -> McpTool:
    if name not in TOOLS:
        raise NxsError(
            "not_found", f"there is no tool {name!r}", remedy=f"use one of {', '.join(TOOLS)}"
        )
    return TOOLS[name]


def in_tool_terms(advice: str) -> str:
    """Advice for a person at a shell, with tools for commands and arguments for flags."""

    def reworded(found: re.Match[str]) -> str:
        if found[1]:
            return _TOOL_FOR.get(found[1], found[0])
        return _ARGUMENT_FOR.get(found[2], found[2].replace("-", "_"))

    return re.sub(r"`([^`]*+)`|(?<![\w-])--([a-z][a-z-]*+)", reworded, advice)


def _typed(field: str, value: Any, kind: str) -> Any:
    if kind == "array":
        items = _as_list(value) if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
        raise NxsError("validation", f"{field} is not a list of strings", remedy="give one")
    if type(value) is not _TYPES[kind]:
        raise NxsError("validation", f"{field} is not of the type {kind}", remedy="give that")
    return value


def _as_list(text: str) -> object:
    """Some clients send a list as a string of JSON. `[id]` is a pattern, and no JSON."""
    try:
        decoded = json.loads(text)
    except (ValueError, RecursionError):
        return [text]
    return decoded if isinstance(decoded, list) else [text]


def _paged(
    listing: Callable[..., list[Any]], limit: int, offset: int = 0, **filters: Any
) -> Answer:
    """One more is asked for, to know whether there are any."""
    found = listing(limit=min(limit + 1, _ALL) if limit > 0 else limit, offset=offset, **filters)
    more = f"There are more. To go on, repeat the call with offset {offset + limit}."
    return Answer(found[:limit], [more] if len(found) > limit else [])


def _list(workspace: Workspace, personal: bool = False, limit: int = 20, **rest: Any) -> Answer:
    return _paged(_store(workspace, personal).list, limit, **rest)


def _store(workspace: Workspace, personal: bool) -> "Memories | PersonalMemories":
    return workspace.personal if personal else workspace.memory


def _remember(workspace: Workspace, personal: bool = False, **fields: Any) -> object:
    return _store(workspace, personal).remember(**fields)


def _search(
    workspace: Workspace, query: str, limit: int, offset: int, **filters: Any
) -> list[Memory]:
    check_page(limit, offset)
    end = min(offset + limit, _ALL)
    hits = workspace.memory.search(query, limit=_ALL if filters else end)
    found = [hit.memory for hit in hits]
    if filters:
        listed = workspace.memory.list(**filters, with_personal=True)
        places = {memory.key: place for place, memory in enumerate(listed)}
        found = [memory for memory in found if memory.key in places]
        if filters.get("ordered"):
            found.sort(key=lambda memory: places[memory.key])
    return found[offset:end]


def _show(workspace: Workspace, key: str) -> Answer:
    memory, _, stale, waits = workspace.memory.recall_with_remarks(key)
    remarks = []
    if stale:
        remarks.append(
            f"This memory may be stale: {stale}. If it no longer holds, use memory_update."
        )
    if waits:
        remarks.append(f"Note: {waits}.")
    return Answer(memory, remarks)


def _tidy(workspace: Workspace, limit: int = 20, offset: int = 0) -> Answer:
    check_page(limit, offset)
    found, remarks = _paged(
        lambda limit, offset: workspace.memory.tidy()[offset : offset + limit], limit, offset
    )
    return Answer(found, [*remarks, _SETTLING] if found else remarks)


def _forget(workspace: Workspace, key: str, personal: bool = False, force: bool = False) -> object:
    _store(workspace, personal).forget(key, force=force)
    return forgotten_as_json(key)


_KEY = {"key": text_schema("The memory's key.")}
_ITEM = {"id": text_schema("The item's id, or a unique suffix of it.")}
_SCOPE = OPTIONS["scope"].schema
_PAGE = {"limit": {"type": "integer"}, "offset": {"type": "integer"}}
_SECRET = {"allow_secret": {"type": "boolean", "description": "For an example token only."}}
_PERSONAL = {"personal": {"type": "boolean", "description": "The user's own, not the team's."}}
_FORCE = {"force": {"type": "boolean", "description": "To change or remove a rule on purpose."}}
_INTRODUCTION = {"introduction": OPTIONS["introduction"].schema}
_FACT = {"text": text_schema("The fact in full."), **_INTRODUCTION}
_REGISTERS = {name: OPTIONS[name].schema for name in FILING if name in OPTIONS}
_FILING = _REGISTERS | _PERSONAL | _SECRET | _FORCE
_SUPERSEDES = {"supersedes": texts_schema("Keys of memories to forget for it.")}
_FILTERS: dict[str, Schema] = {
    "category": {"type": "string"},
    "scope": _SCOPE,
    "about": text_schema("Only what is known about this file or folder."),
    "ordered": {"type": "boolean", "description": "In reading order."},
    **_PAGE,
}

TOOLS = {
    "memory_list": McpTool(
        "List the project's memories with their full texts. 20 by default.",
        {},
        _FILTERS | _PERSONAL,
        _list,
        read_only=True,
    ),
    "memory_search": McpTool(
        "Find memories by words in any order, best match first. 10 by default.",
        {"query": text_schema("Words, or the path of a file.")},
        _FILTERS,
        lambda workspace, limit=10, **rest: _paged(partial(_search, workspace), limit, **rest),
        read_only=True,
    ),
    "memory_context": McpTool(
        "List what bears on a piece of work, best first. Use it before a task or a new file.",
        {},
        {
            "task": text_schema("Any text: a sentence, or a stack trace."),
            "paths": texts_schema("Files or folders."),
            "item": text_schema("A board item's id."),
            "budget": {"type": "integer", "description": "Bytes of lines. Default: 6000."},
        },
        lambda workspace, **work: workspace.memory.context(**work),
        read_only=True,
    ),
    "memory_show": McpTool(
        "Read one memory in full. Do so whenever its line in the index bears on your task.",
        _KEY,
        {},
        _show,
        read_only=True,
    ),
    "memory_add": McpTool(
        "Keep a new fact under a hash of its text. To name or correct one, use memory_update.",
        _FACT,
        _FILING | _SUPERSEDES,
        _remember,
    ),
    "memory_update": McpTool(
        "Write a fact under a key: correct the memory that has the key, or create it.",
        _KEY | _FACT,
        _FILING | _SUPERSEDES,
        _remember,
    ),
    "memory_classify": McpTool(
        "File a memory without touching its text. What is left out stays as it is.",
        _KEY,
        _INTRODUCTION | _FILING,
        lambda workspace, personal=False, **fields: _store(workspace, personal).classify(**fields),
    ),
    "memory_reorder": McpTool(
        "Place memories first in their categories, in this order. Seldom needed.",
        {"keys": texts_schema("Keys, in their new order.")},
        {},
        lambda workspace, keys: workspace.memory.reorder(keys),
    ),
    "memory_close": McpTool(
        "Forget a memory that no longer holds. Reversible.", _KEY, _PERSONAL | _FORCE, _forget
    ),
    "memory_tidy": McpTool(
        "List what needs attention, such as duplicates and stale memories. 20 by default.",
        {},
        _PAGE,
        _tidy,
        read_only=True,
    ),
    "flow_next": McpTool(
        "List the board items that are ready: open, unclaimed and not blocked. 20 by default.",
        {},
        _PAGE,
        lambda workspace, limit=20, **page: _paged(workspace.board.next, limit, **page),
        read_only=True,
    ),
    "flow_show": McpTool(
        "Read a board item, with the full text of its memories.",
        _ITEM,
        {},
        lambda workspace, id: workspace.board.show(id),
        read_only=True,
    ),
    "flow_create": McpTool(
        "Add a board item.",
        {"title": text_schema("One line.")},
        {
            "description": {"type": "string"},
            "type": text_schema("task (the default), bug, feature, epic or another slug."),
            "priority": text_schema("P0 (first) to P4. Default: P2."),
            "parent": text_schema("The id of the item that this is a part of."),
            "depends_on": texts_schema("The ids of the items that must close first."),
            **_SECRET,
        },
        lambda workspace, **fields: workspace.board.create(**fields),
    ),
    "flow_claim": McpTool(
        "Take a board item before working on it. Refused if it is claimed already.",
        _ITEM,
        {},
        lambda workspace, id: workspace.board.claim(id),
    ),
    "flow_close": McpTool(
        "Close a board item.",
        _ITEM | {"reason": text_schema("Why it is closed.")},
        _SECRET,
        lambda workspace, id, **fields: workspace.board.close(id, **fields),
    ),
}
