"""Claude Code's memory folder: one Markdown file a memory, and MEMORY.md as their index."""

import json
import os
import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from gitstore.base.errors import NxsError
from gitstore.base.text import counted
from gitstore.base.textfile import read_text
from gitstore.git.repository import Repository
from gitstore.memory.registers import check_key

from .frontmatter import Page
from .source import Reading

INDEX = "memory.md"

_LINK = re.compile(
    r"\s*+(?:[-*+]\s++|\d++[.)]\s++)?[*_]*+\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
    r"\(<?((?:[^()<>]|\([^()]*+\))++)>?\)[*_]*+\s*+(?:[-—–:]++(?:\s++|$)|[—–:])?(.*)"
)


def default_folder(repo: Repository) -> str:
    """Where Claude Code keeps this project's memories.

    The project's shared settings come with a clone, so they cannot point an import elsewhere.
    """
    shared = _configured(os.path.join(repo.root, ".claude", "settings.json"))
    if shared and not os.path.realpath(shared).startswith(os.path.join(repo.root, "")):
        shared = None
    chosen = [_local(repo), shared, _users(), *_by_slug(repo)]
    return next(filter(os.path.isdir, filter(None, chosen)), next(filter(None, chosen)))


def folders(repo: Repository) -> list[str]:
    """Every folder in which it may have kept them."""
    shared = _configured(os.path.join(repo.root, ".claude", "settings.json"))
    return [*dict.fromkeys(filter(None, [_local(repo), shared, _users(), *_by_slug(repo)]))]


def own_files(repo: Repository, paths: Iterable[str]) -> set[str]:
    """Those that lie in a memory folder of any project, or among the user's own settings."""

    def is_in(path: str, *places: str) -> bool:
        tops = (os.path.join(os.path.realpath(place), "") for place in places)
        return os.path.realpath(path).startswith(tuple(tops))

    memory = [*folders(repo), os.path.join(_home(), "projects")]
    return {
        p for p in paths if is_in(p, *memory) or (is_in(p, _home()) and not is_in(p, repo.root))
    }


def _home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")


def _local(repo: Repository) -> str | None:
    return _configured(os.path.join(repo.root, ".claude", "settings.local.json"))


def _users() -> str | None:
    return _configured(os.path.join(_home(), "settings.json"))


def _configured(settings: str) -> str | None:
    """Its `autoMemoryDirectory`. Like Claude Code, this passes over a broken file or value."""
    if not os.path.isfile(settings):
        return None
    try:
        folder = os.path.expanduser(json.loads(read_text(settings))["autoMemoryDirectory"])
    except (NxsError, OSError, ValueError, RecursionError, LookupError, TypeError):
        return None
    return os.path.normpath(folder) if os.path.isabs(folder) and "\0" not in folder else None


def _by_slug(repo: Repository) -> list[str]:
    """Linked worktrees share the main one's."""
    main, name = os.path.split(repo.common_dir)
    return [
        os.path.join(_home(), "projects", re.sub("[^A-Za-z0-9]", "-", root), "memory")
        for root in ([repo.root, main] if name == ".git" else [repo.root])
    ]


def index_entries(text: str) -> tuple[list[tuple[str, str]], list[int]]:
    """Each link's target and summary, and the numbers of the lines that hold something else."""
    entries: list[list[str]] = []
    prose = []
    wrapping = False
    for number, line in enumerate(text.split("\n"), 1):
        if found := _LINK.match(line):
            entries.append([posixpath.normpath(unquote(found[1].strip())), found[2]])
            wrapping = True
        elif wrapping and re.match(r"\s++(?![-*+]\s)\S", line):
            entries[-1].append(line)
        else:
            wrapping = False
            if line.strip(" \t-") and not line.startswith("#"):
                prose.append(number)
    return [(path, " ".join(map(str.strip, parts))) for path, *parts in entries], prose


def summaries(reading: Reading, index: str, text: str, names: list[str]) -> dict[str, str]:
    """What the index says of each of the folder's files, in its order. No link is followed."""
    entries, prose = index_entries(text)
    known = {name.lower(): name for name in names} | {name: name for name in names}
    found: dict[str, str] = {}
    for path, summary in entries:
        if name := known.get(path) or known.get(path.lower()):
            found.setdefault(name, summary)
        else:
            outside = re.match(r"\.\./|/|~|\w+:", path)
            where = "leads out of the folder" if outside else "leads to no memory file"
            reading.skip(index, f"its link to {path} {where} and is not followed")
    if prose:
        reading.skip(
            index,
            f"it holds {counted(len(prose), 'line')} of text besides its links, from line "
            f"{prose[0]}; copy the file to the project's root and run `nxm migrate plan`",
        )
    return found


def own_key(page: Page) -> str | None:
    """The file's `name:`, where that can be a key."""
    try:
        return check_key(page.text("name"))
    except NxsError:
        return None
