"""What an accept needs, and what a verdict does to the project's memory."""

from pathlib import Path

import pytest

from gitstore.base.errors import NxsError
from gitstore.pair import overview
from gitstore.pair.record import drafts, verdicts
from gitstore.pair.record.archive import archive, restore
from gitstore.pair.record.store import PairStore
from gitstore.workspace.memories import Memories
from tests.pair.desk import Desk, refused
from tests.pair.papers import fill
from tests.pair.test_review import FACTS, done, review


def shown(desk):
    return overview.status(desk.channel)[0]["units"][0]["review"]


def files(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if ".git" not in path.parts}


def accepted(desk, facts=FACTS):
    unit = done(desk, facts)
    review(desk, unit)
    return desk.judge(unit, "accept")


@pytest.mark.parametrize(
    ("case", "code", "words"),
    [
        ("failed", 7, "its checks say `FAILED, 1 of 1`"),
        ("never run", 5, "has not been checked yet"),
        ("none listed", 7, "its checks are missing"),
        ("another head", 5, "the checks ran at"),
        ("other commands", 5, "have changed since they ran"),
        ("prose", 7, "belongs under Acceptance"),
    ],
)
def test_an_accept_needs_checks_that_passed_at_the_reports_head(desk, project, case, code, words):
    project.init().commit()
    unit = done(desk, FACTS, Verify={"failed": "false", "none listed": "none"}.get(case, "true"))
    if case != "never run":
        review(desk)
    if case == "another head":
        desk.step("three\n")
        desk.finish(unit, more=FACTS)
    elif case in ("other commands", "prose"):
        fill(desk.store.file("briefs", unit), Verify="Look at it" if case == "prose" else "false")
    before = files(desk.store.path)
    with refused(code, f"{words}.*--despite REASON"):
        desk.judge(unit, "accept")
    assert files(desk.store.path) == before

    desk.store.file("reviews", unit).unlink(missing_ok=True)
    fill(drafts.new_review(desk.store, unit), verdict="accept")
    assert verdicts.adopt_all(desk.store) == {} and words in desk.warnings[-1]
    assert (shown(desk), overview.metrics(desk.store).printed["verdicts"]) == ("refused", "none")
    assert project.bodies() == {} and not desk.store.last("verdict", unit)

    assert desk.judge(unit, "accept", "it is known")["despite"] == "it is known"
    assert shown(desk) == "accept" and len(project.bodies()) == 3


def test_an_override_shows_in_the_status_and_travels_with_the_record(desk, project, tmp_path):
    def pair(*args, code=0):
        return project.run("nxs", "pair", "review", desk.store.path, "1", *args, code=code)

    project.init().commit()
    unit = done(desk, Verify="false | cat")
    assert "checks: FAILED" in pair(code=7).stdout
    for args in (["--despite", "x"], ["--verdict", "accept", "--despite", " "]):
        assert "needs a reason" in pair(*args, code=1).stderr
    pair("--verdict", "accept", "--despite", "no network\nverdict: reject")
    reason = "no network\\nverdict: reject"
    assert desk.store.document("reviews", unit).value("despite") == reason
    assert "FAILED, 1 of 1" in desk.store.last("despite", unit)
    archive(desk.store)
    restore(PairStore(tmp_path / "copy", pytest.fail), "demo", project.path)
    status, text = overview.status(Desk(project, tmp_path / "copy").channel)
    assert status["despite"][0].as_json() == {"unit": unit, "reason": reason}
    assert f"- accepted despite its checks: {unit}: no network" in text
    desk.judge(unit, "reject")
    assert overview.status(desk.channel)[0]["despite"] == []


def test_a_reason_in_the_file_counts_only_for_the_report_that_it_was_given_for(desk):
    desk.finish(unit := desk.running(Verify="false"), "partial")
    fill(Path(review(desk)["review"]), verdict="accept\ndespite: it is a sketch")
    verdicts.adopt_all(desk.store)
    assert [*map(str, overview.status(desk.channel)[0]["despite"])] == [f"{unit}: it is a sketch"]
    desk.send(unit)
    desk.step()
    desk.finish(unit)
    assert shown(desk) == "refused"


def test_a_unit_without_commits_needs_no_checks_and_a_refused_report_is_not_accepted(desk):
    desk.finish(first := desk.running(Verify="none"))
    review(desk, first)
    assert "despite" not in desk.judge(first, "accept", "just in case")
    desk.answer(second := desk.running("more", commit="yes"))
    with refused(7, "its report is refused.*no commit was made"):
        desk.judge(second, "accept")


