import pytest

from gitstore.pair import overview
from gitstore.pair.exchange import sending, sidekick
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.record import reports
from tests.pair.desk import refused


def test_a_report_that_lands_before_the_wait_is_returned_once(desk):
    with refused(4, "no report"):
        reports.newest(desk.store)
    assert desk.wait().printed["idle"] == "nothing was sent"
    path = desk.answer(desk.running())
    first, second = desk.wait(0), desk.wait(0)
    assert (first.code, first.printed["report"]) == (0, str(path))
    assert (second.code, "already shown" in second.printed["idle"]) == (4, True)
    assert reports.newest(desk.store, 1).printed["report"] == str(path)
    assert desk.store.state.sidekick.rotation_required


def test_reports_come_oldest_first_and_name_what_runs(desk):
    desk.finish(desk.running("a"))
    second = desk.running("b")
    earlier = desk.wait().printed
    assert earlier["report"].endswith("001-a.md") and earlier["running"].endswith("002-b.md")
    desk.clock.after(100, lambda: desk.answer(second, "failed", then="working"))
    later = desk.wait().printed
    assert (later["state"], later["report_status"]) == ("working", "failed")


def test_a_report_that_is_still_being_written_is_not_returned(desk):
    unit = desk.running()
    desk.answer(unit, "partial", "{{what ran}}", then="working")
    assert "check-in" in desk.wait(30).printed
    desk.answer(unit, "partial", "the start", then="working")
    desk.clock.after(
        1, lambda: desk.answer(unit, "failed", "the start and the end", then="working")
    )
    assert desk.wait().printed["report_status"] == "failed"


def test_idle_without_a_report_ends_the_wait_after_a_minute(desk):
    desk.running()
    desk.pane.status = "idle"
    start = desk.clock.now()
    outcome = desk.wait()
    assert (outcome.code, outcome.printed["report"]) == (4, "missing")
    assert 60 <= desk.clock.now() - start < 70


@pytest.mark.parametrize("looks", ["busy footer", "changing screen", "idle between steps"])
def test_a_sidekick_that_only_looks_idle_is_waited_for(desk, looks):
    def carry_on():
        pane = desk.pane
        if looks == "busy footer":
            pane.status, pane.screen = "idle", "Thinking (esc twice to interrupt)"
        elif looks == "changing screen":
            pane.status, pane.screen = "present", pane.screen + "."
        else:
            pane.status = "working" if pane.status == "idle" else "idle"
        desk.clock.after(45 if looks == "idle between steps" else 1, carry_on)

    desk.running()
    carry_on()
    assert "check-in" in desk.wait(300).printed


def test_a_last_report_counts_though_the_sidekick_or_the_server_is_gone(desk, monkeypatch):
    def status(seat):
        raise Refusal(Exit.CHANNEL, "no server")

    unit = desk.running()
    desk.answer(unit, "failed", then="absent")
    assert desk.wait().code == 0
    desk.finish(unit, "partial")
    monkeypatch.setattr(desk.mux, "status", status)
    assert desk.wait().printed["report_status"] == "partial"
    with refused(2, "no server"):
        desk.wait()


def test_an_invalid_status_is_exit_2_and_the_corrected_report_is_returned(desk):
    desk.answer(unit := desk.running(), "finished")
    outcome = desk.wait()
    assert (outcome.code, "done, partial" in outcome.printed["unready"]) == (2, True)
    desk.answer(unit)
    assert desk.wait().code == 0


def test_a_premature_done_is_shown_once_and_accepted_when_it_has_come_true(desk):
    unit = desk.running()
    sha = desk.step()
    desk.note(unit)
    desk.answer(unit, then="working")
    outcome = desk.wait()
    assert (outcome.code, "001-n1 is open" in outcome.printed["unready"]) == (4, True)
    assert "check-in" in desk.wait(20).printed
    assert not desk.store.state.sidekick.rotation_required
    sidekick.step(desk.store, sha, "it was right after all", "n1")
    assert desk.wait().printed["report_status"] == "done"


def test_new_steps_wake_the_master_once(desk):
    start = desk.project.git("rev-parse", "HEAD")
    desk.running()
    sha = desk.step()
    assert desk.wait().printed["range"] == f"{start}..{sha}"
    assert "check-in" in desk.wait(10).printed


@pytest.mark.parametrize(("kind", "nudges"), [("pi", 1), ("prime-agent", 0)])
def test_a_provider_error_is_retried_once_and_then_reported(bare_desk, kind, nudges):
    def fail():
        desk.pane.status, desk.pane.screen = "idle", "Error: 529 Overloaded\n> "

    desk = bare_desk
    desk.spawn(kind, fallback="devin")
    desk.running()
    fail()
    desk.clock.after(100, fail)
    fields = desk.wait().printed
    assert fields["provider_error"] == "Error: 529 Overloaded" and "failover" in fields["next"]
    assert sum(" CONTINUE " in line for line in desk.pane.prompts) == nudges


def test_a_blocking_note_reopens_a_done_report_that_the_master_has_not_had(desk):
    unit = desk.running()
    desk.step()
    desk.finish(unit)
    desk.note(unit)
    assert "001-n1 is open" in desk.wait().printed["unready"]
    desk.pane.status = "idle"
    assert "rotated" not in desk.send(unit)
    desk.step("fixed", "n1")
    desk.finish(unit, "partial")
    assert "rotated" not in desk.send(unit)


def test_a_late_stop_report_does_not_answer_the_brief_that_was_sent_again(desk):
    unit = desk.running()
    sending.stop(desk.channel, 0)
    desk.finish("001-stop", "partial")
    desk.send(unit)
    late = desk.wait().printed
    assert late["report"].endswith("001-stop.md") and late["running"].endswith(f"{unit}.md")
    desk.clock.after(100, lambda: desk.answer(unit))
    assert desk.wait().printed["report_status"] == "done"


def test_a_report_that_passes_over_a_steer_comes_with_a_warning(bare_desk):
    desk = bare_desk
    desk.spawn("devin")
    unit = desk.running()
    desk.steer(desk.draft_steer(unit))
    desk.finish(unit, "partial")
    assert desk.wait().code == 0
    assert "001-work-s1 was never acknowledged" in desk.warnings[-1]


def test_a_report_that_is_not_text_can_be_asked_for_again(desk):
    desk.answer(unit := desk.running()).write_bytes(b"status: done\n\xff")
    assert "save it as UTF-8" in desk.wait().printed["unready"]
    assert overview.status(desk.channel)[0]["units"][0]["report"] == "unreadable"
    assert desk.send(unit)["state"] == "sent" and desk.warnings == []
