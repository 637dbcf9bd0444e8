"""The pre-push step: keep withdrawn texts in the clone, and sync with the remote pushed to."""

import os
import re
import sys
from collections.abc import Iterable
from itertools import chain

from gitstore.base import processtable
from gitstore.git.commits import present
from gitstore.git.remotes import default_remote
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.log.refs import ALL_CODE, CODE_BRANCHES
from gitstore.log.sync.api import SyncReport, offer, sync
from gitstore.log.sync.remote import Remote
from gitstore.log.sync.withholding import withhold_withdrawn
from gitstore.memory.changes.carried import record_committed
from gitstore.memory.review.branch import settle_changes, trunk_of

from .guard import Stopped, refuse_withdrawn

# A remote that hangs must not hold up the user's own push for long.
_TIMEOUT_SECONDS = 20
_DEADLINE_SECONDS = 120
_OUR_REFS = re.compile(r"refs/nxs/(log|\*)|(refs/)?(notes/nxs|(heads/)?nxs/log)")
_DRY_RUN = re.compile(r"--dry(-r(un?)?)?|-[fuqvd46]*n[fuqvd46]*")


def pre_push(
    log: Log, name: str | None, pushed_refs: str | None, as_branch: bool, check: bool = False
) -> SyncReport | None:
    """`pushed_refs` is git's list, or None under a hook manager that keeps it from us.

    Nothing is synced with `check`, in a dry run, or under a push of our own refs. Git has planned
    such a push against what the remote held before this hook.
    """
    tip, arguments = log.tip(), _outer_git_arguments()
    if tip is None:
        return None
    outgoing = _outgoing(log.repo, pushed_refs, arguments)
    refuse_withdrawn(log, *outgoing)
    words = re.split(r"[\s:+]", " ".join([pushed_refs or "", *arguments]))
    sends_log = "--mirror" in arguments or any(map(_OUR_REFS.fullmatch, words))
    syncs = not check and log.repo.setting("nxs.sync") != "false"
    if any(map(_DRY_RUN.fullmatch, arguments)) or not (sends_log or syncs):
        return None
    settle_changes(log, trunk := trunk_of(log.repo))
    if trunk.is_reviewed and not sends_log:
        record_committed(log, trunk.ref)
    tip = tip if sends_log else log.tip() or tip
    # An earlier release, or a command that was killed, may have left a withdrawn text in the log.
    if withhold_withdrawn(log) != tip:
        refuse_withdrawn(log, *outgoing)
        if sends_log:
            cause = "this push would have sent texts that were forgotten or undone in this clone"
            raise Stopped("sync", cause, remedy="they are out of the log now, so push again")
    if sends_log:
        return None
    remote = Remote(log.repo, name, _TIMEOUT_SECONDS)
    if remote.target == default_remote(log.repo):
        return sync(log, remote, as_branch=as_branch, deadline=_DEADLINE_SECONDS)
    if not remote.is_chosen():
        return None  # A deploy target or a public mirror must not get the log unasked.
    # A push to a contributor's fork must not carry the fork's memories into the team's.
    return offer(log, remote, tip, as_branch=as_branch)


def _outgoing(
    repo: Repository, pushed_refs: str | None, arguments: list[str]
) -> tuple[list[str], list[str]]:
    """The revisions that are pushed, and the commits that the remote has."""
    if pushed_refs is not None:
        rows = [row for row in map(str.split, pushed_refs.splitlines()) if len(row) >= 4]
        code = [row for row in rows if not _OUR_REFS.fullmatch(row[-2])]
        return present(repo, [row[-3] for row in code]), present(repo, [row[-1] for row in code])
    if "--mirror" in arguments or any("*" in word for word in arguments):
        return [*ALL_CODE], []
    words = arguments[arguments.index("push") + 1 :] if "push" in arguments else []
    named = [word.lstrip("+").partition(":")[0] for word in words]
    tips = ["--ignore-missing", "HEAD", *(name for name in named if name[:1].isalnum())]
    if "--all" in words or "--branches" in words:
        tips += CODE_BRANCHES
    return [*tips, "--tags"] if "--tags" in words else tips, []


def _outer_git_arguments() -> list[str]:
    """Git tells a hook nothing of its options, so they are read from the process table."""
    if "GIT_EXEC_PATH" not in os.environ:
        return []  # Not started by git.
    gits: Iterable[list[str]] = filter(_is_git, processtable.ancestors())
    if sys.platform == "win32":
        # Git's shell starts each program from a process that then ends, which breaks the chain.
        nearby = filter(_is_git, processtable.working_here())
        gits = chain(gits, (words for words in nearby if "push" in words))
    return next(iter(gits), [""])[1:]


def _is_git(words: list[str]) -> bool:
    return os.path.basename(words[0]).lower().removesuffix(".exe") in ("git", "git-push")
