"""The guide command of every program: the manual, which is installed with the package."""

from importlib.resources import files

import click

from gitstore import NxsError

from .boundary import Command
from .output import emit

# By what a reader wants to do: start, use, look up, go beyond memory, and work on nxs.
_ORDER = """
    first-day guards adopt agents retrieval curation team import erase git
    concepts commands reference hosts import-reference python changelog
    board-and-chat pair pair-reference sidekicks
    design format performance contributing
""".split()


def _pages() -> dict[str, str]:
    folder = files("gitstore.docs")
    return {name: (folder / f"{name}.md").read_text(encoding="utf-8") for name in _ORDER}


def _title(text: str) -> str:
    return text.partition("\n")[0].lstrip("# ")


def _matching(topic: str, pages: dict[str, str]) -> list[str]:
    """By name, else by a part of a name, else by a word in a heading: `mcp` finds `agents`."""
    word = topic.lower().removesuffix(".md")
    return (
        [name for name in pages if name == word]
        or [name for name in pages if word in name]
        or [name for name, text in pages.items() if word in _title(text).lower()]
        or [
            name
            for name, text in pages.items()
            if any(line.startswith("## ") and word in line.lower() for line in text.split("\n"))
        ]
    )


@click.command(cls=Command, examples=["nxm guide", "nxm guide import"])
@click.argument(
    "topic",
    required=False,
    shell_complete=lambda _ctx, _param, start: [n for n in _pages() if n.startswith(start)],
)
def guide(topic: str | None) -> None:
    """Print a page of the manual, or list the pages. Needs no repository."""
    pages = _pages()
    program = click.get_current_context().find_root().info_name
    if topic is None:
        width = max(map(len, pages), default=0)
        lines = "".join(f"{name:{width}}  {_title(text)}\n" for name, text in pages.items())
        emit(
            [{"topic": name, "title": _title(text)} for name, text in pages.items()],
            f"{lines}\nRead one with `{program} guide TOPIC`.",
        )
        return
    found = _matching(topic, pages)
    if len(found) != 1:
        choices = ", ".join(found or pages)
        raise NxsError(
            "not_found", f"no one page is about {topic!r}", remedy=f"choose from {choices}"
        )
    text = pages[found[0]]
    emit({"topic": found[0], "title": _title(text), "text": text}, text.removesuffix("\n"))
