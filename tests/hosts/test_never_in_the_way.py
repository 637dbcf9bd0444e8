"""Whatever is wrong, each hook exits 0 without waiting, and a session start still has an index."""

import fcntl
import os
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from gitstore.hosts.setup.catalog import HOSTS
from tests.hosts.conftest import BOM
from tests.hosts.hooks import Agent
from tests.repos import Clone

# Far below the waits that a hook could fall into, and far above a slow machine's start-up.
HANG_SECONDS = 8


@pytest.fixture
def without_nxs(tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("sh", "git", "cat", "sed", "tr"):
        (folder / program).symlink_to(shutil.which(program))
    return {"PATH": str(folder)}


def run_all(clone, host, stdin, *wrapper):
    """What each of the host's hooks prints. `stdin` is bytes, or None to leave it open."""
    printed = []
    for line in Agent(clone, host).lines():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
        with subprocess.Popen([*wrapper, "sh", "-c", line], cwd=clone.path, **pipes) as hook:
            try:
                if stdin is None:
                    hook.wait(HANG_SECONDS)
                printed.append(hook.communicate(stdin, HANG_SECONDS)[0].decode())
            except subprocess.TimeoutExpired:
                os.killpg(hook.pid, signal.SIGKILL)
                raise
        assert hook.returncode == 0, line
    return printed


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("lacking", ["the program", "the store"])
def test_a_start_falls_back_on_the_documents_index(ready, host, lacking, without_nxs, tmp_path):
    ready.remember("odd", introduction='say "\\" & `x` %s\tÖ 単', category="rules")
    ready.commit()
    ready.git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "fresh")
    fresh = Clone(tmp_path / "fresh")
    fresh.git("remote", "set-url", "origin", tmp_path / "offline")
    assert b"\r\n" in (fresh / ".nxs/index.sh").read_bytes()
    agent = Agent(fresh, host, env=without_nxs if lacking == "the program" else None)

    index = agent("start")

    assert '- **odd**: say "\\" & `x` %s\tÖ 単\n' in index
    assert "word1" not in index
    assert 8900 < len(index.encode()) <= 9216
    assert f"\n{104 - index.count('- **')} more did not fit" in index
    assert index.splitlines()[-1].startswith("nxs ")
    assert agent("prompt") == agent("read") == agent.stopped() == ""


@pytest.mark.parametrize("lacking", ["the program", "the store"])
def test_the_fallback_keeps_the_rules_first(team, ready, lacking, without_nxs, tmp_path):
    ready.ws.hooks.install()
    ready.ws.memory.classify_all([f"n{n}" for n in range(100)], category="architecture")
    ready.remember("prod", introduction="never touch production " * 8, category="rules")
    ready.git("add", ".claude", ".nxs/index.sh", ".nxs/hook.sh")
    ready.git("commit", "-qm", "set up")
    ready.git("clone", "-q", ".", tmp_path / "fresh")
    env = without_nxs if lacking == "the program" else None
    assert "**prod**" in Agent(Clone(tmp_path / "fresh"), "claude", env=env)("start")


def test_a_program_that_is_not_on_the_hosts_path_is_found(repo, without_nxs):
    repo.remember("npm", "Use pnpm.", forbid_command="npm")
    for host in ("claude", "gemini"):
        repo.run("nxs", "setup", host)
        agent = Agent(repo, host, env=without_nxs)
        assert agent("start") == repo.ws.prime().text
        assert "Use pnpm." in agent.stopped(command="npm ci")


def test_a_broken_config_costs_nothing_and_is_said_once_to_both(ready):
    ready.write(".nxs/config.toml", "[prime\n")
    agent = Agent(ready, "claude")
    reply = agent.reply("start", "start")
    told = reply["hookSpecificOutput"]["additionalContext"]
    assert ("**n99**" in told, told.splitlines()[-1]) == (True, reply["systemMessage"])
    assert "config.toml is not valid TOML" in reply["systemMessage"]
    assert agent("resume") == agent("prompt", prompt="thanks") == ""
    assert BOM in agent("read")


