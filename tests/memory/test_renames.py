"""What a teammate does to a memory while it is being renamed follows it."""

from pathlib import Path

import pytest

from tests.log.erase.traces import troubles
from tests.repos import copied, sync_all


@pytest.fixture
@copied
def both(team):
    alice = team.member("alice")
    alice.remember("old", category="traps")
    alice.ws.sync()
    return alice, team.member("bob")


def filed(clone):
    return {m.key: (m.body, m.category) for m in clone.ws.memory.list()}


@pytest.mark.parametrize("is_rename_first", [True, False])
def test_a_classify_an_edit_and_a_forget_follow_it(both, is_rename_first):
    alice, bob = both
    for key in ("edited", "gone"):
        alice.remember(key)
    sync_all(alice, bob)

    def rename():
        for key in ("old", "edited", "gone"):
            alice.ws.memory.rename(key, f"{key}-2")

    def change():
        bob.ws.memory.classify("old", category="rules", applies="*.sql")
        bob.remember("edited", "corrected")
        bob.ws.memory.forget("gone")

    for step in (rename, change) if is_rename_first else (change, rename):
        step()
    alice.ws.memory.rename("old-2", "old-3")
    sync_all(bob, alice)
    for clone in both:
        assert filed(clone) == {
            "old-3": ("text of old", "rules"),
            "edited-2": ("corrected", "unsorted"),
        }
        assert clone.ws.memory.conflicts() == troubles(clone) == []
        assert clone.ws.memory.recall("edited-2").author == "bob"
        assert "edited-2" in clone.refusal("nxm", "recall", "edited")["msg"]
    assert alice.ws.memory.export()[0]["applies"] == ["*.sql"] and alice.tip == bob.tip
    assert alice.ws.memory.restore("gone-2").body == "text of gone"


@pytest.mark.parametrize("own_key", ["old", "new"])
def test_rival_changes_show_as_a_conflict_under_the_new_key(both, own_key):
    alice, bob = both
    bob.remember("old", "Bob's", category="rules")
    if own_key == "old":
        alice.remember("old", "Alice's", category="architecture")
    alice.ws.memory.rename("old", "new")
    if own_key == "new":
        alice.remember("new", "Alice's", category="architecture")
    sync_all(bob, alice)
    (conflict,) = bob.ws.memory.conflicts()
    sides = {d.register: {v.value for v in (d.winner, *d.rivals)} for d in conflict.registers}
    assert conflict.key == "new" and sides["body"] == {"Alice's", "Bob's"}
    assert sides["category"] == {"rules", "architecture"}


def test_two_clones_that_follow_it_separately_agree_and_later_changes_stand(team, both):
    alice, bob = both
    alice.ws.memory.rename("old", "new")
    alice.ws.sync()
    carol = team.member("carol")
    bob.ws.memory.classify("old", category="rules")
    bob.git("push", "-q", team.root / "founder", "refs/nxs/log")
    for clone in (alice, carol):
        clone.ws.sync(str(team.root / "founder"), push=False)
    alice.ws.memory.classify("new", category="architecture")
    sync_all(alice, carol, bob)
    for clone in (alice, bob, carol):
        assert filed(clone) == {"new": ("text of old", "architecture")}
        assert clone.ws.memory.conflicts() == []


def test_settling_two_renames_leaves_one_key(both):
    alice, bob = both
    alice.ws.memory.rename("old", "hers")
    bob.ws.memory.rename("old", "his")
    sync_all(bob, alice)
    (link,) = alice.ws.memory.conflicts()[0].registers
    alice.ws.memory.resolve("old", keep=link.rivals[0].op)
    assert [*alice.bodies()] == [link.rivals[0].value["to"]]


def test_an_open_edit_follows_it(repo):
    def editor(path):
        repo.ws.memory.rename("old", "new")
        Path(path).write_text("a line\n\nedited")

    repo.remember("old")
    assert repo.ws.memory.edit("old", editor=editor).key == "new"
    assert (repo.bodies(), repo.ws.memory.conflicts()) == ({"new": "edited"}, [])


def test_a_classify_follows_it_though_the_old_key_has_a_new_topic(both):
    alice, bob = both
    bob.ws.memory.classify("old", applies="*.sql")
    alice.ws.memory.rename("old", "new")
    alice.remember("old", "another topic")
    sync_all(alice, bob)
    bob.ws.memory.classify("old", category="later")
    sync_all(bob, alice)
    for clone in both:
        assert filed(clone) == {"new": ("text of old", "traps"), "old": ("another topic", "later")}
        assert clone.ws.log.entity("memory", "new").value("applies") == ["*.sql"]
