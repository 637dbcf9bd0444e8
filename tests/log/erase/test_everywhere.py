"""A new generation of the log, and the clones and remotes that meet it."""

import json

import pytest

from gitstore import NxsError
from gitstore.log.state import path_of
from gitstore.log.sync.remote import Remote
from tests.depth import in_depth, rare
from tests.log.erase.traces import (
    LEAK,
    SECRET,
    anywhere_in_git,
    format_of,
    has_an_op_twice,
    leak,
    traces,
    troubles,
)
from tests.repos import DOC, Clone, sync_all

KEPT = {"kept": "text of kept"}


@pytest.mark.parametrize("any_team", ["sha1", *rare("sha256", "reftable")], indirect=True)
def test_everything_else_survives_and_a_clone_carries_its_own_ops_over(any_team):
    alice = any_team.member("alice")
    alice.remember("kept")
    item, thread = alice.ws.board.create("An item").id, alice.ws.chat.send("hello").thread
    op = leak(alice)
    alice.remember("kept", "edited")
    alice.ws.sync()
    bob = any_team.member("bob")
    bob.remember("bobs")
    bob.ws.memory.classify("db", category="rules")
    bob.warnings.clear()
    history = alice.ws.memory.history("kept")
    alice.git("notes", "--ref=nxs", "append", "-m", "A line by hand")

    done = alice.ws.erase("db", everywhere=True)

    assert (done.remote, format_of(any_team.remote)) == ("origin", 2)
    assert "by their ids" in done.text and "revoke" in done.text
    assert traces(alice) == traces(any_team.remote) == alice.warnings == []
    report = bob.ws.sync()
    assert (report.received, report.sent, traces(bob), traces(any_team.remote)) == (1, 2, [], [])
    assert len(bob.warnings) == 1 and "alice erased from memory 'db'" in bob.warnings[0]
    alice.ws.sync()
    assert alice.tip == bob.tip
    for clone in (alice, bob):
        assert clone.bodies() == {"kept": "edited", "bobs": "text of bobs"}
        assert clone.ws.memory.history("kept") == history
        assert (clone.ws.board.list()[0].id, clone.ws.chat.threads()[0].thread) == (item, thread)
        (erasure,) = (each for each in clone.ws.memory.history("db") if each.verb == "erase")
        assert (erasure.author, erasure.target) == ("alice", op)
        assert not has_an_op_twice(clone)
        note = clone.git("notes", "--ref=nxs", "show")
        assert "A line by hand" in note and f"remember db [{op}]" in note and "bobs" in note
        assert traces(clone) == troubles(clone) == []
    bob.git("gc", "-q", "--prune=now")
    assert not anywhere_in_git(bob)


@in_depth
def test_the_push_hook_does_the_same(team, leaked):
    alice, bob = leaked
    bob.ws.hooks.install(sync=True)
    bob.remember("bobs")
    alice.ws.erase("db", everywhere=True)
    assert "alice erased" in bob.run("git", "push", "-q", "origin", "main:other").stderr
    assert traces(bob) == traces(team.remote) == [] and bob.tip == team.remote.tip


@in_depth
def test_an_erasure_that_loses_the_race_to_a_write_and_another_erasure(team, leaked, monkeypatch):
    alice, bob = leaked
    bob.remember("other", "another secret of Bob's")
    sync_all(bob, alice)
    push = Remote.push

    def overtaken(self, *refs):
        monkeypatch.setattr(Remote, "push", push)
        bob.remember("late")
        bob.ws.erase("other", everywhere=True)
        return push(self, *refs)

    monkeypatch.setattr(Remote, "push", overtaken)
    alice.ws.erase("db", everywhere=True)
    bob.ws.sync()
    for clone in (alice, bob, team.remote):
        assert traces(clone, SECRET, "another secret") == []
        assert not has_an_op_twice(clone)
    assert alice.bodies() == bob.bodies() == KEPT | {"late": "text of late"}


def test_an_old_generation_on_any_remote_is_replaced_and_loses_nothing(team, leaked):
    alice, bob = leaked
    Clone(team.root).git("clone", "-q", "--mirror", team.remote.path, "fork.git")
    fork = Clone(team.root / "fork.git")
    alice.git("remote", "add", "fork", fork.path)
    alice.ws.hooks.install()
    alice.ws.sync("fork")
    assert "sent to fork" in alice.ws.erase("db", everywhere=True).text
    bob.remember("bobs")
    for place in ("origin", fork.path):
        bob.git("push", "-qf", place, "refs/nxs/log", "refs/notes/nxs")

    for _ in range(2):
        alice.git("fetch", "-q", "--all")
        assert alice.bodies() == KEPT | {"bobs": "text of bobs"}
        assert traces(alice) == []
    assert alice.ws.status().unsynced == 1
    for name, remote in (("origin", team.remote), ("fork", fork)):
        assert (alice.ws.sync(name).sent, traces(remote), format_of(remote)) == (1, [], 2)
    assert traces(alice) == troubles(alice) == []


@in_depth
def test_a_log_that_has_moved_to_a_branch_is_replaced_under_both_names(team, leaked):
    alice, bob = leaked
    alice.init(sync_ref="branch").ws.sync()
    for clone in leaked:
        clone.git("fetch", "-q")
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    with pytest.raises(NxsError, match=r"not yet on origin.*allow a forced push"):
        alice.ws.erase("db", everywhere=True)
    assert traces(alice) == [] and any("revoke" in line for line in alice.warnings)
    team.remote.git("config", "receive.denyNonFastForwards", "false")
    assert alice.ws.erase("db", everywhere=True).ops == []
    bob.ws.sync()
    assert traces(team.remote) == traces(alice) == traces(bob) == []


