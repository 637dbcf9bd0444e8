"""The pieces that each host needs, in the format that its own documentation gives."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gitstore.hosts import grants, known
from gitstore.memory.document import NAME

from .jsonpiece import JsonTexts, JsonValue
from .pieces import Block, Piece, Script, TomlServer
from .scripts import FINDER


class Kit(NamedTuple):
    """The pieces for one host."""

    host: known.Host
    start: JsonValue
    """The session-start hook."""
    pulling_start: JsonValue
    """The same with a background fetch."""
    during: tuple[JsonValue, ...]
    """The hooks that run within a session."""
    server: Piece
    permissions: tuple[Piece, ...]
    grant: tuple[Piece, ...]
    """Permissions that are safe only together with the guard hook."""


INSTRUCTIONS = Block(
    "AGENTS.md",
    "instructions",
    f"""{Block.BEGIN}
## Project memory

This repository keeps what it knows in nxs, and a session starts with an index of it.

- If you were given no "Project memory" index, run `nxs prime`. Without nxs, read the index at \
the top of `{NAME}`.
- When a line bears on your task, read its full text: `nxm recall KEY`. Find others with \
`nxm search WORDS`.
- Keep what later sessions should know: \
`nxm remember 'TEXT' --key KEY --introduction 'what it says, in one line'`. \
Use the same key to correct it.
- Keep the single quotes, or the shell runs backquotes and drops variables. Give a text that \
holds a single quote on stdin (`-` for `'TEXT'`), with `--file PATH`, or through the MCP tools.
- Never edit `{NAME}`: it is generated.
{Block.END}""",
)

# Codex's sandbox makes .git read-only. This lifts it for these commands alone, which take no
# program to run and write only to the store and its document.
_CODEX_RULE = Script(
    grants.CODEX_RULE,
    "sandbox rule",
    """# Written by `nxs setup`. Memories are stored in .git, which the sandbox makes read-only.
prefix_rule(pattern=["nxm", ["remember", "classify", "forget", "confirm"]], decision="allow")
""",
    keeps_edits=True,  # Someone may have narrowed it.
)


# Without a space or the end after it, --force may be part of a rule's text.
_ASKED = ("*--file*", "*--allow-secret*", "*--force", "*--force *")
_CLAUDES_GRANT = (
    JsonTexts(
        known.HOSTS["claude"].hooks_file,
        "rules that ask before risky flags",
        ("permissions", "ask"),
        tuple(f"Bash(nxm remember {flag})" for flag in _ASKED),
    ),
    JsonTexts(
        known.HOSTS["claude"].hooks_file,
        "permission to read and remember",
        ("permissions", "allow"),
        tuple(f"Bash({command} *)" for command in grants.GRANTED),
    ),
)

_SERVE = {"command": "nxs", "args": ["mcp", "serve"]}
_PRIME, _PROGRAM = "nxs prime", "nxs-hook"
# The hook of a project that comes from nexus-flow, which has others for the board and the chat.
_MEMORY_PRIME = "nxm prime"
_WHAT = {
    "start": "session-start hook",
    "subagent": "subagent hook",
    "prompt": "prompt hook",
    "tool": "guard hook",
    "file": "file hook",
    "failure": "failure hook",
    "compacting": "compaction hook",
}
_SECONDS = 10
# Git itself may fail. This ending means the same to sh and PowerShell, and cmd passes it to `true`.
_EXIT = " ; exit 0"
# An earlier release's file hook names these tools. Such a hook is still ours to update.
_EARLIER_MATCHERS = (
    "Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
    "view|edit|create|bash|apply_patch",
)

Handler = Callable[[str, str | None, bool], dict[str, Any]]
"""A hook's entry from its command, its matcher, and whether it has a time limit."""


class _Dialect(NamedTuple):
    """How one host's settings spell a hook."""

    handler: Handler
    at_root: Callable[[str], str]
    comments: bool = False
    preamble: Mapping[str, Any] = {}


