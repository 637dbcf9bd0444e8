"""The verbs that set a pair up and replace its sidekick."""

from pathlib import Path
from typing import Any

import click

from gitstore.pair import clock, mux
from gitstore.pair.agents import sessions
from gitstore.pair.agents.master_mode import master_mode
from gitstore.pair.outcome import Outcome
from gitstore.pair.record import creation
from gitstore.pair.record.store import PairStore, location
from gitstore.pair.rules.agents import AGENTS, MODES

from .. import output
from .verb import open_channel, show, timeout_option, verb


class _Kind(click.Choice):  # type: ignore[type-arg]
    """Offers the kinds whose flags are known, and takes any other program's name too."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value


_KIND = _Kind(list(AGENTS))


@verb("init", "export", "export --setup 'npm ci'", "export --store ~/pairs/export --pane %3")
@click.argument("slug")
@click.option("--store", "folder", metavar="DIR", help="Keep the store here.")
@click.option("--pane", metavar="ID", help="The master's pane, if not this one.")
@click.option("--worktree", is_flag=True, help="Give the pair a work tree and branch of its own.")
@click.option("--setup", metavar="COMMAND", help="What makes a fresh checkout ready for checks.")
def init_command(
    slug: str, folder: str | None, pane: str | None, worktree: bool, setup: str | None
) -> int:
    """Create a pair store and print its path. Run it again to register a new master."""
    store = PairStore(location(slug, folder), output.warn)
    made = creation.init(
        store, slug, Path.cwd(), mux.detect(), pane, own_tree=worktree, setup=setup
    )
    return show(made, str(store.path))


@verb(
    "spawn",
    "export --kind codex --allow-git",
    "export",
    "export --kind pi --fallback devin -- --model local/qwen",
)
@click.argument("store")
@click.argument("args", nargs=-1, metavar="[-- ARGS]")
@click.option(
    "--kind",
    type=_KIND,
    help="One of these, or any other agent on PATH.  [default: the last one, as it was started]",
)
@click.option("--fallback", type=_KIND, help="What replaces it when it fails.")
@click.option("--fallback-arg", "fallback_args", multiple=True, help="An argument for that.")
@click.option("--tab/--split", default=None, help="Where its pane goes.  [default: split]")
@click.option(
    "--permission",
    type=click.Choice([*MODES, "none"]),
    help="Its mode; none passes no flag.  [default: the master's]",
)
@click.option("--allow-git", is_flag=True, help="Let Codex's sandbox write .git, to commit.")
@click.option("--direction", type=click.Choice(["right", "down"]), help="Which way to split.")
@click.option("--pane", metavar="ID", help="Take over this pane, which is at a shell prompt.")
@timeout_option
def spawn_command(
    store: str,
    args: tuple[str, ...],
    kind: str | None,
    fallback: str | None,
    fallback_args: tuple[str, ...],
    tab: bool | None,
    permission: str | None,
    allow_git: bool,
    direction: str | None,
    pane: str | None,
    timeout: int | None,
) -> int:
    """Start the sidekick and wait until it is ready. ARGS go to its program."""
    request = sessions.Spawn(
        kind,
        args,
        fallback,
        fallback_args,
        permission,
        placement=None if tab is None else "tab" if tab else "split",
        direction=direction,
        pane=pane,
        timeout=clock.START if timeout is None else timeout / 1000,
        allow_git=allow_git,
    )
    return show(sessions.spawn(open_channel(store), request))


@verb("permission", "")
def permission_command() -> int:
    """Print the master's permission mode."""
    mode, source = master_mode(Path.cwd(), output.warn)
    return show(Outcome({"mode": mode, "source": source}), mode)


@verb("rotate", "export")
@click.argument("store")
def rotate_command(store: str) -> int:
    """Give the sidekick a fresh conversation after a done brief."""
    return show(sessions.rotate(open_channel(store)))


@verb("failover", 'export --reason "rate limited twice"')
@click.argument("store")
@click.option("--reason", default="", help="Why, for the record.")
@click.option("--force", is_flag=True, help="Even while it works or is at a dialog.")
def failover_command(store: str, reason: str, force: bool) -> int:
    """Replace the sidekick with its fallback."""
    return show(sessions.failover(open_channel(store), reason, force=force))


@verb("close", "export", "export --force")
@click.argument("store")
@click.option("--force", is_flag=True, help="Even while it works or is at a dialog.")
def close_command(store: str, force: bool) -> int:
    """End the sidekick and remove its pane. `spawn` starts it again."""
    return show(sessions.close(open_channel(store), force=force))
