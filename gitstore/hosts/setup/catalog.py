"""The pieces that each host needs, in the format that its own documentation gives."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gitstore.hosts import known
from gitstore.memory.document import NAME

from .jsonpiece import JsonValue
from .pieces import Block, Piece, Script, TomlServer


class Kit(NamedTuple):
    """The pieces for one host."""

    host: known.Host
    start: JsonValue
    """The session-start hook."""
    pulling_start: JsonValue
    """The same with a background fetch."""
    scripts: tuple[Script, ...]
    """What the session-start hook calls."""
    during: tuple[JsonValue, ...]
    """The hooks that run within a session."""
    server: Piece
    permissions: tuple[Piece, ...]

    @property
    def advice(self) -> str:
        return self.host.first_start

    @property
    def signs(self) -> tuple[str, ...]:
        return self.host.signs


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
    keeps_edits=True,  # Someone may have narrowed it.
)


def _proof_against_crlf(script: str) -> str:
    """A checkout with autocrlf ends each line with a CR, which a comment sign swallows."""
    return "".join(f"{line} #\n" for line in script.strip("\n").split("\n"))


# What a session start falls back on. It needs no nxs.
INDEX = Script(
    ".nxs/index.sh",
    "fallback script",
    _proof_against_crlf(rf"""
# Written by `nxs setup`. Prints the index of {NAME}, within the budget of a session start.
export LC_ALL=C
here=${{0%/*}}
[ -f "$here/../{NAME}" ] || exit 0
setting='s/^[[:space:]]*\(prime\.\)\{{0,1\}}budget[[:space:]]*=[[:space:]]*\([0-9_]*\).*/\2/p'
budget=$(sed -n "$setting" "$here/config.toml" 2>/dev/null | tr -dc 0-9)
room=$((${{budget:-9216}} - 170))
more=0
printf '# Project memory\n\nThe full text of each line is under its key in {NAME}.\n\n'
sed -n -e '/^## Full text/q' -e '/^- /p' "$here/../{NAME}" | tr -d '\000-\010\013-\037' | {{
    while IFS= read -r line; do
        if [ ${{#line}} -lt $room ]; then
            printf '%s\n' "$line"
            room=$((room - ${{#line}} - 1))
        else
            more=$((more + 1))
        fi
    done
    [ $more -eq 0 ] || printf '\n%s more did not fit here; they are in that file.\n' $more
}}
"""),
)

_ESCAPE = (
    r"tr -d '\000-\010\013-\037' | "
    r"""sed -e 's/[\\"]/\\&/g' -e "s/$tab/\\\\t/g" -e 's/$/\\n/' | tr -d '\n'"""
)
_OPENING = r"""# Written by `nxs setup`. Wraps stdin in the JSON of a session-start hook.
export LC_ALL=C
tab=$(printf '\t')
"""


def json_filter(folder: str, form: str) -> Script:
    """For a host that reads only JSON from a hook. In `form`, TEXT stands for a JSON string."""
    texts = " ".join('"$text"' for _ in range(form.count("TEXT")))
    pattern = form.replace("TEXT", '"%s"')
    script = f"{_OPENING}text=$({_ESCAPE})\nprintf '{pattern}\\n' {texts}\n"
    file = f"{folder}/hooks/nxs-json.sh"
    return Script(file, "hook script", _proof_against_crlf(script))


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


class _Dialect(NamedTuple):
    """How one host's settings spell a hook."""

    handler: Handler
    at_root: Callable[[str], str]
    json_filter: Script | None = None
    comments: bool = False
    preamble: Mapping[str, Any] = {}


def _kit(name: str, dialect: _Dialect, server: dict[str, Any] | str, *permissions: Piece) -> Kit:
    """`server` is its entry in a JSON file, or its table in a TOML file."""
    host, wrapper = known.HOSTS[name], dialect.json_filter
    fallback = f"sh {INDEX.file} | sh {wrapper.file} || " if wrapper else f"sh {INDEX.file} || "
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
        _hook(name, dialect, "start", fallback=fallback),
        _hook(name, dialect, "start", " --pull", fallback),
        (INDEX, wrapper) if wrapper else (INDEX,),
        tuple(_hook(name, dialect, kind) for kind in host.events if kind != "start"),
        registered,
        permissions,
    )


def _hook(name: str, dialect: _Dialect, kind: str, flag: str = "", fallback: str = "") -> JsonValue:
    """The frame of its line is the mark by which set-up knows it again, so that must not change."""
    host, is_start = known.HOSTS[name], kind == "start"
    frame = dialect.at_root(f"{_PROGRAM} {name} {kind}FLAG 2>/dev/null || FALLBACKtrue")
    line = frame.replace("FLAG", flag).replace("FALLBACK", fallback)
    return JsonValue(
        host.hooks_file,
        _WHAT[kind],
        ("hooks", host.events[kind]),
        None,
        dialect.handler(line, host.matchers.get(kind), not is_start),
        mark=re.escape(frame).replace("FLAG", "( --pull)?").replace("FALLBACK", ".*"),
        signs=(_PROGRAM, _PRIME) if is_start else (_PROGRAM,),
        rival=_MEMORY_PRIME if is_start else "",
        comments=dialect.comments,
        preamble={**dialect.preamble},
    )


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


_STDIO = {"type": "stdio", **_SERVE}

HOSTS = {
    "claude": _kit("claude", _Dialect(_grouped(_SECONDS), _in_project), _STDIO),
    "codex": _kit(
        "codex",
        _Dialect(_grouped(_SECONDS), _through_git),
        '[mcp_servers.nxs]\ncommand = "nxs"\nargs = ["mcp", "serve"]',
        _CODEX_RULE,
    ),
    "copilot": _kit(
        "copilot",
        _Dialect(
            _flat("timeoutSec", _SECONDS, type="command"),
            _through_git,
            json_filter(".github", f'{{"additionalContext":TEXT,{_START_FORM}}}'),
            preamble={"version": 1},
        ),
        {**_STDIO, "tools": ["*"]},
    ),
    "cursor": _kit(
        "cursor",
        _Dialect(
            _flat("timeout", _SECONDS),
            _through_git,
            json_filter(".cursor", '{"additional_context":TEXT}'),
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
            json_filter(".gemini", f"{{{_START_FORM}}}"),
            comments=True,
        ),
        _SERVE,
    ),
}
