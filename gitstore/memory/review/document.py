"""The document under review: it changes only together with the approved records."""

import os
import time
from collections.abc import Callable
from dataclasses import replace

from gitstore import config
from gitstore.base.files import write_atomic
from gitstore.base.textfile import decode, load
from gitstore.log import Db, Entity, stored_entity, stored_keys
from gitstore.memory import MODULE
from gitstore.memory.document import NAME
from gitstore.memory.document.file import Document, DocumentCheck

from .branch import RECORDS, approval

_IN_SYNC = "document in sync at"
_MISSTATES = (
    f"{NAME} does not show what {RECORDS} would approve, so a reviewer would be misled; "
    f"take your own changes to them back with `git restore {RECORDS} {NAME}`, "
    "or propose both anew with `nxm doc --publish`"
)
_WAITS = f"{NAME} shows what is approved, and `nxm doc --publish` proposes what has changed since"


class ReviewedDocument(Document):
    """Where review is off, it is the plain document."""

    def is_reviewed(self) -> bool:
        """Also on a branch that proposes to turn review on."""
        repo = self._log.repo
        return approval(repo) is not None or config.load(repo, self._log.warn).review_required

    def check(self, *, staged: bool = False) -> DocumentCheck:
        repo = self._log.repo
        if self.is_reviewed() and (text := self._records_text(staged)) is not None:
            from . import records

            wanted = records.document_of(records.parse(text))
            found = repo.staged(NAME) if staged else self.on_disk(len(wanted.encode()))
            shown = (found or b"").decode(errors="replace")
            if shown.replace("\r\n", "\n") != wanted.replace("\r\n", "\n"):
                return self._drifted("edited", _MISSTATES, shown, wanted)
        drift = super().check(staged=staged)
        if drift.status == "behind" and self.is_reviewed():
            return replace(drift, remedy=_WAITS)
        return drift

    def status(self) -> str:
        """That of `check`. While the log and the files stand still, an agreement is remembered."""
        log = self._log
        paths = (os.path.join(log.repo.root, name) for name in (NAME, RECORDS, config.PATH))
        found = [os.lstat(path) for path in paths if os.path.lexists(path)]
        files = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found]
        basis = repr((log.tip(), approval(log.repo), files))
        if log.facts.get(_IN_SYNC) == basis:
            return "in_sync"
        status = self.check().status
        # A file that has just changed could change again within the same tick of its clock.
        if status == "in_sync" and all(time.time() - each.st_ctime > 2 for each in found):
            log.facts.set(_IN_SYNC, basis)
        return status

    def write(self, *, force: bool = True) -> bool:
        """Under review this writes the records too, which makes a proposal by hand."""
        changed = super().write(force=force)
        if not self.is_reviewed():
            return changed
        from . import records

        text = self._records_text(staged=False) or ""
        proposal = self._log.query(lambda db: proposed(db, lambda key: records.has_key(text, key)))
        data = records.dump(proposal)
        if data.decode() == text.replace("\r\n", "\n"):
            return changed
        write_atomic(os.path.join(self._log.repo.root, RECORDS), data)
        return True

    def refresh(self) -> None:
        if not self.is_reviewed():
            super().refresh()

    def _records_text(self, staged: bool) -> str | None:
        repo = self._log.repo
        if not staged:
            return load(repo.root, RECORDS).text
        data = repo.staged(RECORDS)
        return None if data is None else decode(data, RECORDS)


def proposed(db: Db, was_approved: Callable[[str], bool]) -> dict[str, Entity]:
    """The log's memories as records. A tombstone tells a clone that its pending write is past."""
    from .records import as_approved, said

    entities = (stored_entity(db, MODULE, key) for key in stored_keys(db, MODULE))
    found = (as_approved(entity) for entity in entities if entity)
    return {e.key: e for e in found if e and (said(e) or was_approved(e.key))}
