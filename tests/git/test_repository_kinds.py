import pytest

from gitstore import NxsError
from tests.githooks.hooked import assert_in_step, share
from tests.repos import DOC, Clone, sync_all


def assert_works(clone, peer):
    """A write here reaches the peer and back, through the hooks where there are any."""
    clone.run(
        "nxm", "remember", "here", "--key", "here", "--introduction", "line", "--about", "README"
    )
    peer.remember("there")
    sync_all(peer, clone)
    assert clone.bodies() == peer.bodies()
    assert {"here", "there"} <= set(clone.bodies())
    assert clone.ws.memory.stale() == []
    assert [f for f in clone.ws.doctor().findings if f.level != "ok"] == []


def test_hooks_work_in_each_repository_format(any_team):
    alice = share(any_team.member("alice"), sync=True)
    bob = any_team.member("bob")
    bob.ws.hooks.install(sync=True)
    for clone, key in ((alice, "a"), (bob, "b")):
        clone.remember(key)
        clone.commit()
    alice.git("push", "-q")
    bob.git("pull", "-q", "--rebase")
    assert_in_step(bob, "a", "b")
    assert_works(bob, alice)


@pytest.mark.parametrize(
    "flags",
    [
        ["--origin=hub"],
        ["--depth=1"],
        ["--sparse", "-c", "index.sparse=true"],
        ["-c", "core.splitIndex=true"],
        ["-c", "core.autocrlf=true"],
        ["--separate-git-dir=elsewhere.git"],
    ],
    ids=lambda flags: flags[-1],
)
def test_a_clone_made_with(team, hooked, flags):
    clone = team.member("größe mit Leerzeichen", *flags)
    assert clone.git("status", "--porcelain") == ""
    clone.ws.hooks.install()
    assert_works(clone, hooked)
    clone.commit()
    assert_in_step(clone, "here", "there")
    assert clone.warnings == []


def test_a_sparse_checkout_follows_the_teams_config(team, repo):
    share(repo, "commit")
    clone = team.member("bob", "--sparse")
    assert (clone.ws.config.document_update, (clone / ".nxs").exists()) == ("commit", False)


@pytest.mark.parametrize("old_extension", [False, True])
def test_a_partial_clone_never_joins_a_log_without_its_blobs(team, hooked, old_extension):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    hooked.remember("first")
    hooked.ws.sync()
    clone = team.clone("partial", "--filter=blob:none")
    if old_extension:
        clone.git("config", "extensions.partialClone", "origin")
    clone.init().ws.hooks.install()
    hooked.remember("second")
    hooked.ws.sync()
    clone.git("pull", "-q")
    assert set(clone.bodies()) == {"first"}
    assert "run `nxs sync`" in clone.warnings[0]
    assert_works(clone, hooked)


def test_linked_worktrees_share_the_store_and_have_a_document_each(hooked):
    hooked.git("worktree", "add", "-q", "--detach", "../linked")
    linked = Clone(hooked / "../linked")
    linked.commit(more="work")
    linked.remember("k")
    assert linked.git("status", "--porcelain") == ""
    linked.ws.memory.document.write()
    assert (set(hooked.bodies()), "**k**" in hooked.doc, "**k**" in linked.doc) == (
        {"k"},
        False,
        True,
    )
    assert hooked.ws.memory.history("k")[0].code == linked.git("rev-parse", "HEAD")


def test_a_submodule_has_its_own_store(team, hooked, tmp_path):
    outer = Clone(tmp_path / "outer")
    hooked.git("init", "-q", outer.path)
    outer.git(
        "-c", "protocol.file.allow=always", "submodule", "-q", "add", team.remote.path, "inner"
    )
    inner = Clone(outer / "inner").init()
    inner.ws.hooks.install()
    assert_works(inner, hooked)
    inner.commit()
    assert_in_step(inner, "here", "there")
    assert outer.git("for-each-ref", "refs/nxs") == ""


def test_a_rebase_in_progress(team, hooked):
    hooked.commit(one="1")
    hooked.git("rebase", "-q", "--exec", "false", "HEAD~", code=1)
    hooked.remember("k")
    assert hooked.git("status", "--porcelain") == ""
    hooked.git("rebase", "--continue")
    assert_works(hooked, team.member("bob"))


def test_git_dir_and_git_index_file_as_in_hooks(hooked, tmp_path):
    env = {
        "GIT_DIR": "alice/.git",
        "GIT_WORK_TREE": "alice",
        "GIT_INDEX_FILE": str(hooked / ".git/other"),
    }
    hooked.git("read-tree", "HEAD", cwd=tmp_path, env=env)
    hooked.run("nxm", "remember", "text", "--introduction", "line", cwd=tmp_path, env=env)
    hooked.run("nxs", "hooks", "run", "pre-commit", cwd=tmp_path, env=env)
    assert hooked.git("status", "--porcelain", cwd=tmp_path, env=env) == f"M  {DOC}"
    assert hooked.git("status", "--porcelain") == f" M {DOC}"


def test_a_forks_ops_arrive_only_by_syncing_with_it(team, hooked):
    hooked.git("clone", "-q", "--bare", team.remote.path, "../fork.git")
    bob = team.member("bob")
    for clone in (hooked, bob):
        clone.git("remote", "add", "fork", "../fork.git")
    bob.remember("forked")
    bob.ws.sync("fork")
    hooked.ws.hooks.install()
    hooked.git("fetch", "-q", "--all")
    assert hooked.bodies() == {}
    hooked.ws.sync("fork", push=False)
    assert set(hooked.bodies()) == {"forked"}
    hooked.git("remote", "rename", "origin", "hub")
    assert hooked.ws.sync().remote == "hub"
    hooked.git("switch", "-q", "--detach")
    with pytest.raises(NxsError, match="several remotes"):
        hooked.ws.sync()
