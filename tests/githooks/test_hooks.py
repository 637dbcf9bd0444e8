"""Real git commands drive the installed hooks."""

import os
import shutil
import time
from types import SimpleNamespace

import pytest

from gitstore.base import processtable
from gitstore.githooks import pushing
from tests.githooks.hooked import assert_in_step, share
from tests.repos import DOC, Clone, copied


@pytest.fixture(params=["write-main", "write-linked", "commit-main", "commit-linked"])
@copied
def tree(request, repo):
    """The default branch, in either document mode, in the main or a linked worktree."""
    mode, place = request.param.split("-")
    share(repo, mode, sync=True)
    if place == "main":
        return repo
    repo.git("switch", "-q", "--detach")
    repo.git("worktree", "add", "-q", "../linked trée", "main")
    return Clone(repo.path.parent / "linked trée")


def diverge(tree):
    """`topic` and `main` have each changed the document in the same place."""
    tree.git("switch", "-q", "-c", "topic")
    tree.remember("on-topic")
    tree.ws.memory.document.write()
    tree.commit("topic work", topic="t")
    tree.git("switch", "-q", "main")
    tree.remember("on-main", category="rules")
    tree.commit("main work", main="m")


def test_every_form_of_commit_carries_the_document(tree):
    keys = []
    for form in (["-m", "x"], ["-am", "x"], ["-im", "x", "README"], ["--amend", "--no-edit"]):
        keys.append(f"k{len(keys)}")
        tree.remember(keys[-1])
        tree.write("README", keys[-1])
        if form in (["-m", "x"], ["--amend", "--no-edit"]):
            tree.git("add", "README")
        tree.git("commit", "-q", *form)
        assert_in_step(tree, *keys)
    assert "remember k3" in tree.git("log", "-1", "--notes=nxs"), "the note follows an amend"


@pytest.mark.parametrize("command", ["merge topic", "rebase topic", "cherry-pick topic"])
def test_no_merge_stops_at_the_document(tree, command):
    diverge(tree)
    tree.git(*command.split())
    assert (tree / "topic").exists()
    assert_in_step(tree, "on-topic", "on-main")


@pytest.mark.parametrize("style", ["--no-rebase", "--rebase"])
def test_commit_pull_and_push_are_all_that_a_team_needs(team, tree, style):
    bob = team.member("bob")
    bob.ws.hooks.install(sync=True)
    for clone, key in ((bob, "b"), (tree, "a")):
        clone.remember(key)
        clone.commit(key, **{key: key})
    bob.git("push", "-q")
    tree.git("pull", "-q", style)
    assert_in_step(tree, "a", "b")
    tree.git("push", "-q")
    bob.git("pull", "-q", style)
    assert_in_step(bob, "a", "b")
    assert tree.git("status", "--porcelain") == ""


def test_a_pull_that_is_already_up_to_date_brings_memories_but_leaves_the_file(team, hooked):
    bob = team.member("bob")
    bob.remember("b")
    bob.ws.sync()
    assert "Already up to date" in hooked.git("pull")
    assert hooked.run("nxm", "recall", "b").stdout == "text of b\n"
    assert hooked.git("status", "--porcelain") == ""


def test_other_peoples_memories_stay_out_of_a_feature_branch(team, hooked):
    bob = team.member("bob")
    bob.remember("b")
    bob.ws.sync()
    hooked.git("fetch", "-q")
    hooked.git("switch", "-q", "-c", "topic")
    hooked.commit(topic="t")
    assert hooked.git("show", "--format=", "--name-only") == "topic"
    hooked.git("switch", "-q", "main")
    hooked.commit(main="m")
    assert_in_step(hooked, "b")


def test_the_driver_keeps_entries_that_the_store_does_not_know(team, hooked):
    hooked.remember("k", "base")
    hooked.commit()
    hooked.git("push", "-q")
    bob = team.member("bob")
    bob.remember("k", "bob's edit")
    bob.remember("b")
    bob.commit()
    bob.git("push", "-q")
    hooked.remember("a")
    hooked.commit()
    assert "nxs sync" in hooked.run("git", "pull", "-q", "--no-rebase").stderr
    assert all(text in hooked.doc for text in ("bob's edit", "text of a", "text of b"))
    hooked.commit(more="work")
    assert "text of b" in hooked.git("show", f"HEAD:{DOC}")
    bob.ws.sync()
    hooked.git("pull", "-q", "--no-rebase")
    hooked.commit(more="again")
    assert_in_step(hooked, "k", "a", "b")


