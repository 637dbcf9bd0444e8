"""Ending a git process together with all that it has started, such as ssh or a remote helper.

A process group of its own would be simpler, but would cut git off from the terminal's prompts.
"""

import contextlib
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def supervised(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """The process does not outlive the block, even where a signal ends this program in it."""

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
        from gitstore.base.processtable import end_family

        end_family(process.pid)
        process.kill()  # A sandbox may hide it from the process table.
