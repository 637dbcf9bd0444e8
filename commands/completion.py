"""The completion command of every program."""

import os

import click
from click.shell_completion import get_completion_class

from gitstore import NxsError

from .boundary import Command
from .output import emit

SHELLS = ("bash", "zsh", "fish")


@click.command(
    cls=Command,
    examples=[
        'eval "$(nxm completion bash)"',
        "nxm completion fish > ~/.config/fish/completions/nxm.fish",
    ],
)
@click.argument("shell", type=click.Choice(SHELLS), required=False)
def completion(shell: str | None) -> None:
    """Print this program's tab completion for a shell. Default: $SHELL."""
    shell = shell or os.path.basename(os.environ.get("SHELL", "")).removesuffix(".exe")
    dialect = get_completion_class(shell)
    if dialect is None:
        raise NxsError(
            "validation", f"$SHELL is none of {', '.join(SHELLS)}", remedy="name one of them"
        )
    program = click.get_current_context().find_root().command
    name = program.name or ""
    script = dialect(program, {}, name, f"_{name.upper()}_COMPLETE").source()
    emit({"shell": shell, "script": script}, script.rstrip("\n"))
