"""Memories that describe code: recording what it was, and noticing when it has changed."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitstore.base.errors import NxsError
from gitstore.base.text import normal
from gitstore.git.places import Place, place_of
from gitstore.git.repository import Repository
from gitstore.git.versions import changed_since
from gitstore.git.worktree import WorkTree, holds
from gitstore.log import Log
from gitstore.log.transaction import Transaction
from gitstore.memory import registers, writes
from gitstore.memory.document import NAME
from gitstore.memory.record import Memory, sound_values

from .api import present_names
from .ties import Verdict, code_of

if TYPE_CHECKING:
    from .texts import Text

Ties = Mapping[str, Mapping[str, str]]
"""For each key, its paths with the ids of their recorded content."""


@dataclass(frozen=True)
class StalePath:
    """`state` is changed or gone. `now` is its present name. No `commits`: none here shows the
    change, because it is not committed yet, was squashed away, or the history is too `shallow`."""

    path: str
    state: str
    now: str | None
    commits: list[dict[str, str]]
    shallow: bool = False


@dataclass(frozen=True)
class Stale:
    key: str
    paths: list[StalePath]

    @property
    def reason(self) -> str:
        return ", ".join(f"{path.path} has {path.state}" for path in self.paths)


@dataclass(frozen=True)
class Awaited:
    """A path whose recorded content has not reached this checkout. `branch` has it, if known."""

    key: str
    path: str
    branch: str | None

    @property
    def reason(self) -> str:
        if self.branch:
            return f"{self.path} waits for the work on {self.branch}"
        return (
            f"{self.path} waits for work that this clone has not seen, and the history cannot "
            "tell whether that is on its way or was dropped"
        )


def record_paths(repo: Repository, cwd: str, given: Iterable[str]) -> dict[str, str]:
    """The value of the `about` register. An empty path stands for none."""
    places = {typed: _placed(repo, cwd, typed) for typed in given if typed}
    repos = {place.repo.root: place.repo for place in places.values()}
    trees = {
        root: WorkTree(each, (p.path for p in places.values() if p.repo.root == root), NAME)
        for root, each in repos.items()
    }
    recorded = {}
    for typed, place in places.items():
        oid = trees[place.repo.root].content_id(place.path)
        if oid is None:
            raise NxsError(
                "validation",
                f"'{typed}' is no file and holds none",
                remedy="give --about a path that exists",
            )
        recorded[place.path] = oid
    return recorded


def examine(log: Log, recorded: Ties) -> tuple[list[Stale], list[Awaited]]:
    stale: list[Stale] = []
    awaited: list[Awaited] = []
    with code_of(log.repo, _paths(recorded)) as code:
        for key, paths in recorded.items():
            verdicts = code.verdicts(log, key, paths)
            if found := [_stale_path(verdict) for verdict in verdicts if verdict.is_stale]:
                stale.append(Stale(key, found))
            waiting = (each for each in verdicts if not (each.arrived or each.is_stale))
            awaited += (Awaited(key, verdict.path, verdict.branch) for verdict in waiting)
    return stale, awaited


def _stale_path(verdict: Verdict) -> StalePath:
    blamed = [{"commit": each.commit, "subject": each.subject} for each in verdict.commits]
    return StalePath(verdict.path, verdict.state, verdict.now, blamed, verdict.shallow)


def touched_since(repo: Repository, base: str, recorded: Ties) -> Ties:
    """The ties that a pull request onto `base` answers for: those to paths that it changes."""
    changed = {".", *changed_since(repo, base)}
    for path in [*changed]:
        while path := posixpath.dirname(path):
            changed.add(path)
    renamed = present_names(repo, _paths(recorded))
    return {
        key: {path: oid for path, oid in paths.items() if renamed.get(path, path) in changed}
        for key, paths in recorded.items()
    }


def confirm(log: Log, tx: Transaction, key: str, told: "Text | None") -> Memory:
    """`told` is the text that holds here in place of the newest. It is the one to be kept."""
    recorded = sound_values(writes.active(tx, key))[0].get("about")
    if told and told.ties:
        recorded = told.ties[-1]
    if not recorded:
        raise NxsError(
            "validation",
            f"'{key}' is about no path, so there is nothing to confirm",
            remedy="name one with `nxm classify KEY --about PATH`",
        )
    current = {}
    with code_of(log.repo, recorded) as code:
        for verdict in code.verdicts(log, key, recorded):
            path, name = verdict.path, code.names(verdict.path)[-1]
            if not (verdict.arrived or verdict.is_stale):
                waits = Awaited(key, path, verdict.branch).reason
                log.warn(
                    f"'{key}' stays tied as it was: {waits}. `nxm classify --about` ties it anew"
                )
            if oid := code.tree.content_id(name) if verdict.is_stale else recorded[path]:
                current[name] = oid
            else:
                log.warn(f"'{key}' is no longer tied to {path}, which is gone")
    if told:
        values = {"body": told.body, "introduction": told.introduction, "about": current}
        writes.remember(tx, key, values, verb="confirm", credit=(told.author, told.updated))
    else:
        writes.classify(tx, key, {"about": current}, verb="confirm")
    return writes.current(tx, key)


def keys_about(repo: Repository, cwd: str, given: str, recorded: Ties) -> set[str]:
    """The memories about this path, about a folder above it, or about anything below it."""
    wanted = from_root(repo, cwd, given)
    paths = _paths(recorded)
    renamed = present_names(repo, paths)
    related = {
        path
        for path in paths
        if any(
            holds(name, wanted) or holds(wanted, name) for name in (path, renamed.get(path, path))
        )
    }
    return {key for key, about in recorded.items() if related & about.keys()}


def _paths(recorded: Ties) -> set[str]:
    return {path for paths in recorded.values() for path in paths}


def from_root(repo: Repository, cwd: str, typed: str) -> str:
    return _placed(repo, cwd, typed).path


def _placed(repo: Repository, cwd: str, typed: str) -> Place:
    normal(typed, "the path")
    place = place_of(repo, os.path.join(cwd, typed))
    try:
        registers.check_about({place.path if place else "..": ""})
    except NxsError:
        place = None
    if place is None:
        remedy = "give a path inside it"
        raise NxsError("validation", f"'{typed}' lies outside the work tree", remedy=remedy)
    return place
