"""Why a memory may no longer hold: its tied paths have changed, or a file that it names is gone."""

import os
from collections.abc import Collection

from gitstore.base.text import abridged
from gitstore.git.repository import Repository
from gitstore.log import Db, stored_entity
from gitstore.memory import MODULE
from gitstore.memory.snapshot import Snapshot

from . import index

_COMMITS_SEARCHED = 2000
_MOST_PATHS = 500


def doubts(snapshot: Snapshot, keys: Collection[str]) -> dict[str, str]:
    """The reason for each of these memories that has one.

    Nearly every file that a text names changes some day, so for those only its removal counts.
    """

    def query(db: Db) -> tuple[dict[str, list[str]], dict[str, dict[str, str]]]:
        named, tied = {}, {}
        for key in keys:
            rows = index.paths_of(db, key)
            named[key] = [path for kind, path in rows if kind == "named"]
            if any(kind == "about" for kind, _ in rows) and (e := stored_entity(db, MODULE, key)):
                tied[key] = e.value("about")
        return named, tied

    named, tied = index.read(snapshot, query) if keys else ({}, {})
    gone = _removed(snapshot.repo, {path for paths in named.values() for path in paths})
    reasons = {}
    for key, paths in named.items():
        if lost := [path for path in paths if path in gone]:
            reasons[key] = f"{abridged(lost, 2)} has gone"
    if tied:
        from gitstore.memory.staleness import find_stale

        reasons |= {stale.key: stale.reason for stale in find_stale(snapshot.log, tied)}
    return reasons


def _removed(repo: Repository, paths: set[str]) -> set[str]:
    """Those that were files of this project, since a text also names URLs and others' files."""
    inner = (path for path in paths if not {"", ".", ".."} & set(path.split("/")))
    absent = sorted(p for p in inner if not os.path.lexists(os.path.join(repo.root, p)))
    if not absent:
        return set()
    spec = ["--", *absent[:_MOST_PATHS]]

    def git(*args: str, stdin: bytes = b"") -> set[str]:
        done = repo.offline("--literal-pathspecs", *args, *spec, stdin=stdin, check=False)
        return set(done.text.split("\0"))

    commits = repo.offline("rev-list", f"-{_COMMITS_SEARCHED}", "HEAD", "--", check=False).out
    removals = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
    committed = git("diff-tree", "--stdin", "-r", "--no-commit-id", *removals, stdin=commits)
    return (committed | git("diff-index", *removals, "HEAD")).intersection(absent)
