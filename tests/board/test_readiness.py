"""What is set aside stays out of `nxf next` and prime, whether by hand or by beads."""

import json

import pytest

from gitstore import NxsError, Workspace
from tests.board.test_beads import link
from tests.repos import sync_all


def ready(clone):
    return [entry.item.title for entry in clone.ws.board.next(limit=100)]


def issue(name, *links, **fields):
    return {"id": name, "title": name, "dependencies": [*links], **fields}


def child(name, parent, **fields):
    return issue(name, link("parent-child", parent), **fields)


def imported(clone, *issues):
    clone.write("export", "\n".join(map(json.dumps, issues)))
    return clone.ws.board.import_from("export")


def test_a_deferred_item_takes_all_below_it_aside_until_it_is_brought_back(repo):
    board = repo.ws.board
    epic = board.create("epic").id
    part = board.create("part", parent=epic).id
    step = board.create("step", parent=part).id
    board.create("other")

    deferred = repo.json("nxf", "defer", epic)

    assert (deferred["status"], deferred["deferred"]) == ("open", True)
    assert ready(repo) == ["other"]
    assert [item["title"] for item in repo.ws.prime().sections["board"]] == ["other"]
    assert board.show(step).deferred_by == [epic]
    board.undefer(step)
    assert f"while {epic}" in repo.warnings[0]
    assert not repo.json("nxf", "undefer", epic)["deferred"]
    assert ready(repo) == ["epic", "part", "step", "other"]


