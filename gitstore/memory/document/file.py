"""NEXUS_MEMORY.md in the work tree: keeping it equal to the store without losing anything."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.files import write_atomic
from gitstore.base.text import abridged
from gitstore.base.textfile import read_capped
from gitstore.git.remotes import is_on_default_branch
from gitstore.log import Log
from gitstore.log.folders import disposable, overwritten

from . import NAME
from .fallback_index import keep_first_keys
from .text import with_lf
from .view import VIEW, rendered

AHEAD = (
    f"the committed {NAME} holds memories that this clone's store has never seen. "
    f"Fetch them with `nxs sync`, adopt them with `nxm import --from {NAME}`, "
    "or drop them with `nxm doc --write`"
)
_REMEDIES = {
    "in_sync": "",
    "behind": f"{NAME} is behind the store; run `nxm doc --write`, "
    "or `nxm doc --publish` to propose that",
    "ahead": AHEAD,
    "edited": f"{NAME} was edited by hand; put the change in with `nxm remember`, "
    "or drop it with `nxm doc --write`",
    "missing": f"{NAME} is missing; run `nxm doc --write`",
}
_REFORMATTED = (
    f"a formatter has rewritten {NAME}; `nxs doctor --repair` makes Prettier and markdownlint "
    "leave it alone. Run that and `nxm doc --write`"
)
_OLDER = "this checkout is older than the committed file; pull or merge, or run `nxm doc --write`"
_DIFF_LINES = 30


@dataclass(frozen=True)
class DocumentCheck:
    """`status` is in_sync, behind, ahead, edited or missing."""

    path: str
    status: str
    remedy: str
    diff: str = field(repr=False)
    may_be_behind: bool = False
    unreadable: Sequence[str] = ()
    """A line for each change file that would be skipped if this branch were merged."""

    def passes(self, *, allow_behind: bool = False) -> bool:
        is_allowed = allow_behind or self.may_be_behind
        is_true = self.status == "in_sync" or (is_allowed and self.status == "behind")
        return is_true and not self.unreadable

    def as_json(self) -> dict[str, Any]:
        found = {"path": self.path, "status": self.status}
        return found | ({"unreadable": [*self.unreadable]} if self.unreadable else {})


class Document:
    """The generated document of one work tree."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self.path = os.path.join(log.repo.root, NAME)

    def text(self) -> str:
        """What the file should hold: a pure function of the state."""
        return _as_text(self._log.read(VIEW, rendered))

    def check(self, *, staged: bool = False) -> DocumentCheck:
        """Compare the file, or its copy in git's index, with the store. Changes nothing."""
        log = self._log
        current = log.read(VIEW, rendered, missing_ok=log.expected())
        found = log.repo.staged(NAME) if staged else self.on_disk(len(current))
        if found == current:
            return DocumentCheck(self.path, "in_sync", "", "")
        from .drift import judge, looks_reformatted

        wanted = _as_text(current)
        if found is None:
            return DocumentCheck(self.path, "missing", _REMEDIES["missing"], "")
        text = found.decode(errors="replace")
        if text == wanted or text.replace("\r\n", "\n") == wanted.replace("\r\n", "\n"):
            return DocumentCheck(self.path, "in_sync", "", "")
        status = judge(log, text)
        remedy = _REMEDIES[status]
        if status == "edited" and looks_reformatted(log, text):
            remedy = _REFORMATTED
        if staged:
            remedy += f", then `git add {NAME}`"
        return self._drifted(status, remedy, text, wanted)

    def _drifted(self, status: str, remedy: str, found: str, wanted: str) -> DocumentCheck:
        if may_be_behind := status == "behind" and self.stays_put():
            remedy = f"{NAME} is brought up to date on the default branch"
        return DocumentCheck(
            self.path, status, remedy, _diff(with_lf(found), wanted), may_be_behind
        )

    def write(self, *, force: bool = True) -> bool:
        """Make the file equal to the store, and say whether it changed.

        Whatever it holds beyond the store is copied aside first. Without `force`, a committed
        document that is ahead of the store is a `conflict` instead.
        """
        self._log.catch_up()  # Joins what was fetched, and refuses without a store.
        with self._log.locked():
            return self.replace(self._log.read(VIEW, rendered), force=force)

    def replace(self, new: bytes, *, force: bool) -> bool:
        """As `write`, with a text that is made from the store."""
        log = self._log
        with log.locked():
            old = self.on_disk(len(new))
            if old == new or (old and b"\r\n" in old[:100] and _as_text(old) == _as_text(new)):
                if force:
                    self._recheck()
                keep_first_keys(log)
                return False
            # The note spares a write from parsing a file that this store has produced.
            foreign = old is None or not self._is_generated(_digest(old))
            if foreign:
                self._protect(old, force)
            digest = _digest(new)
            may_be_staged = foreign or self._is_generated(digest)
            self._note_generated(digest)
            write_atomic(self.path, new, staging=disposable(log.repo))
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
        from .drift import committed_ahead, judge, looks_reformatted, predates_document

        status = "missing" if old is None else judge(self._log, _as_text(old))
        if old and status == "behind":
            # As git has it staged, and as this store writes it if it returns to that state.
            self._note_generated(_digest(_as_text(old).encode()))
            return
        if not force and (ahead := sorted({e.key for e in committed_ahead(self._log)})):
            raise NxsError("conflict", f"{AHEAD} (keys: {abridged(ahead)})")
        if not force and old is None and predates_document(self._log.repo):
            raise NxsError("conflict", _OLDER)
        if old and status == "ahead":
            self.keep_copy(old, "was ahead")
        elif old and looks_reformatted(self._log, _as_text(old)):
            self.keep_copy(old, "was reformatted (see `nxs doctor`)")
        elif old:
            self.keep_copy(old, "was edited by hand")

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


def _as_text(data: bytes) -> str:
    return with_lf(data.decode(errors="replace"))


def _digest(data: bytes) -> str:
    import hashlib  # It loads OpenSSL, for which a check has no use.

    return hashlib.sha256(data).hexdigest()


def _diff(found: str, wanted: str) -> str:
    from gitstore.base.diff import unified

    a, b = found.split("\n"), wanted.split("\n")
    # Only the first differences are shown, so the rest is not compared.
    first = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), len(a))
    start = max(0, first - 1)
    window = slice(min(start, len(b) - 1), start + 2000)
    lines = unified(a[window], b[window], context=0)
    changed = (line[:200] for line in lines if not line.startswith("@@"))
    shown = [f"--- {NAME}", "+++ store", *itertools.islice(changed, _DIFF_LINES - 1)]
    if len(shown) > _DIFF_LINES:
        shown[-1] = "…"
    return "\n".join(shown)
