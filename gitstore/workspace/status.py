"""`nxs status`: where this clone stands, without the network."""

from dataclasses import dataclass, field
from typing import Any

from gitstore.base.jsonform import json_form
from gitstore.base.text import counted
from gitstore.board.view import LostClaim
from gitstore.git.remotes import default_remote
from gitstore.githooks import state as githooks
from gitstore.log import Log, in_brief, problems
from gitstore.log.sync.unsynced import unsynced_ops
from gitstore.memory.review.document import ReviewedDocument
from gitstore.module import Summary

from . import modules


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


def gather(log: Log, document: ReviewedDocument, personal: list[str]) -> Status:
    """`personal` are the folders of the user's own stores."""
    of_modules = modules.combined(module.status(log) for module in modules.declared())
    whole = of_modules.plus(_of_clone(log, document))
    rows = [f"{label + ':':10}{value}" for label, value in whole.rows.items()]
    rows += [f"personal: {folder}" for folder in personal]
    return Status(**whole.fields, personal=personal, text="\n".join([*rows, *whole.notices]))


def _of_clone(log: Log, document: ReviewedDocument) -> Summary:
    remote = default_remote(log.repo)
    unsynced = unsynced_ops(log, remote)
    drift = document.status()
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
