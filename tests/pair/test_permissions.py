"""Detection runs on made-up process lists, transcripts and settings."""

import json

import pytest

from gitstore.pair.agents.master_mode import detect, master_mode
from gitstore.pair.rules.agents import AGENTS, BYPASS, MODES, split_resuming
from gitstore.pair.rules.permissions import caution, launch, preflight_args
from tests.pair.desk import refused


@pytest.mark.parametrize(
    ("kind", "master", "asked", "native", "args", "mode", "warns"),
    [
        ("claude", "plan", None, "", "--permission-mode plan", "plan", False),
        ("claude", "auto", BYPASS, "", f"--permission-mode {BYPASS}", BYPASS, True),
        ("claude", "auto", "none", "", "", "unknown", True),
        ("claude", "auto", None, "--dangerously-skip-permissions", "", BYPASS, True),
        ("codex", "manual", None, "", "-a on-request -s workspace-write --add-dir=S", "auto", True),
        ("codex", "plan", None, "", "-a on-request -s read-only", "plan", False),
        ("codex", "auto", None, "--sandbox=danger-full-access", "--add-dir=S", BYPASS, True),
        ("devin", "auto", None, "", "--permission-mode dangerous TRUST", BYPASS, True),
        ("devin", "auto", "auto", "", "--permission-mode smart TRUST", "auto", False),
        (
            "devin",
            "auto",
            None,
            "--permission-mode=auto --respect-workspace-trust",
            "",
            "plan",
            False,
        ),
        ("pi", "plan", None, "", "--approve", BYPASS, True),
        ("pi", BYPASS, None, "--no-approve", "", BYPASS, False),
        ("prime-agent", "auto", None, "--model m", "", BYPASS, True),
        ("muse", BYPASS, None, "", "--yolo --trust-workspace", BYPASS, False),
        ("muse", "auto", None, "--permission-profile ci", "--trust-workspace", "unknown", True),
        ("muse", "auto", None, "--disable-approval", "--trust-workspace", "unknown", True),
        ("codex", "auto", None, "-a never", "--add-dir=S", "dontAsk", False),
        ("codex", "auto", None, "-sread-only", "", "plan", False),
        ("codex", "auto", None, '-c sandbox_mode="read-only"', "", "plan", False),
    ],
)
def test_the_mode_is_translated(kind, master, asked, native, args, mode, warns):
    result = launch(AGENTS[kind], native.split(), asked, master, "S")
    ours = args.replace("TRUST", "--respect-workspace-trust false").split()
    assert (list(result.args), result.mode) == (ours + native.split(), mode)
    assert bool(caution(result, master)) is warns


def test_muse_without_approvals_or_sandbox_is_called_what_it_is():
    modes = {master: launch(AGENTS["muse"], [], None, master, "S").mode for master in MODES}
    assert modes == {**dict.fromkeys(MODES, BYPASS), "plan": "plan"}


def test_preflights_ask_the_same_model_and_trust_nothing():
    native = ["--approve", "--model", "m"]
    assert preflight_args(AGENTS["pi"], native, "T")[-4:-1] == ["-p", "--model", "m"]
    assert preflight_args(AGENTS["muse"], native, "T")[:-1] == ["exec", "--model", "m"]
    assert preflight_args(AGENTS["prime-agent"], [], "T")[:2] == ["--cwd", "T"]


@pytest.mark.parametrize(
    ("lines", "mode"),
    [
        (["sh -c x", "/opt/claude --permission-mode acceptEdits"], "acceptEdits"),
        (["node /lib/claude-code/cli.js --dangerously-skip-permissions"], BYPASS),
        (["node /lib/codex.js -a never -s workspace-write"], "dontAsk"),
        (["codex -a never"], "dontAsk"),
        (["codex -s read-only", "claude --dangerously-skip-permissions"], "plan"),
        (["vim claude --dangerously-skip-permissions"], "auto"),
    ],
)
def test_the_nearest_agents_command_line_decides(lines, mode, tmp_path):
    assert detect([line.split() for line in lines], tmp_path, pytest.fail)[0] == mode


def test_then_the_masters_own_transcript_then_settings(home, tmp_path, monkeypatch):
    def write(path, *entries):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(map(json.dumps, entries)))

    def found(program="claude"):
        return detect([[program]], tmp_path, warnings.append)[0]

    warnings = []
    write(home / ".claude/settings.json", {"permissions": {"defaultMode": "acceptEdits"}})
    write(tmp_path / ".claude/settings.json", {"permissions": {"defaultMode": BYPASS}})
    write(tmp_path / ".claude/settings.local.json", ["not settings"])
    transcripts = home / ".claude/projects/repo"
    write(transcripts / "mine.jsonl", {"permissionMode": "plan"}, {"permissionMode": "default"})
    write(transcripts / "sidekick.jsonl", {"permissionMode": BYPASS})
    assert (found(), found("codex")) == ("acceptEdits", "auto")
    assert "settings.local.json" in warnings[0]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "mine")
    assert found() == "manual"


def test_the_override_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("NXS_PAIR_MASTER_MODE", "yolo")
    with refused(1, "set it to one of"):
        master_mode(tmp_path, pytest.fail)


@pytest.mark.parametrize(
    ("kind", "args", "kept"),
    [
        ("claude", "--continue --model m", "--model m"),
        ("claude", "-r --model m --session-id=1 --fork-session", "--model m"),
        ("codex", "-c a=b resume --last -m resume", "-c a=b -m resume"),
        ("codex", "fork 0199 --search", "--search"),
        ("pi", "--session old.jsonl -c --no-session", "--no-session"),
    ],
)
def test_the_flags_that_resume_are_told_from_the_others(kind, args, kept):
    assert split_resuming(AGENTS[kind], args.split())[0] == kept.split()
