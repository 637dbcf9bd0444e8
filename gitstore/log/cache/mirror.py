"""Brings the cache's copy of the entities to a commit, by tree diff."""

from collections.abc import Iterable, Iterator

from gitstore.base.errors import REPAIR, NxsError, Warn
from gitstore.git.catfile import contents
from gitstore.git.trees import Entry, Trees
from gitstore.log import state
from gitstore.log.commit import read_commit_state
from gitstore.log.entity import Entity, holds
from gitstore.log.writer import retire_replica

from . import facts, views
from .database import Db
from .entities import Row, cached_entity, entity_row, note_problem, put_rows
from .views import View

Files = Iterable[tuple[str, bytes | None]]


def mirror(db: Db, trees: Trees, tip: str, view: View | None, warn: Warn, skip: Warn) -> None:
    """`skip` is told of each malformed entity. Only an empty cache gets `view` as well."""
    new = read_commit_state(trees, tip).state
    if not db.execute("SELECT 1 FROM entities LIMIT 1").fetchone():
        _fill(db, contents(trees, trees.diff(None, new)), view, skip)
    elif not _advance(db, contents(trees, _changes(db, trees, new)), skip):
        facts.drop_all(db)
        retire_replica(trees.objects.repo)
        warn(f"refs/nxs/log was moved back and has lost changes; to bring them back, {REPAIR}")
    facts.set_mirrored_tip(db, tip)


def _fill(db: Db, files: Files, view: View | None, skip: Warn) -> None:
    """With the view in the same pass, which spares decoding every entity twice."""

    def rows() -> Iterator[Row]:
        for path, data in files:
            module, entity = state.module_of(path), _checked(db, path, data, skip)
            if view and entity and module == view.module:
                views.apply(db, view, path, entity.key, entity, skip)
            yield entity_row(path, module, None, entity, data)

    if view:
        views.catch_up(db, view, skip)
    put_rows(db, rows())
    if view:
        views.mark_current(db, view)


def _advance(db: Db, files: Files, skip: Warn) -> bool:
    """False if some entity has lost a write that the cache had."""
    grew = True
    for path, data in files:
        row = db.execute("SELECT key, data FROM entities WHERE path = ?", (path,)).fetchone()
        key, before = row or (None, None)
        if data == before:
            continue
        if row:
            db.execute("DELETE FROM problems WHERE path = ?", (path,))
        entity = _checked(db, path, data, skip)
        # What is gone or malformed keeps a row under its old key, from which views learn of it.
        put_rows(db, [entity_row(path, state.module_of(path), key, entity, data)])
        grew &= before is None or holds(entity, cached_entity(before))
    return grew


def _checked(db: Db, path: str, data: bytes | None, skip: Warn) -> Entity | None:
    try:
        return None if data is None else state.entity_at(path, data)
    except ValueError as error:
        note_problem(db, path, "log", f"the malformed entity state/{path}: {error}", skip)
        return None


def _changes(db: Db, trees: Trees, new: str | None) -> Iterable[tuple[str, Entry | None]]:
    try:
        if known := facts.mirrored_tip(db):
            return list(trees.diff(read_commit_state(trees, known).state, new))
    except NxsError:
        pass  # The old commit is gone. Should the new one be at fault, the next line says so.
    everything = dict(trees.diff(None, new))
    held = [
        path for (path,) in db.execute("SELECT path FROM entities UNION SELECT path FROM problems")
    ]
    return (dict.fromkeys(held) | everything).items()
