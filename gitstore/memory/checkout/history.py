"""The past of the project's paths. Git compares each commit once, and a cache keeps the result.

Asking `git log` about a path instead would walk the whole history, for each path and every time.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

from gitstore.base.locking import Patience
from gitstore.git import versions as git
from gitstore.git.repository import Repository
from gitstore.git.worktree import WorkTree, holds, renames
from gitstore.log import Db
from gitstore.log.cache.database import Cache, transaction
from gitstore.log.folders import disposable

T = TypeVar("T")

RECENT = 2000
"""So many commits are searched for a hook, or for a file that a text only names."""

_DEPTHS = (250, RECENT, 32_000)
_AT_ONCE = 2000
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS compared (oid PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS changes (path, oid, before, after, PRIMARY KEY (path, oid)) "
    "WITHOUT ROWID",
)


class PathVersion(NamedTuple):
    """A commit that changed a path, with the ids of what its names held before and afterwards."""

    commit: str
    seconds: int
    subject: str
    before: set[str]
    after: set[str]


class Window(NamedTuple):
    """Some commits, newest first, by their ids. It `is_whole` if there are no older ones."""

    commits: dict[str, tuple[int, git.CodeCommit]]
    is_whole: bool

    def reaches(self, seconds: float) -> bool:
        return self.is_whole or next(reversed(self.commits.values()))[1].seconds < seconds


class CodeHistory:
    """That of one checkout, at one moment."""

    def __init__(self, repo: Repository, *, hasty: bool) -> None:
        self.repo = repo
        self._depths = [depth for depth in _DEPTHS if depth <= RECENT or not hasty]
        self._cache = Cache(disposable(repo, "code"), Patience(1.0))
        self._windows: dict[int, Window] = {}
        self._renames: dict[str, dict[str, str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.close()

    def windows(self) -> Iterator[Window]:
        """Ever more of HEAD's history."""
        for depth in self._depths:
            if depth not in self._windows:
                self._windows[depth] = self._window(depth, "HEAD")
            yield self._windows[depth]
            if self._windows[depth].is_whole:
                return

    @cached_property
    def elsewhere(self) -> Window:
        return self._window(RECENT, *git.ELSEWHERE)

    def versions(self, names: Sequence[str], window: Window) -> list[PathVersion]:
        """Newest first. Every commit changes the root."""
        found = {
            oid: PathVersion(*commit, set(), set())
            for oid, (_, commit) in (window.commits.items() if "." in names else ())
        }
        for _, oid, before, after in self._changes(names):
            if oid in window.commits:
                commit = window.commits[oid][1]
                version = found.setdefault(oid, PathVersion(*commit, set(), set()))
                version.before.add(before)
                version.after.add(after)
        return sorted(found.values(), key=lambda version: window.commits[version.commit][0])

    def removed(self, paths: Collection[str]) -> set[str]:
        """Those that one of the recent commits has removed."""
        if RECENT not in self._windows:
            self._windows[RECENT] = self._window(RECENT, "HEAD")
        recent = self._windows[RECENT].commits
        return {path for path, oid, _, after in self._changes(paths) if oid in recent and not after}

    def follow(self, tree: WorkTree, path: str) -> list[str]:
        """The names that a path has had, ending with the present one or the last before it went."""
        names = [path]
        while tree.content_id(name := names[-1]) is None:
            by = tree.staged_renames if tree.committed_id(name) else self._renames_at_end(name)
            if (moved := _moved(by, name)) is None or moved in names:
                break
            names.append(moved)
        return names

    def _renames_at_end(self, path: str) -> Mapping[str, str]:
        for window in self.windows():
            for commit, *_, after in self.versions([path], window):
                if after == {""}:
                    if commit not in self._renames:
                        listing = ("diff-tree", "-r", "--no-commit-id", commit)
                        self._renames[commit] = renames(self.repo, *listing)
                    return self._renames[commit]
        return {}

    def _window(self, depth: int, *revisions: str) -> Window:
        commits = git.newest_commits(self.repo, depth, *revisions)
        query = "SELECT value FROM json_each(?) WHERE value NOT IN compared"
        listed = json.dumps([commit.commit for commit in commits])
        # A shallow clone's oldest commits have yet to get their parents.
        new = sorted({oid for (oid,) in self._select(query, listed)} - self.repo.cut_commits())
        for start in range(0, len(new), _AT_ONCE):
            self._compare(new[start : start + _AT_ONCE])
        by_id = {commit.commit: (age, commit) for age, commit in enumerate(commits)}
        return Window(by_id, len(commits) < depth)

    def _compare(self, commits: list[str]) -> None:
        if (changes := git.changes_by(self.repo, commits)) is None:
            return
        rows = [(os.fsencode(change.path), *change[1:]) for change in changes]

        def keep(db: Db) -> None:
            with transaction(db, "IMMEDIATE"):
                db.executemany("REPLACE INTO changes VALUES (?, ?, ?, ?)", rows)
                db.executemany("REPLACE INTO compared VALUES (?)", zip(commits))

        self._use(keep)

    def _changes(self, paths: Collection[str]) -> Iterator[git.PathChange]:
        query = "SELECT oid, before, after FROM changes WHERE path = ?"
        for path in paths:
            for row in self._select(query, os.fsencode(path)):
                yield git.PathChange(path, *row)

    def _select(self, query: str, parameter: str | bytes) -> list[tuple[str, ...]]:
        return self._use(lambda db: db.execute(query, (parameter,)).fetchall())

    def _use(self, work: Callable[[Db], T]) -> T:
        def with_tables(db: Db) -> T:
            for statement in _SCHEMA:
                db.execute(statement)
            return work(db)

        return self._cache.use(with_tables)


def _moved(renamed: Mapping[str, str], path: str) -> str | None:
    """Where `path` went. A folder follows most of its files."""
    if path in renamed:
        return renamed[path]
    votes = Counter(
        new[: len(new) - len(old) + len(path)]
        for old, new in renamed.items()
        if holds(path, old) and new.endswith(old[len(path) :])
    )
    return votes.most_common(1)[0][0] if votes else None
