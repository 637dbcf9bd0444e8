"""Reading a file's bytes, and replacing a file in one step."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from .permissions import make_shared_folder, share

StrPath = str | os.PathLike[str]
T = TypeVar("T")

# Windows refuses to replace or delete a file while a reader or a virus scanner has it open.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 1.0) if sys.platform == "win32" else ()


def read_bytes(path: StrPath) -> bytes | None:
    """The file's content, or None where there is no such file."""
    if sys.platform == "win32" and os.path.isdir(path):  # There it fails as a busy file does.
        return None
    try:
        with _patiently(lambda: open(path, "rb", buffering=0)) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def remove(path: StrPath) -> None:
    with contextlib.suppress(FileNotFoundError):
        if sys.platform == "win32" and not os.path.islink(path):
            os.chmod(path, stat.S_IWRITE)  # It deletes nothing read-only, such as a git object.
        _patiently(lambda: os.unlink(path))


def write_atomic(
    path: StrPath,
    *parts: bytes,
    mode: int | None = None,
    staging: str | None = None,
    shared: bool = False,
) -> None:
    """Replace `path` with the `parts`, so that a reader or a crash sees the old content or the new.

    A symlink at `path` is replaced, not followed. An existing file keeps its permissions
    unless `mode` is given. The temporary file goes into the folder `staging` where that is
    on the same device, so that a killed process leaves nothing beside `path`. `shared` is
    for files in a git dir, which the repository's other users need too.
    """
    folder, name = os.path.split(os.path.abspath(path))
    if shared:
        make_shared_folder(folder)
    else:
        os.makedirs(folder, exist_ok=True)
    if mode is None:
        with contextlib.suppress(FileNotFoundError):
            found = os.lstat(path).st_mode
            mode = stat.S_IMODE(found) if stat.S_ISREG(found) else None
    if staging is not None:
        # A rename cannot cross mounts, and only trying tells: bind mounts share a device id.
        with contextlib.suppress(OSError):
            _replace(os.path.join(staging, f"{name}.tmp"), path, parts, mode, shared)
            return
    temporary = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")
    _replace(temporary, path, parts, mode, shared)


def _replace(
    temporary: str, path: StrPath, parts: Iterable[bytes], mode: int | None, shared: bool
) -> None:
    try:
        with open(temporary, "wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            os.chmod(temporary, mode)
        if shared:
            share(temporary)
        _patiently(lambda: os.replace(temporary, path))
    except BaseException:
        remove(temporary)
        raise


def _patiently(step: Callable[[], T]) -> T:
    for pause in _PAUSES:
        try:
            return step()
        except PermissionError:
            time.sleep(pause)
    return step()
