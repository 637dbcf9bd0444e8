import pytest

from gitstore.pair import overview
from gitstore.pair.exchange import sending
from gitstore.pair.record import drafts, plans, verdicts
from gitstore.pair.rules import gates
from gitstore.pair.rules.document import parse
from tests.pair.desk import refused
from tests.pair.papers import fill


def review(desk, plan, **values):
    fill(drafts.new_review(desk.store, plan), **values)


@pytest.mark.parametrize("playbook", ["feature", "Bug-Fix", "pstack-tdd", "bugfix"])
def test_code_is_not_written_without_a_plan(desk, playbook):
    with refused(6, "needs an agreed plan, and the brief names none"):
        desk.send(desk.brief(playbook=playbook))
    with refused(6, "not a plan in this store"):
        desk.send(desk.brief(playbook=playbook, plan="plans/009-other.md"))
    assert len(desk.pane.prompts) == 1


def test_the_master_cannot_agree_alone(desk):
    plan = fill(drafts.new_plan(desk.store, "design"))
    with refused(4, "no report to review"):
        drafts.new_review(desk.store, "1")
    desk.store.write(f"reviews/{plan.name}", "verdict: agreed\n")
    with refused(6, "has not answered"):
        desk.send(desk.brief(playbook="feature", plan=plan))


def test_the_sidekick_cannot_agree_alone(desk):
    plan, _ = desk.discussed("agree")
    review(desk, plan, verdict="revise")
    with refused(6, "no review with"):
        desk.send(desk.brief(playbook="feature", plan=plan))
    with refused(5, "exists already"):
        drafts.new_review(desk.store, plan)


def test_an_objection_is_adopted_as_a_numbered_amendment(desk):
    plan, _ = desk.discussed("object")
    review(desk, plan, verdict="Agreed", Amendments="1. none")
    brief = desk.brief(playbook="feature", plan=f"`plans/{plan}.md`")
    with refused(6, "no numbered Amendments"):
        desk.send(brief)
    fill(desk.store.file("reviews", plan), Amendments="1. Keep offsets for small tables.")
    assert desk.send(brief)["state"] == "sent"


def test_three_rounds_without_agreement_go_to_the_human(desk):
    gated = ["gate" in desk.discussed("object")[1].printed for _ in range(3)]
    assert gated == [False, False, True]
    text = desk.store.text("gates.md")
    assert "> Use a cursor." in text and "> Offsets suffice." in text
    assert len(overview.status(desk.channel)[0]["gates"]) == 1
    fourth = fill(drafts.new_plan(desk.store, "design"))
    with refused(6, "the human decides"):
        sending.discuss(desk.channel, fourth.stem, 0)
    desk.store.write("gates.md", text.replace("- [ ]", "- [x]"))
    assert sending.discuss(desk.channel, fourth.stem, 0).printed["check-in"].startswith("0m since")


def test_rounds_start_again_after_an_agreement(desk):
    desk.discussed("object")
    desk.discussed("object")
    review(desk, desk.discussed("agree")[0], verdict="agreed")
    plan, _ = desk.discussed("object")
    assert desk.store.document("plans", plan).value("round") == "1"
    assert plans.open_gates(desk.store) == []


def test_an_unfilled_plan_is_not_sent(desk):
    with refused(1, r"unfilled placeholder.*line 9"):
        sending.discuss(desk.channel, str(drafts.new_plan(desk.store, "design")), 0)


def test_a_plan_that_was_rewritten_must_be_agreed_anew(desk):
    plan, _ = desk.discussed("agree")
    verdicts.give(desk.store, "1", "agreed")
    brief = desk.brief("design", playbook="feature", plan="001 (agreed)")
    path = desk.store.file("plans", plan)
    path.write_bytes(path.read_bytes().replace(b"\n", b" \r\n"))
    assert plans.disagreement(desk.store, plan) is None
    path.write_text(path.read_text().replace("Use a cursor.", "Drop the table."))
    with refused(6, "changed after the sidekick read it"):
        desk.send(brief)
    assert overview.status(desk.channel)[0]["units"][0]["review"] == "outdated"
    sending.discuss(desk.channel, plan, 0)
    with refused(6, "has not answered"):
        desk.send(brief)
    desk.finish(plan, "agree")
    with refused(6, "no review with"):
        desk.send(brief)
    verdicts.give(desk.store, "1", "agreed")
    assert desk.store.document("briefs", drafts.new_brief(desk.store, "design").stem).value(
        "plan"
    ) == str(path)
    assert desk.send(brief)["state"] == "sent"


def test_no_round_is_agreed_by_amendment_while_the_humans_gate_is_open(desk):
    rounds = [desk.discussed("object")[0] for _ in range(3)]
    for plan in (rounds[0], rounds[2]):
        review(desk, plan, verdict="agreed", Amendments="1. Keep offsets.")
        with refused(6, "the human decides"):
            desk.send(brief := desk.brief(playbook="feature", plan=plan[:3]))
    with refused(6, "the human decides"):
        desk.judge("3", "agreed")
    desk.store.write("gates.md", desk.store.text("gates.md").replace("- [ ]", "- [x]"))
    assert desk.send(brief)["state"] == "sent"


@pytest.mark.parametrize(
    ("playbook", "commit", "scope", "needs"),
    [
        ("investigation", "yes", "src/", True),
        ("runtime-forensics", "as needed", "src/", True),
        ("investigation", "no", "notes.md", False),
        ("investigation", "", "none", False),
        ("prototype", "yes", "src/", False),
    ],
)
def test_reading_work_that_may_commit_needs_a_plan(playbook, commit, scope, needs):
    brief = parse(f"playbook: {playbook}\ncommit: {commit}\n## Scope\nmay write: {scope}")
    assert bool(gates.why_plan_is_needed(brief)) is needs


def test_the_next_round_starts_from_the_last_and_its_objections(desk):
    plan, _ = desk.discussed("object")
    desk.answer(plan, "object", "## Objections\n1. `{{page}}` breaks.\n2. It is\n   slow.")
    review(desk, plan, verdict="revise", Blocking="- Name the index.")
    second = drafts.new_plan(desk.store, "design")
    draft = desk.store.document("plans", second.stem)
    assert second.read_text().startswith("# Plan 002: design\n\nround: 2\n")
    assert draft.section("design") == "Use a cursor."
    points = [point.partition(" Answer:")[0] for point in draft.items("disagreements resolved")]
    assert points[-3:] == ["`{{page}}` breaks.", "It is slow.", "Name the index."]
    with refused(1, "3 unfilled"):
        sending.discuss(desk.channel, "2", 0)


def test_a_refused_agreement_changes_nothing_and_does_not_show_as_agreed(desk):
    plan, _ = desk.discussed("object")
    before = desk.store.state, desk.store.events(), desk.store.names("reviews")
    with refused(6, "the sidekick objects"):
        desk.judge(plan, "agreed")
    assert (desk.store.state, desk.store.events(), desk.store.names("reviews")) == before
    review(desk, plan, verdict="agreed")
    verdicts.adopt_all(desk.store)
    status, text = overview.status(desk.channel)
    assert status["units"][0]["review"] == "refused" and "- refused verdict: 001-design" in text
    assert overview.metrics(desk.store).printed["verdicts"] == "none"
    assert desk.store.events() == before[1]
