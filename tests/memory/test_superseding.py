"""`nxm remember --supersedes`."""

import json

import pytest

from gitstore import NxsError
from tests.commands.test_mcp import call, session
from tests.log.erase.traces import traces
from tests.memory.review.conftest import propose_and_merge, reviewing  # noqa: F401
from tests.repos import sync_all

NEW = ("nxm", "remember", "The new way.", "--key", "new", "--introduction", "the new way")
AGENT = {"NXS_AGENT": "claude"}


def miss(clone, key, *flags):
    return clone.run("nxm", "recall", key, *flags, code=1).stderr


@pytest.mark.parametrize("which", [0, 1, 2])
def test_it_is_one_commit_and_any_of_its_ops_undoes_all(repo, which):
    repo.remember("a")
    repo.remember("b")
    repo.ws.sync()
    before, tip = repo.ws.memory.list(), repo.tip
    done = repo.run(*NEW, "--supersedes", "a", "--supersedes", "b")
    assert (done.stdout, done.stderr) == ("remembered new in place of a, b\n", "")
    assert (repo.git("rev-parse", f"{repo.tip}^"), [*repo.bodies()]) == (tip, ["new"])
    assert "superseded by 'new'" in miss(repo, "a")
    assert repo.json("nxm", "history", "b")[0]["superseded"] == "new"
    changes = repo.ws.memory.log(limit=3)
    assert [change.summary for change in changes[1:]] == ["superseded by new"] * 2

    undone = repo.ws.memory.undo([changes[which].op])
    assert repo.ws.memory.list() == before
    repo.ws.memory.undo([undone.op])
    assert "superseded by 'new'" in miss(repo, "b")


def test_a_bad_key_refuses_it_all_and_a_second_run_changes_nothing(repo):
    repo.remember("old")
    tip = repo.tip
    assert (
        "did you mean old" in repo.run(*NEW, "--supersedes=old", "--supersedes=olt", code=1).stderr
    )
    assert "itself" in repo.refusal(*NEW, "--supersedes=new")["msg"]
    assert repo.tip == tip
    repo.run(*NEW, "--supersedes=old")
    tip = repo.tip
    repo.run(*NEW, "--supersedes=old")
    assert repo.tip == tip


def test_the_trail_follows_renames_and_ends_when_a_key_is_used_again(repo):
    repo.remember("First")
    repo.remember("first", supersedes="First")
    repo.ws.memory.rename("first", "second")
    repo.remember("third", supersedes=["second"])
    assert "superseded by 'third'" in miss(repo, "First")
    repo.ws.memory.restore("second")
    assert "superseded by 'second'" in miss(repo, "First")
    repo.ws.memory.forget("second")
    assert "it was forgotten" in miss(repo, "second")


def test_the_warning_of_a_near_repeat_says_how_to_settle_it(repo):
    repo.remember("old", "Invoices are rounded once, on their total.")
    again = ("nxm", "remember", "Round an invoice once, on the total.", "--introduction", "i")
    assert "repeat the command with --supersedes old" in repo.run(*again).stderr
    assert repo.run(*again, "--supersedes", "old").stderr == ""
    assert len(repo.bodies()) == 1


def test_an_agent_needs_force_for_a_rule_and_hears_what_is_lost(repo):
    repo.remember("guarded", forbid_command="npm")
    repo.remember("rule", category="rules")
    for key, loss in (("guarded", "have gone with it: npm"), ("rule", "was a rule")):
        assert "--force" in repo.refusal(*NEW, "--supersedes", key, env=AGENT)["msg"]
        assert key in repo.bodies()
        assert loss in repo.run(*NEW, "--supersedes", key, "--force", env=AGENT).stderr


def test_codex_cannot_lift_a_guard_unasked(repo):
    repo.remember("guarded", forbid_command="npm")
    repo.write(".codex/rules/nxs.rules", "")
    done = repo.run(*NEW, "--supersedes=guarded", "--force", env={"CODEX_THREAD_ID": "1"}, code=1)
    assert "needs the user's consent" in done.stderr
    assert [*repo.bodies()] == ["guarded"]


