"""nxs view."""

import webbrowser
from pathlib import Path

import click

from ..boundary import Command
from ..output import emit
from ..session import workspace


@click.command(cls=Command, examples=["nxs view", "nxs view --out memory.html --no-open"])
@click.option("--out", metavar="FILE", help="Where to write it. Default: your cache folder.")
@click.option("--personal", is_flag=True, help="Include your personal memories.")
@click.option("--no-open", is_flag=True, help="Only write the file.")
def view(out: str | None, personal: bool, no_open: bool) -> None:
    """Look at the memories, the board and the chat in your browser.

    The page is one file that needs no server and no network.
    """
    path = workspace().view(out, personal=personal)
    emit({"path": path}, f"wrote {path}")
    if not no_open:
        webbrowser.open(Path(path).as_uri())
