"""Which memories a reader sees is decided once for a command."""

from collections import Counter

import pytest

from gitstore import Workspace
from gitstore.log import Log
from gitstore.log.cache.changes import Changes
from gitstore.memory import overlay, snapshot
from gitstore.memory.personal.stores import Stores
from gitstore.memory.snapshot import Scope
from tests.memory.review.conftest import reviewing  # noqa: F401
from tests.repos import sync_all


def keep(clone, key):
    clone.ws.personal.remember(f"text of {key}", key=key, introduction=f"about {key}")


def origins(clone, scope, keys):
    taken = clone.ws.snapshots.take(scope)
    return {key: entity.origin for key in keys if (entity := taken.entity(key))}


def test_each_scope_has_its_memories_and_says_where_they_come_from(reviewing):  # noqa: F811
    alice, bob = reviewing
    bob.remember("unapproved")
    alice.remember("waiting")
    keep(alice, "own")
    sync_all(bob, alice)
    keys = ("rule", "unapproved", "waiting", "own")
    assert origins(alice, Scope.LOG, keys) == {"rule": "", "unapproved": "", "waiting": ""}
    assert origins(alice, Scope.TEAM, keys) == {"rule": "", "waiting": "pending"}
    assert origins(alice, Scope.AGENT, keys) == {
        "rule": "",
        "waiting": "pending",
        "own": "personal",
    }


def test_a_teammates_op_cannot_pose_as_personal(team, repo):
    keep(repo, "own")
    bob = team.member("bob")
    with bob.ws.log.write() as tx:
        for replica in ("personal", "pending"):
            op = tx.draft("memory", replica, "remember", {"body": "b", "introduction": "i"})
            tx.add(op._replace(replica=replica))
    sync_all(bob, repo)
    assert {m.label for m in repo.ws.memory.index()} == {"own [personal]", "personal", "pending"}


def test_the_index_has_every_line_of_prime(repo):
    repo.remember("team")
    keep(repo, "own")
    lines = [line for line in repo.run("nxm", "index").stdout.splitlines() if "about " in line]
    assert len(lines) == 2 and all(line in repo.ws.prime().text for line in lines)


def test_a_read_joins_and_looks_for_its_sources_once(reviewing, monkeypatch):  # noqa: F811
    alice, _ = reviewing
    keep(alice, "own")
    calls = Counter()

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: calls.update([name]) or real(*a, **k))

    alice.ws.prime(), alice.ws.memory.context("text of own")
    count(snapshot, "trunk_of"), count(Stores, "existing"), count(Log, "join_fetched")
    for read in (lambda ws: ws.prime(), lambda ws: ws.memory.context("text of own")):
        calls.clear()
        with Workspace.open(alice.path) as ws:
            read(ws)
        assert calls == {"trunk_of": 1, "existing": 1, "join_fetched": 1}


def test_after_an_erasure_a_personal_write_rebuilds_nothing(reviewing, monkeypatch):  # noqa: F811
    alice, _ = reviewing
    alice.remember("wrong")
    alice.ws.sync()
    alice.ws.erase("wrong", everywhere=True)
    keep(alice, "first")
    alice.ws.prime()
    keep(alice, "second")
    put, written = Changes.put, []
    monkeypatch.setattr(Changes, "put", lambda *a: written.append(a[2]) or put(*a))
    monkeypatch.setattr(overlay.review, "approved_by", lambda *_: pytest.fail("records were read"))
    assert "about second" in alice.ws.prime().text
    assert written == ["second"]
