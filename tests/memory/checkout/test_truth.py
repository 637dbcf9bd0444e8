"""Each checkout is told the newest text whose work it contains."""

import pytest

from tests.repos import sync_all

CODE = "".join(f"line {n}\n" for n in range(20))


def told(clone, key="cap"):
    """What recall, prime and context agree on."""
    memory = clone.ws.memory.recall(key)
    assert f"**{key}**: {memory.introduction}" in clone.ws.prime().text
    assert f"**{key}**: {memory.introduction}" in clone.ws.memory.context(key).text
    return memory.body


def write(clone, text, key="cap", **registers):
    clone.remember(key, text, introduction=f"the cap is {text}", **registers)


def switch(clone, *arguments):
    clone.git("switch", "-qf", *arguments)


@pytest.fixture
def repo(repo):
    """On main the cap is 50, and the branch `big` raises it."""
    repo.write("a.py", f"MAX = 50\n{CODE}")
    write(repo, "50", about="a.py")
    repo.commit()
    repo.git("push", "-q")
    switch(repo, "-c", "big")
    repo.write("a.py", f"MAX = 999\n{CODE}")
    return repo


@pytest.mark.parametrize("tied_anew", [{"about": "a.py"}, {}])
def test_a_text_holds_on_its_branch_and_on_main_once_that_is_merged(team, repo, tied_anew):
    write(repo, "999", **tied_anew)
    assert told(repo) == "999"
    repo.commit()
    repo.git("push", "-q", "origin", "big")
    bob = team.member("bob")
    sync_all(repo, bob)
    recalled = bob.run("nxm", "recall", "cap")
    assert (told(bob), "waits for the branch origin/big" in recalled.stderr) == ("50", True)
    assert (bob.bodies(), "999" in bob.doc) == ({"cap": "999"}, True)
    bob.write("a.py", f"MAX = 50\n{CODE}more\n")
    assert told(bob) == "50"
    bob.git("commit", "-qm", "other work", "a.py")
    assert told(bob) == "50"
    bob.git("checkout", "-q", "--", ".")
    bob.git("merge", "-q", "--squash", "origin/big")
    bob.git("commit", "-qm", "squashed")
    assert told(bob) == "999"


def test_a_rejected_branch_leaves_the_old_text_in_every_clone(team, repo):
    write(repo, "999", about="a.py")
    repo.commit()
    switch(repo, "main")
    repo.git("branch", "-qD", "big")
    repo.ws.sync()
    assert told(repo) == told(team.member("bob")) == "50"


def test_a_text_with_no_older_one_is_marked_and_one_without_a_tie_is_not(repo):
    write(repo, "new", key="first", about=repo.write("new.py", "x"))
    write(repo, "anywhere", key="plain")
    repo.commit()
    switch(repo, "main")
    assert "the cap is new [waits for the branch big]\n" in repo.ws.prime().text
    assert "the cap is anywhere\n" in repo.ws.prime().text
    assert repo.json("nxm", "context", "first")["memories"][0]["waits_for"] == "the branch big"


def test_a_write_on_main_leaves_the_waiting_text_to_its_branch(repo):
    write(repo, "999", about="a.py")
    repo.commit()
    switch(repo, "main")
    for text in ("50 MB", "50 MiB"):
        write(repo, text)
        assert (told(repo), repo.ws.memory.ties()) == (text, ([], []))
    switch(repo, "big")
    assert told(repo) == "999"
    write(repo, "999 MB")
    assert told(repo) == "999 MB"
    switch(repo, "main")
    repo.ws.memory.rename("cap", "limit")
    assert told(repo, "limit") == "50 MiB"


def test_a_confirmation_on_a_branch_keeps_the_text_on_main(repo):
    repo.ws.memory.confirm("cap")
    repo.commit()
    switch(repo, "main")
    assert "the cap is 50\n" in repo.ws.prime().text


@pytest.mark.parametrize("how", ["forget", "undo", "erase"])
def test_a_text_that_was_taken_back_never_stands_in(repo, how):
    switch(repo, "main")
    write(repo, "wrong", about="a.py")
    op = repo.ws.memory.history("cap")[0].op
    taking_back = {"forget": ["cap"], "undo": [op], "erase": ["cap", "--op", op, "--yes"]}
    repo.run("nxm", how, *taking_back[how])
    switch(repo, "big")
    write(repo, "999", about=repo.write("a.py", "MAX = 999\n"))
    repo.commit()
    switch(repo, "main")
    assert told(repo) == ("999" if how == "forget" else "50")


def test_a_personal_memory_holds_for_its_checkout_too(repo):
    def note(text):
        repo.ws.personal.remember(text, key="mine", introduction=text, about="a.py")

    switch(repo, "main")
    note("low")
    switch(repo, "big")
    repo.write("a.py", "MAX = 999\n")
    note("high")
    repo.commit()
    switch(repo, "main")
    assert told(repo, "mine") == "low"


def test_under_review_only_an_approved_text_stands_in(team):
    alice = team.clone("alice").init(review=True)

    def approve():
        alice.ws.memory.document.write()
        alice.commit()
        alice.git("push", "-q", "origin", "main")
        alice.ws.sync()

    write(alice, "50", about=alice.write("a.py", "MAX = 50\n"))
    approve()
    write(alice, "unapproved", about="a.py")
    switch(alice, "-c", "big")
    write(alice, "999", about=alice.write("a.py", "MAX = 999\n"))
    alice.git("commit", "-qm", "Raise it", "a.py")
    alice.git("push", "-q", "origin", "big")
    switch(alice, "main")
    alice.ws.sync()
    bob = team.member("bob")
    assert (told(alice), told(bob)) == ("unapproved", "50")
    approve()
    bob.git("pull", "-q")
    assert told(bob) == "50"
    switch(bob, "big")
    assert told(bob) == "999"


def test_confirm_keeps_the_text_that_agents_read(repo):
    write(repo, "999", about="a.py")
    repo.git("commit", "-qm", "Raise it", "a.py")
    switch(repo, "main")
    write(repo, "50, in MB", about="a.py")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "big")
    assert told(repo) == "999"
    repo.ws.memory.confirm("cap")
    assert (told(repo), repo.ws.memory.stale()) == ("999", [])
