"""Where a user's stores are: one for each project, and one that follows them into all."""

import contextlib
import itertools
import os
from collections.abc import Iterator

from gitstore.base.userdirs import data_folder, make_private
from gitstore.git.repository import Repository
from gitstore.log import Log

from .identity import Owner, ThisProject, identify, inherited, owner_of, set_owner


class Stores:
    """Each is the log of an ordinary repository. Another process may make one at any time."""

    def __init__(self, project: Log) -> None:
        self._project = project
        self._logs: dict[str, Log] = {}

    def existing(self) -> list[Log]:
        """The project's before the global one. Clones whose logs began apart bring one each."""
        if not os.path.isdir(_folder()):
            return []
        project = identify(self._project, anew=False) if _all_projects() else None
        own = [*self._owned_by(project), *_beside(project)] if project else []
        return self._opened([*dict.fromkeys(own), os.path.join(_root(), "global")])

    def of_all_projects(self) -> list[Log]:
        """A memory may have moved to the global store from any of them."""
        logs = [*self.existing(), *self._opened(_all_projects())]
        return [log for log in dict.fromkeys(logs) if log.tip()]

    def made(self, *, everywhere: bool) -> Log:
        make_private(_root())
        log = self._repository(os.path.join(_root(), "global") if everywhere else self._home())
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
        log.writer = self._project.writer
        return log

    def _home(self) -> str:
        project = identify(self._project, anew=True)
        if own := self._owned_by(project):
            return own[0]
        set_owner(path := _free_path(project), Owner.of(project))
        return path

    def _owned_by(self, project: ThisProject) -> list[str]:
        """Also tells the stores what is new about the project. On a read-only disk that waits."""
        own = {path: owner for path, owner in _owners() if owner.is_project(project)}
        source = inherited(_root(), project)
        if source and all(owner.source != source for owner in own.values()):
            path, owner = self._inherit(source, project)
            own = {path: owner, **own}
        for path, owner in own.items():
            if (now := owner.knowing(project)) != owner:
                with contextlib.suppress(OSError):
                    set_owner(path, now)
        return [*own]

    def _inherit(self, source: str, project: ThisProject) -> tuple[str, Owner]:
        """The first project to ask keeps the store. Any other gets a copy of it as it was then."""
        from gitstore.log.committing import clock_of, start_from

        path = os.path.join(_root(), "projects", source)
        log, owner = self._log(path), Owner.of(project, source)
        with contextlib.suppress(OSError), log.locked():  # A read-only folder is read as it is.
            first = owner_of(path)
            if first is None:
                set_owner(path, owner := owner._replace(clock=clock_of(log)))
            elif first.is_project(project) or first.is_beside(project):
                owner = first
            else:
                start_from(self._repository(copy := _free_path(project)), log, first.clock)
                set_owner(path := copy, owner)
        return path, owner


def _all_projects() -> list[str]:
    folder = os.path.join(_root(), "projects")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names]


def _owners() -> Iterator[tuple[str, Owner]]:
    return ((path, owner) for path in _all_projects() if (owner := owner_of(path)))


def _beside(project: ThisProject) -> list[str]:
    """Those of clones at the same place with which it shares no log yet. They stay theirs."""
    others = ((path, owner) for path, owner in _owners() if not owner.is_project(project))
    return [path for path, owner in others if owner.is_beside(project)]


def _free_path(project: ThisProject) -> str:
    """The same for two processes that make the project's store at once."""
    stem = os.path.join(_root(), "projects", (project.logs or [project.place])[0][:16])

    def is_free(path: str) -> bool:
        owner = owner_of(path)
        return owner is None or owner.is_project(project)

    return next(filter(is_free, (f"{stem}-{n}" for n in itertools.count(1))))


def _folder() -> str:
    return os.path.join(data_folder(), "personal")


def _root() -> str:
    return os.path.realpath(_folder())
