"""`Workspace.hooks`: the hooks, the merge driver and the git settings that go with them."""

import contextlib
import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.remotes import default_remote, remote_names
from gitstore.git.repository import Repository
from gitstore.log.refs import NOTES, TRACKING
from gitstore.log.sync.remote import refspecs
from gitstore.memory.document import FIRST_KEYS, NAME

from . import state
from .fastpath import forget_note
from .sites import RUNNER, Chained, script, sites_of

_DRIVER = f"sh {RUNNER} merge-driver %O %A %B"
_ATTRIBUTES = (f"/{NAME} merge=nxs\n".encode(), f"/{FIRST_KEYS} merge=union\n".encode())


@dataclass(frozen=True)
class HookState:
    """`path` is the file that decides. `advice` is what is left to add by hand, if anything."""

    name: str
    active: bool
    path: str
    advice: str


@dataclass(frozen=True)
class HooksStatus:
    """`refspec`: a plain fetch from the default remote brings the log.

    All of it describes git. `caveats` say what goes past git in this clone.
    """

    installed: bool
    check: bool
    sync: bool
    merge_driver: bool
    refspec: bool
    hooks: list[HookState]
    caveats: list[str] = field(default_factory=list)

    @property
    def shortfall(self) -> str | None:
        """Why an install has missed its purpose, if it has."""
        active = {hook.name for hook in self.hooks if hook.active}
        if not active:
            return "git will run none of the hooks of nxs"
        if self.sync and "pre-push" not in active:
            return "git will not run nxs for a push, so no push carries the memory"
        return None


class Hooks:
    """All of it lives in this clone's git dir, except a line in hooks that the project tracks."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._runner = Path(state.runner(repo))
        self._attributes = Path(repo.common_dir, "info", "attributes")

    def install(self, *, check: bool = False, sync: bool = False) -> HooksStatus:
        """`check`: pre-commit blocks on drift instead of mending it. `sync`: a push syncs too."""
        for site in sites_of(self._repo).values():
            site.install()
        _write_runner(self._repo, str(self._runner))
        remove(state.guard(self._repo))
        self._config("nxs.check", str(check).lower())
        self._config("nxs.sync", str(sync).lower())
        self._config("merge.nxs.driver", _DRIVER)
        self._add("notes.rewriteRef", NOTES)
        if remote := default_remote(self._repo):
            self._drop_refspecs(remote, keep=refspecs(remote))
            for refspec in refspecs(remote):
                self._add(f"remote.{remote}.fetch", refspec)
        attributes = read_bytes(self._attributes) or b""
        if lacking := b"".join(line for line in _ATTRIBUTES if line not in attributes):
            write_atomic(self._attributes, lacking + attributes, shared=True)
        return self.status()

    def uninstall(self) -> HooksStatus:
        """Put back what `install` found. The store stays."""
        for name, site in sites_of(self._repo).items():
            site.uninstall()
            # Git may have been pointed elsewhere since our script went in here.
            Chained(Path(self._repo.common_dir, "hooks", name)).uninstall()
        for key in ("nxs.program", "nxs.check", "nxs.sync", "merge.nxs.driver"):
            if any(self._local(key)):
                self._config("--unset-all", key)
        if NOTES in self._local("notes.rewriteRef"):
            self._config("--fixed-value", "--unset-all", "notes.rewriteRef", NOTES)
        for remote in remote_names(self._repo):
            self._drop_refspecs(remote, keep=[])
        attributes = rest = read_bytes(self._attributes) or b""
        for line in _ATTRIBUTES:
            rest = rest.replace(line, b"")
        if rest and rest != attributes:
            write_atomic(self._attributes, rest, shared=True)
        elif attributes and not rest:
            remove(self._attributes)
        remove(self._runner)
        remove(state.guard(self._repo))
        forget_note(self._repo)
        with contextlib.suppress(OSError):
            self._runner.parent.rmdir()
        return self.status()

    def status(self) -> HooksStatus:
        installed = self._runner.is_file()
        sync = self._repo.setting("nxs.sync") == "true"
        hooks, wanted = [], state.wanted(self._repo)
        for name, site in sites_of(self._repo).items():
            active = name in wanted and site.is_active()
            advice = site.advice if name in wanted and not active else ""
            hooks.append(HookState(name, active, str(site.path), advice))
        remote = default_remote(self._repo)
        attribute = self._repo.git("check-attr", "merge", "--", NAME).text.endswith(": nxs")
        return HooksStatus(
            installed=installed,
            check=self._repo.setting("nxs.check") == "true",
            sync=sync,
            merge_driver=installed and attribute and bool(self._repo.setting("merge.nxs.driver")),
            refspec=bool(
                remote and {*refspecs(remote)} <= {*self._local(f"remote.{remote}.fetch")}
            ),
            hooks=hooks,
            caveats=state.caveats(self._repo),
        )

    def _drop_refspecs(self, remote: str, keep: list[str]) -> None:
        """Also those that `git remote rename` has left pointing at the old name."""
        key = f"remote.{remote}.fetch"
        for refspec in set(self._local(key)):
            if f":{TRACKING}" in refspec and refspec not in keep:
                self._config("--fixed-value", "--unset-all", key, refspec)

    def _add(self, key: str, value: str) -> None:
        if value not in self._local(key):
            self._config("--add", key, value)

    def _local(self, key: str) -> list[str]:
        return self._repo.git("config", "--local", "--get-all", key, check=False).text.split("\n")

    def _config(self, *args: str) -> None:
        self._repo.git("config", "--local", *args)


def install_guard(repo: Repository) -> bool:
    """The least with which a push is checked, and only in the git dir. Says whether it is."""
    site, is_installed = sites_of(repo)["pre-push"], os.path.isfile(state.runner(repo))
    if isinstance(site, Chained):
        site.install()
    elif not is_installed:
        return False
    _write_runner(repo, state.runner(repo) if is_installed else state.guard(repo))
    return site.is_active()


def _write_runner(repo: Repository, path: str) -> None:
    if read_bytes(path) != script("run"):
        write_atomic(path, script("run"), mode=0o755, shared=True)
    record_program(repo)


def record_program(repo: Repository) -> None:
    """Git's hooks and the agents' look there where their PATH lacks it."""
    repo.git("config", "--local", "nxs.program", _program())


def _program() -> str:
    """The `nxs` of this installation, for clients whose PATH lacks it."""
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts"))
    found = shutil.which("nxs", path=os.pathsep.join(folders)) or shutil.which("nxs") or "nxs"
    return Path(found).as_posix()
