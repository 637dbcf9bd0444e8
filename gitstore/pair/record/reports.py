"""What a report answers, whether it holds up, and what follows from its arrival."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from gitstore.base.errors import NxsError
from gitstore.base.text import fenced
from gitstore.pair.outcome import Exit, Fields, Outcome, Refusal
from gitstore.pair.rules import gates, names
from gitstore.pair.rules.agents import agent_of
from gitstore.pair.rules.document import Paper, field_lines, parse, with_header, with_section
from gitstore.pair.rules.evidence import Evidence, contradiction
from gitstore.pair.rules.record import was_ended
from gitstore.pair.state import Dispatch

from . import evidence, plans, units, worktree
from .store import PairStore, stamp

_EVIDENCE = "Evidence from git"


@dataclass(frozen=True)
class Report:
    """`kind` is what it answers: a plan, brief, steer or stop. `version` stamps the file."""

    name: str
    path: Path
    version: str
    kind: str
    unit: str
    status: str = ""
    head: str = ""
    problem: NxsError | None = None
    evidence: Evidence | None = None

    def fields(self) -> Fields:
        fields: Fields = {"report": str(self.path), "report_status": self.status}
        return fields | (self.evidence.fields() if self.evidence else {})


def subject(store: PairStore, name: str) -> tuple[str, str] | None:
    """The kind of message that a report of this name answers, and its unit."""
    for kind in ("brief", "plan"):
        if store.file(f"{kind}s", name).exists():
            return kind, name
    if (steer := names.split_steer(name)) and store.file("steers", name).exists():
        return "steer", steer[0]
    return ("stop", name) if name == names.stop_report(name) else None


def in_order(store: PairStore) -> list[str]:
    """The answers to messages, oldest first."""
    found = [name for name in store.names("reports") if subject(store, name)]
    return sorted(found, key=lambda name: store.file("reports", name).stat().st_mtime_ns)


def assess(store: PairStore, name: str) -> Report:
    path = store.file("reports", name)
    if (answers := subject(store, name)) is None:
        raise Refusal(
            Exit.USAGE,
            f"{path} answers no plan, brief or steer",
            remedy="give it the name of that file",
        )
    report = Report(name, path, stamp(path), *answers)
    try:
        document = store.document("reports", name)
        report = replace(report, status=document.word("status"))
        if report.status not in (allowed := gates.STATUSES[report.kind]):
            raise Refusal(
                Exit.CHANNEL,
                f"{path.name} has `status: {report.status}`",
                "validation",
                remedy=f"write one of {', '.join(allowed)}",
            )
        gates.check_filled(document, path.name)
        return report if report.kind == "plan" else _with_evidence(store, report, document)
    except NxsError as error:
        return replace(report, problem=error)


def _with_evidence(store: PairStore, report: Report, document: Paper) -> Report:
    state = store.state
    accepted = state.logged.get(report.name) == report.version
    if accepted and (kept := evidence.kept(store, report.name)):
        return replace(report, head=kept.head, evidence=kept)
    if accepted and not os.path.isdir(state.git_root):
        return report
    unit = _brief_of(store, report)
    version, _, reason = state.refused.get(report.name, "").partition(" ")
    if version == report.version and unit != state.dispatch.brief:
        raise Refusal(Exit.LIMIT, reason)  # What a later unit does cannot make it true.
    named = [document.word("head", exact=True), document.word("head")]
    if accepted:
        named = [store.last("head", report.name) or named[0]]
    head = next(filter(None, (worktree.commit(store.root, each) for each in named)), "")
    start = evidence.start_of(store, unit) if unit else None
    # Without its head, nothing is left to show of a unit that no longer has the work tree.
    if start and (head or unit == state.dispatch.brief):
        report = replace(report, evidence=evidence.gather(store, start, head))
    report = replace(report, head=head)
    if (report.kind, report.status) == ("brief", "done") and not accepted:
        _check_done(store, report, document, start)
    return report


def _brief_of(store: PairStore, report: Report) -> str:
    """Empty for a stop that came during a plan round, or before any message."""
    if report.kind != "stop":
        return report.unit
    return names.named_in(str(names.sequence(report.name)), store.names("briefs"))


def _check_done(store: PairStore, report: Report, document: Paper, start: Dispatch | None) -> None:
    root, head = store.root, report.head
    if not head:
        raise Refusal(
            Exit.USAGE,
            f"the done report of {report.unit} needs a `head:` line that names a commit",
            remedy="take it from `git rev-parse HEAD`",
        )
    unit = units.load(store, report.unit)
    holds = bool(unit.steps) and worktree.contains(root, head, unit.steps[-1].sha)
    reason = gates.prematurity(unit, head_holds_last_step=holds)
    if not reason and start and report.evidence:
        earlier = [line.partition(" ")[0] for line in start.carried_commits]
        earlier += [step.sha for step in unit.steps]
        reason = contradiction(
            store.document("briefs", report.unit),
            document,
            report.evidence,
            head_is_new=worktree.is_new(root, start, head),
            resumed=any(worktree.contains(root, start.head, sha) for sha in earlier),
        )
    if reason:
        raise Refusal(Exit.LIMIT, f"{report.unit} is not done yet: {reason}")


def seal(store: PairStore, report: Report) -> Report:
    """Write the resolved head and the evidence into a sound report, for whoever reads the file.

    Only `finish` does this: at any other moment the sidekick may still be writing.
    """
    if report.evidence is None:
        return report
    before = text = store.text(report.path)
    if report.head and parse(text).word("head") != report.head:
        text = with_header(text, "head", report.head)
    text = with_section(text, _EVIDENCE, fenced("\n".join(field_lines(report.evidence.fields()))))
    # An open code fence would swallow the section, and turn its lines into prose.
    if text == before or _EVIDENCE.lower() not in parse(text).sections:
        return report
    with store.edit() as state:
        written = report.path.stat()
        store.write(report.path, text)
        os.utime(report.path, ns=(written.st_atime_ns, written.st_mtime_ns))
        sealed = replace(report, version=stamp(report.path))
        for versions in (state.shown, state.logged):
            if versions.get(report.name) == report.version:
                versions[report.name] = sealed.version
    return sealed


def refuse(store: PairStore, report: Report) -> None:
    """Record why a report does not hold up, once for each version and reason."""
    if report.problem is None:
        return
    with store.edit() as state:
        if state.refused.get(report.name) != (why := f"{report.version} {report.problem.msg}"):
            state.refused[report.name] = why
            store.record("sidekick", "refused", report.name, report.problem.msg)


def close_unit(store: PairStore) -> None:
    """Judge the last unit's reports while the work tree is still theirs."""
    if unit := store.state.dispatch.brief:
        judge_all(store, unit)


