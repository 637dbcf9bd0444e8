"""Keeping up with a remote's default branch, by which review and change files go."""

import hashlib
import os
import re

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes
from gitstore.git.remotes import homes
from gitstore.git.versions import has_commit
from gitstore.log.store import Store

from .remote import Remote

FETCH_BRANCH = (
    *("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
    "--refmap=",
)


def follow(log: Store, remote: Remote) -> None:
    """Ask for its name, follow a rename, and fetch it for reads, or where nothing else does.

    Asking takes a connection. Where the branch is left to the user's own fetches, it waits for one.
    """
    if not remote.named or remote.of not in homes(log.repo):
        return
    fact = f"default branch of {remote.of!a} left at"
    if log.facts.get(fact) == _standing(remote) and not log.policy.reads_default_branch():
        return
    try:
        listed = remote.run("look at", "ls-remote", "--symref", "--", remote.target, "HEAD").text
        if found := re.search(r"(?m)^ref: refs/heads/(\S+)\tHEAD\n(\w+)\tHEAD$", listed):
            is_left = _is_fetched_anyway(remote, found[1])
            _track(log, remote, *found.groups(), is_left=is_left)
            if is_left:
                log.facts.set(fact, _standing(remote))
    except NxsError as error:
        log.warn(f"the default branch of {remote.name} was not fetched: {error.cause}")


def _track(log: Store, remote: Remote, branch: str, commit: str, *, is_left: bool) -> None:
    repo, folder = remote.repo, f"refs/remotes/{remote.of}"
    ref = f"{folder}/{branch}"
    held = repo.ref(ref)
    if held != commit and (not held or log.policy.reads_default_branch() or not is_left):
        if has_commit(repo, commit):
            repo.git("update-ref", ref, commit)
        else:
            depth = ["--depth=1"] if repo.cut_commits() and not held else []
            refspec = f"+refs/heads/{branch}:{ref}"
            done = remote.run("fetch from", *FETCH_BRANCH, *depth, "--", remote.target, refspec)
            if done.code:
                raise NxsError("sync", done.reason)
    if repo.target_of(f"{folder}/HEAD") != ref:
        repo.git("symbolic-ref", f"{folder}/HEAD", ref)


def _is_fetched_anyway(remote: Remote, branch: str) -> bool:
    sources = (
        spec.lstrip("+").partition(":")[0]
        for spec in remote.repo.settings(f"remote.{remote.of}.fetch")
    )
    return any(source in ("refs/heads/*", "refs/*", f"refs/heads/{branch}") for source in sources)


def _standing(remote: Remote) -> str:
    """It changes with git's config, and with any of the remote's fetched branches."""
    repo, folder = remote.repo, f"refs/remotes/{remote.of}/"
    config = read_bytes(os.path.join(repo.common_dir, "config"))
    state = (config, repo.target_of(f"{folder}HEAD"), sorted(repo.refs(folder).items()))
    return hashlib.sha256(ascii(state).encode()).hexdigest()
