"""The log's health: its locks, ref, objects, ops, cache and clock. The caller holds the lock."""

import contextlib
import functools
import glob
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from gitstore.base.errors import NxsError
from gitstore.base.text import counted
from gitstore.base.times import iso, now_ms
from gitstore.git.commits import Project, commits_between, is_cut, read_commit
from gitstore.git.objects import STALE_LOCK_SECONDS, MissingObject, ref_lock
from gitstore.git.repository import Repository
from gitstore.git.trees import Trees
from gitstore.log import state
from gitstore.log.commit import CUT, ops_in, read_commit_state
from gitstore.log.entity import Entity, holds
from gitstore.log.ops import ERASURE, Op
from gitstore.log.refs import BRANCH, LOG, NOTES, TRACKING
from gitstore.log.store import Store
from gitstore.log.sync.admission import lacks_objects
from gitstore.log.sync.limits import Excess, check_limits
from gitstore.log.writer import replica_id

from . import salvage
from .salvage import Entities

_SKEW_MS = 5 * 60 * 1000


@dataclass(frozen=True)
class Finding:
    check: str
    level: Literal["ok", "warning", "damage"]
    detail: str


def check_log(log: Store) -> Iterator[Finding]:
    """Stops at damage that would make the later checks meaningless."""
    locks = stale_locks(log.repo)
    yield _finding("locks", locks and f"stale lock {', '.join(locks)}", "none is stale")
    try:
        tip = log.tip()
        if tip is None and not salvage.stray_commits(log, []):
            raise log.absent()
        trees = log.trees()
        snapshot = read_commit_state(trees, tip)
    except NxsError as error:
        if error.kind != "corrupt":
            raise
        cause = error.cause
        dangling = isinstance(error, MissingObject)
        yield Finding("ref", "damage", f"{LOG} is dangling: {cause}" if dangling else cause)
        return
    if tip is None:
        yield Finding("ref", "damage", f"{LOG} is gone, but commits of a log are here")
        return
    yield Finding("ref", "ok", f"{LOG} is at {tip[:12]}")
    try:
        if reason := salvage.damage_under(trees, tip):
            raise NxsError("corrupt", f"an object of the log is missing or damaged: {reason}")
        commits = commits_between(log.repo, [], tip)
        folded = salvage.fold_ops(ops_in(trees, commits))
        stored = salvage.stored_entities(trees, snapshot.state, folded)
    except NxsError as error:
        yield Finding("objects", "damage", error.cause)
        return
    yield Finding("objects", "ok", f"{counted(len(commits), 'commit')}, all whole")
    others = ", ".join(damaged_refs(trees, known_whole=[tip]))
    yield _finding("other refs", others and f"broken or dangling: {others}", "all whole")
    if is_cut(log.repo, tip):
        yield Finding("ops", "warning", CUT)
    else:
        difference = _difference(((name[0], entity) for name, entity in folded.items()), stored)
        yield _finding("ops", difference, "refolding them gives the stored state")
    yield _lost(log, commits, snapshot.state)
    yield _cache(log, tip, stored)
    ahead = (snapshot.clock or 0) - now_ms()
    if ahead > _SKEW_MS:
        until = iso(min(snapshot.clock or 0, 253402300799000) // 1000)
        detail = f"the log's clock is at {until}: this or a teammate's wall clock is or was wrong"
        yield Finding(
            "clock", "warning", f"{detail}. Until then, concurrent edits win in any order"
        )
    else:
        yield Finding("clock", "ok", "the log is not ahead of this machine")


def stale_locks(repo: Repository) -> list[str]:
    tracking = os.path.join(glob.escape(repo.common_dir), TRACKING, "**", "*.lock")
    paths = {ref_lock(repo, LOG), ref_lock(repo, NOTES), *glob.glob(tracking, recursive=True)}
    standing = {path: found for path in paths if (found := _identity(path))}
    if any(time.time() - changed < STALE_LOCK_SECONDS for _, changed in standing.values()):
        time.sleep(STALE_LOCK_SECONDS)
    return sorted(path for path, found in standing.items() if _identity(path) == found)


def damaged_refs(trees: Trees, known_whole: Iterable[str] = ()) -> list[str]:
    """Those of the notes and tracking refs that git cannot follow to the end."""
    repo = trees.objects.repo
    names = {NOTES, *repo.refs(TRACKING)}
    for folder, _, files in os.walk(os.path.join(repo.common_dir, TRACKING)):
        paths = (os.path.relpath(os.path.join(folder, name), repo.common_dir) for name in files)
        names |= {path.replace(os.sep, "/") for path in paths if not path.endswith(".lock")}
    damaged, whole = [], set(known_whole)
    for name in sorted(names):
        try:
            oid = repo.ref(name)
            # A partial clone's filter is no damage: the next sync completes such a ref.
            if oid is None or oid in whole or (name != NOTES and lacks_objects(repo, oid)):
                continue
            if salvage.damage_under(trees, oid):
                damaged.append(name)
            else:
                whole.add(oid)
        except NxsError:
            damaged.append(name)
    return damaged


def is_own(log: Store) -> Callable[[Op], bool]:
    """A test for this clone's work. Other strays may be a fork's, never meant to be joined."""
    replica, name = replica_id(log.repo), log.writer.name
    of_project = is_of_project(log)
    return lambda op: op.replica == replica or (op.author == name and of_project(op))


def is_of_project(log: Store) -> Callable[[Op], bool]:
    """A test for ops written on this code. A refused log's stay here until git collects them."""
    project = Project(log.repo, BRANCH)
    is_kin = functools.cache(lambda code: project.is_kin([code]))
    return lambda op: op.code is None or is_kin(op.code)


def lost_commits(
    log: Store, reached: list[str], tree: str | None, own: Callable[[Op], bool]
) -> list[str]:
    """Commits outside the log, once held or with `own` ops, that have an op which `tree` lacks."""
    strays = salvage.stray_commits(log, reached)
    held, trees = salvage.reflog(log.repo), log.trees()
    if earlier := [oid for oid in strays if oid in held]:
        listed = log.repo.offline(
            "rev-list", "--stdin", stdin="\n".join(earlier).encode(), check=False
        )
        held.update(listed.text.split())

    def is_lost(oid: str, op: Op) -> bool:
        path = state.path_of(op.module, op.key)
        entity = state.load(trees, path, trees.find(tree, path))
        # An erasure that never reached the ref was not carried out, and a repair must not do that.
        is_ours = oid in held or (op.module != ERASURE and own(op))
        return is_ours and not holds(entity, op.as_entity())

    lost = []
    for oid in strays:
        try:
            if any(is_lost(oid, op) for op in ops_in(trees, [oid])):
                lost.append(oid)
        except MissingObject:
            continue  # Left behind by an earlier repair, which took what could be read.
    if set(lost) <= held:
        return lost
    refused = _beyond_limits(trees, strays, next(iter(reached), None))
    return [oid for oid in lost if oid in held or oid not in refused]


def _beyond_limits(trees: Trees, strays: list[str], tip: str | None) -> set[str]:
    """The commits of a log that a sync has turned away, which git keeps for a while."""
    parents = {parent for oid in strays for parent in read_commit(trees.objects, oid).parents}
    refused = set()
    for head in set(strays) - parents:
        with contextlib.suppress(NxsError):  # Damage, which is not a peer's doing.
            try:
                check_limits(trees, tip, head, is_log=True)
            except Excess:
                refused.update(commits_between(trees.objects.repo, [tip] if tip else [], head))
    return refused


def _lost(log: Store, reached: list[str], tree: str | None) -> Finding:
    lost = lost_commits(log, reached, tree, is_own(log))
    if not lost:
        return Finding("history", "ok", "the log holds all that this clone has written")
    detail = f"{counted(len(lost), 'commit')} with changes that {LOG} lacks"
    if salvage.reflog(log.repo).intersection(lost):
        return Finding("history", "damage", f"{detail}: it was moved back")
    cause = "from an interrupted command or an earlier log"
    return Finding("history", "warning", f"{detail}, {cause}; `nxs doctor --repair` joins them")


def _cache(log: Store, tip: str, stored: Entities) -> Finding:
    verdict = log.cache.use(lambda db: db.execute("PRAGMA quick_check(1)").fetchone()[0])
    if verdict != "ok":
        return Finding("cache", "damage", f"SQLite reports: {verdict}")
    if log.facts.last_tip() != tip:
        return Finding("cache", "ok", "the next read brings it up to date")
    return _finding(
        "cache", _difference(salvage.cached_entities(log), stored), "it matches the log"
    )


def _difference(found: Iterable[tuple[str, Entity]], stored: Entities) -> str:
    agreeing = {(module, e.key): stored.get((module, e.key)) == e for module, e in found}
    keys = sorted(name for name in agreeing.keys() | stored.keys() if not agreeing.get(name))
    if not keys:
        return ""
    module, key = keys[0]
    return f"{len(keys)} of the stored entities differ from it, such as {module} {key!r}"


def _finding(check: str, damage: object, otherwise: str) -> Finding:
    return Finding(check, "damage", str(damage)) if damage else Finding(check, "ok", otherwise)


def _identity(path: str) -> tuple[int, float] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime
