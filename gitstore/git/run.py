"""Running the git executable."""

import os
import re
from collections.abc import Mapping

from gitstore.base import libraries
from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath

OLDEST = (2, 30)
_BAD_USAGE = 129


class Finished:
    def __init__(self, code: int, out: bytes, err: str) -> None:
        self.code = code
        self.out = out
        self.err = err

    @property
    def text(self) -> str:
        return os.fsdecode(self.out).removesuffix("\n")

    @property
    def reason(self) -> str:
        """Git's complaint on one line, without its advice."""
        lines = (line.strip() for line in self.err.splitlines())
        said = " ".join(line for line in lines if line and not line.startswith("hint:"))
        return said or f"git exited with {self.code}"


def run_git(
    cwd: StrPath,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> Finished:
    """Run git with `env` added to the environment. With `check`, a failure is a refusal."""
    try:
        done = libraries.subprocess.run(
            ["git", *args],
            cwd=cwd,
            input=stdin,
            capture_output=True,
            env=environment(env),
        )
    except FileNotFoundError as error:
        raise not_started(error) from None
    finished = Finished(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
    if args != ("version",):
        blame_old_git(finished)
    if check and finished.code:
        verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
        raise NxsError("io", f"git {verb} failed: {finished.reason}")
    return finished


def environment(added: Mapping[str, str] | None) -> dict[str, str]:
    # Some of git's messages are matched, so they must not be translated.
    return {**os.environ, "LANGUAGE": "en", **(added or {})}


def not_started(error: FileNotFoundError) -> Exception:
    if error.filename not in ("git", None):
        return error
    return NxsError("unsupported", "git is not on PATH", remedy="install git, then try again")


def blame_old_git(finished: Finished, needed: tuple[int, int] = OLDEST) -> None:
    """The version is asked only once git has rejected an option, so the usual path pays nothing."""
    if finished.code == _BAD_USAGE and (refusal := outdated(needed)):
        raise refusal


def outdated(needed: tuple[int, int] = OLDEST) -> NxsError | None:
    """The refusal for a git that is older than `needed`, if it is."""
    found = re.search(r"(\d+)\.(\d+)", run_git(os.sep, "version").text)
    if not found or (int(found[1]), int(found[2])) >= needed:
        return None
    cause = f"git is at version {found[0]}, and nxs needs {needed[0]}.{needed[1]} or later here"
    return NxsError("unsupported", cause, remedy="upgrade git")
