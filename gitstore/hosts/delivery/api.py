"""Answering one event of a host: which conversation it is in, and what that is owed.

Most events are owed nothing, so what only an answer needs is imported for that.
"""

import os
import time
from typing import TYPE_CHECKING

from gitstore.base.errors import NxsError
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable
from gitstore.memory.retrieval import index, paths
from gitstore.memory.retrieval.work import MAX_TASK, existing, of_text
from gitstore.memory.snapshot import Scope, Snapshot, Snapshots

from .conversation import Conversation, editing, peek, remove_old
from .events import Event

if TYPE_CHECKING:
    from gitstore.memory.prime import Primed

# Two hosts that run one settings file report the same compaction within this time.
_SAME_EVENT_SECONDS = 10
_MOST_FILES = 20
# Their transcripts keep what hooks have said. Other hosts resume without it.
_RESUME_WHOLE = ("claude", "codex")


def answer(snapshots: Snapshots, event: Event) -> str:
    """The text for the agent, if any. Only prime is given without a record of the conversation."""
    if event.kind in ("start", "subagent"):
        return _start(snapshots.take(Scope.AGENT), event)
    if not event.conversation:
        return ""
    if event.kind == "prompt":
        return _prompt(snapshots.take(Scope.AGENT), event)
    if event.kind == "file":
        files = _files(snapshots.log.repo, event)
        return _file(snapshots.take(Scope.AGENT), event, files) if files else ""
    if event.host == "gemini" and event.source == "auto":  # It says so before every request.
        return ""
    with editing(snapshots.log.repo, event.conversation) as conversation:
        _owe_prime(conversation)
    return ""


def _start(snapshot: Snapshot, event: Event) -> str:
    from . import messages

    log, primed = snapshot.log, _prime(snapshot, event)
    if not event.conversation:
        return primed.text
    try:
        with editing(log.repo, event.conversation) as conversation:
            remove_old(log.repo)
            if event.host == "gemini" and event.source == "clear":  # It discards this output.
                _owe_prime(conversation)
                return ""
            if (
                _has_lost_context(event)
                and time.time() - conversation.emptied_at > _SAME_EVENT_SECONDS
            ):
                conversation.empty()
            return messages.at_start(snapshot, conversation, primed)
    except (NxsError, OSError) as error:
        log.warn(f"this conversation is not recorded, and may be told something twice: {error}")
        return primed.text


def _prompt(snapshot: Snapshot, event: Event) -> str:
    from . import messages

    log, prompt = snapshot.log, event.prompt[:MAX_TASK]
    if prompt.startswith("# Project memory"):  # Copilot puts a subagent's prime before its task.
        ours = set(_prime(snapshot, event).text.split("\n"))
        prompt = "\n".join(line for line in prompt.split("\n") if line not in ours)
    with editing(log.repo, event.conversation) as conversation:
        conversation.emptied_at = 0
        owed, budget = "", messages.PROMPT_BUDGET
        if conversation.owed_prime:
            owed = messages.at_start(snapshot, conversation, _prime(snapshot, event)) + "\n"
            budget = _capped(event, budget, spent=len(owed.encode()))
        work = of_text(snapshot.repo.root, event.cwd or snapshot.repo.root, prompt)
        return owed + messages.at_prompt(snapshot, conversation, work, budget)


def _files(repo: Repository, event: Event) -> list[str]:
    # Where nothing can be recorded nothing is said, and no index need be built for it.
    if not os.access(disposable(repo), os.W_OK):
        return []
    inner = (existing(repo.root, event.cwd or repo.root, p) for p in dict.fromkeys(event.paths))
    files = (path for path in inner if path and os.path.isfile(os.path.join(repo.root, path)))
    return [*dict.fromkeys(files)][:_MOST_FILES]


def _file(snapshot: Snapshot, event: Event, files: list[str]) -> str:
    log = snapshot.log
    linked = index.read(snapshot, lambda db: any(paths.links(db, files, (), {})))
    if not linked and not peek(log.repo, event.conversation).owed_prime:
        return ""
    from . import messages

    found = messages.about_files(snapshot, files)
    with editing(log.repo, event.conversation) as conversation:
        conversation.emptied_at = 0
        if conversation.owed_prime:  # Alone, since both together would pass the host's cap.
            return messages.at_start(snapshot, conversation, _prime(snapshot, event))
        return messages.at_file(snapshot, conversation, files, found)


def _prime(snapshot: Snapshot, event: Event) -> "Primed":
    from gitstore import config
    from gitstore.workspace.prime import session_start

    budget = config.load(snapshot.repo, snapshot.log.warn).prime_budget
    return session_start(snapshot, _capped(event, budget))


def _capped(event: Event, budget: int, spent: int = 0) -> int:
    """As much of `budget` as the host passes on after `spent` bytes."""
    from gitstore.hosts.known import CAPS

    return min(budget, CAPS[event.host] - spent) if event.host in CAPS else budget


def _has_lost_context(event: Event) -> bool:
    if event.source == "resume":
        return event.host not in _RESUME_WHOLE
    return event.source in ("compact", "clear")


def _owe_prime(conversation: Conversation) -> None:
    conversation.empty()
    conversation.owed_prime = True
