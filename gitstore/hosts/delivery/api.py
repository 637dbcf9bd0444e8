"""Answering one event of a host. Each kind loads only what it needs."""

import os

from gitstore.log.folders import disposable
from gitstore.memory.snapshot import Scope, Snapshots

from .conversation import editing, peek
from .events import STARTS, Event, Reply


def answer(snapshots: Snapshots, event: Event) -> Reply:
    repo = snapshots.log.repo
    if event.kind in STARTS:
        from . import starting

        return starting.answer(snapshots.take(Scope.AGENT), event)
    if event.kind == "tool":
        from . import stopping

        return stopping.answer(snapshots.take(Scope.AGENT), event)
    # Where nothing can be recorded, all would be said again with every event.
    folder = disposable(repo)
    if not event.conversation or (os.path.isdir(folder) and not os.access(folder, os.W_OK)):
        return Reply()
    if event.kind == "compacting":
        if (event.host, event.source) != ("gemini", "auto"):  # It says so before every request.
            with editing(repo, event.conversation) as conversation:
                conversation.owe_prime()
        return Reply()
    seen = peek(repo, event.conversation)
    if event.kind != "prompt":
        from . import tools

        return Reply(tools.answer(snapshots.take(Scope.AGENT), event, seen))
    if not (event.prompt or event.attached or seen.lacks_prime(event.host)):
        return Reply()
    from .telling import at_prompt

    return Reply(at_prompt(snapshots.take(Scope.AGENT), event, seen))
