"""The nxf commands."""

from typing import Any

import click

from gitstore.base.jsonform import json_line
from gitstore.base.text import abridged, counted
from gitstore.base.visible import visible_line
from gitstore.board.item import STATUSES, Item

from .boundary import Command, Group
from .output import emit
from .session import allow_secret, together, workspace


def _line(item: Item) -> str:
    return f"{item.id}  {item.priority}  {item.status:11}  {item.title}"


def _deferral(item: Item) -> str:
    if not item.deferred:
        return ""
    return f"until {item.deferred_until or 'further notice'}".removesuffix("T00:00:00Z")


def _listed(item: Item) -> str:
    """The line, with who has claimed the item and whether it is deferred."""
    marks = [f"claimed by {item.assignee}"] if item.status == "in_progress" else []
    if item.deferred:
        marks.append(f"deferred {_deferral(item)}" if item.deferred_until else "deferred")
    return f"{_line(item)}  ({'; '.join(marks)})" if marks else _line(item)


def _blockers(item: Item, blocked_by: list[str]) -> str:
    return ", ".join(b if b in item.depends_on else f"{b} (through a parent)" for b in blocked_by)


@click.command(cls=Command, examples=["nxf show ab12.7k3q", "nxf show 7k3q"])
@click.argument("item", metavar="ID")
def show(item: str) -> None:
    """Print an item, with the full text of its memories."""
    shown = workspace().board.show(item)
    found = shown.item
    facts = {
        "type": found.type,
        "claimed by": found.assignee,
        "deferred": _deferral(found),
        "aside with": ", ".join(shown.deferred_by),
        "closed for": found.reason,
        "parent": found.parent,
        "children": ", ".join(shown.children),
        "depends on": ", ".join(found.depends_on),
        "blocked by": _blockers(found, shown.blocked_by),
    }
    lines = [_line(found), *(f"  {name + ':':12}{value}" for name, value in facts.items() if value)]
    for lost in shown.overruled:
        value = "" if lost.register == "claim" else f" = {json_line(lost.value)}"
        lines.append(f"  overruled:  {lost.register}{value}, by {lost.author} at {lost.time}")
    blocks = ["\n".join(map(visible_line, lines)), found.description]
    blocks += [f"memory {memory.label}:\n{memory.body}" for memory in shown.memories]
    emit(shown, "\n\n".join(filter(None, blocks)))


@click.command(
    "list", cls=Command, examples=["nxf list", "nxf list --mine", "nxf list --status closed"]
)
@click.option("--status", multiple=True, help="Only open, in_progress or closed; repeatable.")
@click.option("--all", "everything", is_flag=True, help="Closed items too.")
@click.option("--mine", is_flag=True, help="Only those that you have claimed.")
def list_(status: tuple[str, ...], everything: bool, mine: bool) -> None:
    """List the items that are not closed, and who has claimed them."""
    items = workspace().board.list(*(status or (STATUSES if everything else ())), mine=mine)
    emit(items, "\n".join(map(_listed, items)))


@click.command("next", cls=Command, examples=["nxf next", "nxf next --limit 1 --json"])
@click.option("--limit", type=int, default=20, show_default=True, help="At most this many.")
def next_(limit: int) -> None:
    """List what is ready: open, unclaimed, and neither blocked nor deferred.

    An item is also blocked by what blocks its parent. An epic comes after its children.
    """
    ready = workspace().board.next(limit=limit)
    lines = [
        _line(entry.item)
        + (f"  ({counted(entry.memory_count, 'memory', 'memories')})" if entry.memory_count else "")
        for entry in ready
    ]
    emit(ready, "\n".join(lines) or "nothing is ready")


@click.command(cls=Command, examples=["nxf blocked"])
def blocked() -> None:
    """List the items that wait for others, and any cycle among them."""
    waiting = workspace().board.blocked()
    lines = []
    for entry in waiting:
        lines += [_line(entry.item), f"  blocked by: {_blockers(entry.item, entry.blocked_by)}"]
        if entry.cycle:
            lines.append(f"  cycle:      {', '.join(entry.cycle)}; break it with `nxf dep remove`")
    emit(waiting, "\n".join(lines) or "nothing is blocked")


_item = click.argument("item", metavar="ID")


_field_options = together(
    click.option("--title", help="One line."),
    click.option("--description", metavar="TEXT", help="The details."),
    click.option("--type", metavar="SLUG", help="task (the default), bug, feature, epic or any."),
    click.option("--priority", metavar="P0..P4", help="P0 comes first. Default: P2."),
    click.option("--parent", metavar="ID", help="The item that this is a part of."),
    allow_secret,
)


