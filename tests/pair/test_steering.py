import pytest

from gitstore.pair import overview
from gitstore.pair.exchange import sending, sidekick, steering
from gitstore.pair.record import drafts, reports
from tests.pair.desk import refused
from tests.pair.papers import fill


def objected(desk, unit, supersedes=None):
    desk.steer(name := desk.draft_steer(unit, supersedes))
    desk.finish(name, "object")
    return name


def test_a_steer_reaches_a_working_sidekick_without_a_wait(desk):
    name = desk.draft_steer(desk.running())
    start = desk.clock.now()
    assert desk.steer(name, 540).code == 0 and desk.clock.now() == start
    assert desk.pane.prompts[-1] == f"pstack-pair STEER {desk.store.file('steers', name)}"
    assert "STEER" not in sidekick.progress(desk.store, "Steer S1 applied").printed
    with refused(5, "sent and answered"):
        desk.steer(name)


def test_a_working_devin_is_never_typed_at(bare_desk):
    desk = bare_desk
    desk.spawn("devin")
    unit = desk.running()
    desk.step()
    prompts = list(desk.pane.prompts)
    assert desk.steer(desk.draft_steer(unit)).printed["route"] == "store"
    desk.note(unit)
    sending.stop(desk.channel, 0)
    assert (desk.pane.prompts, desk.pane.keys) == (prompts, [])
    assert list(sidekick.notes(desk.store).printed) == ["open", "STOP", "STEER", "NOTE"]


def test_the_third_fresh_steer_needs_force(desk):
    unit = desk.running()
    first, second, drafted_early = (desk.draft_steer(unit) for _ in range(3))
    desk.steer(first)
    desk.steer(second)
    with refused(7, "the brief itself is wrong"):
        desk.draft_steer(unit)
    with refused(7, "the brief itself is wrong"):
        desk.steer(drafted_early)
    desk.steer(desk.draft_steer(unit, force=True))
    assert desk.wait(0).printed["steers"].startswith("3 sent (3 of 2 fresh)")


def test_a_steer_has_two_rounds_and_can_then_only_be_withdrawn(desk):
    unit = desk.running()
    objected(desk, unit)
    with refused(5, "paused at its objection"):
        desk.steer(desk.draft_steer(unit))
    second = objected(desk, unit, "s1")
    with refused(1, "already supersedes"):
        desk.draft_steer(unit, "s1")
    with refused(7, "objected to in 2 rounds"):
        desk.draft_steer(unit, second)
    with refused(7, "objected to in 2 rounds"):
        desk.steer(desk.draft_steer(unit, second, withdraw=True, kind="narrow"))
    last = desk.draft_steer(unit, second, withdraw=True)
    desk.clock.after(20, lambda: sidekick.progress(desk.store, f"steer {last[-2:]} withdrawn"))
    desk.clock.after(30, lambda: desk.answer(unit))
    assert desk.steer(last, 540).printed["report_status"] == "done"


def test_a_unit_is_not_done_while_a_steer_is_unacknowledged_or_disputed(desk):
    unit = desk.running()
    desk.steer(desk.draft_steer(unit))
    with refused(7, "steer s1 is not acknowledged"):
        desk.finish(unit)
    assert "steer s1 is not acknowledged" in desk.wait().printed["unready"]
    desk.finish(f"{unit}-s1", "object")
    with refused(7, "the objection to steer s1 is open"):
        desk.finish(unit)
    sidekick.progress(desk.store, "steer s1 applied")
    assert desk.finish(unit)["report_status"] == "done"


def test_only_an_objection_can_be_superseded(desk):
    unit = desk.running()
    desk.steer(desk.draft_steer(unit))
    with refused(1, "has not objected"):
        desk.draft_steer(unit, "s1")
    with refused(1, "--withdraw needs --supersedes"):
        desk.draft_steer(unit, withdraw=True)


def test_a_grant_widens_the_scope_from_sending_until_it_is_withdrawn(desk):
    unit = desk.running()
    desk.project.write("docs/a", "")
    name = desk.draft_steer(unit, scope_effect="may write: docs/")
    assert desk.wait(0).printed["outside scope"] == ["docs/a"]
    desk.steer(name)
    assert desk.wait(0).printed["outside scope"] == []
    desk.finish(name, "object")
    withdrawn = desk.steer(desk.draft_steer(unit, name, withdraw=True))
    assert withdrawn.printed["outside scope"] == ["docs/a"]


