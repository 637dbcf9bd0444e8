"""Fetch, join, push; and again when another clone pushed in between."""

import contextlib
import random
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gitstore.base.errors import NxsError
from gitstore.git.commits import is_ancestor
from gitstore.log.cache.entities import contested
from gitstore.log.erase import notices
from gitstore.log.refs import BRANCH, LOG, NOTES
from gitstore.log.store import Store

from . import consent, trunk
from .admission import Unrelated
from .counting import count_ops, ops_between
from .joining import join_fetched
from .pulling import is_ours, pull, turn_with
from .pushing import prepare, push_beside_erasure, push_refs, warn_of_notes
from .remote import Remote

DEADLINE = 600.0
# So many lost rounds in which nobody else won either mean that it is no race.
_IDLE_ROUNDS = 6
# A pause is at most so many rounds long, which leaves room for about as many clones.
_WIDEST_PAUSE = 32
_LONGEST_PAUSE = 30.0


@dataclass(frozen=True)
class Overruled:
    """An edit that lost to one which had not seen it. It stays readable until resolved."""

    module: str
    key: str
    register: str
    op: str
    author: str


@dataclass(frozen=True)
class SyncReport:
    remote: str
    ref: str
    received: int
    sent: int
    overruled: list[Overruled]
    brought: list[tuple[str, str]]
    """The module and key of what the received ops have changed, the newest first."""


def sync(
    log: Store,
    remote: Remote,
    *,
    push: bool = True,
    as_branch: bool = False,
    allow_unrelated: bool = False,
    redo: bool = False,
    asked: bool = False,
    deadline: float = DEADLINE,
) -> SyncReport:
    """There is no push without the join, and only an older generation is ever pushed over.

    `asked`: the user has ordered this very sync, and so the log may go to a new URL.
    `redo` first rebuilds the unpushed commits under the current identity.
    Lost races are run again for `deadline` seconds. A URL that fails does not keep the log from
    the remote's others.
    """
    with turn_with(log, remote), _retelling(log):
        log.tip()
        before = set(_overruled(log))
        with log.locked():
            join_fetched(log, quietly=True)  # The fetch may rewind a tracking ref.
        exchange = _Exchange(
            log, as_branch, allow_unrelated, redo, asked, time.monotonic() + deadline
        )
        destinations = remote.destinations() if push else []
        stops = [(destination, True) for destination in destinations]
        if all(destination.label != remote.label for destination in destinations):
            stops.insert(0, (remote, False))
        failures = []
        for stop, sending in stops:
            try:
                exchange.run(stop, push=sending)
            except NxsError as error:
                if error.kind != "sync":
                    raise
                failures.append(error)
        if not failures or exchange.has_pulled:
            trunk.follow(log, remote)
        if failures:
            for failure in failures[1:]:
                log.warn(failure.msg)
            raise failures[0]
        if log.tip() is None:
            cause = f"neither this clone nor {remote.name} has an nxs store"
            raise NxsError("no_workspace", cause, remedy="run `nxs init`")
        new = [edit for edit in dict.fromkeys(_overruled(log)) if edit not in before]
    return SyncReport(
        remote.name, exchange.ref, exchange.received, exchange.sent, new, [*exchange.brought]
    )


@contextlib.contextmanager
def _retelling(log: Store) -> Iterator[None]:
    for line in notices.pending(log.repo):
        log.warn(f"since the last sync, {line}")
    try:
        yield
    finally:
        notices.clear(log.repo)


