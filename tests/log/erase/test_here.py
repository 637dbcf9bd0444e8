"""Erasing what has not left the clone."""

import json
import shutil
from pathlib import Path

import pytest

from gitstore import NxsError
from gitstore.log.sync.remote import Remote
from tests.depth import in_depth, rare
from tests.log.erase.traces import (
    LEAK,
    SECRET,
    anywhere_in_git,
    format_of,
    leak,
    subjects,
    traces,
    troubles,
)
from tests.repos import DOC


def test_a_forgotten_leak_is_not_published_by_the_next_push(team):
    alice = team.member("alice")
    alice.remember("before")
    alice.ws.sync()
    pushed = alice.tip
    leak(alice, category="rules")
    alice.ws.memory.search("staging")
    alice.ws.memory.forget("db")
    alice.remember("after")
    assert {".git/nxs-kept/withheld/withdrawn.json", ".git/nxs/cache.sqlite-wal"} <= set(
        traces(alice)
    )

    done = alice.ws.erase("db")

    assert (done.done, [op.registers for op in done.ops]) == (True, [["body", "introduction"]])
    assert traces(alice) == []
    assert alice.git("rev-parse", "refs/nxs/log~3") == pushed
    assert subjects(alice)[:3] == ["remember after: about after", "forget db", "remember db"]
    assert alice.ws.sync().sent == 3
    assert (traces(team.remote), format_of(team.remote)) == ([], 1)
    assert len(alice.git("notes", "--ref=nxs", "show").split("\n")) == 4
    assert alice.remember("db", "Ask the vault.").category == "rules"
    assert (troubles(alice), alice.warnings) == ([], [])
    assert anywhere_in_git(alice)
    alice.run(*next(line for line in done.advice if "git gc" in line).split("`")[1].split())
    assert not anywhere_in_git(alice)
    alice.fsck()


def test_one_op_goes_and_the_pushed_text_before_it_can_be_restored(repo):
    repo.remember("db", "Ask the vault.")
    repo.ws.sync()
    op = leak(repo)
    with pytest.raises(NxsError, match=f"--everywhere.*Op {op} has not left"):
        repo.ws.erase("db")
    done = repo.ws.erase("db", ops=op[:4])
    assert (done.forgotten, repo.bodies(), traces(repo)) == (["db"], {}, [])
    assert "`nxm restore db`" in done.text
    erased = repo.ws.memory.history("db")[0].as_json()
    assert (erased["op"], erased["erased"], erased["diff"]) == (op, ("body", "introduction"), "")
    assert repo.ws.memory.restore("db").body == "Ask the vault."
    assert repo.ws.erase("db", ops=op).ops == []


def test_what_was_pushed_is_refused_with_nothing_changed(leaked):
    for clone in leaked:
        tip = clone.tip
        with pytest.raises(NxsError, match="--everywhere") as caught:
            clone.ws.erase("db")
        assert (caught.value.kind, clone.tip) == ("conflict", tip)


def test_notes_that_a_host_took_without_the_log_count_as_pushed(team, repo):
    team.remote.hook("hooks/update", 'test "$1" != refs/nxs/log')
    leak(repo)
    with pytest.raises(NxsError, match="cannot push"):
        repo.ws.sync()
    with pytest.raises(NxsError, match="--everywhere"):
        repo.ws.erase("db")


def test_a_push_whose_end_nobody_saw_counts_until_a_fetch_tells(repo, monkeypatch):
    def cut_off(*_):
        raise KeyboardInterrupt

    leak(repo)
    monkeypatch.setattr(Remote, "push", cut_off)
    with pytest.raises(KeyboardInterrupt):
        repo.ws.sync()
    with pytest.raises(NxsError, match="nxs sync --pull"):
        repo.ws.erase("db")
    repo.ws.sync(push=False)
    assert repo.ws.erase("db").done


@in_depth
def test_a_text_that_had_left_by_another_way_is_reported_when_it_returns(team, repo):
    op = leak(repo)
    repo.git("push", "-q", "origin", "refs/nxs/log")
    repo.ws.erase("db")
    repo.ws.sync()
    assert f"`nxs erase --everywhere --op {op}`" in repo.warnings[0]
    repo.ws.erase(ops=op, everywhere=True)
    assert traces(repo) == traces(team.remote) == troubles(repo) == []


