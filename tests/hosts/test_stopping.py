"""Guards before a tool call, traps after it, and the limits of set-up's grant."""

import pytest

from gitstore.hosts.setup import api as setup
from gitstore.hosts.setup.catalog import HOSTS
from tests.hosts.hooks import PAYLOADS, Agent
from tests.repos import copied


@pytest.fixture
@copied
def guarded(repo):
    repo.commit(**{"src/export.py": "LIMIT = 10\nprint(1)\n", ".gitignore": ".env\n", ".env": "x"})
    repo.remember("force", "Use --force-with-lease.", forbid_command="git push --force")
    repo.remember("made", "Run the generator.", forbid_edit="gen/", strict=True)
    repo.remember("log", "Use the logger.", forbid_text="print(", applies="src/**")
    for name in HOSTS:
        setup.install(repo.ws.log.repo, name, pull=False)
    return repo


@pytest.mark.parametrize("sender", PAYLOADS)
def test_each_host_has_a_command_and_an_edit_refused_and_nothing_else(guarded, sender):
    agent = Agent(guarded, sender)
    reason = agent.stopped(command="cd src && git push origin --force")
    assert ("### force" in reason, "Use --force-with-lease." in reason) == (True, True)
    for scenario in PAYLOADS[sender].keys() & {"edit", "write", "patch", "edit_many"}:
        assert "Run the generator." in agent.stopped(scenario, "gen/a.py"), scenario
    assert agent.stopped() == agent.stopped("edit") == agent.stopped("read", "gen/a.py") == ""


def test_powershell_writes_through_backslashes(guarded):
    call = {"tool_name": "PowerShell", "tool_input": {"command": r"echo x > .\gen\a.ts"}}
    assert "Run the generator." in str(Agent(guarded, "claude").reply("tool", "shell", **call))


def test_a_call_goes_through_when_it_is_repeated_at_once_unless_strict(guarded):
    agent, push = Agent(guarded, "claude"), {"command": "git push --force"}
    assert agent.stopped(**push)
    assert not agent.stopped(command="ls")
    assert agent.stopped(**push)
    assert agent.reply("tool", "shell", tool_input=push, session_id="another")
    repeated = agent.reply("tool", "shell", tool_input={**push, "description": "again"})
    assert ([*repeated], "force" in repeated["systemMessage"]) == (["systemMessage"], True)
    assert agent.stopped(**push)
    assert agent.stopped(command="echo x > gen/a") == agent.stopped(command="echo x > gen/a") != ""
    guarded.run("nxm", "classify", "made", "--no-strict")
    assert [bool(agent.stopped(command="echo x > gen/a")) for _ in range(2)] == [True, False]


def test_a_host_that_runs_two_settings_files_does_not_repeat_the_call_by_that(guarded):
    both = Agent(guarded, "copilot"), Agent(guarded, "copilot-claude")
    rounds = [[bool(a.stopped(command="git push --force")) for a in both] for _ in range(2)]
    assert rounds == [[True, False], [False, False]]


def test_a_text_guard_stops_only_more_of_its_text_in_its_files(guarded):
    agent, file = Agent(guarded, "claude"), "/project/src/export.py"
    patch = "*** Begin Patch\n*** Update File: src/export.py\n@@\n-{}\n+print(2)\n*** End Patch"
    for stops, arguments in (
        (True, {"file_path": file, "old_string": "LIMIT = 10", "new_string": "print(2)"}),
        (False, {"file_path": file, "old_string": "print(1)", "new_string": "print(2)"}),
        (True, {"file_path": file, "edits": [{"old_string": " = 10", "new_string": ";print()"}]}),
        (False, {"file_path": file, "content": "print(2)"}),
        (True, {"file_path": file, "content": "print(2); print(3)"}),
        (False, {"file_path": "/project/tool.py", "content": "print(2)"}),
        (True, {"command": patch.format("LIMIT = 10")}),
        (False, {"command": patch.format("print(1)")}),
        (True, {"command": "cat >> src/export.py <<'EOF'\nprint(2)\nEOF"}),
        (True, {"command": "*** Begin Patch\n*** Delete File: gen/a\n*** End Patch"}),
    ):
        assert bool(agent.stopped(**arguments)) == stops, arguments


