"""A memory that is tied to a file arrives in full, however the agent comes to the file."""

import unicodedata

import pytest

from tests.hosts.hooks import Agent
from tests.repos import at_once

RULE = "Name every export."


@pytest.fixture
def agent(repo):
    files = ("web/src/a.ts", "web/(shop)/[id]/page.tsx", "web/my notes.md", "other.txt")
    repo.commit(**dict.fromkeys(files, "x\n"))
    repo.remember("exports", RULE, category="rules", applies="web/**")
    repo.run("nxs", "setup", "claude")
    return Agent(repo, "claude")


def test_what_has_no_room_is_named_and_follows_and_what_never_has_names_its_command(repo, agent):
    texts = {key: f"{key} " * 1200 for key in ("one", "two", "six")}
    for key, text in {**texts, "huge": "x" * 11_000}.items():
        repo.remember(key, text.strip(), applies="*.txt")
    agent("start")
    told = [agent("read", "other.txt"), agent.shell("true"), agent("prompt", prompt="thanks")]
    assert all(len(each.encode()) <= 10_000 for each in told)
    assert all("".join(told).count(text.strip()) == 1 for text in texts.values())
    assert all(key in told[0] for key in texts)
    assert "`nxm recall huge`" in told[0]
    assert agent("read", "other.txt") == agent.shell("true") == ""
    repo.remember("one", "It has changed.")
    assert "It has changed." in agent("edit", "other.txt")


def test_a_memory_that_only_names_the_file_has_one_chance_for_its_line(repo, agent):
    for number in range(30):
        repo.remember(f"named{number}", "See other.txt.", introduction="a line " * 20)
    told = agent("read", "other.txt")
    assert (told.count("- **named") > 3, len(told) <= 2000) == (True, True)
    assert agent("edit", "other.txt") == ""


def test_a_prompt_brings_it_before_the_writing(agent, repo):
    repo.remember("folder", "Sorted by name.", about="web/src")
    prompts = ("create web/src/cart.ts", "explain @web/src/a.ts", "fix `web/(shop)/[id]/page.tsx`")
    for session, prompt in enumerate(prompts):
        told = agent("prompt", prompt=prompt, session_id=str(session))
        assert (RULE in told, "Sorted by name." in told) == (True, "src" in prompt), prompt
    assert RULE not in agent("prompt", prompt="update Node.js, see https://a.example/web/x.ts")
    repo.run("nxs", "setup", "cursor")
    cursor = Agent(repo, "cursor")
    cursor("start")
    attached = [{"type": "file", "file_path": "/project/web/my notes.md"}]
    assert RULE in cursor("prompt", prompt="fix this", attachments=attached)


def test_a_command_counts_for_the_files_that_it_really_names(agent):
    def brings(line, session, **fields):
        arguments = {"command": line, **fields.pop("arguments", {})}
        return RULE in agent("shell", tool_input=arguments, session_id=session, **fields)

    assert brings("cd web && cat src/a.ts", "1")
    assert brings("cd web && cat src/a.ts", "2", cwd="/project/web")
    assert brings("cat src/*.ts", "3", arguments={"dir_path": "web"})
    assert brings(r"Get-Content .\web\src\a.ts", "4", tool_name="PowerShell")
    assert not brings("git commit -m web/src/a.ts; echo web/src/a.ts", "5")


def test_a_worktree_a_new_name_and_another_spelling_of_the_root_count(agent, repo, tmp_path):
    repo.remember("list", "Keep it sorted.", about="other.txt")
    repo.commit()
    repo.git("worktree", "add", "-q", ".trees/one")
    assert RULE in agent("read", ".trees/one/web/src/a.ts")
    assert agent("read", "other.txt", session_id="0")
    repo.git("mv", "other.txt", "list.txt")
    assert "Keep it sorted." in agent("read", "list.txt", session_id="1")
    repo.git("commit", "-qm", "rename")
    assert "Keep it sorted." in agent("read", "list.txt", session_id="2")
    spelled = unicodedata.normalize("NFD", str(repo.path)).upper()
    assert RULE in agent(
        "read", tool_input={"file_path": f"{spelled}/web/src/a.ts"}, session_id="3"
    )


def test_parallel_hooks_all_answer(agent, repo):
    for number in range(20):
        repo.remember(f"k{number}", f"Trap {number}.", about=repo.write(f"f{number}.py", "x"))
    told = at_once([lambda n=n: agent("read", f"f{n}.py") for n in range(20)])
    assert all(f"Trap {number}." in text for number, text in enumerate(told))
