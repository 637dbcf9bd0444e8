"""Seeing to it that git runs the push guard, once a clone has something for it to stop."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from gitstore.log import Log
from gitstore.log.ops import Op

from . import guard
from .installer import install_guard
from .sites import sites_of

_UNGUARDED = "git runs no hook of nxs that would stop its push (see `nxs hooks install`)"


def guard_withheld(log: Log, withheld: Sequence[Op]) -> None:
    with _afterwards(log):
        texts = guard.Withdrawn(log, withheld)
        if holders := texts.in_unpushed_commits():
            outcome = "a push of it will be stopped" if _arm(log) else _UNGUARDED
            log.warn(f"{guard.finding(holders)}, and {outcome}; {guard.remedy(log.repo, holders)}")
        elif texts.are_in_checkout():
            _arm(log)


def guard_erased(log: Log, lost: Sequence[Op]) -> None:
    """The erasure's own report names the commits."""
    with _afterwards(log):
        if holders := guard.Withdrawn(log, lost).in_unpushed_commits():
            guard.note_erased(log.repo, holders)
            _arm(log)


def _arm(log: Log) -> bool:
    was_active = sites_of(log.repo)["pre-push"].is_active()
    is_active = install_guard(log.repo)
    if is_active and not was_active:
        log.warn("nxs has added a pre-push hook, which stops a push that would send this text")
    return is_active


def _afterwards(log: Log) -> AbstractContextManager[None]:
    remedy = "look for the text in unpushed commits before you push"
    return log.afterwards("pushes of the code are not guarded", remedy)
