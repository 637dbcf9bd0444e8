"""The parents and dependencies with which the board offers the same work as beads."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from gitstore.board.graph import cycles, path_between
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
    _hand_down(items, issues, children)


def blockers(values: dict[str, Any]) -> list[str]:
    return [name.removeprefix(DEPENDENCY) for name in values if name.startswith(DEPENDENCY)]


def _status(issues: dict[str, Issue], item_id: str) -> str:
    return status_of(issues.get(item_id, {}))


def _awaited(link: BeadsLink, children: list[str], issues: dict[str, Issue]) -> list[str]:
    """A target that has no children yet is waited for itself."""
    if link.any_child and any(_status(issues, child) == "closed" for child in children):
        return []
    return [other for other in children or [link.target] if _status(issues, other) != "pinned"]


def _hand_down(items: Registers, issues: dict[str, Issue], children: dict[str, list[str]]) -> None:
    """Give each item the open blockers of its parent, but none that would wait for it in turn."""
    handed: dict[str, list[str]] = defaultdict(list)
    for parent in _from_the_top(items, children):
        if _status(issues, parent) in ("closed", "pinned"):
            continue
        waits = [b for b in blockers(items[parent]) + handed[parent] if _is_open(issues, b)]
        # A parent that waits for its own children does not hold their siblings up.
        waits = [b for b in dict.fromkeys(waits) if not _is_below(items, b, parent)]
        for child in children[parent]:
            if _is_open(issues, child):
                handed[child] = waits
    circles = cycles({i: blockers(values) + handed[i] for i, values in items.items()})
    for item_id, values in items.items():
        for blocker in handed[item_id]:
            if blocker not in circles.get(item_id, ()):
                values[DEPENDENCY + blocker] = True


def _is_open(issues: dict[str, Issue], item_id: str) -> bool:
    return _status(issues, item_id) != "closed"


def _is_below(items: Registers, item_id: str, top: str) -> bool:
    def above(node: str) -> list[str]:
        return [items[node]["parent"]] if "parent" in items.get(node, ()) else []

    return bool(path_between(item_id, top, above))


def _from_the_top(items: Registers, children: dict[str, list[str]]) -> Iterator[str]:
    """Each parent before its children. Items whose parents form a cycle are never reached."""
    waiting = [item_id for item_id, values in items.items() if values.get("parent") not in items]
    while waiting:
        yield (item_id := waiting.pop())
        waiting += dict.fromkeys(children[item_id])
