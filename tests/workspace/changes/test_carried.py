"""Without review, a clone that cannot push the log carries its writes in change files."""

import shutil

import pytest

from tests.workspace.changes.riding import files, merge, propose, replacing, to_main

WRITE = ("nxm", "remember", "Learned.", "--key", "new", "--introduction", "learned")
ONLY_BRANCHES = "! grep -qv ' refs/heads/topic$' || { echo 'only your branch' >&2; exit 1; }"


def test_an_ordinary_clone_leaves_no_file(sharing):
    sharing.run(*WRITE)
    assert files(sharing) == []


@pytest.mark.parametrize("env", [{"NXS_CARRY": "1"}, {"CLAUDE_CODE_REMOTE": "true"}])
def test_what_a_cloud_agent_learns_outlives_its_clone(team, sharing, env):
    cloud = team.clone("cloud", "--depth=1")
    cloud.run(*WRITE, env=env)
    propose(cloud, "topic")
    shutil.rmtree(cloud.path)
    merge(team, "topic")
    to_main(sharing)
    assert sharing.bodies()["new"] == "Learned."
    assert sharing.ws.memory.history("new")[0].author == "cloud"


def test_a_refusal_puts_earlier_writes_into_files_and_an_accepted_push_ends_that(team, sharing):
    cloud = team.clone("cloud")
    cloud.run(*WRITE)
    hook = team.remote.hook("hooks/pre-receive", ONLY_BRANCHES)
    assert ".nxs/changes" in cloud.run("nxs", "sync", code=1).stderr
    cloud.remember("second")
    assert len(files(cloud)) == 2
    hook.unlink()
    cloud.run("nxs", "sync")
    cloud.remember("third")
    assert files(cloud) == []


def test_every_clone_derives_the_same_ops_and_an_amendment_is_no_conflict(team, sharing):
    cloud = team.clone("cloud")
    cloud.run(*WRITE, env={"NXS_CARRY": "1"})
    propose(cloud, "topic")
    merge(team, "topic", replacing("Learned.", "Amended."))
    to_main(sharing, cloud)
    clones = (sharing, cloud, team.clone("late"))
    before = [clone.run("nxm", "export").stdout for clone in clones]
    for clone in (*clones, *clones):
        clone.run("nxs", "sync")
    assert {*before, *(clone.run("nxm", "export").stdout for clone in clones)} == {before[0]}
    assert (cloud.bodies()["new"], cloud.ws.memory.conflicts()) == ("Amended.", [])


def test_a_commit_takes_the_file_along_and_one_on_main_folds_it(team, sharing):
    cloud = team.clone("cloud")
    cloud.run("nxs", "hooks", "install")
    cloud.git("switch", "-qc", "topic")
    cloud.run(*WRITE, env={"NXS_CARRY": "1"})
    cloud.git("commit", "-qm", "work", "--allow-empty")
    assert cloud.git("show", "--format=", "--name-only").startswith(".nxs/changes/new-")
    cloud.git("push", "-q", "origin", "topic")
    merge(team, "topic")
    sharing.run("nxs", "hooks", "install")
    to_main(sharing)
    sharing.commit("before the remote's log has it")
    assert len(files(sharing)) == 1
    sharing.run("nxs", "sync")
    sharing.commit("afterwards")
    assert (files(sharing), sharing.git("status", "--porcelain")) == ([], "")
    assert "Learned." in sharing.git("show", "HEAD:NEXUS_MEMORY.md")


def test_a_committed_file_with_a_forgotten_text_stops_the_push(team, sharing):
    cloud = team.clone("cloud")
    cloud.run(*WRITE, env={"NXS_CARRY": "1"})
    cloud.git("switch", "-qc", "topic")
    commit = cloud.commit()
    cloud.run("nxm", "forget", "new", env={"NXS_CARRY": "1"})
    assert commit[:7] in cloud.run("git", "push", "origin", "topic", code=1).stderr


def test_the_last_edit_on_the_default_branch_holds_even_if_it_takes_one_back(team, sharing):
    cloud = team.clone("cloud")
    cloud.run(*WRITE, env={"NXS_CARRY": "1"})
    propose(cloud, "topic")
    merge(team, "topic")
    to_main(cloud)
    lagging, old = team.clone("lagging"), "Learned."
    for turn, text in enumerate(("One.", "Two.", "One.", "Learned.", "Two.")):
        replacing(old, old := text)(cloud)
        cloud.git("commit", "-qm", text, ".nxs/changes")
        cloud.git("push", "-q", "origin", "main")
        sharing.git("fetch", "-q")
        assert sharing.bodies()["new"] == text
        if turn == 0:
            lagging.git("fetch", "-q")
    sharing.ws.sync()
    lagging.run("nxs", "sync")
    assert (lagging.bodies()["new"], lagging.ws.memory.conflicts()) == ("Two.", [])
