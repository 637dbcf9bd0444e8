"""Keeping a project's Markdown formatters away from the files that nxs generates."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, write_atomic
from gitstore.base.textfile import path_within
from gitstore.git.repository import Repository
from gitstore.memory import CHANGE_FILES
from gitstore.memory.document import NAME
from gitstore.memory.review.branch import RECORDS

# Where a project names the tools that it runs.
_TOOL_LISTS = ("package.json", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml")
_CLI2_SETTINGS = ".markdownlint-cli2.jsonc"


class Formatter(NamedTuple):
    name: str
    own_files: str
    mention: bytes
    ignore_file: str
    generated: tuple[str, ...]


_FORMATTERS = (
    Formatter(
        "Prettier",
        r"\.prettier(rc(\..+)?|ignore)|prettier\.config\..+",
        rb"prettier",
        ".prettierignore",
        (NAME, RECORDS, CHANGE_FILES),
    ),
    Formatter(
        "markdownlint",
        r"\.markdownlint(rc|ignore|\..+)",
        rb"markdownlint(?!-cli2)",
        ".markdownlintignore",
        (NAME, CHANGE_FILES),
    ),
)
IGNORE_FILES = [formatter.ignore_file for formatter in _FORMATTERS]


def keep_away(repo: Repository) -> list[str]:
    """Add the missing ignore entries, and say what was added."""
    done = []
    for formatter, paths in _unguarded(repo):
        try:
            path = path_within(repo.root, formatter.ignore_file)
        except NxsError:
            continue  # `warnings` says why.
        old = read_bytes(path) or b""
        end = b"\r\n" if b"\r\n" in old else b"\n"
        if old and not old.endswith(b"\n"):
            old += end
        write_atomic(path, old + b"".join(name.encode() + end for name in paths))
        done.append(
            f"{formatter.ignore_file} now keeps {formatter.name} away from "
            f"{' and '.join(paths)}; commit it"
        )
    return done


def warnings(repo: Repository) -> Iterator[str]:
    for formatter, paths in _unguarded(repo):
        try:
            path_within(repo.root, formatter.ignore_file)
            remedy = f"`nxs doctor --repair` adds the entry to {formatter.ignore_file}"
        except NxsError as error:
            remedy = f"{error.cause}, so add the entry yourself"
        yield f"{formatter.name} would rewrite {' and '.join(paths)}; {remedy}"
    # It reads no ignore file, and its settings may be a program.
    settings = [name for name in os.listdir(repo.root) if name.startswith(".markdownlint-cli2.")]
    texts = b"".join(_text(repo, name) for name in (*settings, *_TOOL_LISTS))
    if (settings or b"markdownlint-cli2" in texts) and NAME.encode() not in texts:
        yield (
            f'markdownlint-cli2 would check {NAME}; add "{NAME}" to "ignores" in '
            f"{next(iter(settings), _CLI2_SETTINGS)}"
        )


def _unguarded(repo: Repository) -> Iterator[tuple[Formatter, list[str]]]:
    files = os.listdir(repo.root)
    tools = b"".join(_text(repo, name) for name in _TOOL_LISTS)
    for formatter in _FORMATTERS:
        configured = any(re.fullmatch(formatter.own_files, name) for name in files)
        if configured or re.search(formatter.mention, tools):
            # Both ignore files have git's syntax.
            rules = f"core.excludesFile={os.path.join(repo.root, formatter.ignore_file)}"
            asked = ("-c", rules, "check-ignore", "--no-index", "--", *formatter.generated)
            ignored = repo.git(*asked, check=False).text.split("\n")
            if paths := [name for name in formatter.generated if name not in ignored]:
                yield formatter, paths


def _text(repo: Repository, name: str) -> bytes:
    path = os.path.join(repo.root, name)
    return read_bytes(path) or b"" if os.path.isfile(path) else b""
