"""What may be sent, and when work counts as finished. Each check raises or names a reason."""

import re
from collections.abc import Collection, Iterable, Sequence

from gitstore.pair.outcome import Exit, Refusal

from .document import Paper, is_nothing
from .evidence import commits_asked
from .record import PairEvent, Steer, Unit
from .scope import parse_scope

# Listing the exempt ones means that a misspelt playbook cannot slip past the gate.
PLAYBOOKS_WITHOUT_PLAN = (
    "investigation",
    "prototype",
    "runtime-forensics",
    "trace-forensics",
    "session-pickup",
    "pause-safely",
)
# What these commit is thrown away, or was written under another brief.
_COMMITS_WITHOUT_PLAN = ("prototype", "pause-safely")
STEER_KINDS = ("redirect", "narrow", "skip-step", "scope", "info", "withdraw")
STATUSES = {
    "plan": ("agree", "object"),
    "brief": ("done", "partial", "blocked", "failed"),
    "steer": ("object",),
    "stop": ("partial", "done", "blocked", "failed"),
}
VERDICTS = {"plan": ("agreed", "revise", "reject"), "brief": ("accept", "revise", "reject")}
PLAN_ROUNDS = 3
FRESH_STEERS = 2
STEER_ROUNDS = 2


def check_filled(document: Paper, name: str) -> None:
    if document.placeholders:
        line, text = document.placeholders[0]
        raise Refusal(
            Exit.USAGE,
            f"{name} has {len(document.placeholders)} unfilled placeholder(s), first {text} on "
            f"line {line}",
            remedy="fill them in, or put braces that are meant in backquotes",
        )


def check_choice(document: Paper, key: str, choices: Sequence[str], name: str) -> str:
    if (word := document.word(key)) not in choices:
        raise Refusal(
            Exit.USAGE, f"{name} has `{key}: {word}`", remedy=f"write one of {', '.join(choices)}"
        )
    return word


def timebox(brief: Paper) -> float | None:
    """Minutes, from `45`, `45 min` or `1.5 hours`."""
    found = re.fullmatch(
        r"([0-9]+(?:\.[0-9]+)?)\s*(?:(h|hrs?|hours?)|m|mins?|minutes?)?",
        brief.value("timebox").strip("*").lower(),
    )
    return float(found[1]) * (60 if found[2] else 1) if found else None


def check_brief(brief: Paper, name: str) -> None:
    check_filled(brief, name)
    if not brief.word("playbook"):
        raise Refusal(
            Exit.USAGE, f"{name} names no playbook", remedy="add a `playbook:` line at the top"
        )
    if not timebox(brief):
        raise Refusal(Exit.USAGE, f"{name} needs a `timebox:` in minutes, such as `timebox: 45`")
    parse_scope(brief.section("scope"))


def why_plan_is_needed(brief: Paper) -> str | None:
    playbook = brief.word("playbook")
    if playbook not in PLAYBOOKS_WITHOUT_PLAN:
        return f"the playbook {playbook}"
    commits = commits_asked(brief)
    if commits is None:
        commits = bool(parse_scope(brief.section("scope")).allowed)
    if commits and playbook not in _COMMITS_WITHOUT_PLAN:
        return f"{playbook} that may commit"
    return None


def verdict(review: Paper) -> str:
    """Empty while it is a draft."""
    word = review.word("verdict")
    word = {"accepted": "accept", "revised": "revise", "rejected": "reject"}.get(word, word)
    return word if any(word in each for each in VERDICTS.values()) else ""


def disagreement(response: Paper, review: Paper) -> str | None:
    """Why a plan does not count as agreed by both agents, if it does not."""
    if response.word("status") not in STATUSES["plan"]:
        return "the sidekick has not answered it; send it with `nxs pair discuss`"
    if review.word("verdict") != "agreed":
        return "it has no review with `verdict: agreed`; write one with `nxs pair new-review`"
    numbered = re.findall(r"(?m)^[^\S\n]*\d+[.)][ \t]+(?!\{\{)(\S.*)", review.section("amendments"))
    if response.word("status") == "object" and all(map(is_nothing, numbered)):
        return (
            "the sidekick objects, and the review has no numbered Amendments; "
            "adopt the objections there (`nxs pair new-review` drafts it), or start a new round"
        )
    return None


def objected_rounds(events: Iterable[PairEvent], plans: Collection[str]) -> int:
    """How often one of `plans` was sent and came back with an objection."""
    rounds = 0
    waiting = set()
    for event in events:
        if event.name == "send-plan" and event.unit in plans:
            waiting.add(event.unit)
        elif event.name == "report" and event.unit in waiting:
            waiting.remove(event.unit)
            rounds += event.detail == "object"
    return rounds


def check_steer(steer: Steer, others: Sequence[Steer], *, forced: bool) -> None:
    """Apply the limits to `steer`, given the unit's other steers that count."""
    if not steer.supersedes:
        if sum(not other.supersedes for other in others) >= FRESH_STEERS and not forced:
            raise Refusal(
                Exit.LIMIT,
                f"this brief has had its {FRESH_STEERS} fresh steers, so the brief itself is wrong",
                remedy="run `nxs pair stop` and write a new one (or `new-steer --force`)",
            )
        return
    by_name = {other.name: other for other in others}
    earlier = by_name.get(steer.supersedes)
    if earlier is None or not earlier.objected:
        raise Refusal(
            Exit.USAGE,
            f"the sidekick has not objected to {steer.supersedes} in this unit, so there is "
            "nothing to supersede",
            remedy="write a fresh steer",
        )
    if rival := next((other for other in others if other.supersedes == earlier.name), None):
        raise Refusal(
            Exit.USAGE, f"{rival.name} already supersedes {earlier.name}", remedy="use that one"
        )
    rounds = 0
    while earlier is not None:
        rounds += 1
        earlier = by_name.pop(earlier.supersedes, None)
    if rounds >= STEER_ROUNDS and steer.kind != "withdraw":
        raise Refusal(
            Exit.LIMIT,
            f"this steer was objected to in {rounds} rounds",
            remedy="give it up with `new-steer "
            "--supersedes STEER --withdraw`, or stop the unit and settle it in a plan round",
        )


def check_step(unit: Unit, resolves: Collection[str], published: Collection[str]) -> None:
    if unknown := [note for note in resolves if note not in published]:
        raise Refusal(
            Exit.USAGE,
            f"no published note is called {unknown[0]}",
            remedy="`nxs pair notes` lists them",
        )
    if unnamed := [note.id for note in unit.open_notes if note.id not in resolves]:
        ids = ",".join(unnamed)
        raise Refusal(
            Exit.STATE,
            f"blocking note {ids} is open",
            remedy=f"fix it first, commit, and record that step with `--resolves {ids}`",
        )


def prematurity(unit: Unit, *, head_holds_last_step: bool) -> str | None:
    """Why a `done` report comes too early, if it does."""
    if unit.open_notes:
        ids = ",".join(note.id for note in unit.open_notes)
        return f"blocking note {ids} is open; fix it and run `nxs pair step` with --resolves"
    if steers := unit.unacknowledged_steers:
        k = steers[0].number
        if steers[0].objected:
            return f"the objection to steer s{k} is open; end your turn, and the master answers it"
        return (
            f"steer s{k} is not acknowledged; read steers/{steers[0].name}.md, act on it, and "
            "log the line under its Ack with `nxs pair progress`"
        )
    if unit.steps and not head_holds_last_step:
        last = unit.steps[-1]
        return (
            f"its head does not contain step {last.number} ({last.sha[:12]}); name the final "
            "commit, or record a rewritten commit with `nxs pair step`"
        )
    return None
