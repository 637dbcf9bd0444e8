"""A real file system that fills up or turns read-only: a small tmpfs, in a private namespace."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests import warm
from tests.repos import OUTER_ENV, PROJECT, Team

STEP_KB = 4 if "NXS_TEST_KILLS" in OUTER_ENV else 28


def remember(repo, key):
    return repo.json("nxm", "remember", key, "--key", key, "--introduction", key, code=None)


def keys(repo):
    return {memory["key"] for memory in repo.json("nxm", "memories")}


def full_disk(mount, repo):
    """Every amount of free space, so that the disk fills at each step of a write in turn."""
    saved, tally = {"first"}, Counter()
    for free_kb in range(0, 200, STEP_KB):
        (mount / "filler").write_bytes(
            bytes(max(0, shutil.disk_usage(mount).free - free_kb * 1024))
        )
        answer = remember(repo, f"k{free_kb}")
        outcome = answer["error"]["kind"] if "error" in answer else "saved"
        tally[outcome] += 1
        saved |= {f"k{free_kb}"} if outcome == "saved" else set()
        assert keys(repo) == saved
        (mount / "filler").unlink()
        repo.fsck()
        assert remember(repo, "first")["key"] == "first"
        repo.run("nxm", "doc", "--check")
    assert set(tally) == {"io", "saved"}
    repo.run("nxs", "doctor")
    print(f"full disk: {dict(tally)}")


def read_only(mount, repo):
    def remount(mode):
        repo.run("mount", "--options-mode=ignore", "-o", f"remount,{mode}", mount)

    for spoil in ("true", "rm -r .git/nxs"):
        repo.run("sh", "-c", spoil)
        remount("ro")
        assert keys(repo) == {"first"}
        assert "**first**" in repo.run("nxs", "prime").stdout
        assert (
            len(repo.json("nxm", "history", "first"))
            == len(repo.json("nxm", "search", "first"))
            == 1
        )
        assert "Read-only" in remember(repo, "second")["error"]["msg"]
        remount("rw")
    assert remember(repo, "second")["key"] == "second"


@pytest.mark.parametrize("scenario", [full_disk, read_only])
def test_on_a_failing_file_system(tmp_path, scenario):
    probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs Linux with user namespaces, to mount a small file system")
    inside = [sys.executable, "-m", __name__, scenario.__name__, tmp_path]
    assert subprocess.run(["unshare", "-rm", *inside], cwd=PROJECT).returncode == 0


def main(scenario, mount):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", mount], check=True)
    os.chdir(mount)
    with warm.serving(os.environ):
        repo = Team(mount).clone("alice")
        repo.run("nxs", "init")
        remember(repo, "first")
        globals()[scenario](Path(mount), repo)


if __name__ == "__main__":
    main(*sys.argv[1:])
