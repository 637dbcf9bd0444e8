"""nxs init and nxm init."""

import os
import shlex
import sys
from typing import Any

import click

from gitstore.base.text import counted
from gitstore.guidance import NextStep, imports, next_steps
from gitstore.workspace.init import InitReport

from ..boundary import Command, run
from ..output import agrees, can_ask, emit, wants_json
from ..programs import program
from ..session import show_progress, timeout_option, together, workspace

init_options = together(
    click.option(
        "--sync-ref", metavar="FORM", help="nxs, or branch for a host that takes only branches."
    ),
    click.option(
        "--pull-requests/--no-pull-requests",
        default=None,
        help="Let writes leave the document alone. Default: if the history shows merged ones.",
    ),
    click.option("--review", is_flag=True, help="Agents read only what a merge has approved."),
    click.option("--quiet", "-q", is_flag=True, help="Print only warnings and errors."),
    timeout_option,
)


@click.command(
    cls=Command, examples=["nxs init", "nxs init --review", "nxs init --sync-ref branch"]
)
@init_options
def init(quiet: bool, **options: Any) -> None:
    """Create the store, or fetch the team's into this clone.

    `nxs setup` does this and the rest. Alone, it ends with what is left to do, and on a terminal
    offers to do it. Running it again is harmless.
    """
    ws = workspace()
    report = ws.init(**options, progress=None if quiet else show_progress)
    if quiet or wants_json():
        emit(report, "")
        return
    found, steps = imports(report), next_steps(ws, report)
    parts = [outcome(report), *(f"{text}." for text in report.advice)]
    parts += [*listed("Found, and ready to bring in", found), *listed("Next", steps)]
    emit(report, "\n\n".join(parts))
    if can_ask() and sys.stdout.isatty() and not os.environ.get("CI") and not ws.log.host():
        _offer([step.command for step in (*found, *steps) if step.is_ready])


def outcome(report: InitReport) -> str:
    memories = counted(report.memories, "memory", "memories")
    return {
        "created": "created the store",
        "joined": f"joined the store on {report.remote}: {memories}",
        "existing": f"the store is already set up: {memories}",
    }[report.store]


def listed(title: str, steps: list[NextStep]) -> list[str]:
    lines = [f"  {step.command}  # {step.why}" for step in steps]
    return ["\n".join([f"{title}:", *lines])] if lines else []


def _offer(commands: list[str]) -> None:
    """A step that fails says why, and the others are still offered."""
    for command in commands:
        if agrees(f"\nRun `{command}` now?"):
            name, *args = shlex.split(command)
            run(program(name), args)
