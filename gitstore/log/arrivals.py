"""Which of the refs that a plain `git fetch` has brought are still to be joined."""

import os
from collections.abc import Iterator

from .refs import NOTES, Fetched, all_fetched, journal_path
from .store import Store


def has_work(log: Store, *, quietly: bool) -> bool:
    """What has been refused before is only warned of again, which starts no git."""
    waiting = False
    for fetched in unjoined(log):
        if (why := log.facts.refusal(fetched.oid)) is None:
            waiting = True
        elif not quietly:
            log.warn(not_joined(fetched, why))
    return waiting or os.path.exists(journal_path(log.repo))


def unjoined(log: Store) -> Iterator[Fetched]:
    """Join each before asking for the next: notes come only after all logs of their remote."""
    everything, facts = all_fetched(log.repo), log.facts
    for fetched in everything:
        if facts.is_joined(fetched.oid):
            continue
        if fetched.ref == NOTES:
            logs = [f.oid for f in everything if f.label == fetched.label and f.ref != NOTES]
            if not logs or not all(facts.is_joined(oid) or facts.twin(oid) for oid in logs):
                continue
        yield fetched


def not_joined(fetched: Fetched, why: str) -> str:
    return f"{fetched.tracking} was fetched but not joined: {why}"
