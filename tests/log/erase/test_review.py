"""Anyone who can push can erase, so an erasure takes from what is approved only the text."""

import pytest

from gitstore import NxsError
from tests.depth import in_depth
from tests.log.erase.traces import LEAK, SECRET, leak, traces
from tests.memory.review.conftest import agents_view, propose_and_merge
from tests.repos import DOC

RECORDS = ".nxs/approved.json"


@pytest.fixture
def reviewing(team):
    alice = team.member("alice")
    alice.remember("rule", category="rules")
    alice.init(review=True).commit("Review memory")
    alice.git("push", "-q")
    alice.ws.sync()
    return alice, team.member("bob")


def test_agents_get_a_notice_for_an_approved_text_and_its_filing_stays(team, reviewing):
    alice, bob = reviewing
    leak(alice, category="rules", applies="*.sql")
    approved = propose_and_merge(team, alice).commit
    bob.git("fetch", "-q")
    bob.ws.sync()
    alice.ws.personal.remember("own", introduction="i")
    assert SECRET in str(agents_view(alice))

    done = bob.ws.erase("db", everywhere=True)
    alice.ws.sync()

    for clone in (*reviewing, team.member("carol")):
        assert SECRET not in str([agents_view(clone), clone.ws.memory.review()])
        assert "**db**: [erased by bob]" in clone.ws.memory.context(paths="a.sql").text
        assert (clone.ws.memory.recall("db").category, set(traces(clone)) - {DOC}) == (
            "rules",
            set(),
        )
    assert [(c.commit, c.paths) for c in done.remains.commits] == [(approved, [RECORDS, DOC])]
    for words in (RECORDS, DOC, approved[:10], "delete the branch nxs/document", "--publish"):
        assert words in done.text
    assert [(each.key, each.change) for each in bob.ws.memory.review()] == [("db", "forgotten")]
    propose_and_merge(team, bob)
    alice.git("fetch", "-q")
    for clone in reviewing:
        assert (clone.bodies().keys(), traces(clone)) == ({"rule"}, [])


def test_pending_writes_stay_the_clones_own_and_an_erased_one_hides_nothing(reviewing):
    alice, bob = reviewing
    leak(alice, "rule")
    alice.remember("pending")
    alice.ws.sync()
    alice.remember("unsynced")
    assert alice.bodies()["rule"] == LEAK
    bob.remember("bobs")

    bob.ws.erase("rule", ops=alice.ws.memory.history("rule")[0].op, everywhere=True)
    alice.ws.sync()

    assert alice.bodies() == {key: f"text of {key}" for key in ("rule", "pending", "unsynced")}
    assert bob.bodies().keys() == {"rule", "bobs"}
    own = (alice / ".git/nxs-kept/own-commits").read_text().split()
    assert len(own) == 5 and set(own) <= set(alice.git("rev-list", "refs/nxs/log").split())
    assert traces(alice) == traces(bob) == []


def test_an_approved_text_has_left_even_if_its_op_has_not(reviewing):
    alice, _ = reviewing
    leak(alice)
    alice.ws.memory.document.write()
    alice.commit()
    alice.git("push", "-q")
    with pytest.raises(NxsError, match="--everywhere"):
        alice.ws.erase("db")


@in_depth
def test_a_proposal_by_hand_is_written_anew_and_a_redo_keeps_what_is_pending(reviewing):
    alice, _ = reviewing
    leak(alice)
    alice.remember("pending")
    alice.ws.memory.document.write()
    assert alice.ws.erase("db").remains.files == []
    assert "pending" in (alice / RECORDS).read_text() and traces(alice) == []
    alice.git("config", "user.email", "another@example.com")
    alice.ws.sync(redo=True)
    assert alice.bodies().keys() == {"rule", "pending"}
