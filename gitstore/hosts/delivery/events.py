"""What a host sends to a hook.

Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own. So a
payload is read by the fields that it has, whichever host's file has named the hook.
"""

import os
import re
from typing import NamedTuple

from . import calls
from .calls import Call, first_text

STARTS = ("start", "subagent")
AFTER_A_TOOL = ("file", "failure")
KINDS = (*STARTS, "prompt", "tool", *AFTER_A_TOOL, "compacting")
# What hosts put into a prompt themselves.
_HOSTS_OWN = (
    r"<((?:task|system|subagent|agent|shell)[-_]notification|system[-_]reminder|hook_context"
    r"|local-command-\w+|bash-\w+|ide_\w+|teammate-message|turn_aborted)\b[^<>]*+>"
)


class Event(NamedTuple):
    """`conversation` is empty where the payload names none."""

    host: str
    named_by: str
    """The host whose settings hold the hook."""
    kind: str
    conversation: str
    source: str
    cwd: str
    prompt: str
    attached: list[str]
    call: Call


class Reply(NamedTuple):
    """`decision` is deny or ask, for a tool call, and `text` is then its reason."""

    text: str = ""
    for_user: str = ""
    decision: str = ""


def parse(named_by: str, kind: str, sent: object) -> Event:
    """What is no JSON object reads as an event about which nothing is known."""
    payload, host = sent if isinstance(sent, dict) else {}, named_by
    if "conversation_id" in payload:
        host = "cursor"
    elif host == "claude" and "timestamp" in payload:
        host = "copilot"
    conversation = first_text(payload, "agent_id", "agentId")
    if not conversation and kind != "subagent":  # There the session's id is the parent's.
        conversation = first_text(payload, "conversation_id", "session_id", "sessionId")
    cwd = os.path.abspath(first_text(payload, "cwd").replace("\0", ""))
    attachments = given if isinstance(given := payload.get("attachments"), list) else []
    return Event(
        host,
        named_by,
        kind,
        conversation,
        first_text(payload, "source", "trigger"),
        cwd,
        _users_words(first_text(payload, "prompt")),
        [
            first_text(a, "file_path", "filePath", "path")
            for a in attachments
            if isinstance(a, dict)
        ],
        calls.parse(host, payload, cwd) if kind in ("tool", *AFTER_A_TOOL) else Call(),
    )


def _users_words(prompt: str) -> str:
    """A notification has none, even where a line of the host's goes before its tag."""
    if "<" not in prompt and not prompt.startswith("["):
        return prompt
    words, at, tags = [], 0, re.compile(_HOSTS_OWN)
    while tag := tags.search(prompt, at):
        if (end := prompt.find(f"</{tag[1]}>", tag.end())) < 0:
            break
        if "notification" in tag[1] and not at and prompt[: tag.start()].strip()[:1] in ("", "["):
            return ""
        words.append(prompt[at : tag.start()])
        at = end + len(tag[1]) + 3
    said = "".join([*words, prompt[at:]]).strip()
    return "" if said.upper().startswith("[SYSTEM NOTIFICATION") else said
