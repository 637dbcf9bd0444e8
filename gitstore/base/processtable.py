"""What the system says of other processes. One that has ended or is hidden from us is left out."""

import contextlib
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import libraries

if TYPE_CHECKING:
    from psutil import Process

_GRACE_SECONDS = 1.0


def ancestors() -> Iterator[list[str]]:
    """The command lines of the processes that started this one, nearest first."""
    with _where_seen():
        for process in libraries.psutil.Process().parents():
            if words := process.cmdline():
                yield words


def working_here() -> Iterator[list[str]]:
    """The command lines of the processes that have this one's working folder."""
    with _where_seen():
        for process in libraries.psutil.process_iter():
            with _where_seen():
                if os.path.samefile(process.cwd(), ".") and (words := process.cmdline()):
                    yield words


def descendants(pid: int) -> dict[int, int]:
    """Each process below `pid`, with its age in seconds."""
    ages = {}
    for process in _family(pid)[1:]:
        with _where_seen():
            ages[process.pid] = max(0, int(time.time() - process.create_time()))
    return ages


def leads_terminal_of(pid: int) -> bool:
    """Whether this very process is the foreground job on the terminal of `pid`."""
    with _where_seen(), open("/dev/tty", "rb", buffering=0) as terminal:
        leads = os.tcgetpgrp(terminal.fileno()) == os.getpid()
        theirs, ours = libraries.psutil.Process(pid), libraries.psutil.Process()
        return leads and theirs.terminal() == ours.terminal()
    return False


def end_family(pid: int) -> None:
    """End a process and all below it. They are asked first, so that git removes its lock files."""
    family = _family(pid)
    for end in (libraries.psutil.Process.terminate, libraries.psutil.Process.kill):
        for process in family:
            with _where_seen():
                end(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while (family := _survivors(family)) and time.monotonic() < deadline:
            time.sleep(0.02)


def _family(pid: int) -> list["Process"]:
    """The process, and then its descendants."""
    family = []
    with _where_seen():
        family.append(libraries.psutil.Process(pid))
        family += family[0].children(recursive=True)
    return family


def _survivors(family: list["Process"]) -> list["Process"]:
    """With what they have started since. Nothing is reaped, since its starter wants the code."""
    alive: set[Process] = set()
    for process in family:
        with _where_seen():
            if process.is_running() and process.status() != libraries.psutil.STATUS_ZOMBIE:
                alive.update(_family(process.pid))
    return [*alive]


def _where_seen() -> contextlib.suppress:
    """A sandbox may hide the whole table."""
    return contextlib.suppress(libraries.psutil.Error, OSError)
