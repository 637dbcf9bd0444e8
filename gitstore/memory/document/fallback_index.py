"""The document's index, for a clone whose store has none of it or cannot be read.

The document does not say which lines are rules. So where they would not all fit into a session
start, a small file beside it has the keys of the rules.
"""

import io
import os
import re
from collections.abc import Iterator
from typing import TextIO

from gitstore import config
from gitstore.base.budget import Budget, size_of
from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.log import Db, Log, stored_entity
from gitstore.memory import MODULE, view
from gitstore.memory.lines import INDEX_PATTERN, listed_line

from . import FIRST_KEYS, FIRST_LINE, INDEX_SCRIPT, NAME

_FIRST_KEYS_HEAD = f"# Generated. Without nxs, a session starts with these lines of {NAME}.\n"
_HEAD = f"# Project memory\n\nThe full text of each line is under its key in {NAME}.\n\n"
_FRAME = 400


def borrowed_lines(log: Log) -> list[tuple[str, str]]:
    """Each line's key and introduction; or nothing, as soon as the store knows one of the keys."""

    def query(db: Db) -> list[tuple[str, str]]:
        lines = []
        for key, introduction in _index(log.repo.root):
            if stored_entity(db, MODULE, key):
                return []
            lines.append((key, introduction))
        return _rules_first(log.repo.root, lines)

    return log.peek(None, query)


def within(root: str, room: int, approved: str | None = None) -> str:
    """As the fallback script prints it. Under review, from the `approved` document."""
    index = _index(root) if approved is None else _lines_in(io.StringIO(approved))
    lines = [listed_line(*line) for line in _rules_first(root, [*index])]
    shown = Budget(room - size_of(_HEAD + _more(len(lines)))).fill(lines, str)
    more = _more(len(lines) - len(shown)) if len(shown) < len(lines) else ""
    return _HEAD + "".join(shown) + more if lines else ""


def first_keys(db: Db, budget: int) -> bytes | None:
    """What the file should hold, if there is a need for it."""
    if view.tally(db).size + _FRAME <= budget:
        return None
    rules = Budget(budget - _FRAME).fill(view.rule_lines(db), lambda rule: listed_line(*rule[:2]))
    keys = "".join(f"{key}\n" for key in sorted(key for key, _, _ in rules))
    return (_FIRST_KEYS_HEAD + keys).encode() if keys else None


def keep_first_keys(log: Log) -> None:
    """Only for a project whose hosts are set up."""
    path = os.path.join(log.repo.root, FIRST_KEYS)
    if os.path.exists(os.path.join(log.repo.root, INDEX_SCRIPT)):
        budget = config.load(log.repo, log.warn).prime_budget
        wanted = log.peek(view.VIEW, lambda db: first_keys(db, budget))
        if wanted is None:
            remove(path)
        elif wanted != (read_bytes(path) or b"").replace(b"\r\n", b"\n"):
            write_atomic(path, wanted)


def _rules_first(root: str, lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    listed = read_bytes(os.path.join(root, FIRST_KEYS)) if lines else None
    rules = set((listed or b"").decode(errors="replace").splitlines())
    return sorted(lines, key=lambda line: line[0] not in rules)


def _more(count: int) -> str:
    return f"\n{count} more did not fit here; they are in that file.\n"


def _index(root: str) -> Iterator[tuple[str, str]]:
    path = os.path.join(root, NAME)
    if os.path.islink(path) or not os.path.isfile(path):
        return
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        yield from _lines_in(file)


def _lines_in(file: TextIO) -> Iterator[tuple[str, str]]:
    if not file.readline(200).startswith(FIRST_LINE):
        return
    while (line := file.readline(4000)) and not line.startswith("## Full text"):
        if found := re.match(INDEX_PATTERN, line):
            yield found[1], found[2].strip()
