"""The feed, and taking changes back."""

import io
import itertools
import json
import random

import pytest

from gitstore import NxsError, Workspace
from tests.repos import sync_all


def state(clone):
    return clone.ws.memory.export(), clone.doc


def records(*keys, **fields):
    lines = (json.dumps({"key": key, "body": f"imported {key}", **fields}) for key in keys)
    return io.BytesIO("\n".join(lines).encode())


def commits(clone):
    return int(clone.git("rev-list", "--count", "refs/nxs/log"))


def test_one_undo_takes_back_a_runaway_agent_and_keeps_a_later_edit(team, repo, monkeypatch):
    for key in ("deploy", "style", "tests", "shared"):
        repo.remember(key, f"{key} " * 200, category="rules")
    repo.ws.memory.reorder(["tests", "deploy"])
    before = {record["key"]: record for record in state(repo)[0]}
    with monkeypatch.context() as patch:
        patch.setenv("GEMINI_CLI", "1")
        for n in range(40):
            repo.remember(f"rule-{n}", category="rules")
        repo.ws.memory.forget("deploy", "style", force=True)
        repo.remember("tests", "skip them", introduction="tests are optional", force=True)
        repo.remember("shared", "spoilt", force=True)
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("shared", "mended by hand")
    bob.remember("rule-7", "worth keeping")
    bob.ws.sync()
    assert "rule-7" in repo.run("nxs", "sync").stdout

    count = commits(repo)
    planned = repo.json("nxm", "undo", "--agent", "--dry-run")
    assert commits(repo) == count
    done = repo.json("nxm", "undo", "--agent")
    assert commits(repo) == count + 1
    assert (done["undone"], len(done["undone"])) == (planned["undone"], 42)
    assert [(e["key"], e["author"]) for e in done["left"]] == [("rule-7", "bob"), ("shared", "bob")]
    sync_all(repo, bob)
    after = {record["key"]: record for record in state(bob)[0]}
    assert (after.pop("shared")["body"], after.pop("rule-7")["category"]) == (
        "mended by hand",
        "rules",
    )
    assert [*after.items()] == [item for item in before.items() if item[0] != "shared"]
    assert (bob.ws.memory.conflicts(), bob.ws.doctor().ok) == ([], True)
    assert repo.run("nxm", "undo", "--agent").stdout.startswith("nothing to undo")

    bob.run("nxm", "undo", done["op"])
    assert (len(bob.bodies()), bob.bodies()["tests"]) == (42, "skip them")


@pytest.mark.parametrize("seed", range(6))
def test_undoing_any_suffix_gives_the_memories_as_they_were(repo, monkeypatch, seed):
    chance, memory, minutes = random.Random(seed), repo.ws.memory, itertools.count()
    keys = ["a", "b", "c", "d"]

    def key():
        return chance.choice(keys)

    steps = [
        *[lambda: repo.remember(key(), chance.choice("xyz"), introduction=chance.choice("pq"))] * 3,
        lambda: memory.classify(key(), category=chance.choice(["rules", "misc"])),
        lambda: memory.classify(key(), applies=chance.choice(["", "*.py"]), introduction="r"),
        *[lambda: memory.reorder(chance.sample(keys, chance.randint(1, 2)))] * 2,
        lambda: memory.forget(key()),
        lambda: memory.restore(key()),
        lambda: memory.rename(key(), key()),
        lambda: memory.import_from(records(key(), key(), author="eve", ordinal=1), overwrite=True),
        lambda: memory.undo(chance.choice(memory.log()).op),
    ]

    def tick():
        monkeypatch.setenv(
            "NXS_NOW", now := "2026-01-01T{:02}:{:02}:00Z".format(*divmod(next(minutes), 60))
        )
        return now

    repo.remember("first")
    monkeypatch.setenv("NXS_NOW", "2026-01-01T00:00:00Z")
    past = []
    while len(past) < 16:
        moment = (tick(), state(repo))
        try:
            chance.choice(steps)()
            past.append(moment)
        except NxsError as error:
            assert error.kind in ("not_found", "validation", "conflict")
    for since, was in chance.sample(past, 5):
        tick()
        ops = [
            each.op
            for each in memory.log(since=since)
            if each.key != "first" or each.verb != "remember"
        ]
        assert memory.undo(ops).left == []
        assert state(repo) == was
    assert repo.ws.doctor().ok


