"""The document's pieces in the cache, stored in reading order so that it is one sequential read."""

from gitstore.log import Db, Entity, View
from gitstore.memory import MODULE
from gitstore.memory.record import items_of, memory_of, position

from .text import RULE, Passage, assemble, pieces

_SCHEMA = (
    "CREATE TABLE memory_document (position PRIMARY KEY, key, line, text) WITHOUT ROWID",
    "CREATE UNIQUE INDEX memory_document_by_key ON memory_document (key)",
)
# SQLite joins entries in half the time that it takes to hand them over one by one. In runs of
# some hundred it needs no buffer as large as the document, whose pages would all be new.
_RUN = """
SELECT count(*), CAST(group_concat(line, '') AS BLOB), CAST(group_concat(text, ?) AS BLOB)
FROM (SELECT line, text FROM memory_document WHERE position >= ? AND position < ? ORDER BY position)
"""
_NEXT_START = (
    "SELECT position FROM memory_document WHERE position >= ? ORDER BY position LIMIT 1 OFFSET 500"
)
_END = "~"
"""Above every position, since each starts with a digit."""


def _update(db: Db, key: str, entity: Entity | None) -> list[str]:
    db.execute("DELETE FROM memory_document WHERE key = ?", (key,))
    if entity and (memory := memory_of(entity)) and not items_of(memory):
        line, text = pieces(Passage(key, memory.introduction, memory.body))
        row = (position(memory, entity), key, line, text)
        db.execute("INSERT INTO memory_document VALUES (?, ?, ?, ?)", row)
    return []  # The memory view reports what has to be skipped.


VIEW = View("document", MODULE, 1, _SCHEMA, _update)


def rendered(db: Db) -> list[bytes]:
    """In parts, since a write has no need of a second copy."""
    total, runs, start = 0, [], ""
    while start != _END:
        (end,) = db.execute(_NEXT_START, (start,)).fetchone() or (_END,)
        count, lines, texts = db.execute(_RUN, (RULE, start, end)).fetchone()
        runs.append((lines, texts))
        total, start = total + count, end
    return assemble(total, runs)
