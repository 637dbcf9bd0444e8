"""Whatever the user has told git holds for nxs too."""

import os

import pytest

from tests.githooks.hooked import assert_in_step, share
from tests.repos import DOC, Clone


def committed(clone):
    return clone.git("show", "--format=", "--name-only").split()


def test_a_commit_of_named_paths_holds_those_alone(repo):
    share(repo, "commit").remember("k")
    repo.write("README", "one")
    repo.git("commit", "-q", "-m", "x", "--only", "README")
    assert committed(repo) == ["README"]
    repo.ws.memory.document.write()
    repo.remember("more")
    repo.git("commit", "-q", "-m", "x", DOC)
    assert_in_step(repo, "k", "more")


def test_a_commit_of_named_paths_leaves_what_is_staged(hooked):
    hooked.git("rm", "-q", "--cached", DOC)
    hooked.write("README", "changed")
    hooked.git("commit", "-q", "-m", "x", "README")
    assert (committed(hooked), hooked.git("ls-files", DOC)) == (["README"], "")


@pytest.mark.parametrize("by", ["autocrlf", "attribute"])
def test_a_document_that_git_converts_is_not_modified_while_it_is_unchanged(team, repo, by):
    if by == "attribute":
        repo.write(".gitattributes", "*.md text eol=crlf\n")
    repo.remember("k")
    share(repo).ws.hooks.uninstall()
    flags = ["-c", "core.autocrlf=true"] if by == "autocrlf" else []
    bob = team.member("bob", *flags)
    assert "\r\n" in bob.doc
    bob.remember("brief")
    bob.ws.memory.forget("brief")
    assert bob.git("status", "--porcelain") == ""

    os.unlink(bob / DOC)
    bob.git("restore", DOC)
    os.unlink(bob / DOC)
    bob.ws.sync()
    repo.remember("new")
    repo.commit()
    repo.git("push", "-q")
    bob.git("pull", "-q", "--ff-only")
    assert "**new**" in bob.doc


def test_the_hook_stages_the_document_under_safecrlf(hooked):
    for name in ("core.autocrlf", "core.safecrlf"):
        hooked.git("config", name, "true")
    hooked.remember("k")
    hooked.git("commit", "-q", "--allow-empty", "-m", "x")
    assert_in_step(hooked, "k")


@pytest.mark.parametrize("remote", ["with HEAD", "without HEAD", "none"])
def test_an_old_branch_can_be_left_for_a_default_branch_named_trunk(repo, remote):
    repo.git("branch", "-m", "trunk")
    repo.git("branch", "old")
    repo.commit("use nxs")
    repo.git("push", "-q", "origin", "trunk")
    repo.git("update-ref", "-d", "refs/remotes/origin/main")
    repo.git("remote", "set-head", "origin", "trunk" if remote == "with HEAD" else "-d")
    if remote == "none":
        repo.git("remote", "remove", "origin")
    repo.git("switch", "-q", "old")
    repo.remember("k")
    repo.git("switch", "-q", "trunk")


def test_any_branch_that_has_the_document_stays_within_reach(repo):
    repo.git("branch", "old")
    repo.git("switch", "-q", "-c", "develop")
    repo.commit("use nxs")
    repo.git("switch", "-q", "old")
    repo.remember("k")
    repo.git("switch", "-q", "develop")


def test_core_worktree_names_the_work_tree(team):
    clone, tree = team.clone("alice"), Clone(team.root / "alice/site")
    tree.path.mkdir()
    clone.git("config", "core.worktree", "../site")
    clone.git("reset", "-q", "--hard")
    clone.init().ws.hooks.install()
    tree.remember("k", about="README")
    assert ("**k**" in tree.doc, (clone / DOC).exists()) == (True, False)
    clone.git("commit", "-q", "--allow-empty", "-m", "x")
    assert committed(tree) == [DOC]
    clone.git("config", "--unset", "core.worktree")
    clone.git("config", "extensions.worktreeConfig", "true")
    clone.git("config", "--worktree", "core.worktree", "../site")
    assert Clone(clone.path).ws.root == str(tree.path)


def test_a_mode_that_git_does_not_trust_is_no_change(repo):
    repo.git("config", "core.fileMode", "false")
    repo.hook("tools/run.bat", "true")
    repo.remember("k", about="tools")
    repo.commit()
    assert repo.ws.memory.stale() == []
