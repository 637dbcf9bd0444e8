import subprocess
from pathlib import Path

import pytest

from gitstore.pair.outcome import json_of
from gitstore.pair.record import reviews, running, scratch
from gitstore.pair.record.archive import archive, restore
from gitstore.pair.record.store import PairStore
from tests.pair.desk import Desk, refused
from tests.pair.terminal import until

FACTS = """## Facts

- `cursor`: Cursors are opaque. They expire
  after a day.
- tabs: The project indents with tabs.
- Exports stop at 500 rows.
"""


def review(desk, unit="1", **options):
    return reviews.review(desk.store, unit, pytest.fail, **options).printed


def done(desk, more="", **values):
    unit = desk.running(commit="yes", **{"Verify": "cat src/app.py", **values})
    desk.step()
    desk.finish(unit, more=more)
    return unit


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def run(desk, *scripts, setup="", seconds=60):
    tree = Path(scratch.create(desk.store, "try").printed["scratch"])
    return running.run(setup, scripts, tree, desk.store.root, seconds).checks


def test_each_command_of_a_block_has_its_own_result_and_they_share_a_shell(bare_desk):
    block = ("cd src", "false && true", "for f in *; do\n  echo $f\ndone", "cat <<EOF\nit's\nEOF")
    results = run(bare_desk, (*block, "exit 3", "true"), ("cat src/app.py",))
    assert [result.code for result in results] == [0, 1, 0, 0, 3, None, 0]
    assert [results[n].output for n in (2, 3, 6)] == ["app.py", "it's", "one"]


def test_a_failure_is_not_hidden_by_what_follows_it_in_the_command(bare_desk):
    codes = {
        "sh -c 'exit 4' | cat": 4,
        "sh -c 'exit 5'; echo $?": 5,
        "for word in false true; do $word; done": 1,
        "! false": 0,
        "sh -c 'exit 2' || test $? = 2": 0,
        'test -z "$(false)"': 0,
    }
    assert {result.command: result.code for result in run(bare_desk, tuple(codes))} == codes


def test_the_time_limit_ends_a_command_and_all_that_it_started(bare_desk, tmp_path):
    scripts = (f"sleep 600 & echo $! > {tmp_path}/pid; wait",), ("true",)
    results = run(bare_desk, *scripts, seconds=0.5)
    assert [result.why for result in results] == ["timed out", "not run, the time was up"]
    until(lambda: not is_running((tmp_path / "pid").read_text().strip()))


def test_a_review_that_is_killed_takes_its_commands_along(desk, tmp_path):
    done(desk, Verify=f"sleep 600 & echo $! > {tmp_path}/pid; wait")
    with subprocess.Popen(["nxs", "pair", "review", desk.store.path, "1"]) as master:
        pid = until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text().strip())
        master.terminate()
    until(lambda: not is_running(pid))


def test_the_checks_run_at_the_reports_head_and_fill_the_draft(desk, project):
    noisy = "printf '\\033[31m%s\\n' '~~~' '## Facts' '- x: {{y}}'; exit 4"
    unit = desk.running(commit="yes", Verify=f"cat src/app.py\n{noisy}")
    head = project.commit("work", **{"src/app.py": "two\nthree\n", "stray": b"\0"})
    desk.finish(unit)
    project.commit("afterwards", **{"src/app.py": "four\n"})
    outcome = reviews.review(desk.store, "1", pytest.fail)
    fields = outcome.printed
    assert (fields["head"], fields["outside scope"]) == (head, ["stray"])
    assert (fields["checks"], outcome.code) == ("FAILED, 1 of 2", 7)
    assert "exit 0: cat src/app.py\ntwo\nthree" in desk.store.text(fields["output"])
    assert "not at the report's head" in fields["remarks"][0]
    data = json_of(outcome.fields)["data"]
    assert data["diff"] == {"files": 2, "added": 2, "removed": 1}
    assert [result["exit"] for result in data["verify"]] == [0, 4]
    draft = desk.store.document("reviews", unit)
    for words in ("exit 0: cat src/app.py", "outside scope: stray", "2 file(s), +2 -1"):
        assert words in draft.section("results")
    assert (draft.word("head"), len(draft.placeholders), draft.items("facts")) == (head, 1, [])
    assert project.git("status", "--short") == ""


def test_reviewing_again_keeps_what_the_master_wrote_until_there_is_a_new_report(desk):
    unit = desk.running(Verify="cat src/app.py")
    desk.finish(unit, "partial")
    with refused(5, "has not been checked yet"):
        desk.judge("1", "accept")
    path = Path(review(desk)["review"])
    path.write_text(path.read_text().replace("See Results.", "I read it all."))
    tree = Path(review(desk)["scratch"])
    assert "I read it all." in path.read_text() and path.read_text().count("## Results") == 1
    with refused(1, "no verdict on a brief"):
        desk.judge("1", "agreed")
    desk.judge("1", "revise")
    assert not tree.exists()
    desk.send(unit)
    desk.step()
    desk.finish(unit)
    with refused(5, "has not been checked yet"):
        desk.judge("1", "accept")
    assert "verdict" not in review(desk) and "I read it all." not in path.read_text()


def test_others_commits_are_not_in_the_size_of_the_diff(desk, project):
    project.git("switch", "-qc", "upstream")
    project.commit("theirs", theirs="1\n2\n3\n")
    project.git("switch", "-q", "main")
    unit = desk.running(Verify="none")
    desk.step()
    project.git("merge", "-q", "upstream")
    desk.finish(unit)
    fields = review(desk)
    assert (fields["diff"], fields["checks"]) == ("1 file(s), +1 -1", "no command was run")


def test_a_restored_briefs_commands_run_only_once_someone_agrees(desk, project, tmp_path):
    project.init().commit()
    ran = tmp_path / "ran"
    unit = done(desk, FACTS, Verify=f"echo \x1b[8m > {ran}")
    desk.store.write(f"reviews/{unit}.md", f"verdict: accept\n{FACTS}")
    with desk.store.edit() as state:
        state.restored = [f"reviews/{unit}.md"]  # So that its facts are a stranger's.
    archive(desk.store)
    restore(PairStore(tmp_path / "copy", pytest.fail), "demo", project.path)
    copy = Desk(project, tmp_path / "copy").store
    command = ["nxs", "pair", "review", str(copy.path), "1"]
    asked = project.run(*command, code=3, stdin="y\n")
    assert f"[8m > {ran}" in asked.stderr and "\x1b" not in asked.stderr and not ran.exists()
    printed = project.answer("y\n", *command)
    assert "touched: src/app.py" in printed.stdout and ran.exists()
    assert "checks: passed" in project.run(*command, "--yes").stdout
    archive(copy)
    assert project.bodies() == {}
