"""Importing a beads export: its issues become items, and its links parents and dependencies."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.jsonfiles import records
from gitstore.base.secrets import screen
from gitstore.base.text import check_name, counted
from gitstore.base.textfile import read_text
from gitstore.base.times import utc
from gitstore.log import Log

from . import writes
from .graph import cycles, path_between
from .item import DEPENDENCY, MODULE, checked

Issue = dict[str, Any]
Skip = Callable[[str, str], None]
"""Gets an issue's id or a line's number, and why it or a part of it is left out."""
# The board has no field for these, so they follow the description.
_APPENDED = (
    *("design", "acceptance_criteria", "notes", "labels", "comments"),
    *("assignee", "external_ref", "due_at", "defer_until"),
)
_KEPT = {
    *("_type", "id", "title", "description", "status", "priority", "issue_type", "close_reason"),
    *("dependencies", "parent", "pinned", "ephemeral", "wisp", "is_template", *_APPENDED),
}
_KEPT_IN_LISTS = {
    "dependencies": {"issue_id", "depends_on_id", "id", "type", "dependency_type"},
    "comments": {"issue_id", "author", "text"},
}
# Beads runs itself with issues of these types, and never offers them as work.
_NO_WORK = ("merge-request", "gate", "molecule", "message", "agent", "role", "rig")
Registers = dict[str, dict[str, Any]]
"""Each item's registers, by its id."""


class BeadsLink(NamedTuple):
    kind: str
    target: str
    any_child: bool = False
    """For `waits-for`: one closed child of the target is enough."""


class Hold(NamedTuple):
    """Why beads does not offer an issue, until when, and whether that goes for its children."""

    cause: str
    until: str | None = None
    children: bool = False


def read_issues(path: str, skip: Skip) -> dict[str, Issue]:
    """By id. A merge can leave an id on several lines, of which the newest counts."""
    issues: dict[str, Issue] = {}
    lines: dict[str, int] = {}
    for line, record in records(read_text(path), path):
        kind, place = record.get("_type", "issue"), f"line {line}"
        if "_schema" in record and "id" not in record:
            continue
        if kind != "issue":
            remedy = "; `nxm import` reads it" if kind == "memory" else ""
            skip(place, f"it is a {kind}, not an issue{remedy}")
            continue
        try:
            item_id = check_name(record.get("id", ""), "the id")
        except NxsError as error:
            raise NxsError(
                "validation",
                f"{path}, {place} is no beads issue: {error.msg}. Nothing was imported",
                remedy="give the output of `bd export`; `nxm import` reads stores of memories",
            ) from None
        if item_id in issues:
            earlier, later = (time_of(one, "updated_at") for one in (issues[item_id], record))
            if later and earlier > later:
                skip(item_id, f"{place} is an older copy of line {lines[item_id]}")
                continue
            skip(item_id, f"line {lines[item_id]} is an older copy of {place}")
        issues[item_id], lines[item_id] = record, line
    if not issues:
        raise NxsError(
            "validation", f"{path} holds no issue", remedy="give the output of `bd export`"
        )
    return issues


def time_of(issue: Issue, name: str) -> str:
    """Empty where the field holds no time."""
    return utc(str(issue.get(name))) or ""


def status_of(issue: Issue) -> str:
    return re.sub("[- ]", "_", str(issue.get("status") or "open").strip().lower())


def values_of(issue: Issue, allow_secret: bool) -> dict[str, Any]:
    """The registers that follow from the issue alone, but for its deferral."""
    status = status_of(issue)
    if status in ("tombstone", "deleted"):
        raise NxsError("not_found", "it was deleted in beads")
    extras = {name: issue.get(name) for name in _APPENDED}
    extras["status_in_beads"] = None if status in ("open", "in_progress", "closed") else status
    extras["marked_in_beads"] = ", ".join(_flags(issue))
    known: dict[str, Any] = {}
    for name, given in (("type", issue.get("issue_type")), ("priority", issue.get("priority"))):
        try:
            known |= checked(**{name: None if given is None else str(given).strip().lower()})
        except NxsError:  # No reason to leave the whole issue out.
            extras[f"{name}_in_beads"] = given
    if status in ("in_progress", "hooked"):
        # No replica's own claim: two clones that import the same export must agree.
        known |= checked(claim={"by": extras.pop("assignee") or "unknown", "replica": ""})
    closed = status == "closed"
    if not closed:
        extras["close_reason"] = issue.get("close_reason")
    parts = [_as_text(issue.get("description") or "")]
    parts += [f"{n.replace('_', ' ').capitalize()}:\n{_as_text(v)}" for n, v in extras.items() if v]
    values = checked(
        title=" ".join(str(issue.get("title") or "").split()),
        description="\n\n".join(filter(str.strip, parts)) or None,
        closed=closed or None,
        reason=(issue.get("close_reason") or "closed in beads") if closed else None,
    )
    if not allow_secret:
        screen("it", issue.get("id"), values, known)
    return values | known


