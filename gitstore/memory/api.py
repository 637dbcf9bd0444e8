"""One store of memories, with one method for each `nxm` command.

Reads come through here too and must start quickly, so each write imports what it needs.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gitstore.base.errors import NxsError
from gitstore.base.text import abridged
from gitstore.log import Entity, Log, stored_entity

from . import MODULE, registers, view
from .reads import Reads, as_list, lookup, recall_from
from .record import Memory, memory_of

if TYPE_CHECKING:
    from gitstore.importers.migration.api import Migration
    from gitstore.log import Op
    from gitstore.log.transaction import Transaction

    from .reads import Paths
    from .review.document import ReviewedDocument
    from .undo import Undone


class Memories(Reads):
    """Arguments left at None leave their register alone.

    From an agent host, a write that changes or removes a rule needs `force`.
    """

    _FLAG = ""
    """What a command in a piece of advice needs to find this store."""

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
        """Write a fact, or develop the one under `key`. Without a key, its text names it."""
        from . import refusals, writes

        values = self._filing(
            about,
            introduction=introduction,
            category=category,
            scope=scope,
            refs=refs,
            applies=applies,
        )
        values["body"] = registers.check_body(text)
        if "introduction" not in values:
            raise NxsError(
                "validation",
                "a memory needs an introduction, the one line that a session start shows",
                remedy='add --introduction "what it says"',
            )
        key = registers.auto_key(text) if key is None else registers.check_key(key)
        unseen = self._unseen(key, values)
        with self.writing(allow_secret, force) as tx:
            before = tx.get(MODULE, key)
            if not memory_of(before):
                refusals.refuse_case_twin(self._told, key)
            writes.remember(tx, key, values, anyway=unseen)
            tx.subject = f"remember {key}: {values['introduction']}"
            written = writes.current(tx, key)
        self._remark(before, written)
        return self._as_read(written)

    def classify(
        self,
        key: str,
        *,
        introduction: str | None = None,
        category: str | None = None,
        scope: str | None = None,
        refs: str | Iterable[str] | None = None,
        about: Paths | None = None,
        applies: str | Iterable[str] | None = None,
        allow_secret: bool = False,
        force: bool = False,
    ) -> Memory:
        """File a memory without touching its text."""
        filing: dict[str, Any] = {
            "category": category,
            "scope": scope,
            "refs": refs,
            "applies": applies,
        }
        options: dict[str, Any] = {"about": about, "allow_secret": allow_secret, "force": force}
        return self.classify_all([key], introduction=introduction, **options, **filing)[0]

    def classify_all(
        self, keys: Iterable[str], *, allow_secret: bool = False, force: bool = False, **filing: Any
    ) -> builtins.list[Memory]:
        """`classify` for each key, in one commit. A key that is unknown refuses them all."""
        from . import writes

        keys = each_once(keys)
        values = self._filing(filing.pop("about", None), **filing)
        if not values:
            flags = ", ".join(f"--{name}" for name in registers.OPTIONS)
            raise NxsError("validation", "nothing to classify", remedy=f"give one of {flags}")
        self._require_readable(keys)
        unseen = {key: self._unseen(key, values) for key in keys}
        with self.writing(allow_secret, force) as tx:
            for key in keys:
                writes.classify(tx, key, values, anyway=unseen[key])
            if len(keys) > 1:
                tx.subject = f"classify {abridged(keys)} ({', '.join(values)})"
            written = [writes.current(tx, key) for key in keys]
        return [self._as_read(memory) for memory in written]

    def reorder(self, keys: Sequence[str]) -> builtins.list[Memory]:
        """Give the keys the positions 1, 2, … within their categories."""
        from . import writes

        keys = [lookup(key) for key in ([keys] if isinstance(keys, str) else keys)]
        self._require_readable(keys)
        with self.writing(force=True) as tx:
            writes.reorder(tx, keys, self._log.read(view.VIEW, view.leaders))
            written = [writes.current(tx, key) for key in keys]
        return [self._as_read(memory) for memory in written]

    def forget(self, key: str, *more: str, force: bool = False) -> None:
        """Put a tombstone on the text. The other registers come back with the next `remember`."""
        from . import writes

        keys = each_once([key, *more])
        approved = {k for k in keys if self._served.under_review() and memory_of(self._read(k))}
        with self.writing(force=force) as tx:
            for key in keys:
                writes.forget(tx, key, anyway=key in approved)
            tx.subject = f"forget {abridged(keys)}"
        self._remark_withdrawn(tx)

    def rename(self, old: str, new: str, *, force: bool = False) -> Memory:
        """Move a memory to another key, with its registers, its place and its history."""
        from gitstore.base.secrets import screen

        from . import refusals, writes

        old, new = lookup(old), registers.check_key(new)
        screen("the key", new)
        self._require_as_logged(old)
        with self.writing(True, force) as tx:  # The log has the text already.
            refusals.refuse_case_twin(self._told, new, instead_of=old)
            writes.rename(self._log, tx, old, new)
            written = writes.current(tx, new)
        return self._as_read(written)

    def edit(
        self,
        key: str,
        *,
        editor: Callable[[str], object] | None = None,
        allow_secret: bool = False,
        force: bool = False,
    ) -> Memory:
        """`editor` changes the file whose path it gets; by default it is git's. No lock is held."""
        from functools import partial

        from gitstore.git.editor import run_editor

        from . import editing

        memory = recall_from(self._served, lookup(key))
        shown = self._read(memory.key)
        editor = editor or partial(run_editor, self._project.repo)
        with editing.drafted(self._log, memory, editor) as edit:
            if edit.introduction is None and edit.body is None:
                return memory
            with self.writing(allow_secret, force) as tx:
                key, refusal = editing.apply(self._log, tx, memory, shown, edit)
        if refusal:  # No draft stays behind with an erased text.
            raise NxsError("conflict", refusal)
        return recall_from(self._served, key)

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
        from dataclasses import replace

        from .feed import chosen, pick_for_undo

        given = [ops] if isinstance(ops, str) else [*ops]
        pick = pick_for_undo(self._log, given, since, author, agent)
        self._log.catch_up()
        with nullcontext() if dry_run else self._log.locked():
            fitting = taken = chosen(self._log, given, pick)
            if not (given or author or anyone):
                taken = [*filter(pick._replace(author=self._log.writer.name).takes, fitting)]
            return replace(self._undo(taken, dry_run, force), others=len(fitting) - len(taken))

    def restore(self, key: str, *, to: str | None = None, force: bool = False) -> Memory:
        """Write the text of the op `to` again; by default, the last before the tombstone."""
        from .history import restore

        with self.writing(True, force) as tx:  # The log has the text already.
            return restore(self._log, tx, lookup(key), to)

    def resolve(self, key: str, *, keep: str | None = None, force: bool = False) -> Memory | None:
        """Settle a key's conflicts for the op `keep`, or the winner. None: it stays forgotten."""
        from .conflicts import resolve

        with self.writing(True, force) as tx:  # The log has the text already.
            return resolve(self._log, tx, lookup(key), keep)

    def confirm(self, key: str) -> Memory:
        """Say that a memory still holds for its paths as they are now."""
        from .staleness import confirm

        with self.writing(force=True) as tx:
            return confirm(self._project, tx, lookup(key))

    @property
    def migration(self) -> Migration:
        from gitstore.importers.migration.api import Migration

        return Migration(self._log, self.writing)

    @cached_property
    def document(self) -> ReviewedDocument:
        from .review.document import ReviewedDocument

        return ReviewedDocument(self._log)

    @property
    def store(self) -> Log:
        return self._log

    @contextmanager
    def writing(self, allow_secret: bool = False, force: bool = False) -> Iterator[Transaction]:
        with self._transaction(allow_secret) as tx:
            yield tx
            if not force:
                self.refuse_changed_rules(tx)

    def refuse_changed_rules(self, tx: Transaction) -> None:
        if tx.agent and tx.ops:
            from .refusals import refuse_changed_rules

            refuse_changed_rules(tx, self._served)

    def _transaction(self, allow_secret: bool) -> AbstractContextManager[Transaction]:
        from gitstore import config

        follows = config.load(self._log.repo, self._log.warn).document_follows_writes
        return self._log.write(
            self.document.refresh if follows else None, allow_secret=allow_secret
        )

    def _undo(self, ops: Sequence[Op], dry_run: bool, force: bool) -> Undone:
        from .undo import undo

        if dry_run:
            return undo(self._log, ops, None)
        with self.writing(True, force) as tx:  # The log has the texts already.
            done = undo(self._log, ops, tx)
        self._remark_withdrawn(tx)
        return done

    def _remark_withdrawn(self, tx: Transaction) -> None:
        from .remarks import on_withdrawing

        if self._log.repo.refs("refs/remotes/"):
            for remark in on_withdrawing(tx):
                self._log.warn(remark)

    def _remark(self, before: Entity | None, written: Memory) -> None:
        from . import remarks

        log, old = self._log, before.winner("body") if before and memory_of(before) else None
        with log.afterwards("it was not compared with the others", "see `nxm search`"):
            said = (
                remarks.on_replacing(old, written, self._FLAG)
                if old
                else remarks.on_adding(self._told, written)
            )
            for remark in said:
                log.warn(remark)

    def _read(self, key: str) -> Entity | None:
        return self._served.query(lambda db: stored_entity(db, MODULE, key))

    def _as_read(self, written: Memory) -> Memory:
        """Under review, the log's record may hold what others have not had approved."""
        return recall_from(self._served, written.key) if self._served.under_review() else written

    def _require_readable(self, keys: Sequence[str]) -> None:
        for key in keys if self._served.under_review() else ():
            recall_from(self._served, key)

    def _require_as_logged(self, key: str) -> None:
        """A copy of a teammate's unapproved change would be read here as this clone's own."""
        from .review.records import said

        recall_from(self._served, key)
        if said(self._read(key)) != said(self._log.entity(MODULE, key)):
            raise NxsError(
                "conflict",
                f"'{key}' is not in the log as it is approved",
                remedy="sync, and have what `nxm review` shows of it approved or undone",
            )

    def _unseen(self, key: str, values: dict[str, Any]) -> dict[str, Any]:
        """Under review, what this clone does not read yet, even if a peer has written the same."""
        from gitstore.log.transaction import changes

        return changes(self._read(key), values) if self._served.under_review() else {}

    def _filing(self, about: Paths | None, **given: Any) -> dict[str, Any]:
        values = registers.checked(**given)
        for ref in values.get("refs", ()):
            if len(ref) == 4 and ref.isalnum():
                self._log.warn(
                    f"'{ref}' looks like the end of an item's id; --refs takes whole ids"
                )
        if about is not None:
            from .staleness import record_paths

            values["about"] = record_paths(self._project.repo, self._cwd, as_list(about))
        return values


def each_once(keys: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(map(lookup, [keys] if isinstance(keys, str) else keys))]
