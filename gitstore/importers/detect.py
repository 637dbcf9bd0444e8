"""Which kind of source a path is."""

import itertools
import os
import re

from gitstore.base.errors import NxsError
from gitstore.base.jsonfiles import records
from gitstore.base.textfile import read_stream
from gitstore.memory.document import FIRST_LINE, NAME
from gitstore.memory.document.text import conflict_line, is_reformatted, parse

from . import claude, exports, folders, frontmatter, graph, mulch, tools
from .handbooks import is_handbook
from .source import Reading, Remark

_JSON_FORMS = "an `nxm export`, a beads export, mulch's expertise and the MCP server-memory's file"
_KINDS = (
    f"PATH or --from takes {_JSON_FORMS}; a generated NEXUS_MEMORY.md; a folder of notes, such as "
    "Claude Code's; or a tool's rules, such as .cursor/rules"
)
# A file may open with records of its own, such as a header.
_RECORDS_TRIED = 20


def read_path(path: str, shown: str, root: str, allow_secret: bool) -> Reading:
    """`shown` is the path as the user gave it, and `root` the project's."""
    if not shown:
        raise NxsError("validation", "the path is empty", remedy=_KINDS)
    if not os.path.exists(path):
        raise NxsError("not_found", f"there is no {shown}", remedy=f"check the path. {_KINDS}")
    # A tool's folder is often a symlink to a shared one, so its own name comes first.
    given, real = os.path.abspath(path), os.path.realpath(path)
    path = given if os.path.realpath(given) == real else real
    name = os.path.basename(path)
    if os.path.isdir(path):
        return _read_folder(path, shown, root, allow_secret)
    place = tools.place_of(path, root)
    if folders.is_rule(name) or (place and _is_page_of(place.tool, name)):
        return folders.read(path, root, allow_secret)
    with open(path, "rb") as file:
        text = read_stream(file, shown)
    if not folders.is_markdown(name) or text.lstrip().startswith(FIRST_LINE):
        return read_text(text, shown, allow_secret, mulch.domain_of(path))
    if name.lower() == NAME.lower():
        remedy = "lacks the first line of a generated document, so another tool wrote it"
    elif is_handbook(name) or is_handbook(f".github/{name}"):
        remedy = (
            "is not one memory; import the folder of an index, "
            "or split the project's instruction files with `nxm migrate plan`"
        )
    elif (
        frontmatter.parse(text.replace("\r", "\n")).fields
        or name.lower().endswith(".instructions.md")
        or _has_index(os.path.dirname(path))
    ):
        return folders.read(path, root, allow_secret)
    else:
        remedy = f"is plain Markdown; keep it with `nxm remember --file`. {_KINDS}"
    raise NxsError("validation", f"{shown} {remedy}")


def read_text(text: str, shown: str, allow_secret: bool, domain: str = "") -> Reading:
    """`domain` is what the text's file stands for if it is one of mulch's."""
    if text.lstrip().startswith(FIRST_LINE):
        return _read_document(text.lstrip(), shown, allow_secret)
    if text.lstrip()[:1] not in ("", "{", "["):
        line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
        raise NxsError(
            "validation",
            f"{shown}, line {line}: neither JSON nor a generated document",
            remedy=_KINDS,
        )
    reading = _read_json(text, shown, domain, allow_secret)
    if not reading.candidates and not reading.skipped:
        reading.skip(shown, "it is empty; check the command that wrote it")
    return reading


def _read_folder(path: str, shown: str, root: str, allow_secret: bool) -> Reading:
    name = os.path.basename(path)
    # Some people keep these two folders in a repository of their own.
    may_be_repository = name in ("memory", "rules") or tools.place_of(path, root)
    if os.path.lexists(os.path.join(path, ".git")) and not may_be_repository:
        raise NxsError("validation", f"{shown} is a whole project", remedy=_KINDS)
    if name == ".mulch" and os.path.isdir(os.path.join(path, mulch.FOLDER)):
        path, shown = (os.path.join(folder, mulch.FOLDER) for folder in (path, shown))
    names = os.listdir(path)
    if os.path.basename(path) == mulch.FOLDER and any(n.endswith(".jsonl") for n in names):
        return mulch.read_folder(path, shown, allow_secret)
    inner = tools.place_below(path)
    reading = folders.read(inner or path, root, allow_secret)
    if inner and len(names) > 1:
        reading.notes.append(Remark(shown, None, f"only {os.path.basename(inner)} is read from it"))
    return reading


def _is_page_of(tool: tools.Tool, name: str) -> bool:
    is_other = name.lower() in (NAME.lower(), claude.INDEX)
    return name.lower().endswith(tool.suffixes) and not is_other


def _read_json(text: str, shown: str, domain: str, allow_secret: bool) -> Reading:
    """The first record of a known form tells the kind."""
    unknown = NxsError(
        "validation",
        f"{shown} is JSON of an unknown form",
        remedy=f"the known ones are {_JSON_FORMS}",
    )
    if re.match(r"\s*+\[\s*+[^{\]]", text):
        raise unknown
    lines, seen = records(text, shown), []
    for line, fields in itertools.islice(lines, _RECORDS_TRIED):
        seen.append((line, fields))
        whole = itertools.chain(seen, lines)
        if mulch.is_record(fields):
            return mulch.read_lines(whole, domain, allow_secret)
        if graph.is_record(fields):
            return graph.read_lines(whole, allow_secret)
        if exports.is_record(fields):
            return exports.read_lines(whole, shown, allow_secret)
    if seen:
        raise unknown
    return Reading("export", allow_secret)


def _has_index(folder: str) -> bool:
    return claude.INDEX in map(str.lower, os.listdir(folder))


def _read_document(text: str, shown: str, allow_secret: bool) -> Reading:
    parsed = parse(text)
    if parsed is None:
        raise NxsError(
            "validation",
            f"{shown} lacks its '## Index (N)' or '## Full text' heading",
            remedy="take an undamaged copy from git",
        )
    if line := conflict_line(text):
        raise NxsError(
            "validation",
            f"{shown}, line {line}: a merge conflict is still open",
            remedy="import each side by itself",
        )
    reading = Reading("document", allow_secret)
    reading.reformatted = is_reformatted(text)
    for number, (key, introduction, body) in enumerate(parsed.entries, 1):
        reading.offer(f"entry {number}", key, body, introduction)
    for stray in parsed.unmatched:
        reading.skip(shown, f"this belongs to no entry: {stray[:80]!r}")
    return reading
