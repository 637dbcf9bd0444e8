"""What a host sends to a hook, and the JSON that it takes back. All pure.

Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own. So a
payload is read by the fields that it has, whichever host's file has named the hook.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitstore.memory.retrieval.words import paths_in

KINDS = ("start", "subagent", "prompt", "file", "compacting")
_PATH_FIELDS = {"file_path", "filePath", "path", "notebook_path", "absolute_path", "files"}
_COMMAND_FIELDS = {"command", "input", "patch"}
_PATCHED = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.++)"


class Event(NamedTuple):
    """`conversation` is empty where the payload names none. `paths` may be anything typed."""

    host: str
    kind: str
    conversation: str
    source: str
    cwd: str
    prompt: str
    paths: list[str]


def parse(host: str, kind: str, sent: object) -> Event:
    """What is no JSON object reads as an event about which nothing is known."""
    payload = sent if isinstance(sent, dict) else {}

    def text(*names: str) -> str:
        return next((v for v in map(payload.get, names) if v and isinstance(v, str)), "")

    if "conversation_id" in payload:
        host = "cursor"
    elif host == "claude" and "timestamp" in payload:
        host = "copilot"
    conversation = text("agent_id", "agentId")
    if not conversation and kind != "subagent":  # There the session's id is the parent's.
        conversation = text("conversation_id", "session_id", "sessionId")
    arguments = payload.get("tool_input", payload.get("toolArgs"))
    if isinstance(arguments, str):
        arguments = _object(arguments) or {"patch": arguments}
    return Event(
        host,
        kind,
        conversation,
        text("source", "trigger"),
        text("cwd"),
        _users_words(text("prompt")),
        [*_paths(arguments)],
    )


def reply(event: Event, text: str) -> str:
    """Codex fails a hook for any field that it does not know, so each host gets only its own."""
    from gitstore.hosts.known import HOSTS  # Most events get no reply.

    if event.host == "cursor":
        go_on = {"continue": True} if event.kind == "prompt" else {}
        return json.dumps({"additional_context": text, **go_on})
    # Copilot has other names in its settings, but reads Claude Code's in a reply.
    names = {**HOSTS["claude"].events, **(HOSTS["gemini"].events if event.host == "gemini" else {})}
    output = {"hookSpecificOutput": {"hookEventName": names[event.kind], "additionalContext": text}}
    if event.host == "copilot":  # Its command line reads this field, and VS Code the other.
        return json.dumps({**output, "additionalContext": text})
    return json.dumps(output)


def _object(text: str) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _users_words(prompt: str) -> str:
    """Claude reports a finished subagent as a prompt, and Gemini puts prime before the first."""
    if prompt.startswith("<task-notification>"):
        return ""
    if prompt.startswith("<hook_context>"):
        return prompt.partition("</hook_context>")[2]
    return prompt


def _paths(value: object, field: str = "", depth: int = 4) -> Iterator[str]:
    if isinstance(value, dict) and depth:
        for name, inner in value.items():
            yield from _paths(inner, name, depth - 1)
    elif isinstance(value, list) and depth:
        for inner in value:
            yield from _paths(inner, field, depth - 1)
    elif isinstance(value, str) and field in _PATH_FIELDS:
        yield value
    elif isinstance(value, str) and field in _COMMAND_FIELDS:
        # Codex has no tool for reading: it runs `cat` or `sed`, and edits with a patch.
        quoted = re.findall(r"""["']([^"'\n]++)["']""", value)
        yield from map(str.strip, re.findall(_PATCHED, value) or paths_in(value) + quoted)
