"""What the default branch has approved: its records as they were merged, and its change files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.git.repository import Repository
from gitstore.log import Entity
from gitstore.log.ops import Op
from gitstore.memory.changes import reading
from gitstore.memory.changes.file import ChangeFile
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


def approved_by(repo: Repository, trunk: Trunk) -> Approved:
    """Where the branch has no records, its document stands in, so that no gap opens."""
    document = text_of(repo, trunk.document) if trunk.document else ""
    held, problems = _records(repo, trunk) if trunk.records else (None, [])
    struck = []
    if held is None:
        held = records.of_document(parsed.entries if (parsed := parse(document)) else [])
    elif not problems and records.document_of(held) != document:
        struck = _take_out_struck(repo, trunk, held, document)
    files, skipped = reading.read(repo, trunk.changes)
    derived = (op for file in files.values() for op, _ in file.derived())
    for op in sorted(derived, key=lambda op: op.stamp):
        if entity := with_op(held.get(op.key), op):
            held[op.key] = entity
    return Approved(held, files, struck, problems + skipped)


def with_op(record: Entity | None, op: Op) -> Entity | None:
    """The later write wins in each register. A forgotten memory keeps none, and takes none."""
    writes = record.winners() if record else {}
    for name, write in op.as_entity().winners().items():
        if name not in writes or write.stamp > writes[name].stamp:
            writes[name] = write
    return records.as_approved(records.single(op.key, record.born if record else op.stamp, writes))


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
        states.append(states[-1])
        for op, _ in file.derived():
            states[-1] = with_op(states[-1], op)
    texts = ((state, state.winner("body")) for state in reversed(states) if state)
    return [state for state, text in texts if text and text.stamp < stamp]


def _records(repo: Repository, trunk: Trunk) -> tuple[dict[str, Entity] | None, list[str]]:
    try:
        return records.parse(text_of(repo, trunk.records or "")), []
    except NxsError as error:
        if error.kind != "validation":
            raise
        sound = [*_last_sound(repo, trunk.ref or "")]
        instead = "what it held before is" if sound else "the document is"
        problem = f"on {trunk.ref}, {error.msg}. Until then {instead} served"
        return _newest_of(sound) if sound else None, [problem]


def _last_sound(repo: Repository, ref: str) -> Iterator[dict[str, Entity]]:
    """On each side of a merge that has damaged them."""
    commits = [ref]
    for commit in commits:
        if (sound := _sound_at(repo, commit)) is not None:
            yield sound
        elif len(commits) < _MOST_DAMAGED and blob_at(repo, commit, RECORDS):
            asked = ("log", "-1", "--no-show-signature", "--format=%H", commit, "--", RECORDS)
            changing = repo.offline(*asked).text
            commits += repo.offline("rev-parse", f"{changing}^@", check=False).text.split()


def _newest_of(versions: Sequence[Records]) -> dict[str, Entity]:
    def age(entity: Entity) -> tuple[int, str]:
        return max(write.stamp for write in entity.winners().values())

    return {e.key: e for e in sorted((e for each in versions for e in each.values()), key=age)}


def _take_out_struck(
    repo: Repository, trunk: Trunk, held: dict[str, Entity], document: str
) -> list[Entity]:
    """A change that the merged document does not show gives way to what was approved before."""
    if (parsed := parse(document)) is None:
        return []
    shown = {entry.key: _wording(entry) for entry in parsed.entries}
    hidden = [
        entity
        for entity in held.values()
        if (entry := records.entry_of(entity)) and shown.get(entry.key) != _wording(entry)
    ]
    before = _before_last_change(repo, trunk.ref or "") if hidden else None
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
    asked = ("log", "-1", "--first-parent", "-m", "-s", "--no-show-signature", "--format=%H")
    commit = repo.offline(*asked, *search, start, "--", RECORDS, check=False).text
    return f"{commit}^" if commit else None


def _sound_at(repo: Repository, commit: str, only: str | None = None) -> dict[str, Entity] | None:
    try:
        blob = blob_at(repo, commit, RECORDS)
        return records.parse(text_of(repo, blob), only) if blob else None
    except NxsError:
        return None
