"""`nxs setup`: which pieces a host gets, and checking, adding and removing them."""

import contextlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gitstore.base import textfile
from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, write_atomic
from gitstore.git.repository import Repository
from gitstore.hosts.known import CAPS

from .catalog import HOSTS, INSTRUCTIONS, Kit
from .pieces import Piece, State
from .scripts import SCRIPTS


class Edits:
    """The project's files with set-up's edits, which are all worked out before any is written."""

    def __init__(self, repo: Repository) -> None:
        self._root = repo.root
        self._files: dict[str, textfile.TextFile] = {}
        self._edited: dict[str, str | None] = {}
        # Only a hint: without it, removal also clears away a container that was empty before.
        self._hints = os.path.join(repo.git_dir, "nxs", "setup.json")
        self._depths: dict[str, int] = {}
        with contextlib.suppress(ValueError, TypeError, AttributeError):
            hints = json.loads(read_bytes(self._hints) or b"{}")
            self._depths = {label: int(depth) for label, depth in hints.items()}

    def file(self, name: str) -> textfile.TextFile:
        """As it was found."""
        if name not in self._files:
            self._files[name] = textfile.load(self._root, name)
        return self._files[name]

    def state(self, piece: Piece) -> State:
        return piece.state(self.text_of(piece))

    def add(self, piece: Piece) -> None:
        """Or bring it up to date."""
        text = self.text_of(piece)
        if piece.state(text) == "missing":
            self._depths[_label(piece)] = piece.depth(text)
        self._edited[piece.file] = piece.add(text)

    def remove(self, piece: Piece) -> None:
        depth = self._depths.pop(_label(piece), 0)
        self._edited[piece.file] = piece.remove(self.text_of(piece) or "", depth)

    def text_of(self, piece: Piece) -> str | None:
        return self._edited.get(piece.file, self.file(piece.file).text)

    def save(self) -> bool:
        if self._edited:
            write_atomic(self._hints, json.dumps(self._depths).encode(), shared=True)
        for name, text in self._edited.items():
            file = self._files[name]
            if text is not None:
                file.write(text)
                continue
            os.unlink(file.path)
            folder = os.path.dirname(file.path)
            while folder != self._root and not os.listdir(folder):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
        return bool(self._edited)


def _label(piece: Piece) -> str:
    return f"{piece.file}: {piece.what}"


class SetupStep(NamedTuple):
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
    steps: list[SetupStep]


def check(
    repo: Repository,
    name: str,
    *,
    mcp: bool = False,
    start_only: bool = False,
    pull: bool | None = None,
) -> SetupReport:
    """A set-up with the start hook alone passes, and so does one without the fetch."""
    edits, kit = Edits(repo), _kit(name)
    pull = edits.state(kit.start) != "present" if pull is None else pull
    pieces = _at_start(edits, kit, pull)
    in_session = [hook for hook in kit.during if edits.state(hook) != "missing"]
    if not start_only and (in_session or edits.state(kit.start) == "missing"):
        pieces += (*kit.during, *kit.grant)
    if mcp:
        pieces.append(kit.server)
    steps = [SetupStep(piece.file, piece.what, edits.state(piece)) for piece in pieces]
    return SetupReport(name, all(s.status in ("present", "custom") for s in steps), False, steps)


def install(
    repo: Repository, name: str, *, mcp: bool = False, start_only: bool = False, pull: bool = True
) -> SetupReport:
    """`start_only` and `pull` hold as they are given now, whatever an earlier run had."""
    edits, kit = Edits(repo), _kit(name)
    pieces = _at_start(edits, kit, pull)
    if not start_only:
        pieces += (*kit.during, *kit.grant)
    if mcp:
        pieces.append(kit.server)
    steps = []
    for piece in pieces:
        state = edits.state(piece)
        if done := {"missing": "added", "outdated": "updated"}.get(state):
            edits.add(piece)
        steps.append(SetupStep(piece.file, piece.what, done or state))
    if start_only:
        steps += _take_out(edits, kit, (*kit.during, *kit.grant))
    return SetupReport(name, True, edits.save(), steps)


