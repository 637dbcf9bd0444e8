"""Telling a command that has been made to work from one that merely passes now. All pure."""

import re
from collections.abc import Sequence

from gitstore.shell.line import OURS, Run

from .conversation import checksum
from .events import Event

# What these print is somebody's text, whatever it says of errors.
_SHOWING = frozenset(
    """cat sed head tail grep rg ls find nl awk wc sort diff echo cd less bat jq tree get-content
    select-string export source . sleep true tee""".split()
)
_GIT_SHOWING = ("diff", "show", "log", "grep", "blame", "status")
_FAILING = (
    r"(?im)^\W*+(?:\w*(?:error|exception)|fatal|panic|fail(?:ed)?|traceback|npm err)\b"
    r"|\berror(?::| TS\d|\[)|: (?:command not found|permission denied)|exit(?:ed with)? code [1-9]"
)
# A test that fails, or a compiler or a linter that points to a line.
_IN_THE_CODE = (
    r"(?im)assert|\bexpect(?:ed|\()|\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)?\b"
    r"|^\W*(?:FAIL|not ok)|\.\w+[:(]\d+[:,]\d+|\.\w+:\d+: (?:error|warning)"
)
_IN_THE_SURROUNDINGS = (
    r"(?i)connection refused|ECONNREFUSED|already in use|EADDRINUSE|permission denied"
    r"|command not found|certificate|no space left|is locked"
)


def has_failed(event: Event, started: Sequence[Run]) -> bool:
    """Codex gives no exit code, and a pipe hides it, so the output's own words count too."""
    if event.kind == "failure" or event.call.exit_code():
        return True
    is_hidden = event.host == "codex" or any(run.command.fed_by for run in started)
    return is_hidden and bool(working(started) and re.search(_FAILING, event.call.output[-20_000:]))


def working(started: Sequence[Run]) -> list[str]:
    """A checksum for each command that does something. A cure may change its flags or runner."""
    names = []
    for run in started:
        verb = next((w.text for w in run.words[1:] if w.text.isalpha()), "")
        is_shown = run.program in _SHOWING or (run.program == "git" and verb in _GIT_SHOWING)
        if run.words and not (is_shown or run.wraps or run.program in OURS):
            names.append(checksum(run.program, verb))
    return names


def way_of_failing(output: str) -> str | None:
    """A checksum that times and ids do not change. None where the code at hand is at fault."""
    end = output[-20_000:]
    if re.search(_IN_THE_CODE, end) and not re.search(_IN_THE_SURROUNDINGS, end):
        return None
    lines = [
        line[:300] for line in end.split("\n") if line.strip() and "exit code" not in line.lower()
    ]
    errors = [line for line in lines if re.search(_FAILING, line)] or lines
    return checksum(*(re.sub(r"\S*\d\S*", "", line) for line in errors[-2:]))
