"""Bringing two logs to one generation, so that they can be joined. No ref moves here."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitstore.base.text import abridged
from gitstore.git.commits import Identity, one_line
from gitstore.git.objects import MissingObject
from gitstore.git.rewriting import Draft, Rewrite
from gitstore.git.trees import FOLDER, Entry, Trees
from gitstore.log import state
from gitstore.log.commit import generation_at, generation_of, ops_in, read_commit_state, records_in
from gitstore.log.entity import Entity, canonical, encode, parse_json
from gitstore.log.ops import ERASURE, Op, Target, ops_json
from gitstore.log.state import join_states
from gitstore.log.transaction import Transaction

from .model import Erasures, sizes_of


class Rebuilt(NamedTuple):
    """How history has changed on the way to a new tip."""

    erasures: Erasures
    moved: dict[str, str]
    """The commits that have been replaced, each with its replacement."""
    holders: list[str]
    """Those of them whose ops held an erased value."""

    def then(self, later: "Rebuilt") -> "Rebuilt":
        moved = {old: later.moved.get(new, new) for old, new in self.moved.items()}
        erasures = Erasures([*self.erasures, *later.erasures])
        return Rebuilt(erasures, later.moved | moved, self.holders + later.holders)


def level(trees: Trees, ours: str, theirs: str) -> Rebuilt | None:
    """Both histories without what either has erased. None where they have erased the same.

    Nothing of the other side is trusted but the names of ops: our commits are rebuilt from our
    own objects, and give way only to commits with the very same content.
    """
    mine, other = generation_at(trees, ours), generation_at(trees, theirs)
    if mine == other:
        return None
    erasures = Erasures.recorded([*records_in(trees, mine), *records_in(trees, other, mine)])
    states = (read_commit_state(trees, commit).state for commit in (ours, theirs))
    is_newer = generation_of(trees, join_states(trees, *states)) == mine
    return without(trees, erasures, [ours, theirs] if is_newer else [theirs, ours])


def without(
    trees: Trees, erasures: Erasures, tips: list[str], known: Sequence[str] = ()
) -> Rebuilt:
    """The histories of `tips` above `known`. Of two twins, the earlier tip's stays."""
    scrubber = Scrubber(trees, erasures)
    rewrite = Rewrite(trees.objects, scrubber.commit)
    for place, tip in enumerate(tips):
        rewrite.run(tip, [*known, *tips[:place]], onto_twins=place > 0)
    trees.objects.flush()
    return Rebuilt(erasures, rewrite.moved, scrubber.holders)


def lost_in(trees: Trees, holders: Sequence[str], erasures: Erasures) -> list[Op]:
    """The erased ops as they were, each with only the values that it loses."""
    lost = []
    for commit in holders:
        with contextlib.suppress(MissingObject):  # Git has collected it since an interruption.
            for op in ops_in(trees, [commit]):
                if taken := erasures.taken(Target.of(op), op.set):
                    lost.append(op._replace(set=taken))
    return lost


def with_records(trees: Trees, parent: str, erasures: Erasures, by: Identity) -> str:
    """The commit that starts a generation without these values."""
    tx = Transaction(trees, parent, by, allow_secret=True)
    for target, registers in erasures:
        tx.put(ERASURE, target.record, "erase", dict.fromkeys(sorted(registers), True))
    entities = [*erasures.entities()]
    more = f" and {len(entities) - 1} more" if len(entities) > 1 else ""
    tx.subject = f"erase from {' '.join(entities[0])}{more}"
    commit = tx.commit()
    trees.objects.flush()
    return commit


def news(trees: Trees, old: str | None, new: str) -> str:
    """Who has erased what between two commits, or nothing."""
    erased: dict[str, dict[str, None]] = {}
    for record in records_in(trees, generation_at(trees, new), generation_at(trees, old)):
        target = Target.named_by(record.key)
        erased.setdefault(_eraser(record), {})[f"{target.module} '{target.key}'"] = None
    return abridged([f"{who} erased from {abridged([*what])}" for who, what in erased.items()])


