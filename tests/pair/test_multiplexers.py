"""What all three adapters must do. Herdr and Rex are stand-ins that refuse undocumented calls."""

import os
import subprocess

import pytest

from gitstore.pair import mux
from gitstore.pair.state import Seat
from tests.pair.desk import refused
from tests.pair.terminal import LONG, until

OTHERS = ("herdr", "rex")


@pytest.fixture
def masters_own(terminal, monkeypatch, tmp_path):
    """Variables that the multiplexer's server does not have."""
    values = {"PATH": f"{os.environ['PATH']}:/a b", "XDG_STATE_HOME": str(tmp_path / "it's $x")}
    for variable, value in values.items():
        monkeypatch.setenv(variable, value)
    return values


@pytest.mark.parametrize("name", OTHERS)
def test_a_brief_is_steered_finished_and_followed_by_a_rotation(terminal, masters_own, name):
    terminal.pose_as(name)
    pane = terminal.begin("--kind", "codex", "--", "a 'b' $(touch pwned)")["pane"]
    assert terminal.noted("starts")[0]["args"][-1] == "a 'b' $(touch pwned)"
    terminal.script("BRIEF", "exit 10")
    checkin = terminal.pair("dispatch", terminal.brief("work"), "--timeout", "0", code=4)
    assert checkin["state"] == "working"
    terminal.script("STEER", 'nxs pair progress "$STORE" steer s1 applied; report 001-work done')
    terminal.pair("steer", terminal.draft("new-steer", "1", kind="info"), "--interrupt")
    assert terminal.pair("wait", *LONG)["report_status"] == "done"
    if name == "herdr":  # The human moves the sidekick to another workspace.
        terminal.flag("moved-%1")
        pane = "w2:p1"
    terminal.script("BRIEF", "exit 30")
    died = terminal.pair("dispatch", terminal.brief("more"), *LONG, code=2)
    assert (died["rotated"], died["state"]) == (2, "absent")
    assert terminal.pair("status")["sidekick"] == "absent"
    assert len(terminal.panes()) == 2 and pane in terminal.text("pair.json")
    assert terminal.noted("environments") == [masters_own] * 2


@pytest.mark.parametrize("name", ("tmux", *OTHERS))
def test_a_trust_dialog_is_declined_and_its_tab_closed(terminal, masters_own, name):
    terminal.pose_as(name)
    terminal.flag("untrusted")
    terminal.init()
    refusal = terminal.pair("spawn", "--kind", "codex", "--tab", code=3)["error"]["msg"]
    assert "open codex there once and trust the folder" in refusal
    assert set(terminal.noted("dialog-keys")) <= {"\x1b"}
    assert terminal.noted("environments") == [masters_own]
    assert terminal.panes() == ["%0"]


@pytest.mark.parametrize("name", OTHERS)
def test_a_master_is_registered_and_a_failing_server_is_reported(terminal, name):
    terminal.tmux("send-keys", "-t", "%0", "claude", "Enter")
    until(lambda: terminal.panes("#{pane_title}") == ["idle"])
    terminal.pose_as(name)
    terminal.init()
    assert terminal.pair("status")["master"] == "idle"
    terminal.flag("server-is-down")
    refusal = terminal.pair("spawn", "--kind", "claude", code=2)["error"]["msg"]
    assert "server not running" in refusal


@pytest.mark.parametrize("name", OTHERS)
def test_the_stand_ins_refuse_other_calls(project, standin, name):
    project.run(name, "agent", "list", code=2)
    assert "list" in (standin / "undocumented").read_text()


def test_the_multiplexer_is_chosen_in_order(monkeypatch):
    assert mux.detect() is None
    for variable, value, name in [
        ("TMUX", "socket", "tmux"),
        ("HERDR_ENV", "0", "tmux"),
        ("REX_BLOCK", "b0", "rex"),
        ("HERDR_ENV", "1", "herdr"),
        ("PSTACK_MUX", "tmux", "tmux"),
    ]:
        monkeypatch.setenv(variable, value)
        assert mux.detect().name == name
    monkeypatch.setenv("PSTACK_MUX", "screen")
    with refused(1, "set it to tmux, herdr or rex"):
        mux.detect()


