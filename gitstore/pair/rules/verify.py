"""Reads the commands of a brief's Verify section. What cannot be run whole is refused."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from gitstore.base.markdown import MarkdownLine
from gitstore.pair.outcome import Exit, Refusal

from .document import heading_of, is_nothing, read_lines

# The commands of one script share a shell.
Script = tuple[str, ...]

_FORM = (
    "write Verify as one shell code block, or as one command a line, with nothing else; "
    "what a person must judge belongs under Acceptance"
)
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "shell-session")
_BULLET = re.compile(r"(?:[-*+•◦▪‣·–—]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_SPAN = re.compile(r"(`++)((?:(?!\1).)+)\1\.?")
_PROMPT = re.compile(r"\s*\$\s+")
_COMMENT = re.compile(r"(?:#.*|<!--(?:(?!-->).)*-->)?")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?\s*['\"\\]?([A-Za-z_]\w*)")
_ONLY_SETS = re.compile(r"(?:cd|pushd|export|unset|set|source|\.)\s[^&|;]*|\w+=[^\s&|;]*")
# With a capital, or only words: a sentence, unless it starts with a program's name.
_WORDS = re.compile(r"[*_(> ]*[A-Z][a-z']*[,:*]*(?:\s.*)?|(?:\w[\w'-]*[,.:]?\s+){2,}\w[\w'-]*[.:]?")


class Shell(Protocol):
    def complaint(self, text: str) -> str:
        """Why `text` is not a whole command; empty if it is one."""

    def knows(self, program: str) -> bool:
        """Whether there is such a program, here or in the sidekick's work tree."""


def parse_checks(brief: str, name: str, shell: Shell) -> tuple[Script, ...]:
    """A code block is one script. Without one, each line is a script of its own."""
    lines = _section(brief, name)
    if any(line.role == "opening" for line in lines):
        commands = tuple(_block(lines, name, shell))
        return (commands,) if commands else ()
    return tuple(
        (command,) for line in _continued(lines) if (command := _command(line, name, shell))
    )


def program_of(command: str) -> str:
    """The first word, if the command starts with a program that is looked for on PATH."""
    found = re.match(r"(?:\w+=\S*\s+)*([\w.+-]+)(?:\s|$)", command)
    return found[1] if found else ""


def _refusal(name: str, line: MarkdownLine, problem: str, remedy: str = _FORM) -> Refusal:
    return Refusal(
        Exit.USAGE,
        f"the Verify section of {name} cannot be run: line {line.number}, "
        f"'{line.text.strip()[:80]}', {problem}",
        remedy=remedy,
    )


def _section(brief: str, name: str) -> list[MarkdownLine]:
    """Unlike in other sections, `# text` is a shell's comment here, and does not end it."""
    found: list[MarkdownLine] = []
    level = 0
    inside = False
    for line in read_lines(brief):
        depth, title = heading_of(line)
        if 0 < depth <= 2 and re.match(r"verif(y|ication)\b", title):
            if level:
                raise _refusal(name, line, "starts a second one")
            level, inside = depth, True
        elif depth and depth in (2, level):
            inside = False
        elif inside:
            found.append(line)
    return found


def _block(section: Sequence[MarkdownLine], name: str, shell: Shell) -> Iterator[str]:
    opening, *others = (line for line in section if line.role == "opening")
    for line in section:
        if line.role == "text" and not _COMMENT.fullmatch(line.text.strip()):
            raise _refusal(name, line, "stands outside its code block")
    if others:
        raise _refusal(name, others[0], "starts a second code block")
    if opening.title.partition(" ")[0].lower() not in _SHELLS:
        raise _refusal(name, opening, "starts a code block that is not for a shell")
    if not any(line.role == "closing" for line in section):
        raise _refusal(name, opening, "starts a code block that is never closed")
    indent = opening.text[: -len(opening.text.lstrip())]
    # A space after a backslash cannot be seen, and would cut the command in two.
    code = [
        line._replace(text=line.text.removeprefix(indent).rstrip())
        for line in section
        if line.role == "code"
    ]
    commands = list(_whole_commands(code, name, shell))
    prompted = any(_PROMPT.match(first.text) for first, _ in commands)
    for first, command in commands:
        if prompted and not _PROMPT.match(first.text):
            raise _refusal(name, first, "has no `$ ` as the others do, so it may be output")
        if prompted and "\n> " in command:
            raise _refusal(name, first, "goes on with `> `, which may be a prompt or a redirection")
        yield command


def _whole_commands(
    code: Sequence[MarkdownLine], name: str, shell: Shell
) -> Iterator[tuple[MarkdownLine, str]]:
    """Each with its first line. Lines belong together until the shell can read them."""
    first: MarkdownLine | None = None
    command = until = complaint = ""
    for line in code:
        if first is not None:
            command += f"\n{line.text}"
        elif _COMMENT.fullmatch(line.text.strip()):
            continue
        else:
            first, command = line, _without(_PROMPT, line.text.strip())
        if until:
            until = "" if line.text.strip() == until else until
        elif opened := _HERE_DOCUMENT.search(line.text):
            until = opened[1] if any(each.text.strip() == opened[1] for each in code) else ""
        if until or line.text.endswith("\\"):
            complaint = "it does not end"
        elif not (complaint := shell.complaint(command)):
            yield first, command
            first = None
    if first is not None:
        raise _refusal(name, first, f"is not a whole command ({complaint})")


def _continued(lines: Sequence[MarkdownLine]) -> Iterator[MarkdownLine]:
    """The lines that hold anything, each joined with those that a backslash draws to it."""
    start: MarkdownLine | None = None
    for line in lines:
        text = line.text.strip()
        if start is not None:
            line = start._replace(text=f"{start.text[:-1].rstrip()} {text}".rstrip())
        elif _COMMENT.fullmatch(text):
            continue
        else:
            line = line._replace(text=text)
        start = line if line.text.endswith("\\") else None
        if start is None:
            yield line
    if start is not None:
        yield start


def _command(line: MarkdownLine, name: str, shell: Shell) -> str:
    text = _without(_BULLET, line.text)
    if is_nothing(text):
        return ""
    span = _SPAN.fullmatch(text)
    if not span and "`" in text:
        raise _refusal(name, line, "holds more than one command in backquotes, or text beside it")
    command = _without(_PROMPT, span[2].strip() if span else text)
    if not span and _WORDS.fullmatch(text) and not shell.knows(text.split()[0]):
        problem = "starts with no known program (put it in backquotes if it is a command)"
        raise _refusal(name, line, problem)
    if complaint := "it does not end" if command.endswith("\\") else shell.complaint(command):
        raise _refusal(name, line, f"is not a whole command ({complaint})")
    if _ONLY_SETS.fullmatch(command):
        raise _refusal(
            name,
            line,
            "would have no effect, since each line has a shell of its own",
            "put the commands into one shell code block, or join them with &&",
        )
    return command


def _without(prefix: re.Pattern[str], text: str) -> str:
    found = prefix.match(text)
    return text[found.end() :] if found else text
