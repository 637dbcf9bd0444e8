"""nxs setup."""

import shlex
from collections.abc import Iterator
from typing import Any

import click

from gitstore import Workspace, project
from gitstore.guidance import imports
from gitstore.hosts.known import HOSTS
from gitstore.hosts.setup import api as hosts
from gitstore.hosts.setup.api import SetupReport
from gitstore.workspace.prime import handbook_in

from ..boundary import Command
from ..mcp.command import INSTALL, has_sdk
from ..output import complain, emit, warn
from ..session import show_progress, workspace
from .init import init_options, listed, outcome

_WORDS = {"custom": "yours, left as it is", "shared": "kept, since a hook still uses it"}
_OF_HOSTS = ("mcp", "start_only", "pull")


@click.command(cls=Command, examples=["nxs setup", "nxs setup --review", "nxs setup cursor --mcp"])
@click.argument("host", type=click.Choice([*HOSTS], False), required=False)
@init_options
@click.option("--mcp", is_flag=True, default=None, help="Also register the MCP server.")
@click.option("--start-only", is_flag=True, default=None, help="Only the session-start hook.")
@click.option(
    "--pull/--no-pull",
    default=None,
    help="Fetch the team's memory when a session starts (default).",
)
@click.option("--check", is_flag=True, help="Change nothing; exit 1 unless all is in place.")
@click.option("--remove", is_flag=True, help="Take out what set-up put in. The store stays.")
def setup(host: str | None, check: bool, remove: bool, quiet: bool, **options: Any) -> int:
    """Set up this project, or this clone of it, in one step.

    It creates or joins the store, sets up each agent host that the project or you show signs of,
    and installs git's hooks. With HOST, it sets up only that host. It asks nothing, writes only in
    the project, and keeps whatever else the files hold.
    """
    wanted = {name: given for name in _OF_HOSTS if (given := options.pop(name)) is not None}
    if check and remove:
        raise click.UsageError("give --check or --remove, not both")
    has_init_options = any(given is not None and given is not False for given in options.values())
    if has_init_options and (host or check or remove):
        raise click.UsageError("the options of `nxs init` go with a plain `nxs setup`")
    ws = workspace()
    if wanted.get("mcp") and not (check or remove or has_sdk()):
        warn(f"the MCP server cannot start without its SDK; {INSTALL}")
    if host:
        return _one_host(ws, host, check, remove, wanted)
    if remove:
        done = project.remove(ws)
        lines = [*_steps(done.hosts), "git's hooks are removed; the store and its files stay"]
    elif check:
        done = project.check(ws, wanted)
        lines = [*_checked(done)]
    else:
        done = project.set_up(ws, {**options, "progress": None if quiet else show_progress}, wanted)
        lines = [*_said(done, handbook_in(ws.root))]
    emit(done, "" if quiet and done.ok else "\n".join(lines))
    _warn(ws, [] if remove else done.hosts, done.ignored)
    if not (check or remove) and (shortfall := done.hooks.shortfall):
        complain(f"error: {shortfall}; do what is shown, and see `nxs hooks status`")
    return 0 if done.ok else 1


def _one_host(ws: Workspace, host: str, check: bool, remove: bool, wanted: dict[str, bool]) -> int:
    repo = ws.log.repo
    if remove:
        report = hosts.remove(repo, host)
        closing = [] if report.steps else [f"{host} is not set up here"]
    elif check:
        report = hosts.check(repo, host, **wanted)
        flags = (f"--{'' if on else 'no-'}{name.replace('_', '-')}" for name, on in wanted.items())
        closing = [] if report.ok else [f"run `{' '.join(['nxs setup', host, *flags])}`"]
    else:
        report = project.install(ws, host, **wanted)
        closing = [*_granted(report)]
        if report.changed:
            closing.append(f"Next: commit these files; {HOSTS[host].first_start}")
        if ws.log.tip() is None:
            warn(ws.log.absent().msg)
    emit(report, "\n".join([*_steps([report]), *closing]))
    if not remove:
        _warn(ws, [report], project.ignored_among(repo, [step.path for step in report.steps]))
    return 0 if report.ok else 1


def _said(done: project.ProjectSetup, handbook: str | None) -> Iterator[str]:
    assert done.init
    yield outcome(done.init)
    for report in done.hosts:
        files = dict.fromkeys(step.path for step in report.steps if step.path[0] == ".")
        state = f"set up in {', '.join(files)}" if report.changed else "is set up already"
        yield f"{report.host} {state}"
        yield from (f"  {line}" for line in _granted(report))
    if not done.hosts:
        yield f"no agent host was found; run `nxs setup HOST` for one of {', '.join(HOSTS)}"
    if not done.hooks.shortfall:
        yield "git commit, pull and push carry the memory in this clone"
    notes = [*(f"{text}." for text in done.init.advice), *_of_hooks(done)]
    notes += listed("Found, and ready to bring in", imports(done.init))
    steps = [f"  {HOSTS[report.host].first_start}" for report in done.hosts if report.changed]
    if steps and handbook and not done.init.memories:
        steps.append(f"  to make guards of {handbook}, ask the agent to follow `nxm guide adopt`")
    if done.to_commit:
        steps.insert(0, f"  git add {shlex.join(done.to_commit)} && git commit -m 'Use nxs'")
    yield from (f"\n{note}" for note in notes)
    if steps:
        yield "\n".join(["\nNext:", *steps])


def _checked(done: project.ProjectSetup) -> Iterator[str]:
    yield f"the store is {'present' if done.has_store else 'missing'}"
    yield from _steps(done.hosts)
    has_hooks = done.hooks.sync and not done.hooks.shortfall
    yield f"git's hooks are {'present' if has_hooks else 'missing'}"
    yield from _of_hooks(done)
    if not done.ok:
        yield "run `nxs setup`"


def _of_hooks(done: project.ProjectSetup) -> list[str]:
    advice = (hook.advice for hook in done.hooks.hooks if hook.advice)
    return [*dict.fromkeys(advice), *done.hooks.caveats]


def _steps(reports: list[SetupReport]) -> list[str]:
    steps = (step for report in reports for step in report.steps)
    return [
        *dict.fromkeys(f"{path}: {what} {_WORDS.get(state, state)}" for path, what, state in steps)
    ]


def _granted(report: SetupReport) -> Iterator[str]:
    if granted := hosts.granted(report.host, report):
        yield f"The agent may now run {granted} without asking."


def _warn(ws: Workspace, reports: list[SetupReport], ignored: list[str]) -> None:
    for report in reports:
        if warning := hosts.budget_warning(report.host, ws.config.prime_budget):
            warn(warning)
    if ignored:
        add = f"git add -f {shlex.join(ignored)}"
        warn(f"git ignores files that your teammates need; change .gitignore, or run `{add}`")
