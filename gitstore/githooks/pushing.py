"""The pre-push step: sync with the remote that is being pushed to."""

import os
import re
import sys
from collections.abc import Iterable
from itertools import chain

from gitstore.base.errors import NxsError
from gitstore.git.remotes import default_remote
from gitstore.log import Log
from gitstore.log.sync.api import SyncReport, offer, sync
from gitstore.log.sync.rebuilding import withhold_withdrawn
from gitstore.log.sync.remote import Remote

# A remote that hangs must not hold up the user's own push for long.
_TIMEOUT_SECONDS = 20
_DEADLINE_SECONDS = 120
_OUR_REFS = re.compile(r"refs/nxs/(log|\*)|(refs/)?(notes/nxs|(heads/)?nxs/log)")
_DRY_RUN = re.compile(r"--dry(-r(un?)?)?|-[fuqvd46]*n[fuqvd46]*")


class Stopped(NxsError):
    def __init__(self) -> None:
        cause = "this push would have sent texts that were forgotten or undone in this clone"
        super().__init__("sync", cause, remedy="they are out of the log now, so push again")


def pre_push(log: Log, name: str | None, pushed_refs: str, as_branch: bool) -> SyncReport | None:
    """Nothing is synced in a dry run, or under a push of our own refs.

    Git has planned such a push against what the remote held before this hook.
    """
    tip, arguments = log.tip(), _outer_git_arguments()
    if tip is None or any(map(_DRY_RUN.fullmatch, arguments)):
        return None
    words = re.split(r"[\s:+]", " ".join([pushed_refs, *arguments]))
    if "--mirror" in arguments or any(map(_OUR_REFS.fullmatch, words)):
        if withhold_withdrawn(log) != tip:
            raise Stopped
        return None
    if log.repo.setting("nxs.sync") == "false":
        return None
    remote = Remote(log.repo, name, _TIMEOUT_SECONDS)
    if remote.target == default_remote(log.repo):
        return sync(log, remote, as_branch=as_branch, deadline=_DEADLINE_SECONDS)
    if not remote.is_chosen():
        return None  # A deploy target or a public mirror must not get the log unasked.
    # A push to a contributor's fork must not carry the fork's memories into the team's.
    return offer(log, remote, tip, as_branch=as_branch)


def _outer_git_arguments() -> list[str]:
    """Git tells a hook nothing of its options, so they are read from the process table."""
    if "GIT_EXEC_PATH" not in os.environ:
        return []  # Not started by git.
    from gitstore.base import processtable  # The other hooks need no psutil.

    gits: Iterable[list[str]] = filter(_is_git, processtable.ancestors())
    if sys.platform == "win32":
        # Git's shell starts each program from a process that then ends, which breaks the chain.
        nearby = filter(_is_git, processtable.working_here())
        gits = chain(gits, (words for words in nearby if "push" in words))
    return next(iter(gits), [""])[1:]


def _is_git(words: list[str]) -> bool:
    return os.path.basename(words[0]).lower().removesuffix(".exe") in ("git", "git-push")
