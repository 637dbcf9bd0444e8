"""The JSON that each host takes back. Codex fails a hook for any field that it does not know."""

import json
from typing import Any

from gitstore.hosts.known import HOSTS

from .events import Event, Reply


def printed(event: Event, reply: Reply) -> str:
    form = {"cursor": _for_cursor, "gemini": _for_gemini, "copilot": _for_copilot}
    return json.dumps(form.get(event.host, _for_claude)(event, reply))


def _for_claude(event: Event, reply: Reply, host: str = "claude") -> dict[str, Any]:
    names = {**HOSTS["claude"].events, **HOSTS[host].events}
    said = {"hookEventName": names[event.kind], **_fields(reply)}
    output = {"hookSpecificOutput": said} if reply.text else {}
    return {**output, "systemMessage": reply.for_user} if reply.for_user else output


def _for_copilot(event: Event, reply: Reply) -> dict[str, Any]:
    """Its command line reads the fields at the top, and VS Code those of Claude Code."""
    output = _for_claude(event, reply)
    if reply.decision:  # VS Code shows the reason only to the user.
        output["hookSpecificOutput"]["additionalContext"] = reply.text
    return output | (_fields(reply) if reply.text else {})


def _for_gemini(event: Event, reply: Reply) -> dict[str, Any]:
    if reply.decision:
        return {"decision": reply.decision, "reason": reply.text}
    return _for_claude(event, reply, "gemini")


def _for_cursor(event: Event, reply: Reply) -> dict[str, Any]:
    if reply.decision:
        return {"permission": "deny", "agent_message": reply.text, "user_message": reply.text}
    go_on = {"continue": True} if event.kind == "prompt" else {}
    return {"additional_context": reply.text, **go_on} if reply.text else go_on


def _fields(reply: Reply) -> dict[str, str]:
    if reply.decision:
        return {"permissionDecision": reply.decision, "permissionDecisionReason": reply.text}
    return {"additionalContext": reply.text}