def hold_of(issue: Issue, now: str) -> Hold | None:
    """What keeps the issue out of `bd ready`, other than its links and being taken or closed."""
    status, raised = status_of(issue), _flags(issue)
    if status == "closed":
        return None
    until = time_of(issue, "defer_until")
    dated = until > now
    kind = str(issue.get("issue_type")).strip().lower()
    causes = [] if status in ("open", "in_progress") else [status]
    causes += raised + ([f"as type {kind}"] if kind in _NO_WORK else [])
    if dated and causes in ([], ["deferred"]):
        return Hold("deferred", until, children=True)
    if not causes:
        return None
    return Hold(causes[0], None, dated or status in ("deferred", "blocked") or "template" in raised)


def links_of(issue: Issue) -> list[BeadsLink]:
    links = [*_links(issue)]
    if issue.get("parent") and not any(link.kind == "parent-child" for link in links):
        links.append(BeadsLink("parent-child", _as_id(issue["parent"])))
    return links


def dropped_fields(issue: Issue) -> set[str]:
    """The fields with a value that reaches the board in no form."""
    dropped = _filled(issue) - _KEPT
    for name, kept in _KEPT_IN_LISTS.items():
        for entry in _listed(issue.get(name)):
            if isinstance(entry, dict):
                dropped |= {f"{name}.{field}" for field in _filled(entry) - kept}
    return dropped


def _filled(fields: dict[str, Any]) -> set[str]:
    return {name for name, value in fields.items() if value not in (None, "", "{}", [], {})}


def _flags(issue: Issue) -> list[str]:
    flags = {"pinned": "pinned", "ephemeral": "ephemeral", "wisp": "ephemeral"}
    flags["is_template"] = "template"
    raised = (flag for name, flag in flags.items() if str(issue.get(name)).lower() in ("true", "1"))
    return [*dict.fromkeys(raised)]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(f"- {_as_text(entry)}" for entry in value)
    if isinstance(value, dict) and "text" in value:
        return f"{value.get('author') or 'unknown'}: {value['text']}"
    return str(value)


def _as_id(value: object) -> str:
    return str(value).encode(errors="replace").decode()


def _listed(value: object) -> list[Any]:
    if not value:
        return []
    return value if isinstance(value, list) else [value]


def _links(issue: Issue) -> Iterator[BeadsLink]:
    for link in _listed(issue.get("dependencies")):
        fields = link if isinstance(link, dict) else {"id": link}
        # `bd export` has the first spelling of each, and `bd show --json` the second.
        kind = str(fields.get("type") or fields.get("dependency_type") or "blocks")
        yield BeadsLink(
            re.sub("[_ ]", "-", kind.strip().lower()),
            _as_id(fields.get("depends_on_id") or fields.get("id")),
            any_child="any-children" in str(fields.get("metadata")),
        )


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


@dataclass(frozen=True)
class BoardImport:
    """Each of `skipped` has an `id` and a `reason`: a whole issue, or a part of one.

    `deferred` has ids by what held them back in beads. `dropped` names the fields that are lost.
    """

    dry_run: bool
    ids: list[str] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    deferred: dict[str, list[str]] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {"imported": len(self.ids), **vars(self)}

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append({"id": name, "reason": reason})


def import_beads(log: Log, path: str, dry_run: bool, allow_secret: bool) -> BoardImport:
    receipt = BoardImport(dry_run)
    found = read_issues(path, receipt._skip)
    with log.write(allow_secret=allow_secret) as tx:
        items: Registers = {}
        causes = {}
        for item_id, issue in found.items():
            try:
                items[item_id] = values_of(issue, allow_secret)
            except NxsError as error:
                receipt._skip(item_id, error.msg)
                continue
            if hold := hold_of(issue, tx.time):
                items[item_id] |= checked(deferred=hold._asdict())
                causes[item_id] = hold.cause

        def skip_link(item_id: str, reason: str) -> None:
            if not tx.get(MODULE, item_id):
                receipt._skip(item_id, reason)

        add_links(items, found, lambda target: writes.find(tx, target), skip_link)
        news: Registers = {}
        for item_id, values in items.items():
            if tx.get(MODULE, item_id):
                receipt._skip(item_id, "it is on the board already, and is left as it is")
                continue
            news[item_id] = values
            receipt.ids.append(item_id)
            if item_id in causes:
                receipt.deferred.setdefault(causes[item_id], []).append(item_id)
        dropped = {name for i in receipt.ids for name in dropped_fields(found[i])}
        receipt.dropped.extend(sorted(dropped))
        if circled := cycles({item_id: blockers(values) for item_id, values in news.items()}):
            count = counted(len(circled), "item")
            log.warn(f"{count} of the export wait in a cycle; see `nxf blocked`")
        if not dry_run:
            # The board tells an item's age by the order of writing.
            for item_id in sorted(news, key=lambda i: time_of(found[i], "created_at")):
                tx.put(MODULE, item_id, "import", news[item_id])
            tx.subject = f"import {counted(len(news), 'board item')}"
    return receipt
