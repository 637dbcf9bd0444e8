"""Under review a write rides with its pull request, and merging that approves it."""

import pytest

from tests.memory.review.conftest import propose_and_merge
from tests.repos import sync_all
from tests.workspace.changes.riding import (
    FOLDER,
    files,
    merge,
    propose,
    replacing,
    striking,
    to_main,
)

APPROVED = {"rule": "text of rule", "fact": "text of fact"}


def test_a_write_leaves_one_file_that_further_writes_rewrite(reviewing):
    alice, _ = reviewing
    alice.remember("new", "First.", forbid_command="npm")
    (file,) = files(alice)
    propose(alice, "topic")
    alice.remember("new", "Second.")
    alice.ws.memory.classify("new", category="rules")
    text = file.read_text()
    assert (files(alice), "First." in text, text.endswith("\nSecond.\n")) == ([file], False, True)
    assert {"key: new", "category: rules", "- npm"} <= set(text.split("\n"))


def test_only_the_default_branch_approves_and_the_log_need_not_arrive(team, reviewing):
    alice, bob = reviewing
    alice.remember("new", forbid_command="npm")
    propose(alice, "topic")
    bob.git("fetch", "-q")
    bob.git("switch", "-q", "topic")
    assert bob.bodies() == APPROVED
    merge(team, "topic")
    to_main(alice, bob)
    for clone in (alice, bob, team.clone("carol")):
        assert clone.json("nxm", "recall", "new") == alice.json("nxm", "recall", "new")
        assert clone.json("nxm", "check", "--command", "npm i", code=1)[0]["key"] == "new"
    sync_all(alice, bob)
    assert (alice.ws.memory.review(), alice.ws.memory.conflicts()) == ([], [])
    assert len(bob.ws.memory.history("new")) == 1


def test_two_branches_on_one_memory_merge_and_each_sets_only_its_registers(team, reviewing):
    alice, bob = reviewing
    alice.remember("rule", "Reworded.")
    bob.ws.memory.classify("rule", category="misc")
    for clone, branch in ((alice, "a"), (bob, "b")):
        propose(clone, branch)
        merge(team, branch)
    merged = team.clone("carol").ws.memory.recall("rule")
    assert (merged.body, merged.category) == ("Reworded.", "misc")


def test_a_reviewer_amends_by_editing_and_strikes_by_deleting(team, reviewing):
    alice, bob = reviewing
    alice.remember("kept", "Use tabs.")
    alice.remember("struck")
    propose(alice, "topic")
    alice.ws.sync()
    merge(team, "topic", lambda desk: (replacing("tabs", "spaces")(desk), striking("struck")(desk)))
    to_main(alice, bob)
    sync_all(alice, bob)
    assert bob.bodies() == APPROVED | {"kept": "Use spaces."}
    assert (alice.bodies()["kept"], alice.ws.memory.conflicts()) == ("Use spaces.", [])

    propose_and_merge(team, bob)
    to_main(bob)
    assert (files(bob), bob.bodies()) == ([], APPROVED | {"kept": "Use spaces."})
    assert "Use spaces." in bob.doc
    assert bob.ws.publish("struck").keys == ["struck"]


def test_forget_and_rename_ride_too(team, reviewing):
    alice, bob = reviewing
    alice.ws.memory.forget("fact")
    alice.ws.memory.rename("rule", "law")
    propose(alice, "topic")
    merge(team, "topic")
    to_main(bob)
    assert bob.bodies() == {"law": "text of rule"}
    assert "law" in bob.run("nxm", "recall", "rule", code=None).stderr


def test_a_successor_rides_with_what_it_supersedes(team, reviewing):
    alice, bob = reviewing
    alice.remember("law", supersedes=["rule"])
    propose(alice, "topic")
    merge(team, "topic")
    to_main(bob)
    assert "superseded by 'law'" in bob.run("nxm", "recall", "rule", code=1).stderr


@pytest.mark.parametrize("later", ["write", "forget", "erase"])
def test_a_file_that_is_read_late_never_beats_what_came_after_it(team, reviewing, later):
    alice, bob = reviewing
    alice.remember("new", "Words of the first draft.")
    propose(alice, "slow")
    to_main(alice)
    alice.ws.sync()
    if later == "erase":
        alice.run("nxm", "erase", "new", "--everywhere", "--yes")
    else:
        alice.remember("new", "Later.") if later == "write" else alice.ws.memory.forget("new")
        alice.ws.sync()
    merge(team, "slow")
    to_main(bob)
    bob.ws.sync()
    assert "first draft" not in bob.run("nxm", "export").stdout
    assert bob.ws.memory.conflicts() == []
    if later == "erase":
        assert "first draft" not in str(bob.bodies())


