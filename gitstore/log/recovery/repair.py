"""Mending the log by joining whatever survives of it. The caller holds the lock."""

import contextlib
import itertools
import os
import stat
from collections.abc import Callable, Iterable, Iterator

from gitstore.base.errors import NxsError
from gitstore.base.files import remove
from gitstore.base.permissions import make_shared_folder
from gitstore.base.text import counted
from gitstore.git.commits import commits_between, independent, is_cut
from gitstore.git.objects import MissingObject
from gitstore.git.plumbing import delete_ref
from gitstore.git.repository import Repository
from gitstore.git.trees import Trees
from gitstore.log import sent, state
from gitstore.log.commit import (
    NotALog,
    add_log_commit,
    generation_at,
    ops_in,
    read_commit_state,
    records_in,
)
from gitstore.log.entity import Entity, encode
from gitstore.log.erase import cleanup
from gitstore.log.erase.model import Erasures
from gitstore.log.erase.rewrite import Rebuilt, without
from gitstore.log.folders import kept
from gitstore.log.notes import Notes
from gitstore.log.ops import ERASURE, Op, Target, ops_behind
from gitstore.log.refs import LOG, NOTES, Fetched, all_fetched
from gitstore.log.store import Store
from gitstore.log.sync.admission import Refused, admit, lacks_objects
from gitstore.log.writer import retire_replica

from . import salvage
from .checks import damaged_refs, is_of_project, is_own, lost_commits, stale_locks
from .salvage import Entities, Survey


def repair_log(log: Store, *, lost_objects: bool) -> Iterator[str]:
    """Yields what it has done. `lost_objects`: the ref or some object is known to be damaged."""
    repo = log.repo
    for path in stale_locks(repo):
        remove(path)
        yield f"removed the stale lock {path}"
    tip = repo.readable_ref(LOG)
    # With no trace of where the log stood, there is nothing to tell its commits from strangers'.
    traced = log.facts.last_tip() or salvage.reflog(repo)
    own = is_own(log) if traced or not lost_objects else is_of_project(log)
    tips = _candidates(log, tip, lost_objects, own)
    survey = Survey(log.trees(), tips)
    if moved := _set_aside(repo, survey.unreadable):
        yield f"moved {counted(moved, 'damaged object file')} to {_quarantine(repo)}"
    if survey.unreadable:
        _write_again(log, survey.unreadable)
        log.close()
        survey = Survey(log.trees(), tips)
    for name in damaged_refs(log.trees()):
        if name == NOTES and (oid := repo.readable_ref(NOTES)):
            _set_aside(repo, Survey(log.trees(), [oid]).unreadable)
        delete_ref(repo, name)
        yield f"removed the damaged {name}"

    trees = log.trees()
    if tip and not lost_objects and is_cut(repo, tip):
        # State without its ops is expected here, and ops made up for it would reach the team.
        new, recovered, rebuilt = tip, 0, None
    else:
        loose = list(filter(own, salvage.loose_ops(repo))) if lost_objects else []
        # A cache that has lost touch with a sound log is itself the damage, and no source.
        cached = list(salvage.cached_entities(log)) if lost_objects else []
        rebuilt = _without_erased(trees, survey, cached, loose)
        new, recovered = _rebuild(log, trees, survey, cached, loose, rebuilt)
    trees.objects.flush()
    if lost_objects and (new != tip or survey.broken):
        delete_ref(repo, LOG)  # With its reflog, whose broken commits would fail `git gc`.
        tip = None
    if new != tip:
        if rebuilt:
            notice = "what was erased has stayed out of the repair"
            is_local = not generation_at(trees, new)
            cleanup.replace(log, tip, new, rebuilt, "repair", notice=notice, is_local=is_local)
            cleanup.finish(log)
        else:
            trees.objects.publish(LOG, tip, new, "repair")
        retire_replica(repo)
        extra = f", with {counted(recovered, 'op')} recovered" if recovered else ""
        yield f"set {LOG} to {new[:12]}{extra}"
    log.facts.last_tip()  # Opens the cache, which `discard` requires.
    log.cache.discard()
    log.refresh()
    yield "rebuilt the cache"
    if Notes(log).rebuild(commits_between(repo, [], new)):
        yield f"rebuilt the missing lines of {NOTES}"


def _candidates(
    log: Store, tip: str | None, lost_objects: bool, own: Callable[[Op], bool]
) -> list[str]:
    repo, trees = log.repo, log.trees()
    fetched = (f.oid for f in all_fetched(repo) if f.ref != NOTES and not _is_refused(log, f))
    tips = [*filter(None, [tip]), *(oid for oid in fetched if not lacks_objects(repo, oid))]
    if lost_objects or tip is None:
        tips += [*filter(None, [log.facts.last_tip()]), *salvage.reflog(repo)]
        tips += lost_commits(log, [], None, own)
    else:
        reached = commits_between(repo, [], tip)
        tips += lost_commits(log, reached, read_commit_state(trees, tip).state, own)
    return [oid for oid in dict.fromkeys(tips) if not _is_foreign(trees, oid)]


