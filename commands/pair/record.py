"""The verbs that read, review and keep a pair's record."""

import click

from gitstore.pair import mux, overview
from gitstore.pair.record import reports, scratch

from .. import output
from .verb import emit, open_channel, open_store, show, verb


@verb("report", "export", "export 002", "export 002-s1")
@click.argument("store")
@click.argument("number", required=False, metavar="[NNN]")
def report_command(store: str, number: str | None) -> int:
    """Print the path of the newest report."""
    outcome = reports.newest(open_store(store), number)
    return show(outcome, str(outcome.fields["report"]))


@verb("scratch", "export 002-review --at 4f2a91c", "export 002-review --remove")
@click.argument("store")
@click.argument("name", metavar="ID")
@click.option("--at", metavar="SHA", help="[default: HEAD with the uncommitted changes]")
@click.option("--remove", is_flag=True, help="Remove it.")
def scratch_command(store: str, name: str, at: str | None, remove: bool) -> int:
    """Make a throwaway work tree, run the pair's set-up in it, and print its path."""
    if remove and at is not None:
        raise click.UsageError("give either --at or --remove")
    if remove:
        return show(scratch.remove(open_store(store), name))
    outcome = scratch.prepare(open_store(store), name, at)
    return show(outcome, str(outcome.fields["scratch"]))


@verb("status", "export")
@click.argument("store")
def status_command(store: str) -> None:
    """Show where the pair stands. Also writes status.md."""
    emit(*overview.status(open_channel(store)))


@verb("list", "")
def list_command() -> None:
    """Show your pairs, in every repository."""
    emit(*overview.listing(mux.detect(), output.warn))


@verb("log", 'export review accept "meets the brief" "pytest: 41 passed" merged')
@click.argument("store")
@click.argument("row", nargs=5, metavar="PHASE DECISION WHY EVIDENCE RESULT")
def log_command(store: str, row: tuple[str, str, str, str, str]) -> int:
    """Add a row to decisions.tsv."""
    return show(overview.log(open_store(store), *row))


@verb("metrics", "export")
@click.argument("store")
def metrics_command(store: str) -> int:
    """Show where the time went."""
    return show(overview.metrics(open_store(store)))
