"""The log's record of the writes whose files have been committed on a branch.

Their pull request decides on them, so a proposal leaves them out. Otherwise a memory that was
struck or rejected there would come back.
"""

import contextlib
from collections.abc import Iterable

from gitstore.base.errors import NxsError
from gitstore.git.worktree import fields
from gitstore.log import Db, Log, stored_keys
from gitstore.log.refs import CODE_BRANCHES
from gitstore.memory import CHANGE_FILES

from .file import parse
from .reading import contents

MODULE = "carried"
"""It has an entity for each such op, under the op's id."""
COMMITTED = "committed"
STRUCK = "struck"
"""A reviewer has taken the write out of a proposal's document."""


def carried(db: Db) -> set[str]:
    return set(stored_keys(db, MODULE))


def record_committed(log: Log, trunk: str | None) -> None:
    """Of all the commits on this clone's branches that the default branch, `trunk`, lacks."""
    listing = ("log", "-z", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM")
    revisions = ("--ignore-missing", "HEAD", *CODE_BRANCHES, "--not", *filter(None, [trunk]))
    rows = fields(log.repo, *listing, *revisions, "--", CHANGE_FILES)[0::2]
    if not (blobs := [row.split()[3] for row in rows]) or log.tip() is None:
        return
    ops: list[str] = []
    for data in contents(log.repo, blobs):
        with contextlib.suppress(NxsError):  # It is named if it is ever merged.
            ops += (op.id for op in parse(data).ops)
    record(log, ops, COMMITTED)


def record(log: Log, ops: Iterable[str], fate: str) -> None:
    if new := [op for op in sorted(set(ops)) if not has_met(log, op, fate)]:
        with log.write(own=False) as tx:
            for op in new:
                tx.put(MODULE, op, "carry", {fate: True})
            tx.subject = "note writes that a proposal leaves out"


def has_met(log: Log, op: str, fate: str) -> bool:
    entity = log.entity(MODULE, op)
    return bool(entity and entity.value(fate))
