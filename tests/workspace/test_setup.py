"""`nxs setup` without a host, and a clone in which nobody has run anything."""

import pytest

from tests.hosts.hooks import Agent
from tests.repos import DOC, Clone, copied


@pytest.fixture
@copied
def alice(team):
    """She has set the project up for Claude Code, and pushed that with one rule."""
    alice = team.clone("alice")
    alice.write("CLAUDE.md", "- Never run npm.\n")
    alice.run("nxs", "setup")
    alice.remember("rule", "Old.", introduction="the old rule", category="rules")
    alice.commit("Use nxs")
    alice.git("push", "-q")
    return alice


def test_one_command_sets_up_each_host_in_use_and_says_what_to_commit(team, home):
    (home / ".codex").mkdir()
    alice = team.clone("alice")
    alice.commit(**{"CLAUDE.md": "- Never run npm.\n", ".cursor/rules/a.mdc": "Be brief.\n"})
    alice.run("nxs", "setup", "--check", code=1)
    said = alice.run("nxs", "setup").stdout
    assert "nxm import" in said
    alice.run("sh", "-c", next(line for line in said.split("\n") if "git add" in line))
    assert alice.git("status", "--porcelain") == ""
    again = alice.json("nxs", "setup")
    assert [host["host"] for host in again["hosts"]] == ["claude", "codex", "cursor"]
    assert (again["changed"], again["to_commit"], again["hooks"]["sync"]) == (False, [], True)
    alice.run("nxs", "setup", "--check")


def test_a_teammate_runs_the_same_command_and_has_nothing_to_commit(team, alice):
    bob = team.clone("bob")
    bob.run("nxs", "setup", "--check", code=1)
    assert "git add" not in bob.run("nxs", "setup").stdout
    assert (bob.bodies(), bob.git("status", "--porcelain")) == ({"rule": "Old."}, "")


def test_remove_takes_the_hooks_and_leaves_the_store(alice):
    alice.run("nxs", "setup", "--remove")
    assert not (alice / ".claude/settings.json").exists()
    assert not (alice / ".git/hooks/pre-push").exists()
    assert ((alice / "CLAUDE.md").read_text(), [*alice.bodies()]) == (
        "- Never run npm.\n",
        ["rule"],
    )


def test_it_names_what_git_ignores_and_notices_lefthook(team):
    alice = team.clone("alice")
    hooks = "pre-commit:\n  commands:\n    lint:\n      run: make lint\n"
    alice.commit(**{".gitignore": ".claude/\n", "CLAUDE.md": "x\n", "lefthook.yml": hooks})
    done = alice.run("nxs", "setup", code=None)
    assert ("git add -f .claude/settings.json" in done.stderr, "lefthook" in done.stdout) == (
        True,
        True,
    )


@pytest.mark.parametrize("flags", [[], ["--no-pull-requests"]])
def test_a_history_of_pull_requests_keeps_the_document_out_of_branches(team, flags):
    alice = team.clone("alice")
    for number in range(3):
        alice.commit(f"Merge pull request #{number} from someone/topic")
    said = alice.run("nxs", "setup", *flags).stdout
    assert ("--no-pull-requests" in said) == (not flags)
    assert alice.ws.config.document_update == ("write" if flags else "commit")


@pytest.mark.parametrize(
    ("flags", "first"),
    [([], "a session"), (["--depth=1"], "a command"), (["--filter=blob:none"], "a session")],
)
def test_a_clone_joins_by_itself_and_stays_clean(team, alice, flags, first):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    alice.remember("later", category="rules")
    alice.run("nxs", "sync")
    bob = team.clone("bob", *flags)
    told = Agent(bob, "claude")("start") if first == "a session" else bob.run("nxm", "index").stdout
    assert ("later" in told, bob.git("status", "--porcelain")) == (True, "")


def test_a_lost_log_is_not_joined_anew(alice):
    alice.remember("unsent")
    alice.git("update-ref", "-d", "refs/nxs/log")
    assert "doctor --repair" in alice.run("nxm", "memories", code=1).stderr


def test_a_submodule_without_a_store_points_to_its_parent(team, alice):
    add = ("-c", "protocol.file.allow=always", "submodule", "-q", "add")
    alice.git(*add, team.root / "founder", "lib")
    assert str(alice.path) in Clone(alice / "lib").run("nxm", "memories", code=1).stderr


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_pull_of_one_branch_brings_the_memory(team, alice, how):
    bob = team.clone("bob")
    bob.run("nxs", "setup")
    bob.commit("own work", **{"b.py": "1\n"})
    alice.remember("rule", "New.")
    alice.commit("Change the rule")
    alice.git("push", "-q")
    bob.git("pull", "-q", how, "origin", "main")
    assert bob.bodies() == {"rule": "New."}


def test_no_feature_branch_carries_the_document(team, alice):
    alice.git("switch", "-qc", "topic")
    alice.remember("new")
    alice.run("nxs", "sync")
    alice.commit(**{"a.py": "1\n"})
    assert alice.git("diff", "--name-only", "main") == "a.py"
    alice.run("nxm", "doc", "--check")
    alice.git("switch", "-q", "main")
    alice.run("nxm", "doc", "--check", code=1)
    alice.remember("newer")
    assert alice.git("status", "--porcelain") == f" M {DOC}"
    assert "text of new\n" in alice.doc
