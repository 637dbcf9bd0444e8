"""Two texts with their differences marked, word by word. All pure."""

import re
from typing import NamedTuple

from gitstore.base.diff import matching
from gitstore.base.jsonform import text_or_json
from gitstore.base.visible import visible

_CONTEXT = 120


class MarkedText(NamedTuple):
    """`tag` is del or ins for what only the old or the new text has, and otherwise empty."""

    tag: str
    text: str


def as_text(value: object) -> str:
    """A register's value."""
    return "" if value is None else text_or_json(value)


def merged(old: str, new: str) -> list[MarkedText]:
    """Without its ins it is `old`, and without its del `new`."""
    a, b = (re.findall(r"\w+|\s+|.", visible(text)) for text in (old, new))
    runs: list[MarkedText] = []
    removed = added = ""
    for is_equal, ours, theirs in matching(a, b):
        # A space that two changed phrases happen to share would only chop them up.
        if is_equal and not ((removed and added) and ours == [" "]):
            runs += (
                MarkedText("del", removed),
                MarkedText("ins", added),
                MarkedText("", "".join(ours)),
            )
            removed = added = ""
        else:
            removed, added = removed + "".join(ours), added + "".join(theirs)
    return [
        run for run in (*runs, MarkedText("del", removed), MarkedText("ins", added)) if run.text
    ]


def sides(old: str, new: str) -> tuple[list[MarkedText], list[MarkedText]]:
    """Each text whole."""
    runs = merged(old, new)
    return [run for run in runs if run.tag != "ins"], [run for run in runs if run.tag != "del"]


def around_changes(runs: list[MarkedText]) -> list[MarkedText]:
    """With the middle of each long unchanged stretch left out."""
    return [
        run
        if run.tag or len(run.text) < 3 * _CONTEXT
        else MarkedText("", f"{run.text[:_CONTEXT]} […] {run.text[-_CONTEXT:]}")
        for run in runs
    ]
