"""The tests' own shortcuts change nothing that a test can see."""

import os
import sysconfig

import pytest

from tests.repos import Team, at_once

NXM = os.path.join(sysconfig.get_path("scripts"), "nxm")


@pytest.mark.parametrize("line", ["recall k", "recall missing", "recall --no-such-flag"])
def test_a_warm_command_answers_as_a_new_process_does(repo, line):
    repo.remember("k", "Größe " * 30_000)
    starts = ([NXM], ["nxm"], ["sh", "-c", 'nxm "$@"', "sh"])
    runs = at_once([lambda s=s: repo.run(*s, *line.split(), code=None) for s in starts])
    assert len({(run.returncode, run.stdout, run.stderr) for run in runs}) == 1


def test_a_warm_command_has_its_callers_input_environment_and_umask(repo):
    (repo / "NEXUS_MEMORY.md").unlink()
    text = "more than a pipe holds " * 10_000 + "."
    line = "umask 077; NXM_ACTOR=carol nxm --json remember - --key k --introduction line"
    repo.run("sh", "-c", line, stdin=text)
    assert (repo.bodies(), repo.ws.memory.recall("k").author) == ({"k": text}, "carol")
    assert (repo / "NEXUS_MEMORY.md").stat().st_mode & 0o777 == 0o600


def test_a_command_inherits_nothing_from_the_one_before(repo, new_project):
    other = new_project()
    line = 'umask 077; NXM_ACTOR=carol nxm -C "$1" remember text --key k --introduction line'
    repo.run("sh", "-c", line, "sh", other.path, stdin="left unread")
    (repo / "NEXUS_MEMORY.md").unlink()
    repo.run("nxm", "remember", "-", "--key", "k", "--introduction", "line", stdin="mine")
    assert (repo.bodies(), repo.ws.memory.recall("k").author) == ({"k": "mine"}, "alice")
    assert (repo / "NEXUS_MEMORY.md").stat().st_mode == repo.write("new", "").stat().st_mode


def test_a_script_has_its_arguments_and_changes_no_later_command(repo):
    script = "import json, sys; json.dumps = json.loads = None; print(sys.argv); sys.exit(3)"
    assert repo.run("python", "-c", script, "a b", code=3).stdout == "['-c', 'a b']\n"
    assert repo.json("nxm", "memories") == []


def test_what_python_reads_at_its_start_takes_effect(repo):
    imports = repo.run("nxm", "memories", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "gitstore.commands.main" in imports


def test_two_teams_share_neither_a_remote_nor_a_log(team, repo, tmp_path):
    other = Team(tmp_path / "other")
    namesake = other.member("alice")
    assert namesake.tip != repo.tip
    repo.ws.sync()
    assert (team.remote.tip, other.remote.git("for-each-ref", "refs/nxs")) == (repo.tip, "")
