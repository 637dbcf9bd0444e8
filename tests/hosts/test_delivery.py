"""What the installed hooks say, and when they keep quiet."""

import pytest

from tests.hosts.conftest import BOM
from tests.hosts.hooks import PAYLOADS, Agent
from tests.repos import at_once

FILE_EVENTS = ("read", "edit", "write", "shell", "patch", "edit_many", "shell_in_folder")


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


def test_small_talk_leaves_the_first_task_its_lines_and_later_prompts_need_a_strong_match(ready):
    agent = Agent(ready, "claude")
    agent("start")
    assert agent("prompt", prompt="hi") == agent("prompt", prompt="Good morning, Claude!") == ""
    assert agent("notification") == ""
    first = agent("prompt", prompt="tidy the lorem ipsum in the export")
    assert first.count("- **") > 3
    assert size(first) <= 6000
    assert agent("prompt", prompt="now make the ledger page blue and add a footer to it") == ""
    later = agent("prompt", prompt="a refund deletes the ledger entry")
    assert (later.count("- **"), "**refund**" in later) == (1, True)
    assert agent("prompt", prompt="a refund deletes the ledger entry") == ""
    kept = b"".join(path.read_bytes() for path in (ready / ".git").rglob("*") if path.is_file())
    assert b"footer" not in kept


def test_a_rule_that_arrives_comes_with_the_next_prompt_and_only_once(team, ready):
    ready.ws.sync()
    ready.ws.hooks.install()
    bob = team.member("bob")
    bob.remember("friday", introduction="never deploy on a Friday", category="rules")
    bob.ws.sync()
    agent = Agent(ready, "claude")
    agent("start")
    ready.git("fetch", "-q")
    assert agent("prompt", prompt="thanks").endswith("- **friday**: never deploy on a Friday\n")
    assert agent("prompt", prompt="thanks") == ""


def test_a_file_brings_texts_that_fit_and_lines_for_the_rest_once(ready):
    ready.remember("long", "x" * 3000, applies="src/*.py")
    for number in range(30):
        ready.remember(f"named{number}", "See src/export.py.", introduction="a line " * 20)
    agent = Agent(ready, "claude")
    told = agent("read")
    assert BOM in told
    assert "- **long**: about long\n" in told
    assert told.count("- **named") > 3
    assert size(told) <= 2000
    assert agent("edit") == agent("read", path="src/other.py") == agent("read", path="README") == ""
    ready.remember("bom", "It has changed.")
    assert "It has changed." in agent("edit")


def test_a_tied_memory_whose_line_prime_showed_still_comes_in_full_with_its_doubt(ready):
    ready.remember("recent", "The whole text.", about="src/other.py", category="rules")
    ready.write("src/other.py", "2\n")
    agent = Agent(ready, "claude")
    assert "about recent" in agent("start")
    told = agent("edit", path="src/other.py")
    assert told.endswith("### recent [rule; stale: src/other.py has changed]\nThe whole text.\n")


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


def test_the_hook_imports_neither_click_nor_pygit2(ready):
    Agent(ready, "claude")("read")
    payload = '{"session_id": "s", "tool_input": {"file_path": "README"}}'
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = ready.run("nxs-hook", "claude", "file", stdin=payload, env=env).stderr
    assert "sqlite3" in imports
    assert "click" not in imports
    assert "pygit2" not in imports
    assert "subprocess" not in imports


def test_prime_and_a_tasks_lines_together_stay_below_the_hosts_cap(ready):
    agent = Agent(ready, "copilot")
    same = {"session_id": "one", "sessionId": "one"}
    agent("before_compact", **same)
    assert 9216 < size(agent("prompt", prompt="lorem ipsum export limit", **same)) <= 10_000
