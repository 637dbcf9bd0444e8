"""nxm remember, and what other writes share with it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from gitstore.memory import GUARDS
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


def register_options(command: Callable[..., None]) -> Callable[..., None]:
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


def refuse_beyond_grant(
    keys: Iterable[str | None], force: bool, allow_secret: bool = False, file: str | None = None
) -> None:
    """For a verb that Codex runs outside its sandbox, if the line starts with `nxm VERB`."""
    verb = click.get_current_context().info_name
    if not (force or allow_secret or file) or sys.argv[1:2] != [verb]:
        return
    from gitstore.hosts import grants, known

    if "codex" in known.surrounding():
        ws = workspace()
        lifts = force and any(ws.memory.guards(key).keys() & GUARDS for key in keys if key)
        grants.refuse_beyond_codexs(ws.log.repo, file, allow_secret, lifts)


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
@register_options
def remember(text: str | None, file: str | None, personal: bool, **options: Any) -> None:
    """Write a fact, or correct the one under its key.

    --introduction is required: it is all that a session start shows. Put TEXT in single quotes, so
    that the shell leaves `code` and $NAMES alone. If it holds one, give - for stdin, or --file.
    """
    body = given_text(text, file, MAX_BODY)
    key = options["key"] or (auto_key(check_body(body)) if options["force"] else None)
    outdated = dict.fromkeys(options["supersedes"])
    refuse_beyond_grant([key, *outdated], options["force"], options["allow_secret"], file)
    memory = store(personal).remember(body, **options)
    instead = f" in place of {', '.join(outdated)}" if outdated else ""
    emit(memory, f"remembered {memory.label}{instead}")
