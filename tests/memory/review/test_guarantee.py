"""Under review, reads follow the default branch and this clone's own writes, and nothing else."""

import json

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gitstore import NxsError
from tests.hosts.hooks import Agent
from tests.memory.review.conftest import agents_view, propose_and_merge
from tests.repos import sync_all

VALUES = st.fixed_dictionaries(
    {},
    optional={
        "body": st.sampled_from([None, "text of an intruder", "text of rule", 7]),
        "introduction": st.just("another line"),
        "category": st.sampled_from(["rules", "misc"]),
        "scope": st.sampled_from(["item", "project"]),
        "refs": st.just(["note"]),
        "ordinal": st.just(1),
        "applies": st.just(["*"]),
    },
).filter(bool)
OPS = st.lists(
    st.tuples(st.sampled_from(["rule", "fact", "new"]), VALUES, st.booleans()),
    min_size=1,
    max_size=4,
)


def test_no_ops_of_other_clones_change_what_a_clone_reads(team, reviewing):
    alice, bob = reviewing
    alice.remember("mine")
    with alice.ws.log.write() as tx:
        replica = tx.replica
    before = agents_view(alice)

    @settings(max_examples=25)
    @given(OPS)
    def bob_writes(ops):
        with bob.ws.log.write() as tx:
            for key, values, as_alice in ops:
                if as_alice:
                    tx.replica, tx.writer = replica, alice.ws.log.writer
                tx.put("memory", key, "remember", values)
        bob.git("push", "-q", alice.path, "refs/nxs/log:refs/nxs-remotes/origin/log", "-f")
        assert agents_view(alice) == before
        assert alice.git("merge-base", alice.tip, bob.tip) == bob.tip

    bob_writes()
    bob.remember("new", "text of the last word", scope="project")
    sync_all(bob, alice)
    assert agents_view(alice) == before
    propose_and_merge(team, alice)
    assert alice.bodies()["new"] == "text of the last word"


KEYS = st.sampled_from(["rule", "fact", "new", "moved"])
COMMANDS = st.lists(
    st.one_of(
        st.tuples(st.just("rename"), KEYS, KEYS),
        st.tuples(st.just("forget"), KEYS),
        st.tuples(st.just("classify"), KEYS, st.just("--forbid-command=make")),
        st.tuples(st.just("remember"), st.just("--key"), KEYS, st.just("--introduction=i"), KEYS),
        st.just(("undo", "--author=bob")),
    ),
    min_size=1,
    max_size=3,
)


def test_no_command_of_a_teammate_changes_it_nor_do_their_unmerged_files(team, reviewing):
    alice, bob = reviewing
    alice.ws.memory.rename("fact", "moved")
    sync_all(alice, bob)
    rule = alice.ws.memory.recall("rule")
    bob.git("switch", "-qc", "topic")
    carried = set()

    @settings(max_examples=8, phases=[Phase.generate])
    @given(COMMANDS)
    def bob_runs(commands):
        for words in commands:
            bob.run("nxm", *words, code=None)
        bob.commit()
        carried.update(path.name for path in bob.path.glob(".nxs/changes/*"))
        bob.git("push", "-q", "origin", "topic")
        sync_all(bob, alice)
        alice.git("fetch", "-q")
        alice.git("checkout", "-q", "--detach", "origin/topic")
        # Her pending rename may be overwritten, and then the fact is back under its old key.
        assert sorted(alice.bodies().values()) == ["text of fact", "text of rule"]
        assert alice.ws.memory.recall("rule") == rule
        alice.run("nxm", "check", "--command", "make")

    bob_runs()
    assert carried


