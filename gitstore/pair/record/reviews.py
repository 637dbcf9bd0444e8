"""Checks a report in a scratch work tree, and drafts its review."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from gitstore.base.text import fenced
from gitstore.pair import clock
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules import document, gates, names, results
from gitstore.pair.rules.document import field_lines, one_line, with_section
from gitstore.pair.rules.verify import Script

from . import checks, drafts, evidence, reports, running, scratch, verdicts, worktree
from .reports import Report
from .store import PairStore

# Given the commands of a restored brief, says whether they may run.
Consent = Callable[[Sequence[str]], bool]


def review(
    store: PairStore, reference: str, consent: Consent, seconds: float = clock.CHECK_IN
) -> Outcome:
    """Run again, it renews the results and keeps what the master wrote."""
    unit, name = drafts.reviewed(store, reference)
    report = reports.judge(store, name)
    if report.problem and report.kind != "plan" and not report.head:
        raise report.problem
    found = report.fields()
    if report.problem:
        found["unready"] = report.problem.msg
    objection, code = None, Exit.OK
    if report.kind != "plan":
        _check_head(store, report)
        scripts = checks.listed(store, unit)
        if report.head:
            found |= _measure(store, report)
            found |= _verify(store, unit, report.head, scripts, consent, seconds)
        else:
            found |= {"checks": results.summary([]), "verify": []}
            if scripts:
                found["not run"] = list(chain(*scripts))
        objection = checks.objection(store, unit, report)
        code = Exit.LIMIT if objection and scripts else Exit.OK
    fields: Fields = {"review": str(_draft(store, unit, report, found)), **found}
    if proposed := document.entries(store.document("reviews", unit)):
        fields["facts"] = proposed
    adopted = verdicts.adopt(store, unit)
    if adopted and code == Exit.OK:
        return Outcome(fields | adopted)
    if objection:
        return Outcome(fields | adopted | {"next": objection.msg}, code)
    choices = " | ".join(gates.VERDICTS["plan" if report.kind == "plan" else "brief"])
    again = f"review {names.sequence(unit):03d} --verdict {choices}"
    return Outcome(fields | {"next": f"read and edit the draft, then {again}"})


def _check_head(store: PairStore, report: Report) -> None:
    named = store.last("head", report.name) or store.document("reports", report.name).word("head")
    if not report.head and names.is_commit_id(named):
        raise Refusal(
            Exit.USAGE,
            f"{store.root} does not have the report's head, {named[:12]}",
            "not_found",
            remedy="fetch the branch that holds it",
        )


def _measure(store: PairStore, report: Report) -> Fields:
    if (found := report.evidence) is None:
        return {"head": report.head, "remarks": ["where the unit began was not recorded"]}
    fields: Fields = {}
    # What is committed after the report would be in no unit's evidence.
    moved = evidence.moved_on(store, report.unit, report.head)
    if moved and moved not in found.remarks:
        fields["remarks"] = [*found.remarks, moved]
    size = worktree.size(store.root, found.base, report.head, found.commits)
    return fields | {"diff": size}


def _verify(
    store: PairStore,
    unit: str,
    head: str,
    scripts: Sequence[Script],
    consent: Consent,
    seconds: float,
) -> Fields:
    commands = list(chain(*scripts))
    if commands and drafts.is_restored(store, "briefs", unit) and not consent(commands):
        raise Refusal(
            Exit.DIALOG,
            f"the brief {unit} was restored from the log, so anyone who can push may have "
            f"written its commands, and none was run: {' ; '.join(map(one_line, commands))}",
            remedy="show them to the human, and pass --yes if they agree",
        )
    name = verdicts.scratch_id(unit)
    removed = scratch.remove(store, name).fields if name in store.state.scratches else {}
    if kept := removed.get("changes kept in"):
        store.warn(f"what was changed in the last scratch is kept in {kept}")
    tree = str(scratch.create(store, name, head).fields["scratch"])
    if not scripts:
        return {"scratch": tree, "checks": results.summary([]), "verify": []}
    ran = running.run(store.state.setup, scripts, Path(tree), store.root, seconds)
    if not ran.setup and results.state_of(ran.checks) == results.FAILED:
        store.warn(
            "the checks ran in a fresh checkout; if they lack the project's dependencies, "
            "name the command that installs those with `nxs pair init --setup`"
        )
    return {
        "scratch": tree,
        **({"setup": ran.setup} if ran.setup else {}),
        "checks": results.summary(ran.checks),
        "verify": ran.checks,
        "output": str(checks.keep(store, unit, head, scripts, ran)),
    }


def _draft(store: PairStore, unit: str, report: Report, found: Fields) -> Path:
    path = store.file("reviews", unit)
    with store.lock:
        if path.exists() and verdicts.is_outdated(store, unit, report):
            drafts.retire_review(store, unit)
        if not path.exists():
            checked = "The response." if report.kind == "plan" else "See Results."
            drafts.new_review(store, unit, checked=checked, next="none")
        if report.kind == "plan":
            return path
        lines = field_lines({k: v for k, v in found.items() if k not in ("report", "scratch")})
        block = fenced("\n".join(lines))
        return store.write(path, with_section(store.text(path), "Results", block))
