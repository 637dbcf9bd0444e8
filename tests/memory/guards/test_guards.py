"""Guards as registers, and `nxm check`."""

import io
import json

import pytest

from gitstore import NxsError
from tests.repos import sync_all

GUARDS = {
    "forbid_command": ["git push -f", "npm"],
    "forbid_edit": ["*.lock"],
    "forbid_text": [" any", "a, b"],
    "strict": True,
    "on_error": ["EADDRINUSE"],
}


def places(repo, *arguments):
    done = repo.run("nxm", "check", "--json", *arguments, code=None)
    found = json.loads(done.stdout)
    assert done.returncode == bool(found)
    return [finding["where"] for finding in found]


def test_they_sync_merge_and_travel_in_an_export_and_leave_the_document_alone(team, repo):
    repo.remember("rule")
    document, bob = repo.doc, team.member("bob")
    sync_all(repo, bob)
    repo.ws.memory.classify("rule", **{**GUARDS, "on_error": None})
    printed = bob.run("nxm", "classify", "rule", "--on-error", "EADDRINUSE").stdout
    sync_all(repo, bob)
    assert (bob.ws.memory.guards("rule"), bob.doc) == (GUARDS, document)
    assert "arrives with the error: EADDRINUSE" in printed
    assert len(bob.json("nxm", "recall", "rule")) == 10
    exported = bob.run("nxm", "export").stdout.replace('"rule"', '"copy"').replace("text of", "new")
    bob.ws.memory.import_from(io.BytesIO(exported.encode()))
    assert bob.ws.memory.guards("copy") == GUARDS
    bob.run("nxm", "classify", "copy", "--forbid-command", "", "--forbid-text", "", "--no-strict")
    assert [*bob.ws.memory.guards("copy")] == ["forbid_edit", "on_error"]


@pytest.mark.parametrize(
    "given",
    [
        {"forbid_edit": "**"},
        {"forbid_edit": "../a"},
        {"forbid_text": " "},
        {"on_error": "a"},
        {"forbid_command": "nxs sync"},
        {"strict": "yes"},
    ],
)
def test_a_guard_that_makes_no_sense_is_refused(repo, given):
    with pytest.raises(NxsError) as refusal:
        repo.remember("rule", **given)
    assert (refusal.value.kind, repo.bodies()) == ("validation", {})


def test_a_peers_bad_pattern_is_ignored_and_its_others_hold(repo):
    with repo.ws.log.write() as tx:
        values = {"body": "t", "forbid_command": ["*", 3, "a 'b", "npm"], "forbid_edit": {"a": 1}}
        tx.put("memory", "rule", "remember", values)
    assert places(repo, "--command", "ls; npm i", "--edit", "a") == ["npm i"]


def test_a_runner_that_the_rule_advises_is_not_stopped(repo):
    repo.remember("uv", "Always go through `uv run`.", forbid_command="pytest")
    assert places(repo, "--command", "uv run pytest; python -m pytest -q") == ["pytest -q"]


def test_a_commit_and_a_branch_are_checked_for_the_text_that_they_add(repo):
    repo.commit(**{"old.py": "print(1)\n" + "line\n" * 20, "moved.py": "print(3)\n"})
    repo.remember("log", "Never print(.", forbid_text="print(", forbid_edit="*.lock")
    repo.git("switch", "-qc", "topic")
    repo.git("mv", "moved.py", "there.py")
    repo.commit(
        **{"old.py": "line\n" * 20 + "print(1)\n", "a.lock": "x", 'é "q".py': "a\nprint(2)"}
    )
    assert (places(repo, "--staged"), places(repo, "--base", "main")) == ([], ['é "q".py:2'])
    repo.write("old.py", "++ b/x\nprint(0)\n" + "line\n" * 20 + "print(1)\n")
    repo.git("add", "old.py")
    assert repo.json("nxm", "check", "--staged", code=1) == [
        {"key": "log", "introduction": "about log", "where": "old.py:2"}
    ]
    assert places(repo, "--edit", "src/../a.lock") == ["a.lock"]
    assert "nothing to check" in repo.refusal("nxm", "check")["msg"]


def test_a_migration_plan_carries_them(repo):
    repo.write("CLAUDE.md", "## Tools\n\nNever use npm.\n")
    plan = repo.json("nxm", "migrate", "plan")
    plan["entries"][0] |= {"category": "rules", "introduction": "no npm", **GUARDS}
    repo.run("nxm", "migrate", "apply", "--plan", "-", stdin=json.dumps(plan))
    assert repo.ws.memory.guards("tools") == GUARDS


@pytest.mark.parametrize(
    ("pattern", "text", "line"),
    [
        ("prisma migrate reset", "Use npx prisma migrate dev.", "npx prisma migrate reset"),
        ("alembic downgrade", "Use uv run alembic upgrade.", "uv run alembic downgrade -1"),
        ("jest", "Use npx vitest.", "npx jest"),
    ],
)
def test_advice_that_names_a_runner_does_not_lift_the_guard(repo, pattern, text, line):
    repo.remember("rule", text, forbid_command=pattern)
    assert [finding.guard.key for finding in repo.ws.memory.check(command=line)] == ["rule"]


def test_an_absolute_pattern_starts_at_the_root(repo):
    repo.remember("rule", forbid_edit=f"{repo.ws.root}/README")
    assert [
        each.where for each in repo.ws.memory.check(edit=[repo / "README", repo / "a/README"])
    ] == ["README"]
