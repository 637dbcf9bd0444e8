"""Prime for one conversation: at its start, or with a later event where the host needs that."""

import time
from typing import NamedTuple

from gitstore.base.budget import size_of
from gitstore.base.errors import NxsError
from gitstore.hosts.known import CAPS
from gitstore.log import Db, stored_text
from gitstore.memory import MODULE, RULES, view
from gitstore.memory.prime import Primed
from gitstore.memory.snapshot import Snapshot
from gitstore.workspace.prime import session_start

from . import trouble
from .conversation import Conversation, checksum, editing, remove_old
from .events import Event, Reply

# Two hosts that run one settings file report the same compaction within this time.
_SAME_EVENT_SECONDS = 10
# Their transcripts keep what hooks have said. Other hosts resume without it.
_RESUME_WHOLE = ("claude", "codex")
_ROUNDS_OF_RULES = 3
_SINCE = "Project memory since this conversation began:\n"


class Start(NamedTuple):
    """All that a start needs from the store and from git."""

    primed: Primed
    trouble: str
    versions: dict[str, str]
    rules: list[tuple[str, str | None, str]]
    as_of: str
    head: str

    @property
    def text(self) -> str:
        return self.primed.text + (f"\n{self.trouble}\n" if self.trouble else "")

    def taken_out_of(self, prompt: str) -> str:
        ours = set(self.text.split("\n"))
        return "\n".join(line for line in prompt.split("\n") if line not in ours)

    def told_to(self, conversation: Conversation) -> str:
        """Prime; or, where the conversation still has it, the lines that it has gained."""
        lines = [x for x in self.primed.lines if checksum(x.key) not in conversation.lines]
        conversation.lines |= {checksum(x.key): self.versions.get(x.key, "") for x in lines}
        conversation.head = conversation.head or self.head
        was_primed, conversation.primed, conversation.owed_prime = conversation.primed, True, False
        if was_primed:
            return _SINCE + "".join(line.text for line in lines) if lines else ""
        conversation.begin(self.as_of, self.rules)
        conversation.note("trouble", self.trouble)
        whole = {x.key for x in self.primed.lines if x.category == RULES and x.introduction}
        if any(key not in whole for key, _, patterns in self.rules if not patterns):
            conversation.rounds_of_rules = _ROUNDS_OF_RULES
        return self.text


def answer(snapshot: Snapshot, event: Event) -> Reply:
    """Only prime is given without a record of the conversation."""
    start, repo = prepared(snapshot, event), snapshot.repo
    text = start.text
    try:
        if event.conversation:
            with editing(repo, event.conversation) as conversation:
                text = _for(conversation, event, start)
            remove_old(repo)
    except (NxsError, OSError) as error:
        snapshot.log.warn(f"this conversation is not recorded, and gets only the index: {error}")
    return Reply(text, start.trouble if start.trouble in text else "")


def prepared(snapshot: Snapshot, event: Event) -> Start:
    budget, problem = trouble.prime_budget(snapshot.repo, snapshot.log.warn)
    as_of = snapshot.state()
    cap = CAPS.get(event.host, budget + 1000) - (size_of(problem) + 2 if problem else 0)
    primed = session_start(snapshot, min(budget, cap))

    def query(db: Db) -> tuple[dict[str, str], list[tuple[str, str | None, str]]]:
        versions = {}
        for line in primed.lines:
            body = line.older_body or stored_text(db, MODULE, line.key, "body")
            versions[line.key] = checksum(line.introduction, body)
        return versions, view.rule_lines(db)

    versions, rules = snapshot.read(view.VIEW, query) if event.conversation else ({}, [])
    head = snapshot.repo.ref("HEAD") if any(line.tied for line in primed.lines) else None
    return Start(primed, problem, versions, rules, as_of, head or "")


def _for(conversation: Conversation, event: Event, start: Start) -> str:
    if event.host == "gemini" and event.source == "clear":  # It discards this output.
        conversation.owe_prime()
        return ""
    if _has_lost_context(event) and time.time() - conversation.emptied_at > _SAME_EVENT_SECONDS:
        conversation.empty()
    conversation.is_subagent = event.kind == "subagent"
    return start.told_to(conversation)


def _has_lost_context(event: Event) -> bool:
    if event.source == "resume":
        return event.host not in _RESUME_WHOLE
    return event.source in ("compact", "clear")
