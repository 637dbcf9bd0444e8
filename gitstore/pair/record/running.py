"""Runs the pair's set-up and then a unit's checks in a scratch tree."""

import os
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from gitstore.base import files
from gitstore.pair.rules.results import Result
from gitstore.pair.rules.verify import Script

from . import bash, worktree
from .bash import ShellCommand
from .isolation import TRACE, Isolation, Reach

# Starts the Pythons that the checks will find, so that the tracer sees their import paths.
_PROBE = "python3 -c ''; python -c ''"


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
        first, probe = (
            ShellCommand(setup or ":", folder / "setup"),
            ShellCommand(_PROBE, folder / "probe"),
        )
        groups = {
            folder / f"{n}.end": [
                ShellCommand(text, folder / f"{n}-{k}") for k, text in enumerate(each)
            ]
            for n, each in enumerate(scripts)
        }
        lines = bash.strict([*_traced(first), '[ "$nxs_failed" = 0 ] || exit'])
        lines += ["set +e; trap - ERR", *(_traced(probe) if groups else [])]
        for ending, commands in groups.items():
            lines += bash.apart([*chain(*map(_traced, commands))], scratch, ending)
        (folder / "script").write_bytes(os.fsencode("\n".join(lines) + "\n"))
        code = bash.run(folder / "script", scratch, isolation.traced(folder / "python"), seconds)

        @cache
        def differs(tree: Path) -> bool:
            return tree in differed or worktree.differs(tree, head)

        # Looking for ways out takes time, and matters only where some tree differs.
        def ways_out(command: ShellCommand) -> list[Reach]:
            if not any(map(differs, isolation.trees)):
                return []
            found = isolation.of_command(command.text, _trace(command))
            return [reach for reach in found if differs(reach.tree)]

        prepared = first.result(code)
        if prepared.code != 0:
            why = "not run, the set-up failed"
            return Ran(prepared, [Result(text, why=why) for text in chain(*scripts)])
        shared = [Reach(tree, f"in the set-up, {how}") for tree, how in ways_out(first)]
        if groups and any(map(differs, isolation.trees)):
            found = isolation.of_scratch("\n".join(chain([setup], *scripts)), _trace(probe))
            shared += [reach for reach in found if differs(reach.tree)]
        results = []
        for ending, commands in groups.items():
            reaches = shared
            for command in commands:
                # What a command did to its shell, such as `cd`, holds for those after it.
                reaches = ways_out(command) + reaches
                result = command.result(bash.exit_code(ending) if ending.exists() else code)
                results.append(replace(result, reach=reaches[0].how if reaches else ""))
        return Ran(prepared if setup else None, results)


def _traced(command: ShellCommand) -> list[str]:
    return [f"export {TRACE}={shlex.quote(str(command.file('trace')))}", *command.lines()]


def _trace(command: ShellCommand) -> bytes:
    return files.read_bytes(command.file("trace")) or b""
