"""What set-up lets an agent run unasked, and the calls that must still go through the user."""

import os
from collections.abc import Iterator, Sequence

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes
from gitstore.git.repository import Repository
from gitstore.shell.lexer import UNKNOWN, Command
from gitstore.shell.line import Run

from .known import HOSTS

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


def beyond_claudes(repo: Repository, runs: Sequence[Run]) -> str | None:
    """Why the user is asked. Claude Code's own rules match a line's text, which quotes can hide."""
    granted = [run for run in runs if " ".join(w.text for w in run.words[:2]) in GRANTED]
    why = next((why for run in granted for why in _risks(run, runs)), None)
    settings = read_bytes(os.path.join(repo.root, HOSTS["claude"].hooks_file)) if why else None
    return f"nxs asks, since this {why}" if settings and b"Bash(nxm " in settings else None


def refuse_beyond_codexs(repo: Repository, file: str | None, secret: bool, lifts: bool) -> None:
    """Codex's rule allows a command by its first two words, and cannot ask about a flag."""
    from gitstore.git.places import place_of
    from gitstore.git.worktree import ignored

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


def _risks(run: Run, runs: Sequence[Run]) -> Iterator[str]:
    command, texts = run.command, [word.text for word in run.words]
    if any(word.text != "/dev/null" for word, _ in command.writes):
        yield "writes a file"
    if texts[1] != "remember":
        return
    options = texts[: texts.index("--")] if "--" in texts[2:-1] and texts[-2] == "--" else texts
    yield from (f"has {flag}" for flag in ASKING if flag in (t.partition("=")[0] for t in options))
    typed = sum(_is_typed(other.command) for other in runs if other.command.scope != command.scope)
    substitutions = sum(text.count(UNKNOWN) for text in texts)
    is_made = substitutions > typed or any(word.pattern for word in run.words)
    if is_made or command.reads or (command.fed_by and not _is_typed(command.fed_by)):
        yield "stores a text that the line does not show"


def _is_typed(command: Command) -> bool:
    """Whether it prints only what stands in the line."""
    texts = [word.text for word in command.words]
    if texts == ["cat"]:
        return command.text_in is not None and not command.reads
    return texts[:1] in (["echo"], ["printf"]) and UNKNOWN not in "".join(texts)
