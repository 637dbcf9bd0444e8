"""Several pairs of one user."""

import shutil

import pytest

from gitstore.pair import doctor, overview
from gitstore.pair.agents import sessions
from gitstore.pair.record import creation
from gitstore.pair.record.store import location
from tests.pair.desk import Desk, refused
from tests.repos import Clone


def test_two_open_pairs_in_one_work_tree_are_warned(desk, project):
    second = Desk(project, location("second"), "second")
    assert "the pair 'demo'" in second.warnings[0] and "--worktree" in second.warnings[0]
    desk.running()
    assert "the pair 'second'" in desk.warnings[-1]
    assert "work tree" in [each.check for each in doctor.examine(project.path, None, pytest.fail)]
    sessions.close(desk.channel, force=True)
    second.spawn()
    assert len(second.warnings) == 1


def test_a_pair_with_a_work_tree_of_its_own_sees_only_its_own_work(desk, project):
    second = Desk(project, location("second"), "second")

    def init(**options):
        made = creation.init(second.store, "second", project.path, second.mux, **options)
        return Clone(made.printed["work tree"])

    second.spawn()
    with refused(5, "close` first"):
        init(own_tree=True)
    sessions.close(second.channel)
    second.project = tree = init(own_tree=True)
    assert tree.git("branch", "--show-current") == "pair-second" and init().path == tree.path
    second.spawn(None)
    unit = second.running(commit="yes")
    desk.running()
    project.write("the other pair's", "")
    head = second.step()
    assert (second.finish(unit)["touched"], desk.warnings) == (["src/app.py"], [])
    shutil.rmtree(tree.path)
    assert init().git("rev-parse", "HEAD") == head != project.git("rev-parse", "HEAD")


def test_list_shows_the_pairs_wherever_their_stores_are(desk, project, tmp_path):
    unit = desk.running()
    sessions.close(Desk(project, location("old"), "old").channel)
    shutil.rmtree(Desk(project, tmp_path / "gone", "gone").store.path)
    Desk(project, location("broken"), "broken").store.write("pair.json", "{")
    data, _ = overview.listing(desk.mux, desk.warnings.append)
    found = {pair["slug"]: (pair["sidekick"], pair["running"]) for pair in data["pairs"]}
    assert found == {"demo": ("working", unit), "old": ("closed", None)}
    assert "broken/pair.json is damaged" in desk.warnings[-1]
    assert f"| demo | unknown | claude | {unit} |" in project.run("nxs", "pair", "list").stdout


def test_only_one_pair_has_a_unit_that_writes_in_a_work_tree(desk, project):
    second = Desk(project, location("second"), "second")
    second.spawn()
    theirs = desk.running()
    with refused(5, "the pair 'demo' has the unit 001-work open.*--worktree"):
        second.running()
    second.finish(second.running("reading", Scope="may write:\n- none"))
    desk.finish(theirs)
    assert second.send("1")["state"] == "sent"
