"""nxs-hook HOST EVENT [--pull]: what an agent host runs, with the event's JSON on stdin.

It runs after every tool call, so it imports no click. It exits 0 whatever happens, except where a
session start has no prime to give: the hook's line then falls back on the document's index.
"""

import json
import os
import sys
import threading
from contextlib import closing

from gitstore.base.errors import NxsError
from gitstore.base.visible import visible
from gitstore.git.repository import Repository
from gitstore.hosts.delivery import api as delivery
from gitstore.hosts.delivery import events
from gitstore.hosts.delivery.events import KINDS
from gitstore.memory.personal.stores import Stores
from gitstore.memory.snapshot import Snapshots
from gitstore.workspace.opening import open_log

_INPUT_SECONDS = 0.5
_PATIENCE_SECONDS = 0.2
_MOST_INPUT = 32 * 1024 * 1024
_FETCH = "--fetch"


def run(words: list[str]) -> int:
    if words != [_FETCH] and (len(words) < 2 or words[1] not in KINDS):
        _complain(f"usage: nxs-hook HOST {'|'.join(KINDS)} [--pull]; `nxs setup` writes the calls")
        return 1  # Not 2, which hosts take for an order to block.
    try:
        if words == [_FETCH]:
            _fetch()
        else:
            _answer(words[0], words[1], pull="--pull" in words[2:])
    except Exception as error:
        if os.environ.get("NXS_DEBUG"):
            raise
        from gitstore.hosts.known import as_refusal

        _complain(f"nxs-hook: {as_refusal(error).msg}")
        return 1 if "start" in words or "subagent" in words else 0
    return 0


def _answer(host: str, kind: str, pull: bool) -> None:
    event = events.parse(host, kind, _payload(_input()))
    log = open_log(_work_tree(event.cwd), _complain, None, _PATIENCE_SECONDS)
    if pull:
        _fetch_in_background(log.repo.root)
    stores = Stores(log)
    with closing(log), closing(stores), closing(Snapshots(log, stores.existing)) as snapshots:
        if text := delivery.answer(snapshots, event):
            print(events.reply(event, text), flush=True)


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

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(_INPUT_SECONDS)
    return b"".join(chunks)


def _work_tree(agents_folder: str) -> Repository:
    """The project's, or the linked worktree of it into which the agent has moved."""
    ours = Repository.discover(".")
    if agents_folder in ("", ours.root) or "GIT_DIR" in os.environ:
        return ours
    try:
        theirs = Repository.discover(agents_folder)
    except NxsError:
        return ours
    return theirs if theirs.common_dir == ours.common_dir else ours


def _fetch_in_background(folder: str) -> None:
    """In a session of its own it has no terminal on which git or ssh could ask for anything."""
    import subprocess

    never_ask = {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
    }
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, _FETCH],
        cwd=folder,
        env={**os.environ, **never_ask},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _fetch() -> None:
    from gitstore.workspace.sync import fetch_only

    with closing(open_log(Repository.discover("."), _complain, None, 1.0)) as log:
        fetch_only(log)


def _complain(text: str) -> None:
    print(visible(text), file=sys.stderr)


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
