"""nxm export and nxm import."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from gitstore.base.jsonform import json_line
from gitstore.base.text import abridged, counted

from ..boundary import Command
from ..output import complain, emit, say, wants_json
from ..session import allow_secret, force, personal, workspace

if TYPE_CHECKING:
    from gitstore.importers.adopt import ImportReport

_MOST_KEYS = 20
_PRIVATE = (
    "note: what comes from Claude Code's own folder, or from a file that git ignores, is yours "
    "alone; `nxm share KEY` hands one to the team, and --team imports them for it"
)


@click.command(cls=Command, examples=["nxm export > memories.jsonl"])
def export() -> None:
    """Print every memory as a line of JSON, in reading order.

    With --json they are one array. `nxm import` reads either.
    """
    records = workspace().memory.export()
    if wants_json():
        emit(records, "")
    else:
        for start in range(0, len(records), 1000):
            say("\n".join(map(json_line, records[start : start + 1000])))


@click.command(
    "import",
    cls=Command,
    examples=[
        "nxm import",
        "nxm import .cursor/rules --dry-run",
        "nxm export | nxm -C ../other import -",
    ],
)
@click.argument("path", required=False)
@click.option("--from", "named", metavar="PATH", help="Another way to give PATH.")
@click.option("--dry-run", is_flag=True, help="Print the receipt and write nothing.")
@click.option("--overwrite", is_flag=True, help="Take the source's version where the two differ.")
@click.option("--team", is_flag=True, help="For the team, even from a private folder or file.")
@allow_secret
@force
@personal
def import_(
    path: str | None, named: str | None, team: bool, personal: bool, **options: Any
) -> None:
    """Bring in memories from another tool's notes or rules, an export or NEXUS_MEMORY.md.

    PATH is a file, a folder or - for stdin; without it, Claude Code's folder for this project.
    Its kind is detected. Running it again changes nothing, and undoes no edit made here.
    Claude Code's own folder, and files that git ignores, become personal memories.
    """
    if team and personal:
        raise click.UsageError("give --team or --personal, not both")
    if path is not None and named is not None:
        raise click.UsageError("give one source, as PATH or with --from")
    source = named if path is None else path
    given = sys.stdin.buffer if source == "-" else source
    options["progress"] = _show_progress if sys.stderr.isatty() else None
    if personal:
        report = workspace().personal.import_from(given, **options)
    else:
        report = workspace().memory.import_from(given, team=team, **options)
    emit(report, _receipt(report))
    if report.personal and not personal:
        complain(_PRIVATE)


def _show_progress(done: int, total: int) -> None:
    if total >= 1000:
        click.echo(f"\rpreparing {done} of {total}", err=True, nl=False)
        if done == total:
            complain(", writing the commit")


def _receipt(report: ImportReport) -> str:
    verb = "would import" if report.dry_run else "imported"
    count = counted(len(report.keys), "memory", "memories")
    lines = [f"{verb} {count} from {report.source} ({report.kind})"]
    own = {*report.personal}
    lines += [
        f"  {key} [personal]" if key in own else f"  {key}" for key in report.keys[:_MOST_KEYS]
    ]
    if len(report.keys) > _MOST_KEYS:
        lines.append(f"  and {len(report.keys) - _MOST_KEYS} more, which --json lists")
    if report.unchanged:
        lines.append(f"{report.unchanged} already in the store")
    for label, remarks in (("skipped", report.skipped), ("note on", report.notes)):
        for source, key, reason in remarks:
            lines.append(f"{label} {source}{f' ({key})' if key else ''}: {reason}")
    if gaps := report.unintroduced:
        named = abridged(gaps, _MOST_KEYS)
        lines.append(
            f"{len(gaps)} without an introduction ({named}); "
            "add one with `nxm classify KEY --introduction 'LINE'`"
        )
    return "\n".join(lines)
