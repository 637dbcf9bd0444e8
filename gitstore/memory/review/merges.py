"""What the default branch has approved: its records as they were merged, and its change files."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.git.repository import Repository
from gitstore.git.versions import last_change
from gitstore.log import Entity
from gitstore.log.ops import Op
from gitstore.memory.changes import reading
from gitstore.memory.changes.file import ChangeFile
from gitstore.memory.document import NAME
from gitstore.memory.document.text import Passage, parse

from . import records
from .branch import RECORDS, Trunk, blob_at, text_of
from .records import Records

_MOST_EARLIER = 3
_MOST_DAMAGED = 20


class Approved(NamedTuple):
    records: dict[str, Entity]
    files: dict[str, ChangeFile]
    struck: list[Entity]
    """Records that a reviewer has taken out of the proposal's document."""
    problems: list[str]

    def struck_ops(self) -> set[str]:
        """The ids of the writes that only those records have."""
        kept = (self.records[e.key] for e in self.struck if e.key in self.records)
        return _ops_in(self.struck) - _ops_in(kept)


def approved_by(repo: Repository, trunk: Trunk) -> Approved:
    """Where the branch has no records, its document stands in, so that no gap opens."""
    document = text_of(repo, trunk.document) if trunk.document else ""
    try:
        held = records.parse(text_of(repo, trunk.records)) if trunk.records else None
        struck, problems = _take_out_struck(repo, trunk.ref or "", held or {}, document), []
    except NxsError as error:
        if error.kind != "validation":
            raise
        held, struck = _before_damage(repo, trunk.ref or "")
        instead = "the document is" if held is None else "what it held before is"
        problems = [f"on {trunk.ref}, {error.msg}. Until then {instead} served"]
    if held is None:
        held = records.of_document(parsed.entries if (parsed := parse(document)) else [])
    files, skipped = reading.read(repo, trunk.changes)
    by_key: dict[str, list[ChangeFile]] = {}
    for file in files.values():
        by_key.setdefault(file.key, []).append(file)
    for key, own in by_key.items():
        if entity := with_files(held.get(key), own):
            held[key] = entity
    return Approved(held, files, struck, problems + skipped)


def with_files(record: Entity | None, files: Iterable[ChangeFile]) -> Entity | None:
    return with_ops(record, [op for file in files for op, _ in file.derived()])


def with_ops(record: Entity | None, ops: Sequence[Op]) -> Entity | None:
    """The later write wins in each register. Without a text, a record keeps none of the others.

    So the ops of one key come together: an amended text comes after the rest of its write.
    """
    if not ops:
        return record
    writes = record.winners() if record else {}
    for op in ops:
        for name, write in op.as_entity().winners().items():
            if name not in writes or write.stamp > writes[name].stamp:
                writes[name] = write
    born = record.born if record else min(op.stamp for op in ops)
    return records.as_approved(records.single(ops[0].key, born, writes))


def earlier_records(repo: Repository, trunk: Trunk, record: Entity) -> list[Entity]:
    """The few that were approved under its key before its text was, newest first."""
    found, start = [record], trunk.ref
    if trunk.changes and (text := record.winner("body")):
        found += _before_files(repo, trunk, record.key, text.stamp)
    while start and len(found) <= _MOST_EARLIER and (text := found[-1].winner("body")):
        written = '-S"body": "{} {}"'.format(*text.stamp)
        start = _before_last_change(repo, start, written)
        earlier = (_sound_at(repo, start, only=record.key) or {}).get(record.key) if start else None
        if earlier is None or earlier.winner("body") == text:
            break
        found.append(earlier)
    return found[1:]


def _before_files(repo: Repository, trunk: Trunk, key: str, stamp: tuple[int, str]) -> list[Entity]:
    """The states through which the merged files have led, and the record that they started from."""
    states = [(_sound_at(repo, trunk.ref or "", only=key) or {}).get(key)]
    files = (file for file in reading.read(repo, trunk.changes).files.values() if file.key == key)
    for file in sorted(files, key=lambda file: file.ops[-1].stamp):
        states.append(with_files(states[-1], [file]))
    texts = ((state, state.winner("body")) for state in reversed(states) if state)
    return [state for state, text in texts if text and text.stamp < stamp]


def _before_damage(repo: Repository, ref: str) -> tuple[dict[str, Entity] | None, list[Entity]]:
    """What was last approved, on each side of a merge that has damaged it; and what was struck."""
    commits, versions, struck = [ref], [], []
    for commit in commits:
        if (sound := _sound_at(repo, commit)) is not None:
            blob = blob_at(repo, commit, NAME)
            struck += _take_out_struck(repo, commit, sound, text_of(repo, blob) if blob else "")
            versions.append(sound)
        elif len(commits) < _MOST_DAMAGED and blob_at(repo, commit, RECORDS):
            changing = last_change(repo, commit, RECORDS)
            commits += repo.offline("rev-parse", f"{changing}^@", check=False).text.split()
    return _newest_of(versions) if versions else None, struck


def _newest_of(versions: Sequence[Records]) -> dict[str, Entity]:
    def age(entity: Entity) -> tuple[int, str]:
        return max(write.stamp for write in entity.winners().values())

    return {e.key: e for e in sorted((e for each in versions for e in each.values()), key=age)}


def _take_out_struck(
    repo: Repository, commit: str, held: dict[str, Entity], document: str
) -> list[Entity]:
    """A change that the merged document does not show gives way to what was approved before."""
    if not held or records.document_of(held) == document or (parsed := parse(document)) is None:
        return []
    shown = {entry.key: _wording(entry) for entry in parsed.entries}
    hidden = [
        entity
        for entity in held.values()
        if (entry := records.entry_of(entity)) and shown.get(entry.key) != _wording(entry)
    ]
    before = _before_last_change(repo, commit) if hidden else None
    earlier = (before and _sound_at(repo, before)) or {}
    struck = [e for e in hidden if records.said(e) != records.said(earlier.get(e.key))]
    # Without an earlier version, an entry that merely reads differently has not been struck.
    struck = [entity for entity in struck if earlier or entity.key not in shown]
    for entity in struck:
        del held[entity.key]
    held |= {entity.key: earlier[entity.key] for entity in struck if entity.key in earlier}
    return struck


def _wording(entry: Passage) -> str:
    """What stays of it under a formatter."""
    return "".join(filter(str.isalpha, f"{entry.introduction or ''}{entry.body}"))


def _before_last_change(repo: Repository, start: str, *search: str) -> str | None:
    commit = last_change(repo, start, RECORDS, "--first-parent", "-m", *search, check=False)
    return f"{commit}^" if commit else None


def _sound_at(repo: Repository, commit: str, only: str | None = None) -> dict[str, Entity] | None:
    try:
        blob = blob_at(repo, commit, RECORDS)
        return records.parse(text_of(repo, blob), only) if blob else None
    except NxsError:
        return None


def _ops_in(entities: Iterable[Entity]) -> set[str]:
    return {write.stamp[1] for entity in entities for write in entity.winners().values()}
