"""nxm check."""

import click

from ..boundary import Command
from ..output import emit
from ..session import workspace


@click.command(
    cls=Command,
    examples=[
        "nxm check --command 'git push --force'",
        "nxm check --edit pnpm-lock.yaml",
        "nxm check --base origin/main",
    ],
)
@click.option("--command", "commands", metavar="LINE", multiple=True, help="A shell line.")
@click.option("--edit", "edits", metavar="PATH", multiple=True, help="A file to be written.")
@click.option("--staged", is_flag=True, help="The lines that the next commit adds.")
@click.option("--base", metavar="REF", help="The lines that this branch adds against REF.")
def check(commands: tuple[str, ...], edits: tuple[str, ...], staged: bool, base: str | None) -> int:
    """Say which guards would stop something. Exits 1 if any would.

    Nothing is run. Give a memory guards with the --forbid options of `nxm remember`.
    """
    found = workspace().memory.check(command=commands, edit=edits, staged=staged, base=base)
    lines = (
        f"{where}  {guard.key}: {guard.introduction or guard.pattern}" for guard, where in found
    )
    emit([each.as_json() for each in found], "\n".join(lines) or "no guard objects")
    return 1 if found else 0
