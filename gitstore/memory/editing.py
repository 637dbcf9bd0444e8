"""`nxm edit`: a memory as a file, with its introduction on the first line."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.base.textfile import read_text
from gitstore.log import Entity, Log
from gitstore.log.folders import kept
from gitstore.log.ops import Op
from gitstore.log.transaction import Transaction

from . import MODULE, registers, writes
from .history import ops_of
from .record import Memory, memory_of, present_key
from .suspects import held_back
from .ties import handed_on


class UsersEdit(NamedTuple):
    """What the user has changed, or None; and digests of both as the editor first showed them."""

    introduction: str | None
    body: str | None
    shown: list[str]


@contextmanager
def drafted(log: Log, memory: Memory, editor: Callable[[str], object]) -> Iterator[UsersEdit]:
    """Unless the block succeeds, what was typed stays, and the next edit of the key opens it."""
    name = f"{re.sub(r'[^A-Za-z0-9-]', '_', memory.key)[:60]}-{_digest(memory.key)[:8]}"
    path = kept(log.repo, "edits", f"{name}.md")
    basis, fresh = f"{path}.base", f"{memory.introduction or ''}\n\n{memory.body}\n".encode()
    shown = (read_bytes(basis) or b"").decode(errors="replace").split()
    if os.path.exists(path) and len(shown) == 2:
        log.warn("this is the edit that was not saved last time; empty the file to drop it")
    else:
        shown = _digests(memory)
        write_atomic(basis, " ".join(shown).encode(), shared=True)
        write_atomic(path, fresh, shared=True)
    try:
        editor(path)
        yield _parse(read_text(path, 2 * registers.MAX_BODY), shown)
    except NxsError as error:
        if read_bytes(path) != fresh:
            where = f"your edit is kept in {path}, and editing '{memory.key}' again opens it"
            remedy = "; ".join(filter(None, [error.remedy, where]))
            raise NxsError(error.kind, error.cause, remedy=remedy) from None
        remove(path)
        raise
    remove(path)
    remove(basis)


def forget_digests(draft: str, erased: Iterable[str]) -> None:
    """A guess at an erased text could be checked against the digest that is kept beside a draft."""
    shown = (read_bytes(f"{draft}.base") or b"").decode("latin-1").split()
    gone = {*map(_digest, erased)}
    if gone.intersection(shown):
        rest = ("erased" if digest in gone else digest for digest in shown)
        write_atomic(f"{draft}.base", " ".join(rest).encode("latin-1"), shared=True)


def apply(
    log: Log, tx: Transaction, memory: Memory, shown: Entity | None, edit: UsersEdit
) -> tuple[str, str | None]:
    """Returns the memory's key by now, and why the edit was not written whole, if it was not.

    A part that has changed meanwhile is written as unseen, so that both versions stand.
    """
    key = present_key(memory.key, lambda each: tx.get(MODULE, each))
    now = memory_of(tx.get(MODULE, key))
    line_moved, text_moved = (a != b for a, b in zip(edit.shown, _digests(now), strict=True))
    line = edit.introduction or (now or memory).introduction
    values = {"introduction": line}
    if edit.body is not None or now is None:
        values["body"] = edit.body or memory.body
    blind = (line_moved and edit.introduction is not None) or (text_moved and "body" in values)
    if blind and text_moved and edit.introduction is None:
        values["introduction"] = memory.introduction
    past = ops_of(log, key)
    draft = tx.draft(MODULE, key, "edit", values)
    values, refusal = held_back(log, tx, draft, past, _erased_since(key, shown, past))
    if values:
        writes.remember(tx, key, values, verb="edit", blind=blind, beside=handed_on(shown))
    if (written := tx.get(MODULE, key)) and written.contested():
        log.warn(f"'{key}' has changed meanwhile; `nxm conflicts` shows both versions")
    return key, refusal


def _erased_since(key: str, shown: Entity | None, past: Sequence[Op]) -> list[Op]:
    """The ops whose texts the editor got, and which have lost them; as they were, under `key`."""
    lost = []
    for op in past:
        winners = ((name, shown.winner(name)) for name in op.erased or () if shown)
        if values := {name: w.value for name, w in winners if w and w.stamp == op.stamp}:
            lost.append(op._replace(key=key, set=values))
    return lost


def _parse(text: str, shown: list[str]) -> UsersEdit:
    if not text.strip():
        return UsersEdit(None, None, shown)
    line, gap, body = [*text.split("\n", 2), "", ""][:3]
    if gap.strip():
        raise NxsError(
            "validation",
            "the second line is not empty",
            remedy="give the introduction on one line, then an empty line, then the text",
        )
    new_line = None if _digest(line.strip()) == shown[0] else registers.check_introduction(line)
    new_body = None if _digest(body) == shown[1] else registers.check_body(body.rstrip("\n"))
    return UsersEdit(new_line, new_body, shown)


def _digests(memory: Memory | None) -> list[str]:
    return [_digest(memory.introduction or ""), _digest(memory.body)] if memory else ["", ""]


def _digest(text: str) -> str:
    """Blind to what an editor does to line ends."""
    return hashlib.sha256(json.dumps(text.rstrip("\r\n").splitlines()).encode()).hexdigest()[:16]
