"""`nxs status`: where this clone stands, without the network."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gitstore import config
from gitstore.base.jsonform import json_form
from gitstore.base.text import counted
from gitstore.board.view import LostClaim
from gitstore.git.remotes import default_remote
from gitstore.githooks import state as githooks
from gitstore.log import Log, in_brief, problems
from gitstore.log.sync.counting import unsynced_ops
from gitstore.memory.document import NAME
from gitstore.memory.review.branch import RECORDS, approval
from gitstore.module import Summary

from . import modules

_IN_SYNC = "document in sync at"


@dataclass(frozen=True)
class Status:
    """`unsynced` counts the ops that `remote` lacked at the last sync or fetch."""

    root: str
    memories: int
    unsorted: int
    pending: int
    items: dict[str, int]
    threads: int
    remote: str | None
    unsynced: int
    conflicts: int
    lost_claims: list[LostClaim]
    document: str
    hooks: list[str]
    skipped: list[str]
    personal: list[str]
    text: str = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        return {name: json_form(value) for name, value in vars(self).items() if name != "text"}


def gather(log: Log, compare: Callable[[], str], personal: list[str]) -> Status:
    """`compare` gives the document's status. `personal` are the folders of the user's stores."""
    of_modules = modules.combined(module.status(log) for module in modules.declared())
    whole = of_modules.plus(_of_clone(log, compare))
    rows = [f"{label + ':':10}{value}" for label, value in whole.rows.items()]
    rows += [f"personal: {folder}" for folder in personal]
    return Status(**whole.fields, personal=personal, text="\n".join([*rows, *whole.notices]))


def _of_clone(log: Log, compare: Callable[[], str]) -> Summary:
    remote = default_remote(log.repo)
    unsynced = unsynced_ops(log, remote)
    drift = _document(log, compare)
    hooks = [name for name, site in githooks.wanted(log.repo).items() if site.is_active()]
    skipped = log.query(problems)
    return Summary(
        {
            "root": log.repo.root,
            "remote": remote,
            "unsynced": unsynced,
            "document": drift,
            "hooks": hooks,
            "skipped": skipped,
        },
        {
            "unsynced": f"{counted(unsynced, 'op')} ({remote or 'no remote'})",
            "document": drift,
            "hooks": ", ".join(hooks) or "none",
        },
        [*in_brief(skipped), *githooks.caveats(log.repo)],
    )


def _document(log: Log, compare: Callable[[], str]) -> str:
    """While the log and the files stand still, an agreement is remembered."""
    paths = (os.path.join(log.repo.root, name) for name in (NAME, RECORDS, config.PATH))
    found = [os.lstat(path) for path in paths if os.path.lexists(path)]
    files = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found]
    basis = repr((log.tip(), approval(log.repo), files))
    if log.facts.get(_IN_SYNC) == basis:
        return "in_sync"
    status = compare()
    # A file that has just changed could change again within the same tick of its clock.
    if status == "in_sync" and all(time.time() - each.st_ctime > 2 for each in found):
        log.facts.set(_IN_SYNC, basis)
    return status
