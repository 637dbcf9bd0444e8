import shutil

import pytest

from gitstore import NxsError
from tests.repos import copied, sync_all

CODE = "".join(f"line {n}\n" for n in range(30))


@pytest.fixture
@copied
def repo(repo):
    repo.commit("code", **{"src/a [1].py": CODE, "src/ü/b.py": "b\n", ".gitignore": "*.pyc\n"})
    repo.remember("file", about=["src/a [1].py"])
    repo.remember("folder", about=["src/"])
    return repo


def stale(repo):
    return {
        found.key: [(p.state, p.now, [c["subject"] for c in p.commits]) for p in found.paths]
        for found in repo.ws.memory.stale()
    }


def test_content_is_recorded_as_git_hashes_it(repo):
    for key, path in (("file", "src/a [1].py"), ("folder", "src")):
        recorded = repo.ws.memory.history(key)[0].values["about"]
        assert recorded == {path: repo.git("rev-parse", f"HEAD:{path}")}
    assert len(repo.json("nxm", "recall", "file")) == 10


def test_a_caller_is_told_whether_a_memory_is_tied(repo):
    repo.remember("loose")
    memory = repo.ws.memory
    assert memory.recall_with_ties("file") == (memory.recall("file"), True)
    assert memory.recall_with_ties("loose") == (memory.recall("loose"), False)


def test_a_change_is_reported_with_its_commits_until_confirmed(repo):
    repo.commit("unrelated", **{"other": "x", "src/c.pyc": "ignored"})
    assert repo.json("nxm", "stale", "--check") == []
    repo.write("src/a [1].py", CODE + "more\n")
    assert stale(repo)["file"] == [("changed", "src/a [1].py", [])]
    repo.commit("grow a")
    assert stale(repo)["folder"] == [("changed", "src", ["grow a"])]
    assert "grow a" in repo.run("nxm", "stale", "--check", code=1).stdout
    recalled = repo.run("nxm", "recall", "file")
    assert (recalled.stdout, "nxm confirm file" in recalled.stderr) == ("text of file\n", True)
    before = repo.ws.memory.recall("file")
    assert repo.json("nxm", "confirm", "file") == before.as_json()
    assert set(stale(repo)) == {"folder"}


def test_renames_are_followed(repo):
    repo.git("mv", "src", "lib")
    assert stale(repo) == {}
    repo.commit("move")
    repo.git("mv", "lib/a [1].py", "lib/c.py")
    repo.commit("rename")
    assert set(stale(repo)) == {"folder"}
    repo.commit("edit", **{"lib/c.py": CODE + "x\n"})
    assert stale(repo)["file"] == [("changed", "lib/c.py", ["edit"])]
    assert [m.key for m in repo.ws.memory.list(about="lib/c.py")] == ["file", "folder"]


def test_a_path_that_is_gone(repo):
    shutil.rmtree(repo / "src")
    repo.commit("drop")
    assert stale(repo) == {key: [("gone", None, ["drop"])] for key in ("file", "folder")}
    repo.ws.memory.confirm("file")
    assert (set(stale(repo)), "is gone" in repo.warnings[0]) == ({"folder"}, True)


def test_uncommitted_content_holds_on_a_clone_once_it_is_committed(team, repo):
    repo.write("new/n.py", "n\n")
    repo.remember("new", about=["new", "new/n.py"])
    repo.commit()
    repo.git("push", "-q")
    bob = team.member("bob", "-c", "core.autocrlf=true")
    sync_all(repo, bob)
    assert (bob / "new/n.py").read_bytes() == b"n\r\n"
    assert stale(bob) == {}


def test_a_memory_from_an_unmerged_branch_is_not_stale_here(repo):
    repo.commit()
    repo.git("switch", "-q", "-c", "topic")
    repo.commit(new="n")
    repo.remember("new", about=["new"])
    repo.commit()
    repo.git("switch", "-q", "main")
    assert stale(repo) == {}
    repo.ws.memory.confirm("new")
    repo.write("new", "something else")
    assert set(stale(repo)) == {"new"}


