"""Checks what a pair needs before it starts. It changes nothing."""

import contextlib
import json
import os
import re
import shutil
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gitstore.base.errors import NxsError, Warn
from gitstore.base.textfile import read_text

from . import mux as multiplexers
from . import processes, sandbox
from .agents import skill
from .agents.channel import Channel
from .agents.master_mode import master_mode
from .outcome import Exit, Refusal
from .record import creation, neighbours, worktree
from .record.archive import rehearse
from .record.scratch import scratch_root
from .record.store import PairStore, state_home
from .rules.agents import AGENTS

Level = Literal["ok", "warn", "fail"]


@dataclass(frozen=True)
class Precondition:
    level: Level
    check: str
    detail: str


def examine(cwd: Path, store: PairStore | None, warn: Warn) -> list[Precondition]:
    def root() -> Path:
        return store.root if store else worktree.find_root(cwd)

    def repository() -> str:
        worktree.head(root())
        return str(root())

    found = [
        _attempt("repository", repository),
        _attempt("multiplexer", _multiplexer),
        _attempt("nxs", lambda: processes.find("nxs")),
        _attempt("agents", _agents),
        _attempt("permission", lambda: "{} (from {})".format(*master_mode(cwd, warn))),
        _attempt("scratch root", _scratch),
        _attempt("skill", lambda: _skill(cwd), "warn"),
    ]
    tree = root() if found[0].level == "ok" else None
    if sandbox.under_codex():
        found.append(_attempt("sandbox", lambda: _sandbox(store, tree)))
    if store is not None:
        found.append(_attempt("store", lambda: _store(store)))
    if tree is not None:
        found.append(_attempt("archive", lambda: _archive(store, tree, warn), "warn"))
        if shared := neighbours.sharing(store, tree):
            found.append(Precondition("warn", "work tree", shared))
        found += _trust(tree)
    return found


def _sandbox(store: PairStore | None, root: Path | None) -> str:
    folder = store.path if store else state_home().resolve()
    creation.check_sandbox(folder, root, multiplexers.detect())
    return "Codex lets the master write the store and reach the panes"


def _archive(store: PairStore | None, root: Path, warn: Warn) -> str:
    try:
        return rehearse(store, root, warn)
    except NxsError as error:
        raise Refusal(Exit.USAGE, f"`nxs pair archive` would fail: {error.msg}") from None


def _attempt(check: str, probe: Callable[[], str], otherwise: Level = "fail") -> Precondition:
    try:
        return Precondition("ok", check, probe())
    except NxsError as error:
        return Precondition(otherwise, check, error.msg)


def _multiplexer() -> str:
    if (mux := multiplexers.detect()) is None:
        raise Refusal(Exit.USAGE, multiplexers.OUTSIDE)
    if mux.name == "tmux":
        version = re.search(r"(\d+)\.(\d+)", processes.run("tmux", ["-V"]).stdout)
        if version and (int(version[1]), int(version[2])) < (3, 2):
            raise Refusal(
                Exit.USAGE, f"tmux {version[0]} is too old", remedy="install 3.2 or later"
            )
    width, height = mux.size(mux.own_pane())
    return f"{mux.name}, pane {mux.own_pane()}, {width}x{height}"


def _agents() -> str:
    if not (kinds := [kind for kind in AGENTS if shutil.which(kind)]):
        raise Refusal(Exit.USAGE, "none is on PATH", remedy=f"install one of {', '.join(AGENTS)}")
    found = ", ".join(kinds)
    if "codex" in kinds:
        found += "; as the sidekick, codex needs `spawn --allow-git` to commit"
    return found


def _scratch() -> str:
    root = scratch_root()
    if not sandbox.is_writable(root):
        raise Refusal(Exit.USAGE, f"{root} cannot be written", remedy="set PSTACK_SCRATCH_ROOT")
    return str(root)


def _skill(cwd: Path) -> str:
    places = skill.folders()
    with contextlib.suppress(Refusal):  # Outside a repository, which has a finding of its own.
        places += skill.folders(worktree.find_root(cwd))
    if not (present := [str(folder) for folder in places if (folder / "SKILL.md").exists()]):
        raise Refusal(Exit.USAGE, "not installed", remedy="run `nxs pair install-skill`")
    return ", ".join(present)


def _store(store: PairStore) -> str:
    store.events()
    channel = Channel(store, multiplexers.detect())
    return f"{store.path}, sidekick {channel.look().status}"


def _trust(root: Path) -> Iterator[Precondition]:
    for kind in filter(shutil.which, ("claude", "codex")):
        for folder in (root, scratch_root()):
            check = f"{kind} trust"
            try:
                trusted = _trusted(kind)
            except (ValueError, AttributeError, NxsError) as error:
                yield Precondition("warn", check, f"its settings cannot be read: {error}")
                break
            if any(folder.is_relative_to(each) for each in trusted):
                yield Precondition("ok", check, str(folder))
            else:
                yield Precondition("warn", check, f"open {kind} once in {folder} and trust it")


def _trusted(kind: str) -> list[str]:
    if kind == "claude":
        path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    else:
        path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    if not path.exists():
        return []
    settings = (json if kind == "claude" else tomllib).loads(read_text(path))
    return [
        folder
        for folder, project in settings.get("projects", {}).items()
        if project.get("hasTrustDialogAccepted") or project.get("trust_level") == "trusted"
    ]
