"""All that is known of each agent host."""

import errno
import os
from collections.abc import Mapping
from typing import NamedTuple

from gitstore.base import errors


class Host(NamedTuple):
    hooks_file: str
    servers_file: str
    """Where it looks for MCP servers."""
    events: Mapping[str, str]
    """Its name for each kind of event that it has."""
    matchers: Mapping[str, str]
    """For some kinds of event, the tools or triggers for which the hook runs."""
    variables: tuple[str, ...]
    """What it sets for the commands that its agent runs."""
    signs: tuple[str, ...]
    """Files and folders that show that a project is worked on with it."""
    first_start: str
    """What the user has to do before it runs the hooks."""
    granted: str = ""
    """What set-up lets its agent run without asking."""
    handbooks: tuple[str, ...] = ()
    """Files that it reads instead of AGENTS.md."""
    reads_agents_md: bool = True
    """Whether it does so at least where there is none of those."""
    cap: int | None = None
    """The most bytes of a hook's output that it passes on whole."""
    sandbox_advice: str = ""
    """For a write that its sandbox refuses."""
    structured_client: str = ""
    """How its MCP client's name starts, if that needs structured content in every result."""


_CLAUDE_EVENTS = {
    "start": "SessionStart",
    "subagent": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "tool": "PreToolUse",
    "file": "PostToolUse",
}
_CLAUDES_WRITING = "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"

HOSTS = {
    "claude": Host(
        ".claude/settings.json",
        ".mcp.json",
        _CLAUDE_EVENTS | {"failure": "PostToolUseFailure"},
        {
            "tool": _CLAUDES_WRITING,
            "file": f"Read|{_CLAUDES_WRITING}",
            "failure": "Bash|PowerShell",
        },
        variables=("CLAUDE_CODE_CHILD_SESSION",),
        signs=(".claude", "CLAUDE.md"),
        first_start="start Claude Code here, and trust the folder when it asks",
        granted="`nxm remember` and the commands of nxs that only read",
        handbooks=("CLAUDE.md", ".claude/CLAUDE.md"),
        cap=10_000,
    ),
    "codex": Host(
        ".codex/hooks.json",
        ".codex/config.toml",
        _CLAUDE_EVENTS,
        {"tool": "Bash|apply_patch", "file": "Bash|apply_patch"},
        variables=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
        signs=(".codex",),
        first_start="start Codex here, and trust the project and the hooks when it asks",
        granted="`nxm remember`, `classify`, `forget` and `confirm` outside the sandbox",
        cap=10_000,
        sandbox_advice="Codex's sandbox makes .git read-only. After `nxs setup codex`, "
        "`nxm remember` runs outside it if it stands alone, with its texts in single quotes and no "
        "pipe, variable or `cd`. Otherwise use the MCP tools, or ask to run the command outside "
        "the sandbox",
    ),
    "copilot": Host(
        ".github/hooks/nxs.json",
        ".github/mcp.json",
        {
            "start": "sessionStart",
            "subagent": "subagentStart",
            "prompt": "userPromptSubmitted",
            "tool": "preToolUse",
            "file": "postToolUse",
            "compacting": "preCompact",
        },
        {
            "tool": "edit|create|bash|apply_patch|powershell",
            "file": "view|edit|create|bash|apply_patch|powershell",
        },
        variables=("COPILOT_CLI",),
        signs=(".github/copilot-instructions.md", ".github/instructions"),
        first_start="start Copilot here, and trust the folder when it asks",
        cap=10_000,
    ),
    "cursor": Host(
        ".cursor/hooks.json",
        ".cursor/mcp.json",
        {
            "start": "sessionStart",
            "prompt": "beforeSubmitPrompt",
            "tool": "preToolUse",
            "file": "postToolUse",
        },
        {"tool": "Write|Delete|Shell", "file": "Read|Write|Shell"},
        variables=("CURSOR_AGENT",),
        signs=(".cursor", ".cursorrules"),
        first_start="open the project in Cursor as a trusted workspace",
        cap=10_000,
    ),
    "gemini": Host(
        ".gemini/settings.json",
        ".gemini/settings.json",
        {
            "start": "SessionStart",
            "prompt": "BeforeAgent",
            "tool": "BeforeTool",
            "file": "AfterTool",
            "compacting": "PreCompress",
        },
        # It announces an automatic compression before every request, needed or not.
        {
            "tool": "replace|write_file|run_shell_command",
            "file": "read_file|replace|write_file|run_shell_command",
            "compacting": "manual",
        },
        variables=("GEMINI_CLI",),
        signs=(".gemini", "GEMINI.md"),
        first_start="start Gemini CLI here, and trust the folder when it asks",
        handbooks=("GEMINI.md",),
        reads_agents_md=False,
        # Without it, it makes the first block the structured content, and refuses an array.
        structured_client="gemini-cli",
    ),
}
CAPS = {name: host.cap for name, host in HOSTS.items() if host.cap}
UNCAPPED = 30_000
"""What one event gets at most from a host that cuts nothing."""

# Copilot's cloud agent sets this for the commands that it runs.
_CLOUD_VARIABLES = ("COPILOT_AGENT_JOB_ID",)

# One agent may have started another, and Claude Code is the likeliest to be the outer one.
_INNERMOST_FIRST = ("codex", "gemini", "copilot", "cursor", "claude")


def running(given: str | None) -> str | None:
    """The agent host that this process works for, if any says so."""
    names = (os.environ.get("NXS_AGENT"), given, *surrounding())
    found = next((name.strip() for name in names if name and name.strip()), "")
    return found.encode(errors="replace").decode()[:100] or None


def in_cloud() -> bool:
    """Whether this is the clone of an agent that may push nothing but its own branch."""
    told = os.environ.get("NXS_CARRY", "")
    if told:
        return told.lower() not in ("0", "false")
    on_claudes = os.environ.get("CLAUDE_CODE_REMOTE") == "true"
    return on_claudes or any(map(os.environ.get, _CLOUD_VARIABLES))


def surrounding() -> list[str]:
    names = [name for name in _INNERMOST_FIRST if any(map(os.environ.get, HOSTS[name].variables))]
    # Its editor extensions set this one in people's terminals too.
    if os.environ.get("CLAUDECODE") and not os.isatty(0):
        names.append("claude")
    return names


def as_refusal(error: Exception) -> errors.NxsError:
    """As `errors.as_refusal`, with the host's advice where its sandbox may be the cause."""
    refusal = errors.as_refusal(error)
    if isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EPERM, errno.EACCES):
        for name in surrounding():
            if advice := HOSTS[name].sandbox_advice:
                return errors.NxsError(refusal.kind, refusal.cause, remedy=advice)
    return refusal


def needs_structured_content(client: str) -> bool:
    starts = tuple(host.structured_client for host in HOSTS.values() if host.structured_client)
    return client.startswith(starts)
