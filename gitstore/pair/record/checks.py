"""A unit's checks: the commands that its brief lists, and the record of their last run.

That record, with the commands' output, lies in `checks/` and never leaves this machine.
"""

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from gitstore.base.visible import visible
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import results, verify
from gitstore.pair.rules.evidence import commits_asked
from gitstore.pair.rules.results import CheckRun
from gitstore.pair.rules.verify import Script

from . import memories, running, scratch
from .isolation import Isolation
from .reports import Report
from .running import Ran
from .store import PairStore

_PROJECT_PROGRAMS = (".venv/bin", "venv/bin", "node_modules/.bin")


class _Shell:
    def __init__(self, store: PairStore) -> None:
        own = [os.path.join(store.state.git_root, folder) for folder in _PROJECT_PROGRAMS]
        self.path = os.pathsep.join([os.environ.get("PATH", ""), *own])

    def complaint(self, text: str) -> str:
        return running.syntax_error(text)

    def knows(self, program: str) -> bool:
        return running.bash_finds(program, self.path)


def listed(store: PairStore, unit: str) -> tuple[Script, ...]:
    brief = memories.without_memories(store.text(store.file("briefs", unit)))
    return verify.parse_checks(brief, f"brief {unit}", _Shell(store))


def warn_of_gaps(store: PairStore, unit: str) -> None:
    """Say at the dispatch what would otherwise show only at the review."""
    scripts = listed(store, unit)
    if not scripts and commits_asked(store.document("briefs", unit)):
        store.warn(f"{unit} has no command under Verify, so accepting it will need --despite")
    if not scripts or store.state.setup:
        return
    path = Isolation(store.root, scratch.place(store, unit)).environment.get("PATH", "")
    for program in dict.fromkeys(verify.program_of(script[0]) for script in scripts):
        if program and not running.bash_finds(program, path):
            store.warn(
                f"the review will not find {program}, since its PATH leaves out the work tree; "
                "name a command that installs it in a fresh checkout with `nxs pair init --setup`"
            )


def keep(store: PairStore, unit: str, head: str, scripts: Sequence[Script], ran: Ran) -> Path:
    """Record a run, and return the file that holds its output."""
    state, summary = results.state_of(ran.checks), results.summary(ran.checks)
    store.dump(f"checks/{unit}.json", CheckRun(head, list(chain(*scripts)), state, str(summary)))
    parts = [f"== {each}\n{each.output}" for each in (ran.setup, *ran.checks) if each]
    return store.write(f"checks/{unit}.log", visible("\n\n".join(parts).rstrip() + "\n"))


def objection(store: PairStore, unit: str, report: Report) -> Refusal | None:
    """What the checks have against accepting a report."""
    try:
        commands = list(chain(*listed(store, unit)))
    except Refusal as refusal:
        remedy = f"{refusal.remedy}. Then review it again, {results.DESPITE}"
        return Refusal(Exit.LIMIT, refusal.cause, remedy=remedy)
    if report.evidence:
        commits = bool(report.evidence.commits)
    else:
        commits = commits_asked(store.document("briefs", unit)) is not False
    run = store.load(f"checks/{unit}.json", CheckRun)
    return results.objection(run, report.head, commands, commits=commits)
