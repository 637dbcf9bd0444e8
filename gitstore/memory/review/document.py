"""The document under review: it changes only together with the approved records."""

import os
from dataclasses import replace

from gitstore.base.errors import NxsError
from gitstore.base.files import write_atomic
from gitstore.base.textfile import decode, load
from gitstore.memory import CHANGE_FILES
from gitstore.memory.changes import reading
from gitstore.memory.document import NAME
from gitstore.memory.document.checking import CheckedDocument, DocumentCheck

from . import records
from .branch import RECORDS, approval, settle_changes, trunk_of
from .merges import approved_by
from .proposal import proposed

_MISSTATES = (
    f"{NAME} does not show what {RECORDS} would approve, so a reviewer would be misled; "
    f"take your own changes to them back with `git restore {RECORDS} {NAME}`, "
    "or propose both anew with `nxm doc --publish`"
)
_WAITS = f"{NAME} shows what is approved, and `nxm doc --publish` proposes what has changed since"


class ReviewedDocument(CheckedDocument):
    """Where review is off, it is the plain document."""

    def is_reviewed(self) -> bool:
        return approval(self._log.repo) is not None

    def text(self) -> str:
        self._settle_changes()
        return super().text()

    def check(self, *, staged: bool = False) -> DocumentCheck:
        found, repo = self.compared(staged=staged), self._log.repo
        if not os.path.isdir(os.path.join(repo.root, CHANGE_FILES)):
            return found
        names = reading.unmerged_names(repo, trunk_of(repo).changes)
        if not (problems := reading.read_in_work_tree(repo, names).problems):
            return found
        mend = "mend that file, or write the memory again and delete it"
        return replace(found, unreadable=problems, remedy="\n".join([*problems, mend]), diff="")

    def compared(self, *, staged: bool = False) -> DocumentCheck:
        """`check`, without the change files."""
        repo = self._log.repo
        self._settle_changes()
        if self.is_reviewed() and (text := self._records_text(staged)) is not None:
            try:
                wanted = records.document_of(records.parse(text))
            except NxsError as error:
                return DocumentCheck(self.path, "edited", error.msg, "")
            found = repo.staged(NAME) if staged else self.on_disk(len(wanted.encode()))
            shown = (found or b"").decode(errors="replace")
            if shown.replace("\r\n", "\n") != wanted.replace("\r\n", "\n"):
                return self._drifted("edited", _MISSTATES, shown, wanted)
        drift = super().check(staged=staged)
        if drift.status == "behind" and self.is_reviewed():
            return replace(drift, remedy=_WAITS)
        return drift

    def write(self, *, force: bool = True) -> bool:
        """Under review this writes the records too, which makes a proposal by hand."""
        self._settle_changes()
        if (trunk := approval(self._log.repo)) is None:
            return super().write(force=force)
        text = self._records_text(staged=False) or ""
        approved = approved_by(self._log.repo, trunk).records

        def was_approved(key: str) -> bool:
            return key in approved or records.has_key(text, key)

        proposal = self._log.query(lambda db: proposed(db, approved, was_approved))
        changed = self.replace([records.document_of(proposal).encode()], force=force)
        data = records.dump(proposal)
        if data.decode() == text.replace("\r\n", "\n"):
            return changed
        write_atomic(os.path.join(self._log.repo.root, RECORDS), data)
        return True

    def refresh(self) -> None:
        if not self.is_reviewed():
            super().refresh()

    def _settle_changes(self) -> None:
        self._log.join_for_read()
        settle_changes(self._log, trunk_of(self._log.repo))

    def _records_text(self, staged: bool) -> str | None:
        repo = self._log.repo
        if not staged:
            return load(repo.root, RECORDS).text
        data = repo.staged(RECORDS)
        return None if data is None else decode(data, RECORDS)
