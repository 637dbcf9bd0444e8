import pytest

from gitstore.pair import overview
from gitstore.pair.agents import sessions
from gitstore.pair.exchange import sending, sidekick
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.record import drafts
from tests.pair.desk import refused
from tests.pair.papers import fill


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"playbook": "none"}, "names no playbook"),
        ({"timebox": "soon"}, "in minutes"),
        ({"Scope": "may write:\n- a, b"}, "own bullet"),
        ({"Verify": "- `true` and `false`"}, "one command a line.*belongs under Acceptance"),
    ],
)
def test_a_faulty_brief_is_neither_sent_nor_queued(desk, values, words):
    brief = desk.brief(**values)
    with refused(1, words):
        desk.send(brief)
    with refused(1, words):
        sending.queue(desk.channel, brief)


def test_only_a_filled_brief_of_this_store_is_sent(desk, tmp_path):
    with refused(1, "unfilled"):
        desk.send(str(drafts.new_brief(desk.store, "work")))
    with refused(1, "is not there"):
        desk.send(str(tmp_path / "001-work.md"))
    desk.store.write("briefs/001-twin.md", "")
    with refused(1, "could mean 001-twin or 001-work"):
        desk.send("1")


@pytest.mark.parametrize("slug", ["../x", "Two words", "stop", "fix-s2", "x" * 65])
def test_a_slug_must_make_a_clear_file_name(bare_desk, slug):
    with refused(1, "cannot name a unit|choose another slug"):
        drafts.new_brief(bare_desk.store, slug)


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [("absent", 2, "no sidekick is running"), ("blocked", 3, "dialog"), ("unknown", 5, "unknown")],
)
def test_a_brief_needs_an_idle_sidekick(desk, status, code, words):
    desk.pane.status = status
    with refused(code, words):
        desk.send(desk.brief())
    assert desk.store.state.dispatch.brief == ""


def test_a_working_sidekick_gets_no_second_brief(desk):
    desk.running()
    with refused(5, "is working"):
        desk.send(desk.brief("more"))


def test_a_sidekick_that_is_ending_its_turn_is_waited_for(desk):
    unit = desk.running()
    desk.answer(unit, "partial", then="working")
    desk.clock.after(30, lambda: setattr(desk.pane, "status", "idle"))
    assert "rotated" not in desk.send(unit)
    assert desk.wait(0).printed["report"] == "missing"  # The earlier report is not the answer.


def test_a_done_brief_is_not_sent_again(desk):
    desk.finish(unit := desk.running())
    with refused(5, "is done"):
        desk.send(unit)


def test_a_prompt_that_fails_leaves_no_trace(desk, monkeypatch):
    def write(seat, line):
        raise Refusal(Exit.CHANNEL, "the server went away")

    brief = desk.brief()
    before = desk.store.state, desk.store.events()
    monkeypatch.setattr(desk.mux, "write", write)
    with refused(2, "went away"):
        desk.send(brief)
    assert (desk.store.state, desk.store.events()) == before


@pytest.mark.parametrize("screen", ["Unheard-of question", "Trust it?\n› 1. Yes\n> %s"])
def test_enter_is_not_pressed_unless_the_text_went_into_an_input_line(desk, monkeypatch, screen):
    def write(seat, line):
        desk.pane.screen = screen.replace("%s", line)

    monkeypatch.setattr(desk.mux, "submits", False)
    monkeypatch.setattr(desk.mux, "write", write)
    with refused(3, "Enter was not pressed"):
        desk.send(desk.brief())
    assert desk.pane.keys == []


def test_the_queue_has_one_slot_behind_a_working_sidekick(desk):
    first, second, third = (desk.brief(slug) for slug in "abc")
    with refused(5, "is idle"):
        sending.queue(desk.channel, second)
    desk.send(first)
    with refused(5, "running now"):
        sending.queue(desk.channel, first)
    sending.queue(desk.channel, second)
    with refused(5, "holds 002-b"):
        sending.queue(desk.channel, third)
    sending.queue(desk.channel, third, replace=True)
    assert desk.store.text("queue") == f"{desk.store.file('briefs', third)}\n"
    sending.clear_queue(desk.store)
    assert desk.store.queued == ""


