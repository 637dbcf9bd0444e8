"""What each host needs, in the format that its own documentation gives."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from gitstore.memory.document import NAME

from .jsonpiece import JsonValue
from .pieces import Piece
from .scripts import INDEX, json_filter
from .textpieces import Block, Script, TomlServer


class Host(NamedTuple):
    start: JsonValue
    """The session-start hook."""
    pulling_start: JsonValue
    """The same with a background fetch."""
    released_start: JsonValue
    """The same as the first release wrote it."""
    scripts: tuple[Script, ...]
    """What the session-start hook calls."""
    during: tuple[JsonValue, ...]
    """The hooks that run within a session."""
    server: Piece
    advice: str
    signs: tuple[str, ...]
    """Files and folders that show that a project is worked on with this host."""
    handbooks: tuple[str, ...] = ()
    """Files that the host reads instead of AGENTS.md. The first that exists gets the block too."""
    reads_agents_md: bool = True
    """Whether it does so at least where there is none of those."""
    permissions: tuple[Piece, ...] = ()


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
    ".codex/rules/nxs.rules",
    "sandbox rule",
    """# Written by `nxs setup`. Memories are stored in .git, which the sandbox makes read-only.
prefix_rule(pattern=["nxm", ["remember", "classify", "forget", "confirm"]], decision="allow")
""",
)
_SERVE = {"command": "nxs", "args": ["mcp", "serve"]}
_PRIME, _PROGRAM = "nxs prime", "nxs-hook"
# The hook of a project that comes from nexus-flow, which has others for the board and the chat.
_MEMORY_PRIME = "nxm prime"
_WHAT = {
    "start": "session-start hook",
    "subagent": "subagent hook",
    "prompt": "prompt hook",
    "file": "file hook",
    "compacting": "compaction hook",
}
_SECONDS = 10
_START_FORM = '"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":TEXT}'

Handler = Callable[[str, str | None, bool], dict[str, Any]]
"""A hook's entry from its command, its matcher, and whether it has a time limit."""


class _Settings(NamedTuple):
    """How one host's settings file spells hooks. `events` has each one's name and matcher."""

    host: str
    file: str
    events: Mapping[str, tuple[str, str | None]]
    handler: Handler
    at_root: Callable[[str], str]
    json_filter: Script | None = None
    comments: bool = False
    preamble: Mapping[str, Any] = {}

    def entry(self, kind: str, command: str) -> JsonValue:
        event, matcher = self.events[kind]
        value = self.handler(command, matcher, kind != "start")
        sign = _PRIME if kind == "start" else _PROGRAM
        path, preamble = ("hooks", event), {**self.preamble}
        return JsonValue(self.file, _WHAT[kind], path, None, value, sign, self.comments, preamble)

    def start_line(self, flag: str) -> str:
        """A teammate may have the first release, which has only `nxs prime`, or no nxs at all."""
        fallback = self.filtered(f"{_PRIME} 2>/dev/null || sh {INDEX.file}")
        return self.at_root(f"{_PROGRAM} {self.host} start{flag} 2>/dev/null || {fallback} || true")

    def filtered(self, line: str) -> str:
        return f"({line}) | sh {self.json_filter.file}" if self.json_filter else line


def _host(settings: _Settings, server: Piece, advice: str, released: str = "", **rest: Any) -> Host:
    released = released or _through_git(settings.filtered(f"{_PRIME} || cat {NAME}"))
    lines = (settings.start_line(""), settings.start_line(" --pull"), released)
    starts = [settings.entry("start", line) for line in lines]
    variants = tuple(start.value for start in starts)
    plain, pulling, first = (
        replace(start, variants=variants, rival=_MEMORY_PRIME) for start in starts
    )
    during = tuple(
        settings.entry(
            kind, settings.at_root(f"{_PROGRAM} {settings.host} {kind} 2>/dev/null || true")
        )
        for kind in settings.events
        if kind != "start"
    )
    scripts = (INDEX, settings.json_filter) if settings.json_filter else (INDEX,)
    return Host(plain, pulling, first, scripts, during, server, advice, **rest)


def _through_git(line: str) -> str:
    """Git runs an alias in a POSIX shell at the project's root, on Windows too."""
    return f'git -c "alias.nxs-start=!{line}" nxs-start'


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


