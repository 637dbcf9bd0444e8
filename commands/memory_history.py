"""nxm history, restore, conflicts and resolve."""

import textwrap

import click

from gitstore.base.jsonform import json_line
from gitstore.base.visible import visible_line
from gitstore.memory.conflicts import Version
from gitstore.memory.history import Change
from gitstore.memory.record import forgotten_as_json

from .boundary import Command
from .output import emit
from .session import force, personal, store


@click.command(cls=Command, examples=["nxm history paging"])
@click.argument("key")
@personal
def history(key: str, personal: bool) -> None:
    """Show every change to a memory, newest first."""
    changes = store(personal).history(key)
    blocks = []
    for change in changes:
        head = f"{change.op}  {change.time}  {who(change.author, change.agent)}  {change.verb}"
        head += f"  at {change.code[:10]}" if change.code else ""
        if change.key != changes[0].key:
            head += f"  as {change.key}"
        if change.overruled:
            head += "  (overruled)"
        if change.held_back:
            head += "  (held back)"
        blocks.append(f"{visible_line(head)}\n{details(change)}")
    emit(changes, "\n\n".join(blocks))


def who(author: str, agent: str | None) -> str:
    return f"{author} ({agent})" if agent else author


def details(change: Change) -> str:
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
    return value if isinstance(value, str) else json_line(value)


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")
