"""Each tool's rules keep the files that they hold for, and the keys that they got."""

import json

import pytest

from gitstore.hosts.setup import api as setup
from gitstore.importers import frontmatter, tools
from gitstore.importers.keys import slug
from tests.hosts.hooks import Agent
from tests.importers.samples import SPELLINGS, write_all

TOOLS = {tool.kind: tool for tool in tools.TOOLS}
SCOPED = {
    "claude-rules": (".claude/rules/clock.md", "paths:\n  - tests/**"),
    "cursor": (".cursor/rules/clock.mdc", "globs: tests/**\nalwaysApply: false"),
    "copilot": (".github/instructions/clock.instructions.md", "applyTo: 'tests/**'"),
    "windsurf": (".windsurf/rules/clock.md", "trigger: glob\nglobs: tests/**"),
    "kiro": (".kiro/steering/clock.md", 'inclusion: fileMatch\nfileMatchPattern: ["tests/**"]'),
    "cline": (".clinerules/clock.txt", 'paths: ["tests/**"]'),
}


def rule(fields, body="Never sleep."):
    return f"---\n{fields}\n---\n{body}\n"


def filed(kind, fields, folder=""):
    filing, notes = tools.filed(TOOLS[kind], frontmatter.parse(rule(fields)), folder)
    return filing["category"], filing["applies"], notes


def filings(clone):
    return {r["key"]: (r["category"], r.get("applies", [])) for r in clone.ws.memory.export()}


def test_each_tools_rule_keeps_its_pattern_and_none_replaces_anothers(project):
    for (kind, (name, fields)), spell in zip(SCOPED.items(), SPELLINGS.values(), strict=False):
        project.write(name, spell(rule(fields, f"As {kind} has it.")))
    commands = [lead.command for lead in project.ws.init().found]
    sources = [command.removeprefix("nxm import --from ") for command in commands]

    assert [project.ws.memory.import_from(source).kind for source in sources] == [*SCOPED]

    keys = ["clock", *(f"{kind}-clock" for kind in [*SCOPED][1:])]
    assert filings(project) == {key: ("rules", ["tests/**"]) for key in keys}
    assert not any(project.ws.memory.import_from(source).keys for source in sources)
    project.write(SCOPED["kiro"][0], rule("inclusion: manual", "Reworded."))
    assert project.ws.memory.import_from(".kiro").keys == ["kiro-clock"]
    assert filings(project)["kiro-clock"] == ("on-request", [])


def test_a_rule_for_tests_arrives_with_a_test_and_with_no_other_file(repo):
    name, fields = SCOPED["claude-rules"]
    repo.commit(**{"tests/test_pay.py": "1\n", "src/pay.py": "1\n", name: rule(fields)})
    repo.ws.memory.import_from(name)
    setup.install(repo.ws.log.repo, "claude")
    agent = Agent(repo, "claude")
    assert agent("read", path="src/pay.py") == ""
    assert "Never sleep." in agent("read", path="tests/test_pay.py")


@pytest.mark.parametrize(
    "fields",
    [
        "paths: a/*.{b,c}, d/**",
        'Paths: "a/*.{b,c},d/**" # why',
        "applyTo: ['a/*.{b,c}', \"d/**\"]  # why",
        "globs: [\n  'a/*.{b,c}',\n  'd/**',\n]",
        'paths:\n- "a/*.{b,c}"  # why\n  # a comment\n-   d/** # why',
        "globs: >-\n  a/*.{b,c},\n  d/**",
        "globs: \"['a/*.{b,c}', 'd/**']\"",
        "inclusion: 'FileMatch'\nfileMatchPattern: 'a/*.@(b|c)|d/**'",
        "globs: “a/*.{b,c}”, “d/**”",
        "globs: “a/*.{b,c}, d/**”",
        "paths: [\u2018a/*.{b,c}\u2019, „d/**“]",
        'paths:\n- "a/*.{b,c}”\n- « d/** »',
        "globs: `a/*.{b,c}`, `d/**`",
    ],
)
def test_patterns_read_the_same_however_they_are_spelled(fields):
    assert filed("kiro", fields) == ("rules", ["a/*.{b,c}", "d/**"], ())


