"""Which of the user's stores are this project's.

A project is known by the first commits of its log, and by its place: its remote's URL, or without
one its folder. The first commit of its code would not do, which all projects from one template
share.
"""

import contextlib
import json
import os
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from gitstore.base.files import read_bytes, write_atomic
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.log.folders import disposable, kept

T = TypeVar("T")


class ThisProject(NamedTuple):
    """`logs` and `code` are first commits. `config` tells when to look at the remote again."""

    logs: list[str]
    place: str
    code: list[str]
    config: str
    clone: str
    last_place: str


class Owner(NamedTuple):
    """What a store knows of its project. `places` has the last one of each clone's git dir.

    `source` is the store from before projects were told apart that it is, or is a copy of, and
    `clock` where that stood when the first project took it.
    """

    logs: list[str]
    places: dict[str, str]
    source: str | None = None
    clock: int = 0

    @classmethod
    def of(cls, project: ThisProject, source: str | None = None) -> "Owner":
        return cls([], {}, source).knowing(project)

    def is_project(self, project: ThisProject) -> bool:
        if self.logs and project.logs:
            return not {*self.logs}.isdisjoint(project.logs)
        is_known = self.places.get(project.clone) in (project.place, project.last_place)
        return not self.logs and (is_known or self.is_beside(project))

    def is_beside(self, project: ThisProject) -> bool:
        """Whether a clone of theirs is still at its place. That may have been a template's."""
        return any(
            not os.path.isdir(clone)
            or place == _place(Repository(clone, clone, clone), project.code)
            for clone, place in self.places.items()
            if place == project.place
        )

    def knowing(self, project: ThisProject) -> "Owner":
        places = {**self.places, project.clone: project.place}
        return self._replace(logs=sorted({*self.logs, *project.logs}), places=places)


def owner_of(store: str) -> Owner | None:
    return _loaded(_owner_file(store), Owner)


def set_owner(store: str, owner: Owner) -> None:
    write_atomic(_owner_file(store), json.dumps(owner).encode())


def inherited(root: str, project: ThisProject) -> str | None:
    """The store from when projects were known by any first commit, which others may share.

    One that only the code leads to is another project's, if a log leads to it as well.
    """
    folder = os.path.join(root, "known")

    def named_by(commit: str) -> str:
        return os.fsdecode(read_bytes(os.path.join(folder, commit)) or b"")

    if store := next(filter(None, map(named_by, project.logs)), None):
        return store
    if store := next(filter(None, map(named_by, project.code)), None):
        others = {*os.listdir(folder)} - {*project.code}
        return None if any(named_by(commit) == store for commit in others) else store
    return None


def identify(log: Log, *, anew: bool) -> ThisProject:
    """Every read asks, so git is only asked again after its config has changed."""
    repo, path = log.repo, kept(log.repo, "project.json")
    noted = _loaded(path, ThisProject)
    found = os.stat(os.path.join(repo.common_dir, "config"))
    config = f"{found.st_size} {found.st_mtime_ns}"
    if (
        noted
        and noted.logs
        and (noted.config, noted.clone) == (config, repo.common_dir)
        and not anew
    ):
        return noted
    logs, code = _first_commits(log, noted.logs if noted else [])
    place = _place(repo, code)
    project = ThisProject(
        logs, place, code, config, repo.common_dir, noted.place if noted else place
    )
    if project != noted and (noted or logs or anew):
        with contextlib.suppress(OSError):  # On a read-only disk, git is asked again.
            write_atomic(path, json.dumps(project).encode(), shared=True)
    return project


def _first_commits(log: Log, noted: list[str]) -> tuple[list[str], list[str]]:
    """Of the log and of the code. An erasure or a signature may have rebuilt the log's since."""
    from gitstore.git.commits import roots

    repo, tip = log.repo, log.tip()
    earlier = (read_bytes(disposable(repo, "project")) or b"").decode("latin-1")
    code = [] if repo.cut_commits() else sorted(roots(repo, ["--first-parent", "HEAD"]))
    found = [*noted, *sorted(roots(repo, [tip] if tip else [])), *earlier.split()]
    return [each for each in dict.fromkeys(found) if each.isalnum() and each not in code], code


def _place(repo: Repository, code: list[str]) -> str:
    import hashlib

    from gitstore.git.remotes import default_remote

    remote = default_remote(repo)
    url = remote and repo.git("remote", "get-url", "--", remote, check=False).text
    top = os.path.dirname(repo.common_dir)
    where = os.path.normpath(os.path.join(top, url)) if url and url[0] == "." else url
    return hashlib.sha256(
        os.fsencode(" ".join([_plain(where or repo.common_dir), *code]))
    ).hexdigest()


def _plain(url: str) -> str:
    """The same for a repository over ssh and over https."""
    url = re.sub(r"^(\w+://)?([^/@]*@)?", "", url)
    return re.sub(r"/?(\.git)?/?$", "", re.sub(r"^([^/:]{2,}):(\d+/)?/?", r"\1/", url))


def _owner_file(store: str) -> str:
    return os.path.join(store, ".git", "nxs-owner.json")


def _loaded(path: str, make: Callable[..., T]) -> T | None:
    with contextlib.suppress(ValueError, TypeError):
        return make(*json.loads(read_bytes(path) or b""))
    return None
