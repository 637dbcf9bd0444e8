import gc
import itertools
import os
import sysconfig
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import warm
from tests.depth import IN_DEPTH
from tests.githooks.hooked import share
from tests.repos import Clone, Team, copied, team_of_kind

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

KINDS = ["sha1", "sha256+reftable"]
if IN_DEPTH:
    KINDS += ["sha256", "reftable"]

# What a test inherits. NXS_TEST_* switch on the opt-in tests; NXS_BACKEND picks the objects.
INHERITED = ("PATH", "TMP", "SSL_", "PYTEST_", "NXS_TEST_", "NXS_BACKEND")
INHERITED += ("SYSTEMROOT", "COMSPEC", "TEMP")  # Windows

# These need POSIX signals, terminals or file locks.
POSIX_ONLY = ["scenarios/faults", "pair", "formats", "log/erase/test_kill.py"]
POSIX_ONLY += ["hosts/test_never_in_the_way.py", "scenarios/test_manual.py"]
POSIX_ONLY += ["scenarios/test_package.py", "scenarios/test_warm_start.py"]
collect_ignore = POSIX_ONLY if os.name == "nt" else []

# Git's housekeeping finds nothing to do in a test, and costs each commit and transfer a process.
GIT_CONFIG = """\
[user]
name = alice
email = alice@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
[receive]
autogc = false
"""
# As LC_CTYPE alone, it spares each git the loading of eleven more parts of the locale.
UTF8 = "C.UTF-8"


@pytest.fixture(scope="session")
def start_env():
    env = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
    return {**env, "LC_CTYPE": UTF8}


@pytest.fixture(scope="session", autouse=True)
def shared_by_a_worker(start_env):
    """The processes that run commands."""
    with warm.serving(start_env):
        # What has been collected lives to the end, and need not be searched for garbage again.
        gc.freeze()
        gc.set_threshold(20_000)
        yield


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Apart from the tests' folders, all of which pytest lists to name the next."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Every test has its own HOME, git config and environment."""
    home = Path(tempfile.mkdtemp(dir=homes))
    for name in list(os.environ):
        if not name.startswith(INHERITED):
            monkeypatch.delenv(name)
    (home / ".gitconfig").write_text(GIT_CONFIG)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    monkeypatch.setenv("VIRTUALENV_NO_PERIODIC_UPDATE", "1")  # Else pre-commit downloads wheels.
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("LC_CTYPE", UTF8)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def team(tmp_path):
    """A bare remote with one commit, to clone from."""
    return Team(tmp_path)


@pytest.fixture(params=KINDS)
def any_team(request, tmp_path):
    """The same in each repository format, and so on each backend."""
    return team_of_kind(tmp_path, request.param)


@pytest.fixture
def repo(team):
    """A clone in which `nxs init` has run."""
    return team.member("alice")


@pytest.fixture
def assistants(home, monkeypatch):
    """Stand-ins shadow every assistant on PATH. Each leaves NAME.started behind and fails."""
    folder = home / "assistants"
    folder.mkdir()
    for name in ("claude", "codex", "gemini"):
        (folder / name).write_text('#!/bin/sh\n: > "$0.started"\nexit 1\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder


@pytest.fixture
def new_project(tmp_path):
    """Makes repositories without a remote, in which `nxs init` has run."""

    def make():
        paths = (tmp_path / f"the project {number}" for number in itertools.count(1))
        clone = Clone(next(path for path in paths if not path.exists()))
        clone.path.mkdir()
        clone.git("init", "-q", "--template=")
        return clone.init()

    return make


@pytest.fixture
@copied
def project(new_project):
    return new_project()


@pytest.fixture
@copied
def hooked(repo):
    return share(repo, sync=True)
