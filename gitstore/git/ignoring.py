"""Which files git ignores."""

import os
from collections.abc import Iterable, Iterator

from .repository import Repository
from .run import Finished, run_git

_ASK = ("check-ignore", "-z", "--stdin")


def ignored(repo: Repository, paths: Iterable[str]) -> set[str]:
    """Of absolute paths, in any repository. One that is reached by an ignored link counts too."""
    names = {path: {os.path.realpath(path), *_links(path)} for path in paths}
    asked = {name for each in names.values() for name in each}
    inside = {name for name in asked if name.startswith(os.path.join(repo.root, ""))}
    done = repo.git(*_ASK, stdin=_listed(inside), check=False) if inside else None
    found = _named(done) if done else set()
    by_folder: dict[str, set[str]] = {}
    # Git stops at a path in a submodule, which only that can judge.
    for name in asked if done and done.code > 1 else asked - inside:
        by_folder.setdefault(os.path.dirname(name), set()).add(name)
    for folder, held in by_folder.items():
        if os.path.isdir(folder):
            found |= _named(run_git(folder, *_ASK, stdin=_listed(held), check=False))
    return {path for path, each in names.items() if each & found}


def _links(path: str) -> Iterator[str]:
    while path != (folder := os.path.dirname(path)):
        if os.path.islink(path):
            yield os.path.join(os.path.realpath(folder), os.path.basename(path))
        path = folder


def _listed(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _named(done: Finished) -> set[str]:
    return {*map(os.fsdecode, done.out.split(b"\0"))}
