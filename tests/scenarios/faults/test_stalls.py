"""A remote that stands still, and a process that is suspended while it holds a lock."""

import contextlib
import os
import pty
import signal
import socket
import subprocess
import sys
import time

import pytest

from gitstore import NxsError, Workspace
from gitstore.base.locking import FileLock
from gitstore.memory import remarks
from tests.githooks.hooked import share
from tests.repos import Clone

HOLDER = """
import os, signal, sqlite3, sys, gitstore
log = gitstore.Workspace.open().log
with log.locked():
    db = sqlite3.connect(log.cache.path, isolation_level=None)
    db.executescript(sys.argv[1])
    os.kill(os.getpid(), signal.SIGSTOP)
"""
# Stands in for ssh. It holds a lock for as long as it lives, and does not go when asked.
DEAF = """
import fcntl, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
fcntl.flock(file := open(sys.argv[1], "w"), fcntl.LOCK_EX)
open(sys.argv[1] + ".taken", "w").close()
time.sleep(200)
"""
TRICKLE = """
import os, time
while data := os.read(0, 8192):
    os.write(1, data)
    time.sleep(0.04)
"""


@contextlib.contextmanager
def timed(what):
    """For `make faults` to print. Nothing is asserted of it."""
    start = time.monotonic()
    yield
    print(f"\n{what}: {time.monotonic() - start:.1f} s")


def over_ssh(clone, remote, script):
    """Let `origin` be reached through a script in ssh's place. $2 is git's command."""
    program = Clone(clone.path.parent).hook("ssh", script)
    clone.git("config", "core.sshCommand", program)
    clone.git("config", "ssh.variant", "simple")
    clone.git("remote", "set-url", "origin", f"stand-in:{remote.path}")


@pytest.mark.parametrize("scheme", ["http", "git"])
def test_a_server_that_never_answers(team, scheme):
    clone = team.clone("bob")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"{scheme}://127.0.0.1:{server.getsockname()[1]}/project.git"
        clone.git("remote", "set-url", "origin", url)
        assert "no answer for 0.5 s" in clone.run("nxs", "init", "--timeout=0.5").stderr
        with timed(f"sync --timeout 0.5 over {scheme}"):
            assert clone.refusal("nxs", "sync", "--timeout=0.5")["kind"] == "sync"
        with server.accept()[0] as connection:
            connection.settimeout(60)
            while connection.recv(4096):  # Ends only if nobody is left at the other end.
                pass


def test_a_stalled_sync_holds_up_no_other_remote_and_leaves_no_child(team, repo, tmp_path):
    share(repo, sync=True)
    repo.git("remote", "add", "healthy", team.remote.path)
    repo.ws.sync("healthy")
    repo.remember("k")
    life = tmp_path / "life"
    over_ssh(repo, team.remote, f"'{sys.executable}' -c '{DEAF}' '{life}' & wait")
    with subprocess.Popen(["nxs", "sync", "--timeout=0"], cwd=repo.path) as stalled:
        try:
            while not (tmp_path / "life.taken").exists() and stalled.poll() is None:
                time.sleep(0.02)
            with timed("a push to another remote beside it"):
                repo.git("push", "-q", "healthy", "main:topic")
        finally:
            stalled.terminate()
    assert (stalled.returncode, team.remote.tip) == (-signal.SIGTERM, repo.tip)
    with FileLock(life, timeout=30):
        pass


def test_a_push_that_the_server_never_finishes(team, repo):
    team.remote.hook("hooks/pre-receive", "sleep 200")
    with pytest.raises(NxsError, match="no answer"):
        repo.ws.sync(timeout=2)


def test_a_slow_transfer_goes_on(team, repo):
    bob = team.member("bob")
    bob.remember("large", os.urandom(350_000).hex())
    bob.ws.sync()
    over_ssh(repo, team.remote, f"sh -c \"$2\" | '{sys.executable}' -c '{TRICKLE}'")
    with timed("a trickle under --timeout 2"):
        assert repo.ws.sync(push=False, timeout=2).received == 1


