import json
import os
import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitstore import NxsError
from gitstore.base.jsonfiles import uncommented
from gitstore.hosts.setup import api as setup
from gitstore.hosts.setup import jsontext
from gitstore.hosts.setup.catalog import HOSTS, INSTRUCTIONS
from tests.importers.samples import SPELLINGS, soup

THEIR_HOOK = '{"matcher": "startup", "hooks": [{"type": "command", "command": "echo é"}]}'
USERS_FILES = {
    "AGENTS.md": "# Shop\n\nOur own words.\n",
    ".claude/settings.json": '{\n\t"n": 1.50,\n\t"hooks": '
    f'{{\n\t\t"SessionStart": [{THEIR_HOOK}]\n\t}}\n}}\n',
    ".mcp.json": '{"mcpServers": {}}\n',
    ".codex/hooks.json": "{}\n",
    ".codex/config.toml": '# ours\nmodel = "x"\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".cursor/hooks.json": '{"version":1,"hooks":{"stop":[{"command":"x"}]}}\n',
    ".cursor/mcp.json": '{\n    "mcpServers": {\n        "db": {"url": "http://x/*y"}\n    }\n}\n',
    ".gemini/settings.json": '{\n  /* why */\n  "ui": {"theme": "a//b"} // dark\n}\n',
}

pytestmark = pytest.mark.usefixtures("assistants")


