"""What a proposal would change: for `nxm review`, and for the proposal's message."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace

from gitstore.base.diff import unified
from gitstore.base.jsonform import text_or_json
from gitstore.base.secrets import kind_in
from gitstore.log import Db, Entity, decode, in_brief
from gitstore.memory import WORK

from . import records
from .approved import approved_record
from .proposal import rides


@dataclass(frozen=True)
class Waiting:
    """`change` is added, changed or forgotten. `diff` is against what is approved.

    `committed`: it rides with a branch, and a proposal leaves it out.
    """

    key: str
    change: str
    authors: list[str]
    diff: str
    committed: bool = False


def password_warnings(changes: list[Waiting]) -> list[str]:
    """Its writer has allowed it, or has an older nxs; and may have been an agent."""
    added = ((c.key, re.findall(r"(?m)^\+(.*)", c.diff)) for c in changes)
    return in_brief(
        [
            f"memory '{key}' seems to hold {kind}; if it is real, revoke it, do not merge it, and "
            f"run `nxm erase {shlex.quote(key)} --everywhere`"
            for key, lines in added
            if (kind := kind_in(*lines))
        ]
    )


def in_cache(db: Db, riding: Collection[str]) -> list[Waiting]:
    found = []
    for key, data in db.execute("SELECT key, proposed FROM waiting ORDER BY key").fetchall():
        approved, proposed = approved_record(db, key), decode(data)
        committed = bool(rides(proposed, riding, approved))
        found.append(replace(described(approved, proposed), committed=committed))
    return found


def described(approved: Entity | None, proposed: Entity) -> Waiting:
    old, new = _lines(approved), _lines(proposed)
    names = records.changed_registers(approved, proposed) or ["body"]
    writes = (proposed.winner(name) or proposed.winner("body") for name in names)
    authors = sorted({write.author for write in writes if write})
    change = "changed" if old and new else "added" if new else "forgotten"
    return Waiting(proposed.key, change, authors, "\n".join(unified(old, new, context=2)))


def _lines(entity: Entity | None) -> list[str]:
    values = records.said(entity)
    body = values.pop("body", None)
    values.pop(WORK, None)
    if not isinstance(body, str):
        return []
    filed = (f"{name}: {text_or_json(value)}" for name, value in sorted(values.items()))
    return [*filed, "", *body.split("\n")]