def test_a_steer_needs_a_sidekick_that_is_known_to_work_on_its_brief(desk):
    unit = desk.running()
    name = desk.draft_steer(unit)
    with refused(5, "not for a running brief"):
        desk.steer(desk.draft_steer(desk.brief("other")))
    for values, words in (
        ({"kind": "shout"}, "one of redirect"),
        ({"scope_effect": "x"}, "effect"),
    ):
        with refused(1, words):
            desk.steer(desk.draft_steer(unit, **values))
    for status, code, words in (("idle", 5, "not working"), ("unknown", 5, "pass --force")):
        desk.pane.status = status
        with refused(code, words):
            desk.steer(name)
    assert desk.steer(name, force=True).code == 0


def test_an_interrupt_that_does_not_settle_sends_nothing(desk):
    name = desk.draft_steer(desk.running())
    desk.pane.ignores = {"esc"}
    with refused(3, "nothing was sent"):
        desk.steer(name, interrupt=True)
    desk.pane.ignores = set()
    desk.steer(name, interrupt=True)
    assert sum(" STEER " in line for line in desk.pane.prompts) == 1


def test_notes_cover_unreviewed_steps_in_order(desk):
    unit = desk.running()
    with refused(1, "no unreviewed step"):
        drafts.new_note(desk.store, unit)
    first, second = desk.step("a"), desk.step("b")
    with refused(1, "1 to 2"):
        drafts.new_note(desk.store, unit, 3)
    draft = fill(drafts.new_note(desk.store, unit, 1), status="clear", Follow_ups="- a\n  b\n- c")
    prompts = len(desk.pane.prompts)
    steering.note(desk.channel, str(draft))
    assert len(desk.pane.prompts) == prompts and not draft.exists()
    assert desk.store.text("followups.md").endswith("- [001-work n1] a b\n- [001-work n1] c\n")
    assert f"range: {first}..{second}" in drafts.new_note(desk.store, unit).read_text()
    draft.write_text("status: clear")
    with refused(5, "published already"):
        steering.note(desk.channel, str(draft))
    with refused(1, "no recorded step"):
        steering.note(desk.channel, str(desk.store.write(f"notes/{unit}-n9.md.draft", "")))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"status": "maybe"}, "one of blocking, clear"),
        ({"status": "clear", "Blocking": "- wrong"}, "disagrees"),
        ({"status": "blocking", "Blocking": "- none"}, "disagrees"),
        ({"scope_effect": "must not write: a"}, "not understood"),
    ],
)
def test_a_faulty_note_stays_a_draft(desk, values, words):
    unit = desk.running()
    desk.step()
    with refused(1, words):
        desk.note(unit, **values)
    assert desk.store.names("notes") == []


def test_a_note_stands_when_the_sidekick_cannot_be_prompted(desk):
    unit = desk.running()
    desk.step()
    desk.pane.status = "blocked"
    assert desk.note(unit)["route"] == "store" and "dialog" in desk.warnings[-1]
    assert sidekick.notes(desk.store).printed["open"][0].startswith("001-n1 ")


def test_numbers_name_every_document_and_status_shows_an_open_objection(desk):
    unit = desk.running()
    desk.step()
    fill(drafts.new_note(desk.store, "1"), status="clear")
    assert steering.note(desk.channel, "n1").printed["status"] == "clear"
    desk.draft_steer(unit)
    desk.steer("s1")
    desk.answer(f"{unit}-s1", "object")
    sidekick.finish(desk.channel, "001-s1")
    status, text = overview.status(desk.channel)
    assert status["units"][0]["report"] == "objection" and "- open objection: " in text
    desk.draft_steer(unit, "1-s1")
    fill(desk.store.file("steers", f"{unit}-s2"), supersedes="s1")
    desk.steer("001-s2")
    assert overview.status(desk.channel)[0]["units"][0]["report"] == "running"
    sidekick.progress(desk.store, "steer s2 applied")
    desk.answer(unit)
    assert sidekick.finish(desk.channel, "001").printed["report_status"] == "done"
    assert reports.newest(desk.store, "s1").printed["report_status"] == "object"
