"""Why a tied path is not as it was recorded: it has moved on, or that work has not arrived."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from gitstore.git import versions as git
from gitstore.git.repository import Repository
from gitstore.git.worktree import WorkTree, ids_at
from gitstore.log import Log
from gitstore.log.history import ops_by_key
from gitstore.log.ops import Op
from gitstore.log.writer import known_replica
from gitstore.memory import MODULE
from gitstore.memory.document import NAME
from gitstore.memory.ties import recorded_by

from .history import RECENT, CodeHistory, PathVersion

_MOST_BLAMED = 50
_MOST_BRANCHES = 5


class Verdict(NamedTuple):
    """Of one path. The work has `arrived` unless the history shows that this checkout lacks it.

    One that is not stale and has not arrived is awaited: from `branch`, if this clone knows one.
    `shallow`: older commits may have changed it too, and this clone lacks them.
    """

    path: str
    now: str | None
    """Its present name, unless it is gone."""
    is_stale: bool = False
    arrived: bool = True
    branch: str | None = None
    commits: tuple[PathVersion, ...] = ()
    shallow: bool = False

    @property
    def state(self) -> str:
        return "changed" if self.now else "gone"


class Code(NamedTuple):
    """A checkout's files, and their past."""

    tree: WorkTree
    history: CodeHistory

    def names(self, path: str) -> list[str]:
        return self.history.follow(self.tree, path)

    def verdicts(self, log: Log, key: str, recorded: Mapping[str, str]) -> list[Verdict]:
        """`log` holds the memory, and has the ops that tell when its paths were recorded."""
        self.tree.look_at(recorded)
        return [_Tie(self, log, key, *each).verdict() for each in sorted(recorded.items())]


@contextmanager
def code_of(repo: Repository, paths: Iterable[str], *, hasty: bool = False) -> Iterator[Code]:
    """A `hasty` look takes about as long in a large repository as in a small one."""
    with CodeHistory(repo, hasty=hasty) as history:
        # The document changes with every memory, and would make one about "." stale at once.
        yield Code(WorkTree(repo, paths, ignoring=NAME, hasty=hasty), history)


def stale_reason(verdicts: Iterable[Verdict]) -> str | None:
    return ", ".join(f"{v.path} has {v.state}" for v in verdicts if v.is_stale) or None


