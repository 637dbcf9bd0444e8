"""Migration finds the instruction files that a project has, however each is laid out."""

import json

import pytest

from gitstore.importers import sections
from gitstore.importers.migration.plan import parse
from tests.importers.samples import write_all
from tests.importers.test_migration import apply, filled


def bodies(text):
    return [part.body for part in sections.split(text) if part.kind == "section"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\na\n### x\nx\n# B\nb", ["# A\na\n### x\nx", "# B\nb"]),
        ("# Title\nhello\n### A\na\n#### x\nx\n### B\nb", ["### A\na\n#### x\nx", "### B\nb"]),
        ("# A\na\n# B\n## C\nc", ["# A\na", "## C\nc"]),
        ("# Title\n### A\na\n## B\nb\n### x\nx", ["### A\na", "## B\nb\n### x\nx"]),
        ("A\n===\na\n\nB\n===\nb", ["A\n===\na", "B\n===\nb"]),
        ("---\nx: y\n---\n# Title\n\n- a\n", ["# Title\n\n- a"]),
        ("- a\n- b\n<!-- x:begin -->\n## X\n<!-- x:end -->\n", ["- a\n- b"]),
        ("# Title\n\n<!-- a note -->\n", []),
    ],
)
def test_a_file_is_split_at_the_level_that_it_uses(text, expected):
    assert bodies(text) == expected
    assert bodies(text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("<gadget-rules>", "</gadget-rules>"),
        ('<Gadget version="2">', "</gadget>"),
        ("<!-- gadget-notes-v3 -->\n<!-- gadget: do not edit -->", "<!-- end-gadget-notes -->"),
        ("<!-- gadget v2 -->", "<!-- /gadget -->"),
        ("<!-- gadget -->", "<!-- gadget -->"),
        ("<!-- GADGET_START -->\n<!-- gadget-v:1 -->", "<!-- GADGET_END -->"),
        ("# BEGIN gadget", "# END gadget"),
        ("# >>> gadget >>>", "# <<< gadget <<<"),
        ("[//]: # (begin gadget)", "[//]: # (end gadget)"),
    ],
)
def test_another_tools_block_stays_whole_whatever_marks_it(begin, end):
    block = f"{begin}\n# Theirs\n\n## More\n\ntext\n{end}\n"
    text = f"## Ours\n\nours\n\n{block}## Also\n\nours\n"
    assert bodies(text) == ["## Ours\n\nours", "## Also\n\nours"]
    assert sections.without(text, bodies(text)) == (block, 2)


def test_the_authors_own_tags_stay_in_their_section():
    one = "## A\n<details>\n## x\n</details>\n" + "<code-sample>\nx\n</code-sample>\n" * 2 + "end"
    others = ["## Start the server\na", "## End the day\nb"]
    assert bodies("\n".join([one, *others])) == [one, *others]


def test_nested_files_apply_to_their_folders(project):
    shared = "## Money\n\nCents."
    files = {
        "CLAUDE.md": "# Shop\n\nHello.\n\n## Tests\n\nroot\n",
        ".github/copilot-instructions.md": "Be brief.\n",
        "api/AGENTS.md": f"## Tests\n\napi\n\n{shared}\n",
        "web/.claude/CLAUDE.md": f"## Tests\n\nweb\n\n{shared}\n",
        "docs/gemini.md": "## A page\n\nof the manual\n",
        "vendor/x/AGENTS.md": "## Not\n\nours\n",
        "build/AGENTS.md": "## Ignored\n\nby git\n",
        ".gitignore": "build\n",
    }
    write_all(project, ".", files)
    plan = filled(project)
    skipped = project.ws.memory.migration.plan().skipped
    assert [left.source for left in skipped[:2]] == ["docs/gemini.md", "vendor/x/AGENTS.md"]

    apply(project, parse(json.dumps(plan.as_json()), "plan.json"))

    assert {r["key"]: r.get("applies") for r in project.ws.memory.export()} == {
        "tests": None,
        "copilot-instructions-md": None,
        "api-tests": ["api/**"],
        "api-money": ["api/**", "web/**"],
        "web-tests": ["web/**"],
    }
    assert (project / "api/AGENTS.md").read_text() == ""
    assert project.ws.memory.migration.status().sections == 0  # "Hello." is not offered now.


def test_what_removal_means_is_said_while_the_file_is_still_whole(project):
    path, said = project.write("CLAUDE.md", "Use uv.\n"), []

    def announce(text):
        said.append((text, path.read_text()))

    apply(project, filled(project), keep_sources=True, announce=announce)
    assert said == []
    apply(project, filled(project), again=True, announce=announce)
    ((text, then),) = said
    assert (then, path.read_text()) == ("Use uv.\n", "")
    for words in ("no longer be loaded in full", "nxs init --review"):
        assert words in text
