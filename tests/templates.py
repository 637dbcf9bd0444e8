"""Repositories that many tests start from are made once for each worker, and then copied."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

_folder = None
_kept = {}
_DIFFERENT_IN_EACH_TEST = ("HOME", "USERPROFILE", "PYTEST_CURRENT_TEST")


@contextlib.contextmanager
def kept_in(folder):
    global _folder
    _folder = None if os.environ.get("NXS_TEST_COLD") else folder
    try:
        yield
    finally:
        _folder = None
        _kept.clear()


def surroundings():
    """All that a test may have set up which could change what git and nxs make."""
    home = Path.home()
    env = sorted(item for item in os.environ.items() if item[0] not in _DIFFERENT_IN_EACH_TEST)
    umask = os.umask(0o022)
    os.umask(umask)
    return tuple(env), umask, tuple(sorted(files_in(home).items()))


def files_in(folder):
    """What each file holds, by its path from `folder`."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def keep(recipe, *folders):
    if _folder:
        copies = Path(tempfile.mkdtemp(dir=_folder))
        _kept[recipe] = [
            shutil.copytree(folder, copies / str(number)) for number, folder in enumerate(folders)
        ]


def restore(recipe, *folders):
    """Whether the folders could be copied from what was kept for this recipe."""
    if recipe not in _kept:
        return False
    for kept, folder in zip(_kept[recipe], folders, strict=True):
        shutil.copytree(kept, folder)
    return True