@in_depth
def test_offline_nothing_is_erased_and_a_dry_run_needs_no_remote(leaked):
    alice, _ = leaked
    alice.git("remote", "set-url", "origin", alice / "nowhere")
    tip = alice.tip
    assert "must upgrade" in alice.ws.erase("db", everywhere=True, dry_run=True).text
    with pytest.raises(NxsError, match="nothing was erased"):
        alice.ws.erase("db", everywhere=True)
    assert (alice.tip, alice.bodies()["db"]) == (tip, LEAK)


def test_a_generation_takes_only_the_values_that_it_names(team, leaked):
    """The peer's has no history, drops one memory, empties another and un-erases a third."""
    alice, bob = leaked
    alice.remember("emptied")
    alice.ws.erase("db", everywhere=True)
    bob.ws.sync()
    before = {key: alice.ws.memory.history(key) for key in ("kept", "db", "emptied")}
    bob.remember("named")
    bob.ws.erase("named", everywhere=True)
    bob.forge({f"state/{path_of('memory', 'kept')}": None, "ops.json": None})
    emptied = f"state/{path_of('memory', 'emptied')}"
    entity = json.loads(bob.git("show", f"refs/nxs/log:{emptied}"))
    bob.forge({emptied: json.dumps(entity | {"registers": {}})})
    op = before["db"][-1].op
    bob.forge({f"state/{path_of('erasure', f'memory/db/{op}')}": None})
    orphan = bob.git("commit-tree", "-m", "all that is left", "refs/nxs/log^{tree}")
    bob.git("push", "-qf", "origin", f"{orphan}:refs/nxs/log")

    alice.ws.sync()

    for clone in (alice, team.member("carol")):
        assert clone.bodies() == KEPT | {"emptied": "text of emptied"}
        assert {key: clone.ws.memory.history(key) for key in before} == before


def test_a_generation_that_takes_a_value_without_naming_it_is_refused(leaked):
    alice, bob = leaked
    bob.ws.erase("db", everywhere=True)
    tip, path = alice.tip, f"state/{path_of('memory', 'kept')}"
    entity = json.loads(bob.git("show", f"refs/nxs/log:{path}"))
    body = entity["registers"]["body"]
    for writes in ([body["writes"][0] | {"value": None}], []):
        bob.forge({path: json.dumps(entity | {"registers": {"body": body | {"writes": writes}}})})
        bob.git("push", "-q", "origin", "refs/nxs/log")
        with pytest.raises(NxsError, match="from memory 'kept', which no erasure names"):
            alice.ws.sync()
    assert (alice.tip, alice.bodies()["kept"]) == (tip, "text of kept")


@pytest.mark.parametrize("harm", ["deleted", *rare("moved back")])
def test_no_repair_brings_it_back(team, leaked, harm):
    alice, bob = leaked
    bob.remember("bobs")
    old = bob.tip
    alice.ws.erase("db", everywhere=True)
    bob.ws.sync(push=False)
    bob.git("update-ref", *(("-d", "refs/nxs/log") if harm == "deleted" else ("refs/nxs/log", old)))
    assert bob.ws.doctor(repair=True).ok
    assert (bob.bodies(), traces(bob)) == (KEPT | {"bobs": "text of bobs"}, [])
    bob.ws.sync()
    assert traces(team.remote) == [] and not has_an_op_twice(bob)


@in_depth
def test_a_clone_says_when_its_own_work_repeats_the_text(leaked):
    alice, bob = leaked
    bob.remember("db", f"{LEAK}\nIt is slow.", allow_secret=True)
    commit = bob.commit()
    alice.ws.erase("db", everywhere=True)
    bob.warnings.clear()
    bob.ws.sync(push=False)
    said, (mine,) = "\n".join(bob.warnings), [c for c in bob.ws.memory.history("db") if c.held_back]
    assert f"`nxm restore db --to {mine.op}`" in said and commit[:10] in said
    assert traces(bob) == []


@in_depth
def test_a_shallow_log_meets_a_generation(team, leaked):
    alice, _ = leaked
    alice.remember("later")
    alice.ws.sync()
    shallow = team.clone("shallow")
    shallow.git("fetch", "-q", "--depth=1", "origin", "refs/nxs/log:refs/nxs-remotes/origin/log")
    shallow.remember("own")
    alice.ws.erase("db", everywhere=True)
    shallow.ws.sync()
    assert shallow.bodies().keys() == {"kept", "later", "own"}
    assert traces(shallow) == traces(team.remote) == troubles(shallow) == []


def test_a_pull_that_merges_the_document_goes_through_and_keeps_no_erased_text(team, repo):
    repo.commit("Use nxs")
    leak(repo)
    repo.commit("with the leak")
    repo.git("push", "-q")
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("bobs")
    bob.commit()
    bob.ws.hooks.install()
    repo.ws.erase("db", everywhere=True)
    repo.commit("without it")
    repo.git("push", "-q")
    assert "alice erased" in bob.run("git", "pull", "-q", "--no-rebase").stderr
    assert (bob.git("status", "--porcelain"), traces(bob)) == ("", [])
    assert "text of bobs" in bob.git("show", f"HEAD:{DOC}")
    bob.warnings.clear()
    bob.ws.sync(), bob.ws.sync()
    assert sum("since the last sync, alice erased" in line for line in bob.warnings) == 1