def _eraser(record: Entity) -> str:
    writes = (write for register in record.registers.values() for write in register.writes)
    return next((write.author for write in writes), "someone")


_Paths = dict[str, "_Paths"]


class Scrubber:
    def __init__(self, trees: Trees, erasures: Erasures) -> None:
        self._trees = trees
        self._erasures = erasures
        self._paths: _Paths = {}
        for entity in erasures.entities():
            inner = self._paths
            for name in state.path_of(*entity).split("/"):
                inner = inner.setdefault(name, {})
        self._done: dict[tuple[str, Entry], Entry] = {}
        self.holders: list[str] = []
        """The commits whose ops held an erased value."""

    def commit(self, oid: str, draft: Draft) -> Draft:
        trees = self._trees
        root = trees.entries(draft.tree)
        new = dict(root)
        if "state" in root:
            new["state"] = self._entry("", root["state"], self._paths)
        listed = self._listed(root.get("ops.json"))
        ops = [(target, raw) for raw in listed if (target := _target(raw))]
        if sum(self._empty(target, raw) for target, raw in ops):
            new["ops.json"] = trees.file(ops_json(map(canonical, listed)))
            self.holders.append(oid)
        if new == root:
            return draft
        # A subject may quote any value of an entity that its commit has written to.
        quotes = new.get("ops.json") != root.get("ops.json") or any(
            self._has_changed(root["state"], state.path_of(*target[:2]))
            for target, _ in ops
            if target[:2] in self._erasures.entities()
        )
        return draft._replace(
            tree=trees.store(new), message=_plain(ops) if quotes else draft.message
        )

    def _entry(self, path: str, entry: Entry, paths: _Paths) -> Entry:
        if (path, entry) not in self._done:
            self._done[path, entry] = (
                self._folder(path, entry, paths) if paths else self._file(path[:-1], entry)
            )
        return self._done[path, entry]

    def _folder(self, path: str, entry: Entry, paths: _Paths) -> Entry:
        if entry.mode != FOLDER:
            return entry
        held = self._trees.entries(entry.oid)
        new = held | {
            name: self._entry(f"{path}{name}/", held[name], inner)
            for name, inner in paths.items()
            if name in held
        }
        return entry if new == held else Entry(FOLDER, self._trees.store(new))

    def _file(self, path: str, entry: Entry) -> Entry:
        entity = state.load(self._trees, path, entry) if path else None
        if entity is None:
            return entry
        new = self._erasures.entity_without(state.module_of(path), entity)
        return entry if new == entity else self._trees.file(encode(new))

    def _has_changed(self, tree: Entry, path: str) -> bool:
        entry = self._trees.find(tree.oid, path) if tree.mode == FOLDER else None
        return entry is not None and self._done.get((f"{path}/", entry), entry) != entry

    def _listed(self, entry: Entry | None) -> list[Any]:
        """As JSON, so that fields and ops which this release does not know stay as they are."""
        try:
            listed = parse_json(self._trees.content(entry)) if entry else []
        except ValueError:
            return []
        return listed if isinstance(listed, list) else []

    def _empty(self, target: Target, raw: dict[str, Any]) -> bool:
        taken = self._erasures.taken(target, raw["set"])
        if taken:
            earlier = raw.get("erased")
            raw["erased"] = (earlier if isinstance(earlier, dict) else {}) | sizes_of(taken)
            raw["set"] |= dict.fromkeys(taken)
        return bool(taken)


def _target(raw: Any) -> Target | None:
    if not isinstance(raw, dict) or not isinstance(raw.get("set"), dict):
        return None
    names: list[Any] = [raw.get(field) for field in ("module", "key", "id")]
    return Target(*names) if all(isinstance(name, str) for name in names) else None


def _plain(ops: list[tuple[Target, dict[str, Any]]]) -> str:
    target, raw = ops[0]
    more = f" and {len(ops) - 1} more" if len(ops) > 1 else ""
    return one_line(f"{raw.get('verb')} {target.key}{more}") + "\n"
