"""Which verdict stands on a plan or a brief, and what follows from it.

A verdict comes from `review --verdict`, or is written into the review. Both meet the same test.
"""

import re
from dataclasses import dataclass

from gitstore.base.errors import NxsError, as_refusal
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules import document, gates, names
from gitstore.pair.rules.document import Paper, is_nothing, one_line, parse, with_header
from gitstore.pair.rules.results import DESPITE

from . import checks, drafts, plans, remembering, reports, scratch
from .reports import Report
from .store import PairStore, stamp


@dataclass(frozen=True)
class Standing:
    """`verdict` is empty for a draft, and for one that does not stand; `refused` then says why."""

    verdict: str = ""
    despite: str = ""
    refused: str = ""


def standing(store: PairStore, unit: str) -> Standing:
    review = store.document("reviews", unit)
    if not (verdict := gates.verdict(review)):
        return Standing()
    version, _, reason = store.state.refused.get(_key(unit), "").partition(" ")
    if version == stamp(store.file("reviews", unit)):
        return Standing(refused=reason)
    try:
        overridden = _admit(store, unit, review)
    except NxsError as error:
        return Standing(refused=error.msg)
    return Standing(verdict, review.value("despite") if overridden else "")


def give(store: PairStore, reference: str, verdict: str, despite: str | None = None) -> Outcome:
    """A refusal changes nothing, in the store or in the project's memory."""
    if despite is not None and (verdict != "accept" or is_nothing(despite.strip("\"'"))):
        raise Refusal(Exit.USAGE, "--despite goes with `--verdict accept`, and needs a reason")
    with store.lock:
        unit, name = drafts.reviewed(store, reference)
        path = store.file("reviews", unit)
        report = reports.assess(store, name)
        current = path.exists() and not is_outdated(store, unit, report)
        text = store.text(path) if current else drafts.plain_review(store, unit)
        text = with_header(text, "verdict", verdict)
        if despite or parse(text).value("despite"):
            text = with_header(text, "despite", one_line(despite or "none"))
        if verdict == "accept" and report.kind != "plan":
            objection = _against_accepting(store, unit, report, current=current)
            if objection and not despite:
                raise objection
            if despite and not objection:
                store.warn("the checks allow this verdict, so --despite is not recorded")
                text = with_header(text, "despite", "none")
            overridden = objection.cause if objection else ""
        else:
            overridden = _admit(store, unit, parse(text))
        fields = _change_memories(store, unit, parse(text))
        if path.exists() and not current:
            drafts.retire_review(store, unit)
        store.write(path, text)
        return Outcome({"review": str(path), **_record(store, unit, overridden, fields)})


def adopt(store: PairStore, unit: str) -> Fields:
    """Act on a verdict that was written straight into its file. A refusal only warns."""
    with store.lock:
        review, version = store.document("reviews", unit), stamp(store.file("reviews", unit))
        if not gates.verdict(review) or drafts.is_restored(store, "reviews", unit):
            return {}
        admitted = False
        try:
            overridden = _admit(store, unit, review)
            admitted = True
            fields = _change_memories(store, unit, review)
        except (NxsError, OSError) as error:
            reason = as_refusal(error).msg
            store.warn(f"the verdict in the review of {unit} is not recorded: {reason}")
            if admitted and not _is_recorded(store, unit, review):
                with store.edit() as state:  # `status` does not open the log, to see for itself.
                    state.refused[_key(unit)] = f"{version} {reason}"
            return {}
        return _record(store, unit, overridden, fields)


def adopt_all(store: PairStore) -> Fields:
    changed: dict[str, list[str]] = {}
    for unit in store.names("reviews"):
        try:
            if store.state.adopted.get(unit) != stamp(store.file("reviews", unit)):
                for name, keys in adopt(store, unit).items():
                    if isinstance(keys, list) and keys:
                        changed.setdefault(name, []).extend(keys)
        except (NxsError, OSError) as error:
            store.warn(as_refusal(error).msg)
    return {**changed}


def is_outdated(store: PairStore, unit: str, report: Report) -> bool:
    """Whether the report was written anew after this review was begun."""
    named = store.document("reviews", unit).word("head")
    head = report.head or store.last("head", report.name)
    if re.fullmatch("[0-9a-f]{7,64}", named) and head and not head.startswith(named):
        return True
    return report.path.stat().st_mtime_ns > store.file("reviews", unit).stat().st_mtime_ns


