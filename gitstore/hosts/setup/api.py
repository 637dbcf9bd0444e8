"""`nxs setup`: which pieces a host gets, and checking, adding and removing them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.git.repository import Repository
from gitstore.hosts.limits import CAPS

from .catalog import HOSTS, INSTRUCTIONS, Host
from .draft import Draft
from .pieces import Piece
from .scripts import INDEX


class Step(NamedTuple):
    path: str
    what: str
    status: str
    """A piece's state, or what was done: added, updated, removed, or shared with another host."""


@dataclass(frozen=True)
class SetupReport:
    """`ok` is false only where a check finds a piece missing or outdated."""

    host: str
    ok: bool
    changed: bool
    steps: list[Step]


def check(
    repo: Repository, name: str, *, mcp: bool = False, start_only: bool = False, pull: bool = False
) -> SetupReport:
    """A set-up with the start hook alone passes, as one by the first release does."""
    draft, host = Draft(repo), _host(name)
    pull = pull or draft.state(host.pulling_start) == "present"
    if not pull and draft.state(host.released_start) in ("present", "custom"):
        # The first release had no index script, and the filter that it wrote may stay.
        filters = [s for s in host.scripts if s is not INDEX and draft.state(s) == "missing"]
        pieces: list[Piece] = [INSTRUCTIONS, *filters, host.released_start]
    else:
        pieces = _at_start(draft, host, pull)
    in_session = [hook for hook in host.during if draft.state(hook) != "missing"]
    if not start_only and (in_session or draft.state(host.start) == "missing"):
        pieces += host.during
    if mcp:
        pieces.append(host.server)
    steps = [Step(piece.file, piece.what, draft.state(piece)) for piece in pieces]
    return SetupReport(name, all(s.status in ("present", "custom") for s in steps), False, steps)


def install(
    repo: Repository, name: str, *, mcp: bool = False, start_only: bool = False, pull: bool = False
) -> SetupReport:
    """`start_only` and `pull` hold as they are given now, whatever an earlier run had."""
    draft, host = Draft(repo), _host(name)
    pieces = _at_start(draft, host, pull)
    if not start_only:
        pieces += host.during
    if mcp:
        pieces.append(host.server)
    steps = []
    for piece in pieces:
        state = draft.state(piece)
        if done := {"missing": "added", "outdated": "updated"}.get(state):
            draft.add(piece)
        steps.append(Step(piece.file, piece.what, done or state))
    if start_only:
        steps += _take_out(draft, host, host.during)
    return SetupReport(name, True, draft.save(), steps)


def remove(repo: Repository, name: str) -> SetupReport:
    draft, host = Draft(repo), _host(name)
    blocks: list[Piece] = [INSTRUCTIONS, *_handbook_blocks(draft, host.handbooks)]
    hooks: list[Piece] = [*host.scripts, host.start, *host.permissions, *host.during]
    steps = _take_out(draft, host, [*blocks, *hooks, host.server])
    return SetupReport(name, True, draft.save(), steps)


def is_set_up(repo: Repository, name: str) -> bool:
    return _starts(Draft(repo), _host(name))


def budget_warning(name: str, budget: int) -> str | None:
    if budget <= CAPS.get(name, budget):
        return None
    return (
        f"prime.budget is {budget} bytes, and {name} cuts a hook's output above {CAPS[name]}; "
        "its hook stays within that, so lower the setting or expect fewer lines there"
    )


def _host(name: str) -> Host:
    if name not in HOSTS:
        raise NxsError(
            "validation", f"the host {name!r} is unknown", remedy=f"use {', '.join(HOSTS)}"
        )
    return HOSTS[name]


def _at_start(draft: Draft, host: Host, pull: bool) -> list[Piece]:
    start = host.pulling_start if pull else host.start
    names = [name for name in host.handbooks if draft.file(name).text is not None][:1]
    if not names and not host.reads_agents_md:
        names = [host.handbooks[0]]
    blocks = [
        block
        for block in _handbook_blocks(draft, names)
        if not re.search(r"(?m)^@(\.\.?/)?AGENTS\.md\s*$", draft.file(block.file).text or "")
    ]
    return [INSTRUCTIONS, *blocks, *host.scripts, start, *host.permissions]


def _handbook_blocks(draft: Draft, names: Iterable[str]) -> list[Piece]:
    """One that is a symlink to AGENTS.md, or the other way round, has the block already."""
    shared = draft.file(INSTRUCTIONS.file).path
    return [replace(INSTRUCTIONS, file=name) for name in names if draft.file(name).path != shared]


def _take_out(draft: Draft, host: Host, pieces: Sequence[Piece]) -> list[Step]:
    steps: list[Step] = []
    for piece in reversed(pieces):
        status: str = draft.state(piece)
        if status in ("present", "outdated"):
            if any(_starts(draft, user) for user in _users(piece, host)):
                status = "shared"
            else:
                status = "removed"
                draft.remove(piece)
        if status != "missing":
            steps.insert(0, Step(piece.file, piece.what, status))
    return steps


def _users(piece: Piece, host: Host) -> list[Host]:
    """The hosts whose start hook, if it is still there, needs the piece."""
    if piece in (INSTRUCTIONS, INDEX):
        return [other for other in HOSTS.values() if other is not host]
    return [host] if piece in host.scripts else []  # The user has changed the hook.


def _starts(draft: Draft, host: Host) -> bool:
    try:
        return draft.state(host.start) != "missing"
    except NxsError:  # Another host's broken settings run no hook, and do not stop this one.
        return False
