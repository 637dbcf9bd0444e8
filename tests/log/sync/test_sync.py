import json

import pytest

from gitstore import NxsError
from gitstore.log.state import path_of
from tests.depth import in_one_format
from tests.repos import at_once, copied, sync_all

ONLY_BRANCHES = 'case "$1" in refs/heads/*) ;; *) echo "only branches here" >&2; exit 1;; esac'


@pytest.fixture
@copied
def pair(team):
    """Two clones that both hold the memory `k`."""
    alice = team.member("alice")
    alice.remember("k", "base")
    alice.ws.sync()
    return alice, team.member("bob")


def assert_converged(*clones, keys):
    assert set(clones[0].bodies()) == set(keys)
    assert len({clone.tip for clone in clones}) == len({clone.doc for clone in clones}) == 1
    clones[0].fsck()


@pytest.mark.usefixtures("any_team")
def test_sync_counts_ops_and_with_nothing_new_does_nothing(team, pair):
    alice, bob = pair
    alice.remember("a1")
    alice.remember("a2")
    bob.remember("b")
    assert alice.ws.status().unsynced == 2
    reports = [alice.ws.sync(), bob.ws.sync(), alice.ws.sync()]
    assert [(r.received, r.sent) for r in reports] == [(0, 2), (2, 1), (1, 0)]
    assert_converged(alice, bob, keys=["k", "a1", "a2", "b"])
    tip = alice.tip
    team.remote.hook("hooks/pre-receive", "exit 1")
    assert (alice.ws.sync().sent, alice.tip, alice.ws.status().unsynced) == (0, tip, 0)


def test_pull_pushes_nothing(team, pair):
    alice, bob = pair
    alice.remember("a")
    bob.remember("b")
    alice.run("nxs", "sync", "--push")
    assert bob.json("nxs", "sync", "--pull")["sent"] == 0
    assert (set(bob.bodies()), team.remote.tip) == ({"k", "a", "b"}, alice.tip)


def test_a_text_edit_and_a_concurrent_classify_both_hold(pair):
    alice, bob = pair
    alice.remember("k", "edited")
    bob.ws.memory.classify("k", category="rules")
    sync_all(alice, bob)
    memory = alice.ws.memory.recall("k")
    assert (memory.body, memory.author, memory.category) == ("edited", "alice", "rules")
    assert alice.ws.memory.conflicts() == []


@pytest.mark.parametrize("last", ["forget", "edit"])
def test_forget_against_a_concurrent_edit_keeps_the_text_in_reach(pair, last):
    alice, bob = pair
    steps = [lambda: alice.remember("k", "edited"), lambda: bob.ws.memory.forget("k")]
    for step in steps if last == "forget" else reversed(steps):
        step()
    alice.ws.sync()
    assert [edit.key for edit in bob.ws.sync().overruled] == ["k"]
    alice.ws.sync()
    assert alice.bodies() == bob.bodies() == ({} if last == "forget" else {"k": "edited"})
    (dispute,) = bob.ws.memory.conflicts()[0].registers
    assert {dispute.winner.value, dispute.rivals[0].value} == {"edited", None}


@pytest.mark.usefixtures("any_team")
def test_clones_initialised_separately_merge(team):
    alice, bob = team.member("alice"), team.member("bob")
    alice.remember("a")
    bob.remember("b")
    sync_all(alice, bob)
    assert_converged(alice, bob, keys="ab")


def test_a_fresh_clone_may_write_before_it_has_synced(team, pair):
    alice, _ = pair
    alice.commit()
    alice.git("push", "-q")
    carol = team.clone("carol")
    carol.git("remote", "set-url", "origin", team.root / "offline")
    with pytest.raises(NxsError, match="has not fetched"):
        carol.ws.prime()
    carol.remember("c")
    carol.git("remote", "set-url", "origin", team.remote.path.as_uri())
    assert carol.doc == alice.doc
    assert all("nxs sync" in text for text in (*carol.warnings, carol.ws.prime().text))
    assert len(carol.warnings) == 2
    sync_all(carol, alice)
    assert "nxs sync" not in carol.ws.prime().text
    assert_converged(alice, carol, keys="kc")


@pytest.mark.usefixtures("any_team")
@in_one_format
def test_four_clones_syncing_at_once_converge(team):
    clones = [team.member(name) for name in "abcd"]
    for clone in clones:
        clone.remember(clone.path.name)
    at_once([lambda clone=clone: clone.run("nxs", "sync") for clone in clones])
    for clone in clones:
        assert clone.ws.sync().sent == 0
    assert_converged(*clones, keys="abcd")


