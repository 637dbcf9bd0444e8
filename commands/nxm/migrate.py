"""nxm migrate status, plan and apply."""

import re
import sys
from typing import Any

import click

from gitstore.base.text import counted
from gitstore.base.textfile import read_stream, read_text
from gitstore.base.visible import visible_line
from gitstore.importers.migration.plan import parse
from gitstore.memory.lines import guard_lines

from ..boundary import Group
from ..output import complain, emit, say, wants_json
from ..session import allow_secret, force, workspace

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def _duration(_ctx: click.Context, _param: click.Parameter, text: str) -> float:
    found = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smh]?)", text.lower())
    if not found or not float(found[1]):
        raise click.BadParameter(f"{text!r} is not a duration such as 90s, 30m or 1h")
    return float(found[1]) * _SECONDS[found[2]]


@click.group(
    cls=Group,
    examples=["nxm migrate plan --json > plan.json", "nxm migrate apply --plan plan.json"],
)
def migrate() -> None:
    """File unsorted memories, and move in the sections of CLAUDE.md and its like."""


@migrate.command(examples=["nxm migrate status"])
def status() -> None:
    """Count what is left to sort or to move."""
    found = workspace().memory.migration.status()
    lines = [counted(found.unsorted, "unsorted memory", "unsorted memories")]
    lines += [f"{counted(count, 'section')} in {name}" for name, count in found.files.items()]
    if found.applied:
        lines.append(f"last migrated by {found.applied['author']} at {found.applied['time']}")
    if found.unsorted or found.sections:
        lines.append(
            "Next: `nxm migrate plan`, or for one memory `nxm classify KEY --category SLUG`"
        )
    emit(found, "\n".join(map(visible_line, lines)))


@migrate.command(
    examples=["nxm migrate plan", "nxm migrate plan --json --with-judge codex > plan.json"]
)
@click.option(
    "--with-judge",
    "judge",
    metavar="[ASSISTANT]",
    is_flag=False,
    flag_value="claude",
    help="Let a model fill it in: claude (the default), codex, gemini or a command line.",
)
@click.option(
    "--judge-timeout",
    "timeout",
    metavar="TIME",
    default="30m",
    show_default=True,
    callback=_duration,
    help="When to stop the judge.",
)
@allow_secret
def plan(**options: Any) -> None:
    """List what would move. Writes nothing; --json prints the plan for `apply`."""
    if options["judge"] and sys.stderr.isatty():
        complain(f"asking {options['judge']}; this may take minutes")
    drawn = workspace().memory.migration.plan(**options)
    lines = []
    for entry in drawn.entries:
        introduction = entry.introduction or "(no introduction)"
        lines.append(f"{entry.id}  {entry.source}  {entry.key}  [{entry.category}]  {introduction}")
        lines += [f"   {line} (kept)" for line in guard_lines(drawn.kept.get(entry.id, {}))]
        lines += [f"   {line}" for line in guard_lines(entry.guards)]
    lines += [f"skipped {source}: {reason}" for source, reason in drawn.skipped]
    if drawn.entries:
        unfinished = sum(bool(entry.gaps) for entry in drawn.entries)
        lines += [
            f"{counted(len(drawn.entries), 'entry', 'entries')}, {unfinished} to fill in",
            "Next: save the plan with --json, check it, and run `nxm migrate apply --plan FILE`",
        ]
    else:
        lines.append("nothing to migrate")
    emit(drawn, "\n".join(map(visible_line, lines)))


@migrate.command(examples=["nxm migrate apply --plan plan.json --dry-run"])
@click.option("--plan", "path", metavar="FILE", required=True, help="The plan, or - for stdin.")
@click.option("--dry-run", is_flag=True, help="Check the plan and write nothing.")
@click.option(
    "--keep-sources/--remove-sources",
    default=True,
    help="Leave the sections in their files (the default), or take them out.",
)
@click.option("--again", is_flag=True, help="Apply it though the project was migrated before.")
@allow_secret
@force
def apply(path: str, **options: Any) -> None:
    """Carry out a plan in one commit. The files stay as they are, without --remove-sources."""
    source = "standard input" if path == "-" else path
    text = read_stream(sys.stdin.buffer, source) if path == "-" else read_text(path)
    announce = complain if wants_json() else say
    done = workspace().memory.migration.apply(parse(text, source), **options, announce=announce)
    migrated, removed = (
        ("would migrate", "would remove") if done.dry_run else ("migrated", "removed")
    )
    lines = [f"{migrated} {counted(done.migrated, 'memory', 'memories')}"]
    lines += [f"  {old} becomes {new}" for old, new in done.renamed.items()]
    lines += [f"{removed} {counted(n, 'section')} from {name}" for name, n in done.removed.items()]
    if done.migrated and not done.dry_run:
        lines.append("Next: `nxs sync`, and `nxs setup HOST` if your agent is not set up yet")
    emit(done, "\n".join(lines))
