"""What the installed hooks say, and when they keep quiet."""

import json

import pytest

from tests.hosts.conftest import BOM
from tests.hosts.hooks import PAYLOADS, Agent
from tests.repos import at_once

FILE_EVENTS = ("read", "edit", "write", "shell", "patch", "edit_many", "shell_in_folder")
CHORE_LIKE = "commit and push, and fix the lint errors"


def size(text):
    return len(text.encode())


@pytest.mark.parametrize("sender", PAYLOADS)
def test_each_host_gets_prime_then_the_tasks_lines_then_the_files_text(ready, sender):
    agent = Agent(ready, sender)
    primed = agent("start")
    assert primed == ready.ws.prime().text
    assert "**limit**" not in primed
    assert "- **limit**: the export limit" in agent("prompt")
    for scenario in PAYLOADS[sender].keys() & FILE_EVENTS:
        another = dict.fromkeys(("session_id", "sessionId"), scenario)
        if sender == "cursor":
            another["conversation_id"] = scenario
        assert BOM in agent(scenario, **another), scenario


def test_a_task_gets_its_lines_wherever_it_comes_and_a_chore_gets_none(ready):
    ready.remember("ci", "Commit and push, then fix the lint errors.", introduction=CHORE_LIKE)
    ready.remember("de", "Das ist die Regel, und das ist gut.", introduction="это нормально " * 9)
    agent = Agent(ready, "claude")
    for chore in (
        *("hi", "commit and push this", "fix the lint errors", "danke, das ist gut"),
        *(
            "спасибо, это нормально",
            "[SYSTEM NOTIFICATION]\n<task-notification>refund ledger</task-notification>",
        ),
        "<system-reminder>the refund ledger</system-reminder>\nthanks",
    ):
        assert agent("prompt", prompt=chore) == "", chore
    assert agent("notification") == ""
    first = agent("prompt", prompt="tidy the lorem ipsum in the export limit")
    assert ("**limit**" in first, size(first) <= 6000) == (True, True)
    later = agent("prompt", prompt="a refund deletes the ledger entry, says the footer")
    assert (later.count("- **"), "**refund**" in later) == (1, True)
    assert agent("prompt", prompt="a refund deletes the ledger entry") == ""
    kept = b"".join(path.read_bytes() for path in (ready / ".git").rglob("*") if path.is_file())
    assert b"footer" not in kept


def test_many_matches_stay_within_the_budget(ready):
    for number in range(45):
        ready.remember(f"q{number}", "A kestrel drains it.", introduction="sharded queue " * 14)
    told = Agent(ready, "claude")("prompt", prompt="drain the sharded queue of kestrel")
    assert 3000 < size(told) <= 6000


def test_a_rule_that_arrives_comes_with_the_next_prompt_and_only_once(team, ready):
    ready.ws.sync()
    ready.ws.hooks.install()
    bob = team.member("bob")
    bob.remember("friday", introduction="never deploy on a Friday", category="rules")
    bob.ws.sync()
    agent = Agent(ready, "claude")
    agent("start")
    ready.git("fetch", "-q")
    assert agent("prompt", prompt="thanks").endswith("never deploy on a Friday [rule; new]\n")
    assert agent("prompt", prompt="thanks") == ""


def test_a_tied_memory_whose_line_prime_showed_still_comes_in_full_with_its_doubt(ready):
    ready.remember("recent", "The whole text.", about="src/other.py", category="rules")
    ready.write("src/other.py", "2\n")
    agent = Agent(ready, "claude")
    assert "about recent" in agent("start")
    told = agent("edit", path="src/other.py")
    assert told.endswith(
        "### recent [rule; stale: src/other.py has changed]\nabout recent\nThe whole text.\n"
    )


def test_a_subagent_and_a_compacted_conversation_start_afresh_and_a_resumed_one_does_not(ready):
    agent = Agent(ready, "claude")
    primed = agent("start")
    assert BOM in agent("read")
    assert agent("subagent") == primed
    assert BOM in agent("subagent_read")
    assert agent("resume") == agent("read") == ""
    assert (agent("compact"), agent("compact")) == (primed, "")
    assert BOM in agent("read")
    assert agent("compact") == primed


