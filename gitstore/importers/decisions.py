"""A note's status, without which a rejected decision would read as a current one. Pure."""

from .frontmatter import Page

_SUCCESSOR_FIELDS = ("superseded-by", "superseded_by", "supersededby")
FIELDS = {"status", *_SUCCESSOR_FIELDS}
"""Those of the front matter that the status stands for."""
_IN_FORCE = ("accepted", "active", "adopted", "approved", "current", "decided", "implemented")
# What templates put in a field that does not apply.
_NOTHING = ("none", "n/a", "-", "false", "no")


def with_status(page: Page) -> Page:
    """The page with its status as the first line of the body."""
    status = _status(page)
    if not status or not page.body:
        return page
    return page._replace(body=f"Status: {status}\n\n{page.body}")


def introduction(page: Page, line: str) -> str:
    """A session start shows this line alone, so it also says when the note is not in force."""
    status = _status(page)
    if not line.strip() or not status or status.lower() in _IN_FORCE:
        return line
    return f"({status}) {line}"


def _status(page: Page) -> str:
    status = ", ".join(page.listed("status"))
    named = (item for name in _SUCCESSOR_FIELDS for item in page.listed(name))
    successors = ", ".join(item for item in named if item.lower() not in _NOTHING)
    if not successors:
        return status
    if status.lower() in ("", "superseded"):
        return f"superseded by {successors}"
    return f"{status}, superseded by {successors}"
