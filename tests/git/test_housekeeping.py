"""What a write stores does not grow with the writes before it."""

import json
import sqlite3

import pytest

from gitstore import NxsError
from gitstore.log import notes
from gitstore.log.writer import retire_replica
from tests.repos import sync_all


def note(clone):
    return clone.git("notes", "--ref=nxs", "show", "HEAD").splitlines()


def test_a_full_note_takes_no_more_lines(team, repo, monkeypatch):
    monkeypatch.setattr(notes, "_MOST_LINES", 2)
    bob = team.member("bob")
    for key in "abcd":
        repo.remember(key)
    assert [len(note(repo)), "nxm history" in note(repo)[-1]] == [3, True]
    bob.remember("e")
    sync_all(repo, bob)
    assert (note(repo), len(note(bob))) == (note(bob), 4)
    assert repo.ws.doctor(repair=True).repaired == ["rebuilt the cache"]


def test_an_op_names_only_the_writes_that_it_supersedes(team, repo):
    repo.remember("k")
    repo.ws.sync()
    behind = team.member("bob")
    for n in range(5):
        retire_replica(repo.ws.log.repo)
        repo.remember("k", f"text {n}")
    (op,) = json.loads(repo.git("show", "refs/nxs/log:ops.json"))
    assert len(op["seen"]["body"]) == 1
    sync_all(repo, behind)
    assert (behind.bodies(), behind.ws.memory.conflicts()) == ({"k": "text 4"}, [])
    assert behind.ws.doctor().ok


@pytest.mark.parametrize(("auto", "packs"), [("true", 1), ("false", 2)])
def test_writes_let_gits_automatic_gc_run(repo, auto, packs):
    repo.git("repack", "-qad")
    for setting in ("gc.autoPackLimit 1", "gc.autoDetach false", f"maintenance.auto {auto}"):
        repo.git("config", *setting.split())
    with repo.ws.log.write() as tx:
        for n in range(100):
            tx.put("memory", f"k{n}", "import", {"body": "text"})
    found = [*repo.path.glob(".git/objects/pack/*.pack")]
    assert len([pack for pack in found if not pack.with_suffix(".mtimes").exists()]) == packs


@pytest.mark.parametrize("mistake", [("SELECT nonsense FROM entities",), ("SELECT ?", (1, 2))])
def test_a_mistake_in_sql_is_a_bug_and_costs_no_cache(repo, mistake):
    repo.ws.log.facts.mark_joined("a commit")
    with pytest.raises(NxsError, match="bug in nxs") as caught:
        repo.ws.log.query(lambda db: db.execute(*mistake))
    assert (caught.value.kind, "disk" in caught.value.msg) == ("internal", False)
    assert isinstance(caught.value.__cause__, sqlite3.Error)
    assert repo.ws.log.facts.is_joined("a commit")
