"""Whether the remote's default branch, as last fetched, asks for review, and what it approves.

Every read asks, so the answer is kept beside a fingerprint of the files in which git has its refs.
What only a new answer needs is imported for that.
"""

import contextlib
import json
import os
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, write_atomic
from gitstore.git.repository import Repository
from gitstore.log.folders import disposable

RECORDS = ".nxs/approved.json"


class Approval(NamedTuple):
    """The blobs on the default branch. Where that has not been fetched, `ref` is None."""

    ref: str | None
    records: str | None = None
    document: str | None = None


def approval(repo: Repository) -> Approval | None:
    """None where review is off."""
    memo = disposable(repo, "default-branch.json")
    try:
        known = json.loads(read_bytes(memo) or b"")
        fresh = known["fingerprint"] == _fingerprint(repo, known["refs"])
        found = _approval(repo, known) if fresh else None
    except (ValueError, LookupError, TypeError):
        fresh = False
    if fresh:
        return found
    known = _ask_git(repo)
    if os.path.isdir(disposable(repo)):
        with contextlib.suppress(OSError):  # On a read-only disk, git is asked each time.
            write_atomic(memo, json.dumps(known).encode(), shared=True)
    return _approval(repo, known)


def blob_at(repo: Repository, commit: str, path: str) -> str | None:
    return repo.offline("rev-parse", "-q", "--verify", f"{commit}:{path}", check=False).text or None


def text_of(repo: Repository, blob: str) -> str:
    """A partial clone fetches the blob now if it has to."""
    return repo.git("cat-file", "blob", blob).out.decode("utf-8-sig", errors="replace")


def asks_for_review(repo: Repository, commit: str) -> bool:
    """Where the setting cannot be read, approved records speak for it."""
    from gitstore import config

    blob = blob_at(repo, commit, config.PATH)
    try:
        return blob is not None and config.of_text(text_of(repo, blob)).review_required
    except NxsError:
        return blob_at(repo, commit, RECORDS) is not None


def _approval(repo: Repository, known: dict[str, Any]) -> Approval | None:
    if known["approval"]:
        return Approval(*known["approval"])
    if not known["unfetched"]:
        return None
    from gitstore import config

    # Without the branch nothing is approved, if the checkout says that this project reviews.
    return Approval(None) if config.load(repo, lambda warning: None).review_required else None


def _ask_git(repo: Repository) -> dict[str, Any]:
    from gitstore.git.remotes import default_branch, default_remote, remote_names

    remote = default_remote(repo)
    branch = default_branch(repo, or_the_only_one=False) if remote else None
    folder = f"refs/remotes/{remote}"
    ref = f"{folder}/{branch}"
    refs = ["refs/remotes", folder, f"{folder}/HEAD", ref]
    fingerprint = _fingerprint(repo, refs)
    commit = repo.ref(ref) if branch else None
    found = None
    if commit and asks_for_review(repo, commit):
        from gitstore.memory.document import NAME

        found = Approval(ref, blob_at(repo, commit, RECORDS), blob_at(repo, commit, NAME))
    unfetched = commit is None and bool(remote or remote_names(repo))
    return {"refs": refs, "fingerprint": fingerprint, "approval": found, "unfetched": unfetched}


def _fingerprint(repo: Repository, refs: list[str]) -> str:
    marks: list[object] = [read_bytes(os.path.join(repo.common_dir, refs[-1]))]
    for name in ("config", "packed-refs", "reftable/tables.list", *refs):
        try:
            found = os.stat(os.path.join(repo.common_dir, name))
            marks.append((found.st_ino, found.st_size, found.st_mtime_ns))
        except OSError:
            marks.append(None)
    return repr(marks)
