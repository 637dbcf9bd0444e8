"""The parents and dependencies with which the board offers the same work as beads."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from gitstore.board.item import DEPENDENCY

from .issues import BeadsLink, Issue, Skip, links_of, status_of

Registers = dict[str, dict[str, Any]]
"""Each item's registers, by its id."""


def add_links(
    items: Registers, issues: dict[str, Issue], on_board: Callable[[str], object], skip: Skip
) -> None:
    children: dict[str, list[str]] = defaultdict(list)
    gates = []
    for item_id, values in items.items():
        for link in links_of(issues[item_id]):
            kind, target, _ = link
            if target not in items and not on_board(target):
                skip(item_id, f"its link to {target}: there is no such item")
            elif kind == "waits-for":
                gates.append((item_id, link))
            elif kind == "parent-child" and values.setdefault("parent", target) == target:
                children[target].append(item_id)
            elif kind not in ("blocks", "conditional-blocks"):
                skip(item_id, f"its {kind} link to {target}: the board has none such")
            elif _status(issues, target) == "pinned":
                skip(item_id, f"its link to {target}: a pinned issue blocks nothing")
            else:
                values[DEPENDENCY + target] = True
                if kind != "blocks":
                    skip(item_id, f"the condition on its link to {target}: it simply waits")
    for item_id, link in gates:
        awaited = _awaited(link, [c for c in children[link.target] if c != item_id], issues)
        items[item_id] |= {DEPENDENCY + other: True for other in awaited}
        if link.any_child and len(awaited) > 1:
            skip(item_id, f"that any child of {link.target} will do: it waits for all of them")


def blockers(values: dict[str, Any]) -> list[str]:
    return [name.removeprefix(DEPENDENCY) for name in values if name.startswith(DEPENDENCY)]


def _status(issues: dict[str, Issue], item_id: str) -> str:
    return status_of(issues.get(item_id, {}))


def _awaited(link: BeadsLink, children: list[str], issues: dict[str, Issue]) -> list[str]:
    """A target that has no children yet is waited for itself."""
    if link.any_child and any(_status(issues, child) == "closed" for child in children):
        return []
    return [other for other in children or [link.target] if _status(issues, other) != "pinned"]