def test_a_pause_blocks_new_work_and_reaches_the_sidekick(desk):
    unit = desk.running()
    sending.pause(desk.store, "lunch")
    assert sidekick.progress(desk.store, "x").printed["PAUSE"] == "lunch"
    desk.finish(unit)
    following = desk.brief("more")
    for attempt in (
        lambda: desk.send(following),
        lambda: sending.queue(desk.channel, following),
        lambda: sending.discuss(desk.channel, "1", 0),
        lambda: sessions.rotate(desk.channel),
    ):
        with refused(5, r"paused \(lunch\)"):
            attempt()
    sending.resume(desk.store)
    assert desk.send(following)["rotated"] == "generation 2"


def test_stop_empties_the_queue_and_waits_for_its_own_report(desk):
    unit = desk.running()
    sending.queue(desk.channel, desk.brief("more"))
    desk.clock.after(10, lambda: desk.answer(unit, "partial", then="working"))
    desk.clock.after(60, lambda: desk.answer("001-stop", "partial"))
    assert sending.stop(desk.channel, 540).printed["report"].endswith("001-stop.md")
    assert desk.pane.prompts[-1] == f"pstack-pair STOP {desk.store.path}"
    assert desk.store.queued == ""
    assert desk.wait().printed["report"].endswith("001-work.md")


def test_sending_again_names_a_report_that_no_wait_has_returned(desk):
    desk.finish(unit := desk.running(), "blocked")
    desk.send(unit)
    assert "001-work.md" in desk.warnings.pop()
    desk.finish(unit, "partial")
    desk.wait()
    desk.send(unit)
    assert desk.warnings == []


def test_a_brief_that_is_sent_again_shows_as_running(desk):
    def shown():
        return overview.status(desk.channel)[0]["units"][0]["report"]

    desk.finish(unit := desk.running(), "partial")
    assert shown() == "partial"
    desk.send(unit)
    assert shown() == "running"


def test_a_stopped_unit_is_reviewed_by_its_stop_report(desk):
    unit = desk.running()
    desk.clock.after(10, lambda: desk.answer("001-stop", "partial"))
    report = sending.stop(desk.channel, 540).printed["report"]
    assert f"report: {report}" in drafts.new_review(desk.store, unit).read_text()


def test_a_stop_that_fails_keeps_the_queue(desk):
    desk.running()
    sending.queue(desk.channel, following := desk.brief("more"))
    desk.pane.status = "blocked"
    with refused(3, "dialog"):
        sending.stop(desk.channel, 0)
    assert desk.store.queued == following


@pytest.mark.parametrize(
    ("answer", "status", "way"),
    [
        ("001-work", "failed", "`dispatch 001` again, or judge it with `review 001 --verdict`"),
        ("001-work", "partial", "review 001 --verdict"),
        ("001-work-s1", "object", "new-steer 001 --supersedes"),
    ],
)
def test_the_queue_moves_on_only_after_done(desk, answer, status, way):
    unit = desk.running()
    sending.queue(desk.channel, following := desk.brief("more"))
    desk.steer(desk.draft_steer(unit))
    desk.finish(answer, status)
    woken = desk.wait().printed
    assert "queued" not in woken and woken["held"].endswith("002-more.md")
    before = desk.store.state, desk.store.events()
    with refused(5, f"001-work is still open.*{way}.*`stop`"):
        desk.send(following)
    assert (desk.store.state, desk.store.events()) == before
    desk.send(unit)
    sidekick.progress(desk.store, "steer s1 applied")
    desk.finish(unit)
    assert desk.wait().printed["queued"].endswith("002-more.md")
    assert desk.send(following)["state"] == "sent"


@pytest.mark.parametrize("way", ["stop", "verdict", "verdict in the file"])
def test_a_unit_that_is_not_done_is_ended_by_a_stop_or_a_verdict(desk, way):
    unit = desk.running()
    desk.project.write("src/half.py", "")
    desk.finish(unit, "failed")
    desk.wait()
    desk.discussed("agree")
    if way == "stop":
        desk.clock.after(10, lambda: desk.answer("001-stop", "partial"))
        assert sending.stop(desk.channel, 540).code == 0
    elif way == "verdict":
        desk.judge(unit, "reject")
    else:
        fill(drafts.new_review(desk.store, unit), verdict="reject")
    desk.running("more")
    assert "001-work has left uncommitted changes" in desk.warnings[-1]
    assert desk.warnings[-1].endswith("src/half.py")


def test_a_unit_that_is_sent_again_is_open_again_and_outlasts_its_sidekick(desk):
    desk.finish(unit := desk.running(), "failed")
    desk.judge(unit)
    desk.send(unit)
    sessions.close(desk.channel, force=True)
    desk.spawn()
    with refused(5, "001-work is still open"):
        desk.running("more")
