"""nxm log and undo."""

from collections.abc import Callable
from typing import Any

import click

from gitstore.base.text import counted
from gitstore.base.visible import visible_line

from .boundary import Command
from .memory_history import details, who
from .output import complain, emit, wants_json
from .session import force, personal, store


def _choosing(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        personal,
        click.option("--agent", is_flag=True, help="Only what was written through an agent host."),
        click.option("--author", metavar="NAME", help="Only this author's; the whole name."),
        click.option("--since", metavar="WHEN", help="Such as 90m, 1h, 2d, 1w or a date."),
    ):
        command = option(command)
    return command


@click.command(cls=Command, examples=["nxm log --limit 20", "nxm log --agent --since yesterday -p"])
@_choosing
@click.option("--limit", "-n", type=int, metavar="N", help="At most this many.")
@click.option("--patch", "-p", is_flag=True, help="Show what each one changed.")
def log(personal: bool, **options: Any) -> None:
    """Show the changes to all memories, newest first."""
    changes = store(personal).log(**options)
    blocks = []
    for each in () if wants_json() else changes:
        head = f"{each.op}  {each.time}  {who(each.author, each.agent)}  {each.verb} {each.key}"
        if each.patch:
            blocks.append(f"{visible_line(head)}\n{details(each.patch)}".rstrip() + "\n")
        else:
            blocks.append(visible_line(f"{head}: {each.summary}" if each.summary else head))
    emit(changes, "\n".join(blocks).removesuffix("\n"))
    if not changes and not wants_json():
        complain("no change fits that")


@click.command(cls=Command, examples=["nxm undo --agent --since 1h --dry-run", "nxm undo 3fa1c2d4"])
@click.argument("ops", metavar="[OP]...", nargs=-1)
@_choosing
@click.option("--anyone", is_flag=True, help="Other people's changes too.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@force
def undo(ops: tuple[str, ...], personal: bool, **options: Any) -> None:
    """Take changes back, except where someone has built on them.

    OP is from `nxm log`. Its first 8 characters stand for all that its command wrote, such as a
    whole import. With several kinds of choice, a change must fit them all. Without OP or
    --author, only your own changes are chosen.
    """
    done = store(personal).undo(ops, **options)
    count = counted(len(done.undone), "memory", "memories")
    verb = "would undo" if done.dry_run else "undid"
    lines = [f"{verb} the changes to {count}" if done.undone else "nothing to undo"]
    for key, change, registers in done.undone:
        lines.append(f"  {change:9}  {key}")
        if change == "reverted":
            lines[-1] += f" ({', '.join(registers)})"
    lines += [
        f"left {key}, which {author} has changed since ({op})" for key, op, author in done.left
    ]
    if done.others:
        others = counted(done.others, "change")
        lines.append(f"left {others} by other people, which --anyone takes too")
    if done.op:
        lines.append(f"`nxm undo {done.op}{' --personal' if personal else ''}` takes this back")
    emit(done, "\n".join(map(visible_line, lines)))