def test_concluding_a_conflicted_merge_keeps_unknown_entries(team, hooked):
    bob = team.member("bob")
    for clone, key in ((bob, "b"), (hooked, "a")):
        clone.remember(key)
        clone.commit(README=key)
    bob.git("push", "-q")
    hooked.git("pull", "-q", "--no-rebase", code=1)
    assert hooked.git("diff", "--name-only", "--diff-filter=U") == "README"
    hooked.commit(README="both")
    assert "text of b" in hooked.git("show", f"HEAD:{DOC}")


def test_check_blocks_on_the_staged_copy_and_changes_nothing(repo):
    share(repo, check=True)
    repo.remember("k")
    head = repo.git("rev-parse", "HEAD")
    assert f"git add {DOC}" in repo.run("git", "commit", "--allow-empty", "-m", "x", code=1).stderr
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, f" M {DOC}")
    repo.commit()
    assert_in_step(repo, "k")


def test_a_commit_of_nothing_but_the_document_says_what_to_do(hooked):
    hooked.remember("k")
    first = hooked.run("git", "commit", "-m", "x", code=None)
    assert "commit again" in first.stderr
    hooked.git("commit", "-m", "x", code=int(first.returncode == 0))
    assert_in_step(hooked, "k")


def test_a_hand_edit_that_is_only_staged_is_copied_aside(hooked):
    clean = hooked.doc
    hooked.write(DOC, clean + "my note\n")
    hooked.git("add", DOC)
    hooked.write(DOC, clean)
    hooked.git("commit", "--allow-empty", "-m", "x")
    assert [p.read_text() for p in (hooked / ".git/nxs-overwritten").iterdir()] == [
        clean + "my note\n"
    ]


def test_an_ignored_document_is_not_staged(repo):
    repo.ws.hooks.install()
    repo.remember("k")
    repo.commit(**{".gitignore": DOC})
    assert DOC not in repo.git("ls-files")


def test_a_commit_during_a_rebase_is_not_altered(hooked):
    hooked.commit(one="1")
    hooked.git("rebase", "-q", "--exec", "false", "HEAD~", code=1)
    hooked.remember("k")
    hooked.git("commit", "-q", "--amend", "-m", "reworded")
    assert hooked.git("show", "--format=", "--name-only") == "one"


def test_a_dry_run_syncs_nothing_and_a_push_of_our_refs_works(team, hooked):
    hooked.remember("k")
    hooked.commit()
    before = team.remote.tip
    for flag in ("--dry-run", "-nq"):
        hooked.git("push", flag, env={"NXS_TEST_COLD": "1"})  # A fork is told of its ancestors.
    assert team.remote.tip == before
    hooked.git("push", "-q", "origin", "main", "refs/nxs/log")
    hooked.remember("more")
    hooked.git("push", "-q", "--mirror")
    assert team.remote.tip == hooked.tip