def _kit(
    name: str,
    dialect: _Dialect,
    server: dict[str, Any] | str,
    permissions: tuple[Piece, ...] = (),
    grant: tuple[Piece, ...] = (),
) -> Kit:
    """`server` is its entry in a JSON file, or its table in a TOML file."""
    host = known.HOSTS[name]
    registered: Piece
    if isinstance(server, str):
        registered = TomlServer(host.servers_file, "MCP server", server)
    else:
        place = ("mcpServers",)
        registered = JsonValue(
            host.servers_file, "MCP server", place, "nxs", server, comments=dialect.comments
        )
    return Kit(
        host,
        _hook(name, dialect, "start"),
        _hook(name, dialect, "start", " --pull"),
        tuple(_hook(name, dialect, kind) for kind in host.events if kind != "start"),
        registered,
        permissions,
        grant,
    )


def _hook(name: str, dialect: _Dialect, kind: str, flag: str = "") -> JsonValue:
    """The frame of its line is the mark by which set-up knows it again, so that must not change."""
    host, is_start = known.HOSTS[name], kind == "start"
    frame = dialect.at_root(f"{_PROGRAM} {name} {kind}FLAG 2>/dev/null || FALLBACKtrue")
    line = frame.replace("FLAG", flag).replace(
        "FALLBACK", f"sh {FINDER.file} {name} {kind}{flag} || "
    )
    mark = re.escape(frame).replace("FLAG", "( --pull)?").replace("FALLBACK", ".*")
    earlier = _EARLIER_MATCHERS if kind == "file" else ()
    return JsonValue(
        host.hooks_file,
        _WHAT[kind],
        ("hooks", host.events[kind]),
        None,
        dialect.handler(line, host.matchers.get(kind), not is_start),
        mark=mark.replace(re.escape(_EXIT), f"({re.escape(_EXIT)})?"),
        earlier=tuple(dialect.handler(line, matcher, True) for matcher in earlier),
        signs=(_PROGRAM, _PRIME) if is_start else (_PROGRAM,),
        rival=_MEMORY_PRIME if is_start else "",
        comments=dialect.comments,
        preamble={**dialect.preamble},
    )


def _through_git(line: str) -> str:
    """Git runs an alias in a POSIX shell at the project's root, on Windows too."""
    return f'git -c "alias.nxs-start=!{line}" nxs-start{_EXIT}'


def _in_project(line: str) -> str:
    return f'cd "${{CLAUDE_PROJECT_DIR:-.}}"; {line}'


def _grouped(timeout: int, **fields: str) -> Handler:
    """Without a matcher, a start hook also runs after the context is cleared or compacted."""

    def handler(command: str, matcher: str | None, limited: bool) -> dict[str, Any]:
        hook = _flat("timeout", timeout, type="command", **fields)(command, None, limited)
        return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}

    return handler


def _flat(timeout_field: str, timeout: int, **fields: str) -> Handler:
    def handler(command: str, matcher: str | None, limited: bool) -> dict[str, Any]:
        hook: dict[str, Any] = {**fields, "command": command}
        if matcher:
            hook["matcher"] = matcher
        if limited:
            hook[timeout_field] = timeout
        return hook

    return handler


_STDIO = {"type": "stdio", **_SERVE}

HOSTS = {
    "claude": _kit(
        "claude", _Dialect(_grouped(_SECONDS), _in_project), _STDIO, grant=_CLAUDES_GRANT
    ),
    "codex": _kit(
        "codex",
        _Dialect(_grouped(_SECONDS), _through_git),
        '[mcp_servers.nxs]\ncommand = "nxs"\nargs = ["mcp", "serve"]',
        (_CODEX_RULE,),
    ),
    "copilot": _kit(
        "copilot",
        _Dialect(
            _flat("timeoutSec", _SECONDS, type="command"),
            _through_git,
            preamble={"version": 1},
        ),
        {**_STDIO, "tools": ["*"]},
    ),
    "cursor": _kit(
        "cursor",
        _Dialect(
            _flat("timeout", _SECONDS),
            _through_git,
            preamble={"version": 1},
        ),
        # Cursor does not promise to start a server in the project.
        {**_STDIO, "args": ["-C", "${workspaceFolder}", "mcp", "serve"]},
    ),
    "gemini": _kit(
        "gemini",
        _Dialect(
            _grouped(_SECONDS * 1000, name="nxs"),
            _through_git,
            comments=True,
        ),
        _SERVE,
    ),
}
