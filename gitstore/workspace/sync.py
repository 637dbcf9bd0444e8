"""`nxs sync`: the log's sync, then the document, then what each module has to say about it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitstore import config
from gitstore.base.errors import NxsError
from gitstore.base.jsonform import json_form
from gitstore.base.text import abridged
from gitstore.base.visible import visible_line
from gitstore.git.remotes import UPSTREAM, default_remote, homes
from gitstore.git.transfer import Progress
from gitstore.log import Log
from gitstore.log.refs import LOG
from gitstore.log.sync.api import Overruled, SyncReport, join_remote, sync
from gitstore.log.sync.remote import Remote
from gitstore.memory import MODULE
from gitstore.memory.changes.carried import record_committed
from gitstore.memory.document.file import Document
from gitstore.memory.review.branch import approval, settle_changes, trunk_of

from . import modules

_NAMED = 6


@dataclass(frozen=True)
class Synced(SyncReport):
    """`notices` are the lines that a person should heed: overruled edits and open conflicts."""

    conflicts: int
    keys: list[str]
    notices: list[str] = field(repr=False)

    @property
    def news(self) -> list[str]:
        """A line on the memories that have changed, if any have."""
        more = f" ({len(self.keys)} memories; see `nxm log`)" if len(self.keys) > _NAMED else ""
        named = abridged([key[:200] for key in self.keys[: _NAMED + 1]], _NAMED)
        return [visible_line(f"  changed: {named}{more}")] if self.keys else []

    def as_json(self) -> dict[str, Any]:
        return {
            name: json_form(value)
            for name, value in vars(self).items()
            if name not in ("notices", "brought")
        }


class Peer(NamedTuple):
    """A remote as the user names it, or None for the default one; and how to talk to it."""

    name: str | None
    timeout: float | None
    progress: Progress | None


def sync_clone(
    log: Log,
    peer: Peer,
    *,
    push: bool,
    allow_unrelated: bool = False,
    redo: bool = False,
    asked: bool = True,
) -> Synced:
    if redo and not push:
        cause = "redo rebuilds the commits for a push"
        raise NxsError("validation", cause, remedy="leave out --redo or --pull")
    remote, settings = Remote(log.repo, *peer), config.load(log.repo, log.warn)
    as_branch, follows = settings.sync_ref == "branch", settings.document_follows_writes
    before = log.repo.ref(LOG)
    report = None
    if push and (reviewed := approval(log.repo)):
        record_committed(log, reviewed.ref)
    try:
        report = sync(
            log,
            remote,
            push=push,
            as_branch=as_branch,
            allow_unrelated=allow_unrelated,
            redo=redo,
            asked=asked,
        )
    finally:
        # What was received is in the store even where the push then failed.
        settle_changes(log, trunk_of(log.repo))
        arrived = report is not None or log.repo.ref(LOG) != before
        if arrived and follows and not approval(log.repo):
            Document(log).refresh()
    if push and remote.target != default_remote(log.repo):
        with log.afterwards(f"a push will not send it to {remote.name}", "run the sync again"):
            remote.choose()
    return summed_up(log, report)


def summed_up(log: Log, report: SyncReport) -> Synced:
    said = modules.combined(m.after_sync(log) for m in modules.declared() if m.after_sync)
    notices = [*_overruled_lines(report.overruled), *said.notices]
    keys = [key for module, key in report.brought if module == MODULE]
    return Synced(**vars(report), **said.fields, keys=keys, notices=notices)


def _overruled_lines(overruled: list[Overruled]) -> list[str]:
    edits: dict[str, list[str]] = {}
    for edit in overruled:
        edits.setdefault(f"{edit.module} {edit.key}, by {edit.author}", []).append(edit.register)
    return [f"  overruled: {what} ({', '.join(registers)})" for what, registers in edits.items()]


def fetch_only(log: Log, timeout: float | None = None) -> None:
    """Join the default remote's log. Nothing is pushed, and the work tree is left alone."""
    if log.tip() is None and not log.expected():
        return
    for name in homes(log.repo):
        # A forge leaves the log out of a fork, so a clone without one also asks the original.
        if name != UPSTREAM or log.tip() is None or Remote(log.repo, name).known():
            join_remote(log, Remote(log.repo, name, timeout))