def test_a_store_that_breaks_is_said_once_and_stops_no_call(ready):
    ready.remember("npm", forbid_command="npm", strict=True)
    agent = Agent(ready, "claude")
    agent("start")
    ready.git("update-ref", "-d", "refs/nxs/log")
    assert "nxs doctor --repair" in agent("prompt")
    assert agent("prompt") == agent.stopped(command="npm ci") == ""


@pytest.mark.parametrize("host", HOSTS)
def test_every_line_exits_0_where_git_fails(ready, host):
    ready.write(".git/config", "[broken")
    assert len(run_all(ready, host, PAYLOAD)) >= 4


def test_the_fallback_keeps_the_projects_budget(ready, without_nxs):
    ready.write(".nxs/config.toml", "[prime]\r\nbudget = 1_000  # small\r\n")
    assert 700 < len(Agent(ready, "claude", env=without_nxs)("start").encode()) <= 1000


@pytest.mark.parametrize("stdin", [b"", b"\xff{", b"[1]", b'{"session_id": 1, "prompt": []}', None])
def test_unreadable_input_still_gets_prime_and_nothing_else(ready, stdin):
    start, subagent, *others = run_all(ready, "claude", stdin)
    assert ("# Project memory" in start, "# Project memory" in subagent) == (True, True)
    assert not any(others)


def test_an_event_that_is_not_json_is_named_on_stderr(ready):
    done = ready.run("nxs-hook", "claude", "prompt", stdin='{"session_id": "s",}')
    assert (done.stdout, "the event is not valid JSON" in done.stderr) == ("", True)
    assert ready.run("nxs-hook", "claude", "prompt", stdin="\n").stderr == ""


PAYLOAD = (
    b'\xef\xbb\xbf{"session_id": "s", "prompt": "the refund ledger", '
    b'"tool_input": {"file_path": "src/export.py"}}'
)


def test_held_locks_delay_no_hook(team, ready):
    ready.ws.memory.search("warm")
    ready.ws.sync()
    ready.ws.hooks.install()
    bob = team.member("bob")
    bob.remember("news")
    bob.ws.sync()
    ready.git("fetch", "-q")
    cache = sqlite3.connect(ready / ".git/nxs/cache.sqlite", isolation_level=None)
    cache.execute("BEGIN IMMEDIATE")
    with open(ready / ".git/nxs/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        start, _, prompt, _, file, _ = run_all(ready, "claude", PAYLOAD)
    cache.close()
    assert ("**n99**" in start, "**refund**" in prompt, BOM[:20] in file) == (True, True, True)


def test_a_read_only_git_folder_gets_prime_and_a_write_names_the_sandbox(ready):
    mount = 'mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@"'
    read_only = ("unshare", "-rm", "sh", "-c", mount, "sh")
    if not shutil.which("unshare") or ready.run(*read_only, "true", code=None).returncode:
        pytest.skip("needs a mount namespace")
    ready.ws.close()
    start, _, prompt, _, file = run_all(ready, "codex", PAYLOAD, *read_only)
    assert "**n99**" in start
    assert prompt == file == ""
    write = ("nxm", "remember", "t", "--introduction", "i")
    said = ready.run(*read_only, *write, code=1, env={"CODEX_THREAD_ID": "1"}).stderr
    assert "Codex's sandbox" in said
    assert "disk space" not in said


def test_pull_fetches_in_the_background_and_leaves_the_work_tree_alone(team, shop, tmp_path):
    shop.ws.sync()
    bob = team.member("bob")
    bob.remember("news")
    bob.ws.sync()
    gate = tmp_path / "gate"
    waits = f"for n in $(seq 600); do test -e {gate} || sleep 0.1; done; git upload-pack"
    shop.git("config", "remote.origin.uploadpack", waits)
    shop.run("nxs", "setup", "claude", "--pull")
    document = shop.doc

    assert "**news**" not in run_all(shop, "claude", PAYLOAD)[0]

    gate.touch()
    for _ in range(300):
        if "news" in shop.bodies():
            break
        time.sleep(0.1)
    assert "news" in shop.bodies()
    assert shop.doc == document