@pytest.mark.parametrize("lost", [*rare("nothing", "the ref"), "the ref and the private folder"])
def test_no_repair_brings_it_back(repo, lost):
    repo.remember("kept")
    op = leak(repo, about="README")
    repo.ws.erase(ops=op)
    repo.ws.close()
    if lost != "nothing":
        repo.git("update-ref", "-d", "refs/nxs/log")
    if "folder" in lost:
        shutil.rmtree(repo / ".git/nxs")
    assert repo.ws.doctor(repair=True).ok
    assert (repo.bodies(), traces(repo)) == ({"kept": "text of kept"}, [])
    assert subjects(repo) == ["remember db", "remember kept: about kept", "start the log"]


def test_fields_and_registers_of_a_later_release_are_carried_unchanged(repo):
    with repo.ws.log.write(allow_secret=True) as tx:
        tx.put("memory", "db", "rename", {"body": LEAK, "introduction": "i", "later": {"to": 1}})
        tx.put("later-module", "x", "put", {"n": 1})
    ops = [op | {"host": "any"} for op in json.loads(repo.git("show", "refs/nxs/log:ops.json"))]
    repo.forge({"ops.json": json.dumps([*ops, "no op"]), "later.json": "{}"})
    repo.ws.erase("db")
    first, *others = json.loads(repo.git("show", "refs/nxs/log:ops.json"))
    assert first.pop("erased").keys() == {"body", "introduction"}
    assert first == ops[0] | {"set": {"body": None, "introduction": None, "later": {"to": 1}}}
    assert others == [ops[1], "no op"]
    assert repo.git("show", "refs/nxs/log:later.json") == "{}"
    assert repo.ws.log.entity("memory", "db").value("later") == {"to": 1}
    assert traces(repo) == []


def test_pushed_ops_with_the_text_are_named_and_unsent_ones_do_not_leave(team, repo):
    pushed = leak(repo, "database")
    repo.ws.sync()
    leak(repo), leak(repo, "twin")
    repo.ws.chat.send(f"Use postgres://app:{SECRET}@db.example.com/other", allow_secret=True)
    repo.remember("unrelated", "The staging database is slow.")
    done = repo.ws.erase("db")
    assert [op.key for op in done.ops] == ["db", "twin"]
    assert [(same.module, same.key) for same in done.remains.same_text] == [("memory", "database")]
    assert f"memory 'database' has the same text, which `nxs erase --op {pushed}`" in done.text
    assert repo.bodies().keys() == {"database", "unrelated"} and repo.ws.chat.threads() == []
    kept = Path(repo.warnings[-1].rpartition(" is in ")[2]).read_text()
    assert "example.com/other" in kept and SECRET not in kept


def test_copies_drafts_the_index_and_other_work_trees_are_cleared(repo, tmp_path):
    repo.commit("Use nxs")
    repo.git("worktree", "add", "-q", tmp_path / "side")
    leak(repo)
    (tmp_path / "side" / DOC).write_text(repo.doc)
    repo.write(DOC, repo.doc.replace("\n", "\r\n") + "A note by hand.\r\n")
    repo.remember("other")
    repo.git("add", DOC)
    repo.write(".git/nxs-kept/edits/db.md", f"{LEAK}\nand more".encode("utf-16"))
    repo.write(".git/nxs-kept/edits/pasted.md", "log in with\xa0" + SECRET)
    innocent = repo.write(".git/nxs-kept/edits/other.md", "The staging database is slow.")
    repo.write(DOC, repo.doc + "Another note.\n")

    repo.ws.erase("db")

    assert traces(repo) == []
    assert SECRET not in repo.git("show", f":{DOC}") + (tmp_path / "side" / DOC).read_text()
    copies = "".join(path.read_text() for path in (repo / ".git/nxs-overwritten").iterdir())
    assert "A note by hand." in copies and "Another note." in copies and "[erased]" in copies
    assert [*(repo / ".git/nxs-kept/edits").iterdir()] == [innocent]


