"""Fetching the team's log unasked: at a session start, and for a clone that has never had it.

That runs in a session of its own, which has no terminal on which git or ssh could ask for anything.
"""

import contextlib
import os
import subprocess
import sys
import time

from gitstore import config
from gitstore.base.files import write_atomic
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable
from gitstore.memory.document import FIRST_LINE, NAME

_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_WAIT_SECONDS = 6
_RETRY_SECONDS = 60


def in_background(repo: Repository) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.background"],
        cwd=repo.root,
        env={**os.environ, **repo.env, **_NEVER_ASK},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def briefly(repo: Repository) -> None:
    """A fetch that takes longer goes on by itself."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        in_background(repo).wait(_WAIT_SECONDS)


def uses_nxs(repo: Repository) -> bool:
    """Whether the checkout shows that the team has a store, even if this clone has none yet."""
    path = os.path.join(repo.root, NAME)
    if config.exists(repo):
        return True
    if not os.path.isfile(path) or os.path.islink(path):
        return False
    with open(path, "rb") as file:
        return file.read(200).startswith(FIRST_LINE.encode())


def for_first_use(repo: Repository) -> None:
    """Where that has brought nothing, not every command waits for it again."""
    if not config.exists(repo):
        return
    tried = disposable(repo, "first-fetch")
    if os.path.exists(tried) and time.time() - os.path.getmtime(tried) < _RETRY_SECONDS:
        return
    with contextlib.suppress(OSError):  # Where .git is read-only, nothing could be fetched.
        if repo.git("remote").out:
            write_atomic(tried, b"", shared=True)
            briefly(repo)
