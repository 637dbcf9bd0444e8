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
    assert b"\r\n" in (fresh / ".nxs/index.sh").read_bytes()
    agent = Agent(fresh, host, env=without_nxs if lacking == "the program" else None)

    index = agent("start")

    assert '- **odd**: say "\\" & `x` %s\tÖ 単\n' in index
    assert "word1" not in index
    assert 8900 < len(index.encode()) <= 9216
    assert f"\n{104 - index.count('- **')} more did not fit" in index
    assert agent("prompt") == agent("read") == ""


def test_the_fallback_keeps_the_projects_budget(ready, without_nxs):
    ready.write(".nxs/config.toml", "[prime]\r\nbudget = 1_000  # small\r\n")
    assert 700 < len(Agent(ready, "claude", env=without_nxs)("start").encode()) <= 1000


@pytest.mark.parametrize("stdin", [b"", b"\xff{", b"[1]", b'{"session_id": 1, "prompt": []}', None])
def test_unreadable_input_still_gets_prime_and_nothing_else(ready, stdin):
    start, subagent, prompt, file = run_all(ready, "claude", stdin)
    assert ("# Project memory" in start, "# Project memory" in subagent) == (True, True)
    assert prompt == file == ""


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
        start, _, prompt, file = run_all(ready, "claude", PAYLOAD)
    cache.close()
    assert ("**n99**" in start, "**refund**" in prompt, BOM[:20] in file) == (True, True, True)


def test_a_read_only_git_folder_gets_prime_and_a_write_names_the_sandbox(ready):
    mount = 'mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@"'
    read_only = ("unshare", "-rm", "sh", "-c", mount, "sh")
    if not shutil.which("unshare") or ready.run(*read_only, "true", code=None).returncode:
        pytest.skip("needs a mount namespace")
    ready.ws.close()
    start, _, prompt, file = run_all(ready, "codex", PAYLOAD, *read_only)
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
