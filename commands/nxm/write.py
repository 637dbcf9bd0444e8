"""nxm remember, edit, classify, rename, reorder, forget and share."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from gitstore.base.text import counted
from gitstore.hosts import grants, known
from gitstore.memory import GUARDS
from gitstore.memory.lines import guard_lines
from gitstore.memory.record import forgotten_as_json
from gitstore.memory.registers import FLAGS, MAX_BODY, OPTIONS, auto_key, check_body

from ..boundary import Command
from ..output import emit
from ..session import (
    allow_secret,
    force,
    from_file,
    given_text,
    personal,
    store,
    workspace,
)


def _register_options(command: Callable[..., None]) -> Callable[..., None]:
    command = personal(force(allow_secret(command)))
    for name, option in reversed(OPTIONS.items()):
        flag = FLAGS[name]
        command = click.option(
            f"{flag}/--no-{flag[2:]}" if option.is_switch else flag,
            metavar=option.metavar or None,
            help=option.help,
            multiple=option.repeatable,
            default=None,
            callback=lambda _ctx, _param, given: None if given == () else given,
        )(command)
    return command


@click.command(
    cls=Command,
    examples=[
        "nxm remember 'Exports page at 500 rows.' --key paging --introduction '500 rows a page'",
        "nxm remember --file notes.md --key deploy --introduction 'deploys go out from main'",
        "nxm remember 'Use pnpm.' --introduction 'pnpm, not npm' --forbid-command npm",
    ],
)
@click.argument("text", required=False)
@click.option("--key", help="Its address. Default: a hash of the text.")
@click.option(
    "--supersedes", metavar="KEY", multiple=True, help="A memory to forget for it; repeatable."
)
@from_file
@_register_options
def remember(text: str | None, file: str | None, personal: bool, **options: Any) -> None:
    """Write a fact, or correct the one under its key.

    --introduction is required: it is all that a session start shows. Put TEXT in single quotes, so
    that the shell leaves `code` and $NAMES alone. If it holds one, give - for stdin, or --file.
    """
    body = given_text(text, file, MAX_BODY)
    key = options["key"] or (auto_key(check_body(body)) if options["force"] else None)
    outdated = dict.fromkeys(options["supersedes"])
    _refuse_beyond_grant([key, *outdated], options["force"], options["allow_secret"], file)
    memory = store(personal).remember(body, **options)
    instead = f" in place of {', '.join(outdated)}" if outdated else ""
    emit(memory, f"remembered {memory.label}{instead}")


@click.command(
    cls=Command,
    examples=["nxm classify paging --category architecture", 'nxm classify paging --refs ""'],
)
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@_register_options
def classify(keys: tuple[str, ...], personal: bool, **options: Any) -> None:
    """File memories without touching their texts.

    An option that is left out leaves its register as it is.
    """
    _refuse_beyond_grant(keys, options["force"], options["allow_secret"])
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
    _refuse_beyond_grant(keys, force)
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


def _refuse_beyond_grant(
    keys: Iterable[str | None], force: bool, allow_secret: bool = False, file: str | None = None
) -> None:
    """For a verb that Codex runs outside its sandbox, if the line starts with `nxm VERB`."""
    verb = click.get_current_context().info_name
    if not (force or allow_secret or file) or sys.argv[1:2] != [verb]:
        return
    if "codex" in known.surrounding():
        ws = workspace()
        lifts = force and any(ws.memory.guards(key).keys() & GUARDS for key in keys if key)
        grants.refuse_beyond_codexs(ws.log.repo, file, allow_secret, lifts)
