"""A push of code commits does not carry a text that was withdrawn before it left."""

import pytest

from tests.repos import DOC, Clone, copied

PRIVATE = "sick leave"
STOPPED = "nxs has stopped this push"


@pytest.fixture
@copied
def repo(repo):
    repo.remember("kept")
    repo.commit("use nxs")
    repo.git("push", "-q")
    repo.ws.sync()
    return repo


def write(clone):
    clone.remember("k", f"My {PRIVATE} ends in May.", introduction=f"on {PRIVATE}")


def has_left(team):
    return PRIVATE in team.remote.git("cat-file", "--batch-all-objects", "--batch")


def stopped(clone, *words):
    said = clone.run("git", "push", *words, code=1).stderr
    assert STOPPED in said
    return said


def follow(clone, said):
    (command,) = [line for line in said.splitlines() if line.startswith("  ")]
    clone.run("sh", "-c", command)


@pytest.mark.parametrize("hooks", [None, {}, {"sync": True}], ids=["none", "plain", "sync"])
def test_the_push_stops_until_the_commit_is_amended_as_told(team, repo, hooks):
    if hooks is not None:
        repo.ws.hooks.install(**hooks)
    write(repo)
    commit = repo.commit(code="1")
    repo.ws.memory.forget("k")
    assert commit[:10] in repo.warnings[-1] and "will be stopped" in repo.warnings[-1]
    said = stopped(repo)
    assert commit[:10] in said and "'k'" in said and PRIVATE not in said
    assert repo.git("rev-parse", "HEAD") == commit

    follow(repo, said)
    repo.git("push", "-q")
    assert team.remote.git("show", "main:code") == "1" and not has_left(team)
    assert (team.remote.tip == repo.tip) == bool(hooks)


@pytest.mark.parametrize("has_hooks", [False, True])
def test_older_commits_are_mended_by_the_rebase_that_is_shown(team, repo, has_hooks):
    if has_hooks:
        repo.ws.hooks.install()
    write(repo)
    repo.commit("only the document")
    repo.remember("later")
    repo.commit("second", code="1")
    repo.ws.memory.undo(repo.ws.memory.history("k")[0].op)
    repo.commit("third", code="2")
    repo.write("code", "unfinished")
    follow(repo, stopped(repo))
    repo.git("push", "-q")
    assert team.remote.git("log", "-3", "--format=%s").split("\n") == [
        "third",
        "second",
        "only the document",
    ]
    assert "text of later" in team.remote.git("show", f"main:{DOC}") and not has_left(team)
    assert repo.git("status", "--porcelain") == " M code"


@pytest.mark.parametrize("is_forgotten_first", [False, True])
def test_an_erased_text_is_stopped_by_its_commit(team, repo, is_forgotten_first):
    write(repo)
    repo.commit(code="1")
    if is_forgotten_first:
        repo.ws.memory.forget("k")
    repo.ws.erase("k")
    follow(repo, stopped(repo))
    repo.git("push", "-q")
    assert team.remote.git("show", "main:code") == "1" and not has_left(team)


def test_a_repository_without_commits_and_a_personal_store_need_no_guard(repo, tmp_path):
    Clone(tmp_path).git("init", "-q", "unborn")
    unborn = Clone(tmp_path / "unborn").init()
    write(unborn)
    unborn.ws.memory.forget("k")
    repo.ws.personal.remember(PRIVATE, key="own", introduction="line")
    repo.ws.personal.forget("own")
    assert unborn.warnings == repo.warnings == []
    assert repo.ws.personal.restore("own").body == PRIVATE


def test_a_text_that_was_staged_when_it_was_forgotten_is_stopped_too(repo):
    write(repo)
    repo.git("add", DOC)
    repo.ws.memory.forget("k")
    repo.git("commit", "-qm", "as it was staged")
    assert repo.git("rev-parse", "HEAD")[:10] in stopped(repo)


