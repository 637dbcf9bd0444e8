"""Git's output line by line, for where there may be more of it than memory holds."""

import contextlib
import subprocess
from collections.abc import Iterator, Sequence
from typing import IO

from gitstore.base import libraries
from gitstore.base.errors import NxsError

from .repository import OFFLINE, Repository
from .run import Finished, environment


@contextlib.contextmanager
def piped(repo: Repository, *commands: Sequence[str]) -> Iterator[IO[bytes]]:
    """The output of a pipeline of offline git commands. Read all of it, or raise."""
    with contextlib.ExitStack() as stack:
        errors = stack.enter_context(libraries.tempfile.TemporaryFile())
        output: IO[bytes] | None = None
        processes = []
        for args in commands:
            process = subprocess.Popen(
                ["git", *args],
                cwd=repo.root,
                env=environment({**repo.env, **OFFLINE, "GIT_FLUSH": "0"}),
                stdin=output or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
            if output:
                output.close()  # Or the writer would not notice that its reader has died.
            output = process.stdout
        assert output
        yield output
        for process in processes:
            if process.wait():
                errors.seek(0)
                failed = Finished(
                    process.returncode, b"", errors.read(500).decode(errors="replace")
                )
                raise NxsError("corrupt", f"git cannot read it ({failed.reason})")
