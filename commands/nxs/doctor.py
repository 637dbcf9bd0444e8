"""nxs doctor."""

import click

from ..boundary import Command
from ..output import emit
from ..session import workspace


@click.command(cls=Command, examples=["nxs doctor", "nxs doctor --repair"])
@click.option("--repair", is_flag=True, help="Join whatever survives, and say what was done.")
def doctor(repair: bool) -> int:
    """Check this clone's store and set-up; exit 1 on damage."""
    found = workspace().doctor(repair=repair)
    lines = [f"repair   {step}" for step in found.repaired]
    lines += [f"{f.level:8} {f.check}: {f.detail}" for f in found.findings]
    # The other two findings name their own remedy: what they concern is the user's to change.
    if not repair and any(
        f.level == "damage" and f.check not in ("config", "refspecs") for f in found.findings
    ):
        lines.append("\nRun `nxs doctor --repair`.")
    emit(found, "\n".join(lines))
    return 0 if found.ok else 1
