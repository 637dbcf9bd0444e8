"""nxm context."""

import click

from gitstore.memory.retrieval.matching import BUDGET
from gitstore.memory.retrieval.work import MAX_TASK

from ..boundary import Command
from ..output import complain, emit, wants_json
from ..session import given_text, workspace


@click.command(
    cls=Command,
    examples=[
        'nxm context "the export times out on large accounts"',
        "nxm context --path src/export.py --path tests/",
        "pytest 2>&1 | nxm context -",
    ],
)
@click.argument("task", required=False)
@click.option(
    "--path", "paths", metavar="PATH", multiple=True, help="A file or folder; repeatable."
)
@click.option("--item", metavar="ID", help="The board item that is being worked on.")
@click.option("--budget", type=int, metavar="BYTES", help=f"The most to print. Default: {BUDGET}.")
def context(task: str | None, paths: tuple[str, ...], item: str | None, budget: int | None) -> None:
    """Print what bears on a piece of work, best first.

    TASK is any text, such as a sentence or a stack trace, or - for stdin.
    """
    text = None if task is None else given_text(task, None, MAX_TASK)
    found = workspace().memory.context(text, paths=paths, item=item, budget=budget)
    emit(found, found.text.removesuffix("\n"))
    if not found.text and not wants_json():
        complain("no memory bears on that")
