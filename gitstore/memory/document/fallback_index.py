"""The document's index, for a clone whose store has none of it, as in a fork on a forge."""

import os
import re
from collections.abc import Iterator

from gitstore.log import Db, Log, stored_entity
from gitstore.memory import MODULE
from gitstore.memory.lines import INDEX_PATTERN

from . import FIRST_LINE, NAME


def borrowed_lines(log: Log) -> list[tuple[str, str]]:
    """Each line's key and introduction; or nothing, as soon as the store knows one of the keys."""

    def query(db: Db) -> list[tuple[str, str]]:
        lines = []
        for key, introduction in _index(os.path.join(log.repo.root, NAME)):
            if stored_entity(db, MODULE, key):
                return []
            lines.append((key, introduction))
        return lines

    return log.peek(None, query)


def _index(path: str) -> Iterator[tuple[str, str]]:
    if os.path.islink(path) or not os.path.isfile(path):
        return
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        if not file.readline(200).startswith(FIRST_LINE):
            return
        while (line := file.readline(4000)) and not line.startswith("## Full text"):
            if found := re.match(INDEX_PATTERN, line):
                yield found[1], found[2].strip()
