"""With the real pre-commit framework, husky and lefthook. The last two need npm, and are opt-in."""

import os
import sysconfig

import pytest

from tests.githooks.hooked import assert_in_step, share
from tests.repos import DOC, OUTER_ENV, Clone, installer_env, project_repository

needs_npm = pytest.mark.skipif(
    "NXS_TEST_NPM" not in OUTER_ENV, reason="set NXS_TEST_NPM=1 to install from npm"
)
VETO = "test ! -e ../veto"
OWN_HOOK = f"""repos:
- repo: local
  hooks:
  - {{id: own, name: own, entry: {VETO}, language: system, always_run: true, pass_filenames: false}}
"""


def assert_own_hook_blocks(repo):
    repo.write("../veto", "")
    repo.write("README", "vetoed")
    repo.git("commit", "-am", "x", code=1)
    os.unlink(repo / "../veto")


def advice(repo):
    return "".join(
        h.advice.partition("\n")[2] + "\n" for h in repo.ws.hooks.status().hooks if h.advice
    )


def test_the_published_pre_commit_hooks(repo, tmp_path, monkeypatch):
    # The hooks' environment builds and installs nxs, and borrows what that depends on from ours.
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    alone = {"PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    source = project_repository(tmp_path / "nxs")
    published = f"- repo: {source.path}\n  rev: {source.git('rev-parse', 'HEAD')}\n  hooks:\n"
    repo.commit(**{".pre-commit-config.yaml": f"{OWN_HOOK}{published}  - id: nxm-doc-check\n"})
    repo.run("pre-commit", "install", "--install-hooks", env=installer_env() | alone)
    repo.remember("k")
    assert "+- **k**" in repo.run("git", "commit", "--allow-empty", "-m", "x", code=1).stderr
    repo.commit()
    assert_in_step(repo, "k")
    assert_own_hook_blocks(repo)

    repo.commit(**{".pre-commit-config.yaml": f"{OWN_HOOK}{published}  - id: nxm-doc\n"})
    repo.remember("more")
    repo.write("README", "unstaged work")
    assert f"git add {DOC}" in repo.run("git", "commit", "--allow-empty", "-m", "x", code=1).stderr
    assert (repo / "README").read_text() == "unstaged work"
    repo.commit()
    assert_in_step(repo, "k", "more")


def test_install_beside_the_pre_commit_framework_prints_lines_that_work(repo):
    repo.commit(**{".pre-commit-config.yaml": OWN_HOOK})
    repo.run("pre-commit", "install")
    theirs = (repo / ".git/hooks/pre-commit").read_bytes()
    share(repo, "commit")
    assert (repo / ".git/hooks/pre-commit").read_bytes() == theirs
    assert not repo.ws.hooks.status().hooks[0].active
    repo.commit(**{".pre-commit-config.yaml": OWN_HOOK + advice(repo)})
    assert repo.ws.hooks.status().hooks[0].active
    repo.remember("k")
    repo.git("commit", "--allow-empty", "-m", "x", code=1)
    repo.commit()
    assert_in_step(repo, "k")
    assert_own_hook_blocks(repo)


def test_the_pre_commit_framework_installed_after_us(repo):
    share(repo, "commit").commit(**{".pre-commit-config.yaml": OWN_HOOK})
    repo.run("pre-commit", "install")
    assert repo.ws.hooks.status().hooks[0].active
    repo.remember("k")
    repo.commit()
    assert_in_step(repo, "k")
    assert_own_hook_blocks(repo)
    repo.ws.hooks.uninstall()
    assert not (repo / ".git/hooks/pre-commit.legacy").exists()


def npm_install(repo, package):
    repo.write(".gitignore", "node_modules\npackage*.json\n")
    repo.write("package.json", "{}")
    repo.run("npm", "install", "--ignore-scripts", package, env=installer_env())
    return repo / "node_modules/.bin" / package


def assert_commit_and_push_do_it_all(team, repo):
    assert all(hook.active for hook in repo.ws.hooks.status().hooks)
    repo.commit("hook files")
    repo.remember("k")
    repo.write("README", "changed")
    repo.git("commit", "-q", "-am", "x")
    assert_in_step(repo, "k")
    repo.git("push", "-q")
    assert team.remote.tip == repo.tip
    assert_own_hook_blocks(repo)


@needs_npm
def test_husky(team, repo):
    repo.run(npm_install(repo, "husky"))
    own = repo.write(".husky/pre-commit", VETO)
    share(repo, "commit", sync=True)
    assert_commit_and_push_do_it_all(team, repo)
    repo.ws.hooks.uninstall()
    assert (own.read_text(), sorted(os.listdir(own.parent))) == (VETO, ["_", "pre-commit"])


@needs_npm
def test_lefthook(team, repo):
    lefthook = npm_install(repo, "lefthook")
    own = f"    own:\n      run: {VETO}\n"
    repo.write("lefthook.yml", f"pre-commit:\n  commands:\n{own}pre-push:\n  commands:\n{own}")
    repo.run(lefthook, "install")
    share(repo, "commit", sync=True)
    lines = advice(repo)
    repo.write("lefthook.yml", (repo / "lefthook.yml").read_text() + lines)
    assert "already defined" in repo.run("git", "commit", "-am", "x", code=1).stderr
    assert "repeats `pre-commit:`" in repo.run("nxs", "hooks", "status").stdout
    repo.git("restore", "lefthook.yml")
    follow_advice(repo)
    assert_commit_and_push_do_it_all(team, repo)
    repo.git("restore", "README")
    repo.remember("more")
    repo.git("commit", "-q", "--allow-empty", "-m", "no file is staged")
    assert_in_step(repo, "k", "more")
    repo.git("push", "-q")
    repo.remember("last")
    repo.git("push", "-q")  # With no file to push.
    assert team.remote.tip == repo.tip


def follow_advice(repo):
    for hook in repo.ws.hooks.status().hooks:
        if hook.advice:
            where, _, lines = hook.advice.partition("\n")
            with open(repo / where.removeprefix("Add at the end of ").rstrip(":"), "a") as file:
                file.write(lines + "\n")


@pytest.fixture
def under_lefthook(repo):
    repo.hook(".git/hooks/pre-commit", 'call_lefthook run "pre-commit" "$@"')
    repo.write("lefthook.yml", "pre-commit:\n  commands:\n    own:\n      run: 'true'\n")
    repo.ws.hooks.install()
    return repo


def test_the_lines_for_lefthook_repeat_no_key(under_lefthook):
    before = (under_lefthook / "lefthook.yml").read_text()
    assert "hooks status" in under_lefthook.run("nxs", "doctor").stdout
    follow_advice(under_lefthook)
    assert (under_lefthook / "lefthook.yml").read_text() == before
    assert under_lefthook.ws.hooks.status().hooks[0].active


def test_the_status_under_lefthook_follows_its_configuration(under_lefthook):
    run = "run: nxs hooks run pre-commit"
    ours = f"pre-commit: {{commands: {{nxs: {{{run}}}}}}}\n"
    under_lefthook.write("more.yml", ours)
    for main, local, active in [
        (ours, "", True),
        ("extends: [more.yml]", "", True),
        (f"pre-commit: {{jobs: [{{group: {{jobs: [{{{run}}}]}}}}]}}", "", True),
        ("pre-commit: &a {jobs: [{group: *a}]}", "", False),
        (ours + ours, "", False),
        (ours, "[", False),
        (ours.replace("pre-commit:", "pre-push:"), "", False),
        (ours, "pre-commit: {commands: {nxs: {skip: true}}}", False),
        (ours, "pre-commit: {skip: true}", False),
        (ours, "pre-commit: {exclude_tags: [nxs]}", False),
    ]:
        under_lefthook.write("lefthook.yml", main)
        under_lefthook.write("lefthook-local.yml", local)
        assert under_lefthook.ws.hooks.status().hooks[0].active == active, (main, local)


def test_beside_jujutsu_nothing_claims_that_its_commands_run_the_hooks(hooked, tmp_path):
    (hooked / ".jj").mkdir()
    for command in (["hooks", "status"], ["status"], ["doctor"]):
        assert "jj runs no hook" in hooked.run("nxs", *command).stdout
    (tmp_path / "apart/.jj").mkdir(parents=True)
    assert "colocation" in Clone(tmp_path / "apart").refusal("nxs", "init")["msg"]


@pytest.mark.skipif("NXS_TEST_JJ" not in OUTER_ENV, reason="set NXS_TEST_JJ to jujutsu's program")
def test_jujutsu_goes_past_the_hooks_and_leaves_the_store_whole(team, hooked):
    def jj(*args):
        who = {"JJ_USER": "alice", "JJ_EMAIL": "alice@example.com"}
        hooked.run(OUTER_ENV["NXS_TEST_JJ"], *args, env=who)

    jj("git", "init", "--colocate")
    jj("bookmark", "track", "main@origin")
    hooked.remember("k")
    jj("commit", "-m", "x")
    jj("bookmark", "set", "main", "-r", "@-")
    jj("git", "push")
    assert team.remote.tip != hooked.tip
    bob = team.member("bob")
    bob.remember("b")
    bob.ws.sync()
    jj("git", "fetch")
    jj("util", "gc")
    assert set(hooked.bodies()) == {"k"}
    assert [f.check for f in hooked.ws.doctor().findings if f.level != "ok"] == ["hooks"]
    hooked.ws.sync()
    assert (set(hooked.bodies()), team.remote.tip) == ({"k", "b"}, hooked.tip)


def test_where_husky_has_not_been_run_the_install_fails_and_says_so(repo):
    repo.write(".husky/pre-commit", VETO)
    repo.git("config", "core.hooksPath", ".husky/_")
    assert "npx husky" in repo.run("nxs", "hooks", "install", code=1).stdout
