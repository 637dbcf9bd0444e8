"""A memory's registers. The table at the end is all that the rest of nxs knows about each.

Writers are refused by these checks, and peers' values that fail them are skipped.
"""

import itertools
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from gitstore.base import libraries
from gitstore.base.errors import NxsError
from gitstore.base.globs import CURLY_QUOTES, alternatives, portable, split_list
from gitstore.base.text import (
    Checks,
    check_line,
    check_name,
    check_slug,
    check_text,
    checked_registers,
    normal,
    one_or_many,
)

from . import COMMAND, EDIT, ON_ERROR, STRICT, TEXT, WORK

MAX_BODY = 1024 * 1024
MAX_REFS = 100
MAX_GLOBS = 200
MOST_GUARDS = 100
SCOPES = ("item", "project", "global")
UNSORTED = "unsorted"
TEXTS = ("body", "introduction")
RENAMED = "renamed"
"""Links a key `to` or `from` another. It is no part of a memory, so the table lacks it."""
SUPERSEDED = "superseded"
"""Beside a tombstone, the key of the memory that has taken its place. The table lacks it too."""
UNSHOWN = (WORK, RENAMED, SUPERSEDED)
"""The registers that nxs keeps for itself."""


def check_key(key: str) -> str:
    return check_name(key, "the key")


def auto_key(body: str) -> str:
    return "f-" + libraries.hashlib.sha256(body.encode()).hexdigest()[:16]


def check_body(body: str) -> str:
    return check_text(body, "the text", MAX_BODY)


def check_introduction(line: str) -> str:
    return check_line(line, "the introduction")


def check_category(slug: str) -> str:
    return check_slug(slug, "the category")


def check_scope(scope: str) -> str:
    if scope not in SCOPES:
        raise NxsError(
            "validation", f"the scope {scope!r} is unknown", remedy="use item, project or global"
        )
    return scope


def check_refs(refs: str | Iterable[str]) -> list[str]:
    """The canonical set, so that two writers who name the same items agree."""
    given = _one_or_many(refs, "refs is not a list", "item ids")
    parts = (part for ref in given for part in (ref.split(",") if isinstance(ref, str) else [ref]))
    trimmed = (part.strip() if isinstance(part, str) else part for part in parts)
    names = sorted({check_name(part, "the reference") for part in trimmed if part != ""})
    if len(names) > MAX_REFS:
        raise NxsError(
            "validation",
            f"{len(names)} references are given and the limit is {MAX_REFS}",
            remedy="name fewer",
        )
    return names


def check_ordinal(position: int) -> int:
    if type(position) is not int or not 1 <= position < 10**9:
        raise NxsError("validation", f"the position {position!r} is not a whole number from 1")
    return position


def check_about(about: dict[str, str]) -> dict[str, str]:
    """Paths inside the work tree, each with the id that git gave its content."""
    if not isinstance(about, dict) or not all(
        isinstance(oid, str) and (path == "." or _is_inner_path(path))
        for path, oid in about.items()
    ):
        raise NxsError("validation", "about does not map paths inside the work tree to ids")
    return about


def check_applies(globs: str | Iterable[str]) -> list[str]:
    """The canonical set of patterns for paths from the work tree's root."""
    given = _one_or_many(globs, "applies is not a list", "patterns")
    texts = (normal(text, "the pattern") for text in given)
    patterns = sorted({_glob(part) for text in texts for part in split_list(text) if part.strip()})
    choices = (choice for pattern in patterns for choice in alternatives(pattern))
    if next(itertools.islice(choices, MAX_GLOBS, None), None) is not None:
        raise NxsError(
            "validation",
            f"the patterns stand for more than {MAX_GLOBS}, counting each choice between braces",
            remedy="give fewer, or wider ones",
        )
    return patterns


def check_forbidden_commands(given: str | Iterable[str]) -> list[str]:
    from gitstore.shell.patterns import check_pattern

    return sorted({check_pattern(text.strip()) for text in _lines(given, "the command pattern")})


def check_forbidden_edits(given: str | Iterable[str]) -> list[str]:
    patterns = check_applies(_lines(given, "the pattern"))
    for pattern in patterns:
        if any(not choice.strip("*/?") for choice in alternatives(pattern)):
            cause = f"the pattern {pattern!r} would stop every edit"
            raise NxsError("validation", cause, remedy="name the files or the folder")
    return patterns


def check_forbidden_texts(given: str | Iterable[str]) -> list[str]:
    return _lines(given, "the forbidden text")


def check_errors(given: str | Iterable[str]) -> list[str]:
    texts = sorted({text.strip() for text in _lines(given, "the error text")})
    if short := [text for text in texts if len(text) < 3]:
        cause = f"the error text {short[0]!r} would be found in most outputs"
        raise NxsError("validation", cause, remedy="quote more of the message")
    return texts


def check_strict(strict: bool) -> bool:
    if not isinstance(strict, bool):
        raise NxsError("validation", f"strict is {strict!r}", remedy="give true or false")
    return strict


