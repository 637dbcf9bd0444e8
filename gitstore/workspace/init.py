"""`nxs init`: join the team's store where there is one, and start it where there is none."""

import os
from dataclasses import dataclass

from gitstore import config
from gitstore.base.errors import NxsError
from gitstore.git.remotes import default_remote, homes, works_by_pull_request
from gitstore.git.transfer import Progress
from gitstore.importers.discover import Lead, leads
from gitstore.log import Log
from gitstore.log.refs import NOTES
from gitstore.log.sync.api import join_remote
from gitstore.log.sync.remote import Remote
from gitstore.memory import view
from gitstore.memory.document import NAME
from gitstore.memory.document.drift import predates_document
from gitstore.memory.document.fallback_index import borrowed_lines
from gitstore.memory.review.document import ReviewedDocument

from . import formatters

_UNTRACKED = (
    f"this checkout had no {config.PATH}; if the team has committed one, "
    f"delete .nxs and {NAME} here before you pull"
)
_FORK = (
    f"{NAME} has memories, but no remote here has their log; a forge leaves it out of a fork. "
    "Run `git remote add upstream URL` and `nxs init` again. Until then agents get the file's index"
)
_PULL_REQUESTS = (
    f"This project merges pull requests. `nxs init --pull-requests` lets writes leave {NAME} "
    "alone, and `nxs init --review` also lets pull requests approve what agents are told"
)
_STARTED_APART = (
    "This project merges pull requests, so it starts as with --pull-requests: writes leave "
    f"{NAME} alone, and `nxm doc --publish` proposes it. --no-pull-requests declines"
)


@dataclass(frozen=True)
class InitReport:
    """`store` is created, joined (fetched from `remote`) or existing."""

    root: str
    store: str
    remote: str | None
    memories: int
    config: str
    document: str
    found: list[Lead]
    """What the project has that could be imported."""
    advice: list[str]


def settings_for(
    sync_ref: str | None, pull_requests: bool | None, review: bool
) -> dict[str, object]:
    changes: dict[str, object] = {}
    if sync_ref is not None:
        changes["sync.ref"] = config.checked("sync.ref", sync_ref)
    if pull_requests or review:
        changes["document.update"] = "commit"
    elif pull_requests is False:
        changes["document.update"] = "write"
    if review:
        changes["review.required"] = True
    return changes


def init(
    log: Log,
    document: ReviewedDocument,
    changes: dict[str, object],
    refresh: bool,
    timeout: float | None,
    progress: Progress | None,
) -> InitReport:
    root = log.repo.root
    before = config.load(log.repo, log.warn)
    starts_review = "review.required" in changes and not before.review_required
    store = "existing" if log.tip() else "created"
    log.join_fetched(quietly=True)
    remote = default_remote(log.repo)
    for name in homes(log.repo):  # A forge leaves the log out of a fork.
        peer = Remote(log.repo, name, timeout, progress)
        # Once a clone has met its team's store, init has no more business on the network.
        if store == "created" or not _has_met(log, peer):
            _join(log, peer)
            store = "joined" if _has_met(log, peer) else store
        if _has_met(log, peer):
            remote = name
            break
    log.start()
    pull_brings_it = not changes and not config.exists(log.repo) and predates_document(log.repo)
    is_open = before.document_follows_writes and "document.update" not in changes
    merges_requests = is_open and not pull_brings_it and works_by_pull_request(log.repo)
    if starts_apart := merges_requests and store == "created" and not config.exists(log.repo):
        changes = {**changes, "document.update": "commit"}
    follows = changes.get("document.update", before.document_update) == "write"
    if not pull_brings_it and config.save(log.repo, changes) and store == "joined" and not changes:
        log.warn(_UNTRACKED)
    if starts_review:
        document.write()  # Committed with the setting, the records leave agents no gap.
    elif (refresh and follows) or not os.path.lexists(document.path):
        document.refresh()
    memories = log.read(view.VIEW, view.tally).active
    settings, found = os.path.join(root, config.PATH), leads(log, store_is_empty=not memories)
    advice = [_FORK] if borrowed_lines(log) else []
    if not pull_brings_it:
        advice += [*formatters.keep_away(log.repo), *formatters.warnings(log.repo)]
    if starts_review:
        advice.append(
            "For your teammates, review begins once these settings are on the default branch"
        )
    if merges_requests:
        advice.append(_STARTED_APART if starts_apart else _PULL_REQUESTS)
    return InitReport(root, store, remote, memories, settings, document.path, found, advice)


def _join(log: Log, peer: Remote) -> None:
    try:
        join_remote(log, peer)
    except NxsError as error:
        if error.kind != "sync":
            raise
        log.facts.mark_started_alone()
        log.warn(f"going on without the remote's memories: {error.msg}")


def _has_met(log: Log, peer: Remote) -> bool:
    return any(f.ref != NOTES and log.facts.is_joined(f.oid) for f in peer.fetched())
