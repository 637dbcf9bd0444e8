"""Running a git command that talks to a remote: it may be slow, but it may not stand still."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO

from gitstore.base.processtable import end_family

from .repository import Repository
from .run import Finished, blame_old_git, environment, not_started

if sys.platform != "win32":
    import termios

Progress = Callable[[str], None]
"""Takes a line that replaces the one before. An empty one ends the transfer."""
Meanwhile = Callable[[], object]
"""Short work that is done while git is at its own."""
_METER = re.compile(r"(remote: )?[A-Z][A-Za-z ]+: +\d+(%.*|, done\.)? *")
_CHATTER = re.compile(r"(remote: )?(Total \d|Delta compression)|From \S| [ *+=-] \S.* -> ")


class Stalled(Exception):
    pass


def transfer(
    repo: Repository,
    *args: str,
    timeout: float | None,
    progress: Progress | None = None,
    meanwhile: Meanwhile | None = None,
) -> Finished:
    """Raises Stalled after `timeout` seconds in which no data came and git reported no progress.

    Output goes to files, since a pipe stays open for as long as a daemon such as ssh's master.
    """
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        out, err, pack = (
            stack.enter_context(open(os.path.join(folder, name), "ab", buffering=0))
            for name in ("out", "err", "pack")
        )
        try:
            process = subprocess.Popen(
                ["git", *args],
                cwd=repo.root,
                # Git shows no meter for a pack of few objects, however large. It can trace one.
                env=environment({**repo.env, "GIT_TRACE_PACKFILE": pack.name}),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
        except FileNotFoundError as error:
            raise not_started(error) from None
        printed, said = (stack.enter_context(open(file.name, "rb")) for file in (out, err))
        with _supervised(process):
            if meanwhile:
                meanwhile()
            _watch(process, said, pack, timeout, progress)
        said.seek(0)
        lines = (line for line in _lines(said.read()) if not _METER.fullmatch(line))
        complaint = "\n".join(line for line in lines if not _CHATTER.match(line))
        finished = Finished(process.returncode, printed.read(), complaint)
    blame_old_git(finished)
    return finished


def _watch(
    process: subprocess.Popen[bytes],
    said: IO[bytes],
    pack: IO[bytes],
    timeout: float | None,
    progress: Progress | None,
) -> None:
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    alive = time.monotonic()
    while True:
        waiter.join(0.1)
        if not waiter.is_alive():
            return
        news, received = said.read(), os.fstat(pack.fileno()).st_size
        pack.truncate(0)
        if progress and (meters := [line for line in _lines(news) if _METER.fullmatch(line)]):
            progress(meters[-1].strip())
        if news or received or _asks_for_a_password():
            alive = time.monotonic()
        elif timeout and time.monotonic() - alive > timeout:
            raise Stalled


def _lines(data: bytes) -> list[str]:
    return data.decode(errors="replace").splitlines()


def _asks_for_a_password() -> bool:
    """Whether the terminal reads a line without showing it. A person's time is not the remote's."""
    if sys.platform == "win32":
        return False
    with contextlib.suppress(OSError, termios.error), open("/dev/tty", "rb", 0) as terminal:
        modes = termios.tcgetattr(terminal)[3]
        return bool(modes & termios.ICANON and not modes & termios.ECHO)
    return False


@contextlib.contextmanager
def _supervised(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """The process does not outlive the block, even where a signal ends this program in it.

    A process group of its own would be simpler, but would cut git off from the terminal's prompts.
    """

    def on_signal(number: int, _frame: object) -> None:
        _end(process)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    fatal = []
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        fatal = [
            n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL
        ]
    try:
        for number in fatal:
            signal.signal(number, on_signal)
        yield
    finally:
        _end(process)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        process.wait()


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        end_family(process.pid)
        process.kill()  # A sandbox may hide it from the process table.
