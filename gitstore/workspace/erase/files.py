"""Clearing erased texts from the files that nxs writes beside the log. The caller has the lock."""

import glob
import os

from gitstore import config
from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.base.textfile import decode
from gitstore.base.userdirs import cache_folder
from gitstore.git.plumbing import empty_reflog
from gitstore.git.repository import Repository
from gitstore.git.worktree import ANY_LINE_ENDS, work_trees
from gitstore.githooks.arming import guard_erased
from gitstore.log import Log
from gitstore.log.erase.copies import texts_of
from gitstore.log.folders import disposable, kept, overwritten
from gitstore.log.ops import Op
from gitstore.memory.document import NAME
from gitstore.memory.document.file import Document
from gitstore.memory.editing import forget_digests
from gitstore.memory.review.branch import RECORDS
from gitstore.memory.review.document import ReviewedDocument
from gitstore.workspace.changes import api as changes
from gitstore.workspace.publish import BRANCH as PROPOSAL

from .remains import Remains, holds
from .texts import Texts


def clear(log: Log, lost: list[Op], asked: bool) -> list[str]:
    """Unless this command has `asked` for the erasure and reports on it, say what is left."""
    guard_erased(log, lost)
    repo, texts = log.repo, Texts(log, lost)
    if not texts:
        return []
    trees = work_trees(repo)
    for tree in trees:
        try:
            _regenerate(log, tree, texts, asked)
        except (NxsError, OSError) as error:
            log.warn(f"{NAME} in {tree.root} was not regenerated: {as_refusal(error).msg}")
    changes.keep(log, trees)
    for ref in repo.refs("refs/remotes/"):
        if ref.endswith(f"/{PROPOSAL}"):  # Proposals that a later one has replaced.
            empty_reflog(repo, ref)
    remove(disposable(repo, f"{NAME}.tmp"))
    for path in _files(cache_folder(repo.common_dir)):  # The page, and the personal index.
        remove(path)
    for path in _files(overwritten(repo)):
        if texts.are_in(data := read_bytes(path) or b""):
            write_atomic(path, texts.struck_from(data), shared=True)
    for path in _files(kept(repo, "edits")):
        if not path.endswith(".base"):
            _clear_draft(log, texts, path)
            forget_digests(path, (text for op in lost for text in texts_of(op).values()))
    if not asked:
        with log.afterwards("other places were not searched for the text", "see `nxs guide erase`"):
            return Remains.of_this_clone(log, texts).lines()
    return []


def _clear_draft(log: Log, texts: Texts, path: str) -> None:
    """What else was typed in it is kept."""
    if texts.are_in(typed := _as_saved(path)):
        copy = overwritten(log.repo, os.path.basename(path))
        write_atomic(copy, texts.struck_from(typed.encode(errors="replace")), shared=True)
        remove(path)
        remove(f"{path}.base")
        log.warn(f"the draft {path} held an erased text; the rest of it is now in {copy}")


def clear_personal(log: Log) -> None:
    """Any clone's cache or page may hold a personal text. And only nxs writes to such a store,
    so that git can collect the old objects at once."""
    for path in _files(os.path.dirname(cache_folder(log.repo.common_dir))):
        remove(path)
    with log.locked():
        log.close()
        log.repo.git("gc", "-q", "--prune=now")


def _regenerate(log: Log, tree: Repository, texts: Texts, asked: bool) -> None:
    """A copy that is only what is committed changes where the project lets a write change it."""
    document = ReviewedDocument(log)
    reviewed = document.is_reviewed()
    names = [NAME, RECORDS] if reviewed else [NAME]

    def committed(name: str) -> bytes:
        return tree.offline("cat-file", "blob", f"HEAD:{name}", check=False).out

    on_disk = [n for n in names if holds(texts, n, read_bytes(os.path.join(tree.root, n)))]
    staged = [
        n for n in names if holds(texts, n, tree.staged(n)) and tree.staged(n) != committed(n)
    ]
    if not on_disk and not staged:
        return
    busy = _is_git_at_work(tree)
    if reviewed:
        is_proposal = any(not holds(texts, name, committed(name)) for name in on_disk)
        if is_proposal and tree.root == log.repo.root:
            document.write()
    elif on_disk:
        follows = asked or config.load(tree, log.warn).document_follows_writes
        edits = ("diff", "--name-only", "HEAD", "--", NAME)
        if (follows and not busy) or tree.offline(*edits, check=False).out:
            plain = Document(log)
            plain.path = os.path.join(tree.root, NAME)
            plain.write()
    if busy:
        return
    for name in staged:
        if os.path.isfile(os.path.join(tree.root, name)):
            tree.git(*ANY_LINE_ENDS, "update-index", "--", name)


def _is_git_at_work(tree: Repository) -> bool:
    """A change to a tracked file would then stop a merge or a rebase."""
    locked = os.path.exists(os.path.join(tree.git_dir, "index.lock"))
    return locked or tree.is_rebasing()


def _files(folder: str) -> list[str]:
    pattern = os.path.join(glob.escape(folder), "**")
    return [*filter(os.path.isfile, glob.glob(pattern, recursive=True, include_hidden=True))]


def _as_saved(path: str) -> str:
    """An editor may have saved a draft as UTF-16."""
    data = read_bytes(path) or b""
    try:
        return decode(data, path)
    except NxsError:
        return data.decode(errors="replace")