class _Exchange:
    """The rounds of one sync, and what they have moved."""

    def __init__(
        self,
        log: Store,
        as_branch: bool,
        allow_unrelated: bool,
        redo: bool,
        asked: bool,
        until: float,
    ) -> None:
        self._log = log
        self._as_branch = as_branch
        self._allow_unrelated = allow_unrelated
        self._redo = redo
        self._asked = asked
        self._until = until
        self._theirs: dict[str, str] = {}
        self.ref = LOG
        self.received = self.sent = 0
        self.has_pulled = False
        self.brought: dict[tuple[str, str], None] = {}

    def run(self, remote: Remote, *, push: bool) -> None:
        lost = idle = 0
        standing: dict[str, str | None] = {}
        while True:
            start = time.monotonic()
            raced = self._round(remote, push)
            if not raced:
                return
            theirs, now = self._theirs, time.monotonic()
            idle = idle + 1 if standing == {ref: theirs.get(ref) for ref in raced} else 0
            standing = {ref: theirs.get(ref) for ref in raced}
            lost += 1
            if idle >= _IDLE_ROUNDS or now >= self._until:
                break
            widest = min((now - start) * min(2**lost, _WIDEST_PAUSE), _LONGEST_PAUSE)
            time.sleep(random.uniform(0, min(widest, self._until - now)))
        ref, reason = next(iter(raced.items()))
        if ref != NOTES:
            raise remote.failure(
                "sync with",
                f"lost the race for its ref {lost} times ({reason})",
                "if nobody else is pushing, look for a stale lock on the remote",
            )
        warn_of_notes(self._log, remote, reason)

    def _round(self, remote: Remote, push: bool) -> dict[str, str]:
        """The refs for which a race was lost, the log first, each with git's words."""
        log = self._log
        ours = log.tip()
        outcome, theirs = pull(log, remote, allow_unrelated=self._allow_unrelated)
        self._theirs, self.has_pulled = theirs, True
        if outcome.kind == "raced":
            return {self.ref: outcome.reason}
        if log.tip() != ours:
            for op in ops_between(log, _logs(theirs), [ours] if ours else []):
                self.received += 1
                self.brought[op.module, op.key] = None
        self.ref = BRANCH if self._as_branch or BRANCH in theirs else LOG
        if ours is None and log.tip():
            consent.record(log, remote)
        if not push or log.tip() is None:
            return {}
        if not theirs and not (self._allow_unrelated or is_ours(log, remote)):
            raise Unrelated(remote.name)
        if not self._asked:
            consent.require(log, remote, _logs(theirs))
        tip = prepare(log, remote, self.ref, theirs, redo=self._redo)
        if tip is None:
            return {self.ref: "this clone's log was rebuilt meanwhile"}
        self._redo = False
        outcomes = push_refs(log, remote, self.ref, tip, theirs, joined=True)
        if self.ref in outcomes and outcomes[self.ref].kind == "done":
            self.sent = max(self.sent, count_ops(log, [tip], _logs(theirs)))
        elif self.ref in outcomes and outcomes[self.ref].kind == "refused":
            outcomes[self.ref], count = push_beside_erasure(log, remote, self.ref, theirs)
            self.sent = max(self.sent, count)
        consent.record(log, remote)
        return {ref: outcome.reason for ref, outcome in outcomes.items() if outcome.kind == "raced"}


def offer(log: Store, remote: Remote, tip: str, *, as_branch: bool) -> SyncReport:
    """Push without fetching, so that nothing of the remote's comes in."""
    ref, sent = LOG, 0
    with turn_with(log, remote):
        for destination in remote.destinations():
            theirs = destination.advertised()
            logs = _logs(theirs)
            ref = BRANCH if as_branch or BRANCH in theirs else LOG
            if theirs and not (logs and all(is_ancestor(log.repo, oid, tip) for oid in logs)):
                ours = is_ours(log, destination, theirs)
                if logs or not ours:
                    raise _ahead(remote) if ours else Unrelated(destination.name)
            consent.require(log, destination, logs)
            if (ready := prepare(log, destination, ref, theirs)) is None:
                raise remote.failure("push to", "the log was rebuilt meanwhile", "let that end")
            tip = ready
            outcomes = push_refs(log, destination, ref, tip, theirs, joined=False)
            if ref in outcomes and outcomes[ref].kind == "raced":
                raise _ahead(remote)
            if NOTES in outcomes and outcomes[NOTES].kind == "raced":
                warn_of_notes(log, destination, outcomes[NOTES].reason)
            consent.record(log, destination)
            sent = max(sent, count_ops(log, [tip], logs))
    return SyncReport(remote.name, ref, 0, sent, [], [])


def join_remote(log: Store, remote: Remote) -> None:
    """Fetch and join without counting ops, which would read the whole history of a new clone."""
    with turn_with(log, remote):
        is_first = log.tip() is None
        outcome = pull(log, remote).outcome
        if is_first and log.tip():
            consent.record(log, remote)
        trunk.follow(log, remote)
    if outcome.kind != "done":
        raise remote.failure("fetch from", outcome.reason, "let the other fetch finish")


def _logs(refs: Mapping[str, str]) -> list[str]:
    return [refs[name] for name in (LOG, BRANCH) if name in refs]


def _ahead(remote: Remote) -> NxsError:
    return NxsError(
        "sync",
        f"{remote.name} has changes that this clone lacks",
        remedy=f"if you trust them, run `nxs sync {remote.name}`",
    )


def _overruled(log: Store) -> list[Overruled]:
    entities = log.peek(None, lambda db: list(contested(db)), missing_ok=True)
    return [
        Overruled(module, entity.key, name, rival.stamp[1], rival.author)
        for module, entity in entities
        for name in entity.contested()
        for rival in entity.registers[name].rivals
    ]
