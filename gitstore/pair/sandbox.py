"""What Codex's sandbox keeps from either role, and the flag that grants each thing.

By default it lets commands write only the work tree, without `.git`, and open no socket.
"""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .outcome import Exit, Refusal
from .rules.agents import BYPASS, agent_of, values
from .rules.permissions import codex_setting
from .state import AgentCommand

COMMIT, PROMPT = "commit", "prompt an idle master"
_NETWORK = "sandbox_workspace_write.network_access"
_SOCKETS = f"-c {_NETWORK}=true"
SOCKET_REMEDY = f"Codex's sandbox allows no socket unless Codex is started with `{_SOCKETS}`"


@dataclass(frozen=True)
class Lack:
    what: str
    flag: str
    effect: str

    def __str__(self) -> str:
        return f"{self.what} (granted by {self.flag})"


def of_sidekick(command: AgentCommand, root: Path, git: Sequence[Path]) -> list[Lack]:
    """Judged by its flags. Its own settings may grant more."""
    args = command.start_args
    if not agent_of(command.kind).add_dir or command.permission_mode == BYPASS:
        return []
    if command.permission_mode == "plan":
        effect = "it has to ask the human before it writes even a report"
        return [Lack("write the store or the work tree", "--permission auto", effect)]
    lacks = []
    granted = {(root / folder).resolve() for folder in values(args, "--add-dir")}
    if not granted.issuperset(git):
        asks = "fails" if command.permission_mode == "dontAsk" else "needs the human's approval"
        effect = (
            f"each commit {asks}. The flag passes Codex {_add_dirs(git)}, "
            "which also lets it change git's hooks and config"
        )
        lacks.append(Lack(COMMIT, "--allow-git", effect))
    if codex_setting(args, _NETWORK) != "true":
        effect = "its reports reach the master only by `wait`. The flag also opens the network"
        lacks.append(Lack(PROMPT, f"-- {_SOCKETS}", effect))
    return lacks


def under_codex() -> bool:
    return any(name.startswith(("CODEX_SANDBOX", "CODEX_THREAD")) for name in os.environ)


def has_no_sockets() -> bool:
    return bool(os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"))


def check_master(needed: Sequence[Path], wanted: Sequence[Path], *, socket: bool) -> None:
    """Refuse where Codex keeps this process from a `needed` folder, or from a `socket`.

    The remedy also grants the `wanted` folders, so that one restart is enough.
    """
    if not under_codex():
        return
    socket = socket and has_no_sockets()
    if not socket and all(map(is_writable, needed)):
        return
    every = list(dict.fromkeys([*needed, *wanted]))
    closed = [folder for folder in every if not is_writable(folder)]
    missing = [f"write {folder}" for folder in closed]
    if socket:
        missing.append("reach the multiplexer's socket")
    line = f"codex {_add_dirs(every)} {_SOCKETS}"
    if absent := [str(folder) for folder in every if not folder.exists()]:
        line = f"mkdir -p {shlex.join(absent)} && {line}"
    raise Refusal(
        Exit.USAGE,
        f"Codex's sandbox does not let the master {', or '.join(missing)}",
        "unsupported",
        remedy=f"ask the human to approve this command outside the sandbox, or to restart you "
        f"with `{line}`, which also opens the network and lets you start any program in a pane",
    )


def is_writable(folder: Path) -> bool:
    """Whether the folder can be written, or made."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _add_dirs(folders: Sequence[Path]) -> str:
    return shlex.join(f"--add-dir={folder}" for folder in folders)
