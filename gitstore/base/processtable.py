"""What the system says of other processes. One that has ended or is hidden from us is left out.

Importing psutil takes 23 ms, so callers import this module only when they ask.
"""

import contextlib
import os
import time
from collections.abc import Iterator

import psutil

_GRACE_SECONDS = 1.0
# A sandbox may hide the whole table.
_UNSEEN = (psutil.Error, OSError)


def ancestors() -> Iterator[list[str]]:
    """The command lines of the processes that started this one, nearest first."""
    with contextlib.suppress(*_UNSEEN):
        for process in psutil.Process().parents():
            if words := process.cmdline():
                yield words


def working_here() -> Iterator[list[str]]:
    """The command lines of the processes that have this one's working folder."""
    with contextlib.suppress(*_UNSEEN):
        for process in psutil.process_iter():
            with contextlib.suppress(*_UNSEEN):
                if os.path.samefile(process.cwd(), ".") and (words := process.cmdline()):
                    yield words


def descendants(pid: int) -> dict[int, int]:
    """Each process below `pid`, with its age in seconds."""
    ages = {}
    for process in _family(pid)[1:]:
        with contextlib.suppress(*_UNSEEN):
            ages[process.pid] = max(0, int(time.time() - process.create_time()))
    return ages


def leads_terminal_of(pid: int) -> bool:
    """Whether this very process is the foreground job on the terminal of `pid`."""
    with contextlib.suppress(*_UNSEEN), open("/dev/tty", "rb", buffering=0) as terminal:
        leads = os.tcgetpgrp(terminal.fileno()) == os.getpid()
        return leads and psutil.Process(pid).terminal() == psutil.Process().terminal()
    return False


def end_family(pid: int) -> None:
    """End a process and all below it. They are asked first, so that git removes its lock files."""
    family = _family(pid)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with contextlib.suppress(*_UNSEEN):
                end(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while (family := _survivors(family)) and time.monotonic() < deadline:
            time.sleep(0.02)


def _family(pid: int) -> list[psutil.Process]:
    """The process, and then its descendants."""
    family = []
    with contextlib.suppress(*_UNSEEN):
        family.append(psutil.Process(pid))
        family += family[0].children(recursive=True)
    return family


def _survivors(family: list[psutil.Process]) -> list[psutil.Process]:
    """With what they have started since. Nothing is reaped, since its starter wants the code."""
    alive: set[psutil.Process] = set()
    for process in family:
        with contextlib.suppress(*_UNSEEN):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.update(_family(process.pid))
    return [*alive]
