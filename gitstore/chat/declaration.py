"""The chat module: what it adds to a session start and to the status."""

from gitstore.base.jsonform import json_form
from gitstore.base.text import counted, first_line
from gitstore.log import Log
from gitstore.module import Module, Section, Summary

from . import view
from .message import MODULE

_FEW = 5
_MOST_COUNTED = 1000
_HEADING = "\n# Chat\n\nFor you: `nxc show ID`, `nxc reply --thread ID TEXT`, `nxc done ID`.\n\n"


def _line(thread: view.Thread) -> str:
    line = f"- `{thread.thread}` from {first_line(thread.last_author)}: {thread.last_line}"
    return f"{line} (on: {thread.subject})\n" if thread.count > 1 else f"{line}\n"


def _section(log: Log) -> Section:
    me = log.writer.name
    waiting = log.read(view.VIEW, lambda db: view.inbox(db, me, _FEW))
    return Section(MODULE, _HEADING, [(_line(thread), json_form(thread)) for thread in waiting])


def _counts(log: Log) -> Section:
    me = log.writer.name
    count = len(log.read(view.VIEW, lambda db: view.inbox(db, me, _MOST_COUNTED)))
    line = f"{counted(count, 'thread')} for you; see `nxc inbox`.\n"
    return Section(MODULE, _HEADING, [(line, {})] if count else [])


def _status(log: Log) -> Summary:
    count = log.read(view.VIEW, view.count_threads)
    return Summary({"threads": count}, {"chat": counted(count, "thread")})


DECLARATION = Module(view.VIEW, _status, prime=_section, counts=_counts)
