"""Every command that a line would run, also those inside wrappers and other shells. All pure."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from .lexer import UNKNOWN, SimpleCommand, Word, split

OURS = ("nxs", "nxm", "nxf", "nxc", "nxs-hook")

_DEEPEST = 8
_KEYWORDS = frozenset(("if", "then", "elif", "else", "while", "until", "do", "!", "{", "}"))
_HEADERS = ("for", "case", "select", "function", "foreach")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_POWERSHELLS = ("pwsh", "powershell")
_CHANGING_FOLDER = ("cd", "pushd", "chdir", "set-location", "sl", "push-location")
_TAKING_TEXT = ("-exec", "-execdir", "-ok")


class _Wrapper(NamedTuple):
    valued: str = ""
    """Its flags that take the next word."""
    operands: int = 0
    """How many words of its own come before the command."""
    is_runner: bool = False
    """It runs the command in the project's environment."""


_PACKAGE_RUNNER = _Wrapper("-p --package --filter -F -C --from --with --python", is_runner=True)
_FETCHING_RUNNER = _PACKAGE_RUNNER._replace(is_runner=False)
_WRAPPERS = {
    "sudo": _Wrapper("-u -g -h -p -C -D -R -T -U --user --group"),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "timeout": _Wrapper("-k -s --kill-after --signal", 1),
    "gtimeout": _Wrapper("-k -s --kill-after --signal", 1),
    "nice": _Wrapper("-n"),
    "stdbuf": _Wrapper("-i -o -e"),
    "watch": _Wrapper("-n --interval"),
    "xargs": _Wrapper("-I -n -P -L -d -E -a -s"),
    "time": _Wrapper("-f -o"),
    **dict.fromkeys(("command", "exec", "nohup", "setsid", "caffeinate", "cross-env"), _Wrapper()),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "corepack", "bun x"), _FETCHING_RUNNER),
    **dict.fromkeys(("npm exec", "pnpm dlx", "yarn dlx", "pipx run"), _FETCHING_RUNNER),
    **dict.fromkeys(("pnpm exec", "yarn exec", "bundle exec"), _PACKAGE_RUNNER),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "python -m", "py -m"), _PACKAGE_RUNNER),
    "uv run": _Wrapper(
        "-p --python --with --extra --group --project --directory --package --env-file",
        is_runner=True,
    ),
}


class Run(NamedTuple):
    """One program that would start."""

    command: SimpleCommand
    words: list[Word]
    """Its name as it was typed, and its arguments."""
    runners: tuple[str, ...] = ()
    """The runners around it, such as `uv run`."""
    wraps: bool = False
    """Whether it starts another, which is a `Run` of its own."""

    @property
    def program(self) -> str:
        return name_of(self.words[0].text) if self.words else ""


def runs(line: str, *, powershell: bool = False) -> list[Run]:
    """A command of redirections alone is a run without words."""
    return [*_runs(line, powershell, "", _DEEPEST)]


def name_of(typed: str) -> str:
    """A program without its folder, its ending on Windows, and a package's version."""
    name = typed.replace("\\", "/").rpartition("/")[2].lower()
    name = name[:1] + name[1:].partition("@")[0]
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name


def unversioned(program: str) -> str:
    """`python` for `python3.11`."""
    return program.rstrip("0123456789.") if program.startswith(("python", "pip")) else program


def _runs(line: str, powershell: bool, start: str, depth: int) -> Iterator[Run]:
    folders = {0: start}
    for command in split(line, powershell=powershell):
        around, own = command.scope
        command.folder = folders.setdefault(own, folders.get(around, start))
        words = _without_preamble(command.words)
        if words and words[0].text.lower() in _CHANGING_FOLDER:
            folders[own] = _after_cd(command.folder, words[1:], start)
        yield from _unwrapped(Run(command, words), depth)


def _without_preamble(words: list[Word]) -> list[Word]:
    """Without keywords, and the variables that are set for the command."""
    for at, (text, _, _) in enumerate(words):
        name, is_set, _ = text.partition("=")
        if text in _HEADERS:
            break
        is_assigned = text in (UNKNOWN, "=") and "=" in (word.text for word in words[at : at + 2])
        if not (text in _KEYWORDS or is_assigned or (is_set and name.rstrip("+").isidentifier())):
            return words[at:]
    return []


def _after_cd(folder: str, arguments: list[Word], start: str) -> str:
    target = next((w.text for w in arguments if not w.text.startswith("-")), UNKNOWN)
    if UNKNOWN in target or len(folder) > 4096:
        return start
    is_absolute = target.startswith(("~", "\\")) or target[1:2] == ":"
    return target if is_absolute else posixpath.join(folder, target)


def _unwrapped(run: Run, depth: int) -> Iterator[Run]:
    if not (depth and run.words):
        yield run
        return
    script, (words, runner) = _script(run), _inner(run)
    yield run._replace(wraps=bool(words) or script is not None)
    if script is not None:
        yield from _runs(script, run.program in _POWERSHELLS, run.command.folder, depth - 1)
    elif words:
        yield from _unwrapped(Run(run.command, words, run.runners + runner), depth - 1)


def _script(run: Run) -> str | None:
    """The line that it hands to another shell."""
    program, texts = run.program, [word.text for word in run.words[1:]]
    if program in ("eval", "invoke-expression"):
        return " ".join(texts)
    if program in (*_POWERSHELLS, "cmd"):
        flags = (at for at, text in enumerate(texts) if text.lower() in ("-c", "-command", "/c"))
        return next((" ".join(texts[at + 1 :]) for at in flags), None)
    if program not in _SHELLS:
        return None
    for at, text in enumerate(texts[:-1]):
        if text.startswith("-") and not text.startswith("--") and "c" in text:
            return texts[at + 1]
    return run.command.text_in if all(text.startswith("-") for text in texts) else None


def _inner(run: Run) -> tuple[list[Word], tuple[str, ...]]:
    """The command that a wrapper starts, and the wrapper's name if it is a runner."""
    texts, program = [word.text for word in run.words], unversioned(run.program)
    if program == "find":
        starts = (at + 1 for at, text in enumerate(texts) if text in _TAKING_TEXT)
        return run.words[next(starts, len(texts)) :], ()
    name = program if program in _WRAPPERS else " ".join([program, *texts[1:2]])
    if name not in _WRAPPERS or (name == "command" and texts[1:2] in (["-v"], ["-V"])):
        return [], ()
    wrapper, at = _WRAPPERS[name], 1 + name.count(" ")
    while at < len(texts) and texts[at].startswith("-"):
        at += 2 if texts[at] in wrapper.valued.split() else 1
    words = _without_preamble(run.words[at + wrapper.operands :])
    return words, (name,) if wrapper.is_runner else ()
