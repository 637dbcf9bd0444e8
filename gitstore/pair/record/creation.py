"""Creates a store, and registers the master with it."""

import os
from pathlib import Path

from gitstore.git.run import run_git
from gitstore.pair import sandbox
from gitstore.pair.mux.base import Mux
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules import names, tsv
from gitstore.pair.rules.document import one_line
from gitstore.pair.state import Seat, State

from . import neighbours, running, texts, worktree
from .store import FOLDERS, PairStore, state_home

DECISION_COLUMNS = ("ts", "phase", "decision", "why", "evidence", "result")


def prepare(store: PairStore, slug: str) -> None:
    """Make the folder a store for `slug`, unless it is in use for something else."""
    names.check_pair_slug(slug)
    if one_line(str(store.path)) != str(store.path):
        raise Refusal(
            Exit.USAGE,
            "the store's path holds a control character, and has to fit into one-line prompts",
            remedy="choose another with --store",
        )
    # A store that has lost its pair.json is still known by its lock.
    entries = set(os.listdir(store.path)) if store.path.exists() else set()
    if entries and not entries & {"pair.json", ".pair.lock"}:
        raise Refusal(
            Exit.USAGE,
            f"{store.path} holds other files",
            remedy="choose a new or empty folder with --store",
        )
    store.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with store.lock:
        if not (store.path / "pair.json").exists():
            store.save(State(slug=slug, store=str(store.path)))
        if (found := store.state.slug) != slug:
            raise Refusal(
                Exit.USAGE,
                f"{store.path} belongs to the pair '{found}'",
                remedy="choose another --store",
            )
    for folder in FOLDERS:
        (store.path / folder).mkdir(exist_ok=True)
    neighbours.register(store)


def check_outside(store: PairStore, root: Path) -> None:
    if store.path.is_relative_to(root):
        raise Refusal(
            Exit.USAGE,
            f"{store.path} is inside the work tree, where every message would count as a change",
            remedy="choose a folder outside it with --store",
        )


def check_sandbox(folder: Path, root: Path | None, mux: Mux | None) -> None:
    """Whether a master in Codex's sandbox can keep a store in `folder` and reach the panes."""
    home = state_home().resolve()
    needed = home if folder.is_relative_to(home) else folder
    wanted = [home, *(worktree.git_folders(root) if root else [])]
    sandbox.check_master([needed], wanted, socket=mux is not None)


def init(
    store: PairStore,
    slug: str,
    cwd: Path,
    mux: Mux | None,
    pane: str | None = None,
    *,
    own_tree: bool = False,
    setup: str | None = None,
) -> Outcome:
    """Safe to run again: every document stays, and the master is registered anew.

    The set-up command stays too, unless `setup` gives another or is empty.
    """
    names.check_pair_slug(slug)
    if setup and (complaint := running.syntax_error(setup)):
        raise Refusal(
            Exit.USAGE, f"--setup is not a whole command ({complaint})", remedy="check its quotes"
        )
    root = worktree.find_root(cwd)
    check_outside(store, root)
    check_sandbox(store.path, root, mux)
    master = Seat(f"{slug}-master", mux.current(pane or mux.own_pane()) if mux else "")
    prepare(store, slug)
    with store.edit() as state:
        root = _work_tree(store, root, own_tree)
        state.store, state.cwd, state.git_root = str(store.path), str(cwd), str(root)
        state.closed = False
        state.setup = state.setup if setup is None else setup.strip()
        state.sidekick.name = f"{slug}-sidekick"
        if mux is None:
            state.master.name = master.name
            store.warn("not inside tmux, Herdr or Rex; run init again in one before `spawn`")
        else:
            if state.mux == mux.name and state.master.pane_id not in ("", master.pane_id):
                mux.release(state.master)
            master.occupant = mux.claim(master)
            if state.mux != mux.name:
                state.sidekick.pane_id = state.sidekick.occupant = ""
            state.mux, state.master = mux.name, master
        for path, text in blank_documents().items():
            if not (store.path / path).exists():
                store.write(path, text)
        store.record("master", "init")
    neighbours.warn_of_others(store)
    fields: Fields = {"store": state.store, "master": master.name, "mux": state.mux}
    fields |= {"pane": master.pane_id, "work tree": state.git_root}
    return Outcome(fields | {"setup": state.setup})


def blank_documents() -> dict[str, str]:
    pages = ("standing-orders", "gates", "followups", "session-handoff")
    documents = {f"{name}.md": texts.template(name) for name in pages}
    return documents | {"decisions.tsv": tsv.row(DECISION_COLUMNS) + "\n"}


def _work_tree(store: PairStore, here: Path, own_tree: bool) -> Path:
    """The tree that the pair works on, when `init` runs in `here`."""
    state = store.state
    known = Path(state.git_root) if os.path.isdir(state.git_root) else None
    if known and state.own_tree and worktree.git_folders(known)[0] == worktree.git_folders(here)[0]:
        return known
    if known not in (None, here):
        raise Refusal(
            Exit.USAGE,
            f"the pair '{state.slug}' works on {known}",
            remedy="choose another slug or --store",
        )
    if own_tree and state.sidekick.pane_id:
        raise Refusal(
            Exit.STATE, f"the sidekick was started in {known}", remedy="run `nxs pair close` first"
        )
    state.own_tree = own_tree or state.own_tree
    return _add_tree(store, here) if state.own_tree else here


def _add_tree(store: PairStore, here: Path) -> Path:
    """On the branch `pair-SLUG`, which starts at HEAD unless it exists."""
    branch = f"pair-{store.state.slug}"
    path = (state_home() / "trees" / neighbours.short_id(store)).resolve()
    head, git = worktree.head(here), worktree.git_folders(here)[0]
    sandbox.check_master([path.parent, git], [store.path], socket=False)
    if not (path / ".git").is_file() or worktree.git_folders(path)[0] != git:
        if not path.exists():  # Git still lists a work tree that was deleted by hand.
            run_git(here, "worktree", "remove", str(path), check=False)
        exists = worktree.commit(here, f"refs/heads/{branch}")
        start = [str(path), branch] if exists else ["-b", branch, str(path), head]
        run_git(here, "worktree", "add", "--quiet", *start)
    store.warn(f"the sidekick works in {path}, on {branch}; only what is committed is there")
    return path
