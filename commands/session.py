"""What a command starts from: the workspace, and text given as an argument, a file or stdin."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gitstore import NxsError, Workspace
from gitstore.base.textfile import read_stream, read_text

from . import output

if TYPE_CHECKING:
    from gitstore.workspace.memories import Memories
    from gitstore.workspace.personal import PersonalMemories

F = TypeVar("F", bound=Callable[..., Any])

allow_secret = click.option(
    "--allow-secret", is_flag=True, help="Store text that looks like a credential."
)
force = click.option(
    "--force", is_flag=True, help="As an agent, also change or remove a rule or a guard."
)
personal = click.option("--personal", is_flag=True, help="Your own memories, not the team's.")
from_file = click.option("--file", "file", metavar="PATH", help="Read the text from a file.")
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Give up on a transfer that stands still for so long. Default 30; 0 waits for ever.",
)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator. The help lists them in this order."""

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def workspace() -> Workspace:
    """The workspace around the current folder. Each distinct warning is printed once."""
    said = set()

    def warn(text: str) -> None:
        if text not in said:
            said.add(text)
            output.warn(text)

    return click.get_current_context().with_resource(Workspace.open(warn=warn))


def store(personal: bool) -> "Memories | PersonalMemories":
    """The team's memories, or the user's own."""
    return workspace().personal if personal else workspace().memory


def given_text(argument: str | None, file: str | None, limit: int) -> str:
    """An argument exactly; a file or stdin without BOM, CRLF and final newlines."""
    if (argument is None) == (file is None):
        raise NxsError(
            "validation", "give the text once: as an argument, as '-' for stdin, or with --file"
        )
    if "-" in (argument, file):
        text = read_stream(sys.stdin.buffer, "standard input", limit).replace("\r\n", "\n")
    elif file is None:
        return argument or ""
    else:
        text = read_text(file, limit)
    return text.rstrip("\n")


def show_progress(line: str) -> None:
    """One line that each call overwrites. A prompt of git's or ssh's follows it."""
    if sys.stderr and sys.stderr.isatty():
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        shown = "".join(filter(str.isprintable, line))[: width - 1]
        click.echo(f"\r{' ' * (width - 1)}\r{shown}", err=True, nl=False)
