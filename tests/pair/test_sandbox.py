"""What is said of Codex's sandbox. test_real_hosts.py holds it against the real one."""

import json

import pytest

from gitstore.pair import doctor
from gitstore.pair.agents import sessions
from gitstore.pair.agents.master_mode import detect
from gitstore.pair.record import creation
from gitstore.pair.record.store import PairStore, location
from tests.pair.desk import refused


def test_spawn_says_what_codex_lacks_and_grants_it_only_when_told(bare_desk, project):
    desk, git = bare_desk, f"--add-dir={project.path}/.git"
    started = sessions.spawn(desk.channel, sessions.Spawn("codex")).fields
    assert [lack.what for lack in started["cannot"]] == ["commit", "prompt an idle master"]
    assert "cannot commit without --allow-git" in desk.warnings[0]
    assert "network_access=true" in desk.warnings[1] and git not in desk.mux.starts[0]
    desk.running(commit="yes")
    assert "spawn --allow-git" in desk.warnings[2] and "run `nxs pair wait`" in desk.warnings[3]
    sessions.close(desk.channel, force=True)
    granted = desk.spawn(None, allow_git=True)
    assert (granted["may write"], len(granted["cannot"])) == ([f"{project.path}/.git"], 1)
    assert git in desk.mux.starts[1]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"args": ["--add-dir", ".git", "-c", "sandbox_workspace_write.network_access=true"]}, []),
        ({"permission": "bypassPermissions"}, []),
        ({"permission": "plan", "allow_git": True}, ["--permission auto"]),
    ],
)
def test_its_own_flags_count(bare_desk, options, flags):
    lacks = sessions.spawn(bare_desk.channel, sessions.Spawn("codex", **options)).fields.get(
        "cannot", []
    )
    assert [lack.flag for lack in lacks] == flags


def test_a_master_in_the_sandbox_is_told_the_whole_command_line(bare_desk, home, monkeypatch):
    project, state = bare_desk.project, home / "state/pstack"
    monkeypatch.setenv("XDG_STATE_HOME", str(state.parent))
    monkeypatch.setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
    monkeypatch.setenv("TMUX", "set")
    line = f"`mkdir -p {state} && codex --add-dir={state} .*/.git' -c sandbox_workspace_write"
    with refused(1, f"reach the multiplexer's socket; .*{line}"):
        creation.init(PairStore(location("new"), pytest.fail), "new", project.path, bare_desk.mux)
    assert not state.exists()
    monkeypatch.setattr(doctor, "_multiplexer", lambda: "left alone")
    findings = doctor.examine(project.path, None, pytest.fail)
    assert [each.check for each in findings if each.level == "fail"] == ["sandbox"]


def test_a_sandboxed_codex_does_not_inherit_claudes_settings(home, tmp_path, monkeypatch):
    (home / ".claude").mkdir()
    settings = {"permissions": {"defaultMode": "bypassPermissions"}}
    (home / ".claude/settings.json").write_text(json.dumps(settings))
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert detect([["sh"]], tmp_path, pytest.fail)[0] == "auto"
