"""A repository's object database: opening it on some backend, and git's automatic gc of it."""

import contextlib
import os
import sys
from collections.abc import Iterator

from gitstore import git

from .commits import read_commit
from .objects import Backend, Objects
from .repository import Repository
from .trees import Trees


class ObjectDatabase:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._backend: Backend | None = None

    def backend(self) -> Backend:
        if self._backend is None:
            self._backend = _open_backend(self.repo)
        return self._backend

    def trees(self) -> Trees:
        """A handle for one operation: it gathers new objects, and remembers parsed trees."""
        return Trees(Objects(self.repo, self.backend))

    def trees_to_read(self) -> Trees:
        """As `trees`, through git where pygit2 is not loaded yet: loading it takes far longer."""
        if self._backend is not None:
            return self.trees()
        from .plumbing import Plumbing

        return Trees(Objects(self.repo, lambda: Plumbing(self.repo, self.backend)))

    def file_at(self, commit: str, path: str) -> bytes | None:
        trees = self.trees()
        entry = trees.find(read_commit(trees.objects, commit).tree, path)
        return trees.content(entry) if entry else None


def _open_backend(repo: Repository) -> Backend:
    if os.environ.get("NXS_BACKEND") != "git" and not repo.reftable and repo.hash_name == "sha1":
        try:
            with _without_certificates(repo):
                from .libgit2 import Libgit2

            if not (backend := Libgit2(repo)).is_shared():
                return backend
        except Exception:
            # Importing pygit2 raises where there is no CA bundle, and opening raises on any
            # extension that libgit2 does not know. Git itself copes, or says what is wrong.
            pass
    from .plumbing import Plumbing

    return Plumbing(repo)


@contextlib.contextmanager
def _without_certificates(repo: Repository) -> Iterator[None]:
    """Importing pygit2 parses the system's certificates twice, for a transport that we never use.

    That is a tenth of a write. Git, which does use them, must find the variables as they were.
    """
    nowhere = {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": repo.common_dir}
    changed = {} if git.pygit2_is_shared or "pygit2" in sys.modules else nowhere
    before = {name: os.environ[name] for name in changed if name in os.environ}
    os.environ.update(changed)
    try:
        yield
    finally:
        for name in changed:
            del os.environ[name]
        os.environ.update(before)


def clutter(repo: Repository) -> int:
    """What `git gc --auto` goes by: the packs, and the one folder of objects that it samples.

    Its verdict changes only when this has risen, so most writes need not ask it.
    """
    count = 0
    for name in ("17", "pack"):
        try:
            count += len(os.listdir(os.path.join(repo.common_dir, "objects", name)))
        except FileNotFoundError:
            continue
    return count


def collect_if_due(repo: Repository) -> None:
    """As after `git commit`: by the user's settings, and in the background where git can."""
    if repo.is_on("maintenance.auto", default=True):
        repo.git("gc", "--auto", "--quiet")
