"""Rendering the page. Stored text stays text, and the page's policy lets nothing else load."""

import base64
import hashlib
import os
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath, write_atomic
from gitstore.base.text import counted, first_line
from gitstore.base.userdirs import cache_folder, make_private
from gitstore.base.visible import visible, visible_line
from gitstore.git.repository import Repository

from .contents import Card, Contents

_SCRIPTS = ("elements.js", "stem.js", "search.js", "list.js", "page.js")
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def write_page(repo: Repository, contents: Contents, out: StrPath | None) -> str:
    if not out:
        make_private(folder := cache_folder(repo.common_dir))
        out = os.path.join(folder, "memory.html")
    path = os.path.realpath(out)
    if os.path.exists(path) and not os.path.isfile(path):
        raise NxsError(
            "validation", f"{out} is not a plain file", remedy="give --out a file's name"
        )
    write_atomic(path, _render(contents).encode(errors="replace"))
    return path


def _render(contents: Contents) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"diff_lines": _diff_lines, "counted": counted, "first_line": first_line}
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    items = {item.id: item for lane in contents.lanes.values() for item in lane}
    memories = [card.memory for card in contents.cards]
    firsts = {first.thread: first for first, *_ in contents.threads}
    return environment.from_string(_asset("page.html")).render(
        **contents._asdict(),
        data={"memories": [*map(_as_data, contents.cards)], "leads": contents.leads},
        known={memory.key for memory in memories} | contents.leads.keys(),
        items=items,
        firsts=firsts,
        waiting=_inverted((item.id, item.depends_on) for item in items.values()),
        notes=_inverted((memory.key, memory.refs) for memory in memories),
        talks=_inverted((thread, [first.ref]) for thread, first in firsts.items() if first.ref),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )


def _as_data(card: Card) -> dict[str, Any]:
    """What the script needs. It shows a few at a time, which keeps a large store quick."""
    memory = card.memory
    return {
        "key": memory.key,
        "label": visible_line(memory.key),
        "line": visible_line(memory.introduction or ""),
        "text": visible(memory.body),
        "category": memory.category,
        "by": visible_line(f"{memory.author}, {memory.updated[:10]}"),
        "read": card.read,
        "mark": memory.origin,
        "flags": card.flags,
        "refs": [*map(visible_line, memory.refs)],
        "places": [*map(visible_line, card.places)],
        "guards": [*map(visible_line, card.guards)],
    }


def _inverted(links: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {}
    for source, targets in links:
        for target in targets:
            sources.setdefault(target, []).append(source)
    return sources


def _diff_lines(diff: str) -> list[tuple[str, str]]:
    return [(_DIFF_CLASSES.get(line[:1], "same"), line) for line in diff.split("\n")]


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