@pytest.mark.parametrize("way", [["undo", "OP"], ["forget", "new"], ["erase", "new", "--yes"]])
def test_no_uncommitted_file_keeps_a_text_that_was_taken_back(reviewing, way):
    alice, _ = reviewing
    alice.remember("new", "Private words.")
    alice.git("add", "-A")
    op = alice.ws.memory.history("new")[0].op
    alice.run("nxm", *(word.replace("OP", op) for word in way))
    assert (files(alice), alice.git("status", "--porcelain")) == ([], "")


def test_an_uncommitted_file_goes_once_it_is_approved_or_superseded(team, reviewing):
    alice, bob = reviewing
    alice.remember("rule", "Alice's.")
    alice.remember("new")
    sync_all(alice, bob)
    bob.remember("rule", "Bob's.")
    sync_all(bob, alice)
    assert [file.name[:3] for file in files(alice)] == ["new"]
    propose_and_merge(team, alice)
    assert ("new" in alice.bodies(), files(alice)) == (True, [])


def test_a_personal_memory_gets_no_file_until_it_is_shared(reviewing):
    alice, _ = reviewing
    alice.run("nxm", "remember", "Mine.", "--key", "mine", "--introduction", "i", "--personal")
    alice.run("nxm", "remember", "Still mine.", "--key", "mine", "--introduction", "i")
    assert files(alice) == []
    alice.run("nxm", "share", "mine")
    assert len(files(alice)) == 1


@pytest.mark.parametrize("way", [["forget", "new"], ["erase", "new", "--yes"]])
def test_a_write_in_a_worktree_leaves_its_file_there(team, reviewing, way):
    alice, _ = reviewing
    alice.git("worktree", "add", "-q", "-b", "topic", "../tree")
    alice.run("nxm", "-C", "../tree", "remember", "Text.", "--key", "new", "--introduction", "i")
    (file,) = (team.root / "tree" / FOLDER).iterdir()
    assert files(alice) == []
    alice.run("nxm", *way)
    assert not file.exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("---\nkey", "key", "header"),
        ("key: bad", "key: rule", "key has been changed"),
        ("key: bad", "key: bad\ncolour: red", "no field 'colour'"),
        ("text of bad", "password = hunter2hunter2x9", "credential"),
        ("text of bad", "x" * 3_000_000, "bytes"),
        ("key: bad", "key: bad\nforbid_command: ['*']", "every"),
    ],
    ids=lambda value: value[:12],
)
def test_a_malformed_file_is_skipped_and_named(team, reviewing, old, new, cause):
    alice, bob = reviewing
    alice.remember("bad")
    replacing(old, new)(alice)
    (bad,) = files(alice)
    alice.remember("good")
    propose(alice, "topic")
    failed = alice.run("nxm", "doc", "--check", "--allow-behind", code=1)
    assert bad.name in failed.stdout + failed.stderr
    merge(team, "topic")
    to_main(bob)
    done = bob.run("nxs", "prime")
    assert (bad.name in done.stderr, cause in done.stderr) == (True, True), done.stderr
    assert set(bob.bodies()) == {*APPROVED, "good"}


def test_a_file_saved_on_windows_says_the_same(team, reviewing):
    alice, bob = reviewing
    alice.remember("new", "One.\nTwo.")
    (file,) = files(alice)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    propose(alice, "topic")
    merge(team, "topic")
    to_main(bob)
    assert [change.verb for change in bob.ws.memory.history("new")] == ["remember"]
    assert bob.bodies()["new"] == "One.\nTwo."


def test_reject_puts_the_approved_version_back(reviewing):
    alice, bob = reviewing
    bob.remember("rule", "Unwanted.", forbid_command="make")
    bob.remember("new")
    bob.ws.memory.rename("fact", "moved")
    sync_all(bob, alice)
    alice.run("nxm", "review", "--reject", "rule", "--reject", "new", "--reject", "moved")
    sync_all(alice, bob)
    assert (bob.bodies(), bob.ws.memory.review(), files(bob)) == (APPROVED, [], [])
    assert alice.refusal("nxm", "review", "--reject", "rule")["kind"] == "not_found"


