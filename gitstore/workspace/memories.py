"""`Workspace.memory`: one method for each `nxm` command.

A write to a key that only a personal memory holds stays personal. Reads come through here too and
must start quickly, so the write side is behind doors.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, BinaryIO

from gitstore import config
from gitstore.base.errors import NxsError
from gitstore.base.text import one_or_many
from gitstore.memory import registers
from gitstore.memory.reads import Checkout, FindItem, Reads, each_once, lookup, only_own
from gitstore.memory.record import Memory
from gitstore.memory.review.branch import approval
from gitstore.memory.snapshot import Scope, Snapshot

from .opening import UsersSnapshots

if TYPE_CHECKING:
    from gitstore.base.files import StrPath
    from gitstore.importers.adopt import ImportReport, Progress
    from gitstore.importers.migration.api import Migration
    from gitstore.log.ops import Op
    from gitstore.memory.personal.api import Personal
    from gitstore.memory.reads import Paths
    from gitstore.memory.review.document import ReviewedDocument
    from gitstore.memory.undo import Undone
    from gitstore.memory.writer import Writer

    from .personal import PersonalMemories

    Texts = str | Iterable[str]


class Memories(Reads):
    """Arguments left at None leave their register alone.

    From an agent host, a write that changes or removes a rule needs `force`.
    """

    def __init__(self, snapshots: UsersSnapshots, cwd: str, find_item: FindItem) -> None:
        super().__init__(snapshots, Checkout(snapshots.log, cwd, find_item))
        self._users = snapshots
        self.leaves_files = True
        """Whether a write changes the work tree: the document, or its change file."""

    def remember(
        self,
        text: str,
        *,
        introduction: str,
        key: str | None = None,
        category: str | None = None,
        scope: str | None = None,
        refs: Texts | None = None,
        about: Paths | None = None,
        applies: Texts | None = None,
        forbid_command: Texts | None = None,
        forbid_edit: Texts | None = None,
        forbid_text: Texts | None = None,
        strict: bool | None = None,
        on_error: Texts | None = None,
        supersedes: Texts | None = None,
        allow_secret: bool = False,
        force: bool = False,
    ) -> Memory:
        """Write a fact, or develop the one under `key`. Without a key, its text names it.

        The memories that it `supersedes` are forgotten in the same commit, and lead to it.
        """
        name = registers.auto_key(registers.check_body(text)) if key is None else lookup(key)
        outdated = each_once(supersedes or ())
        return self._for([name], outdated).remember(
            text,
            key=key,
            supersedes=outdated,
            introduction=introduction,
            category=category,
            scope=scope,
            refs=refs,
            about=about,
            applies=applies,
            forbid_command=forbid_command,
            forbid_edit=forbid_edit,
            forbid_text=forbid_text,
            strict=strict,
            on_error=on_error,
            allow_secret=allow_secret,
            force=force,
        )

    def classify(
        self,
        key: str,
        *,
        introduction: str | None = None,
        category: str | None = None,
        scope: str | None = None,
        refs: Texts | None = None,
        about: Paths | None = None,
        applies: Texts | None = None,
        forbid_command: Texts | None = None,
        forbid_edit: Texts | None = None,
        forbid_text: Texts | None = None,
        strict: bool | None = None,
        on_error: Texts | None = None,
        allow_secret: bool = False,
        force: bool = False,
    ) -> Memory:
        """File a memory without touching its text."""
        return self.classify_all(
            [key],
            introduction=introduction,
            category=category,
            scope=scope,
            refs=refs,
            about=about,
            applies=applies,
            forbid_command=forbid_command,
            forbid_edit=forbid_edit,
            forbid_text=forbid_text,
            strict=strict,
            on_error=on_error,
            allow_secret=allow_secret,
            force=force,
        )[0]

    def classify_all(self, keys: Iterable[str], **options: Any) -> builtins.list[Memory]:
        """`classify` for each key, in one commit. A key that is unknown refuses them all."""
        keys = each_once(keys)
        return self._for(keys).classify_all(keys, **options)

    def reorder(self, keys: Sequence[str]) -> builtins.list[Memory]:
        """Give the keys the positions 1, 2, … within their categories."""
        keys = [lookup(key) for key in one_or_many(keys)]
        return self._for(keys).reorder(keys)

    def forget(self, key: str, *more: str, force: bool = False) -> None:
        """Put a tombstone on the text. The other registers come back with the next `remember`."""
        keys = each_once([key, *more])
        self._for(keys).forget(*keys, force=force)

    def rename(self, old: str, new: str, *, force: bool = False) -> Memory:
        """Move a memory to another key, with its registers, its place and its history."""
        return self._for([lookup(old)]).rename(lookup(old), new, force=force)

    def edit(
        self,
        key: str,
        *,
        editor: Callable[[str], object] | None = None,
        allow_secret: bool = False,
        force: bool = False,
    ) -> Memory:
        """`editor` changes the file whose path it gets; by default it is git's. No lock is held."""
        key = lookup(key)
        return self._for([key]).edit(key, editor=editor, allow_secret=allow_secret, force=force)

    def confirm(self, key: str) -> Memory:
        """Say that a memory still holds for its paths as they are now."""
        return self._for([lookup(key)]).confirm(lookup(key))

    def restore(self, key: str, *, to: str | None = None, force: bool = False) -> Memory:
        """Write the text of the op `to` again; by default, the last before the tombstone."""
        return self._team().restore(lookup(key), to=to, force=force)

    def resolve(self, key: str, *, keep: str | None = None, force: bool = False) -> Memory | None:
        """Settle a key's conflicts for the op `keep`, or the winner. None: it stays forgotten."""
        return self._team().resolve(lookup(key), keep=keep, force=force)

    def reject(self, key: str, *more: str) -> builtins.list[str]:
        """Under review, write the approved version again. Returns the keys that have changed."""
        return self._team().reject(each_once([key, *more]))

    def undo(
        self,
        ops: Iterable[str] = (),
        *,
        since: str | None = None,
        author: str | None = None,
        agent: bool = False,
        anyone: bool = False,
        dry_run: bool = False,
        force: bool = False,
    ) -> Undone:
        """Take back, in one commit, the changes that fit all that is given.

        Without `ops` or `author`, those are this user's own, unless they may be `anyone`'s.
        """
        from gitstore.memory.feed import Choice

        choice = Choice.of(self._log.repo, ops, since, author, agent)
        return self._personal().undo_for_team(choice, anyone=anyone, dry_run=dry_run, force=force)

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
        from gitstore.importers.run import Options, import_for_team

        how = Options(dry_run, overwrite, allow_secret, force, progress)
        personal = None if team else self._personal()
        return import_for_team(self._team(), personal, self._checkout, source, how)

    @property
    def migration(self) -> Migration:
        from gitstore.importers.migration.api import Migration

        return Migration(self._log, lambda *flags: self._team().writing(*flags))

    @cached_property
    def document(self) -> ReviewedDocument:
        from gitstore.memory.review.document import ReviewedDocument

        return ReviewedDocument(self._log)

    def _personal(self) -> PersonalMemories:
        from .personal import PersonalMemories

        return PersonalMemories(self._users.stores, self._snapshots, self._team, self._checkout)

    def _team(self, seen: Snapshot | None = None) -> Writer:
        from gitstore.memory.document.file import Document
        from gitstore.memory.writer import Writer

        def refresh() -> None:
            if not approval(self._log.repo):  # Asked under the lock, which may have taken long.
                Document(self._log).refresh()

        def then() -> Callable[[], object] | None:
            follows = config.load(self._log.repo, self._log.warn).document_follows_writes
            return refresh if follows and self.leaves_files else None

        seen = seen or self._snapshots.take(Scope.TEAM, for_write=True)
        return Writer(seen, self._checkout, then, partial(self._after_write, seen.under_review))

    def _after_write(self, under_review: bool, ops: Sequence[Op]) -> None:
        from .changes.need import cannot_push, may_linger

        is_only_way = cannot_push(self._log.repo)
        needs_file = self.leaves_files and (under_review or is_only_way)
        lingers = may_linger(self._log.repo, ops)
        if needs_file or lingers:
            from .changes import api as changes

            if needs_file:
                changes.after_write(self._log, ops, is_only_way=is_only_way)
            if lingers:
                changes.after_withdrawal(self._log)

    def _for(self, keys: Sequence[str], superseded: Sequence[str] = ()) -> Writer | Personal:
        """The store that a write to these keys is for. No one commit could hold a mixture."""
        seen = self._snapshots.take(Scope.AGENT, for_write=True)
        own = only_own(seen, keys)
        if own and len(own) < len(keys):
            remedy = "name your own and the team's in separate commands"
            raise NxsError("validation", f"'{own[0]}' is a personal memory", remedy=remedy)
        if not own and (private := only_own(seen, superseded)):
            remedy = "add --personal to keep its successor to yourself, or forget it separately"
            raise NxsError("validation", f"'{private[0]}' is a personal memory", remedy=remedy)
        return self._personal() if own else self._team(seen)
