"""Which of the user's stores are this project's.

A project is known by the first commits of its log, and by its place: its remote's URL, or without
one its folder. The first commit of its code would not do, which all projects from one template
share.
"""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from gitstore.base import libraries
from gitstore.base.files import read_bytes, write_atomic
from gitstore.base.userdirs import cache_folder, make_private
from gitstore.git.commits import roots
from gitstore.git.remotes import default_remote, urls_by_remote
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


class Owners:
    """The stores below `root`. `open_store` gives one's log, and makes its repository."""

    def __init__(self, log: Log, root: str, open_store: Callable[[str], Log]) -> None:
        self._log = log
        self._root = root
        self._open = open_store

    def found(self) -> list[str]:
        """Its own, and those of clones at the same place with which it shares no log yet."""
        project, owners = _identify(self._log, anew=False), self._owners()
        own = self._owned_by(project, owners)
        return own + [p for p, owner in owners.items() if p not in own and owner.is_beside(project)]

    def home(self) -> str:
        """The store for its new memories."""
        project = _identify(self._log, anew=True)
        if own := self._owned_by(project, self._owners()):
            return own[0]
        path = self._free_path(project)
        _set_owner(path, Owner.of(project))
        return path

    def all_stores(self) -> list[str]:
        folder = os.path.join(self._root, "projects")
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        return [os.path.join(folder, name) for name in names]

    def _owned_by(self, project: ThisProject, owners: dict[str, Owner]) -> list[str]:
        """Also tells the stores what is new about the project. On a read-only disk that waits."""
        own = {path: owner for path, owner in owners.items() if owner.is_project(project)}
        source = _inherited(self._root, project)
        is_there = source and os.path.isdir(os.path.join(self._root, "projects", source))
        if source and is_there and all(owner.source != source for owner in own.values()):
            path, owner = self._inherit(source, project)
            own = {path: owner, **own}
        for path, owner in own.items():
            if (now := owner.knowing(project)) != owner:
                with contextlib.suppress(OSError):
                    _set_owner(path, now)
        return [*own]

    def _inherit(self, source: str, project: ThisProject) -> tuple[str, Owner]:
        """The first project to ask keeps the store. Any other gets a copy of it as it was then."""
        path = os.path.join(self._root, "projects", source)
        log, owner = self._open(path), Owner.of(project, source)
        with contextlib.suppress(OSError), log.locked():  # A read-only folder is read as it is.
            first = _owner_of(path)
            if first is None:
                owner = owner._replace(clock=log.clock())
                _set_owner(path, owner)
            elif first.is_project(project) or first.is_beside(project):
                owner = first
            else:
                copy = self._free_path(project)
                self._open(copy).start_from(log, first.clock)
                path = copy
                _set_owner(path, owner)
        return path, owner

    def _owners(self) -> dict[str, Owner]:
        return {path: owner for path in self.all_stores() if (owner := _owner_of(path))}

    def _free_path(self, project: ThisProject) -> str:
        """The same for two processes that make the project's store at once."""
        stem = os.path.join(self._root, "projects", (project.logs or [project.place])[0][:16])

        def is_free(path: str) -> bool:
            owner = _owner_of(path)
            return owner is None or owner.is_project(project)

        return next(filter(is_free, (f"{stem}-{n}" for n in itertools.count(1))))


def _owner_of(store: str) -> Owner | None:
    return _loaded(_owner_file(store), Owner)


def _set_owner(store: str, owner: Owner) -> None:
    write_atomic(_owner_file(store), json.dumps(owner).encode())


def _inherited(root: str, project: ThisProject) -> str | None:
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


def _identify(log: Log, *, anew: bool) -> ThisProject:
    """Every read asks, so git is only asked again after its config has changed or a log has come.

    A read leaves nothing in a clone that has no log: its answer goes into the user's cache.
    """
    repo, cache = log.repo, cache_folder(log.repo.common_dir)
    path, cached = kept(repo, "project.json"), os.path.join(cache, "project.json")
    noted = _loaded(path, ThisProject)
    found = os.stat(os.path.join(repo.common_dir, "config"))
    config = f"{found.st_size} {found.st_mtime_ns}"
    last = None if anew else noted or _loaded(cached, ThisProject)
    is_unchanged = last and (last.config, last.clone) == (config, repo.common_dir)
    if last and is_unchanged and (last.logs or (last.code and log.tip() is None)):
        return last
    logs, code = _first_commits(log, noted.logs if noted else [])
    place = _place(repo, code)
    project = ThisProject(
        logs, place, code, config, repo.common_dir, noted.place if noted else place
    )
    with contextlib.suppress(OSError):  # On a read-only disk, git is asked again.
        if project != noted and (noted or logs or anew):
            write_atomic(path, json.dumps(project).encode(), shared=True)
        elif not noted and code:
            make_private(cache)
            write_atomic(cached, json.dumps(project).encode())
    return project


def _first_commits(log: Log, noted: list[str]) -> tuple[list[str], list[str]]:
    """Of the log and of the code. An erasure or a signature may have rebuilt the log's since."""
    repo, tip = log.repo, log.tip()
    # An earlier release keeps them in this file, which a read-only disk leaves where it was.
    files = (read_bytes(folder(repo, "project")) or b"" for folder in (kept, disposable))
    earlier = b" ".join(files).decode("latin-1")
    code = [] if repo.cut_commits() else sorted(roots(repo, ["--first-parent", "HEAD"]))
    found = [*noted, *sorted(roots(repo, [tip] if tip else [])), *earlier.split()]
    return [each for each in dict.fromkeys(found) if each.isalnum() and each not in code], code


def _place(repo: Repository, code: list[str]) -> str:
    remote = default_remote(repo)
    urls = urls_by_remote(repo).get(remote) if remote else None
    url = urls.fetch if urls else ""
    top = os.path.dirname(repo.common_dir)
    where = os.path.normpath(os.path.join(top, url)) if url and url[0] == "." else url
    return libraries.hashlib.sha256(
        os.fsencode(" ".join([_plain(where or repo.common_dir), *code]))
    ).hexdigest()


def _plain(url: str) -> str:
    """The same for a repository over ssh and over https."""
    url = re.sub(r"^(\w+://)?([^/@]*@)?", "", url)
    url = re.sub(r"^([^/:]{2,}):(\d+/)?/?", r"\1/", url)
    return re.sub(r"/?(\.git)?/?$", "", url)


def _owner_file(store: str) -> str:
    return os.path.join(store, ".git", "nxs-owner.json")


def _loaded(path: str, make: Callable[..., T]) -> T | None:
    with contextlib.suppress(ValueError, TypeError):
        return make(*json.loads(read_bytes(path) or b""))
    return None
