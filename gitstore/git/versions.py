"""The contents that a path has had: in this checkout's history, and on other branches."""

import os
from typing import NamedTuple

from gitstore.base.errors import NxsError

from .repository import Repository
from .worktree import fields

_MAX_COMMITS = 50
_OTHER_BRANCHES = ("--exclude=nxs/*", "--branches", "--exclude=*/nxs/*", "--remotes")


class FileVersion(NamedTuple):
    """A commit that changed the path, and the ids of what its names held afterwards."""

    commit: str
    seconds: int
    subject: str
    contents: set[str]


def versions(repo: Repository, names: list[str], *revisions: str) -> list[FileVersion]:
    """Newest first. The oldest commit of a shallow clone seems to add every file."""
    shape = ("-z", f"-{_MAX_COMMITS}", "--format=%H%x00%ct%x00%s")
    found = fields(repo, "log", *shape, *revisions, "--", *names)
    commits, times, subjects = found[0::3], map(int, found[1::3]), found[2::3]
    return [*map(FileVersion, commits, times, subjects, contents_at(repo, commits, names))]


def contents_at(repo: Repository, commits: list[str], names: list[str]) -> list[set[str]]:
    places = ["" if name == "." else name for name in names if "\n" not in name]
    asked = "".join(f"{commit}:{place}\n" for commit in commits for place in places)
    done = repo.offline("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked))
    answers, each = done.text.split("\n"), len(places)
    return [
        {answer for answer in answers[i * each : (i + 1) * each] if answer.isalnum()}
        for i in range(len(commits))
    ]


def branches_that_had(repo: Repository, names: list[str], content: str) -> list[str]:
    """The branches on which the path has had this content, in a commit that HEAD lacks."""
    elsewhere = versions(repo, names, *_OTHER_BRANCHES, "--not", "HEAD")
    commits = [version.commit for version in elsewhere if content in version.contents]
    return branches_with(repo, commits) if commits else []


def branches_with(repo: Repository, commits: list[str]) -> list[str]:
    """The local and remote branches that contain any of these commits."""
    contains = (f"--contains={commit}" for commit in commits)
    shape = "--format=%(refname:short)"
    return repo.offline("for-each-ref", shape, *contains, "refs/heads", "refs/remotes").text.split()


def has_commit(repo: Repository, commit: str) -> bool:
    return repo.offline("cat-file", "-e", f"{commit}^{{commit}}", check=False).code == 0


def shallow_ends(repo: Repository) -> dict[str, int]:
    """The commits at which HEAD's history is cut off, with their times."""
    cut = repo.cut_commits()
    if not cut:
        return {}
    roots = repo.offline("rev-list", "--timestamp", "--max-parents=0", "HEAD", "--", check=False)
    dated = map(str.split, roots.text.splitlines())
    return {commit: int(seconds) for seconds, commit in dated if commit in cut}


def changed_since(repo: Repository, base: str) -> list[str]:
    """The files in which the work tree differs from where it forked off `base`."""
    fork = repo.offline("merge-base", "--end-of-options", base, "HEAD", check=False)
    if fork.code:
        raise NxsError(
            "validation",
            f"'{base}' is no commit that shares history with HEAD here",
            remedy="fetch it, and in a shallow clone run `git fetch --unshallow`",
        )
    return fields(repo, "diff", "-z", "--name-only", "--no-renames", fork.text, "--", check=True)
