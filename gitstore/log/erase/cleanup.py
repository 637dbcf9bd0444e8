"""Moving the log to a rebuilt history, and clearing what else of this clone held erased values.

The move is one step. What is left to do after it is written down first, so that the next command
carries on where a killed one stopped. The caller holds the lock.
"""

import contextlib
import glob
import json
import os
import zlib
from typing import NamedTuple

from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.commits import commits_between, is_ancestor
from gitstore.git.objects import MissingObject
from gitstore.git.plumbing import delete_ref, empty_reflog
from gitstore.git.repository import Repository
from gitstore.git.trees import Trees
from gitstore.log import own, sent
from gitstore.log.cache.database import Cache
from gitstore.log.entity import canonical
from gitstore.log.folders import disposable, kept
from gitstore.log.notes import Notes
from gitstore.log.ops import Op, Target
from gitstore.log.refs import LOG, NOTES, TRACKING, all_fetched, journal_path, plain_copies
from gitstore.log.store import Store
from gitstore.log.withheld import Withheld

from . import notices
from .copies import ErasedTexts
from .model import Erasures
from .rewrite import Rebuilt, lost_in


class _Journal(NamedTuple):
    """It names commits and ops, and holds no value."""

    tip: str
    notice: str
    holders: list[str]
    erased: list[tuple[list[str], list[str]]]
    tracking: dict[str, str]
    """The fetched commits that have been replaced, each with its replacement."""
    is_local: bool
    """Only commits that have never left the clone were rebuilt."""


def replace(
    log: Store,
    old: str | None,
    new: str,
    rebuilt: Rebuilt,
    why: str,
    *,
    notice: str = "",
    is_local: bool = False,
) -> None:
    """Move the log. `new` is on disk. Follow this with `finish`, which says the `notice`."""
    repo, moved = log.repo, rebuilt.moved
    finish(log)
    journal = _Journal(
        new,
        notice,
        rebuilt.holders,
        [([*target], sorted(registers)) for target, registers in rebuilt.erasures],
        {each.oid: moved[each.oid] for each in all_fetched(repo) if each.oid in moved},
        is_local,
    )
    write_atomic(journal_path(repo), json.dumps(journal._asdict()).encode(), shared=True)
    own.follow(repo, moved)
    if new != old:
        log.trees().objects.publish(LOG, old, new, why)


def finish(log: Store, *, asked: bool = False) -> None:
    """Each step can be repeated. `asked`: the user has ordered this erasure, and gets a report."""
    repo, path = log.repo, journal_path(log.repo)
    if (data := read_bytes(path)) is None:
        return
    try:
        journal = _Journal(**json.loads(data))
    except (ValueError, TypeError):
        remove(path)
        log.warn(f"{path} was damaged, so an erasure may be unfinished; run that command again")
        return
    tip = repo.ref(LOG)
    if tip and is_ancestor(repo, journal.tip, tip):
        _sweep(log, journal, tip, asked)
    remove(path)


def _sweep(log: Store, journal: _Journal, tip: str, asked: bool) -> None:
    repo, trees = log.repo, log.trees()
    erasures = Erasures((Target(*target), registers) for target, registers in journal.erased)
    lost = lost_in(trees, journal.holders, erasures)
    for target, op in (each for place in Withheld.both(repo) for each in place.ops().items()):
        if taken := erasures.taken(target, op.set):
            lost.append(op._replace(set=taken))
    commits = commits_between(repo, [], tip)
    if journal.is_local:
        unsent = commits_between(repo, sent.logs(repo), tip)
        Notes(log).restart(unsent, keep=sent.notes(repo))
    else:
        Notes(log).restart(commits)
        retire_fetched(log, journal.tracking, tip)
    for ref in (LOG, NOTES, *repo.refs(TRACKING), *plain_copies(repo)):
        empty_reflog(repo, ref)
    if journal.is_local and not erasures:  # Values were withheld, which this clone may keep.
        log.refresh()
        return
    own.keep_only(repo, set(commits))
    _remove_damaged(repo, lost)

    alone = log.facts.started_alone()
    log.cache.wipe()
    log.refresh()
    if alone:
        log.facts.mark_started_alone()
    for fetched, twin in journal.tracking.items():
        log.facts.mark_joined(twin)
        log.facts.mark_twin(fetched, twin)
    left = log.policy.clear_files(lost, asked=asked)
    _clear_withheld(repo, lost)
    if not asked:
        notice = journal.notice or "an erasure that was interrupted is now complete in this clone"
        notices.tell(repo, log.warn, [*notice.split("\n"), *left])
    for derived in glob.glob(os.path.join(glob.escape(disposable(repo)), "*", "cache.sqlite")):
        Cache(os.path.dirname(derived), log.cache.patience).wipe()


def _clear_withheld(repo: Repository, lost: list[Op]) -> None:
    """A restore must not bring an erased text back inside another, so that one is held back."""
    texts = {value for op in lost for value in op.set.values() if isinstance(value, str)}
    withdrawn, suspected = Withheld.both(repo)
    for place in (withdrawn, suspected):
        place.drop(lambda op, name: isinstance(op.set[name], str) and op.set[name] in texts)
    held = [*withdrawn.ops().values(), *suspected.ops().values()]
    struck = ErasedTexts(lost).copies_among(held, reworded=False).suspected
    suspected.add(struck)
    moved = Erasures.of(struck)
    withdrawn.drop(lambda op, name: name in moved.registers(Target.of(op)))


def retire(trees: Trees, tracking: str, old: str, twin: str | None) -> None:
    """A tracking ref must not keep an older generation. At the twin, it still says what is sent."""
    repo = trees.objects.repo
    if repo.ref(tracking) != old:
        return
    # A move would leave the old commit in the reflog, were the process killed right after it.
    delete_ref(repo, tracking)
    if twin:
        trees.objects.publish(tracking, None, twin, "erase")


def _drop_older_copies(repo: Repository, tip: str) -> None:
    """Of a log that travels as a branch. The next `git fetch` brings them again."""
    for ref, oid in plain_copies(repo).items():
        if is_ancestor(repo, oid, tip):
            empty_reflog(repo, ref)
        else:
            delete_ref(repo, ref)


def retire_fetched(log: Store, twins: dict[str, str], tip: str) -> None:
    """The notes go first, since no read looks at those of a remote whose log is gone."""
    trees, notes = log.trees(), Notes(log)
    for fetched in sorted(all_fetched(log.repo), key=lambda each: each.ref != NOTES):
        if fetched.oid in twins:
            retire(trees, fetched.tracking, fetched.oid, twins[fetched.oid])
        elif fetched.ref == NOTES:
            with contextlib.suppress(MissingObject):  # No commit: that is refused, or repaired.
                if not notes.is_current(fetched.oid):
                    retire(trees, fetched.tracking, fetched.oid, None)
    _drop_older_copies(log.repo, tip)


def _remove_damaged(repo: Repository, lost: list[Op]) -> None:
    """A repair sets object files aside, and part of one may still be readable."""
    values = [canonical(v) for op in lost for v in op.set.values() if isinstance(v, str)]
    for path in glob.glob(os.path.join(glob.escape(kept(repo, "damaged")), "*")):
        data, unpacker, readable = read_bytes(path) or b"", zlib.decompressobj(), bytearray()
        with contextlib.suppress(zlib.error):
            for start in range(0, len(data), 64):
                readable += unpacker.decompress(data[start : start + 64])
        if any(value[1:-1][:40] in readable for value in values):
            remove(path)
