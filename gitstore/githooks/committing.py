"""The pre-commit and post-commit steps."""

import os

from gitstore.git.remotes import is_on_default_branch
from gitstore.git.repository import Repository
from gitstore.git.worktree import ANY_LINE_ENDS
from gitstore.log import Log
from gitstore.memory import CHANGE_FILES
from gitstore.memory.changes.carried import record_committed
from gitstore.memory.document import FIRST_KEYS, NAME
from gitstore.memory.review.branch import approval, settle_changes, trunk_of
from gitstore.memory.review.document import ReviewedDocument

from . import fastpath, riding


def pre_commit(log: Log, document: ReviewedDocument, check: bool) -> str | None:
    """Regenerate and stage the document, or only check it. Returns why the commit must stop."""
    repo = log.repo
    log.join_fetched()
    tip = log.tip()
    if tip is None or repo.is_rebasing():
        return None
    trunk, is_partial = trunk_of(repo), _is_partial()
    settle_changes(log, trunk)
    check = check or repo.setting("nxs.check") == "true"
    has_more_to_do = os.path.isdir(os.path.join(repo.root, CHANGE_FILES))
    if has_more_to_do and not is_partial:
        folds = trunk.changes and not (check or trunk.is_reviewed) and is_on_default_branch(repo)
        has_more_to_do = bool(folds) and riding.fold(log, trunk)
        riding.stage(log)

    def note_nothing_to_do(*, on_any_branch: bool) -> None:
        if not has_more_to_do:
            fastpath.note_nothing_to_do(log, log.tip() or tip, on_any_branch=on_any_branch)

    # Under review it changes only by a proposal.
    if trunk.is_reviewed or not _concerns_document(repo, document):
        note_nothing_to_do(on_any_branch=trunk.is_reviewed)
        return None
    left_out = is_partial and not repo.git("diff", "--cached", "--name-only", "--", NAME).out
    if not check:
        if left_out:
            return None
        document.write(force=False)
        # The pre-commit framework has set unstaged changes aside as a patch. Were the document
        # among them, staging it now would keep that patch, and the user's work, from coming back.
        if os.environ.get("PRE_COMMIT") != "1":
            _stage(log, document)
            note_nothing_to_do(on_any_branch=True)
            return None
    found = document.check(staged=True)
    if found.status == "in_sync":
        note_nothing_to_do(on_any_branch=True)
        return None
    if not check:
        return f"{NAME} is regenerated; run `git add {NAME}` and commit again"
    also = f"this commit holds only the paths that it names; name {NAME} too" if left_out else ""
    return "\n".join(filter(None, [found.diff, found.remedy, also]))


def post_commit(log: Log) -> None:
    repo = log.repo
    if not repo.is_rebasing():
        _restage(repo)
        if reviewed := approval(repo):
            record_committed(log, reviewed.ref)


def _restage(repo: Repository) -> None:
    """`git commit PATH` commits from a temporary index, so the real one kept the old document."""
    committed, staged = (
        repo.git("rev-parse", "-q", "--verify", f"{place}:{NAME}", check=False).text
        for place in ("HEAD", ":0")
    )
    changed = ("diff-tree", "--root", "--name-only", "--no-commit-id", "HEAD", "--", NAME)
    if committed and staged != committed and repo.git(*changed).out:
        on_disk = repo.git("hash-object", "--", NAME, check=False).text
        if on_disk == committed:
            repo.git(*ANY_LINE_ENDS, "update-index", "--add", "--", NAME)


def _is_partial() -> bool:
    """Whether this is `git commit PATH…`, which has an index of its own."""
    return os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-")


def _stage(log: Log, document: ReviewedDocument) -> None:
    staged = log.repo.git("diff", "--cached", "--name-only", "-z").text.split("\0")[:-1]
    if NAME in staged and document.check(staged=True).status == "edited":
        document.keep_copy(log.repo.git("cat-file", "blob", f":0:{NAME}").out, "was edited by hand")
    log.repo.git(*ANY_LINE_ENDS, "add", "--", NAME)
    if log.repo.git("ls-files", "-mo", "--exclude-standard", "--", FIRST_KEYS).out:
        log.repo.git(*ANY_LINE_ENDS, "add", "--", FIRST_KEYS)
    # Git decides that there is nothing to commit from the index as it was before the hook.
    if not staged and log.repo.git("diff", "--cached", "--quiet", check=False).code:
        log.warn(f"{NAME} is now staged; if git says that nothing is, commit again")


def _concerns_document(repo: Repository, document: ReviewedDocument) -> bool:
    """Off the default branch, other people's memories stay out of an unrelated commit."""
    if repo.git("check-ignore", "-q", "--", NAME, check=False).code == 0:
        return False
    if repo.git("ls-files", "-t", "--", NAME).text.startswith("S"):
        return False  # A sparse checkout leaves it out.
    if document.stays_put():
        return False
    changed = repo.git("--no-optional-locks", "status", "--porcelain", "-uall", "--", NAME).text
    return bool(changed) or is_on_default_branch(repo)
