"""`nxs prime`: the index of the memories, with what the other modules have to say."""

import os
import re
from functools import partial
from typing import Any, NamedTuple

from gitstore.base.budget import Budget
from gitstore.base.files import read_bytes
from gitstore.base.visible import visible_line
from gitstore.log import Log, in_brief
from gitstore.log.refs import TRACKING
from gitstore.memory import view
from gitstore.memory.checkout.api import truths
from gitstore.memory.document.fallback_index import borrowed_lines
from gitstore.memory.prime import Line, Primed, Surroundings, check_budget, compose
from gitstore.memory.review.branch import approval
from gitstore.memory.snapshot import Snapshot

from .modules import declared, sections

_HANDBOOKS = (
    *("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md"),
    *(".github/copilot-instructions.md", ".cursorrules"),
)


def session_start(
    snapshot: Snapshot, budget: int, *, memory_only: bool = False, tool_guide: str | None = None
) -> Primed:
    log, has_log = snapshot.log, snapshot.log.tip() is not None
    if has_log and not log.facts.last_tip():  # A first read fills the cache and a view in one pass.
        snapshot.read(view.VIEW, lambda db: None)
    has_sections = has_log and not memory_only
    around = Surroundings(
        sections=sections(log, under_review=snapshot.under_review) if has_sections else [],
        waiting=snapshot.count_waiting(),
        tool_guide=tool_guide,
        handbook=partial(handbook_in, log.repo.root),
    )
    for problem in in_brief(snapshot.unread()):
        log.warn(problem)
    if has_log and not snapshot.under_review:
        # The remote may hold a log of the team's that this one has never met.
        unjoined = log.facts.started_alone() and not log.repo.refs(TRACKING)
        around = around._replace(unjoined=unjoined, borrowed=borrowed_lines(log))
    return _for_checkout(snapshot, budget, around)


def _for_checkout(snapshot: Snapshot, budget: int, around: Surroundings) -> Primed:
    """Git is asked only about lines that get room. Their marks may change which ones do."""
    here: dict[str, Line] = {}
    around = around._replace(here=here)
    while True:
        primed = snapshot.read(view.VIEW, lambda db: compose(db, budget, around))
        new = {line.key: line for line in primed.lines if line.tied and line.key not in here}
        if not new:
            return primed
        here |= new
        for key, (text, stale, waits) in truths(snapshot, new, snapshot.repo).items():
            here[key] = new[key]._replace(stale=stale, waits=None if text else waits)
            if text:
                here[key] = here[key]._replace(introduction=text.introduction, older_body=text.body)


def handbook_in(root: str) -> str | None:
    """The first that says more than set-up has put into it."""
    for name in _HANDBOOKS:
        text = read_bytes(os.path.join(root, name)) or b""
        own = re.sub(rb"(?s)<!-- nxs:begin.*<!-- nxs:end -->|(?m:^[@#][^\n]*)", b"", text)
        if re.search(rb"\w", own):
            return name
    return None


class ModulePart(NamedTuple):
    name: str
    text: str
    entries: list[dict[str, Any]]

    def as_json(self) -> dict[str, Any]:
        return {self.name: self.entries}


def part_of(log: Log, name: str, budget: int) -> ModulePart:
    """For `nxf prime` and `nxc prime`. A hook must not fail, so without a store it is empty."""
    check_budget(budget)
    log.join_for_read()
    (module,) = declared([name])
    section = module.section(log, under_review=bool(approval(log.repo))) if log.tip() else None
    if section is None:
        return ModulePart(name, "", [])
    lines = (f"{visible_line(line.rstrip())}\n" for line, _ in section.entries)
    text, count = Budget(budget).headed(section.heading.lstrip(), lines)
    return ModulePart(name, text, [entry for _, entry in section.entries[:count] if entry])
