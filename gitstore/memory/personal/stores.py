"""Where a user's stores are: one for each project, and one that follows them into all."""

import contextlib
import os

from gitstore.base.files import read_bytes, write_atomic
from gitstore.base.userdirs import data_folder, make_private
from gitstore.git.repository import Repository
from gitstore.log import Log


class Stores:
    """Each is the log of an ordinary repository. Another process may make one at any time."""

    def __init__(self, project: Log) -> None:
        self._project = project
        self._logs: dict[str, Log] = {}

    def existing(self) -> list[Log]:
        """The project's before the global one."""
        if not os.path.isdir(_folder()):
            return []
        paths = [self._of_project(), os.path.join(_root(), "global")]
        return [self._log(p) for p in paths if p and os.path.isdir(os.path.join(p, ".git", "nxs"))]

    def made(self, *, everywhere: bool) -> Log:
        make_private(_root())
        path = os.path.join(_root(), "global") if everywhere else self._claim()
        log = self._log(path)
        if not os.path.isdir(log.repo.private_dir):
            os.makedirs(path, exist_ok=True)
            with log.locked():  # Of two at once, `git init` fails in one.
                log.repo.git("init", "-q", "--template=")
        log.writer = self._project.writer
        log.start()
        return log

    def is_global(self, log: Log) -> bool:
        return log.repo.root == os.path.join(_root(), "global")

    def close(self) -> None:
        for log in self._logs.values():
            log.close()

    def _log(self, path: str) -> Log:
        if path not in self._logs:
            git_dir = os.path.join(path, ".git")
            self._logs[path] = Log(Repository(path, git_dir, git_dir), warn=self._project.warn)
        return self._logs[path]

    def _of_project(self) -> str | None:
        known = os.path.join(_root(), "known")
        for mark in self._marks() if os.path.isdir(known) else ():
            if name := read_bytes(os.path.join(known, mark)):
                return os.path.join(_root(), "projects", os.fsdecode(name))
        return None

    def _claim(self) -> str:
        """The project's store, under every mark by which another clone might look for it."""
        marks = self._marks(anew=True)
        if not marks:
            raise self._project.absent()
        path = self._of_project() or os.path.join(_root(), "projects", marks[0][:16])
        for mark in marks:
            if not os.path.exists(entry := os.path.join(_root(), "known", mark)):
                write_atomic(entry, os.fsencode(os.path.basename(path)))
        return path

    def _marks(self, *, anew: bool = False) -> list[str]:
        """What all clones of a project have in common: the first commits of its code and its log.

        A shallow clone has only the second, and clones that have never synced only the first.
        """
        repo = self._project.repo
        memo = os.path.join(repo.private_dir, "project")
        marks = [m for m in (read_bytes(memo) or b"").decode("latin-1").split() if m.isalnum()]
        if marks and not anew:
            return marks
        tip = self._project.tip()
        shallow = os.path.exists(os.path.join(repo.common_dir, "shallow"))
        histories = [None if shallow else ("--first-parent", "HEAD"), tip and (tip,)]
        for history in filter(None, histories):
            roots = repo.offline("rev-list", "--max-parents=0", *history, "--", check=False)
            marks += [root for root in roots.text.split() if root not in marks]
        if tip:
            with contextlib.suppress(OSError):  # On a read-only disk, git is asked again.
                write_atomic(memo, " ".join(marks).encode(), shared=True)
        return marks


def _folder() -> str:
    return os.path.join(data_folder(), "personal")


def _root() -> str:
    return os.path.realpath(_folder())
