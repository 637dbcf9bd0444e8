"""Carrying out a plan: check all of it, commit, and only then shorten the files."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from gitstore.base import textfile
from gitstore.base.errors import REPAIR, NxsError, as_refusal
from gitstore.base.secrets import screen
from gitstore.base.text import counted
from gitstore.importers import sections
from gitstore.importers.handbooks import MIGRATED, SPLIT, Handbook, read_all
from gitstore.log import Db, Log, stored_entity
from gitstore.log.transaction import Transaction
from gitstore.memory import MODULE, view, writes
from gitstore.memory.record import Memory, memory_of, sound_values
from gitstore.memory.registers import DEFAULTS, check_applies
from gitstore.memory.suspects import Suspects

from .plan import STORE, Lookup, PlanEntry, clashes, digest_of, joined_guards, refuse

REMOVAL = (
    "Once they leave their files, these texts will no longer be loaded in full at every start: "
    "an agent gets one line for each. `nxs init --review` keeps them under review in pull "
    "requests."
)
_APPLIED = "applied"
# What a plan does not replace goes with a memory that it renames.
_CARRIED = [name for name in DEFAULTS if name not in ("category", "scope")]


@dataclass(frozen=True)
class Applied:
    """`renamed` maps old keys to new ones; `removed` counts the sections taken from each file."""

    migrated: int
    keys: list[str]
    renamed: dict[str, str]
    removed: dict[str, int]
    dry_run: bool


def last_applied(db: Db) -> dict[str, str] | None:
    """Who last applied a plan and when, on any clone whose log this one has."""
    stored = stored_entity(db, *MIGRATED)
    write = stored.winner(_APPLIED) if stored else None
    return {"author": write.author, "time": write.time} if write else None


def check(
    log: Log,
    entries: list[PlanEntry],
    *,
    again: bool,
    allow_secret: bool,
    tx: Transaction | None = None,
) -> dict[str, Handbook]:
    """A plan's texts have come from the cache, so before a write they are compared with git's."""

    def one(key: str) -> Memory | None:
        return memory_of(tx.get(MODULE, key) if tx else log.entity(MODULE, key))

    if not again and (earlier := log.query(last_applied)):
        raise NxsError(
            "conflict",
            f"{earlier['author']} migrated this project at {earlier['time']}",
            remedy="pass --again to apply another plan, or to finish one that was interrupted",
        )
    gaps = [f"{entry.label} {' and '.join(entry.gaps)}" for entry in entries if entry.gaps]
    remedy = (
        "fill in category (rules, architecture or a word of your own) and introduction, "
        "or drop the entry"
    )
    refuse(gaps, "the plan is unfinished", remedy)
    if not allow_secret:
        for entry in entries:
            screen(f"entry {entry.id}", entry.key, entry.introduction, entry.body, entry.guards)
    books = {book.name: book for book in read_all(log)[0]}
    remedy = f"run `nxm migrate plan` again; if nothing has changed, first {REPAIR}"
    refuse(_changed(one, entries, books), "the plan does not match its sources", remedy)
    refuse(clashes(one, entries), "a key would stand for two texts", "give the entry another key")
    return books


def _changed(one: Lookup, entries: list[PlanEntry], books: dict[str, Handbook]) -> list[str]:
    problems = []
    bodies = {name: {section.body for section in book.sections} for name, book in books.items()}
    first = {entry.key: entry for entry in reversed(entries)}
    for entry in entries:
        old = one(entry.origin) if entry.source == STORE else None
        now, lead = one(entry.key), first[entry.key]
        filed = (entry.body, lead.category, lead.introduction)
        arrived = now is not None and (now.body, now.category, now.introduction) == filed
        if arrived and (old is None or old.body == entry.body):
            continue  # An interrupted run got this far, and may have shortened the file too.
        if entry.source == STORE:
            name, found = f"the memory '{entry.origin}'", digest_of(old) if old else None
            intact = old is not None and old.body == entry.body
        else:
            name = entry.source
            found = books[name].digest if name in books else None
            intact = entry.body in bodies.get(entry.source, ())
        if found != entry.digest:
            problems.append(f"{name} has changed since the plan was made")
        elif not intact:
            problems.append(f"{entry.label} has another body than {name}")
    return [*dict.fromkeys(problems)]


def write(log: Log, tx: Transaction, entries: list[PlanEntry], books: dict[str, Handbook]) -> None:
    ours = {entry.key for entry in entries} | renames(entries).keys()
    last = log.read(view.VIEW, lambda db: _last_positions(db, ours))
    written, patterns, guards = set(), _patterns(entries), _guards(tx, entries)
    suspects = Suspects(log, {entry.key for entry in entries if entry.source != STORE})
    for entry in entries:
        if entry.key in written:
            continue
        written.add(entry.key)
        last[entry.category] += 1
        values: dict[str, Any] = {
            "body": entry.body,
            "introduction": entry.introduction,
            "category": entry.category,
            "scope": entry.scope,
            "ordinal": last[entry.category],
        }
        if entry.source != STORE:
            _refuse_erased(suspects, tx, entry)
        target = tx.get(MODULE, entry.key)
        if target and not memory_of(target):  # What a forgotten memory left must not come back.
            values |= {name: DEFAULTS[name] for name in _CARRIED}
        stored = tx.get(MODULE, entry.origin) if entry.source == STORE else None
        credit = None
        if stored and (old := memory_of(stored)):
            carried = sound_values(stored)[0]
            values |= {name: carried[name] for name in _CARRIED if name in carried}
            credit = (old.author, old.updated)
        if wanted := patterns[entry.key]:
            had = sound_values(target)[0].get("applies") if target and memory_of(target) else wanted
            if had or stored:  # A memory that holds for the whole project goes on doing so.
                values["applies"] = check_applies([*(had or []), *wanted])
        writes.remember(tx, entry.key, values | guards[entry.key], verb="migrate", credit=credit)
    for old_key in sorted(renames(entries).keys() - written):
        if memory_of(tx.get(MODULE, old_key)):
            writes.forget(tx, old_key)
    if tx.ops or (entries and tx.get(*MIGRATED) is None):
        split = {e.source for e in entries if e.source in books and books[e.source].is_split}
        tx.put(
            *MIGRATED, "migrate", {_APPLIED: True, **{SPLIT + name: True for name in sorted(split)}}
        )
    tx.subject = f"migrate {counted(len(written), 'memory', 'memories')}"


def _refuse_erased(suspects: Suspects, tx: Transaction, entry: PlanEntry) -> None:
    """The file has kept the text, if an earlier migration's memory was erased."""
    texts = {"body": entry.body, "introduction": entry.introduction}
    if reason := suspects.held_back(tx, entry.key, "migrate", texts)[1]:
        raise NxsError("conflict", f"{entry.label}: {reason}", remedy="drop it from the plan")


