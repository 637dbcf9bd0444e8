"""nxm edit, classify, rename, reorder, forget and share."""

from typing import Any

import click

from gitstore.base.text import counted
from gitstore.memory.lines import guard_lines
from gitstore.memory.record import forgotten_as_json

from ..boundary import Command
from ..output import emit
from ..session import (
    allow_secret,
    force,
    personal,
    store,
    workspace,
)
from .remember import refuse_beyond_grant, register_options


@click.command(
    cls=Command,
    examples=["nxm classify paging --category architecture", 'nxm classify paging --refs ""'],
)
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@register_options
def classify(keys: tuple[str, ...], personal: bool, **options: Any) -> None:
    """File memories without touching their texts.

    An option that is left out leaves its register as it is.
    """
    refuse_beyond_grant(keys, options["force"], options["allow_secret"])
    memories = store(personal)
    filed = memories.classify_all(keys, **options)
    blocks = (
        f"classified {memory.label}\n"
        f"  category: {memory.category}\n"
        f"  scope:    {memory.scope}\n"
        f"  refs:     {', '.join(memory.refs) or 'none'}\n"
        f"  intro:    {memory.introduction or 'none'}"
        + "".join(f"\n  {line}" for line in guard_lines(memories.guards(memory.key)))
        for memory in filed
    )
    emit(filed if len(keys) > 1 else filed[0], "\n".join(blocks))


@click.command(cls=Command, examples=["nxm edit paging"])
@click.argument("key")
@allow_secret
@force
@personal
def edit(key: str, personal: bool, **options: Any) -> None:
    """Change a memory in git's editor.

    The first line is the introduction, and the text follows an empty line. An empty file changes
    nothing. An edit that is refused is kept, and opens again next time.
    """
    memories = store(personal)
    before = memories.recall_with_remarks(key).newest
    memory = memories.edit(key, **options)
    emit(memory, f"{memory.key} is unchanged" if memory == before else f"edited {memory.key}")


@click.command(cls=Command, examples=["nxm rename f-3fa1c2d4e5b60718 paging"])
@click.argument("old")
@click.argument("new")
@force
@personal
def rename(old: str, new: str, force: bool, personal: bool) -> None:
    """Give a memory another key. Its filing, its place and its history go with it."""
    memory = store(personal).rename(old, new, force=force)
    emit(memory, f"renamed {old} to {memory.key}")


@click.command(cls=Command, examples=["nxm reorder overview paging deploy"])
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@personal
def reorder(keys: tuple[str, ...], personal: bool) -> None:
    """Place memories first in their categories, in this order."""
    placed = store(personal).reorder(keys)
    lines = "".join(f"\n  {memory.ordinal}  {memory.key}" for memory in placed)
    emit(
        placed,
        f"reordered {counted(len(placed), 'memory', 'memories')}{lines}",
    )


@click.command(cls=Command, examples=["nxm forget paging"])
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@force
@personal
def forget(keys: tuple[str, ...], force: bool, personal: bool) -> None:
    """Withdraw memories. A text that has been pushed stays in the log; any other never leaves."""
    refuse_beyond_grant(keys, force)
    store(personal).forget(*keys, force=force)
    gone = [forgotten_as_json(key) for key in dict.fromkeys(keys)]
    emit(gone if len(keys) > 1 else gone[0], "\n".join(f"forgot {each['key']}" for each in gone))


@click.command(cls=Command, examples=["nxm share paging"])
@click.argument("key")
@allow_secret
@force
def share(key: str, **options: Any) -> None:
    """Hand one of your personal memories to the team."""
    memory = workspace().personal.share(key, **options)
    emit(memory, f"shared {memory.key}")