def test_a_committed_document_is_named_and_is_no_source_for_the_text(repo):
    repo.commit("Use nxs")
    leak(repo)
    commit = repo.commit("with the leak")
    done = repo.ws.erase("db")
    assert [(c.commit, c.paths) for c in done.remains.commits] == [(commit, [DOC])]
    assert commit[:10] in done.text and done.remains.branches == ["main"]
    repo.git("checkout", DOC)
    assert repo.ws.memory.document.check().status == "behind"
    assert "erased" in repo.ws.memory.import_from(repo / DOC, allow_secret=True).skipped[0].reason
    assert "added a pre-push hook" in repo.warnings.pop()
    repo.remember("next")
    assert (traces(repo), repo.warnings) == ([], [])


def test_an_item_and_a_message_go_without_a_warning_ever_after(repo):
    item = repo.ws.board.create(f"Rotate {SECRET}", description=LEAK, allow_secret=True).id
    repo.ws.board.claim(item)
    thread = repo.ws.chat.send("Which database?").thread
    reply = repo.ws.chat.reply(thread, LEAK, allow_secret=True).id
    repo.warnings.clear()
    assert len(repo.ws.erase(ids=[item, reply]).ops) == 3
    assert (repo.ws.board.list(), [m.id for m in repo.ws.chat.show(thread)]) == ([], [thread])
    assert (traces(repo), troubles(repo), repo.warnings) == ([], [], [])


def test_a_title_goes_from_the_subjects_of_later_ops_too(repo):
    item = repo.ws.board.create(f"Rotate {SECRET}").id
    (created,) = repo.ws.log.history("board", [item])[item]
    repo.ws.board.claim(item)
    repo.ws.board.update(item, title="Rotate the password")
    repo.ws.erase(ops=created.id)
    assert subjects(repo)[:2] == [f"update {item}: Rotate the password", f"claim {item}"]
    assert (repo.ws.board.show(item).item.assignee, traces(repo)) == ("alice", [])


def test_bad_requests_are_refused(repo):
    leak(repo)
    repo.ws.memory.forget("db")
    tip, tombstone = repo.tip, repo.ws.memory.history("db")[0].op
    for request, kind, words in [
        ({}, "validation", "nothing is named"),
        ({"key": "nope"}, "not_found", "no memory"),
        ({"key": "db", "ops": tombstone}, "not_found", "no text from op"),
        ({"key": "db", "ops": [""]}, "not_found", "no text from op"),
        ({"key": "db", "ids": "x"}, "validation", "both"),
        ({"ops": "ab"}, "validation", "too short"),
        ({"ops": "zzzzzzzz"}, "not_found", "no op"),
        ({"ops": tombstone}, "validation", "no value"),
        ({"ids": "db"}, "not_found", "no board item"),
    ]:
        with pytest.raises(NxsError, match=words) as caught:
            repo.ws.erase(**request)
        assert caught.value.kind == kind
    assert not repo.ws.erase("db", confirm=lambda plan: False).done
    assert repo.tip == tip


def test_the_commands_show_what_will_go_and_ask(repo):
    op = leak(repo)
    repo.remember("second"), repo.remember("third")
    third, second = (change.op for change in repo.ws.memory.log(limit=2))
    tip = repo.tip
    shown = repo.run("nxm", "erase", "db", "--dry-run").stdout
    assert op in shown and "postgres://app:***@" in shown and SECRET not in shown
    assert "--yes" in repo.refusal("nxm", "erase", "db")["msg"]
    declined = repo.answer("\n", "nxm", "erase", "db")
    assert (declined.returncode, op in declined.stderr, repo.tip) == (1, True, tip)
    assert "revoke" in repo.answer("y\n", "nxm", "erase", "db").stdout
    done = repo.json("nxs", "erase", "--op", second, third, "--yes")
    assert (done["done"], [each["op"] for each in done["ops"]]) == (True, [second, third])
    assert SECRET not in json.dumps(done) and traces(repo) == []
