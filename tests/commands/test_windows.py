"""Windows Python under Wine, without git: on a store that this system's nxs has written."""

import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.repos import OUTER_ENV, portable_copy

PYTHON = OUTER_ENV.get("NXS_TEST_WINE")
pytestmark = pytest.mark.skipif(not PYTHON, reason="set NXS_TEST_WINE to a Windows python.exe")
NXM = "import sys; from gitstore.commands.main import nxm; sys.exit(nxm())"


@pytest.fixture(scope="module")
def wine_env(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    return {
        "WINEPREFIX": OUTER_ENV.get("WINEPREFIX", str(folder / "prefix")),
        "WINEDEBUG": "-all",
        "WINEPATH": f"Z:{Path(PYTHON).parent}/Library/bin",
        "PYTHONPATH": f"Z:{portable_copy(folder / 'lib')}",
    }


@pytest.fixture
def python(repo, wine_env):
    def run(program, *args, **options):
        words = ("wine", PYTHON, "-c", textwrap.dedent(program), *args)
        return repo.run(*words, env=wine_env, **options)

    return run


def test_discovery_and_cached_reads(repo, python):
    text = "größe 🙂\nשלום"
    repo.remember("größe", text)
    repo.git("worktree", "add", "-q", "--detach", "../linked")
    repo.write("deep/er/file", "")
    commands = (["recall", "größe"], ["index"], ["prime"], ["memories", "--json"], ["doc"])
    for command in (*commands, ["export"], ["search", "grosse"]):
        expected = repo.run("nxm", *command).stdout
        assert python(NXM, *command).stdout == expected
    repo.git("pack-refs", "--all")
    for folder in ("deep/er", "../linked"):
        assert python(NXM, "-C", folder, "recall", "größe").stdout == f"{text}\n"
    assert "did you mean größe" in python(NXM, "recall", "grösse", code=1).stderr


def test_a_step_that_needs_git_says_so(python):
    said = python(NXM, "remember", "text", "--introduction", "line", code=1).stderr
    assert "git is not on PATH" in said


def test_a_lock_keeps_another_process_out_until_its_holder_dies(python):
    python("""
        import subprocess, sys
        from gitstore import NxsError
        from gitstore.base.locking import FileLock
        hold = "from gitstore.base.locking import *; FileLock('a/l').acquire(); print(); input()"
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        holder = subprocess.Popen([sys.executable, "-uc", hold], **pipes)
        holder.stdout.readline()
        try:
            FileLock("a/l").acquire(0.1)
            sys.exit("two hold the lock")
        except NxsError:
            holder.kill()
        with FileLock("a/l", 30):
            pass
    """)


def test_a_file_is_replaced_while_a_reader_has_it_open_and_removed_though_read_only(repo, python):
    python("""
        import os, threading
        from gitstore.base.files import read_bytes, remove, write_atomic
        write_atomic("new/file", b"old")
        threading.Timer(0.1, open("new/file").close).start()
        write_atomic("new/file", b"a\\nb", staging=".git/nxs")
        assert (read_bytes("new/file"), read_bytes("new")) == (b"a\\nb", None)
        os.chmod("new/file", 0o444)
        remove("new/file")
    """)
    assert os.listdir(repo / "new") == []


def test_a_reader_that_leaves_early_is_no_error_to_report(repo, python):
    repo.remember("k", "line\n" * 100_000)
    repo.ws.memory.recall("k")
    program = f"""
        import subprocess, sys
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([sys.executable, "-c", {NXM!r}, "recall", "k"], **pipes)
        process.stdout.close()
        print(process.stderr.read().decode(), end="")
    """
    assert python(program).stdout == ""


def test_a_console_shows_the_text_and_no_escape_of_its_own(repo, wine_env):
    repo.remember("k", "größe\x1b[31m")
    repo.ws.memory.recall("k")
    screen, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    command = ["wine", PYTHON, "-c", NXM, "recall", "k"]
    env = {**os.environ, **wine_env}
    subprocess.run(command, cwd=repo.path, env=env, check=True, timeout=240, **streams)
    shown = os.read(screen, 65536).decode()
    for descriptor in (screen, terminal):
        os.close(descriptor)
    assert "größe\\x1b[31m" in shown
