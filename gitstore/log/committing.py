"""Making a transaction durable, and what follows that: its note, the cache and git's gc."""

from collections.abc import Iterator
from contextlib import contextmanager

from gitstore.base.errors import REPAIR
from gitstore.git.commits import Identity, one_line
from gitstore.git.database import clutter, collect_if_due

from . import own as own_commits
from .commit import read_commit_state
from .notes import Notes
from .refs import LOG
from .store import Store
from .transaction import Transaction

_UNJOINED = "this clone has not fetched the team's memory yet; run `nxs sync`"


@contextmanager
def committing(
    log: Store, by: Identity, *, allow_secret: bool, own: bool = True
) -> Iterator[Transaction]:
    """As `Log.write`, but it joins nothing. The caller holds the lock."""
    tx = Transaction(log.trees(), log.tip(), by, allow_secret)
    yield tx
    if tx.ops:
        _publish(log, tx, own=own)
        if tx.parent is None and log.repo.git("remote").out:
            log.facts.mark_started_alone()
            log.warn(_UNJOINED)


@contextmanager
def tidying(log: Store) -> Iterator[None]:
    """Runs `git gc --auto` after a block that has added to what git counts, outside the lock."""
    before = clutter(log.repo)
    yield
    if not log.is_locked and clutter(log.repo) > before:
        with log.afterwards("git could not tidy up", "run `git gc`"):
            collect_if_due(log.repo)


def start(log: Store) -> None:
    """Create an empty log where there is none. Takes the lock."""
    with log.locked():
        if log.tip() is None:
            tx = Transaction(log.trees(), None, log.writer)
            tx.subject = "start the log"
            _publish(log, tx, own=True)


def start_from(log: Store, other: Store, clock: int) -> None:
    """Where there is no log, take another local one as it was at that time. Takes the lock."""
    with log.locked():
        commits = other.repo.git("rev-list", "--first-parent", LOG, "--").text.split()
        trees = other.trees()
        then = (oid for oid in commits if (read_commit_state(trees, oid).clock or 0) <= clock)
        if log.tip() is None and (commit := next(then, None)):
            revisions = f"{commit}\n".encode()
            pack = other.repo.git("pack-objects", "-q", "--revs", "--stdout", stdin=revisions)
            log.repo.git("index-pack", "--stdin", stdin=pack.out)
            log.trees().objects.publish(LOG, None, commit, "copy")


def _publish(log: Store, tx: Transaction, *, own: bool) -> None:
    commit = tx.commit()
    if own:
        own_commits.record(log.repo, commit)
    tx.trees.objects.publish(LOG, tx.parent, commit, one_line(tx.subject))
    with log.afterwards("its git note could not be written", REPAIR):
        Notes(log).add_ops(tx.ops, tx.subject)
    # The cache now remembers this commit, which is what tells a lost ref from no store.
    with log.afterwards("the cache could not be updated", "the next read tries again"):
        log.refresh(len(tx.ops), tx.next_read, tx.trees)
