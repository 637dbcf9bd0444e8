"""What commits have done to the project's files, here and on other branches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError

from .patches import PLAIN_DIFF
from .repository import Repository
from .worktree import fields

ELSEWHERE = ("--exclude=nxs/*", "--branches", "--exclude=*/nxs/*", "--remotes", "--not", "HEAD")
"""The commits of other branches."""


class CodeCommit(NamedTuple):
    commit: str
    seconds: int
    subject: str


class PathChange(NamedTuple):
    """The ids of a file's or folder's content. One that is not there has an empty id."""

    path: str
    commit: str
    before: str
    after: str


def newest_commits(repo: Repository, most: int, *revisions: str) -> list[CodeCommit]:
    found = fields(repo, "log", "-z", f"-{most}", "--format=%H%x00%ct%x00%s", *revisions, "--")
    return [*map(CodeCommit, found[0::3], map(int, found[1::3]), found[2::3])]


def last_change(repo: Repository, start: str, path: str, *options: str, check: bool = True) -> str:
    """The newest commit from `start` back that has changed the path, or an empty text."""
    asked = ("--literal-pathspecs", "log", "-1", "-s", "--no-show-signature", "--format=%H")
    return repo.offline(*asked, *options, start, "--", path, check=check).text


def changes_by(repo: Repository, commits: Sequence[str]) -> Iterator[PathChange] | None:
    """A merge changes what it takes from no parent, and a first commit nothing.

    None where a partial clone lacks the trees.
    """
    options = ("--stdin", "-z", "-r", "-t", "-c", "--raw", "--no-renames")
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    done = repo.offline("diff-tree", *options, stdin=listed, check=False)
    return None if done.code else _parsed(iter(done.text.split("\0")))


def _parsed(parts: Iterator[str]) -> Iterator[PathChange]:
    commit = ""
    for part in parts:
        if part.startswith(":"):
            facts = part.split()
            ids = (facts[len(facts) // 2], facts[-2])
            yield PathChange(next(parts), commit, *(oid if oid.strip("0") else "" for oid in ids))
        else:
            commit = part


def is_applied(repo: Repository, branch: str, names: list[str]) -> bool:
    """Whether the work tree has what the branch did to these paths, as after a squash."""
    asked = (
        "--literal-pathspecs",
        *PLAIN_DIFF,
        "--binary",
        "-U1",
        f"HEAD...{branch}",
        "--",
        *names,
    )
    patch = repo.offline(*asked, check=False).out
    undoing = ("apply", "--check", "--reverse", "--ignore-whitespace")
    return bool(patch) and repo.offline(*undoing, stdin=patch, check=False).code == 0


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
    listing = ("diff", "-z", "--name-only", "--no-renames")
    return fields(repo, *listing, fork_point(repo, base), "--", check=True)


def fork_point(repo: Repository, base: str) -> str:
    fork = repo.offline("merge-base", "--end-of-options", base, "HEAD", check=False)
    if fork.code:
        raise NxsError(
            "validation",
            f"'{base}' is no commit that shares history with HEAD here",
            remedy="fetch it, and in a shallow clone run `git fetch --unshallow`",
        )
    return fork.text