def test_an_accepted_review_remembers_the_facts_that_were_kept(desk, project):
    project.init().commit()
    done(desk, FACTS, item="T-1")
    path = Path(review(desk)["review"])
    path.write_text(path.read_text().replace("- tabs: The project indents with tabs.\n", ""))
    desk.judge("1", "revise")
    assert project.bodies() == {}
    cursor, exports = map(project.ws.memory.recall, desk.judge("1", "accept")["remembered"])
    assert (cursor.key, cursor.introduction) == ("cursor", "Cursors are opaque.")
    assert cursor.body == "Cursors are opaque. They expire after a day."
    assert list(cursor.refs) == ["T-1"]
    assert (exports.body, len(project.bodies())) == ("Exports stop at 500 rows.", 2)
    project.ws.memory.forget("cursor")
    assert desk.judge("1", "accept")["remembered"] == []


def test_a_verdict_written_into_the_file_counts_and_primes_the_next_sidekick(desk, project):
    project.init().remember("tabs", "The project indents with spaces.")
    done(desk, FACTS)
    path = fill(Path(review(desk)["review"]), verdict="Accepted")
    assert overview.metrics(desk.store).printed["verdicts"] == "accept 1"
    assert verdicts.adopt_all(desk.store) == {} and shown(desk) == "refused"
    assert project.bodies() == {"tabs": "The project indents with spaces."}
    path.write_text(path.read_text().replace("- tabs:", "- tabs-now:"))
    assert desk.send(desk.brief("next"))["remembered"][:2] == ["cursor", "tabs-now"]
    assert "indents with tabs" in desk.store.text("sessions/bootstrap.md")


def test_a_later_verdict_takes_back_only_what_the_accept_wrote(desk, project):
    project.init().remember("known", "It was known.", refs="T-9")
    keys = accepted(desk, f"{FACTS}- known: It was known.\n")["remembered"]
    project.remember("tabs", "Tabs, except in YAML.")
    rejected = desk.judge("1", "reject")
    assert (sorted(rejected["taken back"]), rejected["not taken back"]) == (keys[::2], ["tabs"])
    assert project.bodies() == {"known": "It was known.", "tabs": "Tabs, except in YAML."}
    assert list(project.ws.memory.recall("known").refs) == ["T-9"]
    assert desk.judge("1", "accept")["remembered"] == keys[::2]
    fill(desk.store.file("reviews", "001-work"), verdict="revise")
    assert sorted(verdicts.adopt_all(desk.store)["taken back"]) == keys[::2]


def test_facts_that_wait_for_the_teams_review_are_taken_back_too(desk, team):
    desk.project.git("remote", "add", "origin", team.remote)
    desk.project.ws.init(review=True)
    assert desk.project.ws.memory.document.is_reviewed()
    keys = accepted(desk)["remembered"]
    assert desk.judge("1", "reject")["taken back"] == sorted(keys) and len(keys) == 3


def test_a_fact_stays_while_another_accepted_unit_holds_it(desk, project):
    project.init().commit()
    accepted(desk)
    second = desk.running("more")
    desk.finish(second, more=FACTS)
    review(desk, second)
    desk.judge(second, "accept")
    desk.judge("1", "reject")
    assert len(project.bodies()) == 3
    desk.judge(second, "reject")
    assert project.bodies() == {}


def test_an_accept_from_before_checks_were_recorded_stands_and_can_be_taken_back(desk, project):
    project.init().commit()
    accepted(desk, "## Facts\n- one: It is so.")
    (desk.store.path / "checks/001-work.json").unlink()
    op = desk.store.last("remember", "001-work").rpartition(" ")[2]
    desk.store.write("events.tsv", desk.store.text("events.tsv").replace(f" {op}", ""))
    assert shown(desk) == "accept"
    assert desk.judge("1", "reject")["taken back"] == ["one"]


def test_no_verdict_changes_a_file_in_the_sidekicks_tree(desk, project):
    project.init().commit()
    done(desk, FACTS)
    desk.running("more")
    review(desk)
    before = files(project.path)
    for verdict, left in (("accept", 3), ("reject", 0)):
        desk.judge("1", verdict)
        assert (files(project.path), len(project.bodies())) == (before, left)


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        ("token: It is ghp_" + "a" * 36, "seems to hold.*reword it"),
        ("tabs: With spaces.", "the same key"),
        ("mine: A private note.", "personal memories"),
        ("late: Refused as it is written.", "not from here.*delete it from the review"),
    ],
)
def test_a_fact_that_the_memory_refuses_leaves_no_verdict_and_no_other_fact(
    desk, project, monkeypatch, fact, words
):
    def remember(self, text, *, key, **options):
        if key == "late":
            raise NxsError("validation", "not from here", remedy="pass --force")
        return real(self, text, key=key, **options)

    project.init().ws.personal.remember("A private note.", key="mine", introduction="mine")
    real = Memories.remember
    monkeypatch.setattr(Memories, "remember", remember)
    unit = done(desk, f"{FACTS}- {fact}\n")
    path = Path(review(desk)["review"])
    with pytest.raises(NxsError, match=words):
        desk.judge(unit, "accept")
    assert (shown(desk), project.bodies(), desk.store.last("verdict", unit)) == ("draft", {}, "")
    path.write_text(path.read_text().replace(f"- {fact}\n", ""))
    assert len(desk.judge(unit, "accept")["remembered"]) == 3
