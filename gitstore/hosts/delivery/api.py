"""Answering one event of a host.

A hook runs around every tool call and most have nothing to say, so this is the door: each step is
loaded once the event turns out to need it.
"""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from gitstore.base.errors import NxsError, Warn
from gitstore.base.visible import visible_line
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable
from gitstore.memory.snapshot import Scope, Snapshot, Snapshots
from gitstore.workspace.opening import UsersSnapshots, open_log

from .conversation import Conversation, editing, peek
from .events import STARTS, Event, Reply

if TYPE_CHECKING:
    from gitstore.git.places import Place

    from .starting import Start

_PATIENCE_SECONDS = 0.2


def respond(event: Event, complain: Warn, *, pull: bool) -> str:
    """What the hook prints for its host, if anything. With `pull`, a fetch starts afterwards."""
    if not any(reply := _reply(event, complain, pull)):
        return ""
    from .replies import printed

    return printed(event, reply)


def _reply(event: Event, complain: Warn, pull: bool) -> Reply:
    """A warning may quote a peer, so at a start it goes to the user and not to the agent."""
    repo, warnings = None, []

    def warn(text: str) -> None:
        complain(text)
        warnings.append(visible_line(f"nxs: {text}"))

    try:
        log = open_log(repo := _work_tree(event.cwd), warn, None, _PATIENCE_SECONDS)
        with closing(UsersSnapshots(log)) as snapshots:
            reply = _answer(snapshots, event)
        if pull:
            from gitstore.workspace.fetching import in_background

            in_background(log.repo)
    except Exception as error:
        if os.environ.get("NXS_DEBUG"):
            raise
        from . import trouble

        complain(trouble.line("has failed", error))
        return trouble.instead(event, repo, error)
    if event.kind == "start" and reply.text and warnings and not reply.for_user:
        return reply._replace(for_user=warnings[0])
    return reply


def _answer(snapshots: Snapshots, event: Event) -> Reply:
    repo = snapshots.log.repo
    if event.kind in STARTS:
        from . import starting

        return starting.answer(snapshots.take(Scope.AGENT), event)
    if event.kind == "tool":
        return _before_tool(snapshots.take(Scope.AGENT), event)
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
        return Reply(_after_tool(snapshots.take(Scope.AGENT), event, seen))
    if not (event.prompt or event.attached or seen.lacks_prime(event.host)):
        return Reply()
    return Reply(_at_prompt(snapshots.take(Scope.AGENT), event, seen))


def _before_tool(snapshot: Snapshot, event: Event) -> Reply:
    from . import stopping

    started, found = stopping.examine(snapshot, event)
    if found:
        from .deciding import decide

        return decide(snapshot, event, found)
    if event.host == "claude" and any(run.program in ("nxm", "nxs") for run in started):
        from .asking import beyond_claudes

        if why := beyond_claudes(snapshot.repo, started):
            return Reply(why, decision="ask")
    return Reply()


def _after_tool(snapshot: Snapshot, event: Event, seen: Conversation) -> str:
    from . import tools

    named, traps, solved = _after_command(snapshot, event, seen)
    files = tools.files_among(snapshot, named)
    is_owed = (
        seen.owed or seen.lacks_prime(event.host) or (seen.is_subagent and seen.rounds_of_rules)
    )
    if not (traps or solved or is_owed or (files and _bears_on(snapshot, files))):
        return ""
    from . import offers

    start = _owed_start(snapshot, event, seen)
    return offers.after_tool(snapshot, event, seen, start, files, traps, solved)


def _bears_on(snapshot: Snapshot, files: "list[Place]") -> bool:
    """Whether any memory does, perhaps under a name that a file has had before."""
    from .tools import are_linked

    is_linked, tied = are_linked(snapshot, files)
    if not tied:
        return is_linked
    from gitstore.memory.checkout.api import known_names

    moved = known_names(snapshot.log, files[0].repo, tied).values()
    return any(f"{file.path}/".startswith(f"{now}/") for now in moved for file in files)


def _after_command(
    snapshot: Snapshot, event: Event, seen: Conversation
) -> tuple[Iterable[str], list[str], bool]:
    """The files that it names, the keys of its traps, and whether it has just been made to work."""
    if not event.call.line:
        return event.call.paths, [], False
    from . import outcome

    ended = outcome.examine(snapshot, event)
    traps = ended.traps
    if ended.failed and ended.output and not traps:
        from gitstore.memory.retrieval.failures import explaining

        traps = [*filter(None, [explaining(snapshot, ended.output)])]
    # What a memory has explained is known already.
    return ended.files, traps, not traps and outcome.is_solved(snapshot, event, seen, ended)


def _at_prompt(snapshot: Snapshot, event: Event, seen: Conversation) -> str:
    from . import offers

    start, prompt = _owed_start(snapshot, event, seen), offers.task_of(event)
    if prompt.startswith("# Project memory"):  # Copilot puts a subagent's prime first.
        event = event._replace(prompt=(start or _start(snapshot, event)).taken_out_of(prompt))
    as_of, changes = snapshot.state(), []
    if seen.may_lack_news(as_of, snapshot.repo):
        from .news import changes_for

        changes = changes_for(snapshot, event, seen)
    return offers.at_prompt(snapshot, event, seen, start, changes, as_of)


def _owed_start(snapshot: Snapshot, event: Event, seen: Conversation) -> "Start | None":
    from .offers import wants_prime

    return _start(snapshot, event) if wants_prime(snapshot, event, seen) else None


def _start(snapshot: Snapshot, event: Event) -> "Start":
    from .starting import prepared

    return prepared(snapshot, event)


def _work_tree(agents_folder: str) -> Repository:
    """The project's, or the linked worktree of it into which the agent has moved."""
    ours = Repository.discover(".")
    if agents_folder == ours.root or "GIT_DIR" in os.environ:
        return ours
    try:
        theirs = Repository.discover(agents_folder)
    except NxsError:
        return ours
    return theirs if theirs.common_dir == ours.common_dir else ours