def scratch_id(unit: str) -> str:
    return f"{names.sequence(unit):03d}-verify"


def _key(unit: str) -> str:
    return f"reviews/{unit}"


def _admit(store: PairStore, unit: str, review: Paper) -> str:
    """Raise if the review's verdict cannot stand. Returns what its `despite:` overrides."""
    verdict = gates.verdict(review)
    plan = names.named_in(str(names.sequence(unit)), store.names("plans"))
    kind = "plan" if plan and not store.file("briefs", unit).exists() else "brief"
    if verdict not in gates.VERDICTS[kind]:
        raise Refusal(
            Exit.USAGE,
            f"'{verdict}' is no verdict on a {kind}",
            remedy=f"give one of {', '.join(gates.VERDICTS[kind])}",
        )
    if verdict == "agreed":
        plans.check_agreement(store, plan, review)
    if verdict != "accept":
        return ""
    if _is_recorded(store, unit, review):
        return store.last("despite", unit).partition("\n")[0]
    report = reports.assess(store, drafts.reviewed(store, unit)[1])
    current = not is_outdated(store, unit, report)
    if (objection := _against_accepting(store, unit, report, current=current)) is None:
        return ""
    # A reason that was given for an earlier report says nothing of this one.
    if not current or not review.value("despite"):
        raise objection
    return objection.cause


def _against_accepting(
    store: PairStore, unit: str, report: Report, *, current: bool
) -> Refusal | None:
    objection: Refusal | None
    if report.problem:
        cause = f"its report is refused ({report.problem.cause})"
        objection = Refusal(Exit.LIMIT, cause, remedy=f"wait for one that holds up, {DESPITE}")
    else:
        objection = checks.objection(store, unit, report)
    if objection is None and not current:
        objection = Refusal(
            Exit.STATE,
            "this report has not been checked yet",
            remedy=f"run `nxs pair review` without --verdict and read its draft, {DESPITE}",
        )
    if objection is None:
        return None
    cause = f"{unit} cannot be accepted: {objection.cause}"
    return Refusal(Exit(objection.exit_code), cause, remedy=objection.remedy)


def _is_recorded(store: PairStore, unit: str, review: Paper) -> bool:
    """Whether this verdict was admitted, and no report has come since."""
    answers = [unit] if store.file("reports", unit).exists() else [unit, names.stop_report(unit)]
    said = [e for e in store.events() if e.unit in answers and e.name in ("report", "verdict")]
    return bool(said) and (said[-1].name, said[-1].detail) == ("verdict", gates.verdict(review))


def _change_memories(store: PairStore, unit: str, review: Paper) -> Fields:
    accepted, proposed = gates.verdict(review) == "accept", document.facts(review)
    if not (proposed if accepted else store.last("remember", unit)):
        return {"remembered": []} if accepted else {}
    if accepted:
        return {"remembered": remembering.keep(store, unit, proposed)}
    return remembering.take_back(store, unit)


def _record(store: PairStore, unit: str, overridden: str, changed: Fields) -> Fields:
    path, review = store.file("reviews", unit), store.document("reviews", unit)
    verdict = gates.verdict(review)
    fields: Fields = {"verdict": verdict}
    reports.judge_all(store, unit)  # So that the record has the report before its verdict.
    if not _is_recorded(store, unit, review):
        written = min(path.stat().st_mtime, store.clock.now())
        store.record("master", "verdict", unit, verdict, at=written)
    # Why it could not be accepted and why it was, or nothing to end an earlier override.
    override = f"{one_line(overridden)}\n{review.value('despite')}" if overridden else ""
    if store.last("despite", unit) != override:
        store.record("master", "despite", unit, override)
    if overridden:
        fields["despite"] = review.value("despite")
    with store.edit() as state:
        state.adopted[unit] = stamp(path)
        state.refused.pop(_key(unit), None)
    fields |= changed
    if scratch_id(unit) in store.state.scratches:
        try:
            fields |= scratch.remove(store, scratch_id(unit)).fields
        except (NxsError, OSError) as error:
            store.warn(f"the verdict is recorded, and its scratch stays: {as_refusal(error).msg}")
    return fields
