"""nxs prime, and its parts: nxm prime, nxf prime and nxc prime."""

import click

from gitstore.workspace.prime import part_of

from .boundary import Command
from .output import emit
from .session import workspace

_budget = click.option(
    "--budget", type=int, metavar="BYTES", help="The most to print. Default: prime.budget, or 9216."
)


@click.command(cls=Command, examples=["nxs prime", "nxs prime --budget 4000"])
@_budget
def prime(budget: int | None) -> None:
    """Print what an agent should know when it starts."""
    primed = workspace().prime(budget=budget)
    emit(primed, primed.text.removesuffix("\n"))


@click.command("prime", cls=Command, examples=["nxm prime"])
@_budget
def prime_memory(budget: int | None) -> None:
    """Print the memory part of `nxs prime`."""
    primed = workspace().prime(budget=budget, memory_only=True)
    emit(primed, primed.text.removesuffix("\n"))


@click.command("prime", cls=Command, examples=["nxf prime"])
@_budget
def prime_board(budget: int | None) -> None:
    """Print the board part of `nxs prime`."""
    _print_part("board", budget)


@click.command("prime", cls=Command, examples=["nxc prime"])
@_budget
def prime_chat(budget: int | None) -> None:
    """Print the chat part of `nxs prime`."""
    _print_part("chat", budget)


def _print_part(name: str, budget: int | None) -> None:
    ws = workspace()
    part = part_of(ws.log, name, ws.config.prime_budget if budget is None else budget)
    emit(part, part.text.removesuffix("\n"))
