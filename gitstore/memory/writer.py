"""Writing to one store of memories: the team's, or a personal one.

Each write gets the snapshot of what its user sees. `Workspace.memory` documents the arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from gitstore.base.errors import NxsError
from gitstore.base.globs import from_root
from gitstore.base.secrets import screen
from gitstore.base.text import abridged
from gitstore.git.editor import run_editor
from gitstore.log import Log
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction

from . import EDIT, MODULE, refusals, registers, remarks, view, writes
from .document import view as document_view
from .reads import Checkout, as_list, recall_from
from .record import Memory, memory_of
from .snapshot import Snapshot
from .successors import still_to_supersede
from .ties import is_tied

if TYPE_CHECKING:
    from .undo import Undone


class Writer:
    """`seen` is what the user reads of this store. `then` gives what to run after each write,
    under its lock, and `after` then gets its ops.

    From an agent host, a write that changes or removes a rule needs `force`. Remember, classify
    and forget are what agents run, so what only the other verbs need is behind doors.
    """

    def __init__(
        self,
        seen: Snapshot,
        checkout: Checkout,
        then: Callable[[], Callable[[], object] | None] = lambda: None,
        after: Callable[[Sequence[Op]], None] = lambda ops: None,
    ) -> None:
        self.log: Log = seen.log
        self._seen = seen
        self._team = seen.of_team()
        self._checkout = checkout
        self._then = then
        self._after = after

    def remember(
        self,
        text: str,
        *,
        key: str | None = None,
        supersedes: Sequence[str] = (),
        allow_secret: bool = False,
        force: bool = False,
        **filing: Any,
    ) -> Memory:
        values = self._checked(**filing)
        values["body"] = registers.check_body(text)
        if "introduction" not in values:
            raise NxsError(
                "validation",
                "a memory needs an introduction, the one line that a session start shows",
                remedy="add --introduction 'what it says'",
            )
        key = registers.auto_key(text) if key is None else registers.check_key(key)
        unseen, beside = self._unseen(key, values), self._beside(key, values)
        outdated = still_to_supersede(self._team, key, supersedes)
        with self.writing(allow_secret, force) as tx:
            before = tx.get(MODULE, key)
            old = before.winner("body") if before and memory_of(before) else None
            if old is None:
                twin = refusals.case_twin(key, supersedes)
                refusals.refuse_case_twin(self._seen, key, instead_of=twin)
            for each in outdated:
                writes.forget(tx, each.key, anyway=self._team.under_review, successor=key)
            writes.remember(tx, key, values, anyway=unseen, beside=beside)
            tx.subject = f"remember {key}: {values['introduction']}"
            written = writes.current(tx, key)
            lifted = [*remarks.on_superseding(outdated, writes.active(tx, key))]
        with self.log.afterwards("it was not compared with the others", "see `nxm search`"):
            flag = "" if self.log is self._checkout.log else " --personal"
            if old:
                said = remarks.on_replacing(old, written, flag)
            else:
                said = remarks.on_adding(self._seen, written)
            for remark in chain(lifted, said):
                self.log.warn(remark)
        return self._as_read(written)

    def classify_all(
        self, keys: list[str], *, allow_secret: bool = False, force: bool = False, **filing: Any
    ) -> list[Memory]:
        values = self._checked(**filing)
        if not values:
            flags = ", ".join(registers.FLAGS.values())
            raise NxsError("validation", "nothing to classify", remedy=f"give one of {flags}")
        self._require_readable(keys)
        unseen = {key: self._unseen(key, values) for key in keys}
        with self.writing(allow_secret, force) as tx:
            for key in keys:
                writes.classify(tx, key, values, anyway=unseen[key])
            if len(keys) > 1:
                tx.subject = f"classify {abridged(keys)} ({', '.join(values)})"
            written = [writes.current(tx, key) for key in keys]
        return [*map(self._as_read, written)]

    def reorder(self, keys: Sequence[str]) -> list[Memory]:
        self._require_readable(keys)
        with self.writing(force=True) as tx:
            writes.reorder(tx, keys, self.log.peek(view.VIEW, view.leaders))
            written = [writes.current(tx, key) for key in keys]
        return [*map(self._as_read, written)]

    def forget(self, *keys: str, force: bool = False) -> None:
        team = self._team
        approved = {key for key in keys if team.under_review and memory_of(team.entity(key))}
        with self.writing(force=force) as tx:
            for key in keys:
                writes.forget(tx, key, anyway=key in approved)
            tx.subject = f"forget {abridged(keys)}"

    def rename(self, old: str, new: str, *, force: bool = False) -> Memory:
        new = registers.check_key(new)
        screen("the key", new)
        recall_from(self._team, old)
        if self._team.under_review:
            from .pending import refuse_unapproved_copy

            refuse_unapproved_copy(self._team, old)
        refusals.refuse_hiding(self._seen, new)
        with self._writing_known_texts(force) as tx:
            refusals.refuse_case_twin(self._seen, new, instead_of=old)
            writes.rename(self.log, tx, old, new)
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
        from . import editing

        memory, shown = recall_from(self._team, key), self._team.entity(key)
        editor = editor or partial(run_editor, self._checkout.log.repo)
        with editing.drafted(self.log, memory, editor) as edit:
            if edit.introduction is None and edit.body is None:
                return memory
            with self.writing(allow_secret, force) as tx:
                key, refusal = editing.apply(self.log, tx, memory, shown, edit)
        if refusal:  # No draft stays behind with an erased text.
            raise NxsError("conflict", refusal)
        return recall_from(self._team, key)

    def undo(self, ops: Sequence[Op], *, dry_run: bool, force: bool) -> Undone:
        from .undo import undo

        if dry_run:
            return undo(self.log, ops, None)
        with self._writing_known_texts(force) as tx:
            return undo(self.log, ops, tx)

    def reject(self, keys: Sequence[str]) -> list[str]:
        from .pending import reject

        with self._writing_known_texts(force=True) as tx:
            return reject(self._team, tx, keys)

    def restore(self, key: str, *, to: str | None = None, force: bool = False) -> Memory:
        from .history import restore

        with self._writing_known_texts(force) as tx:
            refusals.refuse_case_twin(self._seen, key)
            return restore(self._seen, tx, key, to)

    def resolve(self, key: str, *, keep: str | None = None, force: bool = False) -> Memory | None:
        from .conflicts import resolve

        with self._writing_known_texts(force) as tx:
            return resolve(self.log, tx, key, keep)

    def confirm(self, key: str) -> Memory:
        from .checkout.api import truths
        from .checkout.staleness import confirm

        truth = truths(self._seen, [key], self._checkout.log.repo, hasty=False).get(key)
        told = truth.text if truth and not truth.waits else None
        with self._writing_known_texts(force=True) as tx:
            return confirm(self._checkout.log, tx, key, told)

    @contextmanager
    def writing(self, allow_secret: bool = False, force: bool = False) -> Iterator[Transaction]:
        self.log.writer = self._checkout.log.writer
        then = self._then()
        with self.log.write(then, allow_secret=allow_secret) as tx:
            if then and not self._team.under_review:
                tx.next_read = document_view.VIEW
            yield tx
            if not force:
                self.refuse_changed_rules(tx)
        if tx.ops:
            self._after(tx.ops)
        if any(map(_withdraws, tx.ops)):
            self.log.withhold()

    def refuse_changed_rules(self, tx: Transaction) -> None:
        if tx.agent and tx.ops:
            refusals.refuse_changed_rules(tx, self._team)

    def _writing_known_texts(self, force: bool) -> AbstractContextManager[Transaction]:
        """What the log has already, or review has approved, is not screened for secrets again."""
        return self.writing(allow_secret=True, force=force)

    def _as_read(self, written: Memory) -> Memory:
        """Under review, the log's record may hold what others have not had approved."""
        return recall_from(self._team, written.key) if self._team.under_review else written

    def _require_readable(self, keys: Sequence[str]) -> None:
        if not self._team.under_review:
            return
        for key in keys:
            recall_from(self._team, key)

    def _unseen(self, key: str, values: dict[str, Any]) -> dict[str, Any]:
        if not self._team.under_review:
            return {}
        from .pending import unseen

        return unseen(self._team, key, values)

    def _beside(self, key: str, values: dict[str, Any]) -> dict[str, Any]:
        entity = self._team.entity(key, missing_ok=True)
        if not (entity and is_tied(entity) and memory_of(entity)):
            return {}
        from .checkout.truth import beside_the_code

        return beside_the_code(self._team, self._checkout.log.repo, entity, values.get("about"))

    def _checked(self, about: Any = None, **given: Any) -> dict[str, Any]:
        values, root = registers.checked(**given), self._checkout.log.repo.root
        for name in values.keys() & {"applies", EDIT}:  # An agent is used to absolute paths.
            values[name] = sorted({from_root(root, glob) for glob in values[name]})
        for ref in values.get("refs", ()):
            if len(ref) == 4 and ref.isalnum():
                self.log.warn(f"'{ref}' looks like the end of an item's id; --refs takes whole ids")
        if about is not None:
            from .checkout.staleness import record_paths

            log, cwd, _ = self._checkout
            values["about"] = record_paths(log.repo, cwd, as_list(about))
        return values


def _withdraws(op: Op) -> bool:
    """A rename and a move leave a tombstone too, but their text lives on."""
    if op.verb == "undo":
        return not op.set.keys().isdisjoint(registers.TEXTS)
    return op.verb in ("forget", "resolve") and op.set.get("body", "") is None
