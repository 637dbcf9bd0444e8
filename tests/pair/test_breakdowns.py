"""Other programs that fail, hang or answer nonsense, and a repository that is not as it was."""

import json
import shlex
import shutil

import pytest

from gitstore.pair import doctor, processes
from gitstore.pair.agents.prime_daemon import Daemon
from gitstore.pair.mux import Herdr, Rex, Tmux
from gitstore.pair.mux.base import AgentStart
from gitstore.pair.record import scratch
from gitstore.pair.state import Seat
from tests.pair.desk import PlayedClock, refused

SEAT = Seat("demo-sidekick", "p1")
BLOCKED = json.dumps({"error": {"code": "agent_blocked", "message": "blocked"}})
NO_PANES = json.dumps({"result": {"layout": {"panes": []}, "pane": {"pane_id": "p1"}}})


@pytest.fixture
def answers(standin):
    def install(program, text, code=0):
        path = standin / "bin" / program
        path.unlink()
        path.write_text(f"#!/bin/sh\necho {shlex.quote(text)} >&{2 if code else 1}\nexit {code}\n")
        path.chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("program", "text", "status", "call", "code", "words"),
    [
        ("herdr", BLOCKED, 1, lambda: Herdr().write(SEAT, "x"), 3, "at a dialog"),
        ("herdr", '{"result": {}}', 0, lambda: Herdr().status(SEAT), 2, "no 'agent'"),
        ("herdr", NO_PANES, 0, lambda: Herdr().size("p1"), 2, "no pane p1"),
        ("herdr", "unknown kind", 2, lambda: Herdr().screen("p1"), 2, "unknown kind"),
        ("rex", "<html>", 0, lambda: Rex().size("b1"), 2, "not understood: <html>"),
        ("rex", "", 0, lambda: Rex().own_pane(), 1, "init --pane"),
        ("tmux", "", 0, lambda: Tmux().size("%9"), 2, "no pane '%9'"),
        ("tmux", "no server running", 1, lambda: Tmux().status(SEAT), 2, "no server running"),
        ("prime-agent", "{}", 0, lambda: Daemon().stop("s"), 2, "no list of sessions"),
        ("prime-agent", "[]", 0, lambda: Daemon().send("s", "x"), 2, "no longer holds"),
        ("prime-agent", "no daemon", 1, lambda: Daemon().stop("s"), 2, "no daemon"),
    ],
)
def test_a_bad_answer_is_named(answers, program, text, status, call, code, words):
    answers(program, text, status)
    with refused(code, words):
        call()


def test_a_program_that_hangs_is_given_up():
    with refused(2, "no answer within"):
        processes.run("sleep", ["600"], limit=0.05)


def test_a_rex_shell_that_never_runs_the_agent(answers, tmp_path):
    answers("rex", "")
    with refused(2, "did not start pi"):
        Rex().start(SEAT, AgentStart("pi", [], tmp_path, tmp_path, 30, PlayedClock()))


def test_an_agent_that_never_draws_is_not_prompted(bare_desk, monkeypatch):
    monkeypatch.setattr(bare_desk.mux, "screen", lambda pane: "\n")
    with refused(4, "did not come to rest"):
        bare_desk.spawn()
    assert bare_desk.pane.prompts == []


def test_an_agent_that_exits_while_it_is_typed_at_gets_no_enter(desk, monkeypatch):
    monkeypatch.setattr(desk.mux, "submits", False)
    monkeypatch.setattr(desk.mux, "write", lambda *_: setattr(desk.pane, "status", "absent"))
    with refused(2, "exited"):
        desk.send(desk.brief())
    assert desk.pane.keys == []


def test_a_repository_without_a_commit_or_gone_altogether(desk, project):
    brief = desk.brief()
    project.git("switch", "-q", "--orphan", "empty")
    with refused(1, "no commit yet"):
        desk.send(brief)
    shutil.rmtree(project.path)
    with refused(1, "no work tree at"):
        desk.send(brief)


def test_a_scratch_that_someone_locked_stays(bare_desk, project):
    project.git("worktree", "lock", scratch.create(bare_desk.store, "check").printed["scratch"])
    with refused(5, "git cannot remove"):
        scratch.remove(bare_desk.store, "check")


def test_doctor_names_each_missing_precondition(answers, standin, home, monkeypatch):
    answers("tmux", "tmux 2.9a")
    for kind in doctor.AGENTS:
        (standin / "bin" / kind).unlink()
    monkeypatch.setenv("TMUX", "set")
    monkeypatch.setenv("PSTACK_SCRATCH_ROOT", str(home / ".gitconfig/below"))
    findings = doctor.examine(home, None, pytest.fail)
    failed = {each.check: each.detail for each in findings if each.level == "fail"}
    assert list(failed) == ["repository", "multiplexer", "agents", "scratch root"]
    assert "too old" in failed["multiplexer"]
