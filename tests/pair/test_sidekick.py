import pytest

from gitstore.pair.agents.channel import Channel
from gitstore.pair.exchange import sidekick
from gitstore.pair.record import units
from tests.pair.desk import refused


def test_progress_needs_a_brief_and_a_text(desk):
    with refused(5, "no brief has been dispatched"):
        sidekick.progress(desk.store, "early")
    desk.running()
    with refused(1, "is empty"):
        sidekick.progress(desk.store, " \n")


@pytest.mark.parametrize("revision", ["nonsense", "--all", "HEAD:src", "^HEAD"])
def test_a_step_is_a_commit(desk, revision):
    desk.running()
    with refused(1, "is not a commit"):
        sidekick.step(desk.store, revision, "x")


def test_an_open_blocking_note_stops_steps_and_the_finish(desk):
    unit = desk.running()
    desk.step()
    desk.note(unit)
    with refused(5, "--resolves 001-n1"):
        desk.step("b")
    with refused(1, "no published note is called 001-n7"):
        desk.step("c", "n7")
    with refused(1, "not a note id"):
        desk.step("d", "first")
    with refused(7, "001-n1 is open"):
        desk.finish(unit)
    sha = desk.step("e", "N1")
    assert sidekick.step(desk.store, sha[:10], "said twice", "001-n1").printed["step"] == 2
    assert [step.resolves for step in units.steps(desk.store, unit)] == [(), ("001-n1",)]
    assert desk.finish(unit)["report_status"] == "done"


def test_a_later_unit_may_resolve_an_earlier_units_note(desk):
    first = desk.running()
    desk.step()
    desk.note(first)
    desk.finish(first, "partial")
    desk.judge(first)
    desk.running("more")
    desk.step("b")
    assert len(sidekick.notes(desk.store).printed["earlier"]) == 1
    desk.step("c", "001-n1")
    assert sidekick.notes(desk.store).printed == {"open": []}


@pytest.mark.parametrize(
    ("name", "text", "code", "words"),
    [
        ("001-work", "status: great", 2, "one of done"),
        ("001-work", "status: done", 1, "needs a `head:`"),
        ("001-work", "status: done\nhead: {old}", 7, "does not contain step 1"),
        ("001-work", "status: partial\n{{{{ran}}}}", 1, "unfilled"),
        ("001-wrok", "status: partial", 1, "answers no plan, brief or steer"),
    ],
)
def test_finish_refuses_a_report_that_does_not_hold_up(desk, name, text, code, words):
    old = desk.project.git("rev-parse", "HEAD")
    desk.running()
    desk.step()
    desk.store.write(f"reports/{name}.md", text.format(old=old))
    with refused(code, words):
        sidekick.finish(desk.channel, name)
    assert not desk.store.state.sidekick.rotation_required


def test_a_report_saved_on_windows_is_read(desk):
    unit = desk.running()
    desk.store.file("reports", unit).write_bytes("STATUS: Partial\r\n".encode("utf-16"))
    assert sidekick.finish(desk.channel, unit).printed["report_status"] == "partial"


@pytest.mark.parametrize("status", ["working", "blocked", "absent", "unknown"])
def test_a_master_that_is_not_idle_is_left_alone_and_gets_the_report_later(desk, status):
    desk.master.status = status
    assert desk.finish(desk.running())["master"] == status
    assert (desk.master.prompts, desk.wait().code) == ([], 0)


def test_an_idle_master_is_prompted_once_unless_it_waits(desk):
    unit = desk.running()
    desk.master.status = "idle"
    desk.clock.after(10, lambda: desk.finish(unit, "partial"))
    assert (desk.wait().code, desk.master.prompts) == (0, [])
    desk.send(unit)
    assert desk.finish(unit)["master"] == "prompted"
    assert sidekick.finish(desk.channel, unit).printed["master"] == "has it"
    assert len(desk.master.prompts) == 1 and "idle" in desk.wait().printed


def test_finish_works_where_the_multiplexer_is_out_of_reach(desk):
    desk.answer(unit := desk.running())
    assert sidekick.finish(Channel(desk.store, None), unit).printed["master"] == "unreachable"
    assert desk.wait().code == 0


def test_a_hint_that_fades_does_not_make_an_idle_master_look_busy(desk):
    unit = desk.running()
    desk.master.status, desk.master.screen = "present", "a hint\n> "
    desk.clock.after(1, lambda: setattr(desk.master, "screen", "> "))
    assert desk.finish(unit)["master"] == "prompted"
