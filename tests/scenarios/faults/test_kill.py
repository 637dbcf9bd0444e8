"""kill -9 at random points. NXS_TEST_KILLS sets how many in all; `make faults` asks for 500."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from gitstore import NxsError
from gitstore.memory.document import text as document
from tests.repos import DOC, OUTER_ENV, PROJECT, Team, sync_all
from tests.scenarios.faults.worker import BATCH, text_of

KILLS = int(OUTER_ENV.get("NXS_TEST_KILLS", 12))
KINDS = ("write", "import", "sync")
ON_ONE_TEAM = 20


def kill_during(clone, kind, prefix, dice):
    """The steps that a worker acknowledged before it and its git processes were killed."""
    command = [sys.executable, PROJECT / "tests/scenarios/faults/worker.py", kind, prefix, "1000"]
    with subprocess.Popen(
        command, cwd=clone.path, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as worker:
        first = worker.stdout.readline()
        time.sleep(dice.uniform(0, 0.4 if kind == "sync" else 0.15))
        os.killpg(worker.pid, signal.SIGKILL)
        acknowledged = (first + worker.stdout.read()).split()
    assert (worker.returncode, bool(first)) == (-signal.SIGKILL, True)
    return acknowledged


def whole_steps(clones, kind):
    """The steps whose memories are there, after checking that none is half applied."""
    memories = {memory.key: memory for clone in clones for memory in clone.ws.memory.list()}
    steps = Counter(key.partition("/")[0] for key in memories if key != "next")
    assert set(steps.values()) == {BATCH if kind == "import" else 1}
    for key in memories.keys() - {"next"}:
        memory, name = memories[key], key.partition("/")[0]
        assert (memory.body, memory.introduction, memory.category) == (text_of(name), name, "rules")
    return set(steps)


def sync_after_a_kill(team, clones, tally):
    """The remote is local, so the kill may have hit its side of a push, too."""
    for lock in team.remote.path.glob("refs/**/*.lock"):
        clones[0].remember("next", f"text {tally['kills']} again")
        if lock.name == "log.lock":
            with pytest.raises(NxsError, match="stale lock on the remote"):
                clones[0].ws.sync()
        lock.unlink()
        tally["locks left on the remote"] += 1
    sync_all(*clones)
    assert clones[0].doc == clones[1].doc


@pytest.mark.parametrize("kind", KINDS)
def test_a_killed_command_loses_nothing_and_the_next_one_works(tmp_path, kind):
    dice, tally = random.Random(kind), Counter()
    for number in range(KINDS.index(kind), KILLS, len(KINDS)):
        if tally["kills"] % ON_ONE_TEAM == 0:
            team = Team(tmp_path / str(number))
            clones, acknowledged = [team.member("alice"), team.member("bob")], set()
        steps = kill_during(clones[0], kind, f"run{number}", dice)
        acknowledged.update(steps)
        tally.update({"kills": 1, "acknowledged steps": len(steps)})
        tally["locks left in a clone"] += sum(
            len([*c.path.glob(".git/refs/**/*.lock")]) for c in clones
        )

        for clone in clones:
            assert document.parse(clone.doc).well_formed
            clone.fsck()
        found = whole_steps(clones, kind)
        assert acknowledged <= found
        tally["steps saved but not acknowledged"] += len(found - acknowledged)
        acknowledged = found
        clones[0].run(
            "nxm", "remember", f"text {number}", "--key", "next", "--introduction", "line"
        )
        assert clones[0].git("status", "--porcelain").split() == [
            "??",
            ".nxs/",
            "??",
            DOC,
        ]
        assert clones[0].ws.memory.document.check().status == "in_sync"
        if kind == "sync":
            sync_after_a_kill(team, clones, tally)
            team.remote.fsck()
        if tally["kills"] % ON_ONE_TEAM == 0 or number + len(KINDS) >= KILLS:
            findings = clones[0].ws.doctor().findings
            assert {f.check for f in findings if f.level == "damage"} <= {"locks"}
    print(f"\n{kind}: {dict(tally)}")
