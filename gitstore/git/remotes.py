"""Which remote and which branch a project treats as its own, and how its changes are merged."""

import itertools
import os
import re
from typing import NamedTuple

from gitstore.base.files import read_bytes

from .repository import Repository

UPSTREAM = "upstream"
_USUAL = ("main", "master", "trunk")
# The messages of GitHub and Gitea, of their squash merges, and of GitLab, Azure and Bitbucket.
_MERGED = (
    r"(?m)^Merge pull request |\(#\d+\)$|^Reviewed-on: |^See merge request "
    r"|^Merged PR \d|\(pull request #\d"
)
# A partial clone's filter follows in brackets. Older gits give no URL for a remote that has none.
_LISTED_URL = r"(?m)^(\S+)\t(?:(.*) \((?:fetch|push)\)(?: \[.*\])?)?$"


class Urls(NamedTuple):
    fetch: str
    push: list[str]


def default_remote(repo: Repository) -> str | None:
    """`origin`, else the only remote, else the one that the current branch follows."""
    names = ["origin"] if is_configured(repo, "origin") else remote_names(repo)
    if "origin" in names:
        return "origin"
    if len(names) < 2:
        return next(iter(names), None)
    followed = repo.setting(f"branch.{current_branch(repo)}.remote")
    return followed if followed in names else None


def remote_names(repo: Repository) -> list[str]:
    return repo.git("remote").text.split()


def urls_by_remote(repo: Repository) -> dict[str, Urls]:
    """As git uses them, after `insteadOf` and `pushInsteadOf`."""
    listed, found = repo.git("remote", "-v").text, {}
    for name, lines in itertools.groupby(re.findall(_LISTED_URL, listed), lambda line: line[0]):
        fetch, *push = (url or name for _, url in lines)
        found[name] = Urls(fetch, [*dict.fromkeys(push or [fetch])])
    return found


def is_configured(repo: Repository, name: str) -> bool:
    """Whether the repository's own config file has this remote. Starts no git."""
    config = read_bytes(os.path.join(repo.common_dir, "config")) or b""
    return os.fsencode(f'[remote "{name}"]') in config


def current_branch(repo: Repository) -> str | None:
    """None where HEAD is detached."""
    return repo.target_of("HEAD").removeprefix("refs/heads/") or None


def default_branch(repo: Repository) -> str | None:
    """The remote's HEAD, else a branch with one of the usual names, else the only branch."""
    remote = f"refs/remotes/{default_remote(repo)}/"
    if head := repo.target_of(f"{remote}HEAD"):
        return head.removeprefix(remote)
    for name in filter(None, (repo.setting("init.defaultBranch"), *_USUAL)):
        if repo.ref(f"refs/heads/{name}") or repo.ref(remote + name):
            return name
    branch = current_branch(repo)
    return branch if set(repo.refs("refs/heads/")) <= {f"refs/heads/{branch}"} else None


def is_on_default_branch(repo: Repository) -> bool:
    """Also where no branch is known to be the default. Most often this starts no git."""
    branch, folder = current_branch(repo), "refs/remotes/origin/"
    if head := repo.target_of(f"{folder}HEAD"):
        return branch == head.removeprefix(folder)
    return branch == "main" or (branch is not None and default_branch(repo) in (branch, None))


def homes(repo: Repository) -> list[str]:
    """The default remote, and the original of which that may be a fork."""
    names = [default_remote(repo), UPSTREAM if is_configured(repo, UPSTREAM) else None]
    return [*filter(None, dict.fromkeys(names))]


def default_candidates(repo: Repository, remote: str) -> list[str]:
    """The fetched refs that may be the remote's default branch: its HEAD, or the usual names."""
    folder = f"refs/remotes/{remote}/"
    if (head := repo.target_of(f"{folder}HEAD")) and repo.ref(head):
        return [head]
    names = filter(None, (repo.setting("init.defaultBranch"), *_USUAL, "develop", "dev"))
    return [folder + name for name in dict.fromkeys(names) if repo.ref(folder + name)]


def works_by_pull_request(repo: Repository) -> bool:
    recent = repo.offline("log", "-100", "--format=%B", "HEAD", "--", check=False)
    return re.search(_MERGED, recent.text) is not None