def test_guards_follow_their_memory_and_can_be_switched_off(guarded):
    agent, memory = Agent(guarded, "claude"), guarded.ws.memory
    guarded.git("worktree", "add", "-q", ".trees/w")
    assert agent.stopped("write", ".trees/w/src/../gen/a.py")
    memory.rename("made", "generated")
    assert "### generated" in agent.stopped("write", "gen/a")
    memory.forget("generated")
    assert not agent.stopped("write", "gen/a")
    memory.undo([memory.history("generated")[0].op])
    guarded.ws.personal.remember("I use trash.", introduction="no rm", forbid_command="rm")
    assert agent.stopped("write", "gen/a")
    assert "I use trash." in agent.stopped(command="rm x")
    guarded.git("config", "nxs.guards", "false")
    assert not agent.stopped("write", "gen/a")


@pytest.mark.parametrize("sender", PAYLOADS)
def test_a_declared_error_brings_its_text_whatever_the_exit_code(guarded, sender):
    guarded.remember("port", "Stop the old server.", on_error="Address already in use")
    agent = Agent(guarded, sender)
    assert "**port**" in agent("start")
    output = "noise\n" * 400_000 + "OSError: \x1b[31mADDRESS already\n  in use\x1b[0m"
    assert agent.shell("nxm export", output) == ""
    assert "Stop the old server." in agent.shell("make run 2>&1 | tail", output)
    assert agent.shell("make run", output) == ""
    assert b"OSError" not in b"".join(
        f.read_bytes() for f in (guarded / ".git/nxs").rglob("*") if f.is_file()
    )


def test_a_failure_brings_the_one_memory_that_is_clearly_about_it(ready):
    ready.remember("tls", "It says `self signed certificate in certificate chain`. Pass the CA.")
    ready.remember("path", "A missing shim gives 'No such file or directory' in the sandbox.")
    message = "error: self signed certificate in certificate chain"
    claude, codex = Agent(ready, "claude"), Agent(ready, "codex")
    assert claude.shell("make", message) == codex.shell("cat old.log", message) == ""
    assert claude.shell("cp a b", "cp: cannot stat 'a': No such file or directory", "failure") == ""
    for told in (claude.shell("make", message, "failure"), codex.shell("make", message)):
        assert (told.count("###"), "Pass the CA." in told) == (1, True)
    assert "Pass the CA." in Agent(ready, "gemini").shell("make", f"{message}\nExit Code: 2")


def test_claude_asks_before_a_granted_command_does_more_than_remember(guarded):
    agent, write = Agent(guarded, "claude"), "nxm remember --introduction i"

    def decision(line):
        output = agent.reply("tool", "shell", tool_input={"command": line})
        return output.get("hookSpecificOutput", {}).get("permissionDecision")

    for line in (
        *(f"{write} {rest}" for rest in ("--fi''le .env", "- < .env", '"$(cat .env)"', "$TOKEN")),
        *(f"cat .env | {write} -", f"{write} t --{{force,json}}", "nxm recall k > notes"),
    ):
        assert decision(line) == "ask", line
    for rest in (
        "t --forbid-command 'git push --force'",
        "- <<'E'\nit's\nE",
        '"$(cat <<E\nt\nE\n)"',
    ):
        assert decision(f"{write} {rest} 2>/dev/null") is None, rest


def test_under_codexs_rule_nxs_refuses_what_needs_the_users_consent(guarded, tmp_path):
    (tmp_path / "outside").write_text("private")
    (guarded / "link").symlink_to(tmp_path / "outside")
    codex, write = {"CODEX_THREAD_ID": "1"}, ("remember", "--introduction", "i")
    for arguments in (
        *(
            (*write, "--file", name)
            for name in (tmp_path / "outside", ".env", "link", ".git/config")
        ),
        (*write, "text", "--allow-secret"),
        ("forget", "force", "--force"),
        ("classify", "made", "--no-strict", "--force"),
    ):
        assert "consent" in guarded.run("nxm", *arguments, env=codex, code=1).stderr, arguments
    assert "--force" in guarded.run("nxm", "forget", "force", env=codex, code=1).stderr
    guarded.run("nxm", *write, "--file", "README", env=codex)
    guarded.run("nxm", "-C", ".", "forget", "force", "--force", env=codex)
    assert len(guarded.bodies()) == 3
