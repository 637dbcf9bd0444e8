import pytest

from gitstore import NxsError
from tests.repos import copied, sync_all


@pytest.fixture
@copied
def disputed(team, repo):
    """Alice's edit of `k` has lost to Bob's later one."""
    repo.remember("k", "base")
    repo.ws.sync()
    bob = team.member("bob")
    repo.remember("k", "alice's", introduction="her line")
    bob.remember("k", "bob's", introduction="his line")
    sync_all(repo, bob)
    return repo, bob


def test_the_overruled_text_is_visible_everywhere(team, disputed):
    alice, bob = disputed
    listed = alice.json("nxm", "conflicts")
    assert listed == bob.json("nxm", "conflicts") == team.member("carol").json("nxm", "conflicts")
    assert listed[0]["registers"][0]["rivals"][0]["value"] == "alice's"
    assert "    alice's" in bob.run("nxm", "conflicts").stdout
    for command in ("sync", "status", "prime"):
        assert alice.run("nxs", command).stdout.count("`nxm conflicts`") == 1


def test_history_has_every_op_with_a_diff_against_what_its_writer_saw(disputed):
    alice, _ = disputed
    changes = alice.json("nxm", "history", "k")
    assert [(c["author"], c["body"], c["overruled"]) for c in changes] == [
        ("bob", "bob's", False),
        ("alice", "alice's", True),
        ("alice", "base", False),
    ]
    assert changes[0]["diff"].endswith("-base\n+bob's")
    assert changes[0]["code"] == alice.git("rev-parse", "HEAD")
    assert "(overruled)" in alice.run("nxm", "history", "k").stdout


@pytest.mark.parametrize("way", ["winner", "rival", "later write", "same text"])
def test_settling_a_conflict_settles_it_on_every_clone(disputed, way):
    alice, bob = disputed
    rival = alice.ws.memory.conflicts()[0].registers[0].rivals[0].op
    expected = ("bob's", "his line", "bob")
    if way == "winner":
        alice.run("nxm", "resolve", "k")
    elif way == "rival":
        alice.run("nxm", "resolve", "k", "--keep", rival[:8])
        expected = ("alice's", "her line", "alice")
    elif way == "later write":
        alice.remember("k", "both", introduction="our line")
        expected = ("both", "our line", "alice")
    else:
        alice.remember("k", "bob's", introduction="his line")
    sync_all(alice, bob)
    memory = bob.ws.memory.recall("k")
    assert (memory.body, memory.introduction, memory.author) == expected
    assert bob.ws.memory.conflicts() == []


def test_a_kept_rival_brings_its_own_introduction(disputed):
    alice, _ = disputed
    alice.ws.memory.classify("k", introduction="fits only bob's text")
    rival = alice.ws.memory.conflicts()[0].registers[0].rivals[0].op
    assert alice.ws.memory.resolve("k", keep=rival).introduction == "her line"


def test_restore_brings_back_the_last_text_or_a_named_one(repo):
    repo.remember("k", "one", introduction="first")
    repo.remember("k", "two", introduction="second")
    repo.ws.memory.forget("k")
    assert "nxm restore k" in repo.run("nxm", "recall", "k", code=1).stderr
    assert "body" not in repo.json("nxm", "history", "k")[0]
    assert repo.json("nxm", "restore", "k")["body"] == "two"
    memory = repo.ws.memory.restore("k", to=repo.ws.memory.history("k")[-1].op[:10])
    assert (memory.body, memory.introduction) == ("one", "first")
    assert "\none\n" in repo.doc


def test_refusals_name_the_way_on(disputed):
    memory = disputed[0].ws.memory
    disputed[0].remember("calm")
    for attempt, cause in [
        (lambda: memory.restore("k"), "--to"),
        (lambda: memory.restore("k", to="zz"), "no text from op 'zz'"),
        (lambda: memory.restore("nope"), "no memory"),
        (lambda: memory.history("nope"), "no memory"),
        (lambda: memory.resolve("calm"), "no open conflict"),
        (lambda: memory.resolve("k", keep=""), "no disputed write"),
    ]:
        with pytest.raises(NxsError, match=cause):
            attempt()