class _Tie:
    def __init__(self, code: Code, log: Log, key: str, path: str, recorded: str) -> None:
        self._tree, self._history, self._repo = code.tree, code.history, code.history.repo
        self._log, self._key, self._path, self._recorded = log, key, path, recorded
        self._names = code.names(path)
        self._now = code.tree.content_id(self._names[-1])

    def verdict(self) -> Verdict:
        if self._now == self._recorded:
            return self._as()
        if self._recorded in map(self._tree.committed_id, self._names):
            return self._stale([])
        for window in self._history.windows():
            versions = self._history.versions(self._names, window)
            for age, version in enumerate(versions):
                if self._recorded in version.after | version.before:
                    has_replaced_it = self._recorded not in version.after
                    return self._stale(versions[: age + 1 if has_replaced_it else age])
            if len(window.commits) >= RECENT and window.reaches(self._dated):
                break
        return self._uncommitted_here(versions, window.reaches(self._dated))

    def _uncommitted_here(self, versions: list[PathVersion], sees_enough: bool) -> Verdict:
        """No commit here has it: it was never committed, or squashed, or is on another branch."""
        later = [version for version in versions[:_MOST_BLAMED] if self._is_later(version)]
        if not later and self._tree.content_id(self._names[-1], exactly=True) == self._recorded:
            return self._as()
        is_edited = not later and not self._tree.is_committed(self._names)
        if branches := self._branches(guessing=not later and not is_edited):
            if self._was_squashed(branches, later):
                return self._stale(later)
            return self._as(is_stale=is_edited, arrived=False, branch=branches[0])
        if later or not sees_enough:
            return self._stale(later, shallow=self._history_is_cut)
        if is_edited or self._work_has_ended():
            # In a clone that has written it, an edit may be that very work, carried on.
            arrived = self._history_is_cut or (is_edited and self._is_own)
            return self._stale([], shallow=self._history_is_cut)._replace(arrived=arrived)
        if self._now and self._history_is_cut:
            return self._stale([], shallow=True)
        return self._as(arrived=False)

    def _as(self, **fields: Any) -> Verdict:
        return Verdict(self._path, self._names[-1] if self._now else None, **fields)

    def _stale(self, blamed: list[PathVersion], shallow: bool = False) -> Verdict:
        return self._as(is_stale=True, commits=tuple(blamed[:_MOST_BLAMED]), shallow=shallow)

    def _branches(self, guessing: bool) -> list[str]:
        """Those that have had the content, or on which it was written; or have changed it since."""
        elsewhere = self._history.elsewhere
        versions = self._history.versions(self._names, elsewhere)
        commits = [version.commit for version in versions if self._recorded in version.after]
        if not commits and versions and self._op and self._op.code in elsewhere.commits:
            commits = [self._op.code]
        if not commits and guessing:
            commits = [version.commit for version in versions if version.seconds >= self._seconds]
        return git.branches_with(self._repo, commits[-_MOST_BLAMED:]) if commits else []

    def _was_squashed(self, branches: list[str], later: list[PathVersion]) -> bool:
        """A squash brings only what the branch ended with."""
        here = [{self._now} - {None}, *(version.after - {""} for version in later)]
        return any(
            {*ids_at(self._repo, branch, self._names).values()} in here
            or (bool(later) and git.is_applied(self._repo, branch, self._names))
            for branch in branches[:_MOST_BRANCHES]
        )

    def _is_later(self, version: PathVersion) -> bool:
        """Whether it changed the path after that was recorded. Within a second only git knows."""
        if version.seconds == self._seconds and self._code:
            return not self._is_ancestor(version.commit, self._code)
        return version.seconds >= self._seconds

    def _work_has_ended(self) -> bool:
        """Whether this clone has held the work, although none of its branches does now."""
        if self._is_own:
            return True
        code = self._code
        return bool(code and not self._in_history and not git.branches_with(self._repo, [code]))

    def _is_ancestor(self, older: str, newer: str) -> bool:
        asked = ("merge-base", "--is-ancestor", older, newer)
        return self._repo.offline(*asked, check=False).code == 0

    @cached_property
    def _is_own(self) -> bool:
        return bool(self._op and self._op.replica == known_replica(self._log.repo))

    @cached_property
    def _history_is_cut(self) -> bool:
        ends = git.shallow_ends(self._repo).values()
        return any(seconds >= self._seconds for seconds in ends) and not self._in_history

    @cached_property
    def _in_history(self) -> bool:
        return bool(self._code and self._is_ancestor(self._code, "HEAD"))

    @cached_property
    def _op(self) -> Op | None:
        """The first op that recorded this content; later ones may only have carried it along."""
        for op in ops_by_key(self._log, MODULE, [self._key])[self._key][::-1]:
            if any(about.get(self._path) == self._recorded for about in recorded_by(op.set)):
                return op
        return None

    @cached_property
    def _code(self) -> str | None:
        """The commit that was checked out then, if this clone has it."""
        code = self._op.code if self._op else None
        return code if code and code.isalnum() and git.has_commit(self._repo, code) else None

    @cached_property
    def _seconds(self) -> float:
        return _as_seconds(self._op.time) if self._op else 0

    @cached_property
    def _dated(self) -> float:
        """An imported text is older than its op, and so may its content be."""
        credit = self._op.credit if self._op else None
        return min(self._seconds, _as_seconds(credit[1])) if credit else self._seconds


def _as_seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:  # A peer's malformed time: every commit is then a suspect.
        return 0
