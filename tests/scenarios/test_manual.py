"""The manual is true: its transcripts run, its links lead somewhere, its reference is current."""

import inspect
import re
import runpy

import click
import pytest
from gitstore.commands.programs import program

import gitstore
from tests.hosts.hooks import Agent
from tests.repos import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
MARK = "-- next command --"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text())


def commands(command, words):
    yield words, command
    if isinstance(command, click.Group):
        ctx = click.Context(command)
        for name in command.list_commands(ctx):
            yield from commands(command.get_command(ctx, name), [*words, name])


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_the_transcripts_give_their_output(team, page, monkeypatch):
    """`...` stands for any text within a line, or for any lines where it stands alone."""
    steps = re.findall(
        r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console"))
    )
    script = "exec 2>&1\n" + "".join(f"{command}\necho '{MARK}'\n" for command, _ in steps)
    monkeypatch.setenv("NXS_NOW", "2026-06-20T10:00:00Z")
    alice = team.clone("alice") if page.stem == "first-day" else team.member("alice")
    printed = alice.run("bash", "-c", script).stdout
    for (command, expected), found in zip(steps, printed.split(f"{MARK}\n")[:-1], strict=True):
        pattern = "".join(
            r"(.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
            for line in expected.splitlines(keepends=True)
        )
        assert re.fullmatch(pattern, found), f"$ {command}\n{found}"


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(PROJECT / "docs/command_reference.py"))
    assert generator["PAGE"].read_text() == generator["text"](), "run `make docs`"


@pytest.mark.parametrize("name", ["nxs", "nxm", "nxf", "nxc"])
def test_every_command_has_an_example(name):
    assert [
        words for words, command in commands(program(name), [name]) if not command.examples
    ] == []


def test_the_readme_shows_what_a_stopped_agent_reads(repo):
    readme = PROJECT / "README.md"
    repo.run("bash", "-c", blocks(readme, "console")[0].removeprefix("$ ").rpartition("\nremem")[0])
    repo.run("nxs", "setup", "claude")
    reason = Agent(repo, "claude").stopped(command="cd api && git push origin main --force")
    assert reason == blocks(readme, "text")[0]


def test_the_table_of_command_patterns_is_true(repo):
    page = (PROJECT / "docs/guards.md").read_text()
    rows = re.search(r"(?s)\| Pattern \| Stops.*?\n\n", page)[0].strip().split("\n")[2:]
    for row in rows:
        (pattern,), stopped, passing = (re.findall("`(.*?)`", cell) for cell in row.split("|")[1:4])
        repo.remember("rule", forbid_command=pattern)
        found = [line for line in (*stopped, *passing) if repo.ws.memory.check(command=line)]
        assert found == stopped, pattern
    assert rows


def test_the_python_api_is_documented_and_its_example_runs(repo, monkeypatch):
    page = PROJECT / "docs/python.md"
    ws = repo.ws
    parts = (ws, ws.memory, ws.memory.migration, ws.board, ws.chat, ws.hooks)
    names = {n for part in parts for n, _ in inspect.getmembers(type(part)) if n[0] != "_"}
    assert [
        n for n in {*names, *gitstore.__all__} if not re.search(rf"`{n}\b", page.read_text())
    ] == []
    monkeypatch.chdir(repo.path)
    exec(blocks(page, "python")[0], {})
    assert set(repo.bodies()) == {"uploads"}


@pytest.mark.parametrize("part", ["Workspace", "memory", "board", "chat"])
def test_each_documented_method_exists_with_its_parameters(repo, part):
    owner = repo.ws if part == "Workspace" else getattr(repo.ws, part)
    table = re.search(
        rf"(?s)## `?{part}`?\n(.*?)(\n## |$)", (PROJECT / "docs/python.md").read_text()
    )
    calls = re.findall(r"`(\w+)\((.*?)\)`", " ".join(re.findall(r"(?m)^\| (.*?) \|", table[1])))
    for name, listed in calls:
        parameters = inspect.signature(getattr(owner, name)).parameters
        assert set(re.findall(r"(?:^|, )\*?(\w+)", listed)) <= parameters.keys(), name
    assert calls


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
