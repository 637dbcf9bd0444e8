"""A piece of work as a query: its words, its files and its board item."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from gitstore.git.places import place_of
from gitstore.git.repository import Repository

from .words import paths_in, telling_terms

MAX_TASK = 1024 * 1024
_MOST_PATHS = 200
_SPELLED_OUT = 20_000


class Work(NamedTuple):
    terms: list[str]
    paths: list[str]
    """From the work tree's root."""
    loose_paths: list[str]
    """From the task's text, and in no place here: perhaps only the end of a path."""
    item: str | None = None
    text: str = ""


def of_text(repo: Repository, cwd: str, text: str, attached: Iterable[str] = ()) -> Work:
    """A long log may name thousands of paths, of which the first and the last few count."""
    placed: dict[str, None] = {}
    loose = []
    for token in (*attached, *_spelled_out(text)):
        if path := _existing(repo, cwd, token):
            placed[path] = None
    for token in paths_in(text):
        if path := _existing(repo, cwd, token) or _end_of(repo.root, token):
            placed[path] = None
        else:
            loose.append(token)
    return Work(telling_terms(text), _both_ends([*placed]), _both_ends(loose), text=text)


def yet_to_be_written(repo: Repository, cwd: str, work: Work) -> list[str]:
    """Those of its loose paths that read as a file of this project, from the root."""
    found = []
    for token in work.loose_paths:
        folder, _, name = token.rpartition("/")
        stem, _, ending = name.rpartition(".")
        is_product = not folder and stem[:1].isupper() and ending == "js"
        is_host = token.startswith("//") or (not folder and len(stem) < 2)
        if (ending[:1].isalpha() and (stem or folder)) and not (is_product or is_host):
            found.append(place_of(repo, os.path.join(cwd, token)))
    return [place.path for place in found if place]


def _spelled_out(text: str) -> list[str]:
    """Paths with spaces or brackets, which only quotes or white space set apart."""
    start = text[:_SPELLED_OUT]
    quoted = re.findall(r"""[`"']([^`"'\n]{1,300})[`"']""", start) if {*"`\"'"} & {*start} else []
    words = (word.lstrip("@").rstrip(".,;:?!") for word in start.split() if "/" in word)
    return [each for each in (*quoted, *words) if "." in each.strip(".")][:_MOST_PATHS]


def _existing(repo: Repository, cwd: str, given: str) -> str | None:
    """The path from its work tree's root, if it leads to something there."""
    full = os.path.join(cwd, given)
    place = place_of(repo, full) if os.path.lexists(full) or os.path.isabs(given) else None
    is_there = place and os.path.lexists(os.path.join(place.repo.root, place.path))
    return place.path if place and is_there and place.path != "." else None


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
