"""What a writer should hear about a write that went through."""

import shlex
from collections.abc import Iterator

from gitstore.base.text import abridged
from gitstore.git.repository import Repository
from gitstore.log import Db, Write, stored_entity
from gitstore.log.transaction import Transaction

from . import MODULE
from .document import NAME
from .record import Memory, memory_of
from .snapshot import Snapshot

_MUCH_LONGER = 3
_WORTH_A_WORD = 100
_MOST_ASKED = 10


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


def on_withdrawing(tx: Transaction) -> Iterator[str]:
    """The log keeps a withdrawn text from leaving, but a commit of the document would carry it."""
    repo = tx.trees.objects.repo
    unpushed = ("--exclude=nxs/log", "--branches", "--not", "--remotes", "--", NAME)
    for op in [op for op in tx.ops if op.module == MODULE and "body" in op.set][:_MOST_ASKED]:
        old = memory_of(tx.before(MODULE, op.key))
        if old and old.body != op.set["body"]:
            line = max(old.body.splitlines(), key=len)[:200]
            asked = ("-c", "log.showSignature=false", "log", "--format=%h", f"-S{line}")
            commits = repo.offline(*asked, *unpushed, check=False).text.split()
            if commits and line.encode() not in _document_at(repo, f"{commits[-1]}^"):
                yield (
                    f"the unpushed commit {commits[-1]} holds the text of '{op.key}' in {NAME}; "
                    "if it must not leave, amend that commit before you push"
                )


def _document_at(repo: Repository, commit: str) -> bytes:
    return repo.offline("cat-file", "blob", f"{commit}:{NAME}", check=False).out