def test_herdr_refuses_kinds_before_a_pane_opens_and_gives_a_new_master_the_name(
    terminal, tmp_path
):
    terminal.pose_as("herdr")
    terminal.tmux("send-keys", "-t", "%0", "claude", "Enter")
    terminal.tmux("split-window", "-d", "sh", "-i", ";", "send-keys", "-t", "%1", "codex", "Enter")
    until(lambda: terminal.panes("#{pane_title}") == ["idle", "idle"])
    terminal.init()
    refusal = terminal.pair("spawn", "--kind", "pi", "--fallback", "muse", code=1)["error"]["msg"]
    assert "cannot start muse" in refusal and "0.9.3" in refusal and len(terminal.panes()) == 2
    again = ("nxs", "pair", "init", "demo", "--pane", "w1:p1", "--store")
    taken = terminal.project.refusal(*again, tmp_path / "another", code=5)
    assert "pane w1:p0 is called demo-master already" in taken["msg"]
    terminal.project.run(*again, terminal.store)
    assert "w1:p1" in (terminal.standin / "name-demo-master").read_text()


def test_rex_believes_the_agent_then_its_hooks_and_never_the_shell(monkeypatch):
    def status(**states):
        records = [{"state": s, "owner": {"pid": pids[who]}} for who, s in states.items()]
        chain = {"foreground": {"pid": pids["agent"]}, "ancestors": [{"pid": pids["shell"]}]}
        monkeypatch.setattr(rex, "_ask", lambda *_: {"records": records, **chain})
        return rex.status(Seat("demo-sidekick", "b1", str(pids["agent"])))

    rex = mux.Rex()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as hook:
        pids = {"agent": os.getpid(), "hook": hook.pid, "shell": 1 << 30}
        assert status(shell="working") == "present"
        assert status(hook="blocked", shell="working") == "blocked"
        assert status(agent="done", hook="working") == "idle"


def test_herdr_quotes_an_agent_that_dies_at_its_start_before_it_closes_the_pane(terminal):
    terminal.pose_as("herdr")
    terminal.flag("crashes")
    terminal.init()
    refusal = terminal.pair("spawn", "--kind", "claude", code=2)["error"]["msg"]
    assert "(timeout)" in refusal and "error: unknown option" in refusal
    assert "check the pane" not in refusal and terminal.panes() == ["%0"]


def test_herdr_finds_a_moved_sidekick_by_its_name_once_the_old_id_is_forgotten(terminal):
    terminal.pose_as("herdr")
    assert terminal.begin()["pane"] == "w1:p1"
    terminal.flag("moved-%1")
    terminal.flag("restarted")
    assert terminal.pair("status")["sidekick"] == "idle"
    assert '"w2:p1"' in terminal.text("pair.json")


def test_herdr_prompts_a_master_that_was_moved_and_has_begun_a_new_conversation(terminal):
    terminal.tmux("send-keys", "-t", "%0", "codex", "Enter")
    until(lambda: terminal.panes("#{pane_title}") == ["idle"])
    terminal.pose_as("herdr")
    terminal.flag("moved-%0")  # Its HERDR_PANE_ID keeps the old id.
    assert terminal.begin("--kind", "claude", "--tab")["pane"] == "w2:p1"
    (name := terminal.standin / "name-demo-master").unlink()
    terminal.script("BRIEF", 'report "$NAME" done; nxs pair finish "$STORE" "$NAME"')
    terminal.script("REPORT", "exit 30")
    terminal.pair("dispatch", terminal.brief("work"), "--send-only")
    prompts = until(lambda: terminal.noted("codex-prompts"))
    assert prompts == [f"pstack-pair REPORT {terminal.store}/reports/001-work.md"]
    assert name.exists()
    until(lambda: terminal.panes("#{pane_current_command}")[0] == "sh")
    terminal.tmux("send-keys", "-t", "%0", "pi", "Enter")
    until(lambda: terminal.panes("#{pane_title}")[0] == "idle")
    assert terminal.pair("status")["master"] == "absent"
