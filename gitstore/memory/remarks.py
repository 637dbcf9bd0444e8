"""What a writer should hear about a write that went through."""

import shlex
from collections.abc import Iterator, Sequence

from gitstore.base.errors import NxsError
from gitstore.base.text import abridged
from gitstore.log import Entity, Write

from . import GUARDS, RULES
from .record import Memory, sound_values
from .retrieval import index, likeness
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


def on_superseding(outdated: Sequence[Entity], new: Entity) -> Iterator[str]:
    """A successor takes over nothing, and what a rule did would end unnoticed."""
    now = sound_values(new)[0] if outdated else {}
    for old in outdated:
        was = sound_values(old)[0]
        lifted = [p for name in GUARDS for p in was.get(name, ()) if p not in now.get(name, ())]
        mend = f"`nxm classify {shlex.quote(new.key)}`"
        if lifted:
            yield (
                f"the guards of '{old.key}' have gone with it: {abridged(lifted)}; "
                f"{mend} can give them to its successor"
            )
        elif was.get("category") == RULES and now.get("category") != RULES:
            yield f"'{old.key}' was a rule and its successor is none; {mend} can file it as one"


def on_adding(snapshot: Snapshot, new: Memory) -> Iterator[str]:
    try:
        repeats = index.read(snapshot, lambda db: likeness.repeated(db, new.key, new.body))
    except NxsError:
        if index.is_available():
            raise
        return  # Without full-text search there is no comparing, which each write need not say.
    if repeats:
        yield (
            f"'{new.key}' nearly repeats {abridged(repeats, 3)}; "
            "if it is the same fact, repeat the command with "
            f"--supersedes {shlex.quote(repeats[0])}, or forget the new one"
        )
