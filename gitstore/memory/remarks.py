"""What a writer should hear about a write that went through."""

import shlex
from collections.abc import Iterator

from gitstore.base.text import abridged
from gitstore.log import Db, Write, stored_entity

from . import MODULE
from .record import Memory
from .snapshot import Snapshot

_MUCH_LONGER = 3
_WORTH_A_WORD = 100


def on_replacing(old: Write, new: Memory, flag: str) -> Iterator[str]:
    """`flag` is what a command needs to find this memory."""
    was, now = len(old.value.encode()), len(new.body.encode())
    shrunk = was >= _MUCH_LONGER * now and was - now >= _WORTH_A_WORD
    if old.value != new.body and (shrunk or old.author != new.author):
        yield (
            f"this replaced a text of {was} bytes by {old.author} with one of {now}; "
            f"`nxm restore {shlex.quote(new.key)} --to {old.stamp[1]}{flag}` brings it back"
        )


def on_adding(snapshot: Snapshot, new: Memory) -> Iterator[str]:
    from .retrieval import index, likeness  # Only a new key is compared.

    def query(db: Db) -> list[str]:
        def body_of(key: str) -> object:
            entity = stored_entity(db, MODULE, key)
            return entity and entity.value("body")

        return sorted(likeness.repeated(db, new.key, new.body, body_of))

    repeats = index.read(snapshot, query) if index.is_available() else []
    if repeats:
        yield (
            f"'{new.key}' nearly repeats {abridged(repeats, 3)}; "
            "if it is the same fact, keep it under one key and forget the other"
        )
