"""Where a user's stores are: one for each project, and one that follows them into all."""

import os

from gitstore.base.userdirs import make_private, personal_folder
from gitstore.git.repository import Repository
from gitstore.log import Log

from .identity import Owners


class Stores:
    """Each is the log of an ordinary repository. Another process may make one at any time."""

    def __init__(self, project: Log) -> None:
        self._project = project
        self._logs: dict[str, Log] = {}

    def existing(self) -> list[Log]:
        """The project's before the global one. Clones whose logs began apart bring one each."""
        own = self._owners().found() if os.path.isdir(os.path.join(_root(), "projects")) else []
        return self._opened([*own, os.path.join(_root(), "global")])

    def of_all_projects(self) -> list[Log]:
        """A memory may have moved to the global store from any of them."""
        logs = [*self.existing(), *self._opened(self._owners().all_stores())]
        return [log for log in dict.fromkeys(logs) if log.tip()]

    def made(self, *, everywhere: bool) -> Log:
        make_private(_root())
        log = self._repository(
            os.path.join(_root(), "global") if everywhere else self._owners().home()
        )
        log.writer = self._project.writer
        log.start()
        return log

    def is_global(self, log: Log) -> bool:
        return log.repo.root == os.path.join(_root(), "global")

    def close(self) -> None:
        for log in self._logs.values():
            log.close()

    def _opened(self, paths: list[str]) -> list[Log]:
        return [self._log(p) for p in paths if os.path.isdir(os.path.join(p, ".git", "objects"))]

    def _log(self, path: str) -> Log:
        if path not in self._logs:
            git_dir = os.path.join(path, ".git")
            self._logs[path] = self._project.beside(Repository(path, git_dir, git_dir))
        return self._logs[path]

    def _repository(self, path: str) -> Log:
        log = self._log(path)
        if not os.path.exists(os.path.join(log.repo.git_dir, "objects")):
            os.makedirs(path, exist_ok=True)
            with log.locked():  # Of two at once, `git init` fails in one.
                log.repo.git("init", "-q", "--template=")
        return log

    def _owners(self) -> Owners:
        return Owners(self._project, _root(), self._repository)


def _root() -> str:
    return os.path.realpath(personal_folder())
