"""A pair's record in the log: module `pair`, one entity `SLUG/PATH` for each document.

What is read from the log comes from peers. It only ever becomes text files with the names below.
"""

import hashlib
import re
from collections.abc import Collection

from gitstore.log import Db, Entity, Log, stored_entity, stored_keys
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import names
from gitstore.pair.rules.results import without_output
from gitstore.pair.state import State

from .store import DOCUMENT_FOLDERS, PairStore

_LARGEST = 4 << 20
_TOP = (
    "standing-orders.md",
    "gates.md",
    "followups.md",
    "session-handoff.md",
    "decisions.tsv",
    "events.tsv",
)
# Rows are only ever added to these, so two versions can be put together.
JOURNALS = ("decisions.tsv", "events.tsv")
_TRAVELS = re.compile(
    "|".join(map(re.escape, _TOP))
    + rf"|({'|'.join(DOCUMENT_FOLDERS)})/{names.UNIT}\.md|steps/{names.UNIT}\.tsv"
)
# Stands for the store's own path, which differs from machine to machine.
HERE = "<pair-store>"
MODULE = "pair"
# In place of a digest, for a document that was already erased when the store was restored.
NEVER_HAD = ""


def documents_of(store: PairStore) -> dict[str, str]:
    paths = list(_TOP)
    for folder in DOCUMENT_FOLDERS:
        paths += [f"{folder}/{name}.md" for name in store.names(folder) if name != names.READY]
    paths += [f"steps/{name}.tsv" for name in store.names("steps", ".tsv")]
    documents = {}
    for path in paths:
        place = store.path / path
        if place.is_symlink() or place.parent.is_symlink():
            store.warn(f"{place} is a link, and is left out")
        elif place.is_file():
            if place.stat().st_size > _LARGEST:
                raise Refusal(
                    Exit.USAGE,
                    f"{place} is larger than 4 MiB",
                    remedy="move its bulk out of the store",
                )
            documents[path] = store.text(path).replace(str(store.path), HERE)
    return documents


def shared(documents: dict[str, str]) -> dict[str, str]:
    """A check runs with the master's environment, and its output may show any of that."""
    return {
        path: without_output(text) if path.startswith("reviews/") else text
        for path, text in documents.items()
    }


def entities_of(db: Db, slug: str) -> list[Entity]:
    keys = (key for key in stored_keys(db, MODULE) if key.startswith(f"{slug}/"))
    return [entity for key in keys if (entity := stored_entity(db, MODULE, key))]


def slugs_in(db: Db) -> list[str]:
    slugs = {key.partition("/")[0] for key in stored_keys(db, MODULE)}
    return sorted(slug for slug in slugs if re.fullmatch(names.PAIR_SLUG, slug))


def documents_in(store: PairStore, entities: list[Entity]) -> dict[str, str]:
    documents = {}
    for entity in entities:
        path, text = entity.key.partition("/")[2], entity.value("text")
        if text is None and entity.winner("text"):
            continue  # It is erased.
        sound = isinstance(text, str) and "\0" not in text and len(text) <= _LARGEST
        if not sound or not _TRAVELS.fullmatch(path) or path == f"reports/{names.READY}.md":
            store.warn(f"skipped {entity.key!r}, which is not a document of a pair")
            continue
        if entity.contested():
            store.warn(f"two clones archived {entity.key} at once; the later one is restored")
        documents[path] = text
    return documents


def overruled_in(entity: Entity) -> list[object]:
    """The texts that lost to one which another clone archived without having seen them."""
    register = entity.registers.get("text")
    return [write.value for write in register.rivals] if register else []


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def erased_sources(
    log: Log, state: State, slug: str, paths: Collection[str]
) -> dict[str, list[str]]:
    """Each of `paths` whose file may stem from an erased version, with that version's keys.

    An erasure takes a whole version of a document, and nothing tells which part of it had to go.
    The store's copy may be the last one, so it stays, and is held back until someone cleans it.
    """
    slugs = {slug, state.slug, *(key.partition("/")[0] for key in state.archived)}
    keys = [f"{each}/{path}" for each in sorted(slugs) for path in paths]
    found: dict[str, list[str]] = {}
    for key, ops in log.history(MODULE, keys).items():
        if not any(op.erased for op in ops):
            continue
        path = key.partition("/")[2]
        if key in state.archived:
            left = {digest(text) for op in ops if isinstance(text := op.set.get("text"), str)}
            sound = state.archived[key] in {*left, NEVER_HAD}
        else:  # Without a trace of where the file came from, it may be that version.
            sound = any(f"{each}/{path}" in state.archived for each in slugs)
        if not sound:
            found.setdefault(path, []).append(key)
    return found
