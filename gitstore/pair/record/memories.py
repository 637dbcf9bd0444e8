"""What the project's memory hands the sidekick."""

import re
import textwrap

from gitstore.base.errors import NxsError
from gitstore.base.text import fenced
from gitstore.pair.outcome import Fields
from gitstore.workspace.api import Workspace

from .store import PairStore

_BEGIN = "<!-- memories: written at each dispatch -->"
_END = "<!-- end of memories -->"
# A block without an end takes the rest of the text, so that it is searched only once.
_BLOCK = re.compile(rf"^{_BEGIN}$.*?(?:(^{_END}$\n?)|\Z)", re.S | re.M)


def prime(store: PairStore) -> str:
    """A pair also works in a repository without nxs. A memory that is unreadable is an error.

    Personal notes are left out, since a pair's record can be archived in the repository.
    """
    try:
        with Workspace.open(store.root, warn=store.warn) as workspace:
            return workspace.prime(personal=False).text.strip()
    except NxsError as error:
        if error.kind != "no_workspace":
            raise
        return f"# Project memory\n\nThere is none to read: {error.msg}."


def attach(store: PairStore, unit: str) -> Fields:
    """Put the memories of the brief's `item:` at its end, in place of any from before."""
    path = store.file("briefs", unit)
    text = store.text(path)
    brief = without_memories(text)
    fields: Fields = {}
    if item := store.document("briefs", unit).value("item"):
        found = _of_item(store, item)
        fields["memories"] = [key for key, _ in found]
        # Indented, so that no text can pass for the end of the block.
        entries = [f"- `{key}`\n\n{textwrap.indent(fenced(body), '  ')}" for key, body in found]
        if entries:
            block = "\n\n".join([_BEGIN, "## Memories", *entries, _END])
            brief = f"{brief.rstrip()}\n\n{block}\n"
    if brief != text:
        store.write(path, brief)
    return fields


def without_memories(brief: str) -> str:
    kept, start = [], 0
    for block in _BLOCK.finditer(brief):
        if block[1]:
            kept.append(brief[start : block.start()].rstrip("\n"))
            start = block.end()
    return "\n".join([*kept, brief[start:]])


def _of_item(store: PairStore, item: str) -> list[tuple[str, str]]:
    with Workspace.open(store.root, warn=store.warn) as workspace:
        try:
            found = workspace.board.show(item).memories
        except NxsError as error:
            if error.kind != "not_found":
                raise
            found = workspace.memory.for_item(item)  # Refs may name another tracker's items.
    if not found:
        store.warn(f"no memory refers to the item {item}; check the id, or run `nxs sync`")
    return [(memory.key, memory.body) for memory in found]