def files(clone):
    paths = (path for path in clone.path.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize("spelling", [None, *SPELLINGS])
def test_set_up_twice_and_removal_leave_every_byte_as_it_was(project, spelling):
    for name, text in USERS_FILES.items() if spelling else ():
        project.write(name, SPELLINGS[spelling](text))
    before, repo = files(project), project.ws.log.repo

    for host in HOSTS:
        assert not setup.check(repo, host).ok
        assert setup.install(repo, host, mcp=True).changed
        once = files(project)
        assert not setup.install(repo, host, mcp=True).changed
        assert files(project) == once
        assert {step.status for step in setup.check(repo, host, mcp=True).steps} == {"present"}
    for host in HOSTS:
        assert setup.check(repo, host, mcp=True).ok  # The block stays while any host needs it.
        setup.remove(repo, host)

    assert files(project) == before


def test_the_server_is_registered_only_on_request_and_beside_the_users_own(project):
    for name, text in USERS_FILES.items():
        project.write(name, text)
    setup.install(project.ws.log.repo, "claude")
    assert (project / ".mcp.json").read_text() == USERS_FILES[".mcp.json"]
    for host in HOSTS:
        setup.install(project.ws.log.repo, host, mcp=True)

    found = [tomllib.loads((project / ".codex/config.toml").read_text())["mcp_servers"]]
    for name in (".cursor/mcp.json", ".mcp.json", ".gemini/settings.json"):
        found.append(json.loads(uncommented((project / name).read_text()))["mcpServers"])
    assert [[*servers] for servers in found] == [["db", "nxs"], ["db", "nxs"], ["nxs"], ["nxs"]]
    assert all(servers["nxs"]["args"][-2:] == ["mcp", "serve"] for servers in found)
    assert not (project / "CLAUDE.md").exists()


def test_what_the_user_adds_after_set_up_survives_removal(project):
    repo = project.ws.log.repo
    setup.install(repo, "claude")
    setup.install(repo, "codex", mcp=True)
    settings = json.loads((project / ".claude/settings.json").read_text())
    settings["hooks"]["SessionStart"].append(json.loads(THEIR_HOOK))
    project.write(".claude/settings.json", json.dumps(settings, indent=4))
    for name, more in (("AGENTS.md", "## Later\n"), (".codex/config.toml", "[later]\na = 1\n")):
        project.write(name, (project / name).read_text() + more)

    setup.remove(repo, "claude")
    setup.remove(repo, "codex")

    left = json.loads((project / ".claude/settings.json").read_text())
    assert left == {"hooks": {"SessionStart": [json.loads(THEIR_HOOK)]}}
    assert (project / "AGENTS.md").read_text() == "## Later\n"
    assert (project / ".codex/config.toml").read_text() == "[later]\na = 1\n"


def test_the_users_own_hook_and_server_are_neither_doubled_nor_removed(project):
    project.write(".mcp.json", '{"mcpServers": {"nxs": {"command": "uvx"}}}')
    hook = THEIR_HOOK.replace("echo é", "nxs prime --budget 900")
    project.write(".claude/settings.json", f'{{"hooks": {{"SessionStart": [{hook}]}}}}')
    before = files(project)

    steps = setup.install(project.ws.log.repo, "claude", mcp=True).steps
    setup.remove(project.ws.log.repo, "claude")

    custom = [step.what for step in steps if step.status == "custom"]
    assert custom == ["session-start hook", "MCP server"]
    assert files(project) == before


@pytest.mark.parametrize("host", HOSTS)
def test_a_hook_with_another_fallback_is_ours_to_replace_and_remove(project, host):
    repo, bare = project.ws.log.repo, files(project)
    setup.install(repo, host, pull=True)
    current, path = files(project), project / HOSTS[host].start.file
    earlier = re.sub(r"sh .nxs/hook.sh [\w -]+\|\| ", "", path.read_text())
    earlier = earlier.replace(" ; exit 0", "").replace(
        '"Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"',
        '"Read|Edit|MultiEdit|Write|NotebookEdit|Bash"',
    )

    path.write_text(earlier)
    assert not setup.check(repo, host).ok
    setup.install(repo, host, pull=True)
    assert json.loads(path.read_text()) == json.loads(current[path])

    path.write_text(earlier)
    setup.remove(repo, host)
    assert files(project) == bare


@pytest.mark.parametrize(
    ("old", "new"),
    [('"timeout": 10', '"timeout": 30'), ("nxs-hook", "uv run nxs-hook"), ("true", "true; date")],
)
def test_an_edited_hook_stays_as_it_is(project, old, new):
    setup.install(project.ws.log.repo, "claude")
    path = project / ".claude/settings.json"
    path.write_text(path.read_text().replace(old, new))
    assert not setup.install(project.ws.log.repo, "claude").changed


def test_a_script_is_replaced_by_its_first_line_but_a_narrowed_rule_is_not(project):
    setup.install(project.ws.log.repo, "codex")
    script, rule = project / ".nxs/index.sh", project / ".codex/rules/nxs.rules"
    written = script.read_text()
    script.write_text(written + "echo more\n")
    rule.write_text(rule.read_text().replace('"forget", ', ""))
    setup.install(project.ws.log.repo, "codex")
    assert (script.read_text(), "forget" in rule.read_text()) == (written, False)
    script.write_text("echo mine\n")
    assert not setup.install(project.ws.log.repo, "codex").changed


def test_files_that_were_empty_are_empty_again_after_removal(project):
    for name in USERS_FILES:
        project.write(name, "")
    before = files(project)
    for host in HOSTS:
        setup.install(project.ws.log.repo, host, mcp=True)
        setup.remove(project.ws.log.repo, host)
    assert files(project) == before


def test_an_outdated_block_is_replaced_where_it_stands(project):
    project.write("AGENTS.md", "a\n<!-- nxs:begin -->\nold\n<!-- nxs:end -->\nb\n")
    assert setup.check(project.ws.log.repo, "codex").steps[0].status == "outdated"
    setup.install(project.ws.log.repo, "codex")
    assert (project / "AGENTS.md").read_text() == f"a\n{INSTRUCTIONS.content}\nb\n"


def test_a_file_that_cannot_be_parsed_stops_set_up_before_any_write(project):
    for host, name, text in (
        ("claude", ".claude/settings.json", '{"hooks": {},}'),
        ("claude", ".claude/settings.json", '{"hooks": {"SessionStart": {}}}'),
        ("claude", ".mcp.json", "[]"),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = { db = { command = 'db' } }"),
        ("cursor", ".cursor/hooks.json", b"\xff{}"),
        ("gemini", "AGENTS.md", "<!-- nxs:begin -->\nmy words, and no end mark\n"),
    ):
        path = project.write(name, text)
        before = files(project)
        with pytest.raises(NxsError, match=name):
            setup.install(project.ws.log.repo, host, mcp=True)
        assert files(project) == before
        path.unlink()


def test_a_symlink_is_written_through_only_inside_the_project(project, assistants):
    project.write("CLAUDE.md", "ours\n")
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    (project / ".claude").symlink_to(assistants)

    with pytest.raises(NxsError, match="out of the project"):
        setup.install(project.ws.log.repo, "claude")
    setup.install(project.ws.log.repo, "codex")

    assert "settings.json" not in os.listdir(assistants)
    assert (project / "AGENTS.md").is_symlink()
    assert "nxs:begin" in (project / "CLAUDE.md").read_text()


def test_the_command_checks_sets_up_and_removes_in_the_project_alone(project, home):
    at_home = sorted(home.rglob("*"))
    assert (
        "run `nxs setup cursor`" in project.run("nxs", "setup", "cursor", "--check", code=1).stdout
    )
    assert project.json("nxs", "setup", "cursor")["changed"]
    assert project.json("nxs", "setup", "cursor", "--check")["ok"]
    assert "hook removed" in project.run("nxs", "setup", "cursor", "--remove").stdout
    assert sorted(home.rglob("*")) == at_home


def test_start_only_and_pull_hold_as_they_were_given_last(project):
    def hooks():
        return json.loads((project / ".claude/settings.json").read_text())["hooks"]

    project.run("nxs", "setup", "claude")
    assert len(hooks()) == 6
    assert "--pull" in json.dumps(hooks())
    project.run("nxs", "setup", "claude", "--check")
    project.run("nxs", "setup", "claude", "--start-only", "--no-pull")
    assert [len(entries) for entries in hooks().values()] == [1]
    assert "--pull" not in json.dumps(hooks())
    project.run("nxs", "setup", "claude", "--check")
    project.run("nxs", "setup", "claude", "--check", "--pull", code=1)


def test_a_check_notices_one_missing_hook(project):
    setup.install(project.ws.log.repo, "claude")
    settings = json.loads((project / ".claude/settings.json").read_text())
    del settings["hooks"]["PostToolUse"]
    project.write(".claude/settings.json", json.dumps(settings))
    assert "file hook missing" in project.run("nxs", "setup", "claude", "--check", code=1).stdout


@pytest.mark.parametrize(
    ("host", "name", "text", "gets_block"),
    [
        ("claude", "CLAUDE.md", "# Ours\n", True),
        ("claude", ".claude/CLAUDE.md", "# Ours\n", True),
        ("claude", "CLAUDE.md", "# Ours\r\n@AGENTS.md\r\n", False),
        ("gemini", "GEMINI.md", None, True),
    ],
)
def test_the_instructions_go_where_the_host_reads_them(project, host, name, text, gets_block):
    if text:
        project.write(name, text)
    before = files(project)
    setup.install(project.ws.log.repo, host)
    assert (INSTRUCTIONS.content in (project / name).read_text()) == gets_block
    setup.remove(project.ws.log.repo, host)
    assert files(project) == before


VALUES = st.recursive(
    st.none() | st.integers() | soup("//", "/*", '"', "\\", ",", "}", max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text("ab"), VALUES), st.sampled_from([None, 0, 2, "\t"]))
def test_a_json_edit_changes_one_value_and_is_undone_exactly(data, indent):
    text = json.dumps(data, indent=indent)
    added = jsontext.insert(text, (), "new", {"x": [1]})
    assert json.loads(added) == data | {"new": {"x": [1]}}
    assert jsontext.delete(added, ["new"]) == text
    for name in data:
        assert json.loads(jsontext.delete(text, [name])) == {n: data[n] for n in data if n != name}


def test_a_project_from_nexus_flow_gets_each_part_once_and_no_hook_fails(project):
    lines = ["nxf prime", "nxc prime", "nxm prime || cat NEXUS_MEMORY.md"]
    theirs = {"matcher": "", "hooks": [{"type": "command", "command": line} for line in lines]}
    repo, name = project.ws.log.repo, ".claude/settings.json"
    project.remember("fact")
    project.ws.board.create("some work")
    project.ws.chat.send("a word", to="alice")
    for ours in ([], [HOSTS["claude"].pulling_start.value], [HOSTS["claude"].start.value]):
        project.write(name, json.dumps({"hooks": {"SessionStart": [theirs, *ours]}}))
        assert not ours or not setup.check(repo, "claude").ok
        setup.install(repo, "claude")
        assert json.loads((project / name).read_text())["hooks"]["SessionStart"] == [theirs]
        assert setup.check(repo, "claude").ok
    said = "".join(project.run("sh", "-c", line).stdout for line in lines)
    assert [said.count(text) for text in ("**fact**", "some work", "a word")] == [1, 1, 1]


def test_the_hooks_for_board_and_chat_say_nothing_in_a_clone_without_a_store(team):
    done = team.clone("bob").run("sh", "-c", "nxf prime && nxc prime")
    assert done.stdout + done.stderr == ""


def test_the_grant_goes_beside_the_users_own_rules_and_is_named(project):
    own = {"permissions": {"allow": ["Bash(make *)"], "deny": ["Read(.env)"]}}
    path = project.write(".claude/settings.json", json.dumps(own))
    assert "may now run `nxm remember`" in project.run("nxs", "setup", "claude").stdout
    rules = json.loads(path.read_text())["permissions"]
    assert (rules["allow"][0], "Bash(nxm remember *)" in rules["allow"]) == ("Bash(make *)", True)
    assert "Bash(nxm remember *--allow-secret*)" in rules["ask"]
    assert "may now" not in project.run("nxs", "setup", "claude").stdout
    project.run("nxs", "setup", "claude", "--start-only")
    assert json.loads(path.read_text())["permissions"] == own["permissions"]
