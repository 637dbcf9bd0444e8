"""The memories that a path leads to: tied to it by a register, or naming it in their text."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitstore.base.globs import matches
from gitstore.log import Db

from . import index
from .index import Indexed

TIED = 2.0
"""The least weight of a tie. The best match by words has 1, so a tie comes before any."""


class Link(NamedTuple):
    entry: Indexed
    weight: float
    why: str
    covers: bool = False
    """The memory is tied to that very path, or to a folder or a pattern that holds it."""


def links(
    db: Db, paths: Sequence[str], loose_paths: Sequence[str], renamed: Mapping[str, str]
) -> Iterator[Link]:
    """`renamed` has the present names of paths that memories were tied to."""
    globs = index.paths_of_kind(db, "applies") if paths or loose_paths else []
    for path in paths:
        yield from _about(db, path, renamed)
        yield from _below(db, path)
    for path in (*paths, *loose_paths):
        yield from _by_name(db, path, loose=path not in paths)
        if globs:
            yield from _applying(db, path, globs)


def _applying(db: Db, path: str, globs: Sequence[str]) -> Iterator[Link]:
    for glob in globs:
        if matches(glob, path):
            for entry, _, _ in index.with_path(db, "kind = 'applies' AND path = ?", glob):
                yield Link(entry, TIED, f"applies to {glob}", True)


def _about(db: Db, path: str, renamed: Mapping[str, str]) -> Iterator[Link]:
    """The nearer the folder, the more it weighs, and the path itself most."""
    names = path.split("/")
    covering = {"/".join(names[:depth]) or ".": depth for depth in range(len(names) + 1)}
    covering |= {was: covering[now] for was, now in renamed.items() if now in covering}
    where = "kind = 'about' AND path IN (SELECT value FROM json_each(?))"
    for entry, _, about in index.with_path(db, where, json.dumps([*covering])):
        yield Link(entry, TIED + covering[about] / len(names), f"about {about}", True)


def _below(db: Db, folder: str) -> Iterator[Link]:
    # "0" is the character after the slash.
    low, high = ("", "\U0010ffff") if folder == "." else (f"{folder}/", f"{folder}0")
    where = "kind IN ('about', 'named') AND path > ? AND path < ?"
    yield from _weighed(index.with_path(db, where, low, high))


def _by_name(db: Db, path: str, loose: bool) -> Iterator[Link]:
    name = path.rpartition("/")[2]
    rows = index.with_path(db, "name = ? AND kind != 'applies'", name)

    def means_it(kind: str, other: str) -> bool:
        if loose and f"/{other}".endswith(f"/{path}"):
            return True
        return (loose or kind == "named") and f"/{path}".endswith(f"/{other}")

    fitting = [row for row in rows if means_it(*row[1:])]
    if any(other != path and not means_it(kind, other) for _, kind, other in rows):
        # The store knows several files called so, and the name alone could be any of them.
        fitting = [row for row in fitting if "/" in row[2] or row[2] == path]
    yield from (link._replace(covers=link.weight >= TIED) for link in _weighed(fitting))


def _weighed(rows: Sequence[tuple[Indexed, str, str]]) -> Iterator[Link]:
    """The more memories name a path, the less it says about each."""
    for entry, kind, path in rows:
        if kind == "about":
            yield Link(entry, TIED, f"about {path}")
        else:
            weight = 0.7 if "/" in path else 0.5
            yield Link(entry, weight / (1 + math.log(len(rows))), f"names {path}")
