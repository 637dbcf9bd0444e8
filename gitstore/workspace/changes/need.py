"""Whether a write needs a change file, because it would otherwise not reach the team."""

import os
from collections.abc import Sequence

from gitstore.git.remotes import UPSTREAM, default_remote, is_configured
from gitstore.git.repository import Repository
from gitstore.hosts.known import in_cloud
from gitstore.log.ops import Op
from gitstore.log.refs import fetched_log
from gitstore.log.sync.refused import was_refused


def cannot_push(repo: Repository) -> bool:
    """A fork takes the log, but the project that it contributes to never sees that."""
    return in_cloud() or was_refused(repo) or _is_fork(repo)


def may_linger(repo: Repository, ops: Sequence[Op]) -> bool:
    """Whether they take back a text that another work tree may have in a file."""
    has_others = os.path.isdir(os.path.join(repo.common_dir, "worktrees"))
    return has_others and any(op.verb == "undo" or op.set.get("body", "") is None for op in ops)


def teams_log(repo: Repository) -> str | None:
    """Where the team's remote had its log when it was last fetched."""
    return fetched_log(repo, UPSTREAM if _is_fork(repo) else default_remote(repo) or "")


def _is_fork(repo: Repository) -> bool:
    has_both = is_configured(repo, UPSTREAM) and is_configured(repo, "origin")
    return has_both and fetched_log(repo, UPSTREAM) is not None