def test_it_stays_within_one_store(repo):
    own = repo.ws.personal
    repo.remember("teams")
    own.remember("mine", key="mine", introduction="i")
    own.remember("everywhere", key="global", introduction="i", scope="global")
    assert "add --personal" in repo.refusal(*NEW, "--supersedes=mine")["msg"]
    assert "the team's" in repo.refusal(*NEW, "--supersedes=teams", "--personal")["msg"]
    assert "same --scope" in repo.refusal(*NEW, "--supersedes=global", "--personal")["msg"]
    tip = repo.tip
    repo.run(*NEW, "--supersedes=mine", "--personal")
    assert repo.tip == tip
    assert "superseded by 'new'" in miss(repo, "mine")
    assert "superseded by 'new'" in miss(repo, "mine", "--personal")
    own.undo([own.log(limit=1)[0].op])
    assert [memory.key for memory in own.list()] == ["global", "mine"]


def test_an_unsent_text_stays_in_the_clone_and_can_come_back(team, repo):
    repo.remember("old", "said in haste")
    repo.remember("new", supersedes="old")
    repo.ws.sync()
    assert traces(team.remote, "said in haste") == []
    assert "superseded by 'new'" in miss(team.member("bob"), "old")
    repo.ws.memory.undo([repo.ws.memory.log(limit=1)[0].op])
    assert repo.bodies() == {"old": "said in haste"}


def test_either_side_can_be_erased(repo):
    repo.remember("old", "the older secret")
    repo.ws.sync()
    repo.remember("new", "the newer secret", supersedes="old")
    repo.ws.erase("old", everywhere=True)
    assert traces(repo, "older secret") == []
    assert "superseded by 'new'" in miss(repo, "old")
    repo.ws.erase("new", everywhere=True)
    assert "it was forgotten" in miss(repo, "old")


def test_a_teammates_edit_or_other_successor_is_a_conflict(team, repo):
    for key in ("edited", "twice", "moved"):
        repo.remember(key)
    repo.ws.sync()
    bob = team.member("bob")
    repo.remember("new", supersedes=["edited", "twice", "moved"])
    bob.remember("edited", "bob's text")
    bob.remember("bobs", supersedes="twice")
    bob.ws.memory.rename("moved", "elsewhere")
    sync_all(repo, bob)
    disputes = {each.key: each.registers for each in repo.ws.memory.conflicts()}
    assert disputes.keys() == {"edited", "twice"}
    for key, (dispute,) in disputes.items():
        repo.ws.memory.resolve(key, keep=dispute.rivals[0].op)
    sync_all(repo, bob)
    assert bob.bodies().keys() == {"new", "bobs"}
    for key in ("edited", "twice", "moved", "elsewhere"):
        assert "superseded by 'new'" in miss(bob, key)


def test_under_review_others_learn_of_it_with_the_merge(team, reviewing):  # noqa: F811
    alice, bob = reviewing
    bob.remember("new", supersedes="fact")
    assert "superseded by 'new'" in miss(bob, "fact")
    sync_all(bob, alice)
    assert alice.bodies().keys() == {"rule", "fact"}
    with pytest.raises(NxsError, match="no memory 'new'"):
        alice.remember("newer", supersedes="new")
    propose_and_merge(team, alice)
    assert "superseded by 'new'" in miss(alice, "fact")


def test_mcp_has_it_and_tidy(project):
    project.remember("a", text := "Invoices are rounded once, on their total.")
    project.remember("b", text)

    async def script(client):
        assert (
            json.loads(await call(client, "memory_tidy", {})) == project.json("nxm", "tidy") != []
        )
        fact = {"key": "b", "text": text, "introduction": "i", "supersedes": ["a"]}
        await call(client, "memory_update", fact)
        assert "superseded by 'b'" in await call(client, "memory_show", {"key": "a"}, refused=True)
        assert await call(client, "memory_tidy", {}) == "[]"

    session(project, script)
