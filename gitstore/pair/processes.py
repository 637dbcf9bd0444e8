"""Running other programs."""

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
    prefixes = ("HERDR_", "REX_", "TMUX", "PSTACK_MUX")
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}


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