def _one_or_many(given: str | Iterable[str], problem: str, wanted: str) -> list[str]:
    if isinstance(given, dict) or not isinstance(given, Iterable):
        raise NxsError("validation", problem, remedy=f"give a list of {wanted}")
    return one_or_many(given)


def _lines(given: str | Iterable[str], what: str) -> list[str]:
    """A canonical set of single lines, each as it is given. An empty text stands for none."""
    texts = _one_or_many(given, f"{what} is not in a list", "texts")
    lines = sorted({normal(text, what).strip("\r\n") for text in texts if text != ""})
    if len(lines) > MOST_GUARDS:
        cause = f"{what} is given {len(lines)} times and the limit is {MOST_GUARDS}"
        raise NxsError("validation", cause, remedy="spread them over several memories")
    for line in lines:
        check_line(line, what)
    return lines


def _glob(text: str) -> str:
    pattern = check_line(portable(text.strip().strip(CURLY_QUOTES)), "the pattern")
    pattern = pattern.removeprefix(".") if pattern.startswith("./") else pattern
    if pattern.startswith("!") or not _is_inner_path(pattern.removeprefix("/").removesuffix("/")):
        raise NxsError(
            "validation",
            f"the pattern {text.strip()!r} can match no path in the work tree",
            remedy='start at the root, as in "tests/**", and leave out ".." and a leading "!"',
        )
    return pattern


def _is_inner_path(path: str) -> bool:
    parts = re.split(r"[/\\]", path.lower())
    return not re.search(r"^[a-zA-Z]:|\0", path) and not {"", ".", "..", ".git"} & set(parts)


class Option(NamedTuple):
    """How `remember` and `classify` offer a register: as `--NAME`, and as a tool's argument."""

    metavar: str
    help: str
    schema: dict[str, Any]
    repeatable: bool = False

    @property
    def is_switch(self) -> bool:
        return not self.metavar


class RegisterKind(NamedTuple):
    check: Callable[[Any], Any]
    default: Any = None
    """What a register that was never written reads as."""
    option: Option | None = None


def text_schema(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


def texts_schema(description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def _list_of(check: Callable[[Any], Any], metavar: str, help: str) -> RegisterKind:
    option = Option(metavar, f'{help}; repeatable; "" for none.', texts_schema(f"{help}."), True)
    return RegisterKind(check, [], option)


REGISTERS = {
    "body": RegisterKind(check_body),
    "introduction": RegisterKind(
        check_introduction,
        option=Option(
            "LINE",
            "What it says, in one line.",
            text_schema("What the memory says, not its topic: one line, 200 characters at most."),
        ),
    ),
    "category": RegisterKind(
        check_category,
        UNSORTED,
        Option(
            "SLUG",
            "introduction, architecture, rules or any.",
            text_schema("introduction, architecture, rules or another slug."),
        ),
    ),
    "scope": RegisterKind(
        check_scope,
        "project",
        Option(
            "SCOPE", "item, project (the default) or global.", {"type": "string", "enum": [*SCOPES]}
        ),
    ),
    "refs": RegisterKind(
        check_refs,
        [],
        Option(
            "IDS", 'Board items, comma-separated; "" for none.', texts_schema("Board item ids.")
        ),
    ),
    "ordinal": RegisterKind(check_ordinal),
    "about": RegisterKind(
        check_about,
        {},
        Option(
            "PATH",
            'A file or folder that it describes; repeatable; "" for none.',
            texts_schema("Files or folders that it describes."),
            repeatable=True,
        ),
    ),
    "applies": _list_of(check_applies, "GLOB", "Files that it holds for, such as tests/**"),
    COMMAND: _list_of(
        check_forbidden_commands, "PATTERN", "A command to stop, such as 'git push --force'"
    ),
    EDIT: _list_of(check_forbidden_edits, "GLOB", "Files that an agent must not write"),
    TEXT: _list_of(check_forbidden_texts, "TEXT", "A text that no edit may add to a file"),
    STRICT: RegisterKind(
        check_strict,
        False,
        Option(
            "",
            "Whether its guards also stop a call that is repeated.",
            {"type": "boolean", "description": "Its guards also stop a call that is repeated."},
        ),
    ),
    ON_ERROR: _list_of(
        check_errors, "TEXT", "Words of an error message with which it should arrive"
    ),
}
CHECKS: Checks = {name: register.check for name, register in REGISTERS.items()}
DEFAULTS = {name: r.default for name, r in REGISTERS.items() if r.default is not None}
OPTIONS = {name: register.option for name, register in REGISTERS.items() if register.option}
FLAGS = {name: f"--{name.replace('_', '-')}" for name in OPTIONS}
FILING = [name for name in REGISTERS if name not in TEXTS]
"""The registers that say where a memory belongs, as opposed to what it says."""
checked = partial(checked_registers, CHECKS)


def or_default(name: str, value: Any) -> Any:
    """What a register reads as that holds `value`."""
    return DEFAULTS.get(name) if value is None else value
