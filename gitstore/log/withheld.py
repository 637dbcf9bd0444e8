"""Values that stay in this clone: the log, which is pushed, has a null in their place or no op."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.repository import Repository

from .folders import kept
from .ops import Op, Target, decode_ops, encode_ops


class Withheld(NamedTuple):
    """Ops with only the values that are kept here. Whoever changes them holds the log's lock."""

    repo: Repository
    name: str

    @classmethod
    def withdrawn(cls, repo: Repository) -> "Withheld":
        """What was forgotten or undone before it left. Here it is history like any other."""
        return cls(repo, "withdrawn.json")

    @classmethod
    def suspected(cls, repo: Repository) -> "Withheld":
        """What may be a copy of an erased text. Only a restore brings it into the log."""
        return cls(repo, "suspected.json")

    @classmethod
    def both(cls, repo: Repository) -> tuple["Withheld", "Withheld"]:
        return cls.withdrawn(repo), cls.suspected(repo)

    @property
    def path(self) -> str:
        return kept(self.repo, "withheld", self.name)

    def ops(self) -> dict[Target, Op]:
        ops, skipped = decode_ops(read_bytes(self.path) or b"[]")
        if skipped:
            remedy = "mend it, or delete it and lose the texts that never left this clone"
            raise NxsError("corrupt", f"{self.path} is damaged", remedy=remedy)
        return {Target.of(op): op for op in ops}

    def add(self, ops: Iterable[Op]) -> None:
        held = self.ops()
        for op in ops:
            earlier = held.get(Target.of(op), op).set
            held[Target.of(op)] = op._replace(set={**earlier, **op.set}, erased=None)
        self._write(held.values())

    def drop(self, is_gone: Callable[[Op, str], bool]) -> None:
        """Forget the values of the registers that `is_gone` picks."""
        rests = (
            op._replace(set={name: v for name, v in op.set.items() if not is_gone(op, name)})
            for op in self.ops().values()
        )
        self._write(op for op in rests if op.set)

    def filled_in(self, ops: list[Op]) -> list[Op]:
        """The ops as they were written, as far as their values are here."""
        held = self.ops() if any(op.erased for op in ops) else {}
        return [with_values(op, held.get(Target.of(op))) for op in ops] if held else ops

    def _write(self, ops: Iterable[Op]) -> None:
        if ops := list(ops):
            write_atomic(self.path, encode_ops(ops), shared=True)
        else:
            remove(self.path)


def with_values(op: Op, held: Op | None) -> Op:
    if held is None:
        return op
    marks = {name: size for name, size in (op.erased or {}).items() if name not in held.set}
    return op._replace(set={**op.set, **held.set}, erased=marks or None)


def held_back(repo: Repository, module: str, key: str) -> list[Op]:
    """The writes that may repeat an erased text, newest first, with the values in question."""
    found = (
        op for op in Withheld.suspected(repo).ops().values() if (op.module, op.key) == (module, key)
    )
    return sorted(found, key=lambda op: op.stamp, reverse=True)


def hold_back(repo: Repository, ops: Sequence[Op]) -> list[str]:
    """Keep these values out of the log, and return the words for that."""
    place = Withheld.suspected(repo)
    if ops:
        place.add(ops)
    return [_notice(op, place) for op in ops]


def _notice(op: Op, place: Withheld) -> str:
    head = f"{op.verb} {op.module} '{op.key}' may repeat an erased text, so it is held back"
    if op.module != "memory":
        return f"{head}; its text is in {place.path}"
    restore = f"nxm restore {shlex.quote(op.key)} --to {op.id}"
    return f"{head}; `nxm history` shows it, and if it is clean `{restore}` brings it back"
