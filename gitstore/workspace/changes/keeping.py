"""The change files in a work tree: one for each memory, with the writes that have yet to arrive."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from gitstore.base.files import remove, write_atomic
from gitstore.base.textfile import path_within
from gitstore.git.repository import Repository
from gitstore.git.worktree import ANY_LINE_ENDS, uncommitted
from gitstore.log import Entity, Log, Stamp, same, state
from gitstore.log.commit import read_commit_state
from gitstore.log.ops import Op, ops_behind
from gitstore.memory import CHANGE_FILES, MODULE
from gitstore.memory.changes import carried, reading
from gitstore.memory.changes.file import ChangeFile, checksums_of, name_for, render
from gitstore.memory.record import memory_of, sound_values
from gitstore.memory.registers import CHECKS, DEFAULTS, RENAMED, SUPERSEDED, UNSHOWN, or_default
from gitstore.memory.review.approved import approved_record, is_struck
from gitstore.memory.review.branch import Trunk
from gitstore.memory.review.merges import with_files
from gitstore.memory.review.records import as_approved
from gitstore.memory.snapshot import Snapshot

from .need import teams_log


class ChangeFiles:
    """`team` is what this clone reads of the team's memory. The caller holds the log's lock."""

    def __init__(self, team: Snapshot, trunk: Trunk, repo: Repository) -> None:
        self._team = team
        self._log: Log = team.log
        self._trunk = trunk
        self._repo = repo

    def keep(self, ops: Iterable[Op] = ()) -> None:
        """Put these writes into their files, and take out of uncommitted ones what is past."""
        new: dict[str, list[Op]] = {}
        for op in ops:
            if op.module == MODULE and op.set:
                new.setdefault(op.key, []).append(op)
        for name, file in self._unmerged(everything=bool(new)).items():
            if file.key in new or name in self._uncommitted:
                self._store(name, file, self._updated(file, new.pop(file.key, [])))
        for key, written in new.items():
            blank = ChangeFile(key, {}, [], {}, {})
            self._store(name_for(key, written[-1].id), None, self._updated(blank, written))

    def _updated(self, file: ChangeFile, written: Sequence[Op]) -> ChangeFile | None:
        logged, read = self._log.entity(MODULE, file.key), self._team.entity(file.key)
        if logged is None or (not written and self._is_struck(file.ops[-1])):
            return None
        arrived, ops = self._arrived(file.key), [*file.ops, *written]
        if written and not memory_of(arrived) and memory_of(read):
            ops = _with_the_rest(ops, logged, read, arrived)
        ops = [due for op in ops if (due := _still_to_arrive(op, logged, arrived)).set]
        if not ops:
            return None
        sets = {name for op in ops for name in op.set}
        values = _shown(arrived, logged, sets)
        if "body" not in values and "body" not in sets:
            return None
        checksums = checksums_of(values)
        # What a reviewer has edited stays so, until the register is written again.
        rewritten = {name for op in written for name in op.set}
        if "body" in values:
            for name in set(file.amended) - rewritten:
                if name in sets or all(name not in op.set for op in file.ops):
                    values.pop(name, None)
                    if name in file.values:
                        values[name] = file.values[name]
        return ChangeFile(file.key, values, ops, _seen(logged) if written else file.seen, checksums)

    def _is_struck(self, op: Op) -> bool:
        if not self._team.under_review:
            return False
        is_recorded = carried.has_met(self._log, op.id, carried.STRUCK)
        return is_recorded or self._team.query(lambda db: is_struck(db, op.id))

    def _arrived(self, key: str) -> Entity | None:
        """The memory as the others have it without this file."""
        if self._team.under_review:
            return self._team.query(lambda db: approved_record(db, key))
        trees = self._log.trees()
        held = state.entity_in(trees, read_commit_state(trees, self._teams_log).state, MODULE, key)
        record = as_approved(held) if held else None
        return with_files(record, (file for file in self._merged if file.key == key))

    def _store(self, name: str, old: ChangeFile | None, new: ChangeFile | None) -> None:
        """A copy in git's index is uncommitted too, and so follows the file."""
        inner = f"{CHANGE_FILES}/{name}"
        path, data = path_within(self._repo.root, inner), new and render(new)
        if data == (old and render(old)):
            return
        if data:
            write_atomic(path, data)
        else:
            remove(path)
        if self._uncommitted.get(name, " ")[0] not in " ?":
            self._repo.git(*ANY_LINE_ENDS, "update-index", "--add", "--remove", "--", inner)

    def _unmerged(self, *, everything: bool) -> dict[str, ChangeFile]:
        names = reading.unmerged_names(self._repo, self._trunk.changes)
        if names and not everything:
            names &= self._uncommitted.keys()
        files, problems = reading.read_in_work_tree(self._repo, names)
        for problem in problems:
            self._log.warn(problem)
        return files

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        """Each with git's two letters for its state."""
        found = uncommitted(self._repo, [CHANGE_FILES], "--ignored=traditional")
        return {path[len(CHANGE_FILES) + 1 :]: how.replace("!", "?") for path, how in found.items()}

    @cached_property
    def _merged(self) -> list[ChangeFile]:
        return [*reading.read(self._repo, self._trunk.changes).files.values()]

    @cached_property
    def _teams_log(self) -> str | None:
        return teams_log(self._log.repo)


