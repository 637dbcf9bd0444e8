"""nxs-hook HOST EVENT [--pull]: what an agent host runs, with the event's JSON on stdin.

It runs around every tool call, so it imports no click, and it and the log have `_thread` for
`threading`. It exits 0 whatever happens: a failure of ours must stop neither a prompt nor a tool.
"""

import _thread
import json
import os
import sys

from gitstore.base.visible import visible
from gitstore.hosts.delivery import api as delivery
from gitstore.hosts.delivery import events
from gitstore.hosts.delivery.events import KINDS

_INPUT_SECONDS = 0.5
_MOST_INPUT = 32 * 1024 * 1024


def run(words: list[str]) -> int:
    if len(words) < 2 or words[1] not in KINDS:
        _complain(f"usage: nxs-hook HOST {'|'.join(KINDS)} [--pull]; `nxs setup` writes the calls")
        return 1  # Not 2, which hosts take for an order to block.
    event = events.parse(words[0], words[1], _payload(_input()))
    if printed := delivery.respond(event, _complain, pull="--pull" in words[2:]):
        print(printed, flush=True)
    return 0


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


def _complain(text: str) -> None:
    print(visible(text), file=sys.stderr)
