"""Adds a store's documents to the log."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gitstore.base.errors import Warn
from gitstore.base.secrets import screen
from gitstore.log import Entity
from gitstore.pair import sandbox
from gitstore.pair.outcome import Exit, Outcome, Refusal
from gitstore.pair.rules import names
from gitstore.workspace.api import Workspace

from . import verdicts, worktree
from .archived import documents_of, entities_of, overruled_in, shared
from .erasures import MODULE, digest, erased_sources
from .store import Store


def archive(
    store: Store,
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
    fields |= {"held back": sorted(erased)} if erased else {}
    return Outcome({"archived": slug, "documents": len(documents), "written": len(due), **fields})


def _cleaned(
    store: Store, given: str, documents: dict[str, str], erased: dict[str, list[str]]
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


def rehearse(store: Store | None, root: Path, warn: Warn) -> str:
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
    store: Store,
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
