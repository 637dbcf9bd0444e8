import shutil
import sqlite3

import pytest

from gitstore.log.state import path_of
from tests.depth import in_one_format
from tests.repos import DOC, copied, sync_all

EVERYTHING = {"synced": "text of synced", "early": "edited", "late": "text of late"}


@pytest.fixture
def team(any_team):
    return any_team


@pytest.fixture
@copied
def repo(repo):
    """One synced memory and two that exist only here. The document has none of them."""
    repo.write(".nxs/config.toml", '[document]\nupdate = "commit"\n')
    repo.remember("synced")
    repo.ws.sync()
    repo.remember("early")
    repo.remember("early", "edited")
    repo.remember("late", category="rules")
    repo.ws.close()
    return repo


def object_file(repo, name):
    oid = repo.git("rev-parse", name)
    path = repo / f".git/objects/{oid[:2]}/{oid[2:]}"
    path.chmod(0o644)
    return path


def damage(repo):
    return {f.check: f.detail for f in repo.ws.doctor().findings if f.level == "damage"}


def assert_repairs(team, repo):
    assert repo.ws.doctor(repair=True).ok
    assert repo.bodies() == EVERYTHING
    assert repo.ws.memory.recall("late").category == "rules"
    assert "remember synced" in repo.git("log", "-1", "--notes=nxs")
    repo.fsck()
    repo.git("gc", "-q")
    repo.remember("after")
    bob = team.member("bob")
    sync_all(repo, bob)
    assert set(bob.bodies()) == {*EVERYTHING, "after"}
    assert bob.ws.doctor().ok


def test_a_healthy_clone_passes_and_repair_leaves_its_log_alone(repo):
    tip = repo.tip
    assert repo.json("nxs", "doctor")["ok"]
    assert repo.json("nxs", "doctor", "--repair")["repaired"] == ["rebuilt the cache"]
    assert repo.tip == tip


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_a_deleted_ref(team, repo, cache):
    tip = repo.tip
    repo.git("update-ref", "-d", "refs/nxs/log")
    if cache == "deleted":
        repo.git("update-ref", "-d", "refs/nxs-remotes/origin/log")
        shutil.rmtree(repo / ".git/nxs")
    assert "refs/nxs/log is gone" in repo.run("nxs", "doctor", code=1).stdout
    repo.ws.doctor(repair=True)
    assert repo.tip == tip
    assert_repairs(team, repo)


def test_a_deleted_ref_whose_objects_gc_has_pruned(team, repo):
    repo.git("update-ref", "-d", "refs/nxs/log")
    repo.git("gc", "-q", "--prune=now")
    assert_repairs(team, repo)


@in_one_format
def test_a_deleted_ref_and_cache_that_the_tracking_ref_has_papered_over(team, repo):
    repo.git("update-ref", "-d", "refs/nxs/log")
    shutil.rmtree(repo / ".git/nxs")
    assert "history" in [f.check for f in repo.ws.doctor().findings if f.level == "warning"]
    assert_repairs(team, repo)


@pytest.mark.parametrize("cache", ["kept", "deleted"])
@in_one_format
def test_a_dangling_ref(team, repo, cache):
    object_file(repo, "refs/nxs/log").unlink()
    if cache == "deleted":
        shutil.rmtree(repo / ".git/nxs")
    assert "dangling" in damage(repo)["ref"]
    assert_repairs(team, repo)


@pytest.mark.parametrize(
    "name",
    [
        "refs/nxs/log~",
        "refs/nxs/log~^{tree}",
        "refs/nxs/log:ops.json",
        "refs/nxs/log:state",
        f"refs/nxs/log:state/{path_of('memory', 'late')}",
        f"refs/nxs/log~2:state/{path_of('memory', 'early')}",
        "refs/nxs/log~3:ops.json",
        "refs/notes/nxs",
    ],
    ids=["commit", "tree", "ops", "state", "entity", "old entity", "synced ops", "notes"],
)
@in_one_format
def test_an_empty_object_file(team, repo, name):
    object_file(repo, name).write_bytes(b"")
    assert ("other refs" if name == "refs/notes/nxs" else "objects") in damage(repo)
    assert_repairs(team, repo)


def test_an_empty_ref_file_and_a_stale_lock(team, repo):
    if repo.ws.log.repo.reftable:
        pytest.skip("reftable keeps no file for each ref")
    repo.write(".git/refs/nxs/log", "")
    repo.write(".git/refs/nxs/log.lock", "")
    found = damage(repo)
    assert ("log.lock" in found["locks"], "broken" in found["ref"]) == (True, True)
    assert_repairs(team, repo)


def test_a_ref_that_a_bad_refspec_moved_back(team, repo):
    repo.git("config", "--add", "remote.origin.fetch", "+refs/nxs/*:refs/nxs/*")
    repo.git("fetch", "-q")
    assert set(damage(repo)) == {"history", "refspecs"}
    repo.git("config", "--unset", "remote.origin.fetch", "refs/nxs")
    assert_repairs(team, repo)


def test_a_move_that_failed_after_its_reflog_line_is_no_damage(repo):
    if repo.ws.log.repo.reftable:
        pytest.skip("reftable writes a ref and its log in one step")
    repo.write(".git/refs/nxs/log", repo.git("rev-parse", "refs/nxs/log~"))
    assert damage(repo) == {}


def test_a_state_that_its_ops_do_not_give(team, repo):
    repo.forge({f"state/{path_of('memory', 'late')}": None, "ops.json": None})
    assert "'late'" in damage(repo)["ops"]
    assert_repairs(team, repo)


@in_one_format
def test_a_cache_that_lies(team, repo):
    db = sqlite3.connect(repo / ".git/nxs/cache.sqlite")
    with db:
        db.execute("DELETE FROM entities WHERE key = 'late'")
    db.close()
    assert "cache" in damage(repo)
    assert_repairs(team, repo)


@in_one_format
def test_the_document_is_the_last_resort(repo):
    repo.ws.memory.document.write()
    repo.ws.close()
    tip = repo.tip
    repo.git("update-ref", "refs/nxs/log", "refs/nxs/log~3")
    repo.git("reflog", "expire", "--expire=all", "--all")
    repo.git("gc", "-q", "--prune=now")
    shutil.rmtree(repo / ".git/nxs")
    if repo.ws.log.repo.reftable:
        pytest.skip("git refuses to write a dangling ref, and reftable is no text file")
    repo.write(".git/refs/nxs/log", tip)
    assert f"took 'late' back from {DOC}" in repo.ws.doctor(repair=True).repaired
    assert repo.bodies() == EVERYTHING


@pytest.mark.parametrize("ref", ["refs/notes/nxs", "refs/nxs/log"])
@in_one_format
def test_repair_leaves_out_a_log_that_was_only_fetched_by_hand(team, repo, ref):
    stranger = team.member("stranger")
    stranger.remember("planted")
    repo.git("fetch", "-q", stranger.path, "refs/nxs/log")
    object_file(repo, ref).write_bytes(b"")
    assert_repairs(team, repo)


@in_one_format
def test_clock_skew_and_drift_are_warnings(repo, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2001-01-01T00:00:00Z")
    found = repo.ws.doctor()
    assert (found.ok, [f.check for f in found.findings if f.level != "ok"]) == (
        True,
        ["clock", "document"],
    )
