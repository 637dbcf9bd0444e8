"""nxm stale and confirm."""

import click

from ..boundary import Command
from ..output import emit, warn
from ..session import personal, store, workspace

_SHALLOW = "    this clone's history is too shallow to tell more; run `git fetch --unshallow`"


@click.command(cls=Command, examples=["nxm stale", "nxm stale --check --base origin/main"])
@click.option("--check", is_flag=True, help="Exit 1 if there are any.")
@click.option("--base", metavar="REF", help="Only paths that this branch changes against REF.")
def stale(check: bool, base: str | None) -> int:
    """List memories whose code has changed since they were written.

    Tie a memory to code with --about on `nxm remember` or `nxm classify`.
    """
    found, awaited = workspace().memory.ties(base=base)
    for tie in awaited:
        warn(f"{tie.key}: {tie.reason}")
    lines = []
    for memory in found:
        for path in memory.paths:
            renamed = f" (now {path.now})" if path.now not in (None, path.path) else ""
            lines.append(f"{memory.key}: {path.path}{renamed} has {path.state}")
            blamed = [
                f"    {commit['commit'][:10]}  {commit['subject']}" for commit in path.commits
            ]
            if path.shallow:
                blamed.append(_SHALLOW)
            lines += blamed or ["    in no commit of this branch"]
    last = "\nCorrect each, then run `nxm confirm KEY`." if found else "nothing is stale"
    emit(found, "\n".join([*lines, last]))
    return 1 if check and found else 0


@click.command(cls=Command, examples=["nxm confirm paging"])
@click.argument("key")
@personal
def confirm(key: str, personal: bool) -> None:
    """Say that a memory still holds for the code as it is now."""
    memory = store(personal).confirm(key)
    emit(memory, f"confirmed {memory.key}")