def _is_refused(log: Store, fetched: Fetched) -> bool:
    if log.facts.is_joined(fetched.oid):
        return False
    try:
        admit(log.trees(), fetched, fetched.label, None)
    except NxsError as error:
        # Damage is what a repair is for, but it must not open the door to what was turned away.
        return isinstance(error, Refused) or log.facts.refusal(fetched.oid) is not None
    return False


def _is_foreign(trees: Trees, oid: str) -> bool:
    """Whether a ref of ours has been pointed at a commit of the user's code."""
    try:
        read_commit_state(trees, oid)
    except MissingObject:
        return False
    except NotALog:
        return True
    return False


def _rebuild(
    log: Store,
    trees: Trees,
    survey: Survey,
    cached: Iterable[tuple[str, Entity]],
    loose: list[Op],
    rebuilt: Rebuilt | None,
) -> tuple[str, int]:
    """A commit on the whole history that holds all that was found, and how many ops it adds."""
    heads, whole, erasures = survey.heads, survey.whole, Erasures()
    if rebuilt:
        whole, erasures = {rebuilt.moved.get(oid, oid) for oid in whole}, rebuilt.erasures
        heads = independent(log.repo, [rebuilt.moved.get(head, head) for head in heads])
    snapshots = [read_commit_state(trees, head) for head in heads]
    tree = None
    for snapshot in snapshots:
        tree = state.join_states(trees, tree, snapshot.state)

    in_history, folded = set(), Entities()
    for op in ops_in(trees, [*whole]):
        in_history.add((op.module, op.key, op.stamp))
        salvage.add(folded, op.module, op.as_entity())
    found = {(op.module, op.key, op.stamp): op for op in (*survey.ops(survey.broken), *loose)}
    ops = [erasures.op_without(op) for name, op in found.items() if name not in in_history]
    for op in ops:
        salvage.add(folded, op.module, op.as_entity())

    stored = salvage.stored_entities(trees, tree, folded)
    entities = dict(folded)
    for (module, _), entity in stored.items():
        salvage.add(entities, module, entity)
    for module, entity in itertools.chain(cached, survey.entities_of_broken()):
        salvage.add(entities, module, erasures.entity_without(module, entity))
    for name, entity in entities.items():
        if folded.get(name) != entity:
            ops += ops_behind(name[0], entity)

    files = {
        state.path_of(*name): trees.file(encode(entity))
        for name, entity in entities.items()
        if stored.get(name) != entity
    }
    if len(heads) == 1 and not files and not ops:
        return heads[0], 0
    clock = max([0, *(snapshot.clock or 0 for snapshot in snapshots), *(op.clock for op in ops)])
    commit = add_log_commit(
        trees,
        trees.update(tree, files) if files else tree,
        clock,
        parents=heads,
        subject="repair",
        by=log.writer,
        ops=sorted(ops, key=lambda op: op.stamp),
    )
    return commit, len(ops)


def _write_again(log: Store, wanted: set[str]) -> None:
    """Objects are named by their content, so the cache can bring back blobs and trees."""
    trees, cached = log.trees(), salvage.cached_entities(log)
    files = {state.path_of(module, e.key): trees.file(encode(e)) for module, e in cached}
    trees.update(None, files)
    trees.objects.flush(only=wanted)


def _set_aside(repo: Repository, oids: Iterable[str]) -> int:
    """While a damaged file stands, git believes that it has the object."""
    moved = 0
    for oid in oids:
        path = repo.loose_path(oid)
        if os.path.exists(path):
            make_shared_folder(_quarantine(repo))
            with contextlib.suppress(PermissionError):  # Another user's moves all the same.
                os.chmod(path, stat.S_IREAD | stat.S_IWRITE)
            os.replace(path, os.path.join(_quarantine(repo), oid))
            moved += 1
    return moved


def _quarantine(repo: Repository) -> str:
    return kept(repo, "damaged")


def _without_erased(
    trees: Trees, survey: Survey, cached: Iterable[tuple[str, Entity]], loose: list[Op]
) -> Rebuilt | None:
    """What the survey's whole commits become. None where nothing that was found is erased.

    Git holds the commits from before an erasure until it collects them.
    """
    repo = trees.objects.repo
    outside = itertools.chain(cached, survey.entities_of_broken())
    records = [entity for module, entity in outside if module == ERASURE]
    for head in survey.heads:
        records += records_in(trees, generation_at(trees, head))
    marked = []
    for op in itertools.chain(survey.ops(survey.commits), loose):
        if op.module == ERASURE:
            records.append(op.as_entity())
        if op.erased:
            marked.append((Target.of(op), op.erased))
    if not records and not marked:
        return None

    # The log as it stands comes first, so that the others give way to its commits.
    tip = repo.readable_ref(LOG)
    heads = sorted(survey.heads, key=lambda head: head != tip)
    everywhere = without(trees, Erasures.recorded(records), heads)
    # An op that is marked and not recorded was erased before it left, and so it is here too.
    pushed = [everywhere.moved.get(oid, oid) for oid in sent.logs(repo) if oid in survey.whole]
    heads = [everywhere.moved.get(head, head) for head in heads]
    here = without(trees, Erasures(marked), heads, pushed)
    return everywhere.then(here)
