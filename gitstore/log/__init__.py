"""The op log under refs/nxs: generic entities of registers. It knows no module's meaning.

A module reads through the names below. Where it writes or looks at the past, it also uses `ops`,
`transaction`, `history`, `withheld` and `erase.copies`; and for files of its own, `folders`.
"""

from .api import Log
from .cache.database import Db
from .cache.entities import (
    contested,
    count_contested,
    holds_module,
    in_brief,
    problems,
    stored_entity,
    stored_keys,
    stored_serial,
    stored_text,
    stored_with,
)
from .cache.views import View
from .entity import (
    MAX_CLOCK,
    Entity,
    Register,
    Stamp,
    Write,
    changes,
    decode,
    encode,
    join,
    same,
    sortable,
)

__all__ = [
    "MAX_CLOCK",
    "Db",
    "Entity",
    "Log",
    "Register",
    "Stamp",
    "View",
    "Write",
    "changes",
    "contested",
    "count_contested",
    "decode",
    "encode",
    "holds_module",
    "in_brief",
    "join",
    "problems",
    "same",
    "sortable",
    "stored_entity",
    "stored_keys",
    "stored_serial",
    "stored_text",
    "stored_with",
]
