"""Plan rounds, the gate on dispatch, and the gate for the human after three rounds."""

import hashlib
import re

from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import gates, names
from gitstore.pair.rules.document import Paper, one_line

from .store import PairStore


def disagreement(store: PairStore, plan: str, review: Paper | None = None) -> str | None:
    """By the plan's review, or by the one that it is about to get."""
    reviews = [
        name for name in store.names("reviews") if names.sequence(name) == names.sequence(plan)
    ]
    if review is None:
        review = store.document("reviews", plan if plan in reviews or not reviews else reviews[0])
    if is_rewritten(store, plan):
        return "it was changed after the sidekick read it; send it again with `nxs pair discuss`"
    reason = gates.disagreement(store.document("reports", plan), review)
    if reason is None and has_gate(store, plan):
        return _human_decides(store)
    return reason


def fingerprint(store: PairStore, plan: str) -> str:
    """Of the plan's words. Line ends, wrapping and the store's place do not count."""
    text = store.text(store.file("plans", plan))
    home = store.document("plans", plan).value("store")
    for place in sorted({str(store.path), home} - {""}, key=len, reverse=True):
        text = text.replace(place, "")
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()


def is_rewritten(store: PairStore, plan: str) -> bool:
    return store.last("plan-text", plan) not in ("", fingerprint(store, plan))


def pin(store: PairStore, plan: str) -> None:
    """Record the text that is about to be sent. What was said of another text no longer stands."""
    with store.lock:
        if is_rewritten(store, plan):
            for folder in ("reports", "reviews"):
                for name in store.names(folder):
                    if names.sequence(name) == names.sequence(plan):
                        store.set_aside(folder, name)
        store.record("master", "plan-text", plan, fingerprint(store, plan))


def check_agreed(store: PairStore, brief: Paper) -> None:
    if not (subject := gates.why_plan_is_needed(brief)):
        return
    given = brief.value("plan")
    if not (plan := names.named_in(given, store.names("plans"))):
        problem = f"'{given}' is not a plan in this store" if given else "the brief names none"
        raise Refusal(
            Exit.PLAN,
            f"{subject} needs an agreed plan, and {problem}",
            remedy="set its `plan:` line; only a prototype, and an investigation or forensics "
            "with `commit: no`, go without",
        )
    check_agreement(store, plan)


def check_agreement(store: PairStore, plan: str, review: Paper | None = None) -> None:
    if any(plan in _lineage(store, gated) for gated in _gated(store)):
        raise Refusal(Exit.PLAN, f"plan {plan} is not agreed: {_human_decides(store)}")
    check_no_gate(store, plan)
    if reason := disagreement(store, plan, review):
        raise Refusal(Exit.PLAN, f"plan {plan} is not agreed: {reason}")


def rounds(store: PairStore, plan: str) -> list[str]:
    """The plan and those that it supersedes, newest first, back to one that was agreed."""
    chain = _lineage(store, plan)
    agreed = (n for n, earlier in enumerate(chain) if n and not disagreement(store, earlier))
    return chain[: next(agreed, None)]


def _lineage(store: PairStore, plan: str) -> list[str]:
    chain = [plan]
    known = store.names("plans")
    while True:
        earlier = names.named_in(store.document("plans", chain[-1]).value("supersedes"), known)
        if not earlier or earlier in chain:
            return chain
        chain.append(earlier)


def open_gates(store: PairStore) -> list[str]:
    return re.findall(r"(?m)^[-*+] \[ ?\] +(.+)$", store.text("gates.md"))


def check_no_gate(store: PairStore, plan: str) -> None:
    if set(_gated(store)) & set(_lineage(store, plan)):
        raise Refusal(Exit.PLAN, _human_decides(store))


def _human_decides(store: PairStore) -> str:
    return (
        f"its gate is open, so the human decides; put the gate in {store.path / 'gates.md'} "
        "to them, write down the answer and tick it with [x]"
    )


def gate_if_deadlocked(store: PairStore, plan: str) -> None:
    """After an objection: hand both positions to the human if that was the last round."""
    count = gates.objected_rounds(store.events(), rounds(store, plan))
    if count < gates.PLAN_ROUNDS or has_gate(store, plan):
        return
    response = store.document("reports", plan)
    positions = {
        "Master": store.document("plans", plan).section("design"),
        "Sidekick": f"{response.section('position')}\n\n{response.section('objections')}",
    }
    lines = [f"\n- [ ] Plan {plan}: no agreement after {count} rounds. Which position holds?"]
    for (who, text), folder in zip(positions.items(), ("plans", "reports"), strict=True):
        lines.append(f"\n  {who} ({folder}/{plan}.md):\n")
        lines += [f"  > {one_line(line)}".rstrip() for line in text.strip().split("\n")]
    store.append("gates.md", "\n".join(lines))


def has_gate(store: PairStore, plan: str) -> bool:
    return plan in _gated(store)


def _gated(store: PairStore) -> list[str]:
    """The plans that an open gate starts with, as in `Plan 003: ...`."""
    titles = (re.match(r"[*`]*plan\s+([^\s:]+)", gate, re.I) for gate in open_gates(store))
    known = store.names("plans")
    return [plan for title in titles if title and (plan := names.named_in(title[1], known))]