@pytest.mark.parametrize(
    ("kind", "fields", "category", "applies", "note"),
    [
        ("claude-rules", "paths:", "rules", [], ""),
        ("cursor", "alwaysApply: True\nglobs: *.py", "rules", [], "loads it always"),
        ("cursor", "description: x\nalwaysApply: false", "on-request", [], ""),
        ("copilot", "description: x", "on-request", [], ""),
        ("windsurf", "trigger: always_on", "rules", [], ""),
        ("windsurf", "trigger: manual\nglobs: *.py", "on-request", [], "only on request"),
        ("windsurf", "trigger: model_decision", "on-request", [], ""),
        ("kiro", "inclusion: auto\ntrigger: always_on", "on-request", [], ""),
        ("kiro", "inclusion: fileMatch", "on-request", [], "names no files"),
        ("kiro", "inclusion: maybe\nfileMatchPattern: a/*", "rules", ["a/*"], "'maybe' is unknown"),
        ("kiro", "fileMatchPattern: '.*\\.py$'", "on-request", [], "no plain path pattern"),
        ("cline", "paths: [“*.md”, “!a.md”]", "rules", ["/*.md"], "'!a.md' left out"),
        ("cline", "paths: []", "on-request", [], ""),
        ("cline", "paths: ['*.md']", "rules", ["/*.md"], ""),
        ("claude-rules", "paths: [a/**, '!a/b/**']", "rules", ["a/**"], "'!a/b/**' left out"),
        ("claude-rules", "paths: [../up, 'app/(x)/[id]/*']", "rules", ["app/(x)/[id]/*"], "../up"),
    ],
)
def test_a_rule_is_filed_by_when_its_tool_loads_it(kind, fields, category, applies, note):
    *filing, notes = filed(kind, fields)
    assert filing == [category, applies]
    assert note in notes[0] if note else not notes


@pytest.mark.parametrize(
    "paths", [r"app/\[id\]/**", r"'app/\[id\]/**'", r'"app/\[id\]/**"', r'["app/\\[id\\]/**"]']
)
def test_a_rule_with_escaped_brackets_holds_for_that_folder_alone(repo, paths):
    repo.write(".claude/rules/ids.md", rule(f"paths: {paths}"))
    assert repo.ws.memory.import_from(".claude/rules").notes == []
    assert "ids" in repo.run("nxm", "context", "--path", "app/[id]/page.tsx").stdout
    assert "ids" not in repo.run("nxm", "context", "--path", "app/i/page.tsx").stdout


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (".roo/rules/deep/tests.txt", "roo"),
        (".roorules", "roo"),
        (".kilocode/rules/tests.md", "kilo"),
        (".amazonq/rules/tests.md", "amazon-q"),
        (".continue/rules/tests.md", "continue"),
        (".trae/rules/tests.md", "trae"),
    ],
)
def test_a_rule_without_front_matter_is_found_and_known_by_its_place(project, name, kind):
    project.write(name, "Test each change.\n")
    [lead] = project.ws.init().found
    assert project.json(*lead.command.split())["kind"] == kind
    assert [*filings(project).values()] == [("rules", [])]
    assert project.ws.memory.import_from(name).unchanged == 1


def test_the_rules_of_one_mode_are_on_request_and_replace_no_others(project):
    texts = {"rules/style.md": "a", "rules-code/style.md": "b", "rules-ask/style.md": "c"}
    write_all(project, ".roo", texts)
    receipts = [project.json(*lead.command.split()) for lead in project.ws.init().found]
    assert "only in the mode 'code'" in receipts[-1]["notes"][0]["reason"]
    assert project.bodies() == {"style": "a", "ask-style": "c", "code-style": "b"}
    assert filings(project)["code-style"] == ("on-request", [])


def test_nested_rules_hold_for_their_folder_and_equal_stems_get_different_keys(project):
    write_all(project, ".cursor/rules", {"web/style.mdc": "a", "api/style.mdc": "b"})
    nested = {"style.mdc": rule("globs: *.ts, src/**"), "all/RULE.md": "c"}
    write_all(project, "my app/.cursor/rules", nested)
    found = [lead.command for lead in project.ws.init().found]
    assert found[1] == "nxm import --from 'my app/.cursor/rules'"
    for source in (".cursor/rules/web/style.mdc", ".cursor/rules", "my app/.cursor/rules"):
        assert not project.ws.memory.import_from(source).skipped
    assert filings(project) == {
        "web-style": ("rules", []),
        "api-style": ("rules", []),
        "my-app-all": ("rules", ["my app/**"]),
        "my-app-style": ("rules", ["my app/**/*.ts", "my app/src/**"]),
    }


