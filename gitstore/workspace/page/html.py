"""Rendering the page. Stored text stays text, and the page's policy lets nothing else load."""

import base64
import hashlib
import os
from importlib.resources import files
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from gitstore.base.errors import NxsError
from gitstore.base.files import StrPath, write_atomic
from gitstore.base.text import counted, first_line
from gitstore.base.userdirs import cache_folder, make_private
from gitstore.base.visible import visible, visible_line
from gitstore.git.repository import Repository

from .contents import Card, Contents

_LONGEST_MARKDOWN = 100_000
_MOST_DIFF_LINES = 60
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


_MARKDOWN = _Markdown("js-default").disable("image")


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
    environment.filters |= {"markdown": _markdown, "diff_lines": _diff_lines, "counted": counted}
    environment.filters["first_line"] = first_line
    style, script = _asset("page.css"), _asset("page.js")
    items = {item.id: item for lane in contents.lanes.values() for item in lane}
    waiting: dict[str, list[str]] = {}
    for item in items.values():
        for blocker in item.depends_on:
            waiting.setdefault(blocker, []).append(item.id)
    notes: dict[str, list[str]] = {}
    for card in contents.cards:
        for ref in card.memory.refs:
            notes.setdefault(ref, []).append(card.memory.key)
    return environment.from_string(_asset("page.html")).render(
        **contents._asdict(),
        data=[*map(_as_data, contents.cards)],
        known={card.memory.key for card in contents.cards},
        items=items,
        waiting=waiting,
        notes=notes,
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
        "text": memory.body,
        "html": _markdown(memory.body),
        "category": memory.category,
        "by": visible_line(f"{memory.author}, {memory.updated[:10]}"),
        "read": card.read,
        "mark": memory.origin,
        "flags": card.flags,
        "refs": memory.refs,
        "places": [visible_line(f"{name} {p}") for name, all_ in card.extras.items() for p in all_],
    }


def _markdown(text: str) -> Markup:
    if len(text) > _LONGEST_MARKDOWN:
        return Markup("<pre>{}</pre>").format(visible(text))
    tokens = _MARKDOWN.parse(visible(text.replace("\r\n", "\n")))
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the policy would refuse.
    # An entity can spell a hidden character too.
    return Markup(visible(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})))


def _diff_lines(diff: str) -> list[tuple[str, str]]:
    lines = diff.split("\n")
    shown = [
        (_DIFF_CLASSES.get(line[:1], "same"), line[:2000]) for line in lines[:_MOST_DIFF_LINES]
    ]
    more = len(lines) - len(shown)
    return [*shown, ("hunk", f"and {counted(more, 'more line')}")] if more else shown


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
