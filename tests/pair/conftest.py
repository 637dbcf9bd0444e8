import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from gitstore.pair.rules.agents import AGENTS
from tests.pair.desk import Desk
from tests.pair.terminal import Terminal
from tests.repos import Clone, copied

STANDINS = Path(__file__).parent / "standins"
TOOLS = ("git", "git-upload-pack", "git-receive-pack", "tmux", "ps", "sh", "cat", "sleep", "mkdir")


@pytest.fixture(autouse=True)
def standin(home, monkeypatch):
    """The stand-ins' folder. PATH holds them and a few tools, so no real agent can be found."""
    folder = home / "standin"
    programs = folder / "bin"
    programs.mkdir(parents=True)
    for tool in TOOLS:
        if found := shutil.which(tool):
            (programs / tool).symlink_to(found)
    (programs / "nxs").symlink_to(Path(sysconfig.get_path("scripts")) / "nxs")
    scripts = dict.fromkeys([*AGENTS, "opencode"], "agent.py")
    scripts |= dict.fromkeys(("herdr", "rex"), "multiplexer.py")
    for name, script in scripts.items():
        command = shlex.join([sys.executable, "-ISB", str(STANDINS / script), name])
        (programs / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("OUTER_PATH", os.environ["PATH"])
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("STANDIN", str(folder))
    monkeypatch.setenv("NXS_PAIR_MASTER_MODE", "auto")
    return folder


@pytest.fixture
@copied
def oddly_named(tmp_path):
    """A repository whose path is full of shell and tmux syntax."""
    clone = Clone(tmp_path / "my $(touch pwned) #(touch pwned) 'project';")
    clone.path.mkdir()
    clone.git("init", "-q")
    clone.commit("first", **{"src/app.py": "one\n"})
    return clone


@pytest.fixture
def project(oddly_named, tmp_path):
    yield oddly_named
    assert not [*tmp_path.rglob("pwned"), *Path.home().rglob("pwned")]


@pytest.fixture
def bare_desk(project, tmp_path):
    """An initialised store, with no sidekick yet."""
    return Desk(project, tmp_path / "the store")


@pytest.fixture
def desk(bare_desk):
    """A pair whose sidekick is ready."""
    bare_desk.spawn()
    return bare_desk


@pytest.fixture
def terminal(project, standin, tmp_path, monkeypatch):
    with Terminal(project, standin, tmp_path, monkeypatch) as terminal:
        yield terminal
