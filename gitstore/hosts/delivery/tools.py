"""After a tool call: its files, and whether any memory bears on them. Most often none does."""

import os
from collections.abc import Iterable
from itertools import islice

from gitstore.git.places import Place, place_of
from gitstore.log import Db
from gitstore.memory.retrieval import index, paths
from gitstore.memory.snapshot import Snapshot

_MOST_FILES = 200


def files_among(snapshot: Snapshot, named: Iterable[str]) -> list[Place]:
    given = dict.fromkeys(islice(named, _MOST_FILES))
    places = filter(None, (place_of(snapshot.repo, path) for path in given))
    return [place for place in places if os.path.isfile(os.path.join(place.repo.root, place.path))]


def are_linked(snapshot: Snapshot, files: list[Place]) -> tuple[bool, list[str]]:
    """Whether a memory leads to one of them; and if none does, the paths to which any are tied."""
    names = [place.path for place in files]

    def query(db: Db) -> tuple[bool, list[str]]:
        is_linked = any(paths.links(db, names, (), {}))
        return is_linked, [] if is_linked else index.paths_of_kind(db, "about")

    return index.read(snapshot, query)