def test_a_terminal_shows_progress_and_waits_for_a_password(team, repo):
    ask = "stty -echo; printf Password: >/dev/tty; read -r word; stty echo"
    over_ssh(repo, team.remote, f'{{ {ask}; }} </dev/tty; test "$word" = open && exec sh -c "$2"')
    ours, theirs = pty.openpty()
    login = "import os, sys; os.login_tty(0); os.execvp('nxs', sys.argv[1:])"
    command = [sys.executable, "-c", login, "nxs", "sync", "--pull", "--timeout=2"]
    with subprocess.Popen(command, cwd=repo.path, stdin=theirs) as sync:
        os.close(theirs)
        shown = b""
        while b"Password:" not in shown:
            shown += os.read(ours, 4096)
        time.sleep(2.5)
        os.write(ours, b"open\nopen\n")  # It also asks for the default branch.
    os.close(ours)
    assert (sync.returncode, b"fetch from origin" in shown) == (0, True)


@contextlib.contextmanager
def suspended(clone, sql=""):
    clone.ws.close()
    with subprocess.Popen([sys.executable, "-c", HOLDER, sql], cwd=clone.path) as holder:
        try:
            assert os.WIFSTOPPED(os.waitpid(holder.pid, os.WUNTRACED)[1])
            yield holder
        finally:
            holder.kill()


def test_a_suspended_holder_stops_neither_a_read_nor_a_commit(team, repo):
    share(repo).remember("k")
    bob = team.member("bob")
    bob.remember("b")
    bob.ws.sync()
    repo.git("fetch", "-q")
    with suspended(repo) as holder:
        with timed("recall"):
            read = repo.run("nxm", "recall", "k")
        assert (read.stdout, f"process {holder.pid}" in read.stderr) == ("text of k\n", True)
        with timed("git commit"):
            committed = repo.run("git", "commit", "--allow-empty", "-m", "x")
        assert f"skipped its pre-commit step: process {holder.pid}" in committed.stderr
        command = ["nxm", "remember", "text", "--key", "w", "--introduction", "line"]
        with subprocess.Popen(command, cwd=repo.path, stderr=subprocess.PIPE) as writer:
            said = writer.stderr.readline().decode()
            holder.kill()
        assert f"waiting for process {holder.pid}" in said
    assert set(repo.bodies()) == {"k", "b", "w"}


def test_a_finished_write_does_not_wait_for_the_next_writer(team, repo, monkeypatch):
    repo.remember("first", "The same five words stand here")
    bob = team.member("bob")
    bob.remember("b")
    bob.ws.sync()
    compare = remarks.on_adding

    def overtaken(*arguments):
        repo.git("fetch", "-q", "origin", "+refs/nxs/*:refs/nxs-remotes/origin/*")
        with suspended(repo):
            return list(compare(*arguments))

    monkeypatch.setattr(remarks, "on_adding", overtaken)
    repo.warnings.clear()
    repo.remember("second", "The same five words stand here")
    assert ["nearly repeats" in warning for warning in repo.warnings] == [True]
    assert "b" in repo.bodies(), "the next read joins"


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_reads_share_one_patience_and_get_past_a_locked_cache(repo, monkeypatch, mode):
    repo.remember("k")
    with suspended(repo, f"PRAGMA locking_mode = {mode}; BEGIN IMMEDIATE; DELETE FROM facts"):
        with timed(f"search past SQLite's {mode} lock"):
            assert len(repo.json("nxm", "search", "text")) == 1
        pauses, sleep = [], time.sleep
        monkeypatch.setattr(time, "sleep", lambda s: (pauses.append(s), sleep(s)))
        ws = Workspace.open(repo.path, patience=0.25)
        for _ in range(3):
            assert len(ws.memory.history("k")) == len(ws.memory.search("text")) == 1
        assert 0 < sum(pauses) <= 0.25
    repo.remember("later")
    assert len(ws.memory.list()) == 2
    ws.log.facts.mark_joined("a commit")
    assert repo.ws.log.facts.is_joined("a commit"), "it has gone back to the shared file"
