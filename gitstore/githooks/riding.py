"""What a commit does with change files: it takes new ones along, and drops those that are past."""

import os

from gitstore.git.remotes import default_remote
from gitstore.git.worktree import ANY_LINE_ENDS, fields
from gitstore.log import Log, state
from gitstore.log.commit import read_commit_state
from gitstore.log.refs import fetched_log
from gitstore.memory import CHANGE_FILES, MODULE
from gitstore.memory.changes import reading
from gitstore.memory.changes.file import ChangeFile, is_news
from gitstore.memory.review.branch import Trunk


def stage(log: Log) -> None:
    """The pre-commit framework has set edits to tracked files aside, so those are left alone."""
    which = "-o" if os.environ.get("PRE_COMMIT") == "1" else "-om"
    if names := fields(log.repo, "ls-files", "-z", which, "--exclude-standard", "--", CHANGE_FILES):
        adding = (*ANY_LINE_ENDS, "update-index", "--add", "--remove", "-z", "--stdin")
        log.repo.git(*adding, stdin=os.fsencode("\0".join([*names, ""])))


def fold(log: Log, trunk: Trunk) -> bool:
    """Removes the merged files whose writes the remote's log holds, and says if any are left."""
    repo, trees = log.repo, log.trees()
    theirs = read_commit_state(trees, fetched_log(repo, default_remote(repo) or "")).state

    def is_past(file: ChangeFile) -> bool:
        entity = state.entity_in(trees, theirs, MODULE, file.key)
        return not any(is_news(entity, op, name) for op, _ in file.derived() for name in op.set)

    files = reading.read(repo, trunk.changes).files
    past = [f"{CHANGE_FILES}/{name}" for name, file in files.items() if is_past(file)]
    edited = fields(repo, "diff", "-z", "--name-only", trunk.ref or "", "--", CHANGE_FILES)
    if gone := [path for path in past if path not in edited]:
        removing = ("--literal-pathspecs", "rm", "-q", "--ignore-unmatch", "--pathspec-file-nul")
        repo.git(*removing, "--pathspec-from-file=-", stdin=os.fsencode("\0".join(gone)))
    return len(past) < len(files)
