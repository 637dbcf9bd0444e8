"""Runs commands in bash, each with a result of its own, within a time limit."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitstore.base import files
from gitstore.pair import processes
from gitstore.pair.rules.results import Result

_TAIL_BYTES = 64_000
_STYLE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# The trap makes `a; b` fail with a, as pipefail does for `a | b`.
_STRICT = "set +eu -o pipefail; nxs_failed=; trap 'nxs_failed=${nxs_failed:-$?}' ERR"


def program() -> str:
    """Bash, since other shells may have no pipefail."""
    found = shutil.which("bash") or shutil.which("bash", path=os.defpath)
    return found or processes.find("bash")


def complaint(text: str) -> str:
    done = processes.run(program(), ["-O", "extglob", "-n"], stdin=text)
    return done.stderr.partition("\n")[0].rpartition(": ")[2] if done.returncode else ""


def finds(name: str, path: str) -> bool:
    ask = ["-c", 'command -v -- "$0"', name]
    return not processes.run(program(), ask, env={"PATH": path}).returncode


@dataclass(frozen=True)
class ShellCommand:
    """It leaves its output and its exit code in files whose names start with `stem`."""

    text: str
    stem: Path

    def file(self, ending: str) -> Path:
        return self.stem.with_suffix(f".{ending}")

    def lines(self) -> list[str]:
        output, code = (shlex.quote(str(self.file(ending))) for ending in ("out", "code"))
        return [
            "nxs_failed=",
            f"eval {shlex.quote(self.text)} > {output} 2>&1",
            f'nxs_failed=${{nxs_failed:-$?}}; echo "$nxs_failed" > {code}',
        ]

    def result(self, shell_code: int | None) -> Result:
        """`shell_code` is how its shell ended, and None if the time was up first."""
        if not self.file("out").exists():
            why = "the time was up" if shell_code is None else "its shell had exited"
            return Result(self.text, why=f"not run, {why}")
        code = exit_code(self.file("code"))
        code = shell_code if code is None else code
        return Result(self.text, code, "timed out" if code is None else "", _tail(self.file("out")))


def strict(lines: Sequence[str]) -> list[str]:
    return [_STRICT, *lines]


def apart(lines: Sequence[str], folder: Path, ending: Path) -> list[str]:
    """In a shell of their own, which starts in `folder` and leaves its exit code in `ending`."""
    start = f"cd {shlex.quote(str(folder))} || exit"
    return ["(", start, *strict(lines), ")", f"echo $? > {shlex.quote(str(ending))}"]


def exit_code(path: Path) -> int | None:
    written = (files.read_bytes(path) or b"").strip()
    return int(written) if written.isdigit() else None


def run(script: Path, folder: Path, env: Mapping[str, str], seconds: float) -> int | None:
    """The exit code, or None when the time is up. Whatever it started ends with it."""
    quiet = subprocess.DEVNULL
    with (
        _signals_raise(),
        subprocess.Popen(
            [program(), str(script)],
            cwd=folder,
            env=env,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        ) as shell,
    ):
        try:
            return shell.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):  # None is left.
                if os.name == "posix":
                    os.killpg(shell.pid, signal.SIGKILL)
                shell.kill()


@contextlib.contextmanager
def _signals_raise() -> Iterator[None]:
    """An agent's shell tool ends a slow command with a signal, which must end the checks too."""
    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {
        number: signal.signal(number, signal.default_int_handler)
        for number in (signal.SIGTERM, signal.SIGHUP)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        skipped = file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        text = file.read(_TAIL_BYTES).decode(errors="replace")
    return ("…" if skipped else "") + _STYLE.sub("", text).rstrip()
