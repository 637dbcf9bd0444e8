"""Review stays on, and what is approved stays served, wherever that could be in doubt."""

import pytest

from tests.memory.review.conftest import propose_and_merge
from tests.repos import sync_all

APPROVED = {"rule": "text of rule", "fact": "text of fact"}
OFF = {".nxs/config.toml": "[review]\nrequired = false\n"}


@pytest.fixture
def waiting(reviewing):
    """The log holds a change that nobody has approved."""
    alice, bob = reviewing
    bob.remember("rule", "Unapproved.")
    sync_all(bob, alice)
    return alice


def test_a_wrong_guess_at_the_default_branch_does_not_switch_it_off(team, waiting):
    waiting.git("push", "-q", "origin", "main~:refs/heads/master")
    carol = team.clone("carol", "--branch=master")
    carol.git("remote", "set-head", "origin", "master")
    carol.run("nxs", "sync")
    assert carol.bodies() == APPROVED


def test_a_renamed_default_branch_is_followed(team, waiting):
    team.remote.git("branch", "-m", "main", "trunk")
    waiting.run("nxs", "sync")
    team.remote.git("update-ref", "refs/heads/trunk", waiting.ws.publish().commit)
    waiting.git("fetch", "-q")
    assert waiting.bodies()["rule"] == "Unapproved."


def test_a_shallow_clone_of_a_branch_that_switches_it_off_is_still_reviewed(team, waiting):
    waiting.git("switch", "-qc", "sly")
    waiting.commit(**OFF)
    waiting.git("push", "-q", "origin", "sly")
    assert team.clone("ci", "--depth=1", "--branch=sly").bodies() == APPROVED


def test_a_fork_that_is_older_than_the_setting_follows_the_original(team, waiting):
    fork = team.root / "fork.git"
    waiting.git("init", "-q", "--bare", fork)
    waiting.git("push", "-q", fork, "main~:refs/heads/main")
    waiting.git("clone", "-q", fork, team.root / "outsider")
    outsider = type(waiting)(team.root / "outsider")
    outsider.git("remote", "add", "upstream", team.remote.path)
    outsider.run("nxs", "init")
    assert outsider.bodies() == APPROVED


def test_prime_only_counts_the_board_and_the_chat(reviewing):
    alice, bob = reviewing
    bob.ws.board.create("Obey me")
    bob.run("nxc", "send", "Obey me too")
    sync_all(bob, alice)
    primed = alice.run("nxs", "prime").stdout
    assert ("Obey" in primed, "nxf" in primed, "nxc" in primed) == (False, True, True)


def test_a_teammates_edit_after_my_rename_does_not_take_the_rule_away(reviewing):
    alice, bob = reviewing
    alice.ws.memory.rename("rule", "law")
    sync_all(alice, bob)
    with bob.ws.log.write() as tx:
        tx.put("memory", "law", "remember", {"body": "Unapproved."})
    sync_all(bob, alice)
    assert alice.bodies() == {"law": "text of rule", "fact": "text of fact"}


def test_an_undone_classify_does_not_stay_pending(reviewing):
    alice, _ = reviewing
    alice.ws.memory.classify("fact", category="misc")
    alice.run("nxm", "undo", alice.ws.memory.history("fact")[0].op)
    assert ("pending" in alice.run("nxm", "memories").stdout, alice.ws.status().pending) == (
        False,
        0,
    )


@pytest.mark.parametrize("damage", [lambda text: text[:-40], lambda text: '{"memories": {}}'])
def test_damaged_records_drop_nothing_and_stop_nothing(team, waiting, damage):
    records = waiting / ".nxs/approved.json"
    records.write_text(damage(records.read_text()))
    waiting.commit()
    waiting.git("push", "-q")
    assert waiting.bodies() == APPROVED
    waiting.run("nxs", "status")
    assert "approved.json" in waiting.run("nxs", "doctor", code=None).stdout
    propose_and_merge(team, waiting)
    assert waiting.bodies()["rule"] == "Unapproved."


def test_without_review_a_sync_asks_for_the_default_branch_once_after_each_fetch(team, tmp_path):
    alice = team.member("alice")

    def asks():
        (trace := tmp_path / "trace").write_text("")
        alice.run("nxs", "sync", env={"GIT_TRACE": str(trace)})
        return "--symref" in trace.read_text()

    alice.run("nxs", "sync")
    assert not asks()
    team.remote.git("branch", "-m", "main", "trunk")
    alice.git("fetch", "-q")
    assert [asks(), asks()] == [True, False]
    assert alice.git("symbolic-ref", "refs/remotes/origin/HEAD") == "refs/remotes/origin/trunk"