@pytest.mark.parametrize(
    ("sender", "loss"),
    [("gemini", "clear"), ("gemini", "before_compact"), ("copilot", "before_compact")],
)
def test_where_a_host_drops_prime_it_comes_with_the_next_prompt(ready, sender, loss):
    agent = Agent(ready, sender)
    same = {"session_id": "one", "sessionId": "one"}
    primed = agent("start", **same)
    if sender == "gemini":
        agent("before_request", **same)
    assert primed not in agent("prompt", **same)
    assert agent(loss, **same) == ""
    told = agent("prompt", **same)
    assert told.startswith(primed)
    assert "**limit**" in told


def test_a_host_that_runs_two_settings_files_is_told_each_thing_once(ready):
    for sender, twin, session in (("copilot", "copilot-claude", "a"), ("cursor", "cursor", "b")):
        same = {"session_id": session, "sessionId": session}
        both = Agent(ready, sender), Agent(ready, twin, "claude")
        for scenario in ("start", "prompt", "read"):
            told = at_once([lambda a=a, s=scenario, same=same: a(s, **same) for a in both])
            assert sorted(map(bool, told)) == [False, True], (sender, scenario)


def test_paths_count_from_the_worktree_into_which_the_agent_has_moved(ready):
    ready.git("worktree", "add", "-q", ".claude/worktrees/w")
    tree = ready / ".claude/worktrees/w"
    assert BOM in Agent(ready, "claude")("read", ".claude/worktrees/w/src/export.py", cwd=str(tree))


def test_prime_stays_below_the_hosts_cap_and_set_up_warns_of_a_higher_budget(ready):
    ready.write(".nxs/config.toml", "[prime]\nbudget = 20000\n")
    assert 9800 < size(Agent(ready, "claude")("start")) <= 10_000
    assert size(Agent(ready, "gemini")("start")) > 10_000
    assert "above 10000" in ready.run("nxs", "setup", "claude").stderr
    assert ready.run("nxs", "setup", "gemini").stderr == ""


def test_the_hook_imports_no_slow_library(ready):
    Agent(ready, "claude")("read")
    payload = '{"session_id": "s", "tool_input": {"file_path": "README"}}'
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = ready.run("nxs-hook", "claude", "file", stdin=payload, env=env).stderr
    assert "sqlite3" in imports
    assert "click" not in imports
    assert "pygit2" not in imports
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert loaded.isdisjoint({"dataclasses", "hashlib", "subprocess", "tomllib", "yaml"})


def test_prime_and_a_tasks_lines_together_stay_below_the_hosts_cap(ready):
    agent = Agent(ready, "copilot")
    same = {"session_id": "one", "sessionId": "one"}
    agent("before_compact", **same)
    assert 9216 < size(agent("prompt", prompt="export limit, refund ledger", **same)) <= 10_000


def test_cursor_gets_prime_with_its_first_event_and_not_again(ready):
    agent = Agent(ready, "cursor")
    assert agent("read", path="README") == ready.ws.prime().text
    assert agent("start") == agent("read", path="README") == ""


def test_the_lines_of_a_start_hook_of_ones_own_are_not_repeated(repo):
    own = {"SessionStart": [{"hooks": [{"type": "command", "command": "nxm prime"}]}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": own}))
    repo.remember("night", introduction="reports are built at night")
    repo.run("nxs", "setup", "claude")
    assert Agent(repo, "claude")("prompt", prompt="speed up the nightly reports") == ""


def test_rules_that_prime_left_out_or_could_not_introduce_come_with_the_first_prompt(ready):
    with ready.ws.log.write() as tx:
        for key, line in [*((f"r{n}", "never " * 25) for n in range(90)), ("bare", None)]:
            values = {"body": f"Text of {key}.", "introduction": line, "category": "rules"}
            tx.put("memory", key, "import", values)
    agent = Agent(ready, "claude")
    primed, first = agent("start"), agent("prompt", prompt="thanks")
    assert all((f"**r{n}**" in primed) != (f"**r{n}**" in first) for n in range(90))
    assert "Text of bare." in first
    assert agent("prompt", prompt="thanks") == ""
