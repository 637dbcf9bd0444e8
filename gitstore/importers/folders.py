"""Sources with one file a memory: the folders of notes and of rules that tools keep."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gitstore.base.errors import NxsError, as_refusal
from gitstore.base.textfile import check_size, read_text
from gitstore.memory.document import FIRST_LINE
from gitstore.memory.registers import MAX_BODY

from . import claude, decisions, frontmatter, tools
from .frontmatter import Page
from .keys import typeable
from .source import Reading, fitting
from .tools import CLAUDE, CLINE, CURSOR, MARKDOWN, Tool

# In UTF-16 and with CRLF, a file of this size may still be one memory.
_LARGEST = 4 * MAX_BODY
_NO_RULES_OF_CLINE = ("workflows/", "hooks/", "skills/")


class _Folder(NamedTuple):
    tool: Tool
    path: str
    names: list[str]
    """All that lies below it."""
    owner: str = ""
    """For a tool's folder that is nested in the project, the folder that its rules are for."""
    only_in: str = ""
    """The tool's mode, if it loads them in that one alone."""


def is_rule(name: str) -> bool:
    """Whether its name alone says so."""
    return name.lower().endswith((*CURSOR.suffixes, ".clinerules", ".windsurfrules"))


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN)


def read(path: str, root: str, allow_secret: bool) -> Reading:
    """A folder, or one file of it. Every other file in a folder is named in the receipt."""
    folder = _folder(path, root)
    reading = Reading(folder.tool.kind, allow_secret, folder=folder.path)
    reading.indexes = [name for name in folder.names if _is_index(folder, name)]
    inner = os.path.relpath(path, folder.path).replace(os.sep, "/")
    if not os.path.isdir(path):
        # The index beside it still gives its summary.
        beside = _index(Reading(reading.kind, allow_secret), folder)
        _read(reading, folder, [inner], {inner: beside.get(inner, "")}, named=True)
        return reading
    names = [name for name in folder.names if inner == "." or name.startswith(f"{inner}/")]
    paths = (os.path.join(folder.path, name) for name in names if _is_wanted(folder, name))
    sizes = (os.path.getsize(path) for path in paths if os.path.isfile(path))
    check_size(sum(size for size in sizes if size <= _LARGEST), path)
    _read(reading, folder, names, _index(reading, folder) if inner == "." else {})
    return reading


def walk(folder: str, prefix: str = "") -> Iterator[str]:
    """Paths below `folder`, sorted, with '/'. Hidden folders and symlinks are not entered."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            yield from walk(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name


def _folder(path: str, root: str) -> _Folder:
    """Within a tool's place, that is all of it, so that a file has one key however it is read."""
    if place := tools.place_of(path, root):
        top = place.path if os.path.isdir(place.path) else os.path.dirname(place.path)
        names = [*walk(top)] if top == place.path else [os.path.basename(place.path)]
        nested = place.tool.has_rules and place.owner.startswith(os.path.join(root, ""))
        owner = os.path.relpath(place.owner, root).replace(os.sep, "/") if nested else ""
        tool = place.tool
        if tool is CURSOR and not any(map(is_rule, names)):
            tool = tool._replace(suffixes=MARKDOWN)
        elif is_rule(path) and not path.lower().endswith(tool.suffixes):
            tool = CURSOR
        return _Folder(tool, top, names, owner, place.only_in)
    if os.path.isdir(path):
        names = [*walk(path)]
        return _Folder(_guessed(path, names), path, names)
    top, name = os.path.split(path)
    return _Folder(_guessed(top, [name]), top, os.listdir(top))


def _guessed(folder: str, names: list[str]) -> Tool:
    """The kind of most files."""
    mdc = sum(name.lower().endswith(CURSOR.suffixes) for name in names)
    pages = [name for name in names if is_markdown(name)]
    if mdc and (mdc >= len(pages) or "rules" in os.path.basename(folder)):
        return CURSOR
    if claude.INDEX in map(str.lower, names):
        return CLAUDE
    unread = _Folder(CLAUDE, folder, [])
    texts = ((name, _text(Reading("claude", True), unread, name) or "") for name in pages[:100])
    votes = Counter(tools.by_content(name, frontmatter.parse(text)) for name, text in texts)
    found = next((tool for tool, _ in votes.most_common() if tool), CLAUDE)
    # A rule that always holds has no front matter, so a folder so named needs only one that has.
    named_so = re.search("rules|steering|instructions", os.path.basename(folder).lower())
    return found if named_so or 2 * votes[found] >= votes.total() else CLAUDE


def _index(reading: Reading, folder: _Folder) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in folder.names:
        if _is_index(folder, name) and (text := _text(reading, folder, name)) is not None:
            found |= claude.summaries(reading, name, text, folder.names)
    return found


