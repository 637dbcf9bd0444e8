"""What is left to do in a repository after `nxs init`."""

import os
from typing import NamedTuple

from gitstore import config
from gitstore.hosts.known import HOSTS
from gitstore.hosts.setup import api as setup
from gitstore.log.sync.counting import unsynced_ops
from gitstore.memory.document import NAME
from gitstore.workspace.api import Workspace
from gitstore.workspace.init import InitReport

_REMEMBER = "nxm remember 'TEXT' --key KEY --introduction 'LINE'"


class NextStep(NamedTuple):
    command: str
    why: str
    is_ready: bool = False
    """Whether nxs can run the command as it stands."""


def imports(report: InitReport) -> list[NextStep]:
    """A store with memories may have these already, and a migration needs its plan filled in."""
    return [
        NextStep(command, what, is_ready=not report.memories and command.split()[1] == "import")
        for what, command in report.found
    ]


def next_steps(ws: Workspace, report: InitReport) -> list[NextStep]:
    """In the order in which to take them. A step that has been taken is left out."""
    steps = []
    if not report.memories and not report.found:
        steps.append(NextStep(_REMEMBER, "keep a fact"))
    steps += _for_agents(ws)
    if not ws.hooks.status().installed:
        why = "let git commit, pull and push carry the memory"
        steps.append(NextStep("nxs hooks install --sync", why, is_ready=True))
    if report.remote and (report.store == "created" or unsynced_ops(ws.log, report.remote)):
        steps.append(
            NextStep("nxs sync", f"share the store through {report.remote}", is_ready=True)
        )
    return steps + _for_the_team(ws)


def _for_agents(ws: Workspace) -> list[NextStep]:
    repo = ws.log.repo
    ready = [name for name in HOSTS if setup.is_set_up(repo, name)]
    used = [
        name
        for name, host in HOSTS.items()
        if any(os.path.lexists(os.path.join(repo.root, sign)) for sign in host.signs)
    ]
    if not ready and not used:
        return [NextStep("nxs setup HOST", f"give your agent the memory: {', '.join(HOSTS)}")]
    return [
        NextStep(f"nxs setup {name}", "give this agent the memory as it works", is_ready=True)
        for name in used
        if name not in ready
    ]


def _for_the_team(ws: Workspace) -> list[NextStep]:
    status = ("--no-optional-locks", "status", "--short", "--untracked-files=all")
    if not ws.log.repo.offline(*status, "--", config.PATH).text:
        return []
    add = f"git add {os.path.dirname(config.PATH)} {NAME}"
    if ws.config.document_follows_writes:
        return [NextStep(add, "and commit, so that other clones find the store")]
    return [
        NextStep(add, "and merge that into the default branch"),
        NextStep("nxm doc --publish", "from then on, propose what has changed"),
    ]
