"""Runs as `sitecustomize` in each Python that a check starts, of whatever version.

An editable install leads to the tree in which it was made. This turns such paths to the scratch
tree, and notes what the program opens in another work tree all the same. It is never imported by
nxs, and uses nothing that Python has not loaded at its start.
"""

from __future__ import annotations

import os
import sys

_EVENTS = {"open", "import", "os.chdir", "os.listdir", "os.scandir", "cpython.run_file"}


class _Tracer:
    def __init__(self, scratch: str, trees: list[str], log: str) -> None:
        self.scratch = scratch
        self.trees = trees
        self.log = log
        self.noted: set[tuple[str, str]] = set()

    def tree_of(self, path: str) -> str:
        """A repository's `.git` is shared by all its work trees, and is part of none."""
        for tree in self.trees:
            if (path + os.sep).startswith(tree + os.sep):
                return "" if path[len(tree) + 1 :].split(os.sep)[0] == ".git" else tree
        return ""

    def note(self, what: str, path: str) -> None:
        tree = self.tree_of(path)
        if tree and (what, tree) not in self.noted:
            self.noted.add((what, tree))
            with open(self.log, "ab") as log:
                log.write(os.fsencode(f"{what} {path}\0"))

    def turned(self, path: str) -> str:
        real = os.path.realpath(path)
        tree = self.tree_of(real)
        # An environment that lies in the tree has its own library there, and needs it.
        if not tree or (real + os.sep).startswith(os.path.realpath(sys.prefix) + os.sep):
            return path
        self.note("turned", real)
        return self.scratch + real[len(tree) :]

    def audit(self, event: str, args: tuple[object, ...]) -> None:
        if event in _EVENTS:
            for arg in args[:2]:
                if isinstance(arg, (str, bytes, os.PathLike)):
                    self.note("opened", os.path.normpath(os.fsdecode(arg)))

    def start(self) -> None:
        sys.path[:] = [self.turned(entry) for entry in sys.path]
        for name, module in list(sys.modules.items()):
            # Where setuptools cannot add one folder to the path, it maps each package to its own.
            mapping = getattr(module, "MAPPING", {}) if name.startswith("__editable__") else {}
            mapping.update({package: self.turned(place) for package, place in mapping.items()})
        self.note("opened", os.path.realpath(sys.prefix))
        self.note("opened", os.path.realpath(os.curdir))
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(self.audit)


def _main() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    with open(os.path.join(here, "trees"), "rb") as file:
        scratch, *trees = os.fsdecode(file.read()).split("\0")
    _Tracer(scratch, trees, os.environ.get("NXS_PAIR_TRACE") or os.devnull).start()
    # The installation may have a sitecustomize of its own, which this one hides.
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    _main()
