"""The master's wait: it ends with a report, a reason why none will come, or a check-in."""

from dataclasses import dataclass

from gitstore.pair.agents.channel import Channel, Look, message
from gitstore.pair.outcome import Absent, Exit, Fields, Outcome, Refusal, alert
from gitstore.pair.record import evidence, plans, reports, units
from gitstore.pair.record.reports import Report
from gitstore.pair.record.store import stamp
from gitstore.pair.rules import names
from gitstore.pair.rules.screen import provider_error

from .checkin import Interval
from .waitlock import take_over

_CLOSE_FIRST = "run `nxs pair close`, then `nxs pair spawn`"


def wait(
    channel: Channel, seconds: float, only: str | None = None, *, skip_steps: bool = False
) -> Outcome:
    """`only` names the one report to wait for; others are kept for the next wait.

    With `skip_steps`, a step ends the wait only when work lies outside the Scope.
    """
    channel.require_mux()
    with take_over(channel.store) as still_mine:
        watch = _Watch(channel, only, skip_steps)
        interval = Interval(channel)
        for _tick in channel.clock.ticks(seconds):
            if not still_mine():
                fields: Fields = {
                    "state": watch.look.status,
                    "superseded": alert("a newer wait took over"),
                }
                return Outcome(fields, Exit.NO_REPORT)
            if outcome := watch.poll():
                return outcome
        return watch.missing("checkin", Exit.NO_REPORT, interval.digest())


@dataclass(frozen=True)
class _StepLine:
    number: int
    commit: str
    summary: str

    def __str__(self) -> str:
        return f"{self.number} {self.commit[:12]} {self.summary}"


