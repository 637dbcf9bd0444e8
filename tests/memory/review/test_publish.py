import pytest

from gitstore import NxsError
from tests.repos import DOC, sync_all

PROPOSAL = "refs/heads/nxs/document"


@pytest.fixture
def alice(team):
    clone = team.member("alice")
    clone.run("nxs", "init", "--pull-requests")
    clone.commit("Use nxs")
    clone.git("push", "-q")
    return clone


def test_a_proposal_sits_on_the_default_branch_and_leaves_the_checkout_alone(team, alice):
    bob = team.member("bob")
    bob.remember("b")
    main = bob.commit(other="1")
    bob.git("push", "-q")
    bob.ws.sync()
    alice.git("switch", "-qc", "feature")
    alice.remember("a")
    alice.write("README", "staged")
    alice.git("add", "README")
    team.remote.hook("hooks/post-receive", "echo 'Open one: https://forge.example/compare/x'")

    def checkout():
        return alice.git("rev-parse", "HEAD"), alice.git("status", "--porcelain"), alice.doc

    before = checkout()

    done = alice.json("nxm", "doc", "--publish")

    assert (done["branch"], done["changed"]) == ("nxs/document", True)
    assert done["link"] == "https://forge.example/compare/x"
    assert checkout() == before
    assert team.remote.git("rev-parse", f"{PROPOSAL}^") == main
    assert team.remote.git("diff", "--name-only", "main", PROPOSAL) == DOC
    assert team.remote.git("show", f"{PROPOSAL}:{DOC}") + "\n" == alice.ws.memory.document.text()
    message = team.remote.git("log", "-1", "--format=%B", PROPOSAL)
    assert "- added `a`, by alice\n- added `b`, by bob\n" in message


def test_it_replaces_its_own_proposal_and_does_nothing_without_news(team, alice):
    assert not alice.ws.publish().changed
    assert team.remote.git("for-each-ref", PROPOSAL) == ""
    alice.remember("a")
    first = alice.ws.publish()
    again = alice.ws.publish()
    assert (again.changed, again.commit, again.keys) == (False, first.commit, ["a"])
    bob = team.member("bob", "--depth=1")
    bob.remember("b")
    second = bob.ws.publish()
    assert (second.changed, second.keys) == (True, ["a", "b"])
    assert team.remote.git("rev-list", f"main..{PROPOSAL}") == second.commit
    team.remote.git("update-ref", "refs/heads/main", second.commit)
    assert "up to date" in alice.run("nxm", "doc", "--publish").stdout


def test_someone_elses_work_on_the_branch_is_not_overwritten(team, alice):
    theirs = alice.commit(work="1")
    alice.git("push", "-q", "origin", f"HEAD:{PROPOSAL}")
    alice.remember("a")
    with pytest.raises(NxsError, match="other work"):
        alice.ws.publish()
    assert team.remote.git("rev-parse", PROPOSAL) == theirs


def test_a_log_that_lacks_approved_memories_does_not_propose_to_drop_them(team, reviewing):
    team.remote.git("update-ref", "-d", "refs/nxs/log")
    carol = team.member("carol")
    carol.remember("c")
    assert carol.ws.publish().keys == ["c"]
    assert "text of rule" in team.remote.git("show", f"{PROPOSAL}:{DOC}")


def test_under_review_no_commit_on_the_default_branch_takes_the_document_along(reviewing):
    alice, bob = reviewing
    alice.ws.hooks.install()
    bob.remember("new")
    sync_all(bob, alice)
    alice.commit(README="changed")
    assert alice.git("show", "--format=", "--name-only") == "README"


def test_init_suggests_the_flag_to_an_existing_store_where_it_would_help(team):
    alice = team.clone("alice")
    assert "--pull-requests" not in alice.run("nxs", "init").stdout
    assert not alice.ws.config.review_required
    alice.commit("Add paging (#12)")
    assert "nxs init --pull-requests" in alice.run("nxs", "init").stdout


def test_a_proposal_that_was_taken_back_is_named_until_it_is_gone(team, alice):
    alice.remember("kept")
    team.remote.git("update-ref", "refs/heads/main", alice.ws.publish().commit)
    assert alice.run("nxm", "doc", "--publish").stderr == ""
    alice.remember("rejected")
    alice.ws.publish()
    alice.ws.memory.forget("rejected")
    assert "still proposes what has been taken back" in alice.run("nxm", "doc", "--publish").stderr
    team.remote.git("update-ref", "-d", PROPOSAL)
    assert alice.run("nxm", "doc", "--publish").stderr == ""


def test_whoever_reviews_or_publishes_a_password_is_warned(reviewing):
    alice, bob = reviewing
    alice.remember("db", "Use postgres://app:hunter2@db/app.", allow_secret=True)
    sync_all(alice, bob)
    for command in (["review"], ["doc", "--publish"]):
        assert "`nxm erase db --everywhere`" in bob.run("nxm", *command).stderr


def test_under_review_nothing_advises_a_write_that_would_approve(reviewing):
    alice, _ = reviewing
    alice.remember("new")
    assert "warning" not in alice.run("nxs", "doctor").stdout
    checked = alice.run("nxm", "doc", "--check", code=1).stdout
    assert "--publish" in checked and "--write" not in checked
    assert ".nxs/approved.json" in alice.run("nxm", "doc", "--write").stderr
