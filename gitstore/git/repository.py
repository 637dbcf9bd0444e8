"""Finding the git repository and reading its refs, without a subprocess where possible.

Every command starts here, and neither pygit2 nor a git process fits in a read's time.
"""

from __future__ import annotations

import os
import re
from functools import cached_property

from gitstore.base.errors import REPAIR, NxsError
from gitstore.base.files import StrPath, read_bytes
from gitstore.base.permissions import is_mine

from .run import Finished, run_git

_RELOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES")
UNSHARED = ("umask", "false", "no", "off", "0")
"""The values of `core.sharedRepository` that leave permissions to the umask."""


class Repository:
    """One work tree. Linked worktrees differ in `git_dir` and share `common_dir`."""

    def __init__(self, root: str, git_dir: str, common_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.reftable = os.path.isdir(os.path.join(common_dir, "reftable"))
        # Hooks get these relative to a working directory that our git calls may not share.
        self.env = {"GIT_DIR": git_dir, "GIT_WORK_TREE": root}
        if "GIT_COMMON_DIR" in os.environ:
            self.env["GIT_COMMON_DIR"] = common_dir

    @classmethod
    def discover(cls, start: StrPath) -> Repository:
        start = os.path.realpath(start)
        if not os.path.isdir(start):
            raise NxsError("no_workspace", f"{start} is not a folder", remedy="check the path")
        if not any(name in os.environ for name in _RELOCATING) and (found := walk_up(start)):
            return cls(*found)
        asked = run_git(
            start,
            *("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"),
            check=False,
        )
        if asked.code:
            raise NxsError(
                "no_workspace",
                f"{start} is not in a git work tree ({asked.reason})",
                remedy=_way_in(start),
            )
        return cls(*(os.path.realpath(os.path.join(start, p)) for p in asked.text.split("\n")))

    def git(
        self,
        *args: str,
        stdin: bytes = b"",
        env: dict[str, str] | None = None,
        check: bool = True,
    ) -> Finished:
        env = {**self.env, **(env or {})}
        return run_git(self.root, *args, stdin=stdin, env=env, check=check)

    def offline(self, *args: str, stdin: bytes = b"", check: bool = True) -> Finished:
        """Run git so that a partial clone cannot fetch a missing object behind our back."""
        return self.git(*args, stdin=stdin, env=OFFLINE, check=check)

    def staged(self, path: str) -> bytes | None:
        """A file's content in git's index, or None where it is not there or is unmerged."""
        done = self.offline("cat-file", "blob", f":0:{path}", check=False)
        return None if done.code else done.out

    def recheck(self, path: str) -> None:
        """Keep git from calling a file modified whose content is what it has staged.

        Git takes another size for a change without looking, and converting line ends changes it.
        """
        entry, _, name = self.offline("ls-files", "-s", "--", path).text.partition("\t")
        if name != path or not self.offline("ls-files", "-m", "--", path).out:
            return
        mode, oid, stage = entry.split()
        if stage == "0" and self.offline("hash-object", "--", path).text == oid:
            self.offline("update-index", "--cacheinfo", mode, oid, path)  # Forgets the size.

    def settings(self, name: str) -> list[str]:
        """Every value of a git config variable; the last one is in force."""
        return self.git("config", "-z", "--get-all", name, check=False).text.split("\0")[:-1]

    def setting(self, name: str) -> str | None:
        return next(reversed(self.settings(name)), None)

    def is_on(self, name: str, *, default: bool = False) -> bool:
        """A switch in git's config, in any of git's spellings. Any other value counts as unset."""
        found = self.git("config", "--type=bool", "--get", name, check=False).text
        return found == "true" if found else default

    @cached_property
    def hash_name(self) -> str:
        return "sha256" if "sha256" in _layout(self.common_dir, "objectformat") else "sha1"

    def is_shared(self) -> bool:
        value = self.setting("core.sharedRepository")
        return value is not None and value.lower() not in UNSHARED

    def is_rebasing(self) -> bool:
        folders = ("rebase-merge", "rebase-apply")
        return any(os.path.isdir(os.path.join(self.git_dir, folder)) for folder in folders)

    def is_partial(self) -> bool:
        """Whether this clone was made with a filter, and so may lack objects."""
        packs = os.path.join(self.common_dir, "objects", "pack")
        return os.path.isdir(packs) and any(n.endswith(".promisor") for n in os.listdir(packs))

    def cut_commits(self) -> set[str]:
        """Those whose parents a `git fetch --depth` has left out."""
        return set(os.fsdecode(read_bytes(os.path.join(self.common_dir, "shallow")) or b"").split())

    def loose_path(self, oid: str) -> str:
        return os.path.join(self.common_dir, "objects", oid[:2], oid[2:])

    def ref(self, name: str) -> str | None:
        """The object id that a ref or HEAD resolves to, or None where there is none."""
        if self.reftable:
            return self.offline("rev-parse", "-q", "--verify", name, check=False).text or None
        for _ in range(5):
            folder = self.common_dir if name.startswith("refs/") else self.git_dir
            loose = read_bytes(os.path.join(folder, name))
            if loose is None:
                return self._packed(name).get(name)
            text = os.fsdecode(loose).partition("\n")[0].strip()
            if not text.startswith("ref: "):
                if _is_oid(text):
                    return text
                break
            name = text.removeprefix("ref: ")
        raise NxsError("corrupt", f"the ref {name} is broken", remedy=REPAIR)

    def readable_ref(self, name: str) -> str | None:
        """As `ref`, but None for a broken one too."""
        try:
            return self.ref(name)
        except NxsError:
            return None

    def target_of(self, name: str) -> str:
        """The ref that a symbolic one stands for, or an empty text."""
        if self.reftable:
            return self.git("symbolic-ref", "-q", name, check=False).text
        folder = self.common_dir if name.startswith("refs/") else self.git_dir
        text = os.fsdecode(read_bytes(os.path.join(folder, name)) or b"").strip()
        return text.removeprefix("ref: ") if text.startswith("ref: ") else ""

    def refs(self, prefix: str) -> dict[str, str]:
        """The readable refs under `prefix`, which ends with a slash."""
        if self.reftable:
            listed = self.offline("for-each-ref", "--format=%(refname) %(objectname)", prefix)
            return dict(line.split(" ") for line in listed.text.split("\n") if line)
        loose = {}
        for folder, _, names in os.walk(os.path.join(self.common_dir, prefix)):
            for path in (os.path.join(folder, name) for name in names):
                text = os.fsdecode(read_bytes(path) or b"").strip()
                if _is_oid(text) and not path.endswith(".lock"):
                    loose[path[len(self.common_dir) + 1 :].replace(os.sep, "/")] = text
        # Loose first: `git pack-refs` writes the packed copy before it removes the loose one.
        return self._packed(prefix) | loose

    def _packed(self, prefix: str) -> dict[str, str]:
        data = read_bytes(os.path.join(self.common_dir, "packed-refs")) or b""
        needle = b" " + os.fsencode(prefix)
        found = {}
        at = data.find(needle)
        while at >= 0:
            end = data.find(b"\n", at)
            oid = data[data.rfind(b"\n", 0, at) + 1 : at].decode()
            found[os.fsdecode(data[at + 1 : end])] = oid
            at = data.find(needle, end)
        return found


OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def _way_in(folder: str) -> str:
    while not os.path.isdir(os.path.join(folder, ".jj")):
        if folder == (folder := os.path.dirname(folder)):
            return "change to one, or run `git init` and then `nxs init`"
    return "give jujutsu's main workspace one with `jj git colocation enable`, and work there"


def _is_oid(text: str) -> bool:
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def _layout(folder: str, name: str, file: str = "config") -> list[str]:
    """The values of a setting on which the repository's layout depends. Git follows no include."""
    config = os.fsdecode(read_bytes(os.path.join(folder, file)) or b"")
    if name not in config.lower():  # Compiling the pattern takes longer than the rest of this.
        return []
    setting = rf'(?im)^[ \t]*+(?:\[\w++\][ \t]*+)?{name}[ \t]*+=[ \t]*+"?([^"#;\n]*+)'
    return [value.rstrip() for value in re.findall(setting, config)]


def walk_up(folder: str) -> tuple[str, str, str] | None:
    """The ordinary cases: a `.git` folder, or a `.git` file of a worktree or submodule."""
    while not os.path.lexists(git_dir := os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    if link := read_bytes(git_dir):
        git_dir = os.path.join(folder, os.fsdecode(link).removeprefix("gitdir: ").rstrip("\r\n"))
    if not os.path.lexists(os.path.join(git_dir, "HEAD")):
        return None
    if not (is_mine(folder) and is_mine(git_dir)):
        return None  # Whether to trust another user's repository is for git's safe.directory.
    common = os.fsdecode(read_bytes(os.path.join(git_dir, "commondir")) or b".").rstrip("\r\n")
    git_dir, common = (os.path.realpath(os.path.join(git_dir, path)) for path in (".", common))
    # A submodule's `core.worktree` names this very folder. Any other is for git to find.
    named = _layout(git_dir, "worktree") + _layout(git_dir, "worktree", "config.worktree")
    if any(os.path.realpath(os.path.join(git_dir, path)) != folder for path in named):
        return None
    return folder, git_dir, common
