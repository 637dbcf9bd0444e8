"""The folders for nxs's data in a clone's git dir. All paths into them come from here.

`nxs` is disposable: whatever it holds can be made again. `nxs-kept` has what cannot, and
`nxs-overwritten` copies of the user's own edits.
"""

import contextlib
import os

from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.base.permissions import make_shared_folder
from gitstore.git.repository import Repository

DISPOSABLE, KEPT, OVERWRITTEN = "nxs", "nxs-kept", "nxs-overwritten"

# A clone that an earlier release has used has these in the disposable folder.
_LISTS = ("own-commits", "replaced-commits", "untold", "project")
_CARRIED = ("edits", "damaged", "erasing.json", *_LISTS)


def disposable(repo: Repository, *names: str) -> str:
    return os.path.join(repo.common_dir, DISPOSABLE, *names)


def kept(repo: Repository, *names: str) -> str:
    return os.path.join(repo.common_dir, KEPT, *names)


def overwritten(repo: Repository, *names: str) -> str:
    return os.path.join(repo.common_dir, OVERWRITTEN, *names)


def strays(repo: Repository) -> list[str]:
    """What lies in the disposable folder, and must be kept."""
    try:
        names = os.listdir(disposable(repo))
    except OSError:
        return []
    return [name for name in names if name in _CARRIED or name.startswith("sending-")]


def carry_over(repo: Repository) -> None:
    """The caller holds the lock. Each step can be repeated."""
    for name in strays(repo):
        old, new = disposable(repo, name), kept(repo, name)
        make_shared_folder(new if os.path.isdir(old) else kept(repo))
        if os.path.isdir(old):
            for inner in os.listdir(old):
                os.replace(os.path.join(old, inner), os.path.join(new, inner))
            with contextlib.suppress(FileNotFoundError):
                os.rmdir(old)
        elif name in _LISTS and (earlier := read_bytes(new)):
            write_atomic(new, earlier + b"\n" + (read_bytes(old) or b""), shared=True)
            remove(old)
        else:
            os.replace(old, new)
