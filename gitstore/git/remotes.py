"""Which remote and which branch a project treats as its own, and how its changes are merged."""

import os
import re

from gitstore.base.files import read_bytes

from .repository import Repository

# The messages of GitHub and Gitea, of their squash merges, and of GitLab, Azure and Bitbucket.
_MERGED = (
    r"(?m)^Merge pull request |\(#\d+\)$|^Reviewed-on: |^See merge request "
    r"|^Merged PR \d|\(pull request #\d"
)


def default_remote(repo: Repository) -> str | None:
    """`origin`, else the only remote, else the one that the current branch follows."""
    names = remote_names(repo)
    if "origin" in names or len(names) < 2:
        return "origin" if "origin" in names else next(iter(names), None)
    followed = repo.setting(f"branch.{current_branch(repo)}.remote")
    return followed if followed in names else None


def remote_names(repo: Repository) -> list[str]:
    return repo.git("remote").text.split()


def is_configured(repo: Repository, name: str) -> bool:
    """Whether the repository's own config file has this remote. Starts no git."""
    config = read_bytes(os.path.join(repo.common_dir, "config")) or b""
    return os.fsencode(f'[remote "{name}"]') in config


def current_branch(repo: Repository) -> str | None:
    """None where HEAD is detached."""
    return _target(repo, "HEAD").removeprefix("refs/heads/") or None


def default_branch(repo: Repository, *, or_the_only_one: bool = True) -> str | None:
    """The remote's HEAD, else a branch with one of the usual names, else the only branch."""
    remote = f"refs/remotes/{default_remote(repo)}/"
    if head := _target(repo, f"{remote}HEAD"):
        return head.removeprefix(remote)
    for name in filter(None, (repo.setting("init.defaultBranch"), "main", "master", "trunk")):
        if repo.ref(f"refs/heads/{name}") or repo.ref(remote + name):
            return name
    if not or_the_only_one:
        return None
    branch = current_branch(repo)
    return branch if set(repo.refs("refs/heads/")) <= {f"refs/heads/{branch}"} else None


def _target(repo: Repository, ref: str) -> str:
    return repo.git("symbolic-ref", "-q", ref, check=False).text


def works_by_pull_request(repo: Repository) -> bool:
    recent = repo.offline("log", "-100", "--format=%B", "HEAD", "--", check=False)
    return re.search(_MERGED, recent.text) is not None
