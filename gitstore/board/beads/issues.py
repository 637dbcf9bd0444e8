"""Reading a beads export, and what each of its issues says by itself."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.jsonfiles import records
from gitstore.base.secrets import screen
from gitstore.base.text import check_name
from gitstore.base.textfile import read_text
from gitstore.base.times import utc
from gitstore.board.item import checked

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
