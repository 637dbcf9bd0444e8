import threading
import time
from collections import Counter

import pytest

from gitstore import NxsError
from gitstore.log.sync.remote import Remote
from tests.repos import OUTER_ENV, PROJECT, at_once, sync_all

ROUNDS = int(OUTER_ENV.get("NXS_TEST_ROUNDS", 4))
CLONES = int(OUTER_ENV.get("NXS_TEST_CLONES", 5))


def test_sixteen_writers_beside_gc_and_sync(team, repo):
    bob = team.member("bob")
    finished, tally = threading.Event(), Counter()

    def write():
        worker = ("python", PROJECT / "tests/scenarios/faults/worker.py", "write")
        try:
            return at_once([lambda n=n: repo.run(*worker, f"w{n}", ROUNDS) for n in range(16)])
        finally:
            finished.set()

    def collect():
        while not finished.wait(0.05):
            # Git gives up a gc that meets a locked ref; that is its own business, and harmless.
            tally[
                "gc" if repo.run("git", "gc", "-q", code=None).returncode == 0 else "gc gave up"
            ] += 1

    def sync():
        while not finished.is_set():
            bob.remember("bob", f"text {tally['syncs']}")
            bob.ws.sync()
            repo.run("nxs", "sync")
            tally["syncs"] += 1

    writers, *_ = at_once([write, collect, sync])
    assert [done.stderr for done in writers] == [""] * 16
    sync_all(repo, bob)
    assert set(bob.bodies()) == {"bob"} | {f"w{n}-{r}" for n in range(16) for r in range(ROUNDS)}
    assert repo.doc == bob.doc
    repo.fsck()
    assert repo.ws.doctor().ok
    print(f"\n{16 * ROUNDS} writes beside {dict(tally)}")


def test_clones_that_sync_at_once_all_succeed(team, repo):
    repo.ws.sync()
    clones = [team.member(f"c{n}") for n in range(CLONES)]
    for clone in clones:
        clone.remember(clone.path.name)
    start = time.monotonic()
    syncs = at_once([lambda clone=clone: clone.run("nxs", "sync") for clone in clones])
    print(f"\n{CLONES} clones synced in {time.monotonic() - start:.0f} s")
    assert [done.stderr for done in syncs] == [""] * CLONES
    repo.ws.sync()
    assert len(repo.bodies()) == CLONES
    assert len(repo.git("notes", "--ref=nxs", "show", "HEAD").splitlines()) == CLONES
    team.remote.fsck()


def test_a_sync_goes_on_for_as_long_as_others_get_through(team, repo, monkeypatch):
    repo.ws.sync()
    bob, push, rounds = team.member("bob"), Remote.push, iter(range(13))

    def overtaken(self, *refs):
        if self.repo.root == repo.ws.root and next(rounds, None) is not None:
            bob.forge({})
            bob.git("push", "-q", "origin", "refs/nxs/log")
        return push(self, *refs)

    monkeypatch.setattr(Remote, "push", overtaken)
    monkeypatch.setattr("random.uniform", min)
    repo.remember("k")
    assert repo.ws.sync().sent == 1


@pytest.mark.parametrize(
    ("hook", "when"),
    [
        ("pre-receive", "true"),
        ("update", 'test "$1" = refs/nxs/log'),
        ("reference-transaction", 'test "$1" = committed'),
    ],
    ids=["before any ref", "between two refs", "after a ref has moved"],
)
def test_a_remote_that_dies_in_mid_push(team, repo, hook, when):
    repo.remember("k")
    dying = team.remote.hook(f"hooks/{hook}", f"if {when}; then kill -9 $PPID; fi")
    with pytest.raises(NxsError, match="kept in this clone") as caught:
        repo.ws.sync()
    assert caught.value.kind == "sync"
    dying.unlink()
    repo.ws.sync()
    assert set(team.member("bob").bodies()) == {"k"}
    for clone in (repo, team.remote):
        clone.fsck()
