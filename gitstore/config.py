""".nxs/config.toml: the team's settings.

The file arrives with a clone, so it is untrusted. No setting names a program, a URL,
a path or a ref: each is a number or one of a few words.
"""

import contextlib
import json
import os
import re
from typing import Any

from gitstore.base import libraries
from gitstore.base.errors import NxsError, Warn
from gitstore.base.files import write_atomic
from gitstore.base.textfile import decode, read_text
from gitstore.git.repository import Repository

PATH = ".nxs/config.toml"
MIN_BUDGET = 256

_WORDS = {"document.update": ("write", "commit"), "sync.ref": ("nxs", "branch")}
_WRITTEN = {
    "document.update": "write",
    "prime.budget": 9216,
    "sync.ref": "nxs",
    "review.required": False,
}
# An older release warns of a setting that it does not know, so a new file has only those above.
_DEFAULTS = _WRITTEN | {"capture.hints": True}
_AS_CREATED = "".join(
    "[{}]\n{} = {}\n\n".format(*dotted.split("."), json.dumps(value))
    for dotted, value in _WRITTEN.items()
)


class Config:
    """A setting is checked where it is used, so that a later release's value stops nothing else."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = _DEFAULTS | values

    @property
    def document_update(self) -> str:
        return str(self._get("document.update"))

    @property
    def document_follows_writes(self) -> bool:
        """Whether every change to the store regenerates the document, and not only a commit."""
        return self.document_update == "write"

    @property
    def prime_budget(self) -> int:
        return int(self._get("prime.budget"))

    @property
    def sync_ref(self) -> str:
        return str(self._get("sync.ref"))

    @property
    def review_required(self) -> bool:
        """What this file says. The default branch's copy can turn review on as well."""
        return bool(self._get("review.required"))

    @property
    def capture_hints(self) -> bool:
        return bool(self._get("capture.hints"))

    def check(self) -> None:
        for name in _DEFAULTS:
            self._get(name)

    def _get(self, name: str) -> Any:
        return checked(name, self._values[name], f" in {PATH}")


def exists(repo: Repository) -> bool:
    return _text(repo) is not None


def load(repo: Repository, warn: Warn) -> Config:
    return of_text(_text(repo), warn)


def of_text(text: str | None, warn: Warn = lambda warning: None) -> Config:
    if text and text.endswith("\n") and _AS_CREATED.startswith(f"{text}\n"):
        return Config({})  # Importing the parser takes a twentieth of a session start.
    values = {}
    for section, table in _tables(text).items():
        if not isinstance(table, dict):
            warn(f"{PATH}: '{section}' stands outside any [section] and is ignored")
            continue
        for name, value in table.items():
            if f"{section}.{name}" in _DEFAULTS:
                values[f"{section}.{name}"] = value
            else:
                warn(f"{PATH}: this version has no setting {section}.{name}; it is ignored")
    return Config(values)


def save(repo: Repository, changes: dict[str, Any]) -> bool:
    """Create the file or change settings in it, and say whether it was written."""
    before = _text(repo)
    text, tables = before or "", _tables(before)
    for dotted, value in ((_WRITTEN if before is None else {}) | changes).items():
        section, name = dotted.split(".")
        table = tables.setdefault(section, {})
        if (
            before is None
            or not isinstance(table, dict)
            or table.get(name, _DEFAULTS[dotted]) != value
        ):
            line = libraries.tomli_w.dumps({name: checked(dotted, value)})
            text = _with(text, section, name, line)
            tables[section] = (table if isinstance(table, dict) else {}) | {name: value}
        elif not table:
            del tables[section]
    if text == before:
        return False
    with contextlib.suppress(NxsError):
        if _tables(text) == tables:
            write_atomic(os.path.join(repo.root, PATH), text.encode())
            return True
    wanted = ", ".join(f"{dotted} = {json.dumps(value)}" for dotted, value in changes.items())
    cause = f"{PATH} is laid out so that nxs cannot change it and keep the rest"
    raise NxsError("validation", cause, remedy=f"set {wanted} by hand")


def _with(text: str, section: str, name: str, line: str) -> str:
    """Sets one line, so that comments and the order stay."""
    header = re.search(rf"(?m)^[ \t]*\[ ?{section} ?\].*\n?", text)
    if header is None:
        return f"{text.rstrip()}\n\n[{section}]\n{line}".lstrip()
    table = re.compile(rf"(?m)(?:^(?![ \t]*\[).*\n)*?^[ \t]*({name}[ \t]*=[ \t]*[^\s#]*)")
    if old := table.match(text, header.end()):
        return text[: old.start(1)] + line.rstrip() + text[old.end(1) :]
    return f"{text[: header.end()].rstrip()}\n{line}{text[header.end() :]}"


def _text(repo: Repository) -> str | None:
    path = os.path.join(repo.root, PATH)
    if os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        raise NxsError(
            "validation", f"{PATH} is behind a symlink", remedy="replace it with a plain file"
        )
    if os.path.exists(path):
        return read_text(path)
    if os.path.exists(os.path.join(repo.git_dir, "info", "sparse-checkout")):
        # A sparse checkout leaves the folder out, and the team's settings still apply.
        tracked = repo.staged(PATH)
        return None if tracked is None else decode(tracked, PATH)
    return None


def _tables(text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    try:
        return libraries.tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise NxsError(
            "validation", f"{PATH} is not valid TOML: {error}", remedy="correct it"
        ) from None


def checked(name: str, value: Any, where: str = "") -> Any:
    if name in _WORDS:
        sound, expected = value in _WORDS[name], " or ".join(f'"{word}"' for word in _WORDS[name])
    elif isinstance(_DEFAULTS[name], bool):
        sound, expected = isinstance(value, bool), "true or false"
    else:
        sound = type(value) is int and value >= MIN_BUDGET
        expected = f"a whole number of bytes, at least {MIN_BUDGET}"
    if not sound:
        raise NxsError("validation", f"{name}{where} is {value!r}", remedy=f"make it {expected}")
    return value
