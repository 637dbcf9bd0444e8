"""Path patterns as in .gitignore, with `{a,b}` as editors' rule files have it. All pure."""

import re
from collections.abc import Iterator

from . import libraries

CURLY_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb\u2039\u203a"
"""What word processors and chat programs make of the quotes around a pattern."""


def portable(pattern: str) -> str:
    r"""The pattern without backslashes, which are escapes as in .gitignore or Windows' separators.

    They escape in a pattern where one of them cannot be a separator: in `app/\[id\]/**`, but
    not in `app\[id]\**`.
    """
    if re.search(r"/\\|\\[])} ]|^\\[!#]", pattern):
        pattern = re.sub(r"\\([][(){} !#$@+])", lambda found: _only(found[1]), pattern)
        pattern = "?".join(split_list(pattern))  # Escaped braces may have held a comma.
    return pattern.replace("\\", "/")


def _only(sign: str) -> str:
    """What stands for a sign that may be syntax. Not even a class hides a brace."""
    return {"[": "[[]", "{": "?", "}": "?", "!": "?"}.get(sign, sign)


def from_root(root: str, pattern: str) -> str:
    """A pattern that starts with the project's own path means the project's root by that."""
    return pattern.removeprefix(root) if pattern.startswith(f"{root}/") else pattern


def split_list(text: str) -> list[str]:
    """The patterns between commas. A comma between braces belongs to its pattern."""
    found, depth, start = [], 0, 0
    for sign in re.finditer("[{},]", text):
        if sign[0] == "{":
            depth += 1
        elif sign[0] == "}":
            depth = max(0, depth - 1)
        elif depth == 0:
            found.append(text[start : sign.start()])
            start = sign.end()
    return [*found, text[start:]]


def alternatives(pattern: str, *, keep_lone: bool = False) -> Iterator[str]:
    """The pattern with each choice between braces made. There may be very many.

    With `keep_lone`, braces without a comma are part of a name, as in `{{slug}}/`.
    """
    braces = r"\{([^{},]*+,[^{}]*+)\}" if keep_lone else r"\{([^{}]*+)\}"
    pending = [pattern]
    while pending:
        pattern = pending.pop()
        if "{" in pattern and (choice := re.search(braces, pattern)):
            before, after = pattern[: choice.start()], pattern[choice.end() :]
            pending += [before + option + after for option in reversed(choice[1].split(","))]
        else:
            yield pattern


def matches(pattern: str, path: str) -> bool:
    """Whether a pattern without braces matches `path` or a folder above it.

    One with a slash before its end starts at the root, and any other at any depth.
    """
    steps = pattern.strip("/").split("/")
    if "/" not in pattern.rstrip("/"):
        steps.insert(0, "**")
    if steps[-1] == "**":
        steps.append("*")  # It stands for what is inside a folder, not for a file of that name.
    names = path.split("/")
    reached = {0}  # How many of the names the steps so far can have used up.
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(step, names[at])}
        if not reached:
            return False
    return True


def _fits(step: str, name: str) -> bool:
    """Equality comes first, since `[id]` is also a folder's name in some frameworks."""
    if step in (name, "*"):
        return True
    # Each pattern that reaches fnmatch costs a regular expression.
    return any(sign in step for sign in "*?[") and libraries.fnmatch.fnmatchcase(name, step)