def _is_index(folder: _Folder, name: str) -> bool:
    return not folder.tool.has_rules and name.lower() == claude.INDEX


def _is_wanted(folder: _Folder, name: str) -> bool:
    in_own_folder = folder.tool.kind == "cursor" and name.lower().endswith("/rule.md")
    return in_own_folder or name.lower().endswith(folder.tool.suffixes)


def _read(
    reading: Reading, folder: _Folder, names: list[str], index: dict[str, str], named: bool = False
) -> None:
    unused: set[str] = set()
    homes = {_home_and_stem(name) for name in folder.names if _is_wanted(folder, name)}
    stems = Counter(stem for _, stem in homes)
    whole = len(names) == len(folder.names)
    for name in dict.fromkeys([*index, *names]):  # The index's order is its author's.
        if _is_index(folder, name) or (text := _text(reading, folder, name, named)) is None:
            continue
        page = decisions.with_status(frontmatter.parse(text))
        if folder.tool.has_rules:
            _offer_rule(reading, folder, name, page, _keys(folder, name, page, stems, whole))
            used = tools.FIELDS
        else:
            own = claude.own_key(page)
            keys = _Keys(own) if own else _keys(folder, name, page, stems, whole)
            lines = [
                decisions.introduction(page, line)
                for line in (page.text("description"), index.get(name, ""))
            ]
            key = reading.offer(
                name, keys.key, page.body, *lines, notes=page.problems, others=keys[1:]
            )
            if key and index.get(name) and not fitting(lines[:1]):
                reading.summarised.add(key)
            used = {"name", "description"} if own else {"description"}
        unused |= {field for field in page.fields.keys() - used if page.text(field)}
    reading.note_unused("front matter", unused - decisions.FIELDS)


class _Keys(NamedTuple):
    key: str
    aliases: tuple[str, ...] = ()
    namesakes: tuple[str, ...] = ()


def _home_and_stem(name: str) -> tuple[str, str]:
    home, file = posixpath.split(name)
    if home and file.lower() == "rule.md":
        home, file = posixpath.split(f"{home}.md")
    stem = re.sub(r"(?i)\.instructions$", "", os.path.splitext(file)[0]).lstrip(".")
    return home, typeable(stem) or stem


def _keys(folder: _Folder, name: str, page: Page, stems: Counter[str], whole: bool) -> _Keys:
    """The file's stem, after what its rules are for, and after its folders if it has a twin."""
    home, stem = _home_and_stem(name)
    prefix = folder.owner + (f"/{folder.only_in}" if folder.only_in else "")
    short, long = (typeable(f"{prefix}/{part}/{stem}") or stem for part in ("", home))
    is_twin = stems[stem] > 1
    bare = re.sub(r"\s+", "-", os.path.splitext(posixpath.basename(name))[0].lstrip(".").strip())
    released = (is_markdown(name) and claude.own_key(page)) or bare
    # A key without the folder may be another file's, unless all files are seen together.
    if prefix or (is_twin and not whole):
        return _Keys(long if is_twin else short, (long,), (released, short))
    return _Keys(long if is_twin else short, (long, released, short))


def _offer_rule(reading: Reading, folder: _Folder, name: str, page: Page, keys: _Keys) -> None:
    filing, notes = tools.filed(folder.tool, page, folder.owner, folder.only_in)
    line, notes = decisions.introduction(page, page.text("description")), page.problems + notes
    reading.offer(name, keys.key, page.body, line, filing=filing, notes=notes, others=keys[1:])


def _text(reading: Reading, folder: _Folder, name: str, named: bool = False) -> str | None:
    """The file's text with LF line ends, or None with the reason in the receipt."""
    path = os.path.join(folder.path, name)
    try:
        if not named and name.rpartition("/")[2].startswith("."):
            reason = "it is hidden"
        elif not named and os.path.islink(path):
            reason = "it is a symlink, which is not followed; import its target"
        elif not named and folder.tool is CLINE and name.startswith(_NO_RULES_OF_CLINE):
            reason = f"Cline's {name.partition('/')[0]} are no rules"
        elif not _is_wanted(folder, name) or not os.path.isfile(path):
            reason = f"it is not a {folder.tool.suffixes[0]} file"
        elif os.path.getsize(path) > _LARGEST:
            reason = f"it is larger than a memory's {MAX_BODY} bytes; split it"
        elif (text := read_text(path)).startswith(FIRST_LINE):
            reason = "it is a generated document; import it by itself"
        else:
            return text.replace("\r", "\n")
    except (NxsError, OSError) as error:
        reason = as_refusal(error).msg.replace(path, "it")
    reading.skip(name, reason)
    return None
