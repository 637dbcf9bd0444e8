"""Edit, rename, several keys at once, and what a write says about itself."""

import re
import shlex
from pathlib import Path

import pytest

from gitstore import NxsError
from tests.commands.test_mcp import session
from tests.importers.samples import TOKEN
from tests.repos import sync_all


def saving(data):
    return lambda path: Path(path).write_bytes(data)


def test_gits_editor_gets_the_introduction_and_the_text(repo, monkeypatch):
    repo.remember("k", "# Head\nold", category="rules")
    monkeypatch.delenv("GIT_EDITOR")
    repo.git("config", "core.editor", 'WORD=new; sed -i "s/old/$WORD/; 1s/about/on/"')
    edited = repo.json("nxm", "edit", "k")
    assert [edited[n] for n in ("introduction", "body", "category")] == [
        "on k",
        "# Head\nnew",
        "rules",
    ]
    tip = repo.tip
    assert repo.run("nxm", "edit", "k").stdout == "k is unchanged\n"
    assert "exited with 1" in repo.refusal("nxm", "edit", "k", env={"GIT_EDITOR": "false"})["msg"]
    assert repo.tip == tip


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_how_the_editor_saves_changes_nothing(repo, encoding):
    repo.remember("k", "Größe\r\nzwei\n")
    saved = "a new line \r\n\r\nGröße\r\nzwei\r\n\r\n".encode(encoding)
    edited = repo.ws.memory.edit("k", editor=saving(saved))
    assert (edited.introduction, edited.body) == ("a new line", "Größe\r\nzwei\n")


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (b"x" * 201 + b"\n\nlong work", "201 characters"),
        (b"two\nlines\n\nlong work", "second line"),
        (b"only a line\n", "blank"),
        (b"line\n\nGr\xf6\xdfe", "UTF-8"),
        (f"line\n\n{TOKEN}".encode(), "seems to hold"),
    ],
)
def test_a_refused_edit_opens_again(repo, typed, said):
    repo.remember("k")
    with pytest.raises(NxsError, match=f"{said}.*kept in"):
        repo.ws.memory.edit("k", editor=saving(typed))

    def mend(path):
        assert Path(path).read_bytes() == typed
        Path(path).write_text("line\n\nmended")

    assert repo.ws.memory.edit("k", editor=mend).body == "mended"
    assert [*(repo / ".git/nxs-kept/edits").iterdir()] == []


def test_a_change_meanwhile_becomes_a_conflict(repo):
    repo.remember("k")

    def slowly(path):
        repo.remember("k", "the agent's")
        Path(path).write_text("about k\n\nmine")

    repo.ws.memory.edit("k", editor=slowly)
    ((dispute,),) = [conflict.registers for conflict in repo.ws.memory.conflicts()]
    assert [each.value for each in (dispute.winner, *dispute.rivals)] == ["mine", "the agent's"]
    assert "nxm conflicts" in repo.warnings[-1]


def test_a_rename_keeps_registers_place_and_history(team, repo):
    memory = repo.ws.memory
    repo.remember("taken-once", category="gone", refs="x")
    memory.forget("taken-once")
    for key in "abcde":
        repo.remember(key, about="README", applies="*.py")
    repo.remember("b", "second text")
    memory.reorder(["d"])
    memory.reorder(["e"])
    repo.ws.sync()
    bob = team.member("bob")
    before = memory.export()
    names = {"b": "B", "d": "taken-once"}
    bob.run("nxm", "rename", "b", "between")
    bob.ws.memory.rename("between", "B")
    bob.ws.memory.rename("d", "taken-once")
    sync_all(bob, repo)
    assert memory.export() == [r | {"key": names.get(r["key"], r["key"])} for r in before]
    assert "it is 'B' now" in repo.refusal("nxm", "recall", "b")["msg"]
    history = memory.history("B")
    assert [(c.key, c.verb) for c in history] == [
        ("B", "rename"),
        ("between", "rename"),
        *[("b", "remember")] * 2,
    ]
    assert memory.restore("B", to=history[-1].op).body == "text of b"
    assert repo.refusal("nxm", "rename", "a", "c")["kind"] == "conflict"
    assert repo.ws.doctor().ok


def test_forget_and_classify_take_several_keys_or_none(repo):
    for key in "abc":
        repo.remember(key)
    filed = repo.json("nxm", "classify", "a", "b", "--category", "rules")
    assert [(m["key"], m["category"]) for m in filed] == [("a", "rules"), ("b", "rules")]
    assert repo.refusal("nxm", "forget", "a", "nothing")["kind"] == "not_found"
    assert repo.json("nxm", "forget", "a", "b") == [{"key": k, "ok": True} for k in "ab"]
    assert set(repo.bodies()) == {"c"}


def test_a_write_that_loses_much_says_how_to_get_it_back(repo):
    repo.remember("it's", long := "a rule. " * 150)
    done = repo.run("nxm", "remember", "short", "--key", "it's", "--introduction", "i")
    assert done.stdout == "remembered it's\n"
    repo.run(*shlex.split(re.search("`(.*)`", done.stderr)[1]))
    assert repo.bodies() == {"it's": long}


def test_a_write_names_others_texts_and_near_repeats(team, repo):
    repo.remember("DeployRules", "Tests must run with pytest before every commit to main.")
    repo.remember(
        "DeployRules", "Tests must run with pytest before every commit to the main branch."
    )
    repo.remember("other", "The main branch is deployed every night.")
    assert repo.warnings == []
    repo.remember(
        "again", "Before each commit to the main branch, the tests must be run with pytest"
    )
    assert "nearly repeats DeployRules" in repo.warnings[0]
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("other", "The main branch is deployed every morning.")
    assert "by alice" in bob.warnings[-1]


def test_an_mcp_caller_hears_it_too_and_is_recorded(repo):
    repo.remember("k", "a rule. " * 150)

    async def script(client):
        fact = {"key": "k", "text": "short", "introduction": "i"}
        assert (
            "nxm restore k --to" in (await client.call_tool("memory_update", fact)).content[1].text
        )
        await client.call_tool("memory_update", fact | {"key": "own", "personal": True})
        found = await client.call_tool("memory_search", {"query": "own"})
        assert '"personal":true' in found.content[0].text

    session(repo, script)
    assert [(e.author, e.agent) for e in repo.ws.memory.log()] == [
        ("alice", "mcp"),
        ("alice", None),
    ]
