"""Waiting for other processes: a lock that dies with its holder, and a budget for waits.

The `filelock` package has such a lock, but importing it costs a sixth of a whole write.
"""

import _thread
import contextlib
import os
import sys
import time
from collections.abc import Iterator
from typing import Self

from .errors import NxsError, Warn
from .files import StrPath
from .permissions import make_shared_folder, share

# A queue that moves is not worth a word; one holder that stays this long is.
_TELL_AFTER = 2.0
_SIGNATURE = 100
# A process that lives for many commands, such as a server, starts afresh after this much calm.
_RENEWED_AFTER = 10.0


if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:  # Wine gives no errno for a lock that is taken.
            raise error if error.errno else BlockingIOError from None

    def _release(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class LockBusy(NxsError):
    def __init__(self, path: str, holder: str, waited: float) -> None:
        super().__init__(
            "io",
            f"{holder} still holds {path} after {round(waited, 1):g} s",
            remedy="let it finish or end it, then try again",
        )


class FileLock:
    """Exclusive among processes and threads; the thread that holds it may enter again.

    `warn` is told which process a long wait is for.
    """

    def __init__(self, path: StrPath, timeout: float = 300, warn: Warn | None = None) -> None:
        self.path = os.fspath(path)
        self.timeout = timeout
        self._warn = warn
        self._threads = _thread.RLock()
        self._depth = 0
        self._descriptor = -1

    def acquire(self, timeout: float | None = None) -> None:
        """Raises LockBusy when the time is up."""
        start, timeout = time.monotonic(), self.timeout if timeout is None else timeout
        if not self._threads.acquire(timeout=min(timeout, _thread.TIMEOUT_MAX)):
            raise LockBusy(self.path, "another thread", timeout)
        try:
            if self._depth == 0:
                self._descriptor = self._wait(start, timeout)
        except BaseException:
            self._threads.release()
            raise
        self._depth += 1

    def release(self) -> None:
        self._depth -= 1
        if self._depth == 0:
            _sign(self._descriptor, "")
            _release(self._descriptor)
            os.close(self._descriptor)
        self._threads.release()

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def _wait(self, start: float, timeout: float) -> int:
        make_shared_folder(os.path.dirname(os.path.abspath(self.path)))
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
        watched, since, warn = "", start, self._warn
        try:
            share(os.path.abspath(self.path))
            while not _try(descriptor):
                now, signature = time.monotonic(), _signature(descriptor)
                if signature != watched:
                    watched, since = signature, now
                if now - start >= timeout:
                    raise LockBusy(self.path, _holder(descriptor), timeout)
                if warn and now - since >= _TELL_AFTER:
                    warn(f"waiting for {_holder(descriptor)}, which holds {self.path}")
                    warn = None
                time.sleep(0.004)
            program = os.path.basename(next(iter(sys.argv), ""))[:40]
            _sign(descriptor, f"{time.time_ns()} process {os.getpid()} ({program})")
            return descriptor
        except BaseException:
            os.close(descriptor)
            raise


def _try(descriptor: int) -> bool:
    try:
        _take(descriptor)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextlib.contextmanager
def _past_the_lock(descriptor: int) -> Iterator[None]:
    """Windows locks the byte at the file's position, and lets nobody else read that one."""
    os.lseek(descriptor, 1, os.SEEK_SET)
    try:
        with contextlib.suppress(OSError):  # The lock works without a name, also on a full disk.
            yield
    finally:
        os.lseek(descriptor, 0, os.SEEK_SET)


def _sign(descriptor: int, text: str) -> None:
    with _past_the_lock(descriptor):
        os.write(descriptor, text.encode(errors="replace")[:_SIGNATURE].ljust(_SIGNATURE))


def _signature(descriptor: int) -> str:
    data = b""
    with _past_the_lock(descriptor):
        data = os.read(descriptor, _SIGNATURE)
    return data.decode(errors="replace").strip()


def _holder(descriptor: int) -> str:
    return _signature(descriptor).partition(" ")[2] or "another process"


class Patience:
    """A budget of seconds that several waits draw on together."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._spent = 0.0
        self._last_wait = 0.0

    @contextlib.contextmanager
    def waiting(self) -> Iterator[float]:
        """Yields the seconds that are left, and takes the block's time from them."""
        start = time.monotonic()
        if start - self._last_wait > _RENEWED_AFTER:
            self._spent = 0.0
        try:
            yield max(0.0, self._seconds - self._spent)
        finally:
            self._last_wait = time.monotonic()
            self._spent += self._last_wait - start

    def pause(self) -> bool:
        """Sleep for a moment before another try, or say that no time is left for one."""
        with self.waiting() as left:
            time.sleep(min(left, 0.005))
        return left > 0
