"""Files that a text names and the project has lost.

Nearly every file that a text names changes some day, so for those only its removal counts.
"""

import os
from collections.abc import Iterable

from gitstore.git.repository import Repository


def gone(repo: Repository, paths: Iterable[str]) -> set[str]:
    """Those that were files of this project, since a text also names URLs and others' files."""
    inner = (path for path in set(paths) if not {"", ".", ".."} & set(path.split("/")))
    absent = sorted(p for p in inner if not os.path.lexists(os.path.join(repo.root, p)))
    if not absent:
        return set()
    from gitstore.git.worktree import fields, ids_at

    from .history import CodeHistory

    with CodeHistory(repo, hasty=True) as history:
        lost = {*ids_at(repo, "HEAD", absent), *history.removed(absent)}
    if all("/" in path for path in lost):
        return lost
    # A bare name may mean a file in any folder.
    in_folders = (path for path in fields(repo, "ls-files", "-z") if "/" in path)
    return lost - {path.rpartition("/")[2] for path in in_folders}
