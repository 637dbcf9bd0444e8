"""Adds a store's documents to the log, and rebuilds a store from there."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from gitstore.base import files
from gitstore.base.errors import Warn
from gitstore.base.secrets import screen
from gitstore.log import Entity
from gitstore.pair import sandbox
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules import names
from gitstore.workspace.api import Workspace

from . import creation, verdicts, worktree
from .archived import (
    HERE,
    JOURNALS,
    MODULE,
    NEVER_HAD,
    digest,
    documents_in,
    documents_of,
    entities_of,
    erased_sources,
    overruled_in,
    shared,
    slugs_in,
)
from .store import PairStore, location, stamp


def archive(
    store: PairStore,
    slug: str | None = None,
    *,
    allow_secret: bool = False,
    force: bool = False,
    cleaned: Sequence[str] = (),
) -> Outcome:
    """Add the documents that changed since the last archive or restore, in one commit.

    `cleaned` names documents that were erased from the log, and no longer hold that text.
    """
    slug = slug or store.state.slug
    names.check_pair_slug(slug)
    fields = verdicts.adopt_all(store)
    with store.edit() as state, Workspace.open(store.root, warn=store.warn) as workspace:
        documents = shared(documents_of(store))
        with workspace.log.write(allow_secret=allow_secret) as tx:
            erased = erased_sources(workspace.log, state, slug, documents)
            for path in dict.fromkeys(_cleaned(store, each, documents, erased) for each in cleaned):
                for key in erased.pop(path):
                    state.archived.pop(key, None)
            documents = {path: text for path, text in documents.items() if path not in erased}
            due = _due(store, slug, documents, lambda key: tx.get(MODULE, key), force)
            for path in due:
                if not allow_secret:
                    screen(str(store.path / path), documents[path])
                tx.put(MODULE, f"{slug}/{path}", "archive", {"text": documents[path]})
            tx.subject = f"archive the pair {slug}"
        state.archived |= {f"{slug}/{path}": digest(text) for path, text in documents.items()}
    for path in erased:
        store.warn(
            f"{store.path / path} was erased from the log, and is held back; "
            f"take the erased text out of it, then pass `--cleaned {path}`"
        )
    if erased:
        fields["held back"] = sorted(erased)
    return Outcome({"archived": slug, "documents": len(documents), "written": len(due), **fields})


def _cleaned(
    store: PairStore, given: str, documents: dict[str, str], erased: dict[str, list[str]]
) -> str:
    path = given.removeprefix(f"{store.path}/")
    if path not in erased:
        raise Refusal(
            Exit.USAGE,
            f"'{given}' is no document that is held back",
            remedy=f"name one of: {', '.join(sorted(erased))}" if erased else "leave --cleaned out",
        )
    if digest(documents[path]) in map(store.state.archived.get, erased[path]):
        raise Refusal(
            Exit.STATE,
            f"{store.path / path} is still the version that was erased",
            remedy="take the text out of it first",
        )
    return path


def rehearse(store: PairStore | None, root: Path, warn: Warn) -> str:
    """Raise what `archive` would, and write nothing."""
    slug = store.state.slug if store else ""
    documents = shared(documents_of(store)) if store else {}
    with Workspace.open(root, warn=warn) as workspace:
        erased = erased_sources(workspace.log, store.state, slug, documents) if store else {}
        held = {
            entity.key: entity for entity in workspace.log.query(lambda db: entities_of(db, slug))
        }
    if not sandbox.is_writable(git := worktree.git_folders(root)[0]):
        raise Refusal(
            Exit.USAGE, f"{git} cannot be written", remedy=f"Codex needs --add-dir={git} for that"
        )
    if store is None:
        return "the log can take a pair's record"
    documents = {path: text for path, text in documents.items() if path not in erased}
    due = _due(store, slug, documents, held.get, force=False)
    for path in due:
        screen(str(store.path / path), documents[path])
    held_back = f", and {len(erased)} held back since an erasure" if erased else ""
    return f"{len(due)} document(s) to add{held_back}"


def _due(
    store: PairStore,
    slug: str,
    documents: dict[str, str],
    get: Callable[[str], Entity | None],
    force: bool,
) -> list[str]:
    due = []
    archived = store.state.archived
    for path, text in documents.items():
        key = f"{slug}/{path}"
        entity = get(key)
        held = entity.value("text") if entity else None
        disputed = entity is not None and bool(entity.contested())
        last = archived.get(key)
        if held == text and not disputed:
            continue
        if entity and last == digest(text) and text not in overruled_in(entity) and not force:
            continue  # Unchanged here, so a later version in the log stands.
        if isinstance(held, str) and held != text and digest(held) != last and not force:
            raise Refusal(
                Exit.STATE,
                f"the log holds another version of {key}, from another clone or another pair",
                remedy="take it in with `nxs pair restore`, keep both with --as SLUG, "
                "or replace it with --force",
            )
        due.append(path)
    return due


def restore(store: PairStore, slug: str, cwd: Path) -> Outcome:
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


def _take_as_history(store: PairStore, reports: list[str]) -> None:
    """A restored report is no news for the next wait, and stays accepted or refused."""
    if not reports:
        return
    refusals = {}
    for event in store.events():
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
