"""Writes that would most likely cost a memory by mistake."""

import shlex

import pytest

from commands.mcp import tools
from gitstore import NxsError
from gitstore.git.dates import seconds_at
from tests.memory.review.conftest import reviewing  # noqa: F401
from tests.repos import sync_all

RULE = "Never mock the payment gateway."
AGENT = {"NXS_AGENT": "claude"}


@pytest.mark.parametrize(
    "words",
    [
        "remember 'pytest -x is quicker' --key tests --introduction quick",
        "classify tests --category traps",
        "forget tests",
        "rename tests mocks",
        "undo --since 1h",
    ],
)
def test_an_agent_changes_a_rule_only_with_force(repo, words):
    repo.remember("tests", RULE, category="rules")
    tip = repo.tip
    said = repo.refusal("nxm", *shlex.split(words), env=AGENT)["msg"]
    assert RULE in said and "--force" in said and repo.tip == tip
    repo.run("nxm", *shlex.split(words), "--force", env=AGENT)
    assert repo.tip != tip


def test_an_agent_may_add_place_and_repeat_a_rule_and_a_person_may_change_it(repo):
    repo.ws.log.agent = "claude"
    for _ in range(2):
        repo.remember("tests", RULE, category="rules", about="README")
    repo.write("README", "changed")
    repo.ws.memory.reorder("tests"), repo.ws.memory.confirm("tests")
    fact = {"key": "tests", "text": "another", "introduction": "i"}
    with pytest.raises(NxsError, match=RULE):
        tools.call(repo.ws, "memory_update", fact)
    tools.call(repo.ws, "memory_update", fact | {"force": True})
    repo.ws.log.agent = None
    assert repo.remember("tests", "by hand").category == "rules"


def test_under_review_the_refusal_shows_no_unapproved_text(reviewing):  # noqa: F811
    alice, bob = reviewing
    approved = bob.bodies()["rule"]
    alice.remember("rule", "unapproved", category="traps")
    alice.remember("waiting", "unapproved", category="rules")
    sync_all(alice, bob)
    said = [bob.refusal("nxm", "forget", key, env=AGENT)["msg"] for key in ("rule", "waiting")]
    assert approved in said[0] and "unapproved" not in "".join(said)


def test_a_new_key_that_differs_only_in_case_is_refused(repo):
    repo.remember("Größe"), repo.remember("other")
    repo.ws.personal.remember("mine", key="own", introduction="i")
    for write in (
        lambda: repo.remember("größe"),
        lambda: repo.remember("OWN"),
        lambda: repo.ws.memory.rename("other", "GRÖSSE"),
        lambda: repo.ws.personal.remember("x", key="Other", introduction="i"),
    ):
        with pytest.raises(NxsError, match="differs only in case"):
            write()
    repo.ws.memory.rename("Größe", "größe")
    repo.ws.memory.forget("other")
    assert repo.remember("Other").key == "Other"


def test_times_are_read_as_people_mean_them_or_refused(repo, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-06-20T10:00:00Z")
    now, hour = seconds_at(repo.ws.log.repo, "now"), 3600
    ago = {"90m": 1.5, "1h": 1, "2d": 48, "1w": 168, "1h30m": 1.5, "1.5H": 1.5, "an hour ago": 1}
    ago |= {"2 hours ago": 2, "2.days.ago": 48, "3 hrs": 3, "yesterday": 24, "last week": 168}
    ago |= {"2026-06-20T09:00:00Z": 1, "1 month ago": 31 * 24, "19 Jun 2026 10:00 +0000": 24}
    assert {text: (now - seconds_at(repo.ws.log.repo, text)) / hour for text in ago} == ago
    assert seconds_at(repo.ws.log.repo, "feb 29 2024") == seconds_at(repo.ws.log.repo, "29.2.2024")
    unread = ("1", "3 dyas ago", "1x", "", "2026-13-45", "1mo", "-1h", "soon", "1h tomorrow")
    no_days = ("feb 31", "31 april 2025", "feb 29", "2026/02/30", "31.6.2025", "sep 31 at 10:00")
    for text in (*unread, *no_days):
        for command in (repo.ws.memory.log, repo.ws.memory.undo):
            with pytest.raises(NxsError, match="cannot be read as a time"):
                command(since=text)


def test_undo_chooses_this_users_changes_and_counts_the_others(team, repo):
    bob = team.member("bob")
    repo.remember("mine"), bob.remember("his"), bob.remember("his-too")
    sync_all(bob, repo)
    done = repo.json("nxm", "undo", "--since", "1h")
    assert ([each["key"] for each in done["undone"]], done["others"]) == (["mine"], 2)
    assert len(repo.ws.memory.undo(author="bob", dry_run=True).undone) == 2
    repo.run("nxm", "undo", "--since", "1h", "--anyone")
    assert repo.bodies() == {}


def test_the_taught_command_stores_a_text_exactly(repo):
    repo.run("nxs", "setup", "claude")
    text = "Run `echo` with $UNSET set."
    for lesson in (repo.ws.prime().text, (repo / "AGENTS.md").read_text()):
        taught = next(part for part in lesson.split("`") if part.startswith("nxm remember"))
        words = taught.partition(" --category")[0].replace("TEXT", text)
        repo.run("sh", "-c", words)
        assert repo.bodies() == {"KEY": text} and "--file" in lesson


def test_init_changes_a_setting_and_keeps_the_comments(repo):
    mine = "# Ours.\n[document]  # why\nupdate = 'write'  # for now\n\n[review]\n# later\n"
    config = repo.write(".nxs/config.toml", mine)
    repo.init(review=True, sync_ref="branch")
    changed = mine.replace("'write'", '"commit"').replace("[review]", "[review]\nrequired = true")
    assert config.read_text() == f'{changed}\n[sync]\nref = "branch"\n'
    config.write_text("document = { update = 'write' }\n")
    with pytest.raises(NxsError, match="by hand"):
        repo.init(pull_requests=True)


def test_an_agent_erases_or_narrows_a_rule_only_with_force(repo):
    repo.remember("tests", RULE, category="rules")
    repo.ws.personal.remember(RULE, key="own", introduction="i", category="rules", scope="global")
    for words in ("erase tests --yes", "classify own --scope project"):
        assert "--force" in repo.refusal("nxm", *words.split(), env=AGENT)["msg"]
        assert [m.scope for m in repo.ws.personal.list()] == ["global"]
        repo.run("nxm", *words.split(), "--force", env=AGENT)
    assert (repo.bodies(), repo.ws.personal.recall("own").scope) == ({}, "project")


def test_no_rename_hides_a_personal_memory_and_no_restore_makes_a_twin(repo):
    repo.ws.personal.remember("mine", key="own", introduction="i")
    repo.remember("Gone")
    assert "personal memory 'own'" in repo.refusal("nxm", "rename", "Gone", "own")["msg"]
    repo.ws.memory.forget("Gone")
    repo.remember("gone")
    assert "only in case" in repo.refusal("nxm", "restore", "Gone")["msg"]