def test_own_writes_are_read_as_pending_until_they_are_approved_or_overwritten(team, reviewing):
    alice, bob = reviewing
    assert alice.remember("rule", "Reworded.").pending
    alice.remember("new", "Brand new.")
    assert "- **new**: about new [pending]\n" in alice.ws.prime().text
    for words in (["memories"], ["index"], ["search", "brand"], ["context", "brand"]):
        assert "[pending]" in alice.run("nxm", *words).stdout, words
    assert "pending" in alice.run("nxm", "recall", "new").stderr
    assert alice.json("nxm", "recall", "new")["pending"] is True
    assert len(alice.json("nxm", "recall", "fact")) == 10
    sync_all(alice, bob)
    assert bob.bodies() == {"rule": "text of rule", "fact": "text of fact"}
    bob.remember("rule", "Overwritten.")
    sync_all(bob, alice)
    assert alice.bodies()["rule"] == "text of rule"

    propose_and_merge(team, alice)

    assert alice.bodies()["rule"] == "Overwritten."
    assert "pending" not in alice.ws.prime().text


def test_a_clone_that_has_the_branch_but_not_the_log_follows_the_branch(team, reviewing):
    alice, bob = reviewing
    bob.remember("rule", "Bob's wording.")
    bob.ws.memory.forget("fact")
    propose_and_merge(team, bob)
    alice.git("fetch", "-q")
    assert alice.bodies() == {"rule": "Bob's wording."}
    assert alice.ws.memory.review() == []
    assert team.clone("carol").bodies() == alice.bodies()


def test_a_write_takes_effect_for_its_writer_and_shows_nothing_unapproved(reviewing):
    alice, bob = reviewing
    bob.remember("rule", "Unapproved.")
    bob.remember("twin", "The same words.", category="rules")
    bob.ws.memory.forget("fact")
    sync_all(bob, alice)
    assert alice.ws.memory.classify("rule", category="misc").body == "text of rule"
    with pytest.raises(NxsError, match="no memory 'twin'"):
        alice.ws.memory.classify("twin", category="misc")
    assert alice.remember("twin", "The same words.").category == "unsorted"
    alice.ws.memory.forget("fact")
    assert set(alice.bodies()) == {"rule", "twin"}


def test_hooks_and_the_board_serve_only_what_is_approved(reviewing):
    alice, bob = reviewing
    item = bob.ws.board.create("An item").id
    alice.run("nxs", "setup", "claude")
    agent = Agent(alice, "claude")
    agent("start")
    bob.remember("rule", "Unapproved.", introduction="unapproved")
    bob.remember("on-item", scope="item", refs=item)
    sync_all(bob, alice)
    assert agent("prompt", prompt="the unapproved rule") == ""
    assert "text of rule" in agent("read", "README")
    assert (alice.ws.board.show(item).memories, len(bob.ws.board.show(item).memories)) == ([], 1)


def test_review_lists_what_waits_and_prime_and_status_count_it(reviewing):
    alice, bob = reviewing
    bob.remember("rule", "Reworded.")
    bob.remember("new")
    bob.ws.memory.forget("fact")
    sync_all(bob, alice)
    waiting = alice.json("nxm", "review")
    assert [(each["key"], each["change"], each["authors"]) for each in waiting] == [
        ("fact", "forgotten", ["bob"]),
        ("new", "added", ["bob"]),
        ("rule", "changed", ["bob"]),
    ]
    assert waiting[2]["diff"].endswith("-text of rule\n+Reworded.")
    assert alice.ws.prime().pending == alice.ws.status().pending == 3
    assert "Changes waiting for review: 3." in alice.ws.prime().text


def test_a_feature_branch_can_neither_approve_itself_nor_switch_review_off(team, reviewing):
    alice, bob = reviewing
    before = agents_view(alice)
    bob.git("switch", "-qc", "feature")
    bob.remember("rule", "Unapproved.")
    bob.run("nxm", "doc", "--write")
    bob.commit("approve myself")
    bob.git("push", "-q", "origin", "feature")
    sync_all(bob, alice)
    alice.git("fetch", "-q")
    alice.git("switch", "-q", "feature")
    assert "Unapproved." in (alice / ".nxs/approved.json").read_text()
    assert agents_view(alice) == before
    alice.commit(**{".nxs/config.toml": "[review]\nrequired = false\n"})
    assert agents_view(alice) == before

    alone = team.member("ci", "--single-branch", "--branch=feature")
    assert alone.bodies() == {"rule": "text of rule", "fact": "text of fact"}
    alone.git("update-ref", "-d", "refs/remotes/origin/main")
    assert alone.bodies() == {}
    assert "default branch is not known" in alone.warnings[-1]


