"""Why a tied path is not as it was recorded: it has moved on, or that work has not arrived."""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from gitstore.git import versions as git
from gitstore.git.commits import is_ancestor
from gitstore.git.versions import FileVersion
from gitstore.git.worktree import WorkTree
from gitstore.log import Log
from gitstore.log.ops import Op
from gitstore.log.writer import known_replica

from . import MODULE


class MovedOn(NamedTuple):
    """`shallow`: older commits may have changed it too, and this clone lacks them."""

    commits: list[FileVersion]
    shallow: bool = False


class NotArrived(NamedTuple):
    """Without a `branch`, this clone cannot tell whether the work is on its way or was dropped."""

    branch: str | None = None


class Tie:
    """One path of one memory, whose content is no longer `recorded`."""

    def __init__(self, log: Log, tree: WorkTree, key: str, path: str, recorded: str) -> None:
        self._log, self._repo, self._tree = log, log.repo, tree
        self._key, self._path, self._recorded = key, path, recorded
        self._names = tree.follow(path)

    def verdict(self) -> MovedOn | NotArrived:
        history = git.versions(self._repo, self._names, "HEAD")
        for age, version in enumerate(history):
            if self._recorded in version.contents:
                return MovedOn(history[:age])
        # No commit here has it: it was never committed, or squashed, or is on another branch.
        later = self._later_versions()
        if not self._tree.is_committed(self._names):
            return MovedOn(later)
        now = self._tree.content_id(self._names[-1])
        if branches := git.branches_that_had(self._repo, self._names, self._recorded):
            here = [{now} if now else set(), *(version.contents for version in later)]
            ends = git.contents_at(self._repo, branches, self._names)
            # A squash brings only what the branch ended with.
            return MovedOn(later) if any(end in here for end in ends) else NotArrived(branches[0])
        if later or self._work_has_ended():
            return MovedOn(later, self._history_is_cut)
        return MovedOn([], shallow=True) if now and self._history_is_cut else NotArrived()

    def _later_versions(self) -> list[FileVersion]:
        """The commits that changed the path after it was recorded."""
        known = ("--not", self._code) if self._code else ()
        ends = git.shallow_ends(self._repo)
        return [
            version
            for version in git.versions(self._repo, self._names, "HEAD", *known)
            if version.seconds >= self._seconds and version.commit not in ends
        ]

    def _work_has_ended(self) -> bool:
        """Whether this clone has held the work, although none of its branches does now."""
        if self._op and self._op.replica == known_replica(self._log.repo):
            return True
        code = self._code
        return bool(code and not self._in_history and not git.branches_with(self._repo, [code]))

    @cached_property
    def _history_is_cut(self) -> bool:
        ends = git.shallow_ends(self._repo).values()
        return any(seconds >= self._seconds for seconds in ends) and not self._in_history

    @cached_property
    def _in_history(self) -> bool:
        return bool(self._code and is_ancestor(self._repo, self._code, "HEAD"))

    @cached_property
    def _op(self) -> Op | None:
        """The first op that recorded this content; later ones may only have carried it along."""
        for op in self._log.history(MODULE, [self._key])[self._key][::-1]:
            about = op.set.get("about")
            if isinstance(about, dict) and about.get(self._path) == self._recorded:
                return op
        return None

    @cached_property
    def _code(self) -> str | None:
        """The commit that was checked out then, if this clone has it."""
        code = self._op.code if self._op else None
        return code if code and code.isalnum() and git.has_commit(self._repo, code) else None

    @cached_property
    def _seconds(self) -> float:
        try:
            return datetime.fromisoformat(self._op.time).timestamp() if self._op else 0
        except ValueError:  # A peer's malformed time: every commit is then a suspect.
            return 0
