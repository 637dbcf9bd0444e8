"""Before a call of nxs that Claude Code may run unasked: whether it goes beyond that grant."""

import os
from collections.abc import Iterator, Sequence

from gitstore.base.files import read_bytes
from gitstore.git.repository import Repository
from gitstore.hosts.grants import ASKING, GRANTED
from gitstore.hosts.known import HOSTS
from gitstore.shell.lexer import UNKNOWN, SimpleCommand
from gitstore.shell.line import Run


def beyond_claudes(repo: Repository, runs: Sequence[Run]) -> str | None:
    """Why the user is asked. Claude Code's own rules match a line's text, which quotes can hide."""
    granted = [run for run in runs if " ".join(w.text for w in run.words[:2]) in GRANTED]
    why = next((why for run in granted for why in _risks(run, runs)), None)
    settings = read_bytes(os.path.join(repo.root, HOSTS["claude"].hooks_file)) if why else None
    return f"nxs asks, since this {why}" if settings and b"Bash(nxm " in settings else None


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


def _is_typed(command: SimpleCommand) -> bool:
    """Whether it prints only what stands in the line."""
    texts = [word.text for word in command.words]
    if texts == ["cat"]:
        return command.text_in is not None and not command.reads
    return texts[:1] in (["echo"], ["printf"]) and UNKNOWN not in "".join(texts)
