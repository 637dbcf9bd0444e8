"""What set-up lets an agent run unasked, and the calls under Codex's rule that need consent."""

import os

from gitstore.base.errors import NxsError
from gitstore.git.places import place_of
from gitstore.git.repository import Repository
from gitstore.git.worktree import ignored

GRANTED = (
    *(f"nxm {verb}" for verb in ("recall", "search", "context", "memories", "index", "history")),
    *(f"nxm {verb}" for verb in ("log", "stale", "check", "conflicts", "tidy", "guide")),
    *("nxm remember", "nxs prime", "nxs status"),
)
ASKING = ("--file", "--allow-secret", "--force")
"""With one of these, `nxm remember` does more than keep the words that the agent has typed."""

CODEX_RULE = ".codex/rules/nxs.rules"
_ASK_CODEX = (
    "put `-C .` before the verb, as in `nxm -C . remember`, and ask to run it outside the sandbox"
)


def refuse_beyond_codexs(repo: Repository, file: str | None, secret: bool, lifts: bool) -> None:
    """Codex's rule allows a command by its first two words, and cannot ask about a flag."""
    if not os.path.exists(os.path.join(repo.root, CODEX_RULE)):
        return
    risk = ""
    if secret:
        risk = "--allow-secret"
    elif lifts:
        risk = "--force on a memory with a guard"
    if file is not None and file != "-":
        path = os.path.abspath(file)
        place = place_of(repo, os.path.realpath(path))
        if not place or ".git" in place.path.lower().split("/") or ignored(place.repo, [path]):
            risk = "a file that is outside the project or ignored"
    if risk:
        cause = f"{risk} needs the user's consent, and Codex runs this command without asking"
        raise NxsError("validation", cause, remedy=_ASK_CODEX)
