"""nxs-hook HOST EVENT [--pull]: what an agent host runs, with the event's JSON on stdin.

It runs around every tool call, so it imports no click, and it and the log have `_thread` for
`threading`. It exits 0 whatever happens: a failure of ours must stop neither a prompt nor a tool.
"""

import _thread
import json
import os
import sys
from contextlib import closing

from gitstore.base.errors import NxsError
from gitstore.base.visible import visible, visible_line
from gitstore.git.repository import Repository
from gitstore.hosts.delivery import api as delivery
from gitstore.hosts.delivery import events
from gitstore.hosts.delivery.events import KINDS, Event, Reply
from gitstore.memory.personal.stores import Stores
from gitstore.memory.snapshot import Snapshots
from gitstore.workspace.opening import open_log

_INPUT_SECONDS = 0.5
_PATIENCE_SECONDS = 0.2
_MOST_INPUT = 32 * 1024 * 1024


def run(words: list[str]) -> int:
    if len(words) < 2 or words[1] not in KINDS:
        _complain(f"usage: nxs-hook HOST {'|'.join(KINDS)} [--pull]; `nxs setup` writes the calls")
        return 1  # Not 2, which hosts take for an order to block.
    event = events.parse(words[0], words[1], _payload(_input()))
    if any(reply := _answer(event, pull="--pull" in words[2:])):
        from gitstore.hosts.delivery.replies import printed

        print(printed(event, reply), flush=True)
    return 0


def _answer(event: Event, pull: bool) -> Reply:
    """A warning may quote a peer, so at a start it goes to the user and not to the agent."""
    repo, warnings = None, []

    def warn(text: str) -> None:
        _complain(text)
        warnings.append(visible_line(f"nxs: {text}"))

    try:
        log = open_log(repo := _work_tree(event.cwd), warn, None, _PATIENCE_SECONDS)
        stores = Stores(log)
        with closing(log), closing(stores), closing(Snapshots(log, stores.existing)) as snapshots:
            reply = delivery.answer(snapshots, event)
        if pull:
            from gitstore.workspace.fetching import in_background

            in_background(log.repo)
    except Exception as error:
        if os.environ.get("NXS_DEBUG"):
            raise
        from gitstore.hosts.delivery import trouble

        _complain(trouble.line("has failed", error))
        return trouble.instead(event, repo, error)
    if event.kind == "start" and reply.text and warnings and not reply.for_user:
        return reply._replace(for_user=warnings[0])
    return reply


def _payload(data: bytes) -> object:
    """A session start is owed prime even where its event cannot be read."""
    try:
        return json.loads(data) if data.strip() else None
    except (ValueError, RecursionError) as error:
        _complain(f"nxs-hook: the event is not valid JSON ({error})")
        return None


def _input() -> bytes:
    """What has arrived in time: a host may leave stdin open, or give a terminal."""
    chunks: list[bytes] = []

    def read() -> None:
        size = 0
        try:
            while size < _MOST_INPUT and (chunk := os.read(0, 1 << 20)):
                chunks.append(chunk)
                size += len(chunk)
        except OSError as error:
            _complain(f"nxs-hook: cannot read the event: {error.strerror}")
        reading.release()

    reading = _thread.allocate_lock()
    reading.acquire()
    _thread.start_new_thread(read, ())
    reading.acquire(timeout=_INPUT_SECONDS)
    return b"".join(chunks)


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


def _complain(text: str) -> None:
    print(visible(text), file=sys.stderr)
