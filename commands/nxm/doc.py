"""nxm doc and review."""

import textwrap

import click

from gitstore.base.text import counted
from gitstore.base.visible import visible_line
from gitstore.memory.document import NAME
from gitstore.memory.review.branch import RECORDS
from gitstore.memory.review.waiting import password_warnings
from gitstore.memory.snapshot import Scope

from ..boundary import Command
from ..output import emit, warn
from ..session import show_progress, workspace


@click.command(
    cls=Command, examples=["nxm doc --check --allow-behind", "nxm doc --write", "nxm doc --publish"]
)
@click.option("--check", is_flag=True, help="Compare the file with the store; exit 1 on drift.")
@click.option("--staged", is_flag=True, help="With --check: look at the copy in git's index.")
@click.option("--allow-behind", is_flag=True, help="With --check: pass an older projection.")
@click.option("--write", is_flag=True, help="Write the file, whatever it holds.")
@click.option("--publish", is_flag=True, help="Sync, and push it as a branch for a pull request.")
@click.argument("keys", metavar="[KEY]...", nargs=-1)
def doc(
    keys: tuple[str, ...], check: bool, staged: bool, allow_behind: bool, write: bool, publish: bool
) -> int:
    """Print, check, write or publish NEXUS_MEMORY.md.

    Under review, --publish leaves out a write whose change file has been committed on a branch,
    unless its KEY is named.
    """
    if keys and not publish:
        raise click.UsageError("keys go with --publish")
    if check + write + publish > 1:
        raise click.UsageError("give only one of --check, --write and --publish")
    if (staged or allow_behind) and not check:
        raise click.UsageError("--staged and --allow-behind go with --check")
    if publish:
        _publish(keys)
        return 0
    document = workspace().memory.document
    if check:
        found = document.check(staged=staged)
        passed = found.passes(allow_behind=allow_behind)
        details = [] if passed else [found.diff, found.remedy]
        text = "\n".join(filter(None, [f"{NAME}: {found.status}", *details]))
        emit(found, text)
        return 0 if passed else 1
    if write:
        changed = document.write()
        emit(
            {"path": document.path, "status": "in_sync", "written": changed},
            f"wrote {NAME}" if changed else f"{NAME} is up to date",
        )
        if changed and document.is_reviewed():
            warn(
                f"under review this also writes {RECORDS}, and a merged commit of that approves "
                f"every memory in it; `git restore {RECORDS} {NAME}` takes it back"
            )
    else:
        text = document.text()
        emit({"path": document.path, "text": text}, text.removesuffix("\n"), exact=True)
    return 0


def _publish(keys: tuple[str, ...]) -> None:
    done = workspace().publish(*keys, progress=show_progress)
    changes = counted(len(done.keys), "changed memory", "changed memories")
    if done.changed:
        where = done.link or f"open a pull request from it into {done.base}"
        emit(done, f"pushed {done.branch} with {changes}\n{where}")
    elif done.commit:
        emit(done, f"{done.branch} already proposes the {changes}")
    else:
        emit(done, f"{NAME} on {done.base} is up to date")


@click.command(cls=Command, examples=["nxm review", "nxm review --reject tls"])
@click.option(
    "--reject", metavar="KEY", multiple=True, help="Put the approved version back; repeatable."
)
def review(reject: tuple[str, ...]) -> None:
    """Show the changes that wait for a pull request to approve them."""
    ws = workspace()
    if reject:
        keys = ws.memory.reject(*reject)
        emit({"rejected": keys}, "\n".join(f"rejected the change to {key}" for key in keys))
        return
    waiting = ws.memory.review()
    blocks = [
        visible_line(f"{each.key}: {each.change} by {', '.join(each.authors)}")
        + (", in a change file on a branch\n" if each.committed else "\n")
        + textwrap.indent(each.diff, "    ", lambda line: True)
        for each in waiting
    ]
    team = ws.snapshots.take(Scope.TEAM)
    if waiting:
        blocks.append(
            "Merging a change file approves its memory, and `nxm doc --publish` proposes the "
            "others. `nxm review --reject KEY` takes one back."
        )
    elif team.under_review:
        blocks.append("nothing waits for review")
    else:
        blocks.append("the default branch does not ask for review; see `nxs init --review`")
    emit(waiting, "\n\n".join(blocks))
    for line in (*team.unread(), *password_warnings(waiting)):
        warn(line)
