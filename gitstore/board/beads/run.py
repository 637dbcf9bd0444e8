"""One import, from its path to its receipt."""

from dataclasses import dataclass, field
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.base.text import counted
from gitstore.board import writes
from gitstore.board.graph import cycles
from gitstore.board.item import MODULE, checked
from gitstore.log import Log

from .issues import dropped_fields, hold_of, read_issues, time_of, values_of
from .links import Registers, add_links, blockers


@dataclass(frozen=True)
class BoardImport:
    """Each of `skipped` has an `id` and a `reason`: a whole issue, or a part of one.

    `deferred` has ids by what held them back in beads. `dropped` names the fields that are lost.
    """

    dry_run: bool
    ids: list[str] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    deferred: dict[str, list[str]] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {"imported": len(self.ids), **vars(self)}

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append({"id": name, "reason": reason})


def import_beads(log: Log, path: str, dry_run: bool, allow_secret: bool) -> BoardImport:
    receipt = BoardImport(dry_run)
    found = read_issues(path, receipt._skip)
    with log.write(allow_secret=allow_secret) as tx:
        items: Registers = {}
        causes = {}
        for item_id, issue in found.items():
            try:
                items[item_id] = values_of(issue, allow_secret)
            except NxsError as error:
                receipt._skip(item_id, error.msg)
                continue
            if hold := hold_of(issue, tx.time):
                items[item_id] |= checked(deferred=hold._asdict())
                causes[item_id] = hold.cause

        def skip_link(item_id: str, reason: str) -> None:
            if not tx.get(MODULE, item_id):
                receipt._skip(item_id, reason)

        add_links(items, found, lambda target: writes.find(tx, target), skip_link)
        news: Registers = {}
        for item_id, values in items.items():
            if tx.get(MODULE, item_id):
                receipt._skip(item_id, "it is on the board already, and is left as it is")
                continue
            news[item_id] = values
            receipt.ids.append(item_id)
            if item_id in causes:
                receipt.deferred.setdefault(causes[item_id], []).append(item_id)
        dropped = {name for i in receipt.ids for name in dropped_fields(found[i])}
        receipt.dropped.extend(sorted(dropped))
        if circled := cycles({item_id: blockers(values) for item_id, values in news.items()}):
            count = counted(len(circled), "item")
            log.warn(f"{count} of the export wait in a cycle; see `nxf blocked`")
        if not dry_run:
            # The board tells an item's age by the order of writing.
            for item_id in sorted(news, key=lambda i: time_of(found[i], "created_at")):
                tx.put(MODULE, item_id, "import", news[item_id])
            tx.subject = f"import {counted(len(news), 'board item')}"
    return receipt