@pytest.fixture
def bob(team, repo):
    """A teammate, while Alice is on a branch with uncommitted work tied to `new`."""
    repo.commit()
    repo.git("push", "-q")
    bob = team.member("bob")
    repo.git("switch", "-qc", "topic")
    repo.write("new.py", "new\n")
    repo.write("README", "reworded\n")
    repo.remember("new", about=["new.py", "README"])
    repo.git("add", "new.py", "README")
    repo.git("commit", "-qm", "work")
    sync_all(repo, bob)
    return bob


def squash(alice, bob):
    alice.git("push", "-q", "origin", "topic")
    bob.git("fetch", "-q")
    bob.git("merge", "-q", "--squash", "origin/topic")
    bob.git("commit", "-qm", "squashed")
    bob.git("push", "-q")


def test_a_tie_waits_for_its_work_and_confirm_keeps_it(repo, bob):
    assert "cannot tell" in bob.run("nxm", "stale", "--check").stderr
    repo.git("push", "-q", "origin", "topic")
    bob.git("fetch", "-q")
    assert "new.py waits for the work on origin/topic" in bob.run("nxm", "stale", "--check").stderr
    tip = bob.tip
    bob.ws.memory.confirm("new")
    assert (bob.tip, "stays tied" in bob.warnings[-1]) == (tip, True)
    squash(repo, bob)
    assert bob.ws.memory.ties() == ([], [])


def test_a_file_that_was_deleted_in_review_is_reported_after_a_squash(team, repo, bob):
    repo.git("rm", "-q", "new.py")
    repo.git("commit", "-qm", "review")
    squash(repo, bob)
    gone = {"new": [("gone", None, [])]}
    assert stale(bob) == gone
    repo.git("checkout", "-qf", "main")
    repo.git("pull", "-q")
    repo.git("branch", "-qD", "topic")
    repo.git("push", "-q", "origin", ":topic")
    assert stale(repo) == gone
    found, (awaited,) = team.member("carol").ws.memory.ties()
    assert (found, awaited.path, "cannot tell" in awaited.reason) == ([], "new.py", True)


def test_a_pull_request_sees_first_what_it_makes_stale(repo, bob):
    bob.commit("unrelated", **{"src/ü/b.py": "changed on main"})
    bob.git("push", "-q")
    repo.git("checkout", "-q", "--", ".")
    repo.git("pull", "-q", "--no-rebase", "origin", "main")
    check = ("stale", "--check", "--base", "origin/main")
    assert (repo.json("nxm", *check), set(stale(repo))) == ([], {"folder"})
    repo.write("new.py", "changed in review")
    repo.git("commit", "-qm", "review", "new.py")
    assert [found["key"] for found in repo.json("nxm", *check, code=1)] == ["new"]
    squash(repo, bob)
    assert stale(bob)["new"] == [("changed", "new.py", ["squashed"])]
    repo.ws.memory.confirm("new")
    sync_all(repo, bob)
    assert set(stale(bob)) == {"folder"}
    assert "no commit" in repo.refusal("nxm", "stale", "--base", "--all")["msg"]


def test_a_shallow_clone_blames_no_commit_that_it_cannot_see_past(team, repo, bob):
    bob.commit("the culprit", **{"src/a [1].py": "other"})
    bob.commit("innocent", other="1")
    bob.git("push", "-q")
    ci = team.member("ci", "--depth=1")
    assert stale(ci)["file"] == [("changed", "src/a [1].py", [])]
    printed = ci.run("nxm", "stale").stdout
    assert ("too shallow" in printed, "new.py" in printed) == (True, False)
    ci.git("fetch", "-q", "--unshallow")
    assert stale(ci)["file"] == [("changed", "src/a [1].py", ["the culprit"])]


def test_paths_are_relative_to_the_folder_and_stay_inside(repo):
    repo.run("nxm", "classify", "file", "--about", "b.py", "--about", "../..", cwd=repo / "src/ü")
    assert set(repo.ws.memory.history("file")[0].values["about"]) == {"src/ü/b.py", "."}
    repo.remember("more")
    assert stale(repo) == {}
    for path, cause in (("../x", "outside"), (".git/config", "outside"), ("nope", "exists")):
        with pytest.raises(NxsError, match=cause):
            repo.ws.memory.classify("file", about=[path])
    repo.run("nxm", "classify", "file", "--about", "")
    with pytest.raises(NxsError, match="about no path"):
        repo.ws.memory.confirm("file")
