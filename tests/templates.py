"""Repositories that many tests start from are made once for each worker, and then copied."""

import os
import stat
from pathlib import Path

_kept = {}
IS_ON = not os.environ.get("NXS_TEST_COLD")
_PLACES = (b"<the folder's URL>", b"<the folder>")


def surroundings():
    """All that a test may have set up which could change what git and nxs make."""
    home = Path.home()
    env = {name: value.replace(str(home), "~") for name, value in os.environ.items()}
    del env["PYTEST_CURRENT_TEST"]
    umask = os.umask(0o022)
    os.umask(umask)
    return tuple(sorted(env.items())), umask, image_of(home)


def image_of(root, *names):
    """Each folder and file below `root`, or below those names in it, with its mode and content.

    Where a text names `root`, the image has a mark, so that it can be put elsewhere.
    """
    found, places = [], _spellings(root)
    waiting = sorted(names or os.listdir(root), reverse=True)
    while waiting:
        mode, data = os.lstat(path := f"{root}/{(name := waiting.pop())}").st_mode, None
        if stat.S_ISDIR(mode):
            waiting += (f"{name}/{inner}" for inner in sorted(os.listdir(path), reverse=True))
        elif stat.S_ISLNK(mode):
            data = os.readlink(path)
        else:
            with open(path, "rb", buffering=0) as file:
                data = _replaced(file.read(), places, _PLACES)
        found.append((name, mode, data))
    return tuple(found)


def keep(recipe, root, *names, made=None):
    """`made` is handed back with each copy."""
    if IS_ON:
        _kept[recipe] = image_of(root, *names), made


def has(recipe):
    return recipe in _kept


def restore(recipe, root):
    """Copies what was kept for this recipe into `root`, and returns its `made`."""
    (image, made), places = _kept[recipe], _spellings(root)
    os.makedirs(root, exist_ok=True)
    for name, mode, data in image:
        if stat.S_ISLNK(mode):
            os.symlink(data, f"{root}/{name}")
            continue
        if data is None:
            os.mkdir(f"{root}/{name}")
        else:
            with open(f"{root}/{name}", "wb", buffering=0) as file:
                file.write(_replaced(data, _PLACES, places))
        os.chmod(f"{root}/{name}", stat.S_IMODE(mode))
    return made


def _spellings(root):
    return Path(root).as_uri().encode(), os.fsencode(Path(root).as_posix())


def _replaced(data, olds, news):
    if b"\0" not in data:
        for old, new in zip(olds, news, strict=True):
            data = data.replace(old, new)
    return data