class _Watch:
    def __init__(self, channel: Channel, only: str | None, skip_steps: bool) -> None:
        self.channel = channel
        self.store = channel.store
        self.only = only
        self.skip_steps = skip_steps
        self.look = Look("unknown")
        self.since = channel.clock.now()
        self.versions: dict[str, str] = {}
        self.writing = False

    def poll(self) -> Outcome | None:
        # The pane first: whatever was written before it looked idle or dead is then on disk.
        earlier = self.look.status
        try:
            self.look = self.channel.look()
        except Refusal:
            self.look = Look("unknown")
            if outcome := self._report():
                return outcome
            raise
        status, now = self.look.status, self.channel.clock.now()
        if status != earlier:
            self.since = now
        if outcome := self._report() or self._steps():
            return outcome
        if self.store.state.sent.seen and not self.writing:
            return self._nothing_asked()
        if status == "absent":
            return self._died()
        if status == "blocked":
            pane = self.store.state.sidekick.pane_id
            advice = f"ask the human to answer the dialog in pane {pane}, then wait again"
            return self.missing("blocked", Exit.DIALOG, {"next": advice})
        if status == "idle" and now - self.since >= self.channel.clock.idle:
            return self._went_idle()
        return None

    def missing(self, why: str, code: Exit, fields: Fields) -> Outcome:
        return self._wake(
            why, self.store.state.sent.file, code, {"report": Absent.MISSING, **fields}
        )

    def _wake(self, why: str, unit: str, code: Exit, fields: Fields) -> Outcome:
        self.store.record("master", "wake", unit, why)
        return Outcome({"state": self.look.status, **fields}, code)

    def _report(self) -> Outcome | None:
        store = self.store
        at_rest = self.look.status in ("idle", "absent")
        self.writing = False
        with store.edit() as state:
            for name in reports.in_order(store):
                version = stamp(store.file("reports", name))
                if state.shown.get(name) == version or self.only not in (None, name):
                    continue
                # Unless `finish` has vouched for it, a file may be only half written.
                whole = version in (state.logged.get(name), self.versions.get(name))
                self.versions[name] = version
                if not whole and not at_rest:
                    self.writing = True
                    continue
                report = reports.assess(store, name)
                if report.problem is None:
                    return self._hand_over(report)
                final = at_rest or report.problem.exit_code == Exit.LIMIT
                if final and state.shown.get(name) != f"unready {version}":
                    state.shown[name] = f"unready {version}"
                    reports.refuse(store, report)
                    invalid = report.problem.exit_code == Exit.CHANNEL
                    fields: Fields = {"report": str(report.path), "unready": report.problem.msg}
                    if report.evidence:
                        fields |= report.evidence.fields()
                    code = Exit.CHANNEL if invalid else Exit.NO_REPORT
                    return self._wake("report:unready", report.unit, code, fields)
        return None

    def _hand_over(self, report: Report) -> Outcome:
        store = self.store
        reports.register(store, report)
        reports.note_shown(store, report)
        fields = report.fields()
        if store.queued:
            done = (report.kind, report.status) == ("brief", "done")
            moves_on = done and not reports.open_unit(store)
            fields["queued" if moves_on else "held"] = str(store.file("briefs", store.queued))
        sent = store.state.sent
        if not sent.seen and sent.kind != "stop":
            fields["running"] = str(store.file(f"{sent.kind}s", sent.file))
        if report.kind == "plan" and plans.has_gate(store, report.unit):
            fields["gate"] = str(store.path / "gates.md")
        if report.kind == "brief":
            unit = units.load(store, report.unit)
            for steer in unit.unanswered_steers:
                store.warn(f"steer {steer.name} was never acknowledged; check that it was followed")
            for step in unit.steps:
                if report.head and step.number == unit.reviewed_through:
                    fields["review-delta"] = f"{step.sha}..{report.head}"
        return self._wake(f"report:{report.status}", report.unit, Exit.OK, fields)

    def _steps(self) -> Outcome | None:
        store = self.store
        with store.edit() as state:
            dispatch = state.dispatch
            if state.sent.kind != "brief" or state.sent.seen or self.writing:
                return None
            steps = units.steps(store, dispatch.brief)
            if not steps or steps[-1].number <= dispatch.steps_seen:
                return None
            last = dispatch.steps_seen = steps[-1].number
            unit = units.load(store, dispatch.brief)
            fresh = [step for step in steps if step.number > unit.reviewed_through]
            found = evidence.gather(store, dispatch)
            if not fresh or (self.skip_steps and not found.outside):
                return None
            fields: Fields = {
                "steps": [_StepLine(step.number, step.sha, step.summary) for step in fresh],
                "range": units.step_range(store, unit, last),
                **found.fields(),
                "next": f"review the range, then new-note {names.sequence(unit.name):03d}",
            }
            return self._wake(f"steps:{last}", unit.name, Exit.OK, fields)

    def _nothing_asked(self) -> Outcome:
        store = self.store
        last = store.state.sent.file
        said = f"the reply to {last} was already shown; see `nxs pair report`"
        if not last:
            said = "nothing was sent"
        elif not any(names.sequence(name) == names.sequence(last) for name in store.state.shown):
            said = f"the sidekick was closed or replaced before it answered {last}; send that again"
        return self._wake("idle", last, Exit.NO_REPORT, {"idle": said})

    def _died(self) -> Outcome:
        sidekick = self.store.state.sidekick
        fields: Fields = {}
        try:
            screen = self.channel.mux.screen(sidekick.pane_id) if sidekick.pane_id else ""
        except Refusal:
            screen = ""  # Its pane went with it.
        if error := provider_error(screen):
            fields["provider_error"] = error
        fields["next"] = f"the sidekick has exited; {self._replace()}, then send the message again"
        return self.missing("missing", Exit.CHANNEL, fields)

    def _went_idle(self) -> Outcome | None:
        channel, store = self.channel, self.store
        if not (error := provider_error(self.look.screen)):
            advice = "read the pane, then send the message again or stop the unit"
            return self.missing("missing", Exit.NO_REPORT, {"next": advice})
        with store.edit() as state:
            retry = channel.agent.retries_provider and not state.sent.nudged
            state.sent.nudged = True
        if not retry:
            fields: Fields = {"provider_error": error, "next": self._replace()}
            return self.missing("missing", Exit.NO_REPORT, fields)
        sent = state.sent
        subject = store.path if sent.kind == "stop" else store.file(f"{sent.kind}s", sent.file)
        with channel.sending:
            channel.prompt(state.sidekick, message("CONTINUE", subject))
        store.record("master", "send-continue", sent.file)
        self.since = channel.clock.now()
        return None

    def _replace(self) -> str:
        sidekick = self.store.state.sidekick
        if sidekick.fallback.kind and not sidekick.failovers:
            return "run `nxs pair failover`"
        return "run `nxs pair spawn`" if self.look.status == "absent" else _CLOSE_FIRST
