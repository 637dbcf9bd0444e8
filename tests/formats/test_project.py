"""A clone that an earlier release has set up: its store, config and document, and its pair."""

import pytest

from tests.formats.fixtures import assert_prints_as_it_did, troubles
from tests.repos import Clone


@pytest.fixture(params=["project-8214259", "project-162605d"])
def name(request):
    return request.param


@pytest.fixture
def clone(unpacked, name):
    return unpacked(name)


def test_the_store_opens_whole(clone, name):
    assert_prints_as_it_did(clone, name)
    assert troubles(clone) == []
    assert clone.json("nxm", "restore", "gone")["body"] == "Cron runs nightly."


def test_the_document_is_what_today_would_write(clone):
    assert clone.run("nxm", "doc").stdout == clone.doc
    assert clone.json("nxm", "doc", "--check", "--staged")["status"] == "in_sync"
    assert clone.json("nxs", "init")["store"] == "existing"
    assert clone.git("status", "--porcelain") == ""


def test_the_document_alone_gives_back_its_memories(clone, project):
    project.run("nxm", "import", "--from", clone / "NEXUS_MEMORY.md")
    assert project.bodies() == clone.bodies()
    assert project.bodies().keys() == {"rule", "fact"}


def test_a_memory_is_still_tied_to_its_file(clone):
    assert clone.json("nxm", "stale", "--check") == []
    clone.commit(README="changed\n")
    assert [stale["key"] for stale in clone.json("nxm", "stale", "--check", code=1)] == ["rule"]


def test_the_config_is_followed(clone, tmp_path):
    assert clone.ws.config.prime_budget == 4096
    # Without the branch on the remote, only the config says where the log goes.
    remote = Clone(tmp_path / "remote.git")
    remote.git("update-ref", "-d", "refs/heads/nxs/log")
    clone.remember("new")
    assert clone.json("nxs", "sync")["ref"] == "refs/heads/nxs/log"
    assert remote.git("rev-parse", "refs/heads/nxs/log") == clone.tip
    assert clone.warnings == []


def test_the_pair_goes_on_from_its_store(clone, tmp_path):
    assert "002-paging" in clone.run("nxs", "pair", "status", "demo").stdout
    clone.run("nxs", "pair", "new-brief", "demo", "export")
    assert (tmp_path / "home/.local/state/pstack/pair/demo/briefs/003-export.md").exists()


def test_the_pairs_archive_is_restored_in_another_clone(clone, tmp_path):
    Clone(tmp_path).git("clone", "-q", "remote.git", "bob")
    bob = Clone(tmp_path / "bob")
    bob.run("nxs", "init")
    bob.run("nxs", "pair", "restore", "demo", "--store", tmp_path / "restored")
    store = tmp_path / "home/.local/state/pstack/pair/demo"
    for name in ("plans/001-paging.md", "reports/002-paging.md", "decisions.tsv"):
        expected = (store / name).read_text().replace(str(store), str(tmp_path / "restored"))
        assert (tmp_path / "restored" / name).read_text() == expected
    assert (tmp_path / "restored/briefs/002-paging.md").exists()
    assert (tmp_path / "restored/session-handoff.md").read_text() == "Next: paging.\n"