def test_a_deferral_runs_out_by_itself_and_ends_with_a_claim_or_a_reopening(repo, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-06-20T10:00:00Z")
    board = repo.ws.board
    dated, claimed, reopened = (board.create(title).id for title in ("dated", "b", "c"))
    assert (
        board.defer(dated, until="2026-07-01T02:00+02:00").deferred_until == "2026-07-01T00:00:00Z"
    )
    board.defer(claimed), board.defer(reopened)
    assert not board.claim(claimed).deferred
    assert not board.reopen(reopened).deferred
    assert ready(repo) == ["c"]
    monkeypatch.setenv("NXS_NOW", "2026-07-01T00:00:00Z")
    assert ready(repo) == ["dated", "c"]
    assert not board.show(dated).item.deferred

    board.defer(dated, until="2026-01-01")
    assert "has passed" in repo.warnings[0]
    with pytest.raises(NxsError, match="such as 2026-07-01"):
        board.defer(dated, until="1/7/2026")
    board.close(dated, reason="done")
    with pytest.raises(NxsError, match="is closed"):
        board.defer(dated)


def test_the_list_shows_claims_and_deferrals_and_can_keep_to_mine(repo):
    mine, his, later = (repo.ws.board.create(title).id for title in ("mine", "his", "later"))
    Workspace.open(repo.path, actor="ALICE").board.claim(mine)
    Workspace.open(repo.path, actor="bob").board.claim(his)
    repo.ws.board.defer(later, until="2999-01-02")
    marks = [line.rpartition("  ")[2] for line in repo.run("nxf", "list").stdout.splitlines()]
    assert marks == ["(claimed by ALICE)", "(claimed by bob)", "(deferred until 2999-01-02)"]
    assert [item["id"] for item in repo.json("nxf", "list", "--mine")] == [mine]


def test_parents_that_a_merge_has_made_a_cycle_can_be_deferred(team, repo):
    a, b = (repo.ws.board.create(title).id for title in "ab")
    repo.ws.sync()
    bob = team.member("bob")
    repo.ws.board.update(a, parent=b)
    bob.ws.board.update(b, parent=a)
    bob.ws.board.defer(a)
    sync_all(bob, repo)
    assert (ready(repo), repo.ws.board.show(b).deferred_by) == ([], [a])


def test_what_beads_does_not_offer_is_not_offered_here(repo):
    receipt = imported(
        repo,
        issue("shelved", status="Deferred"),
        child("under-shelved", "shelved"),
        issue("vendor", status="blocked"),
        issue("under-vendor", link("parent_child", "vendor")),
        issue("later", defer_until="2999-01-01T00:00:00.123456789-08:00"),
        issue("under-later", parent="later"),
        issue("due", defer_until="2001-01-01T00:00:00Z"),
        issue("notice", status="pinned"),
        issue("flagged", pinned=True),
        child("under-notice", "notice"),
        issue("after-notice", link("blocks", "notice")),
        issue("taken", status="hooked", assignee="worker"),
        issue("scratch", ephemeral=True),
        issue("mail", issue_type="message"),
        issue("custom", status="review"),
        issue("gone", status="deleted"),
    )
    offered = ["due", "under-notice", "after-notice"]
    assert ready(repo) == offered
    assert [item["id"] for item in repo.ws.prime().sections["board"]] == offered
    assert receipt.deferred["pinned"] == ["notice", "flagged"]
    assert "gone" not in receipt.ids
    assert repo.ws.board.show("taken").item.assignee == "worker"
    assert repo.ws.board.show("later").item.deferred_until == "2999-01-01T08:00:00Z"


def test_an_issue_waits_for_what_its_parent_or_its_gate_waits_for(repo):
    imported(
        repo,
        child("step", "part"),
        child("part", "epic"),
        issue("epic", link("blocks", "first"), link("blocks", "part")),
        child("sibling", "epic"),
        issue("first"),
        issue("gate", link("waits-for", "epic")),
        issue("early", link("waits_for", "first")),
        issue("fallback", link("conditional-blocks", "first")),
    )
    assert ready(repo) == ["first"]
    repo.ws.board.close("first", reason="done")
    assert ready(repo) == ["step", "part", "sibling", "early", "fallback"]
    for name in ("part", "sibling"):
        repo.ws.board.close(name, reason="done")
    assert "gate" in ready(repo)


def test_an_epic_is_offered_once_its_children_are_closed(repo):
    board = repo.ws.board
    epic = board.create("epic", type="epic").id
    board.create("empty epic", type="epic")
    part = board.create("part", parent=epic).id
    step = board.create("step", parent=part).id
    assert ready(repo) == ["empty epic", "part", "step"]
    assert [item["title"] for item in repo.ws.prime().sections["board"]] == ready(repo)
    board.close(step, reason="done")
    board.claim(part)
    assert (ready(repo), board.blocked()) == (["empty epic"], [])
    board.close(part, reason="done")
    assert ready(repo) == ["epic", "empty epic"]
    board.reopen(part)
    assert ready(repo) == ["empty epic", "part"]


@pytest.mark.parametrize("release", ["close first", "remove the link", "close epic", "move out"])
def test_all_below_a_blocked_item_waits_with_it(repo, release):
    board = repo.ws.board
    first, epic = board.create("first").id, board.create("epic", type="epic").id
    part = board.create("part", parent=epic).id
    step = board.create("step", parent=part).id
    board.add_dependency(epic, first)

    assert ready(repo) == ["first"]
    blocked = [(each.item.id, each.blocked_by, each.cycle) for each in board.blocked()]
    assert blocked == [(item, [first], []) for item in (epic, part, step)]
    assert f"blocked by: {first} (through a parent)" in repo.run("nxf", "show", step).stdout
    {
        "close first": lambda: board.close(first, reason="done"),
        "remove the link": lambda: board.remove_dependency(epic, first),
        "close epic": lambda: board.close(epic, reason="not needed"),
        "move out": lambda: board.update(part, parent=""),
    }[release]()
    assert (ready(repo)[-2:], board.show(step).blocked_by) == (["part", "step"], [])


def test_a_dependency_between_an_epic_and_its_own_part_decides_their_order(repo):
    imported(
        repo,
        issue("after", link("blocks", "step"), issue_type="epic"),
        child("part", "after"),
        child("step", "part"),
        issue("before", issue_type="epic"),
        issue("follower", link("parent-child", "before"), link("blocks", "before")),
    )
    assert ready(repo) == ["part", "step", "before"]


def test_a_cycle_through_a_parent_is_shown_and_can_be_broken(repo):
    imported(
        repo,
        issue("epic", link("blocks", "other"), issue_type="epic"),
        child("part", "epic"),
        issue("other", issue_type="epic"),
        issue("piece", link("parent-child", "other"), link("blocks", "part")),
    )
    assert ready(repo) == []
    circles = {each.item.id: each.cycle for each in repo.ws.board.blocked()}
    assert circles["piece"] == ["other", "part", "piece"]
    repo.ws.board.remove_dependency("epic", "other")
    assert ready(repo) == ["part"]


def test_the_newest_line_of_an_id_wins_and_each_lost_field_is_named(repo):
    receipt = imported(
        repo,
        issue("a", title="new", updated_at="2026-01-01T23:00:00-05:00", owner="bob"),
        issue("a", title="old", updated_at="2026-01-02T01:00:00Z"),
        issue("b", title="first"),
        issue("b", link("blocks", "c") | {"created_by": "bob"}, title="last", spec_id=""),
        issue("c", status="closed"),
    )
    assert ready(repo) == ["new", "last"]
    assert receipt.dropped == ["dependencies.created_by", "owner", "updated_at"]
    assert receipt.skipped[0] == {"id": "a", "reason": "line 2 is an older copy of line 1"}


def test_a_second_import_leaves_the_items_as_they_are(repo):
    imported(repo, issue("a"))
    receipt = imported(repo, issue("a", status="deferred"))
    assert (receipt.ids, receipt.deferred, ready(repo)) == ([], {}, ["a"])
    assert "on the board already" in receipt.skipped[0]["reason"]
