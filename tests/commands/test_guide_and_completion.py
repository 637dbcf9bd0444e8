import re
import shutil
from pathlib import Path

import pytest

from tests.repos import Clone

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def nowhere(home):
    return Clone(home)


def test_the_guide_lists_and_prints_the_manual_without_a_repository(nowhere):
    topics = [page["topic"] for page in nowhere.json("nxf", "guide")]
    assert sorted(topics) == sorted(page.stem for page in DOCS.glob("*.md"))
    assert topics == re.findall(
        r"(?m)^\| \[(.*?)\]", (DOCS.parent / "README.md").read_text("utf-8")
    )
    assert nowhere.run("nxm", "guide", "import").stdout == (DOCS / "import.md").read_text("utf-8")
    assert nowhere.json("nxs", "guide", "MCP")["topic"] == "agents"
    refusal = nowhere.refusal("nxc", "guide", "../README")
    assert refusal["kind"] == "not_found"
    assert "agents" in refusal["msg"]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("line", "offered"),
    [("nxm migrate ap", "apply"), ("nxs setup cu", "cursor"), ("nxf guide ag", "agents")],
)
def test_bash_completes_with_the_printed_script(nowhere, line, offered):
    program = line.split()[0]
    script = (
        f'eval "$({program} completion bash)"; COMP_WORDS=({line}); COMP_CWORD=2; '
        f'_{program}_completion {program}; echo "${{COMPREPLY[@]}}"'
    )
    assert nowhere.run("bash", "-c", script).stdout == f"{offered}\n"


def test_the_shell_is_taken_from_the_environment(nowhere):
    assert "#compdef nxc" in nowhere.run("nxc", "completion", env={"SHELL": "/bin/zsh"}).stdout
    assert "bash, zsh, fish" in nowhere.refusal("nxc", "completion", env={"SHELL": "tcsh"})["msg"]