def remove(repo: Repository, name: str) -> SetupReport:
    edits, kit = Edits(repo), _kit(name)
    blocks: list[Piece] = [INSTRUCTIONS, *_handbook_blocks(edits, kit.host.handbooks)]
    hooks: list[Piece] = [*SCRIPTS, kit.start, *kit.permissions, *kit.during, *kit.grant]
    steps = _take_out(edits, kit, [*blocks, *hooks, kit.server])
    return SetupReport(name, True, edits.save(), steps)


def options_of(repo: Repository, name: str) -> dict[str, bool]:
    """Those of `install` with which a host has been set up."""
    edits, kit = Edits(repo), _kit(name)
    start = edits.state(kit.start)
    has_no_others = all(edits.state(hook) == "missing" for hook in kit.during)
    is_ours = start in ("present", "outdated")
    return {"start_only": is_ours and has_no_others, "pull": start != "present"}


def granted(name: str, report: SetupReport) -> str:
    """What a set-up has just let the agent run unasked, if anything."""
    kit = _kit(name)
    grants = {piece.what for piece in (*kit.permissions, *kit.grant)}
    is_new = any(
        step.what in grants and step.status in ("added", "updated") for step in report.steps
    )
    return kit.host.granted if is_new else ""


def is_set_up(repo: Repository, name: str) -> bool:
    return _starts(Edits(repo), _kit(name))


def budget_warning(name: str, budget: int) -> str | None:
    if budget <= CAPS.get(name, budget):
        return None
    return (
        f"prime.budget is {budget} bytes, and {name} cuts a hook's output above {CAPS[name]}; "
        "its hook stays within that, so lower the setting or expect fewer lines there"
    )


def _kit(name: str) -> Kit:
    if name not in HOSTS:
        raise NxsError(
            "validation", f"the host {name!r} is unknown", remedy=f"use {', '.join(HOSTS)}"
        )
    return HOSTS[name]


def _at_start(edits: Edits, kit: Kit, pull: bool) -> list[Piece]:
    start = kit.pulling_start if pull else kit.start
    names = [name for name in kit.host.handbooks if edits.file(name).text is not None][:1]
    if not names and not kit.host.reads_agents_md:
        names = [kit.host.handbooks[0]]
    blocks = [
        block
        for block in _handbook_blocks(edits, names)
        if not re.search(r"(?m)^@(\.\.?/)?AGENTS\.md\s*$", edits.file(block.file).text or "")
    ]
    return [INSTRUCTIONS, *blocks, *SCRIPTS, start, *kit.permissions]


def _handbook_blocks(edits: Edits, names: Iterable[str]) -> list[Piece]:
    """One that is a symlink to AGENTS.md, or the other way round, has the block already."""
    shared = edits.file(INSTRUCTIONS.file).path
    return [replace(INSTRUCTIONS, file=name) for name in names if edits.file(name).path != shared]


def _take_out(edits: Edits, kit: Kit, pieces: Sequence[Piece]) -> list[SetupStep]:
    steps: list[SetupStep] = []
    for piece in reversed(pieces):
        status: str = edits.state(piece)
        if status in ("present", "outdated"):
            if _is_still_needed(edits, piece, kit):
                status = "shared"
            else:
                status = "removed"
                edits.remove(piece)
        if status != "missing":
            steps.insert(0, SetupStep(piece.file, piece.what, status))
    return steps


def _is_still_needed(edits: Edits, piece: Piece, kit: Kit) -> bool:
    """By another host, or by a hook of this one that the user has changed."""
    if piece in SCRIPTS and ".nxs/" in (edits.text_of(kit.start) or ""):
        return True
    others = (other for other in HOSTS.values() if other is not kit)
    return piece in (INSTRUCTIONS, *SCRIPTS) and any(_starts(edits, other) for other in others)


def _starts(edits: Edits, kit: Kit) -> bool:
    try:
        return edits.state(kit.start) != "missing"
    except NxsError:  # Another host's broken settings run no hook, and do not stop this one.
        return False
