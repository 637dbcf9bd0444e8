"""Which of the refs that a plain `git fetch` has brought are still to be joined."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from gitstore.base.errors import Warn
from gitstore.git.repository import Repository
from gitstore.log.cache.facts import Memos
from gitstore.log.refs import LOG, NOTES, Fetched, all_fetched

if TYPE_CHECKING:
    from gitstore.git.trees import Trees


def arrivals(repo: Repository, memos: Memos, warn: Warn) -> Iterator[Fetched]:
    """Join each before asking for the next: notes come only after all logs of their remote.

    What has been refused before is only warned of again, which starts no git.
    """
    everything = all_fetched(repo)
    for fetched in everything:
        if memos.is_joined(fetched.oid):
            continue
        if fetched.ref == NOTES:
            logs = [f.oid for f in everything if f.label == fetched.label and f.ref != NOTES]
            if not logs or not all(memos.is_joined(oid) or memos.twin(oid) for oid in logs):
                continue
        if why := memos.refusal(fetched.oid):
            warn(not_joined(fetched, why))
        else:
            yield fetched


def is_ours_already(repo: Repository, fetched: Fetched, trees: Callable[[], Trees]) -> bool:
    """As after a sync, once the cache has been lost. Our notes may be older than an erasure."""
    from gitstore.log.erase.model import generation_at

    if fetched.ref != NOTES:
        return fetched.oid == repo.ref(LOG)
    return fetched.oid == repo.ref(NOTES) and not generation_at(trees(), repo.ref(LOG))


def not_joined(fetched: Fetched, why: str) -> str:
    return f"{fetched.tracking} was fetched but not joined: {why}"
