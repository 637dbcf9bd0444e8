"""nxs setup."""

import click

from gitstore.githooks.installer import record_program
from gitstore.hosts.setup import api as hosts
from gitstore.hosts.setup.catalog import HOSTS
from gitstore.memory.document.fallback_index import keep_first_keys

from ..boundary import Command
from ..mcp.command import INSTALL, has_sdk
from ..output import emit, warn
from ..session import workspace

_WORDS = {"custom": "yours, left as it is", "shared": "kept, since a hook still uses it"}


@click.command(
    cls=Command,
    examples=["nxs setup claude", "nxs setup cursor --mcp", "nxs setup codex --remove"],
)
@click.argument("host", type=click.Choice([*HOSTS], False))
@click.option("--mcp", is_flag=True, help="Also register the MCP server.")
@click.option("--start-only", is_flag=True, help="Only the session-start hook.")
@click.option("--pull", is_flag=True, help="Fetch the team's memory when a session starts.")
@click.option("--check", is_flag=True, help="Change nothing; exit 1 unless all is in place.")
@click.option("--remove", is_flag=True, help="Take out all that set-up put in for this host.")
def setup(host: str, check: bool, remove: bool, **wanted: bool) -> int:
    """Make an agent host deliver the project's memory unasked.

    The agent gets the index when it starts, and what bears on each task and file as it works.
    Writes only in the project, and keeps whatever else the files hold.
    """
    if check and remove:
        raise click.UsageError("give --check or --remove, not both")
    ws = workspace()
    log = ws.log
    if not remove and (warning := hosts.budget_warning(host, ws.config.prime_budget)):
        warn(warning)
    if remove:
        report = hosts.remove(log.repo, host)
        closing = "" if report.steps else f"{host} is not set up here"
    elif check:
        report = hosts.check(log.repo, host, **wanted)
        flags = "".join(f" --{name.replace('_', '-')}" for name in wanted if wanted[name])
        closing = "" if report.ok else f"run `nxs setup {host}{flags}`"
    else:
        has_store = log.tip() is not None
        report = hosts.install(log.repo, host, **wanted)
        record_program(log.repo)
        if has_store:
            keep_first_keys(log)
        closing = f"Next: commit these files; {HOSTS[host].advice}" if report.changed else ""
        if granted := hosts.granted(host, report):
            closing = f"The agent may now run {granted} without asking.\n{closing}"
        if not has_store:
            warn(log.absent().msg)
        if wanted["mcp"] and not has_sdk():
            warn(f"the MCP server cannot start without its SDK; {INSTALL}")
    lines = [f"{path}: {what} {_WORDS.get(status, status)}" for path, what, status in report.steps]
    emit(report, "\n".join(filter(None, [*lines, closing])))
    return 0 if report.ok else 1
