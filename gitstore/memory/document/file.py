"""NEXUS_MEMORY.md in the work tree: keeping it equal to the store without losing anything."""

import os

from gitstore.base import libraries
from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.files import write_atomic
from gitstore.base.text import abridged
from gitstore.base.textfile import read_capped
from gitstore.git.remotes import is_on_default_branch
from gitstore.log import Log
from gitstore.log.folders import disposable, overwritten

from . import NAME
from .drift import committed_ahead, judge, looks_reformatted, predates_document
from .fallback_index import keep_first_keys
from .text import with_lf
from .view import VIEW, rendered

AHEAD = (
    f"the committed {NAME} holds memories that this clone's store has never seen. "
    f"Fetch them with `nxs sync`, adopt them with `nxm import --from {NAME}`, "
    "or drop them with `nxm doc --write`"
)
_OLDER = "this checkout is older than the committed file; pull or merge, or run `nxm doc --write`"


class Document:
    """The generated document of one work tree."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self.path = os.path.join(log.repo.root, NAME)

    def text(self) -> str:
        """What the file should hold: a pure function of the state."""
        return as_text(b"".join(self._log.read(VIEW, rendered)))

    def write(self, *, force: bool = True) -> bool:
        """Make the file equal to the store, and say whether it changed.

        Whatever it holds beyond the store is copied aside first. Without `force`, a committed
        document that is ahead of the store is a `conflict` instead.
        """
        self._log.catch_up()  # Joins what was fetched, and refuses without a store.
        with self._log.locked():
            return self.replace(self._log.read(VIEW, rendered), force=force)

    def replace(self, parts: list[bytes], *, force: bool) -> bool:
        """As `write`, with a text that is made from the store."""
        log = self._log
        with log.locked():
            foreign = False
            if not self._is_earlier_text(sum(map(len, parts))):
                new = b"".join(parts)
                old = self.on_disk(len(new))
                if old == new or (old and b"\r\n" in old[:100] and as_text(old) == as_text(new)):
                    if force:
                        self._recheck()
                    keep_first_keys(log)
                    return False
                if foreign := old is None or not self._is_generated(_digest(old)):
                    self._protect(old, force)
            digest = _digest(*parts)
            may_be_staged = foreign or self._is_generated(digest)
            self._note_generated(digest)
            write_atomic(self.path, *parts, staging=disposable(log.repo))
            if may_be_staged:
                self._recheck()
            keep_first_keys(log)
            return True

    def refresh(self) -> None:
        """The automatic write after a change, which is saved whatever happens here."""
        try:
            if self.stays_put():
                return
            self.write(force=False)
        except (NxsError, OSError) as error:
            self._log.warn(f"the store is up to date, but {NAME} is not: {as_refusal(error).msg}")

    def stays_put(self) -> bool:
        """Off the default branch it is left as it was committed, so that no branch carries it."""
        repo = self._log.repo
        if is_on_default_branch(repo):
            return False
        return repo.offline("cat-file", "-e", f"HEAD:{NAME}", check=False).code == 0

    def keep_copy(self, data: bytes, why: str) -> None:
        copy = overwritten(self._log.repo, f"{_digest(data)[:12]}.md")
        write_atomic(copy, data, shared=True)
        self._log.warn(f"{NAME} {why} and is overwritten; a copy is kept at {copy}")

    def _protect(self, old: bytes | None, force: bool) -> None:
        status = "missing" if old is None else judge(self._log, as_text(old))
        if old and status == "behind":
            # As git has it staged, and as this store writes it if it returns to that state.
            self._note_generated(_digest(as_text(old).encode()))
            return
        if not force and (ahead := sorted({e.key for e in committed_ahead(self._log)})):
            raise NxsError("conflict", f"{AHEAD} (keys: {abridged(ahead)})")
        if not force and old is None and predates_document(self._log.repo):
            raise NxsError("conflict", _OLDER)
        if old and status == "ahead":
            self.keep_copy(old, "was ahead")
        elif old and looks_reformatted(self._log, as_text(old)):
            self.keep_copy(old, "was reformatted (see `nxs doctor`)")
        elif old:
            self.keep_copy(old, "was edited by hand")

    def _is_earlier_text(self, size: int) -> bool:
        """As after most writes: this store has produced the file, at a size near the new one.

        Then it need be neither parsed nor held in memory.
        """
        is_plain = os.path.isfile(self.path) and not os.path.islink(self.path)
        if not (is_plain and 0 < abs(os.path.getsize(self.path) - size) < size):
            return False
        with open(self.path, "rb") as file:
            return self._is_generated(libraries.hashlib.file_digest(file, "sha256").hexdigest())

    def _is_generated(self, digest: str) -> bool:
        """Whether a file with this digest was derived from the log, and so holds nothing more."""
        return self._log.facts.get(f"generated {digest}") is not None

    def _note_generated(self, digest: str) -> None:
        self._log.facts.set(f"generated {digest}")

    def _recheck(self) -> None:
        remedy = "if git calls it modified, run `nxm doc --write`"
        with self._log.afterwards(f"git's index could not be refreshed for {NAME}", remedy):
            self._log.repo.recheck(NAME)

    def on_disk(self, expected: int = 0) -> bytes | None:
        """The file's bytes. Twice `expected`, for CRLF, do not count towards the input limit."""
        if os.path.islink(self.path):
            return os.fsencode(f"a symlink to {os.readlink(self.path)}\n")
        if not os.path.isfile(self.path):
            return None
        with open(self.path, "rb") as file:
            return read_capped(file, NAME, extra=2 * expected)


def as_text(data: bytes) -> str:
    return with_lf(data.decode(errors="replace"))


def _digest(*parts: bytes) -> str:
    digest = libraries.hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
