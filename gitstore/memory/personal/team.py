"""`Workspace.memory`: the team's store, for a user who may have memories of their own.

A write to a key that only a personal memory holds stays personal, and so do private files.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from gitstore.base.errors import NxsError
from gitstore.memory import registers
from gitstore.memory.api import Memories, each_once
from gitstore.memory.reads import lookup
from gitstore.memory.record import Memory

if TYPE_CHECKING:
    from gitstore.base.files import StrPath
    from gitstore.importers.adopt import ImportReport, Progress
    from gitstore.log import Op
    from gitstore.memory.reads import Paths
    from gitstore.memory.undo import Undone

    from .api import Personal


class TeamMemories(Memories):
    personal: Callable[[], Personal]

    def remember(
        self,
        text: str,
        *,
        introduction: str,
        key: str | None = None,
        category: str | None = None,
        scope: str | None = None,
        refs: str | Iterable[str] | None = None,
        about: Paths | None = None,
        applies: str | Iterable[str] | None = None,
        allow_secret: bool = False,
        force: bool = False,
    ) -> Memory:
        name = registers.auto_key(registers.check_body(text)) if key is None else lookup(key)
        remember = self.personal().remember if self._are_personal([name]) else super().remember
        filing: dict[str, Any] = {"category": category, "scope": scope, "refs": refs}
        filing |= {"introduction": introduction, "about": about, "applies": applies}
        return remember(text, key=key, allow_secret=allow_secret, force=force, **filing)

    def classify_all(self, keys: Iterable[str], **filing: Any) -> builtins.list[Memory]:
        if self._are_personal(keys := each_once(keys)):
            return self.personal().classify_all(keys, **filing)
        return super().classify_all(keys, **filing)

    def reorder(self, keys: Sequence[str]) -> builtins.list[Memory]:
        if self._are_personal(each_once(keys)):
            return self.personal().reorder(keys)
        return super().reorder(keys)

    def forget(self, key: str, *more: str, force: bool = False) -> None:
        if self._are_personal(each_once([key, *more])):
            return self.personal().forget(key, *more, force=force)
        return super().forget(key, *more, force=force)

    def rename(self, old: str, new: str, *, force: bool = False) -> Memory:
        if self._are_personal([lookup(old)]):
            return self.personal().rename(old, new, force=force)
        return super().rename(old, new, force=force)

    def edit(self, key: str, **options: Any) -> Memory:
        if self._are_personal([lookup(key)]):
            return self.personal().edit(key, **options)
        return super().edit(key, **options)

    def confirm(self, key: str) -> Memory:
        if self._are_personal([lookup(key)]):
            return self.personal().confirm(key)
        return super().confirm(key)

    def import_from(
        self,
        source: StrPath | BinaryIO | None = None,
        *,
        dry_run: bool = False,
        overwrite: bool = False,
        team: bool = False,
        allow_secret: bool = False,
        force: bool = False,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Bring in what is new in a file, folder or stream; by default, Claude Code's memories.

        Those, and files that git ignores, become personal memories unless they are for the `team`.
        """
        from gitstore.importers.run import Options, import_into, read_source

        how = Options(dry_run, overwrite, allow_secret, force, progress)
        if self._log.tip() is None and not self._log.expected():
            raise self._log.absent()
        found = read_source(self._log, self._cwd, source, how)
        private = set() if team else found.private_keys(self._log.repo)
        own = found.take(lambda candidate: candidate.key in private)
        import_into(self._log, self.writing, found.reading, found.report, how)
        if private:
            self.personal().take_in(found._replace(reading=own), how)
        return found.report

    def _undo(self, ops: Sequence[Op], dry_run: bool, force: bool) -> Undone:
        from .moves import is_move

        if any(map(is_move, ops)):
            return self.personal().undo_shares(ops, dry_run=dry_run, force=force)
        return super()._undo(ops, dry_run, force)

    def _are_personal(self, keys: Sequence[str]) -> bool:
        """Refuses a mixture, which no one commit could hold."""
        own = self._told.personal_among(keys)
        if own and len(own) < len(keys):
            remedy = "name your own and the team's in separate commands"
            raise NxsError("validation", f"'{own[0]}' is a personal memory", remedy=remedy)
        return bool(own)
