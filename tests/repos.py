"""Real git repositories, and the real programs run in them."""

import inspect
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import pytest
import tomli_w

from tests import templates, warm

DOC = "NEXUS_MEMORY.md"
PROJECT = Path(__file__).parent.parent
# As the test run was started: the opt-in switches, and the settings that pip and npm need.
OUTER_ENV = dict(os.environ)
_members_used = set()


class Clone:
    def __init__(self, path):
        self.path = Path(path)
        self.warnings = []
        self._workspace = None

    def __truediv__(self, name):
        return self.path / name

    def run(self, *args, code=0, stdin=None, env=None, cwd=None):
        """Run a program here, and check its exit code unless `code` is None.

        Our own programs run warm, as tests/warm explains. To start one anew, give its full path.
        """
        done = warm.run(
            [str(arg) for arg in args],
            cwd=cwd or self.path,
            input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
            env={**os.environ, **(env or {})},
            timeout=240,
        )
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        assert "Traceback" not in done.stderr, done.stderr
        assert "bug in nxs" not in done.stdout + done.stderr, done.stdout + done.stderr
        assert code is None or done.returncode == code, (args, done.stdout, done.stderr)
        return done

    def answer(self, typed, *args, env=None, shown=False):
        """Run a program on a terminal on which `typed` waits. With `shown`, stdout is that too."""
        keyboard, terminal = pytest.importorskip("pty").openpty()
        os.write(keyboard, typed.encode())
        try:
            return subprocess.run(
                args,
                cwd=self.path,
                stdin=terminal,
                stdout=terminal if shown else subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **(env or {})},
                text=True,
                timeout=60,
            )
        finally:
            os.close(keyboard)
            os.close(terminal)

    def json(self, program, *args, **options):
        return json.loads(self.run(program, "--json", *args, **options).stdout)

    def refusal(self, *args, code=1, **options):
        """The `error` object of a command that must fail."""
        return self.json(*args, code=code, **options)["error"]

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.removesuffix("\n")

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def commit(self, message="change", **files):
        for name, text in files.items():
            self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    @property
    def ws(self):
        """The library on this clone. Its warnings gather in `warnings`."""
        from gitstore import Workspace

        if self._workspace is None:
            self._workspace = Workspace.open(self.path, warn=self.warnings.append)
        return self._workspace

    def close(self):
        if self._workspace is not None:
            self._workspace.close()
            self._workspace = None

    def init(self, **options):
        self.ws.init(**options)
        return self

    def remember(self, key, body=None, **registers):
        registers.setdefault("introduction", f"about {key}")
        return self.ws.memory.remember(body or f"text of {key}", key=key, **registers)

    def bodies(self):
        return {memory.key: memory.body for memory in self.ws.memory.list()}

    @property
    def doc(self):
        return (self.path / DOC).read_bytes().decode()

    @property
    def tip(self):
        return self.git("rev-parse", "refs/nxs/log")

    def forge(self, files, ref="refs/nxs/log"):
        """Commit to the log with plain git, as a faulty or newer peer would. None deletes."""
        env = {"GIT_INDEX_FILE": str(self.path / ".git" / "forge-index")}
        self.git("read-tree", ref, env=env)
        for path, data in files.items():
            if data is None:
                self.git("rm", "-rqf", "--cached", path, env=env)
            else:
                oid = self.git("hash-object", "-w", "--stdin", stdin=data)
                self.git("update-index", "--add", "--cacheinfo", f"100644,{oid},{path}", env=env)
        commit = self.git("commit-tree", "-p", ref, "-m", "forged", self.git("write-tree", env=env))
        self.git("update-ref", ref, commit)

    def hook(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def fsck(self):
        done = self.run("git", "fsck", "--strict", "--no-dangling")
        assert "error" not in done.stdout + done.stderr, done


class Team:
    """A bare remote with one commit, and the clone `founder` that has pushed it."""

    def __init__(self, root, *init_flags):
        self.root = Path(root)
        self.remote = Clone(self.root / "remote.git")
        self._recipe = (init_flags, templates.surroundings())
        if templates.has(self._recipe):
            templates.restore(self._recipe, self.root)
        else:
            self.remote.path.mkdir(parents=True)
            # Git's sample hooks would be half of the files to copy. The members have them.
            self.remote.git("init", "-q", "--bare", "--template=", *init_flags)
            founder = Clone(self.root / "founder")
            founder.path.mkdir()
            founder.git("init", "-q", "--template=", *init_flags)
            founder.commit("first", README="a project\n")
            founder.git("push", "-q", self.remote.path, "main")
            templates.keep(self._recipe, self.root, "remote.git", "founder")
        self._new_remote = templates.image_of(self.remote.path)

    def clone(self, name, *flags):
        """A plain `git clone`, whose user is `name`."""
        source = self.remote.path.as_uri()
        Clone(self.root).git("clone", "-q", "-c", f"user.name={name}", *flags, source, name)
        return Clone(self.root / name)

    def member(self, name, *flags):
        """A clone in which `nxs init` has run."""
        recipe = (self._recipe, name, templates.surroundings())
        # Two copies of one member would have the same first commit in their logs.
        use = (recipe, os.environ.get("HOME"))
        is_untouched = templates.image_of(self.remote.path) == self._new_remote
        if flags or use in _members_used or not is_untouched:
            return self.clone(name, *flags).init()
        _members_used.add(use)
        clone = Clone(self.root / name)
        if templates.has(recipe):
            templates.restore(recipe, self.root)
        else:
            # Whether the template is made or used, the test gets a clone that nothing has open.
            maker = self.clone(name).init()
            maker.close()
            clone.warnings += maker.warnings
            if not maker.warnings:
                templates.keep(recipe, self.root, name)
        return clone


def copied(build):
    """For a fixture that only makes clones in `tmp_path`, and returns one or a tuple of them.

    It runs once for each state that it finds there. Each test gets a copy of what it has left, the
    first one too, since a copied clone writes under a new replica id.
    """
    if not templates.IS_ON:
        return build

    def fixture(**given):
        root = given["tmp_path"] if "tmp_path" in wanted else given.pop("tmp_path")
        held = {value.path: value for value in given.values() if isinstance(value, Clone)}
        for clone in held.values():
            clone.close()
        param = given["request"].param if "request" in given else None
        around = templates.surroundings()
        recipe = (build, param, around, templates.image_of(root))
        if not templates.has(recipe):
            result = build(**given)
            clones = result if isinstance(result, tuple) else [result]
            for clone in (*clones, *held.values()):
                clone.close()
            assert templates.surroundings() == around
            made = [(clone.path.relative_to(root), [*clone.warnings]) for clone in clones]
            templates.keep(recipe, root, made=(made, isinstance(result, tuple)))
        for path in root.iterdir():
            shutil.rmtree(path, onerror=_unprotect)
        made, is_tuple = templates.restore(recipe, root)
        clones = [held.get(root / name) or Clone(root / name) for name, _ in made]
        for clone, (_, warnings) in zip(clones, made, strict=True):
            clone.warnings[:] = warnings
        return tuple(clones) if is_tuple else clones[0]

    wanted = [*inspect.signature(build).parameters]
    names = dict.fromkeys([*wanted, "tmp_path"])
    fixture.__name__, fixture.__doc__ = build.__name__, build.__doc__
    fixture.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    )
    return fixture


