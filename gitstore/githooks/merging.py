"""The merge driver: the document from the store, plus whatever the store does not know yet."""

from gitstore.base.files import read_bytes, write_atomic
from gitstore.log import Log
from gitstore.memory import view
from gitstore.memory.document import NAME
from gitstore.memory.document.drift import unknown
from gitstore.memory.document.file import Document
from gitstore.memory.document.text import Passage, is_reformatted, parse, render, with_lf


def merge_document(log: Log, target: Document, base: str, ours: str, theirs: str) -> None:
    """The arguments are git's three temporary files; the result replaces `ours`."""
    old, *sides = (read_bytes(path) or b"" for path in (base, ours, theirs))
    inherited = set(_entries(old))
    strangers: dict[str, list[Passage]] = {}
    for data in sides:
        entries = _entries(data)
        if data not in (b"", old) and render(entries) != with_lf(_text(data)):
            target.keep_copy(data, "was edited or reformatted on one side of the merge")
        if is_reformatted(_text(data)):
            continue
        for entry in unknown(log, entries, in_any_markup=True):
            if entry not in strangers.setdefault(entry.key, []):
                strangers[entry.key].append(entry)
    # Of two unknown texts for a key, the base's is the older. Two new ones both stay.
    newest = {
        key: [entry for entry in texts if entry not in inherited] or texts
        for key, texts in strangers.items()
    }
    memories = log.read(view.VIEW, view.listed, missing_ok=True)
    merged = []
    for memory in memories:
        merged += newest.pop(memory.key, [Passage(memory.key, memory.introduction, memory.body)])
    merged += [entry for texts in newest.values() for entry in texts]
    write_atomic(ours, render(merged).encode())
    if strangers:
        log.warn(f"{NAME} holds memories that this clone's store lacks; run `nxs sync`")


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _entries(data: bytes) -> list[Passage]:
    parsed = parse(_text(data))
    return parsed.entries if parsed else []