def _server(file: str, value: dict[str, Any], comments: bool = False) -> JsonValue:
    return JsonValue(file, "MCP server", ("mcpServers",), "nxs", value, comments=comments)


def _claude_events(tools: str) -> dict[str, tuple[str, str | None]]:
    return {
        "start": ("SessionStart", None),
        "subagent": ("SubagentStart", None),
        "prompt": ("UserPromptSubmit", None),
        "file": ("PostToolUse", tools),
    }


HOSTS = {
    "claude": _host(
        _Settings(
            "claude",
            ".claude/settings.json",
            _claude_events("Read|Edit|MultiEdit|Write|NotebookEdit|Bash"),
            _grouped(_SECONDS),
            _in_project,
        ),
        _server(".mcp.json", {"type": "stdio", **_SERVE}),
        "start Claude Code here, and trust the folder when it asks",
        signs=(".claude", "CLAUDE.md"),
        released=_in_project(f'{_PRIME} || cat "$(git rev-parse --show-cdup){NAME}"'),
        handbooks=("CLAUDE.md", ".claude/CLAUDE.md"),
    ),
    "codex": _host(
        _Settings(
            "codex",
            ".codex/hooks.json",
            _claude_events("Bash|apply_patch"),
            _grouped(_SECONDS),
            _through_git,
        ),
        TomlServer(
            ".codex/config.toml",
            "MCP server",
            '[mcp_servers.nxs]\ncommand = "nxs"\nargs = ["mcp", "serve"]',
        ),
        "start Codex here, and trust the project and the hooks when it asks. The sandbox rule lets "
        "`nxm remember`, `classify`, `forget` and `confirm` run outside the sandbox",
        signs=(".codex",),
        permissions=(_CODEX_RULE,),
    ),
    "copilot": _host(
        _Settings(
            "copilot",
            ".github/hooks/nxs.json",
            {
                "start": ("sessionStart", None),
                "subagent": ("subagentStart", None),
                "prompt": ("userPromptSubmitted", None),
                "file": ("postToolUse", "view|edit|create|bash|apply_patch"),
                "compacting": ("preCompact", None),
            },
            _flat("timeoutSec", _SECONDS, type="command"),
            _through_git,
            json_filter(".github", f'{{"additionalContext":TEXT,{_START_FORM}}}'),
            preamble={"version": 1},
        ),
        _server(".github/mcp.json", {"type": "stdio", **_SERVE, "tools": ["*"]}),
        "start Copilot here, and trust the folder when it asks",
        signs=(".github/copilot-instructions.md", ".github/instructions"),
    ),
    "cursor": _host(
        _Settings(
            "cursor",
            ".cursor/hooks.json",
            {
                "start": ("sessionStart", None),
                "prompt": ("beforeSubmitPrompt", None),
                "file": ("postToolUse", "Read|Write|Shell"),
            },
            _flat("timeout", _SECONDS),
            _through_git,
            json_filter(".cursor", '{"additional_context":TEXT}'),
            preamble={"version": 1},
        ),
        # Cursor does not promise to start a server in the project.
        _server(
            ".cursor/mcp.json",
            {"type": "stdio", **_SERVE, "args": ["-C", "${workspaceFolder}", "mcp", "serve"]},
        ),
        "open the project in Cursor as a trusted workspace",
        signs=(".cursor", ".cursorrules"),
    ),
    "gemini": _host(
        _Settings(
            "gemini",
            ".gemini/settings.json",
            {
                "start": ("SessionStart", None),
                "prompt": ("BeforeAgent", None),
                "file": ("AfterTool", "read_file|replace|write_file|run_shell_command"),
                # It announces an automatic compression before every request, needed or not.
                "compacting": ("PreCompress", "manual"),
            },
            _grouped(_SECONDS * 1000, name="nxs"),
            _through_git,
            json_filter(".gemini", f"{{{_START_FORM}}}"),
            comments=True,
        ),
        _server(".gemini/settings.json", _SERVE, comments=True),
        "start Gemini CLI here, and trust the folder when it asks",
        signs=(".gemini", "GEMINI.md"),
        handbooks=("GEMINI.md",),
        reads_agents_md=False,
    ),
}
