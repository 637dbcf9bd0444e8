"""After a tool call: whether its files or its output bring anything.

Most calls bring nothing, so what only an answer needs is imported for that.
"""

import os
from collections.abc import Iterable
from itertools import islice

from gitstore.git.places import Place, place_of
from gitstore.log import Db
from gitstore.memory.retrieval import index, paths
from gitstore.memory.snapshot import Snapshot

from .conversation import Conversation
from .events import Event

_MOST_FILES = 200


def answer(snapshot: Snapshot, event: Event, seen: Conversation) -> str:
    named: Iterable[str] = event.call.paths
    traps: list[str] = []
    solved = False
    if event.call.line:
        from .outcome import examine

        named, traps, solved = examine(snapshot, event, seen)
    files = _files(snapshot, named)
    is_owed = (
        seen.owed or seen.lacks_prime(event.host) or (seen.is_subagent and seen.rounds_of_rules)
    )
    if not (traps or solved or is_owed or (files and _are_linked(snapshot, files))):
        return ""
    from .telling import after_tool

    return after_tool(snapshot, event, seen, files, traps, solved)


def _files(snapshot: Snapshot, named: Iterable[str]) -> list[Place]:
    given = dict.fromkeys(islice(named, _MOST_FILES))
    places = filter(None, (place_of(snapshot.repo, path) for path in given))
    return [place for place in places if os.path.isfile(os.path.join(place.repo.root, place.path))]


def _are_linked(snapshot: Snapshot, files: list[Place]) -> bool:
    names = [place.path for place in files]

    def query(db: Db) -> list[str] | None:
        return None if any(paths.links(db, names, (), {})) else index.paths_of_kind(db, "about")

    if (tied := index.read(snapshot, query)) is None:
        return True
    if not tied:
        return False
    from gitstore.memory.checkout.renamed import known_names

    moved = known_names(snapshot.log, files[0].repo, tied).values()
    return any(f"{name}/".startswith(f"{now}/") for now in moved for name in names)
