"""nxs hooks."""

import os
import stat
import sys

import click

from gitstore import NxsError, Workspace
from gitstore.base.errors import as_refusal
from gitstore.base.text import counted
from gitstore.githooks import committing, merging, pushing
from gitstore.githooks.guard import Stopped
from gitstore.githooks.installer import HooksStatus
from gitstore.githooks.sites import AFTER_A_PULL, HOOKS
from gitstore.hosts.known import in_cloud
from gitstore.workspace.sync import fetch_only, summed_up

from ..boundary import Group
from ..output import complain, emit, warn
from ..session import workspace

# The scripts let git go on after any other failure, such as a crash.
_BLOCK = 3
# Git waits for its hooks, so they do not wait long for another nxs process.
_LOCK_SECONDS = 3.0
_PULL_SECONDS = 10.0


@click.group(cls=Group, examples=["nxs hooks install --sync", "nxs hooks status"])
def hooks() -> None:
    """Let git commit, pull and push keep memory and the document current."""


@hooks.command(examples=["nxs hooks install --sync", "nxs hooks install --check"])
@click.option("--check", is_flag=True, help="Block a commit on drift instead of mending it.")
@click.option("--sync", is_flag=True, help="Sync whenever you push.")
def install(check: bool, sync: bool) -> int:
    """Install the hooks, the merge driver and the refspecs in this clone.

    Hooks that are already there keep running. Exits 1, with the lines to add by hand, if git
    will run none of them, or with --sync not the one for a push.
    """
    installer = workspace().hooks
    before = installer.status()
    found = installer.install(check=check, sync=sync)
    _show(found)
    for flag, was, now in (("--check", before.check, check), ("--sync", before.sync, sync)):
        if was and not now:
            warn(f"{flag} was on and is now off; give it again to keep it")
    if found.shortfall:
        complain(f"error: {found.shortfall}; do what is shown, and see `nxs hooks status`")
    return 1 if found.shortfall else 0


@hooks.command(examples=["nxs hooks uninstall"])
def uninstall() -> None:
    """Put back what was there before the install. The store stays."""
    emit(
        workspace().hooks.uninstall(),
        "removed the hooks, the merge driver and the refspecs",
    )


@hooks.command(examples=["nxs hooks status"])
def status() -> None:
    """Show which of the hooks git would really run."""
    _show(workspace().hooks.status())


@hooks.command(examples=["nxs hooks run pre-commit --check", "nxs hooks run pre-push origin"])
@click.argument("name", type=click.Choice([*HOOKS, "merge-driver"]))
@click.argument("arguments", nargs=-1)
@click.option("--check", is_flag=True, help="Only check, and exit 3 if git must stop.")
def run(name: str, arguments: tuple[str, ...], check: bool) -> int:
    """Run one hook's step, with git's arguments. The installed scripts call this."""
    if name == "merge-driver":
        if len(arguments) != 3:
            raise click.UsageError("merge-driver takes three files: base, ours and theirs")
        ws = workspace()
        merging.merge_document(ws.log, ws.memory.document, *arguments)
        objection = None
    else:
        try:
            objection = _step(workspace(), name, arguments, check)
        except Stopped as error:
            objection = error.msg
        except (NxsError, OSError) as error:
            warn(f"nxs skipped its {name} step: {as_refusal(error).msg}")
            objection = None
    if objection:
        complain(objection)
    emit({"hook": name, "blocked": bool(objection)}, "")
    return _BLOCK if objection else 0


def _step(ws: Workspace, name: str, arguments: tuple[str, ...], check: bool) -> str | None:
    ws.log.lock_timeout = _LOCK_SECONDS
    if name == "pre-commit":
        return committing.pre_commit(ws.log, ws.memory.document, check)
    if name == "post-commit":
        committing.post_commit(ws.log)
        return None
    if name in AFTER_A_PULL:
        fetch_only(ws.log, _PULL_SECONDS)
        return None
    check = check or in_cloud()  # There the log cannot be pushed, and change files carry it.
    remote = next(iter(arguments), None)
    report = pushing.pre_push(ws.log, remote, _pushed_refs(), ws.config.sync_ref == "branch", check)
    if report and (report.sent or report.received or report.overruled):
        synced = summed_up(ws.log, report)
        moved = f"nxs: sent {counted(report.sent, 'op')}, received {report.received}"
        complain("\n".join([moved, *synced.news]))
        for line in synced.notices:
            warn(line.strip())
    return None


def _pushed_refs() -> str | None:
    """Git pipes them in. A terminal, or the null device of a hook manager, has none to give."""
    if stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode):
        return None
    return sys.stdin.buffer.read().decode(errors="replace")


def _show(found: HooksStatus) -> None:
    rows = [
        (hook.name, hook.active, f"  {hook.path}" if hook.active else "") for hook in found.hooks
    ]
    rows += [("merge driver", found.merge_driver, ""), ("fetch refspec", found.refspec, "")]
    lines = [f"{name:14} {'active' if active else 'off'}{path}" for name, active, path in rows]
    if found.check:
        lines.append("pre-commit only checks")
    remarks = dict.fromkeys([*(hook.advice for hook in found.hooks), *found.caveats])
    lines += [f"\n{remark}" for remark in remarks if remark]
    emit(found, "\n".join(lines))