def test_a_rule_keeps_its_key_when_a_twin_comes_and_a_filing_made_here_stays(project):
    memory = project.ws.memory
    write_all(project, ".claude/rules", {"web/style.md": rule("paths: web/**", "one")})
    memory.import_from(".claude/rules")
    memory.classify("style", category="taste")
    write_all(project, ".claude/rules", {"api/style.md": "other"})
    memory.import_from(".claude/rules")
    write_all(project, ".claude/rules", {"web/style.md": rule("paths: ui/**", "two")})
    memory.import_from(".claude/rules")
    assert project.bodies() == {"style": "two", "api-style": "other"}
    assert filings(project)["style"] == ("taste", ["ui/**"])


def test_a_rule_that_two_tools_have_is_stored_once_and_is_known_outside_their_folders(project):
    for kind in ("claude-rules", "cursor"):
        name, fields = SCOPED[kind]
        project.ws.memory.import_from(project.write(name, rule(fields)))
    write_all(project, "copied", {"b.md": rule(SCOPED["kiro"][1], "b")})
    assert project.ws.memory.import_from("copied").kind == "kiro"
    assert project.bodies() == {"clock": "Never sleep.", "b": "b"}


def test_init_names_folders_of_notes_and_only_ones_own_settings_move_the_default(project, home):
    for folder, settings in (("mine", "settings.local.json"), ("theirs", "settings.json")):
        (home / folder).mkdir()
        (home / folder / f"{folder}.md").write_text(folder)
        project.write(f".claude/{settings}", json.dumps({"autoMemoryDirectory": f"~/{folder}"}))
    for name in (".serena/memories/a.md", "memory-bank/b.md", ".mulch/expertise/c.jsonl"):
        project.write(name, "text")
    project.write(".mcp.json", '{"env": {"MEMORY_FILE_PATH": "${workspaceFolder}/kb/graph.json"}}')
    project.write("kb/graph.json", '{"type":"entity","name":"a","entityType":"b"}')

    sources = [lead.command.removeprefix("nxm import") for lead in project.ws.init().found]

    places = (home / "theirs", ".serena/memories", "memory-bank", ".mulch/expertise")
    assert sources == ["", *(f" --from {place}" for place in (*places, "kb/graph.json"))]
    assert project.ws.memory.import_from().keys == ["mine"]
    assert project.ws.memory.import_from(".serena").kind == "serena"
    (project / ".claude/settings.local.json").write_text("{")
    assert project.ws.init().found[0].command.endswith("theirs")


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("\u26a0\ufe0f Never force-push", "never-force-push"),
        ("1\ufe0f\u20e3 First \u2139\ufe0f", "1-first"),
        ("See [the guide](https://example.com/x) & `more`", "see-the-guide-more"),
        ("\U0001d5d5old\u200b Gro\u0308ße", "bold-größe"),
        ("हिन्दी 単位", "हिन्दी-単位"),
    ],
)
def test_a_key_can_be_typed(heading, key):
    assert slug(heading) == key


def test_a_stored_rule_with_its_patterns_on_a_last_line_is_not_doubled(project):
    text = "Freeze the clock.\n\nApplies to: tests/**"
    rule = project.write(".cursor/rules/clock.mdc", f"---\nglobs: tests/**\n---\n{text}")
    project.ws.memory.import_from(".cursor/rules")
    rule.write_text("---\nglobs: tests/**\n---\nFreeze the clock.")
    project.write(".claude/rules/clock.md", "---\npaths: tests/**\n---\nFreeze the clock.")

    for folder in (".cursor/rules", ".claude/rules"):
        report = project.ws.memory.import_from(folder)
        assert (report.keys, report.skipped, project.bodies()) == ([], [], {"clock": text})

    rule.write_text("---\nglobs: src/**\n---\nFreeze the clock.")
    project.ws.memory.import_from(".cursor/rules")
    assert project.bodies() == {"clock": "Freeze the clock."}
