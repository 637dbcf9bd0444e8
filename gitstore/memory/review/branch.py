"""The default branch as last fetched: whether review is on, what it approves, what it has merged.

Every read asks, so the answer is kept beside a fingerprint of the files in which git has its refs.
What only a new answer needs is behind a door.
"""

import contextlib
import json
import os
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.files import read_bytes, write_atomic
from gitstore.git.remotes import default_branch, default_candidates, homes, remote_names
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.log.folders import disposable
from gitstore.memory import CHANGE_FILES

RECORDS = ".nxs/approved.json"
_CONFIG = ".nxs/config.toml"


class Trunk(NamedTuple):
    """The ids of what the default branch holds. Where that has not been fetched, `ref` is None."""

    ref: str | None = None
    records: str | None = None
    document: str | None = None
    changes: str | None = None
    is_reviewed: bool = False

    @property
    def basis(self) -> str:
        """It changes whenever what is approved may have."""
        return f"{self.records} {self.document} {self.changes}"


def trunk_of(repo: Repository) -> Trunk:
    """Review is on if the checkout or any candidate for the default branch says so."""
    memo, asks = disposable(repo, "default-branch.json"), _checkout_asks(repo)
    try:
        known = json.loads(read_bytes(memo) or b"")
        if known["fingerprint"] == [asks, _fingerprint(repo, known["refs"])]:
            return _with_checkout(repo, known, asks)
    except (ValueError, LookupError, TypeError):
        pass
    known = _ask_git(repo, asks)
    if os.path.isdir(disposable(repo)):
        with contextlib.suppress(OSError):  # On a read-only disk, git is asked each time.
            write_atomic(memo, json.dumps(known).encode(), shared=True)
    return _with_checkout(repo, known, asks)


def approval(repo: Repository) -> Trunk | None:
    """None where review is off."""
    return trunk if (trunk := trunk_of(repo)).is_reviewed else None


def settle_changes(log: Log, trunk: Trunk) -> None:
    """Take in the merged change files and tidy the work tree's, where that is due."""
    folder = os.path.join(log.repo.root, CHANGE_FILES)
    if log.is_locked or not (trunk.changes or os.path.isdir(folder)):
        return
    fact = f"changes settled in {log.repo.git_dir!a}"
    if log.tip() and log.facts.get(fact) != f"{log.tip()} {trunk}":
        try:
            log.policy.settle_changes()
            log.facts.set(fact, f"{log.tip()} {trunk}")
        except (NxsError, OSError) as error:
            log.warn(f"the change files are not taken in yet: {as_refusal(error).msg}")


def trunk_at(repo: Repository, ref: str) -> Trunk:
    from gitstore.git.worktree import ids_at
    from gitstore.memory.document import NAME

    held = ids_at(repo, ref, [RECORDS, NAME, CHANGE_FILES, _CONFIG])
    records, config = held.get(RECORDS), held.get(_CONFIG)
    asks = config and _asks(text_of(repo, config).encode(), unreadable=bool(records))
    return Trunk(ref, records, held.get(NAME), held.get(CHANGE_FILES), bool(asks))


def blob_at(repo: Repository, commit: str, path: str) -> str | None:
    return repo.offline("rev-parse", "-q", "--verify", f"{commit}:{path}", check=False).text or None


def text_of(repo: Repository, blob: str) -> str:
    """A partial clone fetches the blob now if it has to."""
    return repo.git("cat-file", "blob", blob).out.decode("utf-8-sig", errors="replace")


def _checkout_asks(repo: Repository) -> bool:
    """A read of the setting that every command can afford: the line as nxs writes it, or none."""
    data = read_bytes(os.path.join(repo.root, _CONFIG)) or b""
    if b"true" not in data.replace(b"\0", b""):
        return False
    if b"\n[review]\nrequired = true\n" in b"\n" + data:
        return True
    return _asks(data, unreadable=b"required" in data)


def _asks(data: bytes, *, unreadable: bool) -> bool:
    from gitstore import config
    from gitstore.base.textfile import decode

    try:
        return config.of_text(decode(data, _CONFIG)).review_required
    except NxsError:
        return unreadable


def _with_checkout(repo: Repository, known: dict[str, Any], asks: bool) -> Trunk:
    """Where the default branch is missing, records in the checkout show that it may ask."""
    trunk = Trunk(*known["trunk"])
    is_doubtful = known["unfetched"] and os.path.exists(os.path.join(repo.root, RECORDS))
    return trunk._replace(is_reviewed=True) if asks or is_doubtful else trunk


def _ask_git(repo: Repository, asks: bool) -> dict[str, Any]:
    from gitstore.git.commits import is_ancestor

    remotes = homes(repo)
    candidates = [ref for remote in remotes for ref in default_candidates(repo, remote)]
    refs = [
        "refs/remotes",
        *(f"refs/remotes/{remote}{end}" for remote in remotes for end in ("", "/HEAD")),
    ]
    unfetched = not candidates and bool(remotes or remote_names(repo))
    if asks and not candidates and not unfetched:  # Without a remote, a local merge approves.
        refs.append("refs/heads")
        candidates = [*filter(repo.ref, [f"refs/heads/{default_branch(repo)}"])]
    refs += candidates
    fingerprint = [asks, _fingerprint(repo, refs)]
    trunks = [trunk_at(repo, ref) for ref in candidates]
    chosen, *others = [each for each in trunks if each.is_reviewed] or trunks or [Trunk()]
    for other in others:  # A fork's default branch lags behind the original's.
        ours, theirs = str(chosen.ref), str(other.ref)
        if ours.split("/")[2] != theirs.split("/")[2] and is_ancestor(repo, ours, theirs):
            chosen = other
    return {"refs": refs, "fingerprint": fingerprint, "trunk": chosen, "unfetched": unfetched}


def _fingerprint(repo: Repository, refs: list[str]) -> str:
    marks: list[object] = [read_bytes(os.path.join(repo.common_dir, refs[-1]))]
    for name in ("config", "packed-refs", "reftable/tables.list", *refs):
        try:
            found = os.stat(f"{repo.common_dir}/{name}")
            marks.append((found.st_ino, found.st_size, found.st_mtime_ns))
        except OSError:
            marks.append(None)
    return repr(marks)
