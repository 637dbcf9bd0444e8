"""The verb that checks a report and takes the verdict on it."""

from collections.abc import Sequence

import click

from gitstore.base.visible import visible_line
from gitstore.pair.record import reviews, verdicts

from .. import output
from .verb import open_store, seconds, show, verb


def _ask(commands: Sequence[str]) -> bool:
    output.complain("This brief was restored from the log. Its Verify commands are:")
    for command in commands:
        output.complain(f"  {visible_line(command)}")
    return output.can_ask() and output.agrees("Run them?")


@verb(
    "review",
    "export 002",
    "export 002 --verdict accept",
    'export 002 --verdict accept --despite "test_upload needs the network"',
)
@click.argument("store")
@click.argument("unit", metavar="NNN")
@click.option(
    "--verdict",
    type=click.Choice(["accept", "revise", "reject", "agreed"]),
    help="Run nothing, and record this verdict. Accept needs checks that passed and remembers the "
    "review's facts; a later revise or reject takes them back.",
)
@click.option("--despite", metavar="REASON", help="Accept though the checks did not pass.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 10**10),
    metavar="MS",
    help="The limit for all commands together.  [default: nine minutes]",
)
@click.option("--yes", is_flag=True, help="Run the commands of a restored brief without asking.")
def review_command(
    store: str, unit: str, verdict: str | None, despite: str | None, timeout: int | None, yes: bool
) -> int:
    """Run a brief's Verify commands at its report's head, and draft the review.

    Exits 7 unless they all passed.
    """
    if verdict or despite is not None:
        return show(verdicts.give(open_store(store), unit, verdict or "", despite))
    consent = (lambda commands: True) if yes else _ask
    return show(reviews.review(open_store(store), unit, consent, seconds(timeout)))
