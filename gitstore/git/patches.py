"""The lines that a diff adds to each file, and those that it removes."""

import codecs
import os
from collections.abc import Iterator
from typing import NamedTuple

from .repository import Repository

PLAIN_DIFF = (
    *("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative"),
    *("--src-prefix=a/", "--dst-prefix=b/"),
)
"""Whatever the user has configured."""


class FilePatch(NamedTuple):
    path: str
    added: dict[int, str]
    """By their numbers in the new file."""
    removed: list[str]


def patches(repo: Repository, *revisions: str) -> Iterator[FilePatch]:
    printed = repo.git(*PLAIN_DIFF, "-M", "-U0", "--inter-hunk-context=0", *revisions, "--").out
    for part in (b"\n" + printed).split(b"\ndiff --git ")[1:]:
        head, *hunks = part.split(b"\n@@ ")
        patch = FilePatch(_path(head.rpartition(b"\n+++ ")[2]), {}, [])
        for hunk in hunks:
            ranges, *lines = hunk.decode(errors="replace").split("\n")
            first = int(ranges.split()[1].partition(",")[0])
            patch.added.update(enumerate((x[1:] for x in lines if x.startswith("+")), first))
            patch.removed.extend(line[1:] for line in lines if line.startswith("-"))
        if patch.added:
            yield patch


def _path(named: bytes) -> str:
    name = named.removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name).removeprefix("b/")