def test_a_lost_race_is_retried(pair, monkeypatch):
    from gitstore.log.sync.remote import Remote

    alice, bob = pair
    alice.remember("a")
    bob.remember("b")
    push = Remote.push

    def overtaken(self, *refs):
        monkeypatch.setattr(Remote, "push", push)
        bob.ws.sync()
        return push(self, *refs)

    monkeypatch.setattr(Remote, "push", overtaken)
    report = alice.ws.sync()
    assert (report.received, report.sent) == (1, 1)


@pytest.mark.parametrize("cut_by_a_fetch", [False, True])
@pytest.mark.usefixtures("any_team")
def test_a_depth_1_clone_holds_the_whole_log_and_can_restore_a_remote(team, pair, cut_by_a_fetch):
    alice, _ = pair
    alice.remember("k", "edited")
    alice.ws.sync()
    alice.commit()
    alice.git("push", "-q")
    carol = team.clone("carol", "--depth=1")
    if cut_by_a_fetch:
        carol.ws.hooks.install()
        carol.git("fetch", "-q", "--depth=1")
        assert len(carol.ws.memory.history("k")) == 1
        assert (carol.ws.doctor(repair=True).ok, carol.tip) == (True, alice.tip)
    carol.ws.sync()
    assert len(carol.ws.memory.history("k")) == 2
    assert carol.git("rev-list", carol.tip) == alice.git("rev-list", alice.tip)
    assert carol.git("rev-list", "--count", "HEAD") == "1"
    team.remote.git("update-ref", "-d", "refs/nxs/log")
    team.remote.git("gc", "-q", "--prune=now")
    carol.ws.sync()
    assert team.remote.tip == alice.tip


@pytest.mark.parametrize("mishap", ["deleted", "rewound", "truncated"])
@pytest.mark.usefixtures("any_team")
@in_one_format
def test_a_remote_that_lost_ops_removes_nothing_and_is_restored(team, pair, mishap):
    alice, bob = pair
    if mishap == "truncated":
        bob.forge({"state": None})
        bob.git("push", "-q", "origin", "refs/nxs/log")
    else:
        words = ["-d", "refs/nxs/log"] if mishap == "deleted" else ["refs/nxs/log", "refs/nxs/log~"]
        team.remote.git("update-ref", *words)
    alice.ws.sync()
    assert alice.bodies() == team.member("carol").bodies() == {"k": "base"}


def test_an_unreachable_remote_fails_with_gits_reason_and_keeps_the_work(team, pair):
    alice, bob = pair
    alice.remember("a")
    carol = team.clone("carol")
    away = team.remote.path.rename(team.root / "away")
    error = alice.refusal("nxs", "sync")
    assert error["kind"] == "sync"
    assert "does not appear to be a git repository" in error["msg"]
    assert carol.ws.init().store == "created"
    assert "going on without" in carol.warnings[0]
    away.rename(team.remote.path)
    assert carol.ws.init().store == "joined"
    sync_all(alice, bob)
    assert_converged(alice, bob, keys="ka")


def test_without_a_remote_sync_says_so(repo):
    repo.git("remote", "remove", "origin")
    with pytest.raises(NxsError, match="git remote add") as caught:
        repo.ws.sync()
    assert caught.value.kind == "sync"


@pytest.mark.usefixtures("any_team")
def test_a_host_that_accepts_only_branches(team):
    team.remote.hook("hooks/update", ONLY_BRANCHES)
    alice = team.member("alice")
    alice.remember("a")
    with pytest.raises(NxsError, match=r"only branches here.*--sync-ref branch"):
        alice.ws.sync()
    alice.init(sync_ref="branch").ws.sync()
    bob = team.member("bob")
    bob.remember("b")
    assert (bob.ws.config.sync_ref, bob.ws.sync().ref) == ("nxs", "refs/heads/nxs/log")
    alice.ws.sync()
    assert_converged(alice, bob, keys="ab")
    notes = {clone.git("notes", "--ref=nxs", "show", "HEAD") for clone in (alice, bob)}
    assert [len(note.splitlines()) for note in notes] == [2]
    assert alice.git("branch", "--format=%(refname:short)") == "main"


