"""The log goes only to a URL that the user has chosen, and comes only from this project."""

import pytest

from gitstore import NxsError
from tests.repos import Clone, Team


def bare(team, name, *source):
    words = ("clone", "-q", "--mirror", *source) if source else ("init", "-q", "--bare")
    Clone(team.root).git(*words, name)
    return Clone(team.root / name)


def has_a_log(remote):
    return "nxs" in remote.git("for-each-ref")


@pytest.mark.parametrize("name", ["origin", "mirror"])
def test_a_push_sends_nothing_to_a_new_url_until_it_is_synced_by_hand(team, repo, name):
    repo.ws.hooks.install(sync=True)
    repo.git("remote", "add", "mirror", bare(team, "private.git").path)
    repo.remember("k")
    repo.ws.sync(name)
    public = bare(team, "public.git")
    repo.git("remote", "set-url", name, public.path)
    for branch in ("one", "two"):
        assert f"`nxs sync {name}`" in repo.run("git", "push", name, f"main:{branch}").stderr
    assert not has_a_log(public)
    repo.ws.sync(name)
    repo.remember("later")
    repo.git("push", "-q", name, "main:three")
    assert public.tip == repo.tip


def test_no_other_command_sends_it_there_even_without_a_record_of_earlier_urls(team, repo):
    repo.remember("k")
    repo.ws.sync()
    (repo / ".git/nxs-kept/destinations").unlink()
    public = bare(team, "public.git")
    repo.git("remote", "set-url", "origin", public.path)
    repo.ws.sync(push=False)
    for command in (repo.ws.publish, lambda: repo.ws.erase("k", everywhere=True)):
        with pytest.raises(NxsError, match="never sent its log"):
            command()
    assert not has_a_log(public)


def test_a_first_push_a_moved_repository_and_a_wiped_one_need_no_word(team, repo):
    repo.ws.hooks.install(sync=True)
    repo.git("push", "-q", "origin", "main:one")
    assert team.remote.tip == repo.tip
    moved = bare(team, "moved.git", team.remote.path)
    repo.git("remote", "set-url", "origin", moved.path)
    for branch in ("two", "three"):
        repo.remember(branch)
        repo.git("push", "-q", "origin", f"main:{branch}")
        assert moved.tip == repo.tip
        moved.git("update-ref", "-d", "refs/nxs/log")


def test_a_shallow_clone_takes_a_log_unseen_only_from_its_default_remote(team, repo, tmp_path):
    repo.remember("secret-plan")
    repo.ws.sync()
    other = Team(tmp_path / "other")
    founder = Clone(other.root / "founder")
    founder.commit(README="another project")
    founder.git("push", "-q", other.remote.path, "main")
    shallow = other.clone("shallow", "--depth=1")
    shallow.git("remote", "add", "tools", team.remote.path)
    with pytest.raises(NxsError, match="--unshallow"):
        shallow.ws.sync("tools", push=False)
    assert not has_a_log(shallow)
    repo.commit()
    repo.git("push", "-q")
    assert team.member("own", "--depth=1").bodies().keys() == {"secret-plan"}
