"""What was forgotten or undone before it left the clone never does."""

import pytest

from tests.log.erase.traces import format_of, objects, traces, troubles

PRIVATE = "sick leave"


def write(clone, key="k", text=f"My {PRIVATE} ends in May."):
    clone.remember(key, text, introduction=f"line on {text}")
    return clone.ws.memory.history(key)[0].op


def sent(team):
    """All that the remote has, reachable or not."""
    return team.remote.git("cat-file", "--batch-all-objects", "--batch")


def test_a_push_leaves_a_forgotten_text_behind_and_restore_brings_it_back(team, repo):
    repo.ws.hooks.install(sync=True)
    repo.remember("kept")
    write(repo)
    repo.ws.memory.forget("k")
    repo.commit()
    repo.git("push", "-q")
    assert "text of kept" in sent(team) and PRIVATE not in sent(team) + objects(repo)
    assert (format_of(team.remote), troubles(repo)) == (1, [])
    assert PRIVATE in repo.ws.memory.history("k")[-1].diff

    bob = team.member("bob")
    assert "never left" in bob.refusal("nxm", "restore", "k")["msg"]
    restored = repo.ws.memory.restore("k")
    assert PRIVATE in restored.body and PRIVATE in restored.introduction
    repo.ws.sync(), bob.ws.sync()
    assert bob.bodies()["k"] == restored.body and troubles(repo) == troubles(bob) == []


def test_an_undone_text_stays_and_the_pushed_one_before_it_stands(team, repo):
    repo.remember("k", "first")
    repo.ws.sync()
    undone = repo.ws.memory.undo(write(repo))
    repo.ws.memory.classify("k", introduction=f"about my {PRIVATE}")
    repo.ws.memory.undo(repo.ws.memory.history("k")[0].op)
    repo.ws.sync()
    assert PRIVATE not in sent(team)
    assert team.member("bob").ws.memory.recall("k").introduction == "about k"
    repo.ws.memory.undo(undone.op)
    assert PRIVATE in repo.bodies()["k"]


@pytest.mark.parametrize("then", ["rename", "correct", "reuse"])
def test_every_unsent_text_of_a_forgotten_memory_stays(team, repo, then):
    write(repo)
    key = repo.ws.memory.rename("k", "new").key if then == "rename" else "k"
    if then == "correct":
        repo.remember("k", "harmless")
    repo.ws.memory.forget(key)
    if then == "reuse":
        repo.remember("k", "another topic")
    repo.ws.sync()
    assert PRIVATE not in sent(team)
    assert team.member("bob").bodies() == ({"k": "another topic"} if then == "reuse" else {})


def test_what_was_corrected_restored_or_pushed_is_history(team, repo):
    write(repo, "corrected", "first try")
    repo.remember("corrected")
    repo.ws.memory.rename("corrected", "renamed")
    write(repo, "back", "there again")
    repo.ws.memory.forget("back")
    repo.ws.memory.restore("back")
    tip = repo.tip
    repo.ws.sync()
    assert repo.tip == tip
    repo.ws.memory.forget("back")
    team.remote.git("update-ref", "-d", "refs/nxs/log")
    tip = repo.tip
    repo.ws.sync()
    assert team.remote.tip == tip


def test_an_edit_that_a_teammates_forget_has_overruled_is_sent(team, repo):
    repo.remember("k")
    repo.ws.sync()
    bob = team.member("bob")
    write(repo)
    bob.ws.memory.forget("k")
    bob.ws.sync(), repo.ws.sync(), bob.ws.sync()
    assert PRIVATE in bob.ws.memory.conflicts()[0].registers[0].rivals[0].value


def test_erasing_it_needs_no_new_generation(team, repo):
    write(repo)
    repo.ws.memory.forget("k")
    repo.ws.sync()
    assert len(repo.ws.erase("k").ops) == 1
    assert (traces(repo, PRIVATE), format_of(repo)) == ([], 1)


@pytest.mark.parametrize("how", ["forget", "undo", "undo a share"])
@pytest.mark.parametrize("push", [["--mirror"], ["origin", "refs/*:refs/*"]])
def test_git_itself_finds_no_such_text_to_push(team, repo, how, push):
    if how == "undo a share":
        repo.ws.personal.remember(PRIVATE, key="k", introduction=PRIVATE)
        repo.ws.personal.share("k")
    else:
        write(repo)
    op = repo.ws.memory.history("k")[0].op
    repo.remember("later")
    repo.ws.memory.forget("k") if how == "forget" else repo.ws.memory.undo(op)
    repo.git("push", "-q", *push)
    assert team.remote.tip == repo.tip and PRIVATE not in sent(team)


def test_a_push_of_a_log_that_still_has_such_a_text_is_stopped_once(team, repo, monkeypatch):
    repo.ws.hooks.install(sync=True)
    write(repo)
    monkeypatch.setattr(repo.ws.log, "withhold", lambda: None)  # As if it had been killed.
    repo.ws.memory.forget("k")
    assert "push again" in repo.run("git", "push", "--mirror", code=1).stderr
    repo.git("push", "-q", "--mirror")
    assert team.remote.tip == repo.tip and PRIVATE not in sent(team)


def test_a_text_that_git_itself_had_pushed_is_forgotten_like_any_other(team, repo):
    write(repo)
    repo.git("push", "-q", "--mirror")
    bob = team.member("bob")
    repo.ws.memory.forget("k")
    repo.ws.sync(), bob.ws.sync()
    assert repo.bodies() == bob.bodies() == {} and troubles(repo) == troubles(bob) == []
    assert PRIVATE in repo.ws.memory.restore("k").body


@pytest.mark.parametrize("is_rename_first", [True, False])
def test_restore_follows_a_teammates_rename_to_the_withheld_text(team, repo, is_rename_first):
    repo.remember("k", "pushed")
    repo.ws.sync()
    bob = team.member("bob")
    steps = [lambda: write(repo), lambda: repo.ws.memory.forget("k")]
    steps.insert(0 if is_rename_first else 2, lambda: bob.ws.memory.rename("k", "new"))
    for step in steps:
        step()
    bob.ws.sync()
    repo.ws.sync()
    assert repo.bodies() == {} and PRIVATE not in sent(team)
    restored = repo.ws.memory.restore("new")
    assert PRIVATE in restored.body and PRIVATE in restored.introduction


def test_a_restore_does_not_bring_back_an_erased_text_inside_a_withheld_one(team, repo):
    text = f"Jane is on {PRIVATE} from March until the end of May."
    repo.remember("jane", text)
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("todo", f"{text} Call on Monday.")
    bob.ws.memory.forget("todo")
    bob.ws.sync()
    repo.ws.erase("jane", everywhere=True)
    bob.ws.sync()
    assert bob.ws.memory.restore("todo").body == "[erased] Call on Monday."
