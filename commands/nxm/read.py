"""nxm recall, memories, index and search."""

from typing import Any

import click

from gitstore.base.text import first_line
from gitstore.memory.lines import listed_line, marked
from gitstore.memory.record import index_as_json

from ..boundary import Command
from ..output import complain, emit, wants_json, warn
from ..session import personal, store, workspace


@click.command(cls=Command, examples=["nxm recall paging", "nxm recall paging --json"])
@click.argument("key")
@personal
def recall(key: str, personal: bool) -> None:
    """Print a memory's text."""
    memory, _, stale, waits = store(personal).recall_with_remarks(key)
    emit(memory, memory.body, exact=True)
    if memory.personal and not personal:
        warn("this memory is personal: the team does not have it")
    if memory.pending:
        warn("this memory is pending: it shows a change of this clone that waits for review")
    if waits:
        warn(waits)
    if stale:
        confirm = f"nxm confirm {memory.key}{' --personal' if personal else ''}"
        warn(f"this memory may be stale: {stale}; correct it, or run `{confirm}`")


@click.command(
    cls=Command,
    examples=[
        "nxm memories jwt",
        "nxm memories --category rules --ordered",
        "nxm memories --about src/",
    ],
)
@click.argument("search", required=False)
@click.option("--category", metavar="SLUG", help="Only this category.")
@click.option("--scope", metavar="SCOPE", help="Only item, project or global.")
@click.option("--about", metavar="PATH", help="Only what is known about this file or folder.")
@click.option("--ordered", is_flag=True, help="In reading order instead of by key.")
@click.option("--limit", type=int, help="At most this many.")
@click.option("--offset", type=int, default=0, help="Skip this many first.")
@personal
def memories(search: str | None, personal: bool, **options: Any) -> None:
    """List memories, or those whose key or text holds SEARCH."""
    found = store(personal).list(search, **options)
    lines = () if wants_json() else (f"{m.label}  {first_line(m.body)}" for m in found)
    emit(found, "\n".join(lines))


@click.command(cls=Command, examples=["nxm index"])
@personal
def index(personal: bool) -> None:
    """Print every line that a session start could show."""
    listed = store(personal).index()
    patterns = {} if personal else workspace().memory.patterns()
    text = "".join(
        listed_line(m.key, m.introduction, marked(m.origin, patterns.get(m.key, "")))
        for m in listed
    )
    emit(index_as_json(listed), text.removesuffix("\n"))


@click.command(cls=Command, examples=["nxm search retry payment", "nxm search --limit 3 deploy"])
@click.argument("words", metavar="WORDS...", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="At most this many.")
def search(words: tuple[str, ...], limit: int) -> None:
    """Find memories by words in any order, best match first.

    Case, accents and word endings do not matter, and punctuation is never syntax.
    """
    hits = workspace().memory.search(" ".join(words), limit=limit)
    lines = (f"{hit.memory.label}  {hit.snippet}" for hit in hits)
    emit([hit.memory for hit in hits], "\n".join(lines))
    if limit and not hits and not wants_json():
        complain("no memory matches; `nxm memories TEXT` looks for a part of a word")
