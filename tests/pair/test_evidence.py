"""A report is held against what git shows."""

import time

import pytest

from gitstore.pair import overview
from gitstore.pair.exchange import sidekick, waiting
from gitstore.pair.record import reports
from tests.pair.desk import refused


def claim(desk, unit, head="HEAD", tree="clean", status="done"):
    desk.pane.status = "idle"
    return desk.store.write(f"reports/{unit}.md", f"status: {status}\nhead: {head}\ntree: {tree}\n")


def finish(desk, unit, *args, **options):
    claim(desk, unit, *args, **options)
    return sidekick.finish(desk.channel, unit).printed


def test_a_brief_that_asks_for_a_commit_is_not_done_without_one(desk):
    unit = desk.running(commit="**Yes**")
    with refused(7, "`commit: yes`, and no commit was made"):
        finish(desk, unit)
    assert "no commit was made" in desk.wait().printed["unready"]
    status, text = overview.status(desk.channel)
    assert status["units"][0]["report"] == "refused"
    assert "- refused report: 001-work: 001-work is not done yet" in text
    assert finish(desk, unit, status="blocked")["commits"] == []


def test_a_head_or_a_step_from_before_the_dispatch_is_refused(desk, project):
    older = project.git("rev-parse", "HEAD")
    project.git("switch", "-qc", "ahead")
    ahead = project.commit("someone else's")
    project.git("switch", "-q", "main")
    base = project.commit("base")
    unit = desk.running(commit="no")
    with refused(1, "the dispatch's own commit"):
        sidekick.step(desk.store, "HEAD", "nothing")
    for sha in (older, ahead):
        with refused(1, "older than the dispatch"):
            sidekick.step(desk.store, sha, "not mine")
        with refused(7, "from before the dispatch"):
            finish(desk, unit, sha)
    project.commit("mine")
    with refused(7, "from before the dispatch"):
        finish(desk, unit, base)
    assert finish(desk, unit)["remarks"] == [
        "there are commits, though the brief says `commit: no`"
    ]


def test_a_clean_tree_must_be_clean_of_the_units_own_changes(desk, project):
    project.write("the human's notes", "there before")
    unit = desk.running()
    project.write("NEXUS_MEMORY.md", "a fact was remembered meanwhile")
    project.write("src/left.py", "")
    with refused(7, "uncommitted changes in src/left.py; commit"):
        finish(desk, unit)
    assert finish(desk, unit, tree="dirty")["uncommitted"] == ["src/left.py"]
    (project / "src/left.py").unlink()
    assert finish(desk, unit, tree="clean ")["touched"] == []


@pytest.mark.parametrize("finished", [True, False], ids=["finish", "only written"])
def test_a_report_keeps_its_head_and_evidence_when_the_tree_moves_on(desk, project, finished):
    unit = desk.running(commit="yes", Scope="may write: src/\nmust not write: src/keys.py")
    project.git("switch", "-qc", "Topic")
    head = project.commit("two {{files}}", **{"src/app.py": "two", "src/keys.py": ""})
    path = claim(desk, unit, "`Topic`")
    if finished:
        sidekick.finish(desk.channel, "1")
        sealed = path.read_text()
        assert f"head: {head}\ntree" in sealed and "outside scope: src/keys.py\n" in sealed
        sidekick.finish(desk.channel, "1")
        assert path.read_text() == sealed
    desk.running("next")
    project.commit("later", **{"later.py": ""})
    project.write("half done", "")
    for fields in (desk.wait().printed, reports.newest(desk.store, "1").printed):
        assert (fields["report_status"], fields["head"]) == ("done", head)
        assert fields["touched"] == ["src/app.py", "src/keys.py"]
        assert fields["outside scope"] == ["src/keys.py"]
        assert fields["commits"] == [f"{head[:7]} two {{{{files}}}}"]


def test_finishing_a_report_that_the_master_has_does_not_hand_it_over_again(desk):
    claim(desk, unit := desk.running())
    assert desk.wait().code == 0
    assert sidekick.finish(desk.channel, unit).printed["master"] == "has it"
    assert "idle" in desk.wait().printed


def test_the_next_units_commits_do_not_make_a_refused_report_true(desk):
    claim(desk, first := desk.running(commit="yes"))
    desk.judge(first)
    desk.running("next")
    desk.step()
    assert not reports.is_done(desk.store, first)
    assert "no commit was made" in desk.wait().printed["unready"]


def test_a_unit_that_is_taken_up_again_keeps_its_earlier_work(desk, project):
    unit = desk.running(commit="yes")
    project.commit("first half", stray="")
    finish(desk, unit, status="partial")
    desk.judge(unit)
    desk.finish(desk.running("between"))
    desk.send(unit)
    done = finish(desk, unit)
    assert (done["outside scope"], len(done["commits"])) == (["stray"], 1)


def test_every_step_and_every_kind_of_report_shows_drift(desk, project):
    unit = desk.running()
    desk.step()
    assert "check-in" in waiting.wait(desk.channel, 10, skip_steps=True).printed
    stepped = sidekick.step(desk.store, project.commit("oops", stray=""), "more").printed
    woken = waiting.wait(desk.channel, 10, skip_steps=True).printed
    desk.steer(steer := desk.draft_steer(unit))
    for fields in (
        stepped,
        woken,
        desk.finish(steer, "object"),
        desk.finish("001-stop", "partial"),
    ):
        assert (fields["touched"], fields["outside scope"]) == (["src/app.py", "stray"], ["stray"])
        assert len(fields["commits"]) == 2


def test_neither_a_merge_nor_a_later_commit_hides_a_file(desk, project):
    project.git("switch", "-qc", "upstream")
    project.commit("theirs", theirs="")
    project.git("switch", "-q", "main")
    unit = desk.running(commit="yes")
    project.git("merge", "-q", "--no-ff", "--no-commit", "upstream")
    merge = project.commit("merge", smuggled="")
    project.commit("after the report", later="")
    done = finish(desk, unit, merge)
    assert done["outside scope"] == ["later", "smuggled"]
    assert "not at the report's head" in done["remarks"][0]


def test_damaged_evidence_is_gathered_anew(desk):
    unit = desk.running()
    desk.step()
    finish(desk, unit)
    desk.store.write(f"evidence/{unit}.json", '{"commits": 3}')
    assert desk.wait().printed["touched"] == ["src/app.py"]
    assert "is damaged" in desk.warnings[-1]


def test_amending_the_dispatchs_own_commit_hides_nothing(desk, project):
    project.write("config", "old")
    project.git("add", "-A")
    project.git("commit", "-qm", "earlier", "--date", "2001-01-01T00:00:00Z")
    desk.clock.time = time.time()
    unit = desk.running(commit="yes")
    project.write("config", "new")
    project.git("commit", "-qa", "--amend", "-m", "reworded")
    assert finish(desk, unit)["outside scope"] == ["config"]
