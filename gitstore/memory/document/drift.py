"""How a copy of the document relates to the store: behind it, ahead of it, or edited."""

import contextlib
import os
from collections.abc import Iterable
from typing import Literal

from gitstore.base.errors import NxsError
from gitstore.base.text import wording
from gitstore.git.remotes import current_branch, default_branch, default_remote, remote_names
from gitstore.git.repository import Repository
from gitstore.log import Db, Log, stored_entity
from gitstore.memory import MODULE, view
from gitstore.memory.lines import NO_INTRODUCTION

from . import NAME
from .text import Passage, is_reformatted, parse, render, with_lf

Status = Literal["in_sync", "behind", "ahead", "edited", "missing"]

# While one of these stands, the work tree also holds what that commit brought.
_HEADS = ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


def judge(log: Log, text: str) -> Status:
    """The status of a copy that differs from the projection."""
    parsed = parse(text)
    if parsed is None or not parsed.well_formed:
        return "edited"
    strangers = unknown(log, parsed.entries)
    if not strangers:
        untouched = render(parsed.entries) == with_lf(text)
        return "behind" if untouched else "edited"
    news = set(unknown(log, strangers, in_any_markup=True))
    return "ahead" if news and news <= committed_ahead(log) else "edited"


def committed_ahead(log: Log) -> set[Passage]:
    """The unknown entries of the committed document, if they come from a store and not a hand.

    An unknown key always counts. An unknown text counts only where there is a remote.
    """
    strangers = set()
    for text in _committed(log):
        if not is_reformatted(text) and (parsed := parse(text)) and parsed.well_formed:
            strangers.update(unknown(log, parsed.entries, in_any_markup=True))

    def new_key(db: Db) -> bool:
        return any(stored_entity(db, MODULE, entry.key) is None for entry in strangers)

    if strangers and (remote_names(log.repo) or log.query(new_key, missing_ok=True)):
        return strangers
    return set()


def recently_committed(log: Log) -> set[tuple[str, str]]:
    """The keys and texts in the last few committed versions of the document."""
    commits = log.repo.offline("rev-list", "-5", "HEAD", "--", NAME, check=False)
    versions = (parse(_text_at(log, commit)) for commit in commits.text.split())
    return {(e.key, e.body) for parsed in versions if parsed for e in parsed.entries}


def predates_document(repo: Repository) -> bool:
    """Whether HEAD lacks the document while a branch that it may move to has it.

    An untracked copy would then stop the next `git pull` or `git switch`.
    """
    branch = default_branch(repo)
    places = ["HEAD", f"refs/heads/{branch}", f"refs/remotes/{default_remote(repo)}/{branch}"]
    if current_branch(repo) != branch:  # Work may gather on another than the default branch.
        places += repo.refs("refs/heads/").values()
    # Git gives up at an upstream that is not set, so that comes last.
    asked = [f"{place}:{NAME}" for place in (*places, "@{upstream}")]
    answers = repo.offline(
        "cat-file", "--batch-check=%(objecttype)", stdin=os.fsencode("\n".join(asked)), check=False
    )
    here, *elsewhere = answers.text.split("\n")
    return here != "blob" and "blob" in elsewhere


def looks_reformatted(log: Log, text: str) -> bool:
    """Of a copy that is `edited`: whether a formatter, and not a hand, has been at it."""
    parsed = parse(text)
    if is_reformatted(text) or parsed is None or not parsed.well_formed:
        return is_reformatted(text)
    changed = unknown(log, parsed.entries)
    return bool(changed) and not unknown(log, changed, in_any_markup=True)


def unknown(log: Log, entries: Iterable[Passage], *, in_any_markup: bool = False) -> list[Passage]:
    """The entries whose text or introduction the store has never held under their key."""
    entries = list(entries)

    def form(text: object) -> str | None:
        if not isinstance(text, str):
            return None
        # Git or an editor may have converted the line ends.
        return wording(text) if in_any_markup else text.replace("\r\n", "\n").rstrip("\r")

    def differing(db: Db) -> dict[Passage, bool]:
        """Each entry that is not the current memory, and whether the store has its key."""
        query = "SELECT key, introduction, body FROM memories WHERE key = ?"
        return {
            entry: stored_entity(db, MODULE, entry.key) is not None
            for entry in entries
            if db.execute(query, (entry.key,)).fetchone() != entry
        }

    suspects = log.read(view.VIEW, differing, missing_ok=True)
    keys = {entry.key for entry, known in suspects.items() if known}
    past = log.history(MODULE, keys) if keys else {}

    def held(entry: Passage) -> bool:
        writes = [
            op.set for op in past.get(entry.key, []) if "body" in op.set or "introduction" in op.set
        ]
        bodies = {form(write.get("body")) for write in writes}
        lines = {form(write.get("introduction") or NO_INTRODUCTION) for write in writes}
        for op in past.get(entry.key, []):
            if op.may_have_held("body", entry.body):
                bodies.add(form(entry.body))
            if op.may_have_held("introduction", entry.introduction):
                lines.add(form(entry.introduction))
        return form(entry.body) in bodies and form(entry.introduction or NO_INTRODUCTION) in lines

    return [entry for entry in suspects if not held(entry)]


def _text_at(log: Log, commit: str) -> str:
    try:
        return (log.objects.file_at(commit, NAME) or b"").decode(errors="replace")
    except NxsError:
        return ""  # A partial clone may lack the blob; the copy in hand is then judged alone.


def _committed(log: Log) -> list[str]:
    texts = []
    for name in _HEADS:
        with contextlib.suppress(NxsError):  # A broken branch is the user's to mend.
            if commit := log.repo.ref(name):
                texts.append(_text_at(log, commit))
    if os.path.exists(os.path.join(log.repo.git_dir, "SQUASH_MSG")):
        # `git merge --squash` leaves no such head, and what it brought is in the index.
        texts.append((log.repo.staged(NAME) or b"").decode(errors="replace"))
    return texts
