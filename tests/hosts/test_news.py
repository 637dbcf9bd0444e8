"""What changes during a conversation is said once, at its next prompt."""

import pytest

from tests.hosts.hooks import Agent

AS_AGENT = {"CLAUDE_CODE_CHILD_SESSION": "1"}


@pytest.fixture
def agent(repo):
    repo.commit(**{"db.py": "PORT = 5432\n"})
    repo.remember("skip", introduction="skip the slow tests", category="rules")
    repo.remember("port", "It is 5432.", introduction="staging is on 5432", about="db.py")
    repo.run("nxs", "setup", "claude")
    repo.commit()
    agent = Agent(repo, "claude")
    agent("start")
    return agent


def news(agent, **fields):
    return agent("prompt", prompt="go on", **fields)


def test_a_correction_a_withdrawal_and_a_rename_are_said_once(agent, repo):
    repo.remember("mine", introduction="a note of my own")
    repo.ws.personal.remember("Tabs.", key="tabs", introduction="I like tabs", category="rules")
    assert news(agent).splitlines()[1:] == ["- **tabs**: I like tabs [rule; personal; new]"]
    assert "It is 5432." in agent("read", "db.py")
    repo.remember("port", "It is 6543.", introduction="staging is on 6543")
    repo.ws.memory.forget("skip")
    repo.ws.memory.rename("tabs", "indent")
    told = news(agent)
    assert "**port**: staging is on 6543 [corrected]" in told
    assert ("It is 6543." in told, "**skip** has been withdrawn" in told) == (True, True)
    assert "**tabs** is now called indent" in told
    assert news(agent) == agent("read", "db.py") == ""
    repo.ws.memory.rename("port", "db")
    news(agent)
    repo.ws.memory.forget("db")
    assert "**db** has been withdrawn" in news(agent)
    assert not any(
        b"tabs" in file.read_bytes() for file in (repo / ".git/nxs/conversations").iterdir()
    )


def test_an_erased_text_is_withdrawn_and_an_undone_one_corrected(agent, repo):
    repo.remember("port", "It is 1.", introduction="staging is on 1")
    news(agent)
    repo.ws.memory.undo([repo.ws.memory.history("port")[0].op])
    repo.run("nxm", "erase", "skip", "--everywhere", "--yes")
    told = news(agent)
    assert ("staging is on 5432 [corrected]" in told, "**skip** has been" in told) == (True, True)
    assert "slow tests" not in told


def test_the_agents_own_write_is_news_only_to_another_conversation(agent, repo):
    agent("start", session_id="other")
    line = "nxm remember Never. --key friday --introduction 'not on Friday' --category rules"
    printed = repo.run("sh", "-c", line, env=AS_AGENT).stdout
    assert agent.shell(line, printed) == news(agent) == ""
    assert "not on Friday" in news(agent, session_id="other")
    repo.run("nxm", "forget", "skip", "--force", env=AS_AGENT)  # As over MCP, no hook sees it.
    assert news(agent) == ""
    repo.run("nxm", "forget", "friday", "--force", env={"GEMINI_CLI": "1"})
    assert "**friday** has been withdrawn" in news(agent)


def test_another_branch_changes_what_holds(agent, repo):
    repo.git("switch", "-qc", "move")
    repo.write("db.py", "PORT = 6543\n")
    repo.remember("port", "It is 6543.", introduction="staging is on 6543", about="db.py")
    repo.commit()
    assert "6543 [corrected]" in news(agent)
    repo.git("switch", "-q", "main")
    assert "5432 [as it holds in this checkout]" in news(agent)
    assert news(agent) == ""


def test_a_peers_unapproved_change_is_no_news(team):
    alice = team.clone("alice").init(review=True)
    alice.remember("rule", introduction="the approved line", category="rules")
    alice.ws.memory.document.write()
    alice.run("nxs", "setup", "claude")
    alice.commit()
    alice.git("push", "-q")
    alice.ws.sync()
    bob = team.member("bob")
    agent = Agent(bob, "claude")
    assert "the approved line" in agent("start")
    alice.remember("rule", introduction="a line that waits", forbid_command="ls")
    alice.remember("new", category="rules")
    alice.ws.sync()
    bob.ws.sync()
    assert news(agent) == agent.stopped(command="ls") == ""
    assert "a line that waits" in Agent(alice, "claude").stopped(command="ls")
