"""Memories for one user alone."""

import io
import json
from pathlib import Path

import pytest

from gitstore import NxsError
from gitstore.hosts.setup import api as setup
from tests.hosts.hooks import Agent
from tests.memory.review.conftest import reviewing  # noqa: F401
from tests.repos import Clone

OWN = "my staging login is on the yellow note"


def keep(clone, key, text=OWN, **filing):
    return clone.ws.personal.remember(text, key=key, introduction=f"line of {text}", **filing)


def by_a_teammate(clone, key, text=None):
    record = {"key": key, "body": text or f"text of {key}"}
    clone.ws.memory.import_from(io.BytesIO(json.dumps(record).encode()), overwrite=True)


def primed(clone):
    return {line["key"]: line.get("personal", False) for line in clone.ws.prime().memories}


def test_nothing_that_leaves_the_clone_holds_a_personal_text(team, repo):
    repo.remember("team")
    repo.ws.hooks.install(sync=True)
    repo.run("nxm", "remember", OWN, "--key=own", f"--introduction={OWN}", "--personal")
    repo.write("../notes/n.md", f"---\nname: n\ndescription: {OWN}\n---\n{OWN}\n")
    assert repo.run("nxm", "import", "--from=../notes", "--personal").stderr == ""
    assert primed(repo) == {"team": False, "own": True, "n": True}
    repo.ws.memory.search("yellow")
    repo.remember("later")
    repo.commit()
    repo.ws.sync()
    repo.git("push", "-q", "--mirror")

    sent = team.remote.git("cat-file", "--batch-all-objects", "--batch")
    assert ("text of later" in sent, "yellow" in sent) == (True, False)
    files = [path for path in repo.path.rglob("*") if path.is_file()]
    assert [path for path in files if b"yellow" in path.read_bytes()] == []
    page = Path(repo.ws.view()).read_text()
    assert (
        "yellow" not in repo.run("nxm", "export").stdout + page + repo.run("nxm", "memories").stdout
    )
    assert "yellow" in Path(repo.ws.view(personal=True)).read_text()


def test_they_belong_to_the_project_in_all_its_clones_and_global_ones_to_all(team, repo, tmp_path):
    keep(repo, "here")
    keep(repo, "anywhere", "tabs", scope="global")
    both = {"here": True, "anywhere": True}
    assert primed(team.member("never-synced")) == both
    repo.commit()
    repo.git("push", "-q")
    repo.ws.sync()
    assert primed(team.member("shallow", "--depth=1")) == both

    other = Clone(tmp_path / "other")
    other.path.mkdir()
    other.git("init", "-q")
    assert primed(other) == {"anywhere": True}
    repo.ws.personal.classify("here", scope="global", category="rules")
    repo.ws.personal.classify("anywhere", scope="project")
    assert primed(other) == {"here": True}
    assert primed(repo) == both
    offline = team.clone("offline")
    offline.git("remote", "set-url", "origin", team.root / "nowhere")
    assert "nxs " in offline.refusal("nxs", "prime")["msg"]


def test_reads_mark_them_within_one_budget_and_the_teams_key_wins(repo):
    keep(repo, "k", applies="README")
    assert repo.json("nxm", "recall", "k")["personal"] is True
    assert repo.run("nxm", "search", "yellow").stdout.startswith("k [personal]")
    assert repo.ws.memory.context("staging login").text.endswith("[personal]\n")
    setup.install(repo.ws.log.repo, "claude")
    assert f"k [personal]\nline of {OWN}" in Agent(repo, "claude")("read", "README")

    by_a_teammate(repo, "k")
    assert (repo.ws.memory.recall("k").body, primed(repo)) == ("text of k", {"k": False})
    assert repo.run("nxm", "recall", "k", "--personal").stdout == f"{OWN}\n"
    repo.ws.memory.forget("k")
    for n in range(12):
        keep(repo, f"k{n}")
    small = repo.ws.prime(budget=600)
    assert len(small.text.encode()) <= 600
    assert len(small.memories) + small.omitted == 13


def test_the_editing_verbs_work_on_them_and_share_hands_one_over(repo):
    keep(repo, "a", category="rules", about="README")
    repo.run("nxm", "edit", "a", "--personal", env={"GIT_EDITOR": "sed -i s/yellow/green/"})
    repo.run("nxm", "rename", "a", "b", "--personal")
    repo.run("nxm", "forget", "b", "--personal")
    repo.run("nxm", "undo", repo.json("nxm", "log", "--personal")[0]["op"], "--personal")
    (own,) = repo.json("nxm", "memories", "--personal", "--about", "README")
    assert (own["key"], "green" in own["body"], repo.ws.memory.log()) == ("b", True, [])

    by_a_teammate(repo, "b")
    with pytest.raises(NxsError, match="another text"):
        repo.ws.personal.share("b")
    repo.ws.memory.forget("b")
    assert repo.json("nxm", "share", "b") | {"personal": True} == own
    assert (repo.ws.personal.list(), "green" in repo.doc) == ([], True)
    assert [memory.key for memory in repo.ws.memory.list(about="README")] == ["b"]


def test_a_store_syncs_to_another_machine_through_a_remote_of_its_own(team, repo, tmp_path):
    keep(repo, "first")
    repo.ws.sync()
    Clone(tmp_path).git("init", "-q", "--bare", "private.git")
    laptop, env = team.member("laptop"), {"XDG_DATA_HOME": str(tmp_path / "elsewhere")}
    laptop.run("nxm", "remember", "t", "--key=second", "--introduction=i", "--personal", env=env)
    stores = [
        Clone(c.json("nxs", "status", env=e)["personal"][0]) for c, e in ((repo, {}), (laptop, env))
    ]
    for store in stores:
        store.git("remote", "add", "origin", tmp_path / "private.git")
    for store in (*stores, stores[0]):
        store.run("nxs", "sync")
    assert primed(repo) == {"first": True, "second": True}


def test_under_review_they_stand_beside_what_is_approved(reviewing):  # noqa: F811
    alice, bob = reviewing
    keep(bob, "own")
    assert primed(bob) == {"rule": False, "own": True}
    by_a_teammate(alice, "own", "not approved")
    alice.ws.sync()
    bob.ws.sync()
    assert bob.ws.memory.recall("own").body == OWN


def test_a_damaged_store_does_not_cost_the_teams_memories(repo):
    repo.remember("team")
    keep(repo, "own")
    Path(repo.ws.personal.places()[0], ".git/refs/nxs/log").write_text("junk")
    assert primed(repo) == {"team": False}
    assert "doctor --repair" in repo.warnings[-1]


def test_an_erasure_follows_renames_and_reaches_the_users_cache_folder(repo, home):
    keep(repo, "own")
    repo.remember("old", "the password is swordfish")
    repo.ws.memory.rename("old", "new")
    repo.ws.memory.search("password")
    repo.ws.view()
    assert len(repo.ws.erase("new").ops) == 2
    assert (primed(repo), repo.ws.doctor().ok) == ({"own": True}, True)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert [path for path in files if b"swordfish" in path.read_bytes()] == []


def test_a_stale_one_is_confirmed_like_the_teams(repo):
    keep(repo, "k", about="README")
    repo.write("README", "changed")
    assert "`nxm confirm k`" in repo.run("nxm", "recall", "k").stderr
    repo.run("nxm", "confirm", "k")
    assert "stale" not in repo.run("nxm", "recall", "k").stderr

    by_a_teammate(repo, "k")
    repo.ws.memory.classify("k", about="README")
    repo.write("README", "changed again")
    keep(repo, "k", about="README")
    assert repo.run("nxm", "recall", "k", "--personal").stderr == ""
