"""nxm history, restore, conflicts, resolve, log and undo."""

import textwrap
from typing import TYPE_CHECKING, Any

import click

from gitstore.base.jsonform import text_or_json
from gitstore.base.text import counted
from gitstore.base.visible import visible_line
from gitstore.memory.conflicts import Version
from gitstore.memory.history import Change
from gitstore.memory.record import forgotten_as_json

from ..boundary import Command
from ..output import complain, emit, wants_json
from ..session import force, personal, store, together

if TYPE_CHECKING:
    from gitstore.memory.feed import Logged


@click.command(cls=Command, examples=["nxm history paging"])
@click.argument("key")
@personal
def history(key: str, personal: bool) -> None:
    """Show every change to a memory, newest first."""
    changes = store(personal).history(key)
    blocks = []
    for change in changes:
        head = f"{change.op}  {change.time}  {_who(change.author, change.agent)}  {change.verb}"
        if change.code:
            head += f"  at {change.code[:10]}"
        if change.key != changes[0].key:
            head += f"  as {change.key}"
        if change.overruled:
            head += "  (overruled)"
        if change.held_back:
            head += "  (held back)"
        blocks.append(f"{visible_line(head)}\n{_details(change)}")
    emit(changes, "\n\n".join(blocks))


def _who(author: str, agent: str | None) -> str:
    return f"{author} ({agent})" if agent else author


def _details(change: Change) -> str:
    lines = [f"{n}: {_shown(value)}" for n, value in change.values.items() if n != "body"]
    if change.erased:
        of = f" of {change.target}" if change.target else ""
        lines.append(visible_line(f"erased{of}: {', '.join(change.erased)}"))
    return _indented("\n".join([*lines, change.diff]).rstrip("\n"))


@click.command(cls=Command, examples=["nxm restore paging", "nxm restore paging --to 3fa1c2"])
@click.argument("key")
@click.option("--to", metavar="OP", help="An op from `nxm history`, or its first characters.")
@force
@personal
def restore(key: str, to: str | None, force: bool, personal: bool) -> None:
    """Bring back a forgotten memory, or an earlier text."""
    memory = store(personal).restore(key, to=to, force=force)
    emit(memory, f"restored {memory.key}")


@click.command(cls=Command, examples=["nxm conflicts"])
@personal
def conflicts(personal: bool) -> None:
    """Show the edits that lost to one which had not seen them."""
    found = store(personal).conflicts()
    lines = []
    for conflict in found:
        for dispute in conflict.registers:
            lines += [
                visible_line(f"{conflict.key}: {dispute.register}"),
                _version("winner", dispute.winner),
            ]
            lines += [_version("overruled", rival) for rival in dispute.rivals]
    last = "\nSettle each with `nxm resolve KEY [--keep OP]`." if found else "no conflicts"
    emit(found, "\n".join([*lines, last]))


@click.command(cls=Command, examples=["nxm resolve paging", "nxm resolve paging --keep 3fa1c2"])
@click.argument("key")
@click.option("--keep", metavar="OP", help="An op from `nxm conflicts`. Default: the winner.")
@force
@personal
def resolve(key: str, keep: str | None, force: bool, personal: bool) -> None:
    """Settle a memory's conflicts."""
    memory = store(personal).resolve(key, keep=keep, force=force)
    if memory is None:
        emit(forgotten_as_json(key), f"resolved {key}; it is forgotten")
    else:
        emit(memory, f"resolved {memory.key}")


def _version(role: str, version: Version) -> str:
    head = f"  {role:9}  {version.op}  {version.time}  {version.author}"
    return f"{visible_line(head)}\n{_indented(_shown(version.value))}"


def _shown(value: object) -> str:
    if value is None:
        return "(nothing: forgotten or cleared)"
    return text_or_json(value)


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


_choosing = together(
    click.option("--since", metavar="WHEN", help="Such as 90m, 1h, 2d, 1w or a date."),
    click.option("--author", metavar="NAME", help="Only this author's; the whole name."),
    click.option("--agent", is_flag=True, help="Only what was written through an agent host."),
    personal,
)


@click.command(cls=Command, examples=["nxm log --limit 20", "nxm log --agent --since yesterday -p"])
@_choosing
@click.option("--limit", "-n", type=int, metavar="N", help="At most this many.")
@click.option("--patch", "-p", is_flag=True, help="Show what each one changed.")
def log(personal: bool, **options: Any) -> None:
    """Show the changes to all memories, newest first."""
    changes = store(personal).log(**options)
    blocks = () if wants_json() else map(_logged, changes)
    emit(changes, "\n".join(blocks).removesuffix("\n"))
    if not changes and not wants_json():
        complain("no change fits that")


def _logged(change: "Logged") -> str:
    by = _who(change.author, change.agent)
    head = f"{change.op}  {change.time}  {by}  {change.verb} {change.key}"
    if change.patch:
        return f"{visible_line(head)}\n{_details(change.patch)}".rstrip() + "\n"
    return visible_line(f"{head}: {change.summary}" if change.summary else head)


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
