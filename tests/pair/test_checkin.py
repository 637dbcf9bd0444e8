import subprocess
import time

import pytest

from gitstore.pair.exchange import sidekick
from gitstore.pair.exchange.checkin import runs_command
from tests.pair.terminal import until

LONG_AGO = {"GIT_AUTHOR_DATE": "2001-01-01T00:00:00Z"}


@pytest.fixture
def agent(desk, monkeypatch):
    """A real process in the sidekick's place, which starts a command when it is sent a line."""
    script = "read line; cat > /dev/null; :"
    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE, bufsize=0) as process:
        monkeypatch.setattr(desk.mux, "pid", lambda seat: process.pid)
        yield process


def test_the_digest_shows_only_what_is_new_and_the_sidekicks(desk):
    project = desk.project
    project.write("notes of mine", "there before")
    project.write("also mine", "there before")
    desk.running(timebox=5)
    project.write("also mine", "changed since then")
    project.git("mv", "src/app.py", "moved\tapp.py")
    project.git("commit", "-qm", "move it")
    project.write("src/new\nline.py", "")
    for number in range(22):
        sidekick.progress(desk.store, f"line {number}")
    fields = desk.wait().printed
    assert fields["check-in"] == "9m of 5m OVER"
    assert fields["touched"] == ["also mine", "moved\tapp.py", "src/app.py", "src/new\nline.py"]
    assert fields["outside scope"] == ["also mine", "moved\tapp.py"]
    assert fields["commits"][0].endswith(" move it")
    assert (fields["progress"][0][6:], fields["progress omitted"]) == ("line 2", 2)
    sidekick.progress(desk.store, "later")
    assert [line[6:] for line in desk.wait(0).printed["progress"]] == ["later"]


def test_a_long_list_of_files_is_cut_and_cannot_hide_drift(desk):
    desk.running()
    for name in [*(f"src/{number}.py" for number in range(35)), "zz"]:
        desk.project.write(name, "")
    fields = desk.wait(0).printed
    assert (len(fields["touched"]), fields["touched omitted"]) == (30, 6)
    assert fields["outside scope"] == ["zz"]


@pytest.mark.parametrize("move", ["rebase", "merge"])
def test_other_peoples_commits_are_not_the_sidekicks(desk, move):
    project = desk.project
    for branch, name in (("upstream", "theirs"), ("topic", "earlier")):
        project.git("switch", "-qc", branch, "main")
        project.write(name, "")
        project.git("add", name)
        project.git("commit", "-qm", name, env=LONG_AGO)
    desk.clock.time = time.time()
    desk.running()
    project.commit("mine", **{"src/mine.py": ""})
    project.git(move, "upstream")
    fields = desk.wait(0).printed
    assert (fields["touched"], len(fields["commits"])) == (["src/mine.py"], 1)
    assert ("branch" in fields) is (move == "rebase")


def test_stale_needs_a_whole_interval_without_any_sign_of_life(desk, agent):
    desk.running()
    assert "STALE" in desk.wait().printed
    desk.clock.after(100, lambda: desk.project.write("src/app.py", "changed"))
    assert "STALE" not in desk.wait().printed
    sidekick.progress(desk.store, "thinking")
    assert "STALE" not in desk.wait().printed
    assert "STALE" in desk.wait().printed


def test_a_running_command_is_a_sign_of_life_and_an_old_server_is_not(desk, agent):
    desk.running()
    agent.stdin.write(b"go\n")
    until(lambda: runs_command(agent.pid, 3600))
    assert "STALE" not in desk.wait().printed
    assert not runs_command(agent.pid, -1)