def test_a_dry_run_is_found_where_the_shell_hides_who_started_the_hook(team, hooked, monkeypatch):
    hooked.remember("k")
    log, before = hooked.ws.log, team.remote.tip
    table = [["bash.exe"], ["git.exe", "status"], ["C:/Git/git.exe", "push", "--dry-run"]]
    monkeypatch.setenv("GIT_EXEC_PATH", "given by git")
    monkeypatch.setattr(pushing, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(processtable, "ancestors", lambda: iter([["sh.exe"]]))
    monkeypatch.setattr(processtable, "working_here", lambda: iter(table))
    assert (pushing.pre_push(log, "origin", "", False), team.remote.tip) == (None, before)


def test_a_push_to_another_remote_sends_the_log_and_takes_nothing_in(team, hooked):
    hooked.git("init", "-q", "--bare", "../fork.git")
    hooked.git("remote", "add", "fork", "../fork.git")
    hooked.ws.sync("fork")
    hooked.remember("k")
    hooked.git("push", "-q", "fork", "main")
    assert Clone(team.root / "fork.git").tip == hooked.tip != team.remote.tip
    stranger = team.member("stranger")
    stranger.remember("planted")
    stranger.ws.sync("../fork.git")
    hooked.commit()
    hooked.remember("more")
    assert "if you trust them" in hooked.run("git", "push", "-q", "fork", "main").stderr
    assert set(hooked.bodies()) == {"k", "more"}


@pytest.mark.parametrize("executable", [False, True])
def test_a_squash_merge_keeps_unknown_entries(team, hooked, executable):
    bob = team.member("bob")
    bob.remember("b")
    (bob / DOC).chmod(0o755 if executable else 0o644)
    bob.commit()
    bob.git("push", "-q")
    hooked.git("pull", "-q", "--squash")
    for _ in range(2):
        hooked.commit()
        assert "text of b" in hooked.git("show", f"HEAD:{DOC}")


@pytest.mark.parametrize("fault", ["refused", "no store", "bad config", "crash", "no program"])
def test_a_failing_step_blocks_neither_commit_nor_push(team, hooked, tmp_path, fault):
    hooked.remember("k")
    document, env = hooked.doc, {}
    if fault == "refused":
        team.remote.hook("hooks/update", 'test "$1" = refs/heads/main')
    elif fault == "no store":
        hooked.git("update-ref", "-d", "refs/nxs/log")
    elif fault == "bad config":
        hooked.write(".nxs/config.toml", "[")
    else:
        hooked.git("config", "nxs.program", "/nowhere/nxs")
        if fault == "crash":
            Clone(tmp_path).hook("bin/nxs", "exit 1")
        env = {"PATH": bare_path(tmp_path)}
    hooked.git("commit", "-q", "-am", "x", env=env)
    pushed = hooked.run("git", "push", "-q", env=env)
    assert team.remote.git("rev-parse", "main") == hooked.git("rev-parse", "HEAD")
    assert ("warning" in pushed.stderr) == (not env)
    carried = "?? .nxs/changes/" if fault == "refused" else ""
    assert (hooked.doc, hooked.git("status", "--porcelain")) == (document, carried)


def bare_path(tmp_path):
    (tmp_path / "bin").mkdir(exist_ok=True)
    for program in ("git", "sh", "cat"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    return str(tmp_path / "bin")


def test_a_gui_client_with_a_bare_path_finds_the_program(repo, tmp_path):
    share(repo, "commit")
    repo.run("nxs", "hooks", "install")
    repo.remember("k")
    repo.git("commit", "-q", "--allow-empty", "-m", "x", env={"PATH": bare_path(tmp_path)})
    assert_in_step(repo, "k")


def test_without_the_program_the_driver_merges_as_git_would(hooked, tmp_path):
    diverge(hooked)
    hooked.git("config", "nxs.program", "/nowhere/nxs")
    hooked.git("merge", "topic", env={"PATH": bare_path(tmp_path)}, code=1)
    assert "<<<<<<<" in hooked.doc
    assert not any(name.startswith(".merge_file") for name in os.listdir(hooked.path))


@pytest.fixture
def steps(repo, tmp_path, monkeypatch):
    """Returns the steps for which the hooks have started the program since the last call."""
    spy = repo.hook("../spy/nxs", f'echo "$3" >> {tmp_path}/steps; exec {shutil.which("nxs")} "$@"')
    monkeypatch.setenv("PATH", str(spy.parent), prepend=os.pathsep)

    def taken():
        seen = (tmp_path / "steps").read_text().split()
        (tmp_path / "steps").write_text("")
        return seen

    repo.ws.hooks.install(sync=True)
    repo.remember("first")
    repo.commit()
    repo.git("push", "-q")
    for name in (DOC, ".nxs/config.toml", ".git/config"):
        os.utime(repo / name, (time.time() - 2,) * 2)  # Some shells compare times by the second.
    repo.commit()
    taken()
    return taken


def test_a_commit_starts_the_program_only_when_it_may_have_work(team, repo, steps):
    repo.commit(code="1")
    repo.git("switch", "-qc", "topic")
    repo.git("commit", "-qm", "partial", "--allow-empty", "code")
    repo.git("switch", "-q", "main")
    assert steps() == []

    bob = team.member("bob")
    bob.remember("second")
    bob.ws.sync()
    repo.git("fetch", "-q")
    repo.commit()
    assert (steps(), "second" in repo.git("show", f"HEAD:{DOC}")) == (["pre-commit"], True)

    old = repo.git("rev-parse", f"HEAD~:{DOC}")
    repo.git("update-index", "--cacheinfo", f"100644,{old},{DOC}")
    repo.git("commit", "-qm", "an older document is staged", "--allow-empty")
    assert "second" in repo.git("show", f"HEAD:{DOC}")


def test_without_sync_a_push_starts_the_program_only_if_it_may_carry_a_withheld_text(repo, steps):
    repo.ws.hooks.install()
    repo.remember("committed")
    repo.commit()
    repo.git("push", "-q")
    repo.remember("private")
    repo.ws.memory.forget("private")
    repo.commit(code="1")
    repo.git("push", "-q")
    assert "pre-push" not in steps()
    repo.remember("another")
    repo.commit()
    repo.git("push", "-q")
    assert steps()[-1] == "pre-push"


@pytest.mark.skipif(not shutil.which("setsid"), reason="needs setsid")
def test_a_push_starts_the_program_only_when_a_side_has_news(team, repo, steps):
    repo.git("push", "-q")
    assert steps() == []
    bob = team.member("bob")
    bob.remember("theirs")
    bob.ws.sync()
    repo.git("push", "-q")
    repo.remember("ours")
    repo.git("push", "-q")
    assert (steps(), len(repo.bodies())) == (["pre-push"] * 2, 3)
    assert team.remote.tip == repo.tip
