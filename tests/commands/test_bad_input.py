"""Input without end, and streams that are closed."""

import json
import os
import select
import subprocess
import sys
import time

import pytest

from gitstore import NxsError
from tests.repos import DOC

CAPPED = "ulimit -v 800000; "
REMEMBER = "nxm remember text --key k --introduction line"


def sh(repo, line, code=0, **options):
    return repo.run("sh", "-c", line, code=code, **options)


def huge(repo, name):
    os.truncate(repo.write(name, ""), 2 * 2**30)


def test_too_much_input_is_refused_within_little_memory(repo):
    huge(repo, "big")
    for line in (
        "nxm import --from big",
        "nxf import --from big",
        "nxm migrate apply --plan big",
        "yes | nxm import --from -",
    ):
        assert "more than the limit of 256 MiB" in sh(repo, CAPPED + line, code=1).stderr


def test_huge_files_in_the_project_are_not_read(repo):
    for name in ("CLAUDE.md", ".beads/issues.jsonl", DOC):
        huge(repo, name)
    assert "256 MiB" in sh(repo, CAPPED + "nxm migrate plan").stdout
    assert "256 MiB" in sh(repo, CAPPED + "nxs init").stderr
    assert (repo / DOC).stat().st_size == 2 * 2**30


def test_the_limit_can_be_raised_and_never_stops_the_stores_own_document(repo, monkeypatch):
    for number in range(3):
        repo.write(f"../notes/{number}.md", f"{number}" * 500_000)
    monkeypatch.setenv("NXS_MAX_INPUT_MIB", "1")
    with pytest.raises(NxsError, match="raise NXS_MAX_INPUT_MIB"):
        repo.ws.memory.import_from("../notes")
    repo.run("nxm", "import", "--from", "../notes", env={"NXS_MAX_INPUT_MIB": "2"})
    repo.remember("k")
    assert (repo.warnings, repo.ws.memory.document.check().status) == ([], "in_sync")
    judge = f"{sys.executable} -c 'import time; print(2**21 * \"x\", flush=True); time.sleep(60)'"
    with pytest.raises(NxsError, match="1 MiB"):
        repo.ws.memory.migration.plan(judge=judge)
    monkeypatch.setenv("NXS_MAX_INPUT_MIB", "1G")
    with pytest.raises(NxsError, match="whole number"):
        repo.ws.memory.import_from("../notes")


def test_a_closed_stream_is_the_null_device(repo):
    sh(repo, f"{REMEMBER} <&- >&- 2>&-")
    assert repo.bodies() == {"k": "text"}
    assert "is blank" in sh(repo, "nxm remember - --introduction line <&-", code=1).stderr
    assert "it is empty" in sh(repo, "nxm import --from - <&- 2>&-").stdout
    assert sh(repo, "nxs hooks run pre-push origin <&- && nxm --help >&-").stderr.startswith("nxs:")
    assert json.loads(sh(repo, "nxm recall no --json 2>&-", code=1).stdout)["error"]


def test_output_that_cannot_be_written_is_one_line_of_error(repo):
    repo.remember("k")
    for flag in ("", "--json", "--help"):
        said = sh(repo, f"nxm export {flag} 1< README", code=1).stderr
        assert (said.startswith("error: "), said.count("\n")) == (True, 1)


def test_a_warning_that_cannot_be_written_stops_no_write(repo):
    sh(repo, f"{REMEMBER} --refs abcd 2< README")
    assert repo.bodies() == {"k": "text"}


def test_a_pipe_that_does_not_block_is_read_to_its_end(repo):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.write(writing, b"first, ")
    command = ["nxm", "remember", "-", "--key", "k", "--introduction", "line"]
    with subprocess.Popen(command, cwd=repo.path, stdin=reading) as process:
        while select.select([reading], [], [], 0)[0] and process.poll() is None:
            time.sleep(0.01)
        os.write(writing, b"second")
        os.close(writing)
    os.close(reading)
    assert repo.bodies() == {"k": "first, second"}
