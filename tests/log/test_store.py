import os
import shutil
import sqlite3
import sys
import time

import pytest

from gitstore import NxsError
from tests.repos import Clone, at_once, sync_all

WRITER = """
import sys, gitstore
memory = gitstore.Workspace.open().memory
for n in range(6):
    memory.remember(f"text {n}", key=f"w{sys.argv[1]}-{n}", introduction="line")
"""


def cache(repo):
    return repo / ".git/nxs/cache.sqlite"


@pytest.mark.usefixtures("any_team")
def test_the_backend_follows_the_repository_format(repo, request):
    usual = request.node.callspec.params["any_team"] == "sha1" and "NXS_BACKEND" not in os.environ
    assert repo.ws.log.objects.backend().name == ("pygit2" if usual else "git")


@pytest.mark.usefixtures("any_team")
def test_a_command_is_one_commit_and_one_that_changes_nothing_is_none(repo):
    repo.remember("a", "text")
    tip = repo.tip
    repo.remember("a", "text")
    repo.ws.memory.classify("a", introduction="about a")
    assert repo.tip == tip
    assert repo.git("log", "--format=%s", tip) == "remember a: about a\nstart the log"
    assert repo.git("ls-tree", "--name-only", tip).split() == ["meta.json", "ops.json", "state"]
    assert "remember a" in repo.git("reflog", "show", "refs/nxs/log")
    repo.fsck()


def test_an_exception_in_a_transaction_writes_nothing(repo):
    tip = repo.tip
    with pytest.raises(ZeroDivisionError), repo.ws.log.write() as tx:
        tx.put("memory", "a", "remember", {"body": "text"})
        raise ZeroDivisionError
    assert (repo.tip, repo.bodies()) == (tip, {})


@pytest.mark.usefixtures("any_team")
def test_a_ref_that_another_program_moves_is_not_overwritten(repo):
    with pytest.raises(NxsError, match="another program moved"), repo.ws.log.write() as tx:
        tx.put("memory", "a", "remember", {"body": "text"})
        repo.forge({})
    assert repo.git("log", "-1", "--format=%s", repo.tip) == "forged"


@pytest.mark.usefixtures("any_team")
def test_a_large_transaction_goes_into_one_sound_pack(repo):
    packs = len(list((repo / ".git/objects/pack").glob("*.pack")))
    with repo.ws.log.write() as tx:
        for n in range(300):
            tx.put("memory", f"k{n}", "import", {"body": "x" * (n + 1)})
    assert [memory.key for memory in repo.ws.memory.index()] == [f"k{n}" for n in range(300)]
    assert len(list((repo / ".git/objects/pack").glob("*.pack"))) == packs + 1
    repo.fsck()


@pytest.mark.usefixtures("any_team")
def test_eight_processes_writing_at_once_lose_nothing(repo):
    at_once([lambda n=n: repo.run("python", "-c", WRITER, n) for n in range(8)])
    assert set(repo.bodies()) == {f"w{w}-{n}" for w in range(8) for n in range(6)}
    assert len(repo.git("notes", "--ref=nxs", "show", "HEAD").splitlines()) == 48
    assert repo.ws.memory.document.check().status == "in_sync"
    repo.fsck()


@pytest.mark.usefixtures("any_team")
def test_threads_may_share_a_workspace(repo):
    ws = repo.ws

    def often(action):
        return lambda: [action(n) for n in range(5)]

    readers = [lambda _: ws.memory.list(), lambda _: ws.doctor(), lambda _: ws.close()]
    writers = [
        lambda n: repo.remember(f"a{n}"),
        lambda n: repo.remember(f"b{n}"),
        lambda _: ws.sync(),
    ]
    at_once([often(action) for action in readers + writers])
    assert len(repo.bodies()) == 10


def test_a_write_that_no_clock_could_order_is_refused(repo):
    with repo.ws.log.write() as tx:
        tx.clock = 2**62 - 1
        tx.put("memory", "k", "remember", {"body": "last word"})
    with pytest.raises(NxsError, match="use another key"):
        repo.remember("k")
    assert repo.remember("other").key == "other"


def test_writes_leave_head_index_and_branches_alone(repo):
    def users_things():
        return (
            repo.git("for-each-ref", "refs/heads"),
            repo.git("ls-files", "-s"),
            repo.git("reflog"),
        )

    before = users_things()
    repo.remember("a")
    repo.ws.sync()
    assert users_things() == before


@pytest.mark.parametrize("damage", ["file", "folder", "garbage", "truncated", "table", "version"])
def test_a_deleted_or_corrupt_cache_loses_nothing(repo, damage):
    repo.remember("a")
    repo.ws.close()
    if damage == "file":
        cache(repo).unlink()
    elif damage == "folder":
        shutil.rmtree(cache(repo).parent)
    elif damage == "garbage":
        cache(repo).write_bytes(b"not a database" * 500)
    elif damage == "truncated":
        os.truncate(cache(repo), 6000)
    else:
        db = sqlite3.connect(cache(repo))
        db.execute("DROP TABLE memories" if damage == "table" else "PRAGMA user_version = 99")
        db.close()
    repo.remember("b")
    assert set(repo.bodies()) == {"a", "b"}
    assert repo.warnings == []


