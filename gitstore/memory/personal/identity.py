"""Which of the user's stores is this project's.

A project is known by the first commits of its log, and by where it lies: at its remote's URL, or
without one in its folder. The first commit of its code would not do, which all projects from one
template share.
"""

import contextlib
import json
import os
import re
from typing import NamedTuple

from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.log import Log
from gitstore.log.folders import disposable, kept


class Marks(NamedTuple):
    """`config` tells when to look at the remote again. `code` are the code's first commits."""

    logs: list[str]
    place: str
    code: list[str]
    config: str


class Owners:
    """In the folder `owners`, each mark is a file that names a store."""

    def __init__(self, project: Log, root: str) -> None:
        self._project = project
        self._root = root
        self._memo = kept(project.repo, "project.json")

    def store(self, marks: Marks) -> str | None:
        return next(filter(None, map(self._named_by, [*marks.logs, marks.place])), None)

    def claim(self, marks: Marks, store: str) -> None:
        """Under every mark by which another clone might look for it."""
        for mark in (*marks.logs, marks.place):
            if self._named_by(mark) is None:
                write_atomic(self._entry(mark), os.fsencode(store))
        self._remember(marks)

    def inherited(self, marks: Marks) -> str | None:
        """A store from when projects were known by any first commit, which others may share.

        One that only the code leads to is another project's, if a log leads to it as well.
        """
        folder = os.path.join(self._root, "known")

        def named_by(mark: str) -> str:
            return os.fsdecode(read_bytes(os.path.join(folder, mark)) or b"")

        if store := next(filter(None, map(named_by, marks.logs)), None):
            return store
        if store := next(filter(None, map(named_by, marks.code)), None):
            others = {*os.listdir(folder)} - {*marks.code}
            return None if any(named_by(mark) == store for mark in others) else store
        return None

    def marks(self, *, anew: bool = False) -> Marks:
        """Every read asks, so git is only asked again after its config has changed."""
        known = None
        with contextlib.suppress(ValueError, TypeError):
            known = Marks(*json.loads(read_bytes(self._memo) or b""))
        found = os.stat(os.path.join(self._project.repo.common_dir, "config"))
        config = f"{found.st_size} {found.st_mtime_ns}"
        if known and known.config == config and known.logs and not anew:
            return known
        marks = self._ask_git(config, known.logs if known else [])
        with contextlib.suppress(OSError):  # On a read-only disk, git is asked again.
            if known and known.place != marks.place:
                self._move(known, marks)
            if known or marks.logs:
                self._remember(marks)
        return marks

    def _move(self, old: Marks, new: Marks) -> None:
        """The place that a project leaves may be a template's, from which the next one starts."""
        store = self._named_by(old.place)
        if store and (not old.logs or store in map(self._named_by, old.logs)):
            self.claim(new, store)
            remove(self._entry(old.place))

    def _ask_git(self, config: str, logs: list[str]) -> Marks:
        import hashlib

        from gitstore.git.commits import roots
        from gitstore.git.remotes import default_remote

        repo, tip = self._project.repo, self._project.tip()
        # An erasure or a new signature may have rebuilt the first commit since.
        earlier = (read_bytes(disposable(repo, "project")) or b"").decode("latin-1")
        code = [] if repo.cut_commits() else sorted(roots(repo, ["--first-parent", "HEAD"]))
        found = [*logs, *sorted(roots(repo, [tip] if tip else [])), *earlier.split()]
        logs = [mark for mark in dict.fromkeys(found) if mark.isalnum() and mark not in code]
        remote = default_remote(repo)
        url = remote and repo.git("remote", "get-url", "--", remote, check=False).text
        where = os.path.normpath(os.path.join(repo.root, url)) if url and url[0] == "." else url
        place = " ".join([_plain(where or repo.common_dir), *code])
        return Marks(logs, hashlib.sha256(os.fsencode(place)).hexdigest(), code, config)

    def _remember(self, marks: Marks) -> None:
        write_atomic(self._memo, json.dumps(marks).encode(), shared=True)

    def _named_by(self, mark: str) -> str | None:
        return os.fsdecode(read_bytes(self._entry(mark)) or b"") or None

    def _entry(self, mark: str) -> str:
        return os.path.join(self._root, "owners", mark)


def _plain(url: str) -> str:
    """The same for a repository over ssh and over https."""
    url = re.sub(r"^(\w+://)?([^/@]*@)?", "", url)
    return re.sub(r"/?(\.git)?/?$", "", re.sub(r"^([^/:]{2,}):(\d+/)?/?", r"\1/", url))
