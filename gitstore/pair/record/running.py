"""Runs the pair's set-up and a unit's checks in bash, in a scratch tree, within a time limit."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from gitstore.base import files
from gitstore.pair import processes
from gitstore.pair.rules.results import Result
from gitstore.pair.rules.verify import Script

from . import worktree
from .isolation import TRACE, Isolation, Reach

_TAIL_BYTES = 64_000
_STYLE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# The trap makes `a; b` fail with a, as pipefail does for `a | b`.
_STRICT = "set +eu -o pipefail; nxs_failed=; trap 'nxs_failed=${nxs_failed:-$?}' ERR"
# Starts the Pythons that the checks will find, so that the tracer sees their import paths.
_PROBE = "python3 -c ''; python -c ''"


def _bash() -> str:
    """Bash, since other shells may have no pipefail."""
    found = shutil.which("bash") or shutil.which("bash", path=os.defpath)
    return found or processes.find("bash")


def syntax_error(text: str) -> str:
    done = processes.run(_bash(), ["-O", "extglob", "-n"], stdin=text)
    return done.stderr.partition("\n")[0].rpartition(": ")[2] if done.returncode else ""


def bash_finds(name: str, path: str) -> bool:
    ask = ["-c", 'command -v -- "$0"', name]
    return not processes.run(_bash(), ask, env={"PATH": path}).returncode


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
            f"export {TRACE}={shlex.quote(str(self.file('trace')))}",
            "nxs_failed=",
            f"eval {shlex.quote(self.text)} > {output} 2>&1",
            f'nxs_failed=${{nxs_failed:-$?}}; echo "$nxs_failed" > {code}',
        ]

    def trace(self) -> bytes:
        return files.read_bytes(self.file("trace")) or b""

    def result(self, shell_code: int | None) -> Result:
        """`shell_code` is how its shell ended, and None if the time was up first."""
        if not self.file("out").exists():
            why = "the time was up" if shell_code is None else "its shell had exited"
            return Result(self.text, why=f"not run, {why}")
        code = _exit_code(self.file("code"))
        code = shell_code if code is None else code
        return Result(self.text, code, "timed out" if code is None else "", _tail(self.file("out")))


def _apart(lines: Sequence[str], folder: Path, ending: Path) -> list[str]:
    """In a shell of their own, which starts in `folder` and leaves its exit code in `ending`."""
    start = f"cd {shlex.quote(str(folder))} || exit"
    return ["(", start, _STRICT, *lines, ")", f"echo $? > {shlex.quote(str(ending))}"]


def _exit_code(path: Path) -> int | None:
    written = (files.read_bytes(path) or b"").strip()
    return int(written) if written.isdigit() else None


def _run_script(script: Path, folder: Path, env: Mapping[str, str], seconds: float) -> int | None:
    """The exit code, or None when the time is up. Whatever it started ends with it."""
    quiet = subprocess.DEVNULL
    with (
        _signals_raise(),
        subprocess.Popen(
            [_bash(), str(script)],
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


@dataclass(frozen=True)
class Ran:
    setup: Result | None
    checks: list[Result]


def run(setup: str, scripts: Sequence[Script], scratch: Path, root: Path, seconds: float) -> Ran:
    """The checks inherit the variables that the set-up exports. One that fails stops no other."""
    isolation, head = Isolation(root, scratch), worktree.head(scratch)
    differed = {tree for tree in isolation.trees if worktree.differs(tree, head)}
    with tempfile.TemporaryDirectory(prefix=".run-", dir=scratch.parent) as temporary:
        folder = Path(temporary)
        first = ShellCommand(setup or ":", folder / "setup")
        probe = ShellCommand(_PROBE, folder / "probe")
        groups = {
            folder / f"{n}.end": [
                ShellCommand(text, folder / f"{n}-{k}") for k, text in enumerate(each)
            ]
            for n, each in enumerate(scripts)
        }
        lines = [_STRICT, *first.lines(), '[ "$nxs_failed" = 0 ] || exit']
        lines += ["set +e; trap - ERR", *(probe.lines() if groups else [])]
        for ending, commands in groups.items():
            lines += _apart([*chain(*map(ShellCommand.lines, commands))], scratch, ending)
        (folder / "script").write_bytes(os.fsencode("\n".join(lines) + "\n"))
        code = _run_script(folder / "script", scratch, isolation.traced(folder / "python"), seconds)

        @cache
        def differs(tree: Path) -> bool:
            return tree in differed or worktree.differs(tree, head)

        # Looking for ways out takes time, and matters only where some tree differs.
        def ways_out(command: ShellCommand) -> list[Reach]:
            if not any(map(differs, isolation.trees)):
                return []
            found = isolation.of_command(command.text, command.trace())
            return [reach for reach in found if differs(reach.tree)]

        prepared = first.result(code)
        if prepared.code != 0:
            why = "not run, the set-up failed"
            return Ran(prepared, [Result(text, why=why) for text in chain(*scripts)])
        shared = [Reach(tree, f"in the set-up, {how}") for tree, how in ways_out(first)]
        if groups and any(map(differs, isolation.trees)):
            found = isolation.of_scratch("\n".join(chain([setup], *scripts)), probe.trace())
            shared += [reach for reach in found if differs(reach.tree)]
        results = []
        for ending, commands in groups.items():
            reaches = shared
            for command in commands:
                # What a command did to its shell, such as `cd`, holds for those after it.
                reaches = ways_out(command) + reaches
                result = command.result(_exit_code(ending) if ending.exists() else code)
                results.append(replace(result, reach=reaches[0].how if reaches else ""))
        return Ran(prepared if setup else None, results)
