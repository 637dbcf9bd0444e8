"""Keeps a check inside its scratch tree, and finds out where it got out all the same.

The other work trees are the sidekick's, and the master's where the pair has one of its own.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitstore.git.run import run_git
from gitstore.pair import processes

from . import worktree

ROOT, TRACE = "NXS_PAIR_ROOT", "NXS_PAIR_TRACE"
# With these, git in the scratch would work on the shared tree.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# What keeps Python from loading the tracer. Both git and `re` read this pattern.
_UNTRACED = r"PYTHONPATH|python[0-9.]* +-[A-Za-z]*[IE]|env +-i"


class Reach(NamedTuple):
    tree: Path
    how: str


class Isolation:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self.scratch = scratch
        others = {root, *worktree.all_trees(root)}
        # The innermost first, since one tree may lie in another.
        self.trees = sorted(
            (tree for tree in others if not scratch.is_relative_to(tree)), reverse=True
        )

    @cached_property
    def environment(self) -> dict[str, str]:
        """The master's, with each path into another work tree turned to the scratch tree."""
        variables = {
            name: os.pathsep.join(map(self._turned, value.split(os.pathsep)))
            for name, value in processes.outside_any_pane().items()
            if name not in _GIT_PLACES
        }
        return variables | {ROOT: str(self.root)}

    def traced(self, folder: Path) -> Mapping[str, str]:
        """The same, in which each Python loads the tracer from `folder`."""
        folder.mkdir()
        shutil.copyfile(Path(__file__).with_name("tracer.py"), folder / "sitecustomize.py")
        (folder / "trees").write_bytes(b"\0".join(map(os.fsencode, (self.scratch, *self.trees))))
        paths = filter(None, (str(folder), self.environment.get("PYTHONPATH")))
        return self.environment | {"PYTHONPATH": os.pathsep.join(paths)}

    def of_command(self, command: str, trace: bytes) -> Iterator[Reach]:
        """By what it names, and by what its Pythons have noted in `trace`."""
        if ROOT in command:
            yield Reach(self.root, f"it uses ${ROOT}")
        for tree in self.trees:
            if re.search(_naming(tree), command):
                yield Reach(tree, f"it names {tree}")
        search = self.environment.get("PATH", "")
        for word in re.findall(r"[^\s'\"`;|&<>()=:]+", command):
            place = shutil.which(word, path=search) if "/" not in word else None
            place = place or os.path.expanduser(os.path.expandvars(word))
            if found := self._tree_of(self.scratch / place):
                yield Reach(found, f"{word} leads into {found}")
        yield from self._noted(trace, "opened", "Python opened {}")

    def of_scratch(self, commands: str, probe: bytes) -> Iterator[Reach]:
        """The ways out that any check may take. `probe` is the trace of the Python on PATH."""
        if file := self._file_with(ROOT):
            yield Reach(self.root, f"{file} uses ${ROOT}")
        for tree in self.trees:
            # A path as short as /app more likely means a place in some container.
            if len(tree.parts) > 2 and (file := self._file_with(_naming(tree))):
                yield Reach(tree, f"{file} names {tree}")
        exposed = list(self._noted(probe, "turned", "Python has an editable install of {}"))
        if exposed and (re.search(_UNTRACED, commands) or self._file_with(_UNTRACED)):
            yield from exposed
        for link in _links(self.scratch):
            if found := self._tree_of(link):
                yield Reach(found, f"{link.relative_to(self.scratch)} is a link into {found}")

    def _noted(self, trace: bytes, wanted: str, words: str) -> Iterator[Reach]:
        for entry in os.fsdecode(trace).split("\0"):
            what, _, path = entry.partition(" ")
            if what == wanted and (tree := self._tree_of(Path(path), resolve=False)):
                yield Reach(tree, words.format(path))

    def _file_with(self, pattern: str) -> str:
        """A committed file that matches, other than a page of documentation."""
        search = ("grep", "-lIzE", "-e", pattern, "--", ":!*.md", ":!*.rst")
        return os.fsdecode(run_git(self.scratch, *search, check=False).out.partition(b"\0")[0])

    def _tree_of(self, path: Path, *, resolve: bool = True) -> Path | None:
        real = Path(os.path.realpath(path)) if resolve else path
        tree = next((tree for tree in self.trees if real.is_relative_to(tree)), None)
        return None if tree is None or real.is_relative_to(tree / ".git") else tree

    def _turned(self, entry: str) -> str:
        if not os.path.isabs(entry) or (tree := self._tree_of(Path(entry))) is None:
            return entry
        return str(self.scratch / Path(os.path.realpath(entry)).relative_to(tree))


def _naming(tree: Path) -> str:
    """A pattern for the tree's path, and not for a longer name that starts or ends like it."""
    literal = re.sub(r"[][(){}.*+?^$|\\]", r"\\\g<0>", str(tree))
    return f"(^|[^A-Za-z0-9_.-]){literal}($|[^A-Za-z0-9_.-])"


def _links(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            if os.path.islink(path := os.path.join(parent, name)):
                yield Path(path)
