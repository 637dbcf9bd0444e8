"""kill -9 before each step of an erasure that touches a file or starts a process.

A default run tries a few of those points. NXS_TEST_ALL=1 tries every one.
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.depth import IN_DEPTH, rare
from tests.log.erase.traces import LEAK, leak, traces
from tests.repos import Clone

# Counts steps from the first that is like `start`, and dies before step number `last`.
WORKER = """
import os, signal, sys
from gitstore import Workspace
kind, start, last = sys.argv[1:]
steps = []
def count(event, args):
    writes = event == "open" and isinstance(args[1], str) and args[1][0] in "wa"
    if writes or event in ("os.rename", "os.remove", "os.truncate", "subprocess.Popen"):
        if steps or start in str(args):
            steps.append(event)
        if len(steps) > int(last):
            os.kill(os.getpid(), signal.SIGKILL)
ws = Workspace.open(warn=print)
sys.addaudithook(count)
ws.sync() if kind == "meeting" else ws.erase("db", everywhere=kind == "everywhere")
"""
SOME_POINTS = {
    "here": [("erasing.json", 2), ("cache.sqlite-wal", 0)],
    "everywhere": [("logs/refs/notes/nxs", 0), ("--force-with-lease", 0)],
}


@pytest.mark.parametrize("kind", ["here", "everywhere", *rare("meeting")])
def test_a_killed_erasure_leaves_one_generation_and_the_next_command_carries_on(team, kind):
    alice = team.member("alice")
    alice.remember("kept")
    if kind == "here":
        alice.ws.sync()
    leak(alice)
    if kind != "here":
        alice.ws.sync()
    if kind == "meeting":
        team.member("bob").ws.erase("db", everywhere=True)
    alice.remember("unsynced")
    alice.ws.memory.document.keep_copy(alice.doc.encode(), "was edited")
    alice.ws.close()
    places = {clone.path: team.root / f"{clone.path.name}.before" for clone in (alice, team.remote)}
    for place, copy in places.items():
        shutil.copytree(place, copy)

    outcomes = []
    for start, last in (("", n) for n in itertools.count()) if IN_DEPTH else SOME_POINTS[kind]:
        for place, copy in places.items():
            shutil.rmtree(place)
            shutil.copytree(copy, place)
        command = [sys.executable, "-c", WORKER, kind, start, str(last)]
        done = subprocess.run(command, cwd=alice.path, capture_output=True, timeout=120)
        if done.returncode == 0 and IN_DEPTH:
            break
        assert done.returncode == -signal.SIGKILL, done.stderr
        outcomes.append(carry_on(team, Clone(alice.path), kind))
    assert "new" in outcomes and ("old" in outcomes or kind != "here")
    print(
        f"\n{kind}: {outcomes.count('old')} kills left the old log, {outcomes.count('new')} the new"
    )


def carry_on(team, clone, kind):
    bodies = clone.bodies()
    is_old = bodies.pop("db", None) == LEAK
    assert bodies == {key: f"text of {key}" for key in ("kept", "unsynced")}
    if is_old:
        assert "objects" in traces(clone)
    else:
        assert traces(clone) == []
    if is_old and kind != "meeting":
        clone.ws.erase("db", everywhere=kind == "everywhere")
    clone.ws.sync()
    assert traces(clone) == traces(team.remote) == []
    assert team.remote.tip == clone.tip and clone.bodies() == bodies
    if IN_DEPTH:
        assert [f for f in clone.ws.doctor().findings if f.level != "ok"] == []
    assert not os.path.exists(clone / ".git/nxs-kept/erasing.json")
    clone.ws.close()
    return "old" if is_old else "new"