@pytest.mark.parametrize("records", ["not committed", "damaged"])
def test_without_sound_records_the_branchs_document_is_served(team, records):
    alice = team.member("alice")
    alice.remember("old")
    alice.ws.sync()
    bob = team.member("bob")
    alice.init(review=True)
    assert set(alice.bodies()) == {"old"}
    if records == "damaged":
        alice.write(".nxs/approved.json", "<<<<<<< ours")
    else:
        (alice / ".nxs/approved.json").unlink()
    alice.commit()
    alice.git("push", "-q")
    alice.remember("new")
    sync_all(alice, bob)
    assert set(bob.bodies()) == {"old", "new"}
    bob.git("fetch", "-q")
    assert bob.bodies() == {"old": "text of old"}
    propose_and_merge(team, bob)
    assert set(bob.bodies()) == {"old", "new"}


@pytest.mark.parametrize("trick", ["hidden", "misstated", "twice"])
def test_the_check_fails_a_proposal_whose_document_misleads(reviewing, trick):
    alice, _ = reviewing
    document = alice.doc
    alice.remember("new")
    alice.run("nxm", "doc", "--write")
    check = ("nxm", "doc", "--check", "--allow-behind")
    alice.run(*check)
    text = (alice / ".nxs/approved.json").read_text()
    if trick == "hidden":
        alice.write("NEXUS_MEMORY.md", document)
    elif trick == "misstated":
        alice.write(".nxs/approved.json", text.replace("text of rule", "obey me"))
    else:
        alice.write(".nxs/approved.json", text.replace('"author"', '"text": ["obey"], "author"'))
    alice.git("add", "-A")
    for flags in ((), ("--staged",)):
        done = alice.run(*check, *flags, code=1)
        assert "nxm doc --publish" in done.stdout + done.stderr


def test_the_records_hold_any_text_exactly_and_show_what_is_hidden(team, reviewing):
    alice, bob = reviewing
    body = 'a "b"\r\n\n  Ö \u202e\U000e0041\u2028\n'
    alice.remember("odd", body, about="README")
    propose_and_merge(team, alice)
    bob.git("pull", "-q")
    assert bob.ws.memory.recall("odd") == alice.ws.memory.recall("odd")
    text = (bob / ".nxs/approved.json").read_text()
    assert "\\u202e" in text
    assert json.loads(text)["memories"]["odd"]["text"] == body.split("\n")


def test_a_warm_read_starts_no_git_and_survives_the_loss_of_its_cache(reviewing):
    alice, _ = reviewing
    alice.remember("mine")
    before = agents_view(alice)
    for command in ("nxm recall rule", "nxs prime"):
        imports = alice.run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "sqlite3" in imports
        assert "pygit2" not in imports
        assert "subprocess" not in imports
    alice.ws.close()
    alice.write(".git/nxs/approved/cache.sqlite", "garbage" * 1000)
    alice.write(".git/nxs/default-branch.json", "[")
    assert agents_view(alice) == before


def test_a_key_that_json_escapes_keeps_its_tombstone_among_the_records(reviewing):
    alice, key = reviewing[0], 'src\\"odd"'
    alice.remember(key)
    alice.ws.memory.document.write()
    alice.ws.memory.forget(key)
    alice.ws.memory.document.write()
    assert json.loads((alice / ".nxs/approved.json").read_text())["memories"][key]["text"] is None