def _patterns(entries: list[PlanEntry]) -> dict[str, list[str]]:
    """For each key, those of all its entries; or none, if one of them is for the whole project."""
    patterns: dict[str, list[str]] = {entry.key: [] for entry in entries}
    everywhere = {entry.key for entry in entries if not entry.applies}
    for entry in entries:
        if entry.key not in everywhere:
            patterns[entry.key] += entry.applies
    return patterns


def _guards(tx: Transaction, entries: list[PlanEntry]) -> dict[str, dict[str, Any]]:
    """For each key, those of all its entries and of the memories that these are or become."""
    holders: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for entry in entries:
        holders[entry.key].append(entry.guards)
        for key in {entry.key, entry.origin} if entry.source == STORE else {entry.key}:
            if (stored := tx.get(MODULE, key)) and memory_of(stored):
                holders[entry.key].append(sound_values(stored)[0])
    return {key: joined_guards(values) for key, values in holders.items()}


def renames(entries: list[PlanEntry]) -> dict[str, str]:
    return {e.origin: e.key for e in entries if e.source == STORE and e.origin != e.key}


def _last_positions(db: Db, ours: set[str]) -> Counter[str]:
    """Where each category's placed memories end, so that the plan's follow them."""
    last: Counter[str] = Counter()
    for memory in view.select(db, "WHERE ordinal NOT NULL"):
        if memory.key not in ours:
            last[memory.category] = max(last[memory.category], memory.ordinal or 0)
    return last


def shorten(root: str, entries: list[PlanEntry], *, dry_run: bool) -> dict[str, int]:
    """Remove the sections from their files. One that was edited meanwhile no longer matches."""
    removed = {}
    for name in dict.fromkeys(entry.source for entry in entries if entry.source != STORE):
        try:
            file = textfile.load(root, name)
            bodies = [entry.body for entry in entries if entry.source == name]
            text, count = sections.without(file.text or "", bodies)
            if count and not dry_run:
                file.write(text)
        except (NxsError, OSError) as error:
            raise NxsError(
                "io",
                f"the memories are saved, but {name} still has its sections "
                f"({as_refusal(error).msg})",
                remedy="to finish, apply the plan with --again",
            ) from None
        if count:
            removed[name] = count
    return removed
