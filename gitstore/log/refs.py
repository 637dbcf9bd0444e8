"""The refs in which the log and its notes live and travel."""

import os
from typing import NamedTuple

from gitstore.base import libraries
from gitstore.git.remotes import is_configured
from gitstore.git.repository import Repository

from .folders import kept

LOG = "refs/nxs/log"
BRANCH = "refs/heads/nxs/log"
NOTES = "refs/notes/nxs"
TRACKING = "refs/nxs-remotes/"
# For git's walks: the refs that are not ours.
ALL_CODE = ("--exclude=refs/nxs*", "--exclude=refs/notes/*", "--exclude=*/nxs/log", "--all")
CODE_BRANCHES = ("--exclude=nxs/log", "--branches")

_ENDINGS = {BRANCH: "/heads/log", LOG: "/log", NOTES: "/notes"}


class Fetched(NamedTuple):
    """Where a remote's `ref` stood when it was last fetched. `label` stands for the remote."""

    label: str
    ref: str
    oid: str

    @property
    def tracking(self) -> str:
        return tracking_ref(self.label, self.ref)


def tracking_ref(label: str, ref: str) -> str:
    return TRACKING + label + _ENDINGS[ref]


def url_label(url: str) -> str:
    """For a remote without a name. Its URL may hold a password."""
    return f"url-{libraries.hashlib.sha256(os.fsencode(url)).hexdigest()[:8]}"


def fetched_log(repo: Repository, label: str) -> str | None:
    """Where a remote had its log, in whichever form, when it was last fetched."""
    return repo.ref(tracking_ref(label, BRANCH)) or repo.ref(tracking_ref(label, LOG))


def all_fetched(repo: Repository) -> list[Fetched]:
    """Logs before notes. A glob also fetches refs that only resemble ours, such as a backup."""
    found = []
    for name, oid in repo.refs(TRACKING).items():
        for ref, ending in _ENDINGS.items():
            label = name.removeprefix(TRACKING).removesuffix(ending)
            if name.endswith(ending) and _is_label(repo, label):
                found.append(Fetched(label, ref, oid))
                break
    return sorted(found, key=lambda fetched: fetched.ref == NOTES)


def plain_copies(repo: Repository) -> dict[str, str]:
    """Git's own remote-tracking branches for a log that travels as a branch."""
    ending = BRANCH.removeprefix("refs/heads")
    return {
        ref: oid
        for ref, oid in repo.refs("refs/remotes/").items()
        if ref.endswith(ending)
        and _is_label(repo, ref.removeprefix("refs/remotes/").removesuffix(ending))
    }


def journal_path(repo: Repository) -> str:
    """The file that stands while the refs are being moved to a history without erased values."""
    return kept(repo, "erasing.json")


def _is_label(repo: Repository, label: str) -> bool:
    return "/" not in label or is_configured(repo, label)