def _receipt(done: str, item: Item) -> None:
    emit(item, f"{done} {item.id}")


@click.command(
    cls=Command, examples=['nxf create --title "Document paging" --priority P1 --depends-on 7k3q']
)
@_field_options
@click.option("--depends-on", metavar="IDS", multiple=True, help="Comma-separated, or repeated.")
def create(depends_on: tuple[str, ...], **fields: Any) -> None:
    """Add an item. --title is required."""
    blockers = [part.strip() for ids in depends_on for part in ids.split(",") if part.strip()]
    _receipt("created", workspace().board.create(depends_on=blockers, **fields))


@click.command(
    cls=Command, examples=["nxf update 7k3q --priority P0", 'nxf update 7k3q --parent ""']
)
@_item
@_field_options
def update(item: str, **fields: Any) -> None:
    """Change the given fields of an item."""
    _receipt("updated", workspace().board.update(item, **fields))


@click.command(cls=Command, examples=["nxf claim 7k3q"])
@_item
def claim(item: str) -> None:
    """Take an item that nobody has claimed."""
    _receipt("claimed", workspace().board.claim(item))


@click.command(cls=Command, examples=['nxf close 7k3q --reason "shipped in 2.1"'])
@_item
@click.option("--reason", metavar="TEXT", help="Why it is closed. Required.")
@allow_secret
def close(item: str, **options: Any) -> None:
    """Close an item."""
    _receipt("closed", workspace().board.close(item, **options))


@click.command(cls=Command, examples=["nxf reopen 7k3q"])
@_item
def reopen(item: str) -> None:
    """Make a closed, claimed or deferred item open and unclaimed."""
    _receipt("reopened", workspace().board.reopen(item))


@click.command(cls=Command, examples=["nxf defer 7k3q", "nxf defer 7k3q --until 2026-07-01"])
@_item
@click.option("--until", metavar="DATE", help="When it comes back by itself, as YYYY-MM-DD.")
def defer(item: str, until: str | None) -> None:
    """Keep an item and its children out of `nxf next` and prime."""
    _receipt("deferred", workspace().board.defer(item, until=until))


@click.command(cls=Command, examples=["nxf undefer 7k3q"])
@_item
def undefer(item: str) -> None:
    """Bring a deferred item back."""
    _receipt("brought back", workspace().board.undefer(item))


@click.group(cls=Group, examples=["nxf dep add 7k3q 2m9x"])
def dep() -> None:
    """Add or remove a dependency."""


@dep.command(examples=["nxf dep add 7k3q 2m9x"])
@_item
@click.argument("blocker")
def add(item: str, blocker: str) -> None:
    """Make ID wait until BLOCKER is closed."""
    _receipt("added a dependency to", workspace().board.add_dependency(item, blocker))


@dep.command(examples=["nxf dep remove 7k3q 2m9x"])
@_item
@click.argument("blocker")
def remove(item: str, blocker: str) -> None:
    """Stop ID from waiting for BLOCKER."""
    _receipt("removed a dependency from", workspace().board.remove_dependency(item, blocker))


@click.command("import", cls=Command, examples=["nxf import .beads/issues.jsonl"])
@click.argument("path", required=False)
@click.option("--from", "named", metavar="PATH", help="Another way to give PATH.")
@click.option("--dry-run", is_flag=True, help="Print the receipt, but write nothing.")
@allow_secret
def import_(path: str | None, named: str | None, **options: Any) -> None:
    """Add the issues of a beads export, with their dependencies. PATH is what `bd export` wrote."""
    sources = [source for source in (path, named) if source is not None]
    if len(sources) != 1:
        raise click.UsageError("give one export, as PATH or with --from")
    receipt = workspace().board.import_from(sources[0], **options)
    verb = "would import" if receipt.dry_run else "imported"
    lines = [f"{verb} {counted(len(receipt.ids), 'item')}"]
    for cause, ids in receipt.deferred.items():
        lines.append(f"  {len(ids)} deferred, as beads has them {cause}: {abridged(ids)}")
    lines += [f"  skipped {skip['id']}: {skip['reason']}" for skip in receipt.skipped]
    if receipt.dropped:
        lines.append(f"  fields that the board does not keep: {', '.join(receipt.dropped)}")
    emit(receipt, "\n".join(map(visible_line, lines)))