def _with_the_rest(
    ops: Sequence[Op], logged: Entity, read: Entity | None, tombstone: Entity | None
) -> list[Op]:
    """A file that makes a memory brings all of it: what its writer reads, and what it once had."""
    known = {op.stamp for op in ops}
    own = {write.stamp for write in read.winners().values()} if read else set()
    forgotten = tombstone and tombstone.winner("body")
    earlier = [
        op
        for op in ops_behind(MODULE, logged)
        if op.stamp not in known and (op.stamp in own or (forgotten and op.stamp < forgotten.stamp))
    ]
    return sorted([*earlier, *ops], key=lambda op: op.stamp)


def _still_to_arrive(op: Op, logged: Entity | None, arrived: Entity | None) -> Op:
    """With the registers in which it still wins, and says something new."""

    def is_due(name: str) -> bool:
        write, held = (each and each.winner(name) for each in (logged, arrived))
        if not write or write.stamp != op.stamp or (held and held.stamp >= op.stamp):
            return False
        return name in UNSHOWN or not same(
            or_default(name, write.value), or_default(name, held and held.value)
        )

    names = [name for name in op.set if name in (*CHECKS, *UNSHOWN) and is_due(name)]
    if "body" not in names:
        names = [name for name in names if name not in UNSHOWN]
    elif "introduction" in op.set and "introduction" not in names and logged:
        # A text and its introduction win or lose together.
        line = logged.winner("introduction")
        if line and line.stamp == op.stamp:
            names.append("introduction")
    if logged and logged.value("body") is None:
        of_tombstone = ("body", RENAMED, SUPERSEDED) if op.set.get("body") is None else ()
        names = [name for name in names if name in of_tombstone]
    return op._replace(set=dict.fromkeys(names))


def _seen(logged: Entity) -> dict[str, Stamp]:
    """The newest write of each replica. One that still stands as a rival does not count."""
    seen: dict[str, Stamp] = {}
    for register in logged.registers.values():
        rivals = {write.replica for write in register.writes[1:]}
        for replica in register.seen.keys() - rivals:
            seen[replica] = max(register.seen[replica], seen.get(replica, (0, "")))
    return seen


def _shown(arrived: Entity | None, logged: Entity, sets: set[str]) -> dict[str, Any]:
    """The memory as it will be once the file is merged. The log may hold more that is pending."""
    sound = sound_values(logged)[0]
    values: Mapping[str, Any] = sound_values(arrived)[0] if arrived else {}
    values = {**values, **{name: sound.get(name) for name in sets}} if "body" in sound else {}
    values = {**values, **{name: logged.value(name) for name in UNSHOWN if name in sets}}
    return {
        name: value for name, value in values.items() if value not in (None, DEFAULTS.get(name))
    }
