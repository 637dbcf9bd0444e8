"""Rebuilds a store, or brings one up to date, from its archive in the log."""

import os
import shlex
from collections import Counter
from pathlib import Path

from gitstore.base import files
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules import names
from gitstore.workspace.api import Workspace

from . import creation, worktree
from .archived import (
    HERE,
    JOURNALS,
    documents_in,
    documents_of,
    entities_of,
    overruled_in,
    shared,
    slugs_in,
)
from .erasures import NEVER_HAD, digest, erased_sources
from .store import Store, location, stamp


def restore(store: Store, slug: str, cwd: Path) -> Outcome:
    """Bring `store` up to the archive. Where that would lose any text, nothing is written."""
    names.check_pair_slug(slug)
    with Workspace.open(cwd, warn=store.warn) as workspace:
        entities = workspace.log.query(lambda db: entities_of(db, slug))
        documents = documents_in(store, entities)
        if not documents:
            known = ", ".join(workspace.log.query(slugs_in)) or "none"
            raise Refusal(
                Exit.USAGE,
                f"the log holds no pair '{slug}' (it holds: {known})",
                "not_found",
                remedy="run `nxs sync` first",
            )
        creation.check_outside(store, worktree.find_root(cwd))
        creation.prepare(store, slug)
        erased = erased_sources(workspace.log, store.state, slug, documents)
    overruled = {entity.key: overruled_in(entity) for entity in entities}
    with store.edit() as state:
        present = documents_of(store)
        news = {}
        for path, text in documents.items():
            key, place = f"{slug}/{path}", store.path / path
            if not os.path.lexists(place) and not place.parent.is_symlink():
                news[path] = text
            elif (ours := present.get(path)) != text and state.archived.get(key) != digest(text):
                last = state.archived.get(key)
                if ours is not None and _is_replaceable(path, ours, last, overruled[key]):
                    news[path] = text
                elif path in JOURNALS and path in erased:
                    store.warn(f"{place} may hold erased rows, and is left as it is")
                    continue
                else:
                    news[path] = _merged(place, path, ours, text)
            state.archived[key] = digest(text)
        for entity in entities:
            if entity.key.partition("/")[2] not in {*documents, *present}:
                state.archived[entity.key] = NEVER_HAD
        # Reports before their reviews, which would look outdated otherwise.
        for path in sorted(news):
            store.write(path, news[path].replace(HERE, str(store.path)))
            if path.startswith(("briefs/", "reviews/")) and path not in state.restored:
                state.restored.append(path)
        _take_as_history(store, [Path(path).stem for path in news if path.startswith("reports/")])
        if news and state.sent.seen:
            store.record("master", "restore")
    fields: Fields = {
        "store": str(store.path),
        "documents": len(documents),
        "written": len(news),
    }
    place_option = [] if store.path == location(slug) else ["--store", str(store.path)]
    return Outcome(fields | {"next": shlex.join(["nxs", "pair", "init", slug, *place_option])})


def _is_replaceable(path: str, ours: str, last: str | None, overruled: list[object]) -> bool:
    """Whether a file is blank, or is the version from which the archive's was made."""
    if ours == creation.blank_documents().get(path):
        return True
    forms = (ours, shared({path: ours})[path])
    return any(digest(form) == last and form not in overruled for form in forms)


def _merged(place: Path, path: str, ours: str | None, theirs: str) -> str:
    """The text for a file that has changed both here and in the archive."""
    if ours is not None and path in JOURNALS:
        known = Counter(theirs.splitlines())
        rows = [*theirs.splitlines(), *(Counter(ours.splitlines()) - known).elements()]
        return "".join(f"{row}\n" for row in rows)
    raise Refusal(
        Exit.STATE,
        f"{place} differs from the archive, and is never overwritten",
        remedy="restore into a new folder with --store",
    )


def _take_as_history(store: Store, reports: list[str]) -> None:
    """A restored report is no news for the next wait, and stays accepted or refused."""
    refusals = {}
    for event in store.events() if reports else ():
        if event.name in ("report", "refused"):
            refusals[event.unit] = event.detail if event.name == "refused" else ""
    with store.edit() as state:
        for name in reports:
            files.remove(store.path / "evidence" / f"{name}.json")
            version = state.shown[name] = stamp(store.file("reports", name))
            if refusals.get(name):
                state.refused[name] = f"{version} {refusals[name]}"
            else:
                state.logged[name] = version
