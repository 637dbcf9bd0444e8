"""The project's instruction files, and which of their sections can become memories."""

import hashlib
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from gitstore.base import textfile
from gitstore.base.errors import NxsError, as_refusal
from gitstore.git.repository import Repository
from gitstore.git.worktree import ignored
from gitstore.log import Log, stored_entity
from gitstore.memory.registers import MAX_BODY

from . import sections
from .claude import index_entries
from .sections import Stretch
from .tools import place_of

MIGRATED = ("migration", "memory")
"""One entity in a module of its own. Its values are constant, so it never conflicts."""
SPLIT = "split:"
"""Before a file's name, its register that says that it was migrated by its headings."""
_NESTED = ("claude.md", "agents.md", "gemini.md")
_NAMES = (*_NESTED, "memory.md")
_COPILOT = ".github/copilot-instructions.md"
_GENERATED = re.compile(
    r"(?i)\b(auto-?generated|generated (by|from|file|with)|is generated|do not edit)\b"
)
# Instructions there belong to a dependency, a skill or a test, and not to this project.
_NOT_OURS = re.compile(
    r"(?i)(^|/)(node_modules|vendor|third[-_]party|site-packages|skills|fixtures|testdata)/"
)


class LeftOut(NamedTuple):
    """Something that stays where it is, and why."""

    source: str
    reason: str


class Handbook(NamedTuple):
    name: str
    digest: str
    sections: list[Stretch]

    @property
    def is_split(self) -> bool:
        return not all(part.whole for part in self.sections)


def read_all(log: Log) -> tuple[list[Handbook], list[LeftOut]]:
    root = log.repo.root
    at_root = [name for name in sorted(os.listdir(root)) if name.lower() in _NAMES]
    at_root.sort(key=lambda name: _NAMES.index(name.lower()))
    below = matching_files(log.repo, [_COPILOT, *(f"*/**/{name}" for name in _NESTED)])
    below.sort(key=lambda name: (bool(folder_of(name)), name))
    present, left = at_root, []
    for name in below:
        if reason := _passed_over(root, name):
            left.append(LeftOut(name, reason))
        elif os.path.lexists(os.path.join(root, name)):
            present.append(name)
    private = ignored(log.repo, (os.path.join(root, name) for name in present))
    for name in [name for name in present if os.path.join(root, name) in private]:
        left.append(LeftOut(name, "git ignores it, so it is not for the team"))
        present.remove(name)
    done = log.query(lambda db: stored_entity(db, *MIGRATED), missing_ok=True) if present else None
    books: dict[str, Handbook] = {}
    seen: dict[str, str] = {}
    # Of two names for one file, the one that is no symlink speaks for it.
    for name in sorted(present, key=lambda name: os.path.islink(os.path.join(root, name))):
        try:
            file = textfile.load(root, name)
        except (NxsError, OSError) as error:
            left.append(LeftOut(name, as_refusal(error).msg))
            continue
        if file.text is None:
            left.append(LeftOut(name, "it is a symlink to nothing"))
        elif seen.setdefault(file.path, name) != name:
            left.append(LeftOut(name, f"it is the same file as {seen[file.path]}"))
        else:
            books[name] = _read(name, file.text, bool(done and done.value(SPLIT + name)), left)
    return [books[name] for name in present if name in books], left


def _passed_over(root: str, name: str) -> str | None:
    """Why a file below the root is not read, though it has the name of an instruction file."""
    stem = name.rpartition("/")[2].partition(".")[0]
    if not is_own(name) or not is_handbook(name):
        return "it belongs to a dependency, a skill or a test"
    if place_of(os.path.join(root, *name.split("/")), root):
        return "it lies among a tool's rules or notes, which `nxm import` reads"
    if not stem.isupper() and name.lower() != _COPILOT:  # Such as a manual's page on Gemini.
        return f"below the root, tools read only {stem.upper()}.md; rename it if it is for agents"
    return None


def is_handbook(name: str) -> bool:
    """`name` is a path from the project's root."""
    *folders, file = name.lower().split("/")
    if {"", ".", ".."} & {*folders} or "\\" in name:
        return False
    return file in (_NESTED if folders else _NAMES) or name.lower() == _COPILOT


def folder_of(name: str) -> str:
    """The folder that a file's instructions are for; empty for the whole project."""
    if name.lower() == _COPILOT:
        return ""
    return re.sub(r"(?i)(^|/)\.(claude|gemini)$", "", name.rpartition("/")[0])


def digest(*texts: object) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]


def _read(name: str, text: str, was_split: bool, left: list[LeftOut]) -> Handbook:
    parts = sections.split(text)
    if was_split:  # What stayed behind then is no new file to be taken whole.
        parts = [p._replace(kind="other") if p.whole else p for p in parts]
    # Neither line ends nor what `nxs setup` and other tools maintain count as a change.
    own = [part for part in parts if part.kind != "managed" and part.body]
    book = Handbook(name, digest(*(part.body for part in own)), [])
    if own and not own[0].body.startswith("##") and _is_generated(own[0].body):
        left.append(LeftOut(name, "it is generated"))
        return book
    for part in parts:
        if reason := _stays(name, part):
            left.append(LeftOut(f"{name}:{part.line}", reason))
        elif part.kind == "section":
            book.sections.append(part)
    return book


def _is_generated(opening: str) -> bool:
    notices = (line for line in opening.split("\n")[:8] if line.lstrip().startswith(("<!--", ">")))
    return any(map(_GENERATED.search, notices))


def _stays(name: str, part: Stretch) -> str | None:
    """Why a part is not moved. None for one that is, and for a bare title."""
    if part.kind == "managed":
        return "a tool maintains this block"
    content = part.content
    if not content:
        return "the section is empty" if part.kind == "section" else None
    if part.kind == "other" and part.line == 1 and re.fullmatch(r"(?s)---\n.*\n---", content):
        return None  # Front matter.
    if part.kind == "other":
        return "this text is in no ## section; give it a heading to move it"
    if re.search(r"(?m)^@[\w.~/-]+\.md *$", content):
        return "the section includes a file with @, which works only where it stands"
    if name.lower() == "memory.md" and not index_entries(content)[1]:
        return "the section is an index of other files; give their folder to `nxm import`"
    if len(part.body.encode()) > MAX_BODY:
        return f"the section is larger than a memory's {MAX_BODY} bytes; split it"
    return None


def is_own(name: str) -> bool:
    return not _NOT_OURS.search(name)


def matching_files(repo: Repository, patterns: Iterable[str]) -> list[str]:
    """The files that match in any letter case, unless git ignores them."""
    specs = [f":(glob,icase){pattern}" for pattern in patterns]
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return sorted(set(repo.offline(*listing, "--", *specs).text.split("\0")[:-1]))


def own_files(repo: Repository, patterns: Iterable[str]) -> list[str]:
    return [name for name in matching_files(repo, patterns) if is_own(name)]
