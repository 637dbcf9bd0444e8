"""Two projects never mix, and the log goes only where it was asked to."""

import pytest

from gitstore import NxsError
from tests.githooks.hooked import share
from tests.repos import Clone, Team, sync_all


@pytest.fixture
def other(tmp_path):
    """A member of another project, by the same person."""
    team = Team(tmp_path / "other")
    founder = Clone(team.root / "founder")
    founder.git("commit", "-q", "--amend", "-m", "another project")
    founder.git("push", "-qf", team.remote.path, "main:main")
    member = team.member("alice")
    member.remote = team.remote
    member.remember("k", "theirs")
    return member


def refs(clone):
    return clone.git("for-each-ref")


@pytest.mark.parametrize("has_a_log", [True, False])
def test_another_project_is_refused_until_it_is_allowed(repo, other, has_a_log):
    repo.remember("private")
    if has_a_log:
        other.ws.sync()
    before = refs(repo), refs(other.remote)
    with pytest.raises(NxsError, match=r"another project.*--allow-unrelated"):
        repo.ws.sync(str(other.remote.path))
    assert (refs(repo), refs(other.remote)) == before
    assert repo.ws.doctor(repair=True).ok
    assert (set(repo.bodies()), repo.warnings) == ({"private"}, [])
    repo.run("nxs", "sync", other.remote.path, "--allow-unrelated")
    other.ws.sync()
    assert set(other.bodies()) == {"private", "k"}


def test_a_repointed_origin_is_not_joined_by_a_fetch_a_push_init_or_repair(hooked, other):
    other.ws.sync()
    hooked.git("push", "-q", "origin", "main:old")  # Its tracking branch outlives the change.
    hooked.remember("private")
    hooked.git("remote", "set-url", "origin", other.remote.path)
    hooked.git("fetch", "-q")
    assert set(hooked.bodies()) == {"private"}
    again = hooked.run("nxm", "recall", "private", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("another project" in again, "subprocess" in again) == (True, False)
    hooked.ws.doctor(repair=True)
    assert hooked.ws.init().store == "existing"
    assert "another project" in hooked.run("git", "push", "origin", "main:ours").stderr
    assert (set(hooked.bodies()), other.remote.tip) == ({"private"}, other.tip)
    assert "remember k" not in hooked.git("log", "-p", "refs/notes/nxs")


def test_init_does_not_adopt_another_projects_store(team, other):
    other.ws.sync()
    clone = team.clone("bob")
    clone.git("remote", "set-url", "origin", other.remote.path)
    assert (clone.ws.init().store, clone.bodies()) == ("created", {})
    assert "another project" in clone.warnings[0]


@pytest.mark.parametrize(("flags", "protocol"), [([], 2), (["--depth=1"], 2), (["--depth=1"], 0)])
def test_a_clone_that_is_behind_and_started_alone_just_works(team, repo, flags, protocol):
    repo.commit("second")
    repo.git("push", "-q")
    bob = team.member("bob", *flags, "-c", f"protocol.version={protocol}")
    bob.remember("b")
    repo.commit("third")
    repo.git("push", "-q")
    repo.remember("a")
    sync_all(repo, bob)
    assert set(repo.bodies()) == {"a", "b"}
    assert bob.git("log", "-1", "--format=%s", "origin/main") == "second"


def test_a_plain_fetch_joins_a_log_that_only_its_branches_show_to_be_ours(team, repo):
    bob = team.member("bob")
    bob.commit("never pushed")
    bob.remember("b")
    bob.ws.sync()
    repo.ws.hooks.install()
    repo.git("fetch", "-q")
    assert (set(repo.bodies()), repo.warnings) == ({"b"}, [])


def test_clones_of_a_project_without_commits_meet(team):
    team.remote.git("update-ref", "-d", "refs/heads/main")
    alice, bob = team.member("alice"), team.member("bob")
    alice.remember("a")
    bob.remember("b")
    sync_all(alice, bob)
    assert set(alice.bodies()) == {"a", "b"}


@pytest.mark.parametrize("refspec", [None, "+refs/nxs/*:refs/nxs-remotes/origin/*"])
def test_only_the_exact_refs_are_joined(team, hooked, refspec):
    bob = team.member("bob")
    bob.remember("backed-up")
    names = ["nxs/backup/log", "nxs/log-old/log", "heads/nxs/log-2/log"]
    if refspec:  # As the first release installed it.
        narrow = "+refs/nxs/log*:refs/nxs-remotes/origin/log*"
        hooked.git("config", "--fixed-value", "remote.origin.fetch", refspec, narrow)
    else:
        names.append("nxs/heads/log")
    bob.git("push", "-q", "origin", *(f"refs/nxs/log:refs/{name}" for name in names))
    hooked.git("fetch", "-q")
    hooked.ws.sync()
    assert (hooked.bodies(), hooked.warnings, hooked.ws.hooks.status().refspec) == (
        {},
        [],
        not refspec,
    )


def test_a_push_sends_only_to_remotes_that_were_synced_with_by_name(team, hooked, other):
    hooked.git("init", "-q", "--bare", "../deploy.git")
    hooked.git("remote", "add", "up/stream", "../deploy.git")
    deploy = Clone(team.root / "deploy.git")
    hooked.ws.sync("up/stream", push=False)
    hooked.git("push", "-q", "up/stream", "main")
    assert "nxs" not in refs(deploy)
    hooked.ws.sync("up/stream")
    hooked.git("remote", "rename", "up/stream", "mirror")
    hooked.remember("k")
    hooked.git("push", "-q", "mirror", "main:second")
    assert deploy.tip == hooked.tip
    hooked.git("remote", "set-url", "mirror", other.remote.path)
    assert "another project" in hooked.run("git", "push", "mirror", "main:ours").stderr
    assert "nxs" not in refs(other.remote)


@pytest.mark.parametrize("order", [1, -1])
def test_an_unreachable_push_url_fails_the_sync_and_the_other_is_served(team, repo, order):
    for url in [team.remote.path.as_uri(), team.root / "nowhere.git"][::order]:
        repo.git("remote", "set-url", "--add", "--push", "origin", url)
    repo.remember("k")
    with pytest.raises(NxsError, match=r"nowhere\.git"):
        repo.ws.sync()
    assert team.remote.tip == repo.tip


def test_a_push_url_that_differs_is_synced_with_once(team, repo):
    share(repo)
    repo.git("clone", "-q", "--mirror", team.remote.path, "../fork.git")
    repo.git("remote", "set-url", "--push", "origin", "../fork.git")
    bob = team.member("bob")
    for key, remote in (("on-the-fork", "../fork.git"), ("upstream", None)):
        bob.remember(key)
        bob.ws.sync(remote)
    bob.remember("fork-only")
    bob.ws.sync("../fork.git")
    repo.remember("k")
    assert [repo.ws.sync().sent, repo.ws.sync().sent, repo.ws.status().unsynced] == [1, 0, 0]
    assert Clone(team.root / "fork.git").tip == repo.tip != team.remote.tip
    assert len(repo.bodies()) == 4
