"""Answering one event of a host: which conversation it is in, and what that is owed.

Most events are owed nothing, so what only an answer needs is imported for that.
"""

import os
import time
from typing import TYPE_CHECKING

from gitstore.base.errors import NxsError
from gitstore.memory.retrieval import index, paths
from gitstore.memory.retrieval.work import MAX_TASK, Work, existing, of_text
from gitstore.memory.review.served import Served

from .conversation import Conversation, editing, peek, remove_old
from .events import Event

if TYPE_CHECKING:
    from gitstore.memory.prime import Primed

# Two hosts that run one settings file report the same compaction within this time.
_SAME_EVENT_SECONDS = 10
_MOST_FILES = 20
# Their transcripts keep what hooks have said. Other hosts resume without it.
_RESUME_WHOLE = ("claude", "codex")


def answer(told: Served, event: Event) -> str:
    """The text for the agent, if any. Only prime is given without a record of the conversation."""
    if event.kind in ("start", "subagent"):
        return _start(told, event)
    if not event.conversation:
        return ""
    if event.kind == "prompt":
        return _prompt(told, event)
    if event.kind == "file":
        return _file(told, event)
    if event.host == "gemini" and event.source == "auto":  # It says so before every request.
        return ""
    with editing(told.log.repo, event.conversation) as conversation:
        _owe_prime(conversation)
    return ""


def _start(told: Served, event: Event) -> str:
    from . import messages

    log, primed = told.log, _prime(told, event)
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
            return messages.at_start(told, conversation, primed)
    except (NxsError, OSError) as error:
        log.warn(f"this conversation is not recorded, and may be told something twice: {error}")
        return primed.text


def _prompt(told: Served, event: Event) -> str:
    from gitstore.memory.retrieval.matching import BUDGET, matches

    from . import messages

    log, prompt = told.log, event.prompt[:MAX_TASK]
    if prompt.startswith("# Project memory"):  # Copilot puts a subagent's prime before its task.
        ours = set(_prime(told, event).text.split("\n"))
        prompt = "\n".join(line for line in prompt.split("\n") if line not in ours)
    with editing(log.repo, event.conversation) as conversation:
        conversation.emptied_at = 0
        owed, budget = "", BUDGET
        if conversation.owed_prime:
            owed = messages.at_start(told, conversation, _prime(told, event)) + "\n"
            budget = _capped(event, budget, spent=len(owed.encode()))
        work = of_text(told.repo.root, event.cwd or told.repo.root, prompt)
        return owed + messages.at_prompt(told, conversation, work, matches(told, work), budget)


def _file(told: Served, event: Event) -> str:
    log, root = told.log, told.repo.root
    inner = (existing(root, event.cwd or root, path) for path in dict.fromkeys(event.paths))
    files = [path for path in inner if path and os.path.isfile(os.path.join(root, path))]
    files = [*dict.fromkeys(files)][:_MOST_FILES]
    # Where nothing can be recorded nothing is said, and no index need be built for it.
    if not files or not os.access(log.repo.private_dir, os.W_OK):
        return ""
    linked = index.read(told, lambda db: any(paths.links(db, files, (), {})))
    if not linked and not peek(log.repo, event.conversation).owed_prime:
        return ""
    from gitstore.memory.retrieval.matching import matches

    from . import messages

    found = matches(told, Work([], files, []))
    with editing(log.repo, event.conversation) as conversation:
        conversation.emptied_at = 0
        if conversation.owed_prime:  # Alone, since both together would pass the host's cap.
            return messages.at_start(told, conversation, _prime(told, event))
        return messages.at_file(told, conversation, files, found)


def _prime(told: Served, event: Event) -> "Primed":
    from gitstore import config
    from gitstore.workspace.prime import session_start

    budget = config.load(told.repo, told.log.warn).prime_budget
    return session_start(told, _capped(event, budget))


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
