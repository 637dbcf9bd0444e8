"""`Workspace.memory.migration`: one method for each `nxm migrate` command."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from gitstore.importers import handbooks
from gitstore.log import Log
from gitstore.log.transaction import Transaction
from gitstore.memory import view

from . import apply, plan
from .apply import Applied
from .judge import judged
from .plan import Plan


@dataclass(frozen=True)
class MigrationStatus:
    """`files` counts each file's movable sections. `applied` has the last run's author and time."""

    unsorted: int
    sections: int
    files: dict[str, int]
    applied: dict[str, str] | None


class Migration:
    def __init__(
        self, log: Log, writing: Callable[[bool, bool], AbstractContextManager[Transaction]]
    ) -> None:
        self._log = log
        self._writing = writing

    def status(self) -> MigrationStatus:
        tally, mark = self._log.read(view.VIEW, lambda db: (view.tally(db), apply.last_applied(db)))
        books = handbooks.read_all(self._log)[0]
        files = {book.name: len(book.sections) for book in books if book.sections}
        return MigrationStatus(tally.unsorted, sum(files.values()), files, mark)

    def plan(
        self, *, judge: str | None = None, timeout: float = 1800, allow_secret: bool = False
    ) -> Plan:
        """Writes nothing. `judge` is claude, codex, gemini or a command line; `timeout` seconds."""
        drawn = plan.draw_up(self._log, allow_secret)
        if judge is None or not drawn.entries:
            return drawn
        return judged(self._log, drawn, judge, timeout)

    def apply(
        self,
        filled: Plan,
        *,
        dry_run: bool = False,
        keep_sources: bool = True,
        again: bool = False,
        allow_secret: bool = False,
        force: bool = False,
        announce: Callable[[str], object] | None = None,
    ) -> Applied:
        """File the entries in one commit, and unless `keep_sources` take them out of their files.

        `announce` gets what their removal means for agents, before any file is changed.
        """
        entries = [plan.checked_entry(entry._asdict()) for entry in filled.entries]
        if dry_run:
            apply.check(self._log, entries, again=again, allow_secret=allow_secret)
        else:
            with self._writing(True, force) as tx:  # The check screens the entries for secrets.
                books = apply.check(
                    self._log, entries, again=again, allow_secret=allow_secret, tx=tx
                )
                apply.write(self._log, tx, entries, books)
        root = self._log.repo.root
        removed = {} if keep_sources else apply.shorten(root, entries, dry_run=True)
        if removed and announce:
            announce(apply.REMOVAL)
        if removed and not dry_run:
            removed = apply.shorten(root, entries, dry_run=False)
        keys = [*dict.fromkeys(entry.key for entry in entries)]
        return Applied(len(keys), keys, apply.renames(entries), removed, dry_run)
