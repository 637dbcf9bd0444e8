"""Finding what needs attention, each with the commands that settle it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from shlex import quote
from typing import Any, NamedTuple

from gitstore.base.text import abridged, counted
from gitstore.git.repository import Repository
from gitstore.log import Db
from gitstore.memory import GUARDS, RULES, STRICT, view
from gitstore.memory.checkout.api import gone
from gitstore.memory.checkout.staleness import examine
from gitstore.memory.conflicts import Conflict, Version, open_conflicts
from gitstore.memory.guards.counts import counts_of
from gitstore.memory.record import Memory
from gitstore.memory.registers import FLAGS
from gitstore.memory.retrieval import likeness
from gitstore.memory.retrieval.words import paths_in
from gitstore.memory.snapshot import Snapshot

from .chore import Chore, Remedy, register_name
from .claims import claims_in

_FEWEST_OVERRIDES = 2
_LONGEST_NAME = 40  # Anyone can give any name, so it gets no room to say more.


class Held(NamedTuple):
    """The memories by key, oldest text first; and by register, those that have it set."""

    memories: dict[str, Memory]
    extras: Mapping[str, Mapping[str, Any]]

    def guards(self, key: str) -> list[str]:
        return [name for name in GUARDS if key in self.extras[name]]

    def is_rule(self, memory: Memory) -> bool:
        return memory.category == RULES or bool(self.guards(memory.key))


def chores(snapshot: Snapshot) -> list[Chore]:
    """In the order of `KINDS`."""

    def query(db: Db) -> Held:
        memories = {m.key: m for m in view.select(db, "ORDER BY updated, rowid")}
        return Held(memories, {name: view.extra(db, name) for name in (*GUARDS, STRICT, "about")})

    held = snapshot.read(view.VIEW, query)
    stale, superseded = [*_stale(snapshot, held)], [*_superseded(held)]
    outdated = {chore.keys[0] for chore in stale}
    settled = {frozenset(chore.keys) for chore in superseded}
    return [
        *_conflicts(snapshot, held),
        *stale,
        *(chore for chore in _gone(snapshot.repo, held) if chore.keys[0] not in outdated),
        *(chore for chore in _duplicates(held) if frozenset(chore.keys) not in settled),
        *superseded,
        *_unintroduced(held),
        *_overridden(snapshot.repo, held),
    ]


def _conflicts(snapshot: Snapshot, held: Held) -> Iterator[Chore]:
    for conflict in snapshot.log.peek(None, open_conflicts, missing_ok=True):
        # Under review, not even an unapproved key is for an agent to read.
        if conflict.key in held.memories or not snapshot.under_review:
            yield _conflict(conflict, "")
    for log in snapshot.personal:
        yield from (_conflict(each, " --personal") for each in log.peek(None, open_conflicts))


def _conflict(conflict: Conflict, flag: str) -> Chore:
    """Keeping an op keeps all that it has written, and the winners of the other registers."""
    disputes = sorted(conflict.registers, key=lambda dispute: dispute.register != "body")
    resolve = f"nxm resolve {quote(conflict.key)}{flag}"
    overruled: dict[str, list[tuple[str, Version]]] = {}
    for dispute in disputes:
        for rival in dispute.rivals:
            overruled.setdefault(rival.op, []).append((dispute.register, rival))
    winners = [(dispute.register, dispute.winner) for dispute in disputes]
    remedies = [Remedy(resolve, f"keeps what is in force: {_whose(winners)}")]
    remedies += (
        Remedy(f"{resolve} --keep {quote(op)}", f"keeps {_whose(versions)} instead")
        for op, versions in overruled.items()
    )
    names = [register_name(dispute.register) for dispute in disputes]
    return Chore(
        "conflict", [conflict.key], f"they differ in {abridged(names)}", remedies, disputes
    )


def _whose(versions: Iterable[tuple[str, Version]]) -> str:
    parts: dict[str, list[str]] = {}
    for register, version in versions:
        is_tombstone = register == "body" and version.value is None
        what = "removal of it" if is_tombstone else register_name(register)
        parts.setdefault(version.author[:_LONGEST_NAME], []).append(what)
    return ", ".join(f"{author}'s {' and '.join(names)}" for author, names in parts.items())


def _stale(snapshot: Snapshot, held: Held) -> Iterator[Chore]:
    if not held.extras["about"]:
        return
    for stale in examine(snapshot.log, held.extras["about"])[0]:
        memory = held.memories[stale.key]
        remedies = [
            _remedy("confirm", memory, "keeps the text, as true of the code today"),
            _remedy("edit", memory, "opens the text, to correct it before you confirm it"),
            _forgetting(memory),
        ]
        yield Chore("stale", [stale.key], stale.reason, remedies, stale=stale)


def _gone(repo: Repository, held: Held) -> Iterator[Chore]:
    in_word = cache(paths_in)

    def paths_of(memory: Memory) -> list[str]:
        """Word by word, since most words come again and again."""
        words = f"{memory.introduction or ''} {memory.body}".split()
        return [*chain.from_iterable(map(in_word, words))]

    named = {key: paths_of(memory) for key, memory in held.memories.items()}
    lost = gone(repo, chain.from_iterable(named.values()))
    if not lost:
        return
    for key, memory in held.memories.items():
        if paths := sorted(lost.intersection(named[key])):
            remedies = [
                _remedy("edit", memory, "opens the text, to correct it"),
                _forgetting(memory),
            ]
            yield Chore("gone", [key], f"it names {abridged(paths, 3)}", remedies)


def _duplicates(held: Held) -> Iterator[Chore]:
    def worth(memory: Memory) -> tuple[bool, bool, bool]:
        return not memory.personal, bool(held.guards(memory.key)), held.is_rule(memory)

    memories = [*held.memories.values()]
    for first, second, alike in likeness.pairs([memory.body for memory in memories]):
        pair = memories[first], memories[second]
        spare, kept = sorted(pair, key=worth)  # Of two that are worth the same, the older goes.
        remedies = [_forgetting(spare, kept), _forgetting(kept, spare)]
        yield Chore("duplicate", [each.key for each in pair], f"{alike:.0%} alike", remedies)


def _superseded(held: Held) -> Iterator[Chore]:
    memories = held.memories
    texts = ((key, f"{m.introduction or ''}\n{m.body}") for key, m in memories.items())
    for old, new in dict.fromkeys(c for key, text in texts for c in claims_in(key, text, memories)):
        remedies = [
            _forgetting(memories[old], memories[new]),
            _remedy("edit", memories[old], "opens the old text, to keep what still holds"),
        ]
        yield Chore("superseded", [old, new], f"{new} is said to supersede {old}", remedies)


def _unintroduced(held: Held) -> Iterator[Chore]:
    for key, memory in held.memories.items():
        if memory.introduction is None and held.is_rule(memory):
            effect = "gives it a line; put what the rule says in place of LINE"
            remedy = _remedy("classify", memory, effect, " --introduction 'LINE'")
            yield Chore("no-introduction", [key], "this rule has no introduction", [remedy])


def _overridden(repo: Repository, held: Held) -> Iterator[Chore]:
    lenient = {key for name in GUARDS for key in held.extras[name]} - held.extras[STRICT].keys()
    for key, (stopped, overridden) in counts_of(repo, sorted(lenient)).items():
        if overridden >= _FEWEST_OVERRIDES and 2 * overridden > stopped:
            memory = held.memories[key]
            lifted = "".join(f" {FLAGS[name]} ''" for name in held.guards(key))
            effect = "lifts its guards and keeps its text; a pattern in place of '' narrows them"
            remedies = [
                _remedy("classify", memory, effect, lifted),
                _remedy("classify", memory, "stops a repeated call too", " --strict"),
            ]
            reason = f"it has stopped {counted(stopped, 'call')}, and {overridden} went on anyway"
            yield Chore("overridden", [key], reason, remedies)


def _forgetting(memory: Memory, kept: Memory | None = None) -> Remedy:
    effect = f"forgets {memory.key} and keeps {kept.key}" if kept else "forgets it"
    return _remedy("forget", memory, effect)


def _remedy(verb: str, memory: Memory, effect: str, options: str = "") -> Remedy:
    flag = " --personal" if memory.personal else ""
    return Remedy(f"nxm {verb} {quote(memory.key)}{flag}{options}", effect)
