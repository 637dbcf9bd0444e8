"""Keeps text that was erased from the log from being archived again.

An erasure takes a whole version of a document, and nothing tells which part of it had to go. The
store's copy may be the last one, so it stays, and is held back until someone has cleaned it.
"""

import hashlib
from collections.abc import Collection

from gitstore.log import Log
from gitstore.pair.state import State

MODULE = "pair"
# In place of a digest, for a document that was already erased when the store was restored.
NEVER_HAD = ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def erased_sources(
    log: Log, state: State, slug: str, paths: Collection[str]
) -> dict[str, list[str]]:
    """Each of `paths` whose file may stem from an erased version, with that version's keys."""
    slugs = {slug, state.slug, *(key.partition("/")[0] for key in state.archived)}
    keys = [f"{each}/{path}" for each in sorted(slugs) for path in paths]
    found: dict[str, list[str]] = {}
    for key, ops in log.history(MODULE, keys).items():
        if not any(op.erased for op in ops):
            continue
        path = key.partition("/")[2]
        if key in state.archived:
            left = {digest(text) for op in ops if isinstance(text := op.set.get("text"), str)}
            sound = state.archived[key] in {*left, NEVER_HAD}
        else:  # Without a trace of where the file came from, it may be that version.
            sound = any(f"{each}/{path}" in state.archived for each in slugs)
        if not sound:
            found.setdefault(path, []).append(key)
    return found
