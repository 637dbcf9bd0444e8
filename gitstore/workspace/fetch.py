"""The fetch that a session start runs in the background."""

from gitstore.log import Log
from gitstore.log.sync.api import join_remote
from gitstore.log.sync.remote import Remote


def fetch_only(log: Log) -> None:
    """Join the default remote's log. Nothing is pushed, and the work tree is left alone."""
    if log.tip() is not None or log.expected():
        join_remote(log, Remote(log.repo, None))
