"""Which files a brief lets the sidekick write."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice

from gitstore.base.globs import alternatives
from gitstore.pair.outcome import Exit, Refusal

from .document import is_nothing

_LABEL = re.compile(
    r"[\s#*_+-]*(may|must\s+not)\s+write\b(?:\*\*|__)?:?(?:(?:\*\*|__)(?=\s|$))?", re.I
)
_ENTRY = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(.*)")
_QUOTED = re.compile(r'`([^`]+)`|"([^"]+)"|“([^”]+)”')
_MOST_FORMS = 128
# No path is longer, and `fnmatch` takes quadratic time to read a glob.
_LONGEST_GLOB = 4096


@dataclass(frozen=True)
class WriteScope:
    allowed: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()


def parse_scope(section: str) -> WriteScope:
    lists: dict[bool, list[str]] = {}
    current = None
    for line in section.splitlines():
        if label := _LABEL.match(line):
            current = lists.setdefault(label[1].lower() == "may", [])
            current += _patterns(line[label.end() :])
        elif entry := _ENTRY.fullmatch(line):
            if current is not None:
                current += _patterns(entry[1])
        elif line.rstrip(" *").endswith(":"):
            current = None  # Another list starts, such as `may read:`.
    if True not in lists:
        raise Refusal(
            Exit.USAGE,
            "the brief's Scope has no `may write:` list",
            remedy="add one, with `- none` for read-only work",
        )
    return WriteScope(tuple(lists[True]), tuple(lists.get(False, ())))


def parse_effect(text: str, *, may_ban: bool) -> WriteScope:
    """The `scope effect` of a steer or a note."""
    if is_nothing(text):
        return WriteScope()
    if text.count("`") == 2:
        text = text[1:-1] if text[0] == text[-1] == "`" else text
    label = _LABEL.match(text)
    patterns = tuple(_patterns(text[label.end() :])) if label else ()
    if label and patterns and label[1].lower() == "may":
        return WriteScope(allowed=patterns)
    if patterns and may_ban:
        return WriteScope(banned=patterns)
    forms = "`none`, `may write: GLOB`" + (" or `must not write: GLOB`" if may_ban else "")
    raise Refusal(
        Exit.USAGE, f"scope effect '{text}' is not understood here", remedy=f"write {forms}"
    )


def outside(
    paths: Iterable[str], brief: WriteScope, effects: Iterable[WriteScope] = ()
) -> list[str]:
    """The paths that the brief, changed by `effects` in their order, does not allow."""
    layers = [brief, *effects]
    return [path for path in paths if not _allowed(path, layers)]


def _allowed(path: str, layers: list[WriteScope]) -> bool:
    granted = False
    bans: list[str] = []
    for layer in layers:
        for grant in layer.allowed:
            if matches(grant, path):
                granted = True
                # Only a grant that aims inside a ban lifts it; a broad one leaves it standing.
                bans = [ban for ban in bans if not matches(ban, grant)]
        bans += [ban for ban in layer.banned if matches(ban, path)]
    return granted and not bans


def matches(pattern: str, path: str) -> bool:
    """`*` crosses slashes, `**/` may match nothing, and a folder covers what is below it."""
    pattern, path = (unicodedata.normalize("NFC", text) for text in (pattern, path))
    pattern = pattern.removeprefix("./").lstrip("/")
    if pattern in ("", "."):
        return True
    return any(
        fnmatchcase(path, form) or fnmatchcase(path, form.rstrip("/") + "/*")
        for form in _forms(pattern)
    )


def _forms(pattern: str) -> set[str]:
    """Plain globs that together mean `pattern`. Brackets also match themselves, as in `[id]`."""
    if len(pattern) > _LONGEST_GLOB:
        raise Refusal(
            Exit.USAGE,
            f"the glob '{pattern[:40]}…' is longer than {_LONGEST_GLOB} characters",
            remedy="put the path in backquotes, apart from any remark",
        )
    # Each `**/` is one more choice: no folder, or any.
    choices = alternatives(pattern.replace("**/", "{,*/}"), keep_lone=True)
    forms = [*islice(choices, _MOST_FORMS + 1)]
    if len(forms) <= _MOST_FORMS:
        return {*forms, *(form.replace("[", "[[]") for form in forms)}
    raise Refusal(
        Exit.USAGE, f"the glob '{pattern}' has too many alternatives", remedy="split it up"
    )


def _patterns(entry: str) -> list[str]:
    """The paths that an entry starts with. A remark may follow: `src/io.py (the reader)`."""
    entry = entry.strip()
    if quoted := re.match(rf"(?:(?:{_QUOTED.pattern})(?:[\s,]|and\b)*)+", entry):
        patterns = ["".join(groups) for groups in _QUOTED.findall(quoted[0])]
    else:
        remark = r"\s(?:\(|(?:#|—|--)\s)" if entry.endswith(")") else r"\s(?:#|—|--)\s"
        patterns = [re.split(remark, entry, maxsplit=1)[0].strip()]
        if "," in patterns[0]:
            raise Refusal(
                Exit.USAGE,
                f"the scope entry '{entry}' holds a comma",
                remedy="give each path its own bullet, "
                "or put a path that really has a comma in backquotes",
            )
    for pattern in patterns:
        _forms(pattern)  # Refuses a runaway glob now, not at the first check-in.
    return [pattern for pattern in patterns if not is_nothing(pattern)]
