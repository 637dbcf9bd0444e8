"""Gathers the evidence for a unit, and keeps what was found when its report was finished.

The work tree moves on with the next unit, so a report's evidence cannot be gathered later.
"""

from dataclasses import replace

from gitstore.pair.rules import names
from gitstore.pair.rules.evidence import Evidence, commits_asked
from gitstore.pair.rules.scope import outside, parse_scope
from gitstore.pair.state import Dispatch

from . import units, worktree
from .store import PairStore


def start_of(store: PairStore, unit: str) -> Dispatch | None:
    """Where a unit began. For any but the last one, only events.tsv still says."""
    if (running := store.state.dispatch).brief == unit:
        return running
    for event in reversed(store.events()):
        if (event.name, event.unit) == ("base", unit) and names.is_commit_id(event.detail):
            return Dispatch(unit, event.epoch, event.detail)
    return None


def begin(store: PairStore, unit: str) -> Dispatch:
    """The start of a brief that is about to be sent. Its earlier work still counts."""
    if (running := store.state.dispatch).brief == unit:
        return running
    start = worktree.start(store.root, unit, int(store.clock.now()))
    for name in (unit, names.stop_report(unit)):
        if earlier := kept(store, name):
            start.carried_commits += earlier.commits
            start.carried_files += earlier.touched
    return start


def gather(store: PairStore, start: Dispatch, head: str = "") -> Evidence:
    """For the last unit from the work tree, and for an earlier one from its commits alone."""
    root = store.root
    if store.state.dispatch.brief == start.brief:
        work = worktree.since(root, start, head)
    else:
        work = worktree.committed(root, start, head or start.head)
    brief = store.document("briefs", start.brief)
    scope = parse_scope(brief.section("scope"))
    found = Evidence(
        base=start.head,
        head=head,
        commits=list(work.commits),
        touched=list(work.files),
        outside=outside(work.files, scope, units.load(store, start.brief).effects),
        uncommitted=list(work.uncommitted),
        diverged=work.diverged,
    )
    remarks = []
    if work.commits and commits_asked(brief) is False:
        remarks.append("there are commits, though the brief says `commit: no`")
    if head and (moved := moved_on(store, start.brief, head)):
        remarks.append(moved)
    return replace(found, remarks=remarks)


def moved_on(store: PairStore, unit: str, head: str) -> str | None:
    """The remark that is due where a unit still has the work tree, and that has left `head`."""
    tip = worktree.commit(store.root, "HEAD") if store.state.dispatch.brief == unit else None
    if tip in (head, None):
        return None
    return f"the work tree is at {tip:.12}, not at the report's head"


def keep(store: PairStore, report: str, found: Evidence) -> None:
    store.dump(f"evidence/{report}.json", found)


def kept(store: PairStore, report: str) -> Evidence | None:
    return store.load(f"evidence/{report}.json", Evidence)