def judge_all(store: PairStore, unit: str) -> None:
    with store.lock:
        for name in in_order(store):
            if names.sequence(name) == names.sequence(unit):
                judge(store, name)


def judge(store: PairStore, name: str) -> Report:
    """Assess a report, and record it as sound or as refused."""
    with store.lock:
        report = assess(store, name)
        if report.problem:
            refuse(store, report)
        else:
            register(store, report)
    return report


def register(store: PairStore, report: Report) -> None:
    """Record a sound report, once for each version, whichever agent's command sees it first."""
    with store.edit() as state:
        if state.logged.get(report.name) == report.version:
            return
        state.logged[report.name] = report.version
        state.refused.pop(report.name, None)
        if report.evidence:
            evidence.keep(store, report.name, report.evidence)
        # It counts from when it was written, which may be long before anyone looked.
        written = min(max(report.path.stat().st_mtime, state.sent.epoch), store.clock.now())
        store.record("sidekick", "report", report.unit, report.status, at=written)
        if report.head:
            store.record("sidekick", "head", report.name, report.head, at=written)
        if (report.kind, report.status) == ("plan", "object"):
            plans.gate_if_deadlocked(store, report.unit)
        sidekick = state.sidekick
        running = (state.dispatch.brief, state.dispatch.generation)
        finished = report.status == "done" and running == (report.name, sidekick.generation)
        rotates = bool(sidekick.kind) and agent_of(sidekick.kind).rotates
        if finished and rotates and not sidekick.rotation_required:
            sidekick.rotation_required = True
            store.record("sidekick", "rotation-required", report.unit)


def note_shown(store: PairStore, report: Report) -> None:
    with store.edit() as state:
        state.shown[report.name] = report.version
        sent = state.sent
        same = bool(sent.file) and names.sequence(sent.file) == names.sequence(report.name)
        if same and (sent.kind == "stop") == (report.kind == "stop"):
            sent.seen = True


def reopen(store: PairStore, unit: str) -> None:
    """Take back the acceptance of a done report that the master has not been given yet."""
    with store.edit() as state:
        running = (state.sent.file, state.sent.seen) == (unit, False)
        if running and is_done(store, unit):
            state.logged.pop(unit, None)
            state.sidekick.rotation_required = False


def answered(store: PairStore) -> bool:
    """Whether the last message has its answer, even if the master has not been given it yet."""
    state = store.state
    if state.sent.seen:
        return True
    name = state.sent.file
    path = store.file("reports", name)
    if stamp(path) in ("", state.shown.get(name)) or (report := assess(store, name)).problem:
        return False
    register(store, report)
    return True


def is_done(store: PairStore, unit: str) -> bool:
    if status_of(store, unit) != "done":
        return False
    accepted = store.state.logged.get(unit) == stamp(store.file("reports", unit))
    return accepted or assess(store, unit).problem is None


def open_unit(store: PairStore) -> str:
    """The unit that still has the work tree: it is not done, not stopped and not judged."""
    unit = store.state.dispatch.brief
    return "" if not unit or is_done(store, unit) or was_ended(unit, store.events()) else unit


def status_of(store: PairStore, name: str) -> str:
    """What a report says of itself. One that is not text must not lock the master out."""
    try:
        return store.document("reports", name).word("status")
    except NxsError:
        return "unreadable"


def newest(store: PairStore, reference: str | int | None = None) -> Outcome:
    """Of all reports, of those with a number, or the one that `reference` names."""
    found = in_order(store)
    if str(reference).isdecimal():
        found = [name for name in found if names.sequence(name) == int(str(reference))]
    elif reference is not None:
        found = names.meant(names.referenced(str(reference)), found, store.state.dispatch.brief)
    if not found:
        where = "" if reference is None else f" for {reference:0>3}"
        raise Refusal(
            Exit.NO_REPORT, f"there is no report{where}", "not_found", remedy="run `nxs pair wait`"
        )
    report = assess(store, found[-1])
    fields = report.fields() | {"report_status": status_of(store, report.name)}
    return Outcome(fields | ({"unready": report.problem.msg} if report.problem else {}))