@pytest.mark.usefixtures("any_team")
def test_malformed_and_unknown_entities_from_a_peer_stop_nothing(pair):
    alice, bob = pair
    with bob.ws.log.write() as tx:
        tx.put("later-module", "x", "put", {"shape": {"a": [1.5]}})
        tx.put("memory", "k", "put", {"later-register": 1, "category": 7})
        tx.put("memory", "bad key", "put", {"body": "text"})
        tx.put("memory", "wrong", "put", {"body": ["text"]})
    junk = {f"state/{path_of('memory', 'a')}": "{", "state/memory/junk": "[]", "ops.json": "7"}
    bob.forge(junk)
    alice.remember("a")
    bob.ws.sync()
    sync_all(alice, bob)
    assert alice.bodies() == bob.bodies() == {"a": "text of a", "k": "base"}
    assert alice.ws.memory.recall("k").category == "unsorted"
    assert len(alice.ws.status().skipped) == 4
    assert any("state/memory/junk" in warning for warning in alice.warnings)
    alice.remember("k", "edited")
    assert len(alice.ws.memory.history("k")) == 3
    assert "later-register" in alice.git("show", f"{alice.tip}:state/{path_of('memory', 'k')}")
    assert "1.5" in alice.git("show", f"{alice.tip}:state/{path_of('later-module', 'x')}")


def test_a_newer_format_is_refused_with_nothing_written(pair):
    alice, bob = pair
    bob.forge({"meta.json": json.dumps({"format": 3, "clock": 1})})
    bob.git("push", "-q", "origin", "refs/nxs/log")
    tips = alice.tip, bob.tip
    for attempt in (alice.ws.sync, bob.bodies, lambda: bob.remember("b")):
        with pytest.raises(NxsError, match="upgrade") as caught:
            attempt()
        assert caught.value.kind == "unsupported"
    assert (alice.tip, bob.tip) == tips
    assert alice.bodies() == {"k": "base"}


def test_a_branch_of_code_under_our_name_is_named_with_its_remedy(pair):
    alice, _ = pair
    alice.git("push", "-q", "origin", "main:refs/heads/nxs/log")
    with pytest.raises(NxsError, match="git push origin :refs/heads/nxs/log"):
        alice.ws.sync()
    alice.git("push", "-q", "origin", ":refs/heads/nxs/log")
    assert alice.ws.sync().ref == "refs/nxs/log"


@pytest.mark.usefixtures("any_team")
def test_gc_and_a_pruning_fetch_keep_unsynced_ops(team, pair):
    alice, bob = pair
    alice.ws.hooks.install()
    alice.remember("a")
    team.remote.git("update-ref", "-d", "refs/nxs/log")
    alice.git("fetch", "-q", "--prune", "--prune-tags")
    alice.git("reflog", "expire", "--expire=all", "--all")
    alice.git("gc", "-q", "--prune=now")
    alice.remember("b")
    sync_all(alice, bob)
    assert_converged(alice, bob, keys="kab")


def test_sync_leaves_tags_and_fetch_head_alone_whatever_the_config(team, pair):
    alice, _ = pair
    for setting in ("fetch.pruneTags", "fetch.prune", "push.followTags", "remote.origin.mirror"):
        alice.git("config", setting, "true")
    alice.git("tag", "-a", "-m", "mine", "mine")
    alice.remember("a")
    alice.ws.sync()
    assert (alice.git("tag"), team.remote.git("tag")) == ("mine", "")
    assert not (alice / ".git/FETCH_HEAD").exists()


@pytest.mark.usefixtures("any_team")
def test_notes_written_at_once_on_one_commit_both_survive(pair):
    alice, bob = pair
    alice.remember("a")
    bob.remember("b")
    bob.git("notes", "--ref=nxs", "append", "-m", "by hand", "HEAD")
    sync_all(alice, bob)
    shown = alice.git("log", "-1", "--notes=nxs")
    assert shown == bob.git("log", "-1", "--notes=nxs")
    assert all(text in shown for text in ("alice: remember a", "bob: remember b", "by hand"))


def test_a_remote_that_refuses_notes_still_takes_the_log(team, pair):
    alice, _ = pair
    team.remote.hook("hooks/update", 'test "$1" != refs/notes/nxs')
    alice.remember("a")
    assert alice.ws.sync().sent == 1
    assert "refused refs/notes/nxs" in alice.warnings[0]
