"""refs/notes/nxs: on each code commit, one line for each command that wrote there."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property

from gitstore.git.commits import (
    add_commit,
    bases,
    commits_between,
    is_ancestor,
    one_line,
    read_commit,
)
from gitstore.git.trees import Entry, Trees, folder_of

from .commit import generation_at, read_ops
from .ops import Op
from .refs import LOG, NOTES
from .store import Store

Lines = Mapping[str, Collection[bytes]]
"""Note lines by the code commit that they belong on."""

# Git stores a note whole at each change, so an endless one would cost the square of its length.
_MOST_LINES = 200
_FULL = b"later writes at this commit are in the log only: see `nxm history KEY`"
_GENERATION = r" of generation (\w+)$"


class Notes:
    """For one operation, under the log's lock. Only the `noted` modules' writes leave a line."""

    def __init__(self, log: Store) -> None:
        self._trees = log.trees()
        self._repo = log.repo
        self._writer = log.writer
        self._noted = log.noted

    def add_ops(self, ops: Sequence[Op], subject: str) -> None:
        if lines := self._line(ops, subject):
            self._add(lines)

    def rebuild(self, commits: Iterable[str]) -> bool:
        """Add whichever lines of these log commits are missing, and say whether any were."""
        return self._add(self._lines_of(commits))

    def restart(self, commits: Iterable[str], keep: Sequence[str] | None = None) -> None:
        """Write the lines of these log commits anew, and cut the history that has the old ones.

        What the notes commits `keep` reach has been pushed, and stays. Without them, this starts
        the notes of the log's generation, and of the other lines only those by hand stay.
        """
        trees, tip = self._trees, self._repo.ref(NOTES)
        lines = self._lines_of(commits)
        renewed = {_op_of(line) for each in lines.values() for line in each}
        parents = bases(self._repo, tip, keep) if tip and keep else []
        if parents == [tip] or not (tip or lines):
            return
        kept = self._read(
            tip,
            lambda line: _op_of(line) not in renewed if keep is not None else _is_by_hand(line),
        )
        files = {}
        for code in kept.keys() | lines.keys():
            held = kept.get(code, set())
            if _is_commit_id(trees, code) and (held or code in lines):
                note = _note(held, self._fitting(held, lines.get(code, ())))
                files[f"{code[:2]}/{code[2:]}"] = trees.file(note)
        generation = self._generation if keep is None or not tip else self._generation_of(tip)
        self._commit(tip, trees.update(None, files), parents, "rebuild notes", generation)

    def lines_on(self, commit: str, code: str) -> list[bytes]:
        """The note that a commit of the notes has on a code commit."""
        trees = self._trees
        if not _is_commit_id(trees, code):
            return []
        entry = _locate(trees, read_commit(trees.objects, commit).tree, code)[1]
        return trees.content(entry).splitlines() if entry else []

    def is_current(self, commit: str) -> bool:
        """Whether a commit of the notes is free of what the log has erased, history and all."""
        return self._generation in (None, self._generation_of(commit))

    def merge(self, theirs: str) -> None:
        """The union of lines, as a commit that both sides can fast-forward to.

        Of another generation's notes, only the lines by hand are taken, and no history.
        """
        ours = self._repo.ref(NOTES)
        if (ours and not self.is_current(ours)) or not (ours or self.is_current(theirs)):
            self.restart(commits_between(self._repo, [], LOG))
            ours = self._repo.ref(NOTES)
        if not self.is_current(theirs):
            self._add(self._read(theirs, _is_by_hand, beyond=ours))
        elif ours == theirs:
            return
        elif ours is None or is_ancestor(self._repo, ours, theirs):
            self._trees.objects.publish(NOTES, ours, theirs, "fast-forward")
        elif not is_ancestor(self._repo, theirs, ours):
            self._add(self._read(theirs, lambda line: True, beyond=ours), also_parent=theirs)

    def _read(
        self, commit: str | None, wanted: Callable[[bytes], bool], beyond: str | None = None
    ) -> dict[str, set[bytes]]:
        """The wanted lines of the notes in which `commit` differs from `beyond`."""
        trees = self._trees
        old, new = (oid and read_commit(trees.objects, oid).tree for oid in (beyond, commit))
        return {
            code: set(filter(wanted, trees.content(entry).splitlines()))
            for path, entry in trees.diff(old, new)
            if entry and _is_commit_id(trees, code := path.replace("/", ""))
        }

    def _lines_of(self, commits: Iterable[str]) -> Lines:
        trees = self._trees
        lines: dict[str, set[bytes]] = {}
        for oid in commits:
            commit = read_commit(trees.objects, oid)
            for code, line in self._line(read_ops(trees, commit)[0], commit.subject).items():
                lines.setdefault(code, set()).update(line)
        return lines

    def _line(self, ops: Sequence[Op], subject: str) -> Lines:
        op = next((op for op in ops if op.module in self._noted and op.verb != "recover"), None)
        if op is None or not op.code:
            return {}
        return {op.code: [one_line(f"{op.time} {op.author}: {subject} [{op.id}]").encode()]}

    def _add(self, lines: Lines, also_parent: str | None = None) -> bool:
        trees = self._trees
        tip = self._repo.ref(NOTES)
        tree = read_commit(trees.objects, tip).tree if tip else None
        files = {}
        for code, new in lines.items():
            if not _is_commit_id(trees, code):
                continue
            path, entry = _locate(trees, tree, code)
            held = set(trees.content(entry).splitlines()) if entry else set()
            # A merge takes every line, or two clones would never agree.
            new = new if also_parent else self._fitting(held, new)
            if not held.issuperset(new):
                files[path] = trees.file(_note(held, new))
        if not files and not also_parent:
            return False
        parents = [parent for parent in (tip, also_parent) if parent]
        subject = "merge notes" if also_parent else "add notes"
        generation = self._generation_of(tip) if tip else self._generation
        self._commit(tip, trees.update(tree, files), parents, subject, generation)
        return True

    def _commit(
        self, tip: str | None, tree: str, parents: list[str], subject: str, generation: str | None
    ) -> None:
        objects = self._trees.objects
        if generation:
            subject += f" of generation {generation}"
        commit = add_commit(objects, tree, parents, subject, self._writer, int(time.time()))
        objects.publish(NOTES, tip, commit, subject)

    def _generation_of(self, commit: str) -> str | None:
        found = re.search(_GENERATION, read_commit(self._trees.objects, commit).subject)
        return found[1] if found else None

    @cached_property
    def _generation(self) -> str | None:
        return generation_at(self._trees, self._repo.ref(LOG))

    def _fitting(self, held: set[bytes], new: Collection[bytes]) -> Collection[bytes]:
        room, missing = max(0, _MOST_LINES - len(held)), sorted(set(new) - held)
        return missing if len(missing) <= room else [*missing[:room], _FULL]


def _note(held: set[bytes], new: Collection[bytes]) -> bytes:
    return b"\n".join(sorted(held.union(new) - {b""})) + b"\n"


def _op_of(line: bytes) -> bytes | None:
    if not line[:1].isdigit() or b": " not in line or not line.endswith(b"]"):
        return None
    return line.rpartition(b" [")[2][:-1]


def _is_by_hand(line: bytes) -> bool:
    return _op_of(line) is None and line != _FULL


def _locate(trees: Trees, tree: str | None, code: str) -> tuple[str, Entry | None]:
    """Git splits a note's name into as many folders as it likes, whenever it edits the notes."""
    prefix, rest = "", code
    while (entry := trees.find(tree, prefix + rest)) is None:
        if not folder_of(trees.find(tree, prefix + rest[:2])):
            return (prefix + rest if prefix else f"{code[:2]}/{code[2:]}"), None
        prefix, rest = f"{prefix}{rest[:2]}/", rest[2:]
    return prefix + rest, entry


def _is_commit_id(trees: Trees, text: str) -> bool:
    return re.fullmatch(f"[0-9a-f]{{{2 * trees.objects.oid_size}}}", text) is not None
