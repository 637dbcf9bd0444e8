"""The user's own folders for nxs. Every read asks, and importing platformdirs takes too long."""

import os
import sys

from . import libraries


def personal_folder() -> str:
    return os.path.join(_base("XDG_DATA_HOME", ".local/share"), "nxs", "personal")


def cache_folder(git_dir: str) -> str:
    """For what is derived from one clone, and must not lie where others can read it."""
    project = os.path.basename(git_dir.removesuffix(f"{os.sep}.git"))[:40]
    name = f"{project}-{libraries.zlib.crc32(os.fsencode(git_dir)):08x}"
    return os.path.join(_base("XDG_CACHE_HOME", ".cache"), "nxs", "clones", name)


def make_private(folder: str) -> None:
    os.makedirs(folder, mode=0o700, exist_ok=True)


def _base(variable: str, usual: str) -> str:
    names = [variable, "LOCALAPPDATA"] if sys.platform == "win32" else [variable]
    for name in names:
        if (given := os.environ.get(name)) and os.path.isabs(given):
            return given
    return os.path.expanduser(os.path.join("~", usual))