def test_only_a_push_of_that_branch_stops(team, repo):
    write(repo)
    repo.git("switch", "-qc", "topic")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.ws.memory.forget("k")
    repo.commit(code="1")
    repo.git("push", "-q")
    assert "leave topic out" in stopped(repo, "origin", "topic")
    stopped(repo, "--mirror")
    assert not has_left(team)


def test_under_husky_the_command_line_says_what_is_pushed(team, repo):
    repo.hook(".hooks/pre-push", "true")
    repo.git("config", "core.hooksPath", ".hooks")
    repo.ws.hooks.install()
    repo.commit("hooks")
    write(repo)
    repo.git("switch", "-qc", "topic")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.ws.memory.forget("k")
    repo.git("push", "-q", "origin", "main")
    stopped(repo, "origin", "topic:other")
    stopped(repo, "--all")
    repo.git("switch", "-qf", "topic")
    stopped(repo, "origin", "HEAD")
    assert not has_left(team)


def test_a_tracked_hook_is_not_written_unasked(repo):
    hook = repo.hook(".hooks/pre-push", "true")
    repo.git("config", "core.hooksPath", ".hooks")
    write(repo)
    repo.commit()
    repo.ws.memory.forget("k")
    assert "`nxs hooks install`" in repo.warnings[-1] and "nxs" not in hook.read_text()


@pytest.mark.parametrize("how", ["restored", "pushed with the code", "synced"])
def test_a_text_that_is_back_or_has_left_stops_nothing(team, repo, how):
    repo.ws.hooks.install()
    write(repo)
    repo.commit()
    if how == "pushed with the code":
        repo.git("push", "-q")
    if how == "synced":
        repo.ws.sync()
    repo.remember("later")
    commit = repo.commit()
    repo.ws.memory.forget("k")
    if how == "restored":
        repo.ws.memory.restore("k")
    repo.git("push", "-q")
    assert team.remote.git("rev-parse", "main") == commit


def test_the_guard_is_added_only_when_needed_beside_the_users_hook_and_can_be_removed(repo):
    own = repo.hook(".git/hooks/pre-push", "echo mine >&2")
    before = own.read_text()
    repo.remember("uncommitted")
    repo.ws.memory.forget("uncommitted")
    assert own.read_text() == before
    write(repo)
    repo.commit()
    repo.ws.memory.forget("k")
    assert "mine" in stopped(repo)
    assert repo.json("nxs", "status")["hooks"] == ["pre-push"]
    assert not repo.ws.hooks.status().installed
    repo.ws.hooks.uninstall()
    assert own.read_text() == before and not (repo / ".git/nxs-hooks").exists()


def test_a_line_appended_to_the_hook_gets_the_refs_and_cannot_hide_a_refusal(team, repo):
    repo.ws.hooks.install()
    with open(repo / ".git/hooks/pre-push", "a") as hook:
        hook.write("cat > .git/seen\n")
    before, commit = repo.git("rev-parse", "HEAD"), repo.commit(code="1")
    repo.git("push", "-q")
    seen = repo / ".git/seen"
    assert seen.read_text() == f"refs/heads/main {commit} refs/heads/main {before}\n"
    repo.git("push", "-q")
    assert seen.read_text() == ""

    write(repo)
    repo.commit()
    repo.ws.memory.forget("k")
    stopped(repo)
    assert not has_left(team)


def test_under_review_the_records_are_mended_with_the_document(team, repo):
    repo.ws.init(review=True)
    repo.commit("review")
    repo.git("push", "-q")
    repo.git("switch", "-qc", "proposal")
    write(repo)
    repo.run("nxm", "doc", "--write")
    repo.commit()
    repo.ws.memory.forget("k")
    said = stopped(repo, "origin", "proposal")
    assert "approved.json" in said
    follow(repo, said)
    repo.git("push", "-q", "origin", "proposal")
    assert not has_left(team)
