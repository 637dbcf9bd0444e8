"""One clone that several users work in, under `core.sharedRepository`."""

import contextlib
import os
import stat
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.repos import Clone, portable_copy

GROUP, ANN, BEN = 61000, 61001, 61002


def closed_to_the_group(git_dir):
    def is_closed(path):
        mode = stat.S_IMODE(path.stat().st_mode)
        return bool(mode >> 3 & 0o70 & ~mode)

    theirs = ("sample", "description", "exclude", "EDITMSG")  # Git itself does not share these.
    return [p for p in git_dir.rglob("*") if is_closed(p) and not p.name.endswith(theirs)]


@pytest.fixture
def shared(tmp_path):
    before = os.umask(0o077)
    clone = Clone(tmp_path)
    clone.git("init", "-q", "--shared=group")
    yield clone
    os.umask(before)


def test_all_that_nxs_makes_is_open_to_the_group(shared):
    shared.hook(".git/hooks/pre-commit", "true").chmod(0o770)
    shared.init().ws.hooks.install(sync=True)
    shared.git("commit", "-q", "--allow-empty", "-m", "x", "--no-verify")
    shared.write("NEXUS_MEMORY.md", "a hand edit")
    shared.remember("k")
    shared.run("nxs", "setup", "claude")
    shared.run("nxs-hook", "claude", "start", stdin='{"session_id": "one"}')
    assert closed_to_the_group(shared / ".git") == []


def test_doctor_opens_what_an_earlier_release_left_closed(shared):
    shared.init().remember("k")
    for path in [*shared.path.glob(".git/objects/??"), *shared.path.glob(".git/nxs/**/*")]:
        path.chmod(path.stat().st_mode & 0o7700)
    assert "shut out" in str(shared.ws.doctor().findings)
    shared.ws.doctor(repair=True)
    assert closed_to_the_group(shared / ".git") == []


def test_an_ordinary_repository_follows_the_umask(shared):
    shared.git("init", "-q", "own")
    own = Clone(shared / "own").init()
    assert [path for path in (own / ".git").rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
def test_two_users_take_turns():
    def run(user, *args):
        env = {"HOME": folder, "PATH": f"{folder}/bin:{os.environ['PATH']}"}
        env["PYTHONPATH"] = f"{folder}/lib:{sysconfig.get_path('platlib')}"
        who = {"user": user, "group": user, "extra_groups": [GROUP], "umask": 0o022}
        done = subprocess.run(args, cwd=work, env=env, capture_output=True, text=True, **who)
        assert (done.returncode, done.stderr) == (0, ""), args
        return done.stdout

    with tempfile.TemporaryDirectory() as folder:  # Pytest's own is closed to other users.
        work = Path(folder, "work")
        work.mkdir()
        for path in (folder, work):
            os.chown(path, ANN, GROUP)
            os.chmod(path, 0o2775)
        Path(folder, ".gitconfig").write_text(
            f"[user]\nname = a\nemail = a@example.com\n[safe]\ndirectory = {work}\n"
        )
        portable_copy(Path(folder, "lib"))
        for python in (sys.executable, "/usr/bin/python3"):  # The first may be in root's home.
            with contextlib.suppress(OSError, AssertionError):
                run(ANN, python, "-c", "import gitstore.commands.main, tomllib")
                break
        else:
            pytest.skip("no Python here is open to other users")
        for name in ("nxs", "nxm"):
            start = f"from gitstore.commands.main import {name}; raise SystemExit({name}())"
            Clone(folder).write(f"bin/{name}", f"#!{python}\n{start}\n").chmod(0o755)
        run(ANN, "git", "init", "-q", "-b", "main", "--shared=group")
        run(ANN, "nxs", "init")
        run(ANN, "nxs", "hooks", "install")
        for turn, user in enumerate((ANN, BEN)):
            run(
                user,
                "nxm",
                "remember",
                f"text {turn}",
                "--key",
                f"k{turn}",
                "--introduction",
                "line",
            )
            for number in range(50):
                (work / f"{turn}-{number}").write_text(f"{turn}-{number}")
            run(user, "git", "add", ".")
            run(user, "git", "commit", "-q", "-m", "x")
            os.unlink(work / ".git/COMMIT_EDITMSG")  # Git's own, and closed to the next user.
        assert "warning" not in run(BEN, "nxs", "doctor", "--repair")
        assert run(ANN, "nxm", "recall", "k1") == "text 1\n"
        assert closed_to_the_group(work / ".git") == []
