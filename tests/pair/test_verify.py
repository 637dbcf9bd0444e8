"""What a Verify section may hold. Bash itself says what a whole command is."""

import pytest

from gitstore.pair.record import checks
from tests.pair.desk import refused


def listed(desk, section, after="\n\n## Forbidden\n\nnone\n"):
    desk.store.write(
        "briefs/001-work.md", f"# Brief\n\nitem: none\n\n## Verify\n\n{section}{after}"
    )
    return [list(script) for script in checks.listed(desk.store, "001-work")]


def test_commands_are_read_as_people_type_them(bare_desk, project):
    project.write(".venv/bin/ruff", "")
    (project / ".venv/bin/ruff").chmod(0o755)
    for section, scripts in {
        "git status\r\n$ make lint \\\r\n  -j2": [["git status"], ["make lint -j2"]],
        "- `a`\n2. [ ] `$ b`.\n•\tc -q\n    CI=1 d": [["a"], ["b"], ["c -q"], ["CI=1 d"]],
        "- ``echo `date` ``\n- `Rscript a`": [["echo `date`"], ["Rscript a"]],
        "ruff check src\n# and then\n<!-- quick -->\nb": [["ruff check src"], ["b"]],
        "- none": [],
        "~~~ Bash\n# set up\ncd x\n\na &&\n  b\n~~~": [["cd x", "a &&\n  b"]],
        "  ```console\n  $ a \\ \n    -q\n  $ b\n  ```": [["a \\\n  -q", "b"]],
        "```\ncat <<'EOF'\n$ it's\nEOF\nb\n```": [["cat <<'EOF'\n$ it's\nEOF", "b"]],
    }.items():
        assert listed(bare_desk, section) == scripts


def test_what_cannot_be_run_whole_is_refused_with_its_line(bare_desk):
    for section, words in {
        "- `a` and `b`": "line 7, '- `a` and `b`', holds more than one command",
        "- `a` passes, and so does `b`": "text beside it",
        "Run `a`": "text beside it",
        "a\nOpen http://localhost:3000": "line 8.*no known program",
        "check that it returns 200": "no known program",
        "**Lint**": "no known program",
        "Run these:\n```sh\na\n```": "stands outside its code block",
        "```sh\na\n```\nb": "line 10.*stands outside",
        "```sh\na\n```\n```python\nassert False\n```": "a second code block",
        "```python\nassert False\n```": "not for a shell",
        "```sh\na": "never closed",
        "```\n$ a\n3 passed\n```": "line 9.*may be output",
        "```\n$ a \\\n> -q\n```": "a prompt or a redirection",
        "```\na\nif b\n```": "line 9.*not a whole command",
        "a -q 'b": "not a whole command",
        "a \\": "does not end",
        "cd web\nb": "no effect.*one shell code block",
        "a\n## Verification\nb": "a second one",
    }.items():
        with refused(1, words):
            listed(bare_desk, section, after="" if section.endswith("\\") else "\n\n## Forbidden\n")


def test_an_items_memories_below_it_are_not_part_of_it(bare_desk):
    block = "<!-- memories: written at each dispatch -->\n## Verify\nb\n<!-- end of memories -->"
    assert listed(bare_desk, "a", after=f"\n\n{block}\n") == [["a"]]


@pytest.mark.parametrize(
    ("section", "words"), [("pytest -q", "will not find pytest"), ("none", "will need --despite")]
)
def test_a_dispatch_warns_of_checks_that_cannot_pass(desk, section, words):
    desk.running(commit="yes", Verify=section)
    assert words in desk.warnings[-1]
