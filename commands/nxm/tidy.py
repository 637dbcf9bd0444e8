"""nxm tidy."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from gitstore.base.visible import visible_line
from gitstore.memory.tidy.chore import KINDS, Chore

from ..boundary import Command
from ..output import emit, wants_json
from ..session import workspace


@click.command(cls=Command, examples=["nxm tidy", "nxm tidy --json"])
@click.option("--personal", is_flag=True, help="Include your personal memories.")
def tidy(personal: bool) -> None:
    """List what needs attention, surest first, with the commands that settle it.

    It changes nothing. Read the memories before you run one of an entry's commands.
    """
    found = workspace().memory.tidy(with_personal=personal)
    lines = () if wants_json() else map(visible_line, _lines(found))
    emit(found, "\n".join(lines).lstrip() or "nothing needs attention")


def _lines(found: Sequence[Chore]) -> Iterator[str]:
    for kind, group in groupby(found, lambda chore: chore.kind):
        chores = [*group]
        yield from ("", f"{KINDS[kind].title} ({len(chores)}). {KINDS[kind].why}")
        for chore in chores:
            yield f"  {', '.join(chore.keys)}: {chore.reason}"
            yield from (f"    {effect}: `{command}`" for command, effect in chore.remedies)
