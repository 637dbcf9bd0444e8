"""Where a user's stores are: one for each project, and one that follows them into all."""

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
        return self._opened([self._of_project(claim=False), os.path.join(_root(), "global")])

    def of_all_projects(self) -> list[Log]:
        """A memory may have moved to the global store from any of them."""
        folder = os.path.join(_root(), "projects")
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        others = self._opened([os.path.join(folder, name) for name in names])
        return [log for log in dict.fromkeys([*self.existing(), *others]) if log.tip()]

    def made(self, *, everywhere: bool) -> Log:
        make_private(_root())
        path = os.path.join(_root(), "global") if everywhere else self._of_project(claim=True)
        assert path
        log = self._repository(path)
        log.start()
        return log

    def is_global(self, log: Log) -> bool:
        return log.repo.root == os.path.join(_root(), "global")

    def close(self) -> None:
        for log in self._logs.values():
            log.close()

    def _opened(self, paths: list[str | None] | list[str]) -> list[Log]:
        return [
            self._log(p) for p in paths if p and os.path.isdir(os.path.join(p, ".git", "objects"))
        ]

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

    def _of_project(self, *, claim: bool) -> str | None:
        if not claim and not os.path.isdir(os.path.join(_root(), "projects")):
            return None
        from .identity import Owners

        owners = Owners(self._project, _root())
        marks = owners.marks(anew=claim)
        name, own = owners.store(marks), (marks.logs or [marks.place])[0][:16]
        if name is None and (inherited := owners.inherited(marks)):
            try:
                name = self._share_of(inherited, f"{own}-{marks.place[:4]}", marks.place)
                owners.claim(marks, name)
            except OSError:
                if claim:
                    raise
                name = inherited  # A read-only folder is read as it is.
        if claim:
            owners.claim(marks, name := name or own)
        return name and os.path.join(_root(), "projects", name)

    def _share_of(self, inherited: str, spare: str, place: str) -> str:
        """The first project to ask keeps the store. Any other gets a copy of it as it was then."""
        from gitstore.log.committing import clock_of, start_from

        log = self._log(os.path.join(_root(), "projects", inherited))
        note = os.path.join(log.repo.git_dir, "nxs-inherited")
        with log.locked():
            clock, _, heir = (read_bytes(note) or b"").decode("latin-1").partition(" ")
            if not clock.isdecimal():
                write_atomic(note, f"{clock_of(log)} {place}".encode())
            if heir in ("", place):
                return inherited
            start_from(self._repository(os.path.join(_root(), "projects", spare)), log, int(clock))
        return spare


def _folder() -> str:
    return os.path.join(data_folder(), "personal")


def _root() -> str:
    return os.path.realpath(_folder())
