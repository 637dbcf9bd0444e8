"""What users install: a wheel, or a git URL, in an environment of its own."""

import os
import sys
import zipfile

import pytest

from tests.depth import rare
from tests.repos import PROJECT, Clone, copied, installer_env, project_repository

FOLDERS = {"gitstore": "gitstore"} | {n: f"gitstore/{n}" for n in ("commands", "hooks", "docs")}


@pytest.fixture
@copied
def source(tmp_path):
    """The project, with its wheel in dist/."""
    source = project_repository(tmp_path / "source")
    source.run(sys.executable, "-m", "build", "--wheel", "--no-isolation")
    return source


def wheel_of(source):
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_the_whole_tree_in_one_package(source):
    expected = {
        f"{installed}/{path.relative_to(source / folder).as_posix()}"
        for folder, installed in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file() and path.suffix != ".png"
    }
    with zipfile.ZipFile(wheel_of(source)) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("form", ["wheel", *rare("git URL")])
def test_an_install_outside_the_checkout_plays_the_demo_and_writes_the_page(source, tmp_path, form):
    here = Clone(tmp_path)
    package = wheel_of(source) if form == "wheel" else f"git+{source.path.as_uri()}"
    here.run(sys.executable, "-m", "venv", "--without-pip", "env")
    pip = (sys.executable, "-m", "pip", "--python", "env/bin/python")
    here.run(*pip, "install", "-q", "--no-compile", package, env=installer_env())
    # The first entry is the environment that runs the tests.
    env = {"PATH": os.pathsep.join([str(here / "env/bin"), *os.get_exec_path()[1:]])}
    demo = here.run("sh", PROJECT / "docs/demo.sh", env=env)
    assert "Both clones hold the same" in demo.stdout
    assert "the customer pays twice" in demo.stdout.partition("It opens src/pay")[2]
    assert demo.stderr == ""
    here.run("sh", PROJECT / "docs/sample.sh", "shop", env=env)
    Clone(here / "shop").run("nxs", "view", "--no-open", "--out", here / "page.html", env=env)
    assert "money is whole cents" in (here / "page.html").read_text()
    assert "# Concepts" in here.run("nxm", "guide", "concepts", env=env).stdout
    source.run("nxs", "hooks", "install", env=env)
    assert "[mcp]" in source.refusal("nxs", "mcp", "serve", env=env)["msg"]
