"""Comparing NEXUS_MEMORY.md with the store, and saying what to do about a difference."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstore.base.diff import unified

from . import NAME
from .drift import judge, looks_reformatted
from .file import AHEAD, Document, as_text
from .text import with_lf
from .view import VIEW, rendered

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


class CheckedDocument(Document):
    def check(self, *, staged: bool = False) -> DocumentCheck:
        """Compare the file, or its copy in git's index, with the store. Changes nothing."""
        log = self._log
        current = b"".join(log.read(VIEW, rendered, missing_ok=log.expected()))
        found = log.repo.staged(NAME) if staged else self.on_disk(len(current))
        if found == current:
            return DocumentCheck(self.path, "in_sync", "", "")
        wanted = as_text(current)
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


def _diff(found: str, wanted: str) -> str:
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
