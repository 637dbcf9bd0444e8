"""A plan adds guards, takes none away, and revives none."""

import json
import sys

import pytest

from gitstore import NxsError
from gitstore.importers.migration.plan import Plan, parse
from tests.importers.samples import TOKEN

GUARDS = {
    "forbid_command": ["npm"],
    "forbid_edit": ["*.lock"],
    "forbid_text": ["print("],
    "strict": True,
    "on_error": ["EADDRINUSE"],
}
SECTION = "## Packages\n\nUse pnpm.\n"


def filled(clone, **fields):
    entries = clone.ws.memory.migration.plan().entries
    return Plan([e._replace(category="rules", introduction="line", **fields) for e in entries])


def judge(clone, **fields):
    """The command line of one that gives this answer for the first entry."""
    answer = json.dumps([{"id": 1, "category": "rules", "introduction": "line", **fields}])
    script = clone.write("../judge.py", f"print({answer!r})")
    return f"'{sys.executable}' '{script}'"


def test_a_judges_guards_arrive(project):
    project.write("CLAUDE.md", SECTION)
    plan = project.json("nxm", "migrate", "plan", "--with-judge", judge(project, **GUARDS))
    project.run("nxm", "migrate", "apply", "--plan", "-", stdin=json.dumps(plan))
    assert project.ws.memory.guards("packages") == GUARDS


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"forbid_edit": ["**"]}, "would stop every edit"),
        ({"forbid_command": 7}, "not in a list"),
        ({"forbid_text": [["a"]]}, "forbidden text"),
        ({"strict": "yes"}, "strict is 'yes'"),
    ],
)
def test_an_unsound_guard_is_refused_from_a_judge_and_from_a_file(project, fields, cause):
    project.write("CLAUDE.md", SECTION)
    with pytest.raises(NxsError, match=f"entry 1 .*{cause}"):
        project.ws.memory.migration.plan(judge=judge(project, **fields))
    plan = filled(project).as_json()
    plan["entries"][0] |= fields
    with pytest.raises(NxsError, match=f"entry 1: .*{cause}"):
        parse(json.dumps(plan), "the plan")


def test_a_guard_is_screened_for_secrets(project):
    project.write("CLAUDE.md", SECTION)
    with pytest.raises(NxsError, match="entry 1 seems to hold"):
        project.ws.memory.migration.apply(filled(project, forbid_text=[TOKEN]))


@pytest.mark.parametrize("key", ["old", "new"], ids=["refiled", "renamed"])
@pytest.mark.parametrize("added", [[], ["yarn"]])
def test_a_memory_keeps_its_guards_beside_the_plans(project, key, added):
    project.remember("old", **GUARDS)
    project.ws.memory.migration.apply(filled(project, key=key, forbid_command=added))
    assert [*project.bodies()] == [key]
    assert project.ws.memory.guards(key) == GUARDS | {"forbid_command": ["npm", *added]}


@pytest.mark.parametrize("source", ["section", "memory"])
def test_a_forgotten_memorys_guards_do_not_come_back(project, source):
    project.remember("gone", **GUARDS)
    project.ws.memory.forget("gone")
    if source == "section":
        project.write("CLAUDE.md", SECTION)
    else:
        project.remember("old")
    project.ws.memory.migration.apply(filled(project, key="gone", forbid_text=["TODO"]))
    assert project.ws.memory.guards("gone") == {"forbid_text": ["TODO"]}


def test_identical_sections_give_their_memory_the_guards_of_each(project):
    project.write("CLAUDE.md", SECTION)
    project.write("AGENTS.md", SECTION)
    first, second = filled(project).entries
    entries = [first._replace(forbid_command=["npm"]), second._replace(forbid_command=["yarn"])]
    project.ws.memory.migration.apply(Plan(entries))
    assert project.ws.memory.guards("packages") == {"forbid_command": ["npm", "yarn"]}


def test_the_readable_plan_shows_what_is_kept_and_what_is_added(project):
    project.remember("old", on_error=["EADDRINUSE"])
    judging = judge(project, key="new", forbid_command=["npm"], strict=True)
    printed = project.run("nxm", "migrate", "plan", "--with-judge", judging).stdout
    assert printed.splitlines()[:3] == [
        "1  memory  new  [rules]  line",
        "   arrives with the error: EADDRINUSE (kept)",
        "   stops the command: npm (strict)",
    ]
