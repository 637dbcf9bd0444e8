"""Deciding what of a source is news to the store, and writing that as one commit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstore.base.text import counted, wording
from gitstore.log import Db, Entity, Log, stored_entity
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction
from gitstore.memory import MODULE, writes
from gitstore.memory.document.drift import recently_committed
from gitstore.memory.record import sound_values
from gitstore.memory.registers import DEFAULTS
from gitstore.memory.suspects import Suspects

from .keys import reuse_keys
from .source import Candidate, Reading, Remark, origins

Progress = Callable[[int, int], None]
"""Gets how many memories are prepared, and of how many. The commit follows the last call."""

_OVERWRITE = "--overwrite takes the source's"
_ERASED = "it seems to be a text that was erased here"
_HELD_BACK = "if it is another, --overwrite keeps it for `nxm restore`"
_IN_CONFLICTS = "`nxm conflicts` shows until it is settled"


@dataclass
class ImportReport:
    """`keys` were written, or with `dry_run` would be. `unchanged` counts what was there already.

    `unintroduced` are those of `keys` that have no introduction, and `personal` those that are
    the user's own.
    """

    kind: str
    source: str
    dry_run: bool
    keys: list[str] = field(default_factory=list)
    unchanged: int = 0
    unintroduced: list[str] = field(default_factory=list)
    personal: list[str] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        remarks = {name: [r._asdict() for r in vars(self)[name]] for name in ("skipped", "notes")}
        return {"imported": len(self.keys), **vars(self), **remarks}


def decide(
    log: Log | None,
    reading: Reading,
    report: ImportReport,
    overwrite: bool,
    tx: Transaction | None = None,
) -> list[Candidate]:
    """The candidates to write, cut down to their news. Fills in the report.

    With `tx`, whatever a candidate is merged with comes from git and not from the cache.
    Without `log`, the store has yet to be made.
    """
    if log:
        reuse_keys(log, reading)
    offered = reading.candidates

    def compare(db: Db) -> tuple[set[str], dict[str, dict[str, Any]]]:
        """The keys that the store has just as offered, and the values of those that differ."""
        same, differing = set(), {}
        for key, candidate in offered.items():
            values = _values(stored_entity(db, MODULE, key))
            if tx and values | candidate.values != values:
                values = _values(tx.get(MODULE, key))
            if values | candidate.values == values:
                same.add(key)
            elif values:
                differing[key] = values
        return same, differing

    same, differing = log.query(compare, missing_ok=True) if log else (set(), {})
    is_ours = reading.kind in ("document", "export")
    suspects = Suspects(log, differing, any_key=is_ours) if log else None
    past = suspects.history if suspects and not overwrite else {}
    published = recently_committed(log) if log and past and reading.kind == "document" else None
    report.skipped += reading.skipped
    report.unchanged += len(same)
    news = []
    for key, candidate in offered.items():
        if key in same:
            continue
        stored = differing.get(key, DEFAULTS)
        values = _differing(candidate, stored)
        if log and key in past:
            values, reason = _beside_past(reading, candidate, stored, past[key], log.writer.name)
            if reason:
                report.skipped.append(Remark(candidate.source, key, reason))
                continue
        if suspects and tx:
            values, refusal = suspects.held_back(tx, key, reading.verb, values)
            if refusal:
                report.skipped.append(Remark(candidate.source, key, refusal))
            if refusal and not values:
                continue
        notes = list(candidate.notes)
        if reading.reformatted:
            notes.append("a formatter has been over the document; check the text's markup")
        introduction = values.get("introduction", stored.get("introduction"))
        if "body" in values and key in differing:
            # Whoever edits a document sees only the texts that were committed in it.
            blind = published is not None and (key, stored.get("body")) not in published
            candidate = candidate._replace(blind=blind)
            shown_by = _IN_CONFLICTS if blind else "`nxm history` still shows"
            notes.append(f"it replaces what the store had, which {shown_by}")
            if "introduction" not in candidate.values and introduction:
                # These two list every introduction, so a missing one is a statement.
                if is_ours:
                    introduction = None
                    notes.append("the old introduction goes with the old text")
                else:
                    notes.append("it keeps the old text's introduction; check that it still holds")
            values["introduction"] = introduction
        report.keys.append(key)
        if introduction is None:
            report.unintroduced.append(key)
        report.notes += [Remark(candidate.source, key, note) for note in notes]
        news.append(candidate._replace(values=values))
    report.notes += reading.notes
    return news


def write(
    tx: Transaction, news: Sequence[Candidate], kind: str, verb: str, progress: Progress | None
) -> None:
    # Of two memories on one position the newer placement leads, so the placed ones are written
    # last first, and the clock moves on wherever a position comes round again.
    placed = [candidate for candidate in reversed(news) if "ordinal" in candidate.values]
    unplaced = [candidate for candidate in news if "ordinal" not in candidate.values]
    taken = set()
    for done, candidate in enumerate(unplaced + placed, 1):
        if position := candidate.values.get("ordinal"):
            if position in taken:
                tx.clock += 1
            taken.add(position)
        key, values, credit = candidate.key, candidate.values, candidate.credit
        writes.remember(tx, key, values, verb=verb, credit=credit, blind=candidate.blind)
        if progress and (done % 500 == 0 or done == len(news)):
            progress(done, len(news))
    tx.subject = f"import {counted(len(news), 'memory', 'memories')} ({kind})"


def _values(stored: Entity | None) -> dict[str, Any]:
    return DEFAULTS | sound_values(stored)[0] if stored else {}


def _differing(candidate: Candidate, stored: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in candidate.values.items() if value != stored.get(name)}


def _beside_past(
    reading: Reading, candidate: Candidate, stored: dict[str, Any], ops: Sequence[Op], actor: str
) -> tuple[dict[str, Any], str | None]:
    """The values that may be written over a key's past, or why none may."""
    if _only_reformatted(reading, candidate, ops):
        return {}, f"a formatter has rewritten it, so the stored text stays; {_OVERWRITE}"
    if reason := _objection(reading, candidate, stored, ops, actor):
        return {}, f"{reason}; {_HELD_BACK if reason == _ERASED else _OVERWRITE}"
    if values := _undoing_nothing(reading, _differing(candidate, stored), ops):
        return values, None
    return {}, f"it was filed differently here since; {_OVERWRITE}"


