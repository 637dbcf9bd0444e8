"""The op log under refs/nxs: generic entities of registers. It knows no module's meaning.

A module uses the names below, `transaction` where it writes, `picks` and `copies`.
The workspace and the git hooks also use `refs`, `remote`, `sync`, `unsynced`, `erasing` and
`recovery`. Everything else is private to this package.
"""

from typing import TYPE_CHECKING

from .cache.database import Db
from .cache.entities import (
    contested,
    count_contested,
    in_brief,
    stored_entity,
    stored_keys,
    stored_serial,
    stored_with,
)
from .cache.views import View
from .entity import MAX_CLOCK, Entity, Register, Stamp, Write, decode, encode, join, same, sortable
from .store import Log

if TYPE_CHECKING:
    from .cache.derived import Changes, Derived, put_derived
    from .ops import ErasedBy, Op

__all__ = [
    "MAX_CLOCK",
    "Changes",
    "Db",
    "Derived",
    "Entity",
    "ErasedBy",
    "Log",
    "Op",
    "Register",
    "Stamp",
    "View",
    "Write",
    "contested",
    "count_contested",
    "decode",
    "encode",
    "in_brief",
    "join",
    "put_derived",
    "same",
    "sortable",
    "stored_entity",
    "stored_keys",
    "stored_serial",
    "stored_with",
]

_LATE = {
    "Changes": ".cache.derived",
    "Derived": ".cache.derived",
    "put_derived": ".cache.derived",
    "Op": ".ops",
    "ErasedBy": ".ops",
}


def __getattr__(name: str) -> object:
    """A plain read needs none of these, and the agents' hooks make one after every tool call."""
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_LATE[name], __name__), name)
