from gitstore import Workspace
from tests.repos import sync_all


def inbox(clone):
    return [thread.subject for thread in clone.ws.chat.inbox()]


def test_a_thread_on_the_command_line(repo):
    item = repo.ws.board.create("item").id
    as_bob = {"NXS_ACTOR": "Bob"}
    thread = repo.json("nxc", "send", "--to", "bob", "--ref", item[-4:], "-", stdin="ask\nmore")[
        "thread"
    ]
    assert repo.json("nxc", "inbox") == []
    listed = repo.run("nxc", "inbox", env=as_bob).stdout
    assert listed == f"{thread}  alice to bob about {item} (1): ask …\n"
    repo.run("nxc", "reply", "--thread", thread[-4:], "answer", env=as_bob)
    assert repo.json("nxc", "inbox", env=as_bob) == []
    shown = repo.json("nxc", "show", thread)["messages"]
    assert [(m["author"], m["body"]) for m in shown] == [("alice", "ask\nmore"), ("Bob", "answer")]
    assert repo.json("nxc", "threads")[0]["count"] == 2
    assert "    answer" in repo.run("nxc", "show", thread).stdout


def test_a_message_that_my_reply_had_not_seen_still_awaits_me(team, repo):
    thread = repo.ws.chat.send("ask", to="bob").thread
    repo.ws.sync()
    bob = team.member("bob")
    repo.ws.chat.reply(thread, "one more thing")
    bob.ws.chat.reply(thread, "answer")
    assert inbox(bob) == []
    sync_all(repo, bob)
    assert (bob.ws.chat.show(thread)[-1].body, inbox(bob)) == ("answer", ["ask"])
    bob.ws.chat.reply(thread, "and that too")
    assert inbox(bob) == []


def test_a_thread_to_my_own_name_awaits_one_reply(repo):
    thread = repo.ws.chat.send("for the next agent", to="alice").thread
    assert inbox(repo) == ["for the next agent"]
    repo.ws.chat.reply(thread, "seen")
    assert inbox(repo) == []


def test_a_secret_is_refused_wherever_in_a_message_it_stands(repo):
    token = "ghp_" + "a" * 36
    for words in (["--to", token, "hello"], [token]):
        assert "--allow-secret" in repo.refusal("nxc", "send", *words)["msg"]
    assert repo.ws.chat.threads() == []
    assert repo.ws.chat.send("hello", to=token, allow_secret=True).to == token


def test_a_reply_reaches_whoever_has_written_until_it_is_answered_or_dismissed(repo):
    bob = Workspace.open(repo.path, actor="Bob")
    thread = repo.ws.chat.send("ask", to="bob").thread
    bob.chat.reply(thread, "which one?")
    assert f"- `{thread}` from Bob: which one? (on: ask)\n" in repo.ws.prime().text
    assert repo.run("nxc", "inbox").stdout.endswith("(2): ask\n  Bob: which one?\n")
    repo.ws.chat.reply(thread, "the first")
    assert (inbox(repo), bob.chat.inbox()[0].last_line) == ([], "the first")
    bob.chat.reply(thread, "done")

    assert repo.json("nxc", "done", thread[-4:])["count"] == 4

    tip = repo.tip
    repo.ws.chat.done(thread)
    assert (inbox(repo), repo.ws.prime().sections, repo.tip) == ([], {}, tip)
    bob.chat.reply(thread, "one more thing")
    assert inbox(repo) == ["ask"]


def test_a_message_to_nobody_reaches_everyone_else_and_each_dismisses_it_alone(team, repo):
    notice, question = (repo.ws.chat.send(text).thread for text in ("notice", "question"))
    repo.ws.sync()
    bob = team.member("bob")
    carol = Workspace.open(repo.path, actor="carol")
    assert (inbox(repo), inbox(bob)) == ([], ["question", "notice"])
    bob.ws.chat.done(notice)
    bob.ws.chat.reply(question, "answer")
    sync_all(bob, repo)
    assert (inbox(repo), inbox(bob)) == (["question"], [])
    assert [thread.subject for thread in carol.chat.inbox()] == ["notice"]