def _only_reformatted(reading: Reading, candidate: Candidate, ops: Sequence[Op]) -> bool:
    """Whether a document differs from what the store has held in nothing but its markup."""
    if reading.kind != "document" or reading.reformatted:
        return reading.reformatted
    new = {name: v for name, v in candidate.values.items() if not _held(name, v, ops)}
    return bool(new) and all(
        any(
            isinstance(was := op.set.get(name), str) and wording(was) == wording(text) for op in ops
        )
        for name, text in new.items()
    )


def _objection(
    reading: Reading, candidate: Candidate, stored: dict[str, Any], ops: Sequence[Op], actor: str
) -> str | None:
    """Why the source's text may not replace the store's. `ops` is the key's past, newest first."""
    body = candidate.values["body"]
    last = next((op for op in ops if "body" in op.set), None)
    if last is None or body == stored.get("body"):
        return None
    if any(op.may_have_held("body", body) for op in ops):
        return _ERASED
    if _held("body", body, ops):
        return f"it was {'edited' if 'body' in stored else 'forgotten'} here since"
    if reading.kind == "document":
        return None  # Adopting its texts is what importing it is for.
    if "body" not in stored:
        return "its key was forgotten here"
    author, time = last.credited
    if reading.kind == "export" and candidate.credit and candidate.credit[1] != time:
        return None if candidate.credit[1] > time else f"the store has a newer text, by {author}"
    # An earlier import from the same place may be followed up. The origin tells one tool's rule
    # from another's of the same name, and the author tells one person's folder from another's.
    ours, earlier = reading.origin(candidate), origins(ops)
    is_same_place = ours in earlier if ours else not earlier
    if last.verb.startswith("import") and last.author == actor and is_same_place:
        return None
    return f"the store has another text under its key, by {author}"


def _undoing_nothing(reading: Reading, values: dict[str, Any], ops: Sequence[Op]) -> dict[str, Any]:
    """The values that undo no change made here. A tool's filing follows it until one is made."""

    def may_write(name: str, value: object) -> bool:
        if reading.kind in ("export", "document") or name not in ("category", "applies"):
            return not _held(name, value, ops)
        last = next((op for op in ops if name in op.set), None)
        return last is None or last.verb == reading.verb

    return {name: value for name, value in values.items() if may_write(name, value)}


def _held(name: str, value: object, ops: Sequence[Op]) -> bool:
    """Whether a register has had this value. Writing it again would undo a later change."""
    return value == DEFAULTS.get(name) or any(op.set.get(name) == value for op in ops)
