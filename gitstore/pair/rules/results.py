"""What a unit's checks came to, and whether that lets its report be accepted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gitstore.pair.outcome import Exit, Refusal

from .document import parse, read_lines, with_section

PASSED, FAILED, UNVERIFIED, MISSING = "passed", "failed", "unverified", "missing"
DESPITE = "or give a reason to accept it all the same, with --despite REASON"
_RESULT = re.compile(r"(exit -?\d+|timed out): ")


@dataclass(frozen=True)
class Result:
    """`code` is None for a command that was cut short or never started; `why` says which.

    `reach` says how it got at a work tree that differs from the commit. Whatever its exit code,
    it then shows nothing about that commit.
    """

    command: str
    code: int | None = None
    why: str = ""
    output: str = ""
    reach: str = ""

    @property
    def state(self) -> str:
        if self.reach:
            return UNVERIFIED
        return PASSED if self.code == 0 else FAILED

    def __str__(self) -> str:
        ending = self.why if self.code is None else f"exit {self.code}"
        if self.reach:
            ending = f"{UNVERIFIED} ({self.reach}), {ending}"
        return f"{ending}: {self.command}"

    def as_json(self) -> dict[str, object]:
        passed, why = self.state == PASSED, self.reach or self.why or None
        return {"command": self.command, "exit": self.code, "passed": passed, "why": why}


@dataclass(frozen=True)
class CheckRun:
    """The last run of a unit's checks. It speaks only for this commit and these commands."""

    head: str = ""
    commands: list[str] = field(default_factory=list)
    state: str = MISSING
    summary: str = ""


def state_of(results: Sequence[Result]) -> str:
    states = {result.state for result in results}
    return next((state for state in (FAILED, UNVERIFIED, PASSED) if state in states), MISSING)


@dataclass(frozen=True)
class Score:
    result: str
    total: int
    passed: int
    failed: int
    unverified: int

    def __str__(self) -> str:
        if self.result == MISSING:
            return "no command was run"
        word = "FAILED" if self.result == FAILED else self.result
        return f"{word}, {getattr(self, self.result)} of {self.total}"


def summary(results: Sequence[Result]) -> Score:
    states = [result.state for result in results]
    return Score(state_of(results), len(results), *map(states.count, (PASSED, FAILED, UNVERIFIED)))


def objection(
    run: CheckRun | None, head: str, commands: list[str], *, commits: bool
) -> Refusal | None:
    """What the checks have against accepting `head`. `commits` means that the unit made some."""
    again = f"run `nxs pair review` without --verdict, {DESPITE}"
    if not commands and not commits:
        return None
    if not commands:
        cause = "its checks are missing: it made commits, and its brief has no command under Verify"
        return Refusal(Exit.LIMIT, cause, remedy=f"add one and review it again, {DESPITE}")
    if not head:
        cause = "its checks are missing: its report names no commit to run them at"
        return Refusal(Exit.LIMIT, cause, remedy=f"give `revise` or `reject`, {DESPITE}")
    if run is None:
        return Refusal(Exit.STATE, "it has not been checked yet", remedy=again)
    if run.head != head:
        cause = f"{head[:12]} has not been checked yet; the checks ran at {run.head[:12]}"
        return Refusal(Exit.STATE, cause, remedy=again)
    if run.commands != commands:
        return Refusal(Exit.STATE, "its Verify commands have changed since they ran", remedy=again)
    if run.state == PASSED:
        return None
    remedy = "give `revise` or `reject`"
    if run.state == UNVERIFIED:
        remedy = "keep them inside the scratch tree, with `init --setup`, and review it again"
    return Refusal(Exit.LIMIT, f"its checks say `{run.summary}`", remedy=f"{remedy}, {DESPITE}")


def without_output(review: str) -> str:
    """An older review has a block for each command under Results: its result, then its output."""
    blocks = _blocks(parse(review).section("results"))
    outputs = [block for block in blocks if len(block) > 3 and _RESULT.match(block[1])]
    if not outputs:
        return review
    kept = [[*block[:2], block[-1]] if block in outputs else block for block in blocks]
    return with_section(review, "Results", "\n".join(map("\n".join, kept)))


def _blocks(section: str) -> list[list[str]]:
    """Each code block with its fences, and each line between them."""
    blocks: list[list[str]] = []
    for line in read_lines(section):
        if line.role in ("text", "opening"):
            blocks.append([])
        blocks[-1].append(line.text)
    return blocks
