"""nxs init and nxm init."""

import os
import shlex
import sys
from typing import Any

import click

from gitstore.base.text import counted
from gitstore.guidance import NextStep, imports, next_steps

from ..boundary import Command, run
from ..output import agrees, can_ask, emit, wants_json
from ..programs import program
from ..session import show_progress, timeout_option, workspace


@click.command(
    cls=Command, examples=["nxs init", "nxs init --review", "nxs init --sync-ref branch"]
)
@click.option(
    "--sync-ref", metavar="FORM", help="nxs, or branch for a host that takes only branches."
)
@click.option("--pull-requests", is_flag=True, help="Keep the document out of feature branches.")
@click.option("--review", is_flag=True, help="That, and agents read only what a merge approved.")
@click.option("--quiet", "-q", is_flag=True, help="Print only warnings and errors.")
@timeout_option
def init(quiet: bool, **options: Any) -> None:
    """Create the store, or fetch the team's into this clone.

    It ends with what is left to do, and on a terminal offers to do it. Running it again is
    harmless.
    """
    ws = workspace()
    report = ws.init(**options, progress=None if quiet else show_progress)
    if quiet or wants_json():
        emit(report, "")
        return
    memories = counted(report.memories, "memory", "memories")
    done = {
        "created": "created the store",
        "joined": f"joined the store on {report.remote}: {memories}",
        "existing": f"the store is already set up: {memories}",
    }[report.store]
    found, steps = imports(report), next_steps(ws, report)
    parts = [done, *(f"{text}." for text in report.advice)]
    parts += [*_listed("Found, and ready to bring in", found), *_listed("Next", steps)]
    emit(report, "\n\n".join(parts))
    if can_ask() and sys.stdout.isatty() and not os.environ.get("CI") and not ws.log.host():
        _offer([step.command for step in (*found, *steps) if step.is_ready])


def _listed(title: str, steps: list[NextStep]) -> list[str]:
    lines = [f"  {step.command}  # {step.why}" for step in steps]
    return ["\n".join([f"{title}:", *lines])] if lines else []


def _offer(commands: list[str]) -> None:
    """A step that fails says why, and the others are still offered."""
    for command in commands:
        if agrees(f"\nRun `{command}` now?"):
            name, *args = shlex.split(command)
            run(program(name), args)