def test_rejecting_a_forget_also_rejects_the_changes_before_it(team, reviewing):
    alice, bob = reviewing
    alice.ws.memory.reorder(["fact"])
    propose_and_merge(team, alice)
    sync_all(alice, bob)
    bob.git("fetch", "-q")
    bob.ws.memory.classify("fact", forbid_command="make")
    bob.ws.memory.forget("fact")
    sync_all(bob, alice)
    alice.run("nxm", "review", "--reject", "fact")
    sync_all(alice, bob)
    assert (bob.bodies(), bob.ws.memory.review(), bob.ws.memory.guards("fact")) == (
        APPROVED,
        [],
        {},
    )


def test_an_entry_struck_from_the_proposals_document_is_not_approved(team, reviewing):
    alice, bob = reviewing
    alice.remember("new")
    alice.ws.publish()
    merge(team, "nxs/document", lambda desk: desk.git("checkout", "HEAD", "NEXUS_MEMORY.md"))
    to_main(bob)
    assert bob.bodies() == APPROVED
    assert "new" not in bob.ws.publish().keys


GUARDED = {"category": "rules", "forbid_command": "npm", "strict": True}


def is_guarded(clone, key):
    filed = clone.ws.memory.recall(key)
    found = [finding.guard.key for finding in clone.ws.memory.check(command="npm i")]
    return (filed.category, filed.introduction, found) == ("rules", f"about {key}", [key])


def test_an_amended_text_keeps_the_rest_of_a_new_memory(team, reviewing):
    alice, bob = reviewing
    alice.remember("new", "No npn.", **GUARDED)
    propose(alice, "topic")
    merge(team, "topic", replacing("npn", "npm"))
    to_main(bob)
    assert (bob.bodies()["new"], is_guarded(bob, "new")) == ("No npm.", True)


@pytest.mark.parametrize("folded", [False, True])
def test_a_restored_memory_comes_back_with_its_guard(team, reviewing, folded):
    alice, bob = reviewing
    alice.remember("new", **GUARDED)
    propose_and_merge(team, alice)
    to_main(alice)
    alice.ws.memory.forget("new")
    propose(alice, "forget")
    merge(team, "forget")
    if folded:
        propose_and_merge(team, alice)
    to_main(alice, bob)
    sync_all(alice, bob)
    bob.ws.memory.restore("new")
    propose(bob, "restore")
    merge(team, "restore")
    assert is_guarded(team.clone("carol"), "new")


@pytest.mark.parametrize("key", ["new", "rule"])
@pytest.mark.parametrize("text", ["First.", "Second."])
def test_what_is_written_again_after_a_closed_pull_request_rides_again(team, reviewing, key, text):
    alice, bob = reviewing
    alice.remember(key, "First.", **GUARDED)
    propose(alice, "closed")
    alice.ws.sync()
    to_main(alice)
    alice.remember(key, text, **GUARDED)
    propose(alice, "topic")
    merge(team, "topic")
    to_main(bob)
    assert (bob.bodies()[key], is_guarded(bob, key)) == (text, True)


def test_a_file_shows_nothing_that_another_branch_carries(reviewing):
    alice, _ = reviewing
    alice.remember("rule", "On another branch.")
    propose(alice, "other")
    to_main(alice)
    alice.ws.memory.classify("rule", category="misc")
    assert files(alice)[0].read_text().endswith("\ntext of rule\n")


@pytest.mark.parametrize("then", ["nothing", "another proposal", "damage"])
def test_a_struck_entry_does_not_come_back(team, reviewing, then):
    alice, bob = reviewing
    alice.remember("new")
    alice.ws.publish()
    merge(team, "nxs/document", lambda desk: desk.git("checkout", "HEAD", "NEXUS_MEMORY.md"))
    to_main(bob)
    if then == "damage":
        bob.commit(**{".nxs/approved.json": "{"})
        bob.git("push", "-q")
        assert bob.bodies() == APPROVED
    if then != "nothing":
        propose_and_merge(team, bob)
    to_main(alice)
    alice.ws.sync()
    assert (files(alice), bob.bodies()) == ([], APPROVED)


def test_a_sync_brings_what_has_been_merged(team, reviewing):
    alice, bob = reviewing
    alice.remember("new")
    propose(alice, "topic")
    merge(team, "topic")
    bob.run("nxs", "sync", "--pull")
    assert "new" in bob.bodies()
