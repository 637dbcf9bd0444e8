"""Running other programs, and what `ps` says about them."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .outcome import Exit, Refusal


def find(program: str) -> str:
    if (found := shutil.which(program)) is None:
        raise Refusal(Exit.CHANNEL, f"{program} is not on PATH", "unsupported", remedy="install it")
    return os.path.abspath(found)


def outside_any_pane() -> dict[str, str]:
    """The environment for a program that must not take the master's pane for its own."""
    marks = ("HERDR_", "REX_", "TMUX", "PSTACK_MUX")
    return {name: value for name, value in os.environ.items() if not name.startswith(marks)}


def run(
    program: str,
    args: Sequence[str],
    *,
    stdin: str = "",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    limit: float = 60,
) -> subprocess.CompletedProcess[str]:
    """Never through a shell, and in its own session, where Ctrl-C does not reach it."""
    try:
        return subprocess.run(
            [find(program), *args],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=cwd,
            env=env,
            timeout=limit,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise Refusal(
            Exit.CHANNEL,
            f"{program} gave no answer within {limit:g} s",
            remedy="check that it works",
        ) from None


def complaint(done: subprocess.CompletedProcess[str]) -> str:
    said = " ".join((done.stderr.strip() or done.stdout).split())
    return said[-300:] or f"exit code {done.returncode}"


def runs_command(pid: int, younger_than: float) -> bool:
    """Whether `pid` has a descendant of at most that many seconds. Its servers are older."""
    return any(age <= younger_than for age in descendants(pid).values())


def descendants(pid: int) -> dict[int, int]:
    """Each process below `pid`, with its age in seconds."""
    children: dict[int, list[tuple[int, int]]] = {}
    for line in _ps("-A", "-o", "pid=", "-o", "ppid=", "-o", "etime=").splitlines():
        child, parent, elapsed = line.split()
        parts = reversed(elapsed.replace("-", ":").split(":"))
        age = sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
        children.setdefault(int(parent), []).append((int(child), age))
    found: dict[int, int] = {}
    pending = [pid]
    while pending:
        below = dict(children.pop(pending.pop(), []))
        found |= below
        pending += below
    return found


def leads_terminal_of(pid: int) -> bool:
    """Whether this very process is the foreground job on the terminal of `pid`."""
    return _ps("-o", "tpgid=", "-p", str(pid)).strip() == str(os.getpid())


def _ps(*args: str) -> str:
    return run("ps", args).stdout if os.name == "posix" and shutil.which("ps") else ""