def test_an_open_workspace_survives_the_deletion_of_its_cache(repo):
    repo.remember("a")
    cache(repo).unlink()
    repo.run("nxm", "remember", "text", "--key", "b", "--introduction", "line")
    assert set(repo.bodies()) == {"a", "b"}


@pytest.mark.skipif("NXS_BACKEND" in os.environ, reason="pygit2 is turned off")
def test_a_command_needs_no_certificates_and_leaves_gits_as_they_were(repo, monkeypatch):
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    repo.hook(".git/hooks/pre-push", 'echo "$SSL_CERT_FILE ${SSL_CERT_DIR-unset}" > seen')
    env = {"SSL_CERT_FILE": "missing.pem", "PYTHONPROFILEIMPORTTIME": "1"}
    command = ("nxm", "remember", "text", "--introduction", "line")
    imports = repo.run(*command, env=env | {"SSL_CERT_DIR": "missing"}).stderr
    assert ("pygit2" in imports, "gitstore.git.plumbing" in imports) == (True, False)
    script = (
        "import subprocess, gitstore.git; gitstore.git.pygit2_is_shared = False; "
        "gitstore.Workspace.open().log.objects.backend(); subprocess.run(['git', 'push', '-q'])"
    )
    repo.commit()
    repo.run(sys.executable, "-c", script, env=env)
    assert (repo / "seen").read_text() == "missing.pem unset\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only there does pygit2 take a folder of them")
def test_the_library_leaves_pygit2_its_certificates(repo, tmp_path):
    script = (
        "import gitstore; gitstore.Workspace.open().log.objects.backend(); "
        "import pygit2; print(pygit2.settings.ssl_cert_dir)"
    )
    found = repo.run(sys.executable, "-c", script, env={"SSL_CERT_DIR": str(tmp_path)}).stdout
    assert found.strip() == str(tmp_path)


@pytest.mark.usefixtures("any_team")
def test_a_read_with_a_warm_cache_does_not_import_pygit2(repo):
    repo.remember("a")
    repo.ws.board.create("an item")
    repo.ws.sync()
    repo.git("pack-refs", "--all")
    repo.run("nxm", "index")
    for command in ("nxm recall a", "nxm memories", "nxm index", "nxs prime", "nxf next"):
        imports = repo.run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "sqlite3" in imports
        assert "pygit2" not in imports
        assert "gitstore.git.objects" not in imports


@pytest.mark.usefixtures("any_team")
def test_a_deleted_ref_is_an_error_and_not_an_empty_store(repo):
    repo.remember("a")
    tip = repo.tip
    repo.git("update-ref", "-d", "refs/nxs/log")
    for attempt in (
        repo.bodies,
        repo.ws.prime,
        repo.init,
        repo.ws.sync,
        lambda: repo.remember("b"),
    ):
        with pytest.raises(NxsError, match="nxs doctor --repair") as caught:
            attempt()
        assert caught.value.kind == "corrupt"
    assert repo.ws.log.facts.last_tip() == tip


@pytest.mark.usefixtures("any_team")
def test_a_ref_moved_back_is_followed_with_a_warning(repo):
    repo.remember("a")
    repo.remember("b")
    repo.git("update-ref", "refs/nxs/log", "refs/nxs/log~")
    assert set(repo.bodies()) == {"a"}
    assert "moved back" in repo.warnings[0]


@pytest.mark.usefixtures("any_team")
def test_a_stale_git_lock_on_our_ref_is_removed(repo):
    if repo.ws.log.repo.reftable:
        pytest.skip("reftable has one lock for all refs, which a write does not break")
    lock = repo.write(".git/refs/nxs/log.lock", "")
    os.utime(lock, (time.time() - 60,) * 2)
    repo.remember("a")
    assert not lock.exists()
    assert set(repo.bodies()) == {"a"}


def test_a_copied_clone_gets_its_own_replica_so_that_no_rival_hides(repo, tmp_path):
    repo.remember("k", "base")
    repo.ws.close()
    copy = Clone(shutil.copytree(repo.path, tmp_path / "copy"))
    repo.remember("k", "one")
    copy.remember("k", "two")
    sync_all(repo, copy)
    assert [conflict.key for conflict in repo.ws.memory.conflicts()] == ["k"]


def test_a_write_beats_what_it_has_seen_whatever_its_clock(repo, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2999-01-01T00:00:00Z")
    repo.remember("k", "from the future")
    monkeypatch.setenv("NXM_NOW", "1999-01-01T01:00:00+01:00")
    memory = repo.remember("k", "from the past")
    assert (memory.body, memory.updated) == ("from the past", "1999-01-01T00:00:00Z")
    repo.fsck()
