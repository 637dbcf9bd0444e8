"""What an erasure will do or has done, as text and as JSON."""

from dataclasses import dataclass, field
from typing import Any

from gitstore.base.jsonform import json_form
from gitstore.base.text import counted
from gitstore.base.visible import visible_line

from .remains import Remains


@dataclass(frozen=True)
class ErasedOp:
    """`registers` are those in which it loses its value. `store` is the folder of another one."""

    op: str
    module: str
    key: str
    verb: str
    author: str
    time: str
    registers: list[str]
    excerpt: str = field(repr=False)
    store: str | None = None

    def as_json(self) -> dict[str, Any]:
        fields = vars(self).items()
        return {name: value for name, value in fields if name != "excerpt" and value is not None}

    def __str__(self) -> str:
        head = f"{self.op}  {self.time}  {self.author}  {self.verb} {self.module} {self.key}"
        shown = f"{head} ({', '.join(self.registers)})"
        if self.store:
            shown += f" in {self.store}"
        return visible_line(f"{shown}: {self.excerpt}" if self.excerpt else shown)


@dataclass(frozen=True)
class Erased:
    """Unless it is `done`, this is what would happen. Without `ops`, all was erased before.

    `forgotten` are the memories whose current text goes. `remote` has got the new generation.
    """

    done: bool
    everywhere: bool
    ops: list[ErasedOp]
    forgotten: list[str]
    remains: Remains
    remote: str | None = None
    advice: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {name: json_form(value) for name, value in vars(self).items()}

    @property
    def preview(self) -> str:
        return "\n".join([self.what_goes, *_listed("Not erased by this:", self.remains.lines())])

    @property
    def what_goes(self) -> str:
        if not self.ops:
            return "that is erased already"
        where = "on the remote and in every clone" if self.everywhere else "in this clone"
        lines = [f"To be erased {where}, for good:", *(f"  {op}" for op in self.ops)]
        lines += [visible_line(f"'{key}' will read as forgotten.") for key in self.forgotten]
        if self.everywhere:
            lines.append("A clone whose nxs has no `erase` must upgrade before it can sync again.")
        return "\n".join(lines)

    @property
    def text(self) -> str:
        if not self.done:
            return self.preview
        head = f"erased {counted(len(self.ops), 'op')}" if self.ops else "that was erased already"
        if self.remote:
            head += f"; {self.remote} has the new generation of the log"
        elif self.ops:
            head += " in this clone"
        return "\n".join([head, *_listed("Still out there:", self.advice)])


def _listed(heading: str, lines: list[str]) -> list[str]:
    return [heading, *(f"  - {visible_line(line)}" for line in lines)] if lines else []
