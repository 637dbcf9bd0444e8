"""The user's git: its identity, its hooks, its branches and its version."""

import os
import shutil

from tests.repos import Clone


def test_a_branch_that_resembles_ours_is_pushed_with_a_sync(team, hooked):
    hooked.remember("k")
    hooked.git("switch", "-q", "-c", "nxs/log-viewer")
    hooked.git("push", "-q", "origin", "nxs/log-viewer")
    assert team.remote.tip == hooked.tip
    assert hooked.ws.sync().ref == "refs/nxs/log"


def test_the_hook_reports_a_lost_claim_that_a_fetch_has_brought(team, hooked):
    item = hooked.ws.board.create("an item").id
    hooked.ws.sync()
    bob = team.member("bob")
    for clone in (hooked, bob):
        clone.ws.board.claim(item)
    bob.ws.sync()
    hooked.git("fetch", "-q")
    said = hooked.run("git", "push", "-q", "origin", "main:topic").stderr
    assert f"overruled: board {item}, by alice (claim)" in said


def test_commits_take_gits_identity_and_ops_the_actor(repo):
    repo.git("config", "author.email", "author@example.com")
    env = {"GIT_COMMITTER_EMAIL": "ci@example.com", "GIT_COMMITTER_NAME": "CI", "NXS_ACTOR": "bot"}
    written = repo.json("nxm", "remember", "text", "--introduction", "line", env=env)
    assert written["author"] == "bot"
    for ref in ("refs/nxs/log", "refs/notes/nxs"):
        signed = repo.git("log", "-1", "--format=%an %ae, %cn %ce", ref)
        assert signed == "alice author@example.com, CI ci@example.com"


def test_the_plumbing_backend_runs_no_hook(repo):
    repo.hook(".git/hooks/reference-transaction", "exit 1")
    done = repo.run("nxm", "remember", "text", "--introduction", "line", env={"NXS_BACKEND": "git"})
    assert (done.stderr, len(repo.bodies())) == ("", 1)


def test_an_old_git_is_named_as_the_cause(repo, tmp_path):
    Clone(tmp_path).hook(
        "bin/git",
        'case "$*" in version) echo git version 2.25.1;; *--no-write-fetch-head*) exit 129;;\n'
        f'*) exec "{shutil.which("git")}" "$@";; esac',
    )
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    error = repo.refusal("nxs", "sync", env=env)
    assert (error["kind"], "2.25, and nxs needs 2.30" in error["msg"]) == ("unsupported", True)
    assert "2.30" in repo.run("nxs", "doctor", env=env).stdout