def _unprotect(delete, path, _):
    """Windows deletes nothing read-only, such as a git object."""
    os.chmod(path, 0o700)
    delete(path)


def team_of_kind(root, kind):
    """`kind` is sha1, sha256, reftable or sha256+reftable. An old git makes the last a sha256."""
    if "reftable" in kind:
        # The `home` fixture takes both settings out again.
        if folder := OUTER_ENV.get("NXS_TEST_NEW_GIT"):
            os.environ["PATH"] = os.pathsep.join([folder, os.environ["PATH"]])
        if "ref-format" in Clone(root).run("git", "init", "-h", code=None).stdout:
            os.environ["GIT_DEFAULT_REF_FORMAT"] = "reftable"
        elif kind == "reftable":
            pytest.skip("reftable needs git 2.45 or later")
    return Team(root, "--object-format=sha256") if "sha256" in kind else Team(root)


def at_once(jobs):
    """Run the callables in parallel, and return their results."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def sync_all(*clones):
    """Enough syncs for every clone to hold everything."""
    for clone in (*clones, *clones[:-1]):
        clone.ws.sync()


def installer_env():
    """This machine's package settings, with the test's own HOME."""
    wanted = ("PIP_", "NPM_", "npm_", "NODE_", "REQUESTS_", "XDG_CONFIG_DIRS")
    return {
        name: value
        for name, value in OUTER_ENV.items()
        if name.startswith(wanted) or name.lower().endswith("_proxy")
    }


def portable_copy(folder):
    """The programs and what they cannot start without, for another Python's PYTHONPATH."""
    for name in ("gitstore", "commands", "hooks"):
        shutil.copytree(PROJECT / name, folder / "gitstore" / name.removeprefix("gitstore"))
    for package in (click, tomli_w):
        shutil.copytree(Path(package.__file__).parent, folder / package.__name__)
    return folder


def project_repository(path):
    """The project's source as it is on disk, committed to a repository of its own."""
    for name in ("gitstore", "commands", "hooks", "docs"):
        shutil.copytree(PROJECT / name, path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, path)
    source = Clone(path)
    source.git("init", "-q")
    source.commit()
    return source
