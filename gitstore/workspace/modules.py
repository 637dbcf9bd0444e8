"""The modules that report in prime, status and sync, in the order in which they do."""

import importlib
from collections.abc import Iterable

from gitstore.log import Log, holds_module
from gitstore.module import Module, Section, Summary

NAMES = ("memory", "board", "chat")


def declared(names: Iterable[str] = NAMES) -> list[Module]:
    return [importlib.import_module(f"gitstore.{name}.declaration").DECLARATION for name in names]


def sections(log: Log, *, under_review: bool) -> list[Section]:
    """A module that has never been used is not even imported."""
    used = log.peek(None, lambda db: [name for name in NAMES if holds_module(db, name)])
    found = (module.section(log, under_review=under_review) for module in declared(used))
    return [section for section in found if section]


def combined(summaries: Iterable[Summary]) -> Summary:
    whole = Summary({})
    for summary in summaries:
        whole = whole.plus(summary)
    return whole
