"""A piece of work as a query: its words, its files and its board item."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from .words import paths_in, telling_terms

MAX_TASK = 1024 * 1024
_MOST_PATHS = 200


class Work(NamedTuple):
    terms: list[str]
    paths: list[str]
    """From the work tree's root."""
    loose_paths: list[str]
    """From the task's text, and in no place here: perhaps only the end of a path."""
    item: str | None = None


def of_text(root: str, cwd: str, text: str) -> Work:
    """A long log may name thousands of paths, of which the first and the last few count."""
    placed: dict[str, None] = {}
    loose = []
    for token in paths_in(text):
        if path := existing(root, cwd, token) or _end_of(root, token):
            placed[path] = None
        else:
            loose.append(token)
    return Work(telling_terms(text), _both_ends([*placed]), _both_ends(loose))


def existing(root: str, cwd: str, given: str) -> str | None:
    """The path from the root, if it leads to something in the work tree."""
    full = os.path.join(cwd, given)
    if not os.path.lexists(full):
        return None
    folder, name = os.path.split(os.path.abspath(full))
    full = os.path.join(os.path.realpath(folder), name)
    inner = full.removeprefix(os.path.join(root, ""))
    return None if inner == full else inner.replace(os.sep, "/")


def _end_of(root: str, token: str) -> str | None:
    """The longest end of a path that is a file here, as in a trace from another machine."""
    names = [name for name in token.split("/") if name not in ("", ".", "..")][-12:]
    ends: Iterable[str] = ("/".join(names[start:]) for start in range(len(names)))
    # Another project's `lib/index.js` is not the `index.js` at our root.
    if len(names) > 1 and not os.path.isabs(token):
        ends = (end for end in ends if "/" in end)
    return next((end for end in ends if os.path.isfile(os.path.join(root, end))), None)


def _both_ends(paths: list[str]) -> list[str]:
    half = _MOST_PATHS // 2
    return paths if len(paths) <= _MOST_PATHS else paths[:half] + paths[-half:]