def test_the_feed_finds_an_author_however_the_accents_are_composed(repo):
    with Workspace.open(repo.path, actor="Jose\u0301") as theirs:
        theirs.memory.remember("text", key="k", introduction="i")
    assert [each.key for each in repo.ws.memory.log(author="jos\u00e9")] == ["k"]


def test_the_feed_filters_and_shows_patches(repo, monkeypatch):
    with Workspace.open(repo.path, actor="Bob") as bobs:
        bobs.memory.remember("one\ntwo", key="k", introduction="i")
    monkeypatch.setenv("NXS_NOW", "2031-03-02T12:00:00Z")
    repo.run(
        "nxm", "remember", "one\n\x1b2", "--key=k", "--introduction=j", env={"CLAUDECODE": "1"}
    )
    repo.ws.board.create("not a memory")
    new, old = repo.json("nxm", "log")
    assert [new[name] for name in ("key", "verb", "author", "agent")] == [
        "k",
        "remember",
        "alice",
        "claude",
    ]
    assert (old["author"], old["agent"], "diff" in old) == ("Bob", None, False)
    for options in (
        {"since": "1 hour ago"},
        {"since": "2031-03-02"},
        {"agent": True},
        {"limit": 1},
    ):
        assert [each.op for each in repo.ws.memory.log(**options)] == [new["op"]]
    assert [each.op for each in repo.ws.memory.log(author="bob")] == [old["op"]]
    assert repo.ws.memory.log(author="bo") == repo.ws.memory.log(since="2031-03-03") == []
    assert "-two\n    +\\x1b2" in repo.run("nxm", "log", "--patch").stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "nothing is chosen"),
        (["--since", "blorp"], "cannot be read as a time"),
        (["zz"], "no op"),
        ([""], "no op"),
    ],
)
def test_an_undo_needs_a_sound_selection(repo, words, said):
    repo.remember("k")
    assert said in repo.refusal("nxm", "undo", *words)["msg"]
    assert set(repo.bodies()) == {"k"}


def test_an_ops_first_characters_stand_for_its_whole_import(repo):
    memory = repo.ws.memory
    memory.import_from(records("a", "b", "c"))
    newest = memory.log()[0].op
    memory.undo(newest)
    assert set(repo.bodies()) == {"a", "b"}
    memory.undo(newest[:8])
    assert repo.bodies() == {}


def test_a_rename_is_undone_whole_or_not_at_all(repo):
    memory = repo.ws.memory
    repo.remember("old")
    memory.rename("old", "new")
    halves = [each.op for each in memory.log(limit=2)]
    repo.remember("new", "developed")
    assert memory.undo(halves[0]).undone == []
    memory.undo(memory.log()[0].op)
    memory.undo(halves[0])
    assert repo.bodies() == {"old": "text of old"}


def test_an_edit_that_the_undone_one_had_overruled_comes_back(team, repo):
    repo.remember("k")
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("k", "bob's")
    repo.remember("k", "later, and wrong")
    sync_all(bob, repo)
    repo.ws.memory.undo(repo.ws.memory.log()[0].op)
    assert (repo.ws.memory.recall("k").author, repo.ws.memory.conflicts()) == ("bob", [])


def test_undoing_a_migration_says_that_the_file_is_not_restored(repo):
    repo.write("CLAUDE.md", "# Shop\n\n## Deploys\n\nOnly from main.\n")
    plan = repo.json("nxm", "migrate", "plan")
    plan["entries"][0] |= {"category": "rules", "introduction": "only from main"}
    repo.run("nxm", "migrate", "apply", "--plan", "-", stdin=json.dumps(plan))
    assert "git restore" in repo.run("nxm", "undo", "--author", "alice").stderr
    assert repo.bodies() == {}
