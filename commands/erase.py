"""nxm erase and nxs erase."""

from typing import Any

import click

from gitstore import NxsError
from gitstore.workspace.erase.report import Erased

from .boundary import Command
from .output import agrees, can_ask, complain, emit, wants_json
from .session import personal, show_progress, timeout_option, together, workspace

_shared_options = together(
    click.option(
        "--everywhere",
        is_flag=True,
        help="Also what has been pushed: replace the log on the remote and in every clone.",
    ),
    click.option("--yes", is_flag=True, help="Do not ask first."),
    click.option("--force", is_flag=True, help="From an agent host: also if it is a rule."),
    click.option("--dry-run", is_flag=True, help="Only show what would go."),
    timeout_option,
)


@click.command(
    cls=Command,
    examples=["nxm erase db", "nxm erase db --op 3fa1c2 --dry-run", "nxm erase db --everywhere"],
)
@click.argument("key")
@click.option("--op", "ops", metavar="OP", multiple=True, help="Only this op of `nxm history`.")
@personal
@_shared_options
def erase_memory(key: str, ops: tuple[str, ...], **options: Any) -> None:
    """Take a memory's texts and introductions out of the log's history, for good."""
    _erase(key=key, ops=ops, **options)


@click.command(
    cls=Command,
    examples=["nxs erase --op 3fa1c2d0 77b0e1aa", "nxs erase --id ab12.7k3q --everywhere"],
)
@click.argument("more", metavar="[OP]...", nargs=-1)
@click.option("--op", "ops", metavar="OP", multiple=True, help="An op's id. More may follow.")
@click.option(
    "--id", "ids", metavar="ID", multiple=True, help="Every op of this board item or chat message."
)
@_shared_options
def erase(more: tuple[str, ...], ops: tuple[str, ...], **options: Any) -> None:
    """Take the values of any ops out of the log's history, for good."""
    if more and not ops:
        raise click.UsageError("put --op before ops, and --id before each item or message")
    _erase(ops=ops + more, **options)


def _erase(yes: bool, **options: Any) -> None:
    confirm = _show if yes else _ask
    result = workspace().erase(confirm=confirm, progress=show_progress, **options)
    emit(result, result.text)


def _show(plan: Erased) -> bool:
    if not wants_json():
        emit(plan, plan.what_goes)  # What stays is said afterwards.
    return True


def _ask(plan: Erased) -> bool:
    complain(plan.preview)
    if not can_ask():
        cause = "nothing was erased, since there is no terminal to ask on"
        raise NxsError("validation", cause, remedy="add --yes to erase this")
    if not agrees("Erase it?"):
        raise NxsError("validation", "nothing was erased")
    return True
