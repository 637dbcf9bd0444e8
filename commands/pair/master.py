"""The master's verbs: drafting documents, sending them, waiting, and reviewing the answer."""

from collections.abc import Sequence
from pathlib import Path

import click

from gitstore.base.visible import visible_line
from gitstore.pair.exchange import sending, steering, waiting
from gitstore.pair.record import drafts, reviews, verdicts

from .. import output
from .verb import emit, open_channel, open_store, seconds, show, timeout_option, verb, wait_options

_skip_steps = click.option(
    "--skip-steps", is_flag=True, help="Keep waiting through steps that stay inside the Scope."
)


@verb("discuss", "export 001")
@click.argument("store")
@click.argument("plan")
@timeout_option
def discuss_command(store: str, plan: str, timeout: int | None) -> int:
    """Send a plan, and wait for the sidekick to agree or object."""
    return show(sending.discuss(open_channel(store), plan, seconds(timeout)))


@verb("dispatch", "export 002 --every 5", "export 003 --send-only")
@click.argument("store")
@click.argument("brief")
@wait_options
@click.option("--send-only", is_flag=True, help="Do not wait.")
@_skip_steps
def dispatch_command(
    store: str,
    brief: str,
    timeout: int | None,
    every: float | None,
    send_only: bool,
    skip_steps: bool,
) -> int:
    """Send a brief. Then wait for its report or the first check-in."""
    interval = None if send_only else seconds(timeout, every)
    return show(sending.dispatch(open_channel(store), brief, interval, skip_steps=skip_steps))


@verb("wait", "export", "export --timeout 0")
@click.argument("store")
@wait_options
@_skip_steps
def wait_command(store: str, timeout: int | None, every: float | None, skip_steps: bool) -> int:
    """Wait for the sidekick. Ends at a report, new steps, a dialog or the next check-in."""
    return show(waiting.wait(open_channel(store), seconds(timeout, every), skip_steps=skip_steps))


@verb("queue", "export 003", "export --clear")
@click.argument("store")
@click.argument("brief", required=False)
@click.option("--replace", is_flag=True, help="Take the place of the queued brief.")
@click.option("--clear", is_flag=True, help="Empty the queue.")
def queue_command(store: str, brief: str | None, replace: bool, clear: bool) -> int:
    """Hold the next brief while the sidekick works."""
    if (brief is None) != clear or (clear and replace):
        raise click.UsageError("give either a BRIEF or --clear")
    if brief is None:
        return show(sending.clear_queue(open_store(store)))
    return show(sending.queue(open_channel(store), brief, replace=replace))


@verb("steer", "export s1", "export steers/002-paging-s2.md --interrupt")
@click.argument("store")
@click.argument("path")
@click.option("--interrupt", is_flag=True, help="Cancel the running command first.")
@click.option("--force", is_flag=True, help="Send it even if the sidekick's state is unknown.")
@wait_options
def steer_command(
    store: str, path: str, interrupt: bool, force: bool, timeout: int | None, every: float | None
) -> int:
    """Send a steer. One that answers an objection also waits."""
    interval = seconds(timeout, every)
    return show(
        steering.steer(open_channel(store), path, interval, interrupt=interrupt, force=force)
    )


@verb("note", "export n1", "export notes/002-paging-n1.md.draft")
@click.argument("store")
@click.argument("draft")
def note_command(store: str, draft: str) -> int:
    """Publish a note. A blocking one is sent to the sidekick."""
    return show(steering.note(open_channel(store), draft))


@verb("stop", "export")
@click.argument("store")
@timeout_option
def stop_command(store: str, timeout: int | None) -> int:
    """Have the sidekick pause safely and report. Empties the queue."""
    return show(sending.stop(open_channel(store), seconds(timeout)))


@verb("pause", 'export --reason "waiting for the schema"')
@click.argument("store")
@click.option("--reason", default="", help="Shown to both agents.")
def pause_command(store: str, reason: str) -> int:
    """Block dispatch, discuss, queue and rotate."""
    return show(sending.pause(open_store(store), reason))


@verb("resume", "export")
@click.argument("store")
def resume_command(store: str) -> int:
    """End a pause."""
    return show(sending.resume(open_store(store)))


def _created(path: Path) -> None:
    emit({"path": str(path)}, str(path))


@verb("new-plan", "export paging")
@click.argument("store")
@click.argument("slug")
def new_plan_command(store: str, slug: str) -> None:
    """Draft a plan. The slug of a plan that was not agreed starts its next round."""
    _created(drafts.new_plan(open_store(store), slug))


@verb("new-brief", "export paging")
@click.argument("store")
@click.argument("slug")
def new_brief_command(store: str, slug: str) -> None:
    """Draft a brief: one unit of work."""
    _created(drafts.new_brief(open_store(store), slug))


@verb("new-review", "export 002")
@click.argument("store")
@click.argument("unit", metavar="NNN")
def new_review_command(store: str, unit: str) -> None:
    """Draft the review of a report or a plan response."""
    _created(drafts.new_review(open_store(store), unit))


@verb("new-steer", "export 002", "export 002 --supersedes s1")
@click.argument("store")
@click.argument("unit", metavar="NNN")
@click.option("--supersedes", metavar="STEER", help="The steer that was objected to: sK or a path.")
@click.option("--withdraw", is_flag=True, help="Give that steer up.")
@click.option("--force", is_flag=True, help="Allow a third fresh steer.")
def new_steer_command(
    store: str, unit: str, supersedes: str | None, withdraw: bool, force: bool
) -> None:
    """Draft a correction for a running brief."""
    _created(drafts.new_steer(open_store(store), unit, supersedes, force=force, withdraw=withdraw))


@verb("new-note", "export 002", "export 002 --through 3")
@click.argument("store")
@click.argument("unit", metavar="NNN")
@click.option("--through", type=int, metavar="K", help="The last step reviewed.  [default: newest]")
def new_note_command(store: str, unit: str, through: int | None) -> None:
    """Draft a review of the steps committed so far."""
    _created(drafts.new_note(open_store(store), unit, through))


def _ask(commands: Sequence[str]) -> bool:
    output.complain("This brief was restored from the log. Its Verify commands are:")
    for command in commands:
        output.complain(f"  {visible_line(command)}")
    return output.can_ask() and output.agrees("Run them?")


@verb(
    "review",
    "export 002",
    "export 002 --verdict accept",
    'export 002 --verdict accept --despite "test_upload needs the network"',
)
@click.argument("store")
@click.argument("unit", metavar="NNN")
@click.option(
    "--verdict",
    type=click.Choice(["accept", "revise", "reject", "agreed"]),
    help="Run nothing, and record this verdict. Accept needs checks that passed and remembers the "
    "review's facts; a later revise or reject takes them back.",
)
@click.option("--despite", metavar="REASON", help="Accept though the checks did not pass.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 10**10),
    metavar="MS",
    help="The limit for all commands together.  [default: nine minutes]",
)
@click.option("--yes", is_flag=True, help="Run the commands of a restored brief without asking.")
def review_command(
    store: str, unit: str, verdict: str | None, despite: str | None, timeout: int | None, yes: bool
) -> int:
    """Run a brief's Verify commands at its report's head, and draft the review.

    Exits 7 unless they all passed.
    """
    if verdict or despite is not None:
        return show(verdicts.give(open_store(store), unit, verdict or "", despite))
    consent = (lambda commands: True) if yes else _ask
    return show(reviews.review(open_store(store), unit, consent, seconds(timeout)))
