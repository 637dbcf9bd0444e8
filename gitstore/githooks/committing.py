"""The pre-commit and post-commit steps."""

import os

from gitstore import config
from gitstore.git.remotes import current_branch, default_branch
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.memory.document import FIRST_KEYS, NAME
from gitstore.memory.review.document import ReviewedDocument

from .fastpath import note_nothing_to_do

# The document is written with LF everywhere, which `core.safecrlf` would refuse to stage.
_ANY_LINE_ENDS = ("-c", "core.safecrlf=false")


def pre_commit(log: Log, document: ReviewedDocument, check: bool) -> str | None:
    """Regenerate and stage the document, or only check it. Returns why the commit must stop."""
    repo = log.repo
    log.join_fetched()
    tip = log.tip()
    if tip is None or repo.is_rebasing():
        return None
    # Under review it changes only by a proposal.
    if document.is_reviewed() or not _concerns_document(repo):
        note_nothing_to_do(log, tip, on_any_branch=document.is_reviewed())
        return None
    check = check or repo.setting("nxs.check") == "true"
    left_out = _is_left_out(repo)
    if not check:
        if left_out:
            return None
        document.write(force=False)
        # The pre-commit framework has set unstaged changes aside as a patch. Were the document
        # among them, staging it now would keep that patch, and the user's work, from coming back.
        if os.environ.get("PRE_COMMIT") != "1":
            _stage(log, document)
            note_nothing_to_do(log, tip, on_any_branch=True)
            return None
    found = document.check(staged=True)
    if found.status == "in_sync":
        note_nothing_to_do(log, tip, on_any_branch=True)
        return None
    if not check:
        return f"{NAME} is regenerated; run `git add {NAME}` and commit again"
    also = f"this commit holds only the paths that it names; name {NAME} too" if left_out else ""
    return "\n".join(filter(None, [found.diff, found.remedy, also]))


def post_commit(repo: Repository) -> None:
    """`git commit PATH` commits from a temporary index, so the real one kept the old document."""
    if repo.is_rebasing():
        return
    committed, staged = (
        repo.git("rev-parse", "-q", "--verify", f"{place}:{NAME}", check=False).text
        for place in ("HEAD", ":0")
    )
    changed = ("diff-tree", "--root", "--name-only", "--no-commit-id", "HEAD", "--", NAME)
    if committed and staged != committed and repo.git(*changed).out:
        on_disk = repo.git("hash-object", "--", NAME, check=False).text
        if on_disk == committed:
            repo.git(*_ANY_LINE_ENDS, "update-index", "--add", "--", NAME)


def _is_left_out(repo: Repository) -> bool:
    """Whether this is `git commit PATH…`, which has an index of its own, without the document."""
    if not os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-"):
        return False
    return not repo.git("diff", "--cached", "--name-only", "--", NAME).out


def _stage(log: Log, document: ReviewedDocument) -> None:
    staged = log.repo.git("diff", "--cached", "--name-only", "-z").text.split("\0")[:-1]
    if NAME in staged and document.check(staged=True).status == "edited":
        document.keep_copy(log.repo.git("cat-file", "blob", f":0:{NAME}").out, "was edited by hand")
    log.repo.git(*_ANY_LINE_ENDS, "add", "--", NAME)
    if log.repo.git("ls-files", "-mo", "--exclude-standard", "--", FIRST_KEYS).out:
        log.repo.git(*_ANY_LINE_ENDS, "add", "--", FIRST_KEYS)
    follows = config.load(log.repo, log.warn).document_follows_writes
    if follows and not _on_default_branch(log.repo):
        log.warn(
            f"{NAME} goes into this branch, and pull requests that change it conflict; "
            "`nxs init --pull-requests` keeps it out of them"
        )
    # Git decides that there is nothing to commit from the index as it was before the hook.
    if not staged and log.repo.git("diff", "--cached", "--quiet", check=False).code:
        log.warn(f"{NAME} is now staged; if git says that nothing is, commit again")


def _concerns_document(repo: Repository) -> bool:
    """Off the default branch, other people's memories stay out of an unrelated commit."""
    if repo.git("check-ignore", "-q", "--", NAME, check=False).code == 0:
        return False
    if repo.git("ls-files", "-t", "--", NAME).text.startswith("S"):
        return False  # A sparse checkout leaves it out.
    changed = repo.git("--no-optional-locks", "status", "--porcelain", "-uall", "--", NAME).text
    return bool(changed) or _on_default_branch(repo)


def _on_default_branch(repo: Repository) -> bool:
    branch = current_branch(repo)
    return branch is not None and branch == default_branch(repo)
