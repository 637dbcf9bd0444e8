"""nxs sync and nxs status."""

import click

from gitstore.base.text import counted

from ..boundary import Command
from ..output import emit
from ..session import show_progress, timeout_option, workspace


@click.command(cls=Command, examples=["nxs sync", "nxs sync upstream --pull"])
@click.argument("remote", required=False)
@click.option("--pull", is_flag=True, help="Fetch and join, but push nothing.")
@click.option("--push", is_flag=True, help="As without it: a push always joins first.")
@click.option(
    "--allow-unrelated", is_flag=True, help="Mix with another project's memory. It is for good."
)
@click.option(
    "--redo", is_flag=True, help="First rebuild the unpushed commits under your git identity."
)
@timeout_option
def sync(
    remote: str | None,
    pull: bool,
    push: bool,
    allow_unrelated: bool,
    redo: bool,
    timeout: float | None,
) -> None:
    """Exchange changes with a git remote: fetch, join, push."""
    if pull and push:
        raise click.UsageError("give --pull or --push, or neither for both")
    report = workspace().sync(
        remote,
        push=not pull,
        allow_unrelated=allow_unrelated,
        redo=redo,
        timeout=timeout,
        progress=show_progress,
    )
    received = counted(report.received, "op")
    done = f"synced with {report.remote}: received {received}, sent {report.sent}"
    emit(report, "\n".join([done, *report.news, *report.notices]))


@click.command(cls=Command, examples=["nxs status --json"])
def status() -> None:
    """Show where this clone stands, without the network."""
    found = workspace().status()
    emit(found, found.text)
