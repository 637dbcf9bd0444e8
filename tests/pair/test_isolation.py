"""The checks judge the report's commit, whatever the sidekick has done to its tree since."""

import os
import shlex
import sys
import venv
from pathlib import Path

import pytest

from gitstore.pair.outcome import json_of
from gitstore.pair.record import creation, reviews, scratch
from tests.pair.desk import refused
from tests.repos import Clone

CHECK = "python -Bc 'import app; assert app.good'"
# As setuptools maps a package that has no folder of its own to add to the path.
FINDER = """import sys, importlib.util
MAPPING = {"app": %r}
class Finder:
    def find_spec(name, *_):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name])
sys.meta_path.append(Finder)
"""


def install(folder, tree, *, finder=False):
    """An environment with an editable install of `tree`. Returns the folder of its programs."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "__editable___app_finder.py").write_text(FINDER % str(tree / "src/app.py"))
    line = "import __editable___app_finder" if finder else tree / "src"
    (site / "__editable__.app.pth").write_text(f"{line}\n")
    return folder / "bin"


def report(desk, verify=CHECK, *, good=False, **files):
    unit = desk.running(commit="yes", Verify=verify)
    desk.project.commit(
        "work", **{"src/app.py": f"good = {good}\n", ".gitignore": ".venv"}, **files
    )
    desk.finish(unit)


def go_on(desk):
    """The next unit has made the code good, and has not committed that."""
    desk.project.write("src/app.py", "good = 'now'\n")


def set_up(desk, command):
    creation.init(desk.store, "demo", desk.project.path, desk.mux, setup=command)


def review(desk):
    return reviews.review(desk.store, "1", pytest.fail).printed


def states(fields):
    return [line.partition(":")[0].partition(" (")[0] for line in fields["verify"]]


@pytest.mark.parametrize("way", ["active .venv", "outer .pth", "outer finder", "PYTHONPATH"])
def test_a_bug_that_is_mended_only_in_the_sidekicks_tree_fails(
    desk, project, tmp_path, monkeypatch, way
):
    if way == "active .venv":
        programs = [install(project / ".venv", project.path), Path(sys.executable).parent]
    elif way == "PYTHONPATH":
        programs = [Path(sys.executable).parent]
        monkeypatch.setenv("PYTHONPATH", str(project / "src"))
    else:
        programs = [install(tmp_path / "env", project.path, finder=way == "outer finder")]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, programs)), prepend=os.pathsep)
    report(desk)
    go_on(desk)
    project.run("sh", "-c", CHECK)
    fields = review(desk)
    assert fields["checks"] == "FAILED, 1 of 1"
    error = "No module named 'app'" if way == "active .venv" else "AssertionError"
    assert error in desk.store.text(fields["output"])


def test_the_set_up_makes_the_scratch_ready_and_its_variables_last(desk, project, monkeypatch):
    monkeypatch.setenv("PATH", str(install(project / ".venv", project.path)), prepend=os.pathsep)
    python = shlex.quote(sys.executable)
    set_up(desk, f'{python} -m venv --without-pip .venv && export PYTHONPATH="$PWD/src"; cd /')
    report(desk, good=True)
    project.write("src/app.py", "good = False\n")
    fields = review(desk)
    assert (fields["checks"], fields["setup"][:7]) == ("passed, 1 of 1", "exit 0:")
    set_up(desk, None)
    made = project.run("nxs", "pair", "scratch", desk.store.path, "try").stdout.strip()
    assert Path(made, ".venv/bin/python").exists()


def test_a_set_up_that_fails_lets_nothing_pass(desk):
    with refused(1, "not a whole command"):
        set_up(desk, "echo 'a")
    set_up(desk, "sh -c 'echo no network; exit 3' | cat")
    report(desk, "true")
    fields = review(desk)
    assert (fields["checks"], fields["setup"][:7]) == ("FAILED, 1 of 1", "exit 3:")
    assert fields["verify"] == ["not run, the set-up failed: true"]
    with refused(7, "the set-up failed.*no network"):
        scratch.prepare(desk.store, "try")
    set_up(desk, "")
    assert review(desk)["checks"] == "passed, 1 of 1"


def test_a_check_that_reaches_into_a_tree_that_differs_is_unverified(
    desk, project, tmp_path, standin
):
    install(project / ".venv", project.path)
    (standin / "bin/python").symlink_to(sys.executable)
    (standin / "bin/linked").symlink_to(project / "tool")
    (tmp_path / "place").write_text(str(project / "src/app.py"))
    ways = [
        f'"$NXS_PAIR_ROOT"/.venv/bin/{CHECK}',
        "linked",
        f"python -c \"open(open('{tmp_path}/place').read())\"",
        "git status",
    ]
    project.write("tool", "#!/bin/sh\n")
    (project / "tool").chmod(0o755)
    report(desk, "\n".join(ways), good=True)
    assert review(desk)["checks"] == "passed, 4 of 4"
    go_on(desk)
    outcome = reviews.review(desk.store, "1", pytest.fail)
    assert (outcome.printed["checks"], outcome.code) == ("unverified, 3 of 4", 7)
    assert states(outcome.printed) == ["unverified"] * 3 + ["exit 0"]
    assert json_of(outcome.fields)["data"]["checks"]["passed"] == 1
    with refused(7, "its checks say `unverified.*init --setup"):
        desk.judge("1", "accept")


@pytest.mark.parametrize(
    ("way", "words"),
    [
        ("script", "check.sh uses $NXS_PAIR_ROOT"),
        ("link", "shared is a link into"),
        ("set-up", "in the set-up, it uses"),
        ("untraced", "Python has an editable install"),
        ("changed meanwhile", "it uses $NXS_PAIR_ROOT"),
    ],
)
def test_other_ways_into_the_sidekicks_tree(desk, project, tmp_path, monkeypatch, way, words):
    if way == "script":
        report(desk, "sh check.sh", **{"check.sh": 'cat "$NXS_PAIR_ROOT/src/app.py"'})
    elif way == "link":
        (project / "shared").symlink_to(project / "src")
        report(desk, "true")
    elif way == "set-up":
        set_up(desk, 'cat "$NXS_PAIR_ROOT/src/app.py" > src/app.py')
        report(desk, "true")
    elif way == "untraced":
        monkeypatch.setenv("PATH", str(install(tmp_path / "env", project.path)), prepend=":")
        report(desk, f"PYTHONPATH=tests {CHECK}")
    else:
        report(desk, 'echo > "$NXS_PAIR_ROOT/src/app.py"')
    if way != "changed meanwhile":
        go_on(desk)
    fields = review(desk)
    assert fields["checks"] == "unverified, 1 of 1" and words in fields["verify"][0]


def test_the_masters_own_tree_is_kept_out_too(bare_desk, project, tmp_path, monkeypatch):
    desk = bare_desk
    made = creation.init(desk.store, "demo", project.path, desk.mux, own_tree=True)
    desk.project = Clone(made.printed["work tree"])
    desk.spawn()
    monkeypatch.setenv("PATH", str(install(tmp_path / "env", project.path)), prepend=":")
    project.commit("elsewhere", **{"src/app.py": "good = True\n"})
    report(desk)
    assert review(desk)["checks"] == "FAILED, 1 of 1"


def test_an_installations_own_sitecustomize_still_runs(desk, project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install(tmp_path / "env", project.path)), prepend=":")
    custom = {"src/sitecustomize.py": "import sys; sys.theirs = True"}
    report(desk, "python -Bc 'import sys; sys.theirs'", **custom)
    assert review(desk)["checks"] == "passed, 1 of 1"
