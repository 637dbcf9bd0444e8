"""An erased text does not come back by way of a copy."""

import shlex
from pathlib import Path

import pytest

from gitstore import NxsError
from tests.log.erase.traces import format_of, traces, troubles
from tests.repos import DOC, copied, sync_all

NUMBER = "555 0100"
TEXT = f"The private number of whoever is on call is {NUMBER}."


@pytest.fixture
@copied
def both(team):
    alice = team.member("alice")
    alice.remember("k", TEXT, introduction="whom to call")
    alice.ws.sync()
    return alice, team.member("bob")


def named_restore(said):
    return shlex.split(next(part for part in said.split("`") if part.startswith("nxm restore")))


def rename(bob):
    bob.ws.memory.rename("k", "on-call")


def restore(bob):
    bob.ws.memory.forget("k")
    bob.ws.memory.restore("k")


def undo(bob):
    bob.remember("k", "Ask the desk.")
    bob.ws.memory.undo(bob.ws.memory.history("k")[0].op)


def retype(bob):
    bob.remember("other", TEXT)
    bob.ws.chat.send(TEXT)


@pytest.mark.parametrize("copy", [rename, restore, undo, retype])
def test_an_offline_copy_is_erased_before_anything_is_pushed(team, both, copy):
    alice, bob = both
    copy(bob)
    bob.remember("bobs")
    alice.ws.erase("k", everywhere=True)
    sync_all(bob, alice)
    assert any("a copy of an erased text is erased too" in line for line in bob.warnings)
    assert NUMBER not in team.remote.git("log", "-p", "--all")
    for clone in both:
        assert clone.bodies() == {"bobs": "text of bobs"}
        assert traces(clone, NUMBER) == troubles(clone) == []


def test_a_copy_does_not_overrule_the_clean_text_that_followed_the_erasure(both):
    alice, bob = both
    alice.ws.erase("k", everywhere=True)
    alice.remember("k", "Ask the desk.")
    restore(bob)
    sync_all(alice, bob)
    for clone in both:
        assert (clone.bodies(), clone.ws.memory.conflicts()) == ({"k": "Ask the desk."}, [])


def test_a_copy_that_is_pushed_while_the_erasure_is_under_way_goes_too(team, both):
    alice, bob = both
    team.remote.hook("hooks/update", "exit 1")
    with pytest.raises(NxsError, match="not yet on origin"):
        alice.ws.erase("k", everywhere=True)
    (team.remote / "hooks/update").unlink()
    rename(bob)
    sync_all(bob, alice)
    assert [traces(place, NUMBER) for place in (*both, team.remote)] == [[], [], []]


def test_an_erasure_follows_a_rename_forwards(team, both):
    alice, bob = both
    rename(bob)
    bob.ws.sync()
    assert alice.ws.erase("k", everywhere=True).forgotten == ["on-call"]
    assert traces(team.remote, NUMBER) == []


def test_a_reworded_text_is_held_back_named_and_restorable_and_a_new_one_is_sent(team, both):
    alice, bob = both
    bob.remember("k", f"At night call {NUMBER}.")
    bob.remember("more", f"{TEXT}\nNever before six.")
    bob.remember("unrelated", "The office is on the second floor.")
    alice.ws.erase("k", everywhere=True)
    sync_all(bob, alice)
    assert (alice.bodies().keys(), traces(team.remote, NUMBER)) == ({"unrelated"}, [])
    assert "(held back)" in bob.run("nxm", "history", "more").stdout
    for line in (line for line in bob.warnings if "held back" in line):
        bob.run(*named_restore(line))
    assert bob.bodies()["k"] == f"At night call {NUMBER}."
    assert bob.bodies()["more"] == "[erased]\nNever before six."


def test_a_correction_that_the_eraser_has_kept_is_no_copy(both):
    alice, bob = both
    first = alice.ws.memory.history("k")[0].op
    clean = TEXT.replace(NUMBER, "at the desk")
    alice.remember("k", clean, introduction="whom to call")
    sync_all(alice, bob)
    bob.remember("k", f"{clean} Be brief.", introduction="whom to call")
    rename(bob)
    alice.ws.erase("k", ops=first, everywhere=True)
    sync_all(bob, alice)
    (memory,) = alice.ws.memory.list()
    assert (memory.body, memory.introduction) == (f"{clean} Be brief.", "whom to call")


@pytest.mark.parametrize("change", [("whom", "at night, whom"), ("private", "own")])
def test_an_edit_that_was_open_during_the_erasure_writes_nothing_of_it(team, both, change):
    alice, bob = both

    def editor(path):
        text = Path(path).read_text()
        bob.ws.erase("k", everywhere=True)
        alice.ws.sync()
        Path(path).write_text(text.replace(*change))

    with pytest.raises(NxsError, match=r"has been erased|held back") as refusal:
        alice.ws.memory.edit("k", editor=editor)
    alice.ws.sync()
    assert (alice.bodies(), traces(team.remote, NUMBER)) == ({}, [])
    if "held back" in refusal.value.msg:
        alice.run(*named_restore(refusal.value.msg))
        assert alice.bodies() == {"k": TEXT.replace(*change)}
    else:
        assert traces(alice, NUMBER) == []


def test_the_old_document_brings_it_back_in_no_clone(team, both, tmp_path):
    alice, _ = both
    old = alice.write(tmp_path / DOC, alice.doc)
    alice.commit()
    alice.git("push", "-q")
    alice.ws.erase("k", everywhere=True)
    for overwrite in (False, True):
        assert "erased" in alice.ws.memory.import_from(old, overwrite=overwrite).skipped[0].reason
    carol = team.clone("carol")
    carol.git("remote", "set-url", "origin", tmp_path / "offline")
    assert carol.ws.memory.import_from(old).keys == ["k"]
    carol.git("remote", "set-url", "origin", team.remote.path.as_uri())
    sync_all(carol, alice)
    assert any("held back" in line for line in carol.warnings)
    assert (alice.bodies(), carol.bodies(), traces(team.remote, NUMBER)) == ({}, {}, [])


def test_a_host_that_refuses_the_forced_push_still_gets_ordinary_writes(team):
    alice = team.clone("alice").init(sync_ref="branch")
    alice.remember("k", TEXT)
    alice.ws.sync()
    bob = team.member("bob")
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    with pytest.raises(NxsError, match=r"not yet on origin.*allow a forced push"):
        alice.ws.erase("k", everywhere=True)
    keys = set()
    for turn in "12":
        keys |= {clone.remember(f"{clone.path.name}{turn}").key for clone in (alice, bob)}
        assert (bob.ws.sync().sent, alice.ws.sync().sent, bob.ws.sync().received) == (1, 1, 1)
        assert alice.bodies().keys() == bob.bodies().keys() == keys
    assert (traces(alice, NUMBER), format_of(bob), troubles(bob)) == ([], 1, [])
    assert [f.check for f in troubles(alice) if "outstanding" in f.detail] == ["erasure"]

    team.remote.git("config", "receive.denyNonFastForwards", "false")
    sync_all(alice, bob)
    assert traces(team.remote, NUMBER) == traces(bob, NUMBER) == troubles(alice) == []
    assert alice.bodies().keys() == bob.bodies().keys() == keys
