"""What the agent and the user are told when nxs cannot do its work."""

import contextlib
import os

from gitstore import config
from gitstore.base.budget import size_of
from gitstore.base.errors import NxsError, Warn
from gitstore.base.visible import visible_line
from gitstore.git.repository import Repository
from gitstore.hosts.known import CAPS, as_refusal
from gitstore.memory.document import fallback_index
from gitstore.memory.review.branch import RECORDS, approval, text_of

from .conversation import editing
from .events import STARTS, Event, Reply

_LONGEST = 600


def line(consequence: str, error: Exception) -> str:
    refusal = as_refusal(error)
    remedy = refusal.remedy or "run `nxs doctor`"
    return visible_line(
        f"nxs {consequence}: {' '.join(refusal.cause.split())[:_LONGEST]}; {remedy}"
    )


def instead(event: Event, repo: Repository | None, error: Exception) -> Reply:
    """A start still gets the document's index. A later prompt gets the line, if it is new."""
    said = line("cannot read the project's memory, and no guard is active", error)
    if event.kind in STARTS:
        _is_new(event, repo, said)
        budget = prime_budget(repo, lambda warning: None)[0]
        room = min(budget, CAPS.get(event.host, budget)) - size_of(said) - 2
        index = fallback_index.within(repo.root if repo else os.getcwd(), room, _approved(repo))
        return Reply(f"{index}\n{said}\n".lstrip(), said)
    return Reply(said, said) if event.kind == "prompt" and _is_new(event, repo, said) else Reply()


def _approved(repo: Repository | None) -> str | None:
    """The default branch's document under review. Where that cannot be had, nothing is approved."""
    root = repo.root if repo else os.getcwd()
    try:
        if repo:
            trunk = approval(repo)
            return trunk and (text_of(repo, trunk.document) if trunk.document else "")
    except (NxsError, OSError):
        pass  # The checkout's files must tell.
    return "" if os.path.exists(os.path.join(root, RECORDS)) else None


def prime_budget(repo: Repository | None, warn: Warn) -> tuple[int, str]:
    """With the line for a broken setting, which costs the agent nothing but that setting."""
    defaults = config.Config({})
    try:
        return (config.load(repo, warn) if repo else defaults).prime_budget, ""
    except NxsError as error:
        return defaults.prime_budget, line("uses its defaults", error)


def _is_new(event: Event, repo: Repository | None, said: str) -> bool:
    """What cannot be recorded would be said at every prompt, and so is not new."""
    if repo and event.conversation:
        with contextlib.suppress(NxsError, OSError), editing(repo, event.conversation) as record:
            is_new = not record.has("trouble", said)
            record.note("trouble", said)
            record.owed_prime = record.owed_prime or not record.primed
            return is_new
    return False
