"""Throwaway work trees, in which the master runs a unit's checks again."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from gitstore.base import files
from gitstore.git.run import run_git
from gitstore.pair import clock, sandbox
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules.screen import last_words

from . import neighbours, running, worktree
from .store import PairStore, expanded, state_home

# In git's folder for the work tree: the proof that it is ours, and what it held at first.
_MARK = "nxs-scratch"


def scratch_root() -> Path:
    given = os.environ.get("PSTACK_SCRATCH_ROOT")
    return (expanded(given) if given else state_home() / "scratch").resolve()


def place(store: PairStore, name: str) -> Path:
    return scratch_root() / neighbours.short_id(store) / name


def prepare(store: PairStore, name: str, at: str | None = None) -> Outcome:
    """`create`, and then the pair's set-up command."""
    made = create(store, name, at)
    if not (command := store.state.setup):
        return made
    path = place(store, name)
    setup = running.run(command, [], path, store.root, clock.CHECK_IN).setup
    if setup and setup.code != 0:
        raise Refusal(
            Exit.LIMIT,
            f"the set-up failed in {path}, {setup} ({last_words(setup.output)})",
            remedy="the tree stays until --remove; `nxs pair init --setup` changes the command",
        )
    return made


def create(store: PairStore, name: str, at: str | None = None) -> Outcome:
    """At a commit, or else at HEAD with the uncommitted changes."""
    root, link = store.root, _link(store, name)
    sandbox.check_master([scratch_root(), *worktree.git_folders(root)], [store.path], socket=False)
    path = place(store, name)
    if path.is_relative_to(root):
        raise Refusal(
            Exit.USAGE, "PSTACK_SCRATCH_ROOT is inside the work tree", remedy="move it outside"
        )
    if (sha := worktree.head(root) if at is None else worktree.commit(root, at)) is None:
        raise Refusal(
            Exit.USAGE, f"'{at}' is not a commit", remedy="take it from the report's `head:` line"
        )
    if name in store.state.scratches:
        raise Refusal(Exit.STATE, f"scratch {name} exists", remedy="use it, or pass --remove first")
    for needed in (path, link):
        if os.path.lexists(needed):
            raise Refusal(Exit.STATE, f"{needed} is in the way", remedy="choose another id")
    tree = _snapshot(root) if at is None else sha
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without a checkout no hook runs, so nothing can fail between adding and marking.
    run_git(root, "worktree", "add", "--quiet", "--detach", "--no-checkout", str(path), sha)
    files.write_atomic(_git_path(path, _MARK), tree.encode())
    with store.edit() as state:
        state.scratches[name] = str(path)
    run_git(path, "read-tree", "-u", "--reset", tree)
    run_git(path, "reset", "--quiet")
    try:
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(path, target_is_directory=True)
    except OSError as error:  # Windows lets few users make links.
        store.warn(f"no link at {link} ({error.strerror}); use the path itself")
    return Outcome({"scratch": str(path), "head": sha})


def remove(store: PairStore, name: str) -> Outcome:
    """Remove only what `create` made. Whatever was changed in it is kept as a patch."""
    root, link = store.root, _link(store, name)
    if name not in (known := store.state.scratches):
        raise Refusal(
            Exit.USAGE,
            f"this pair made no scratch {name}",
            "not_found",
            remedy="see `nxs pair status`",
        )
    path = Path(known[name])
    fields: Fields = {"removed": str(path)}
    if os.path.lexists(path):
        if (first := _first_tree(path)) is None:
            raise Refusal(
                Exit.STATE,
                f"{path} is no longer the scratch that was made there",
                remedy="move it away first",
            )
        _check_no_repository(path)
        patch = run_git(path, "diff-tree", "-p", "--binary", first, _snapshot(path)).out
        if patch:
            kept = store.path / "sessions" / f"scratch-{name}-{os.urandom(3).hex()}.patch"
            files.write_atomic(kept, patch)
            fields["changes kept in"] = str(kept)
    # Git still lists a work tree that was deleted by hand. `prune` would also drop others'.
    done = run_git(root, "worktree", "remove", "--force", str(path), check=False)
    if done.code and os.path.lexists(path):
        raise Refusal(Exit.STATE, f"git cannot remove {path}: {done.reason}")
    if link.is_symlink() and link.resolve() == path:
        link.unlink()
    with store.edit() as state:
        state.scratches.pop(name, None)
    return Outcome(fields)


def _link(store: PairStore, name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise Refusal(
            Exit.USAGE, f"'{name}' cannot name a scratch", remedy="use letters, digits, . _ and -"
        )
    return store.path / "scratch" / name


def _git_path(tree: Path, name: str) -> Path:
    return tree / run_git(tree, "rev-parse", "--git-path", name).text


def _first_tree(path: Path) -> str | None:
    if path.is_symlink() or not (path / ".git").is_file():
        return None
    mark = (files.read_bytes(_git_path(path, _MARK)) or b"").decode()
    return mark or None


def _check_no_repository(path: Path) -> None:
    """A patch cannot keep a repository that someone has put inside."""
    for entry in worktree.dirty(path):
        if entry.endswith("/"):
            raise Refusal(
                Exit.STATE, f"{path / entry} is a repository of its own", remedy="move it out first"
            )


def _snapshot(tree: Path) -> str:
    """A git tree of all that is not ignored, made without touching the real index."""
    with tempfile.TemporaryDirectory(prefix="nxs-scratch-") as temporary:
        index = os.path.join(temporary, "index")
        if (real := _git_path(tree, "index")).exists():
            shutil.copy2(real, index)
        run_git(tree, "add", "--all", env={"GIT_INDEX_FILE": index})
        return run_git(tree, "write-tree", env={"GIT_INDEX_FILE": index}).text
