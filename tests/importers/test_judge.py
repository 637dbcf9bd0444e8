import json
import sys

import pytest

from gitstore import NxsError
from gitstore.base.locking import FileLock
from gitstore.importers.migration.plan import parse

WELL = """
import json, os, sys, time
plan = json.load(sys.stdin)
for entry in plan["entries"]:
    entry.update(category="rules", introduction="judged", key="k%d" % entry["id"], scope="global")
plan["entries"].reverse()
first = plan["entries"][0]
"""
ANSWER = "print(json.dumps(plan))"


@pytest.fixture
def judge(project, assistants):
    """Puts a program under the name `claude` that files the plan well, and then runs `code`."""
    project.write("CLAUDE.md", "## Build\n\n```sh\nmake\n```\n")
    project.remember("fact")
    project.remember("filed", category="rules")

    def install(code):
        (assistants / "claude").write_text(f"#!{sys.executable} -S\n{WELL}\n{code}\n")

    return install


@pytest.mark.parametrize(
    "code",
    [
        ANSWER,
        "print('Here [it] is:\\n```json\\n' + json.dumps(plan, indent=2) + '\\n```\\nDone.')",
        "print(json.dumps([{n: e[n] for n in e if n != 'body'} for e in plan['entries']]))",
    ],
    ids=["well", "in a code fence", "without bodies"],
)
def test_a_valid_answer_becomes_the_plan(project, judge, code):
    judge(f"assert sys.argv[1:] == ['-p'] and not os.listdir('.')\n{code}")
    tip = project.tip

    printed = project.run("nxm", "migrate", "plan", "--with-judge", "--json").stdout

    assert project.tip == tip
    project.ws.memory.migration.apply(parse(printed, "the plan"))
    assert [(m.key, m.body, m.introduction) for m in project.ws.memory.list(scope="global")] == [
        ("k1", "text of fact", "judged"),
        ("k2", "## Build\n\n```sh\nmake\n```", "judged"),
    ]
    assert [entry["key"] for entry in json.loads(printed)["entries"]] == ["k2", "k1"]


def test_every_other_answer_is_refused_whole(project, judge):
    tip = project.tip
    for code, cause in (
        ("print('I would rather not.')", "holds no plan"),
        ("print(json.dumps(plan)[:-20])", "holds no plan"),
        ("sys.stdout.buffer.write(b'\\xff\\0')", "holds no plan"),
        ("pass", "holds no plan"),
        (f"first['body'] += '!'; {ANSWER}", "altered body"),
        (f"first['source'] = 'AGENTS.md'; {ANSWER}", "altered source"),
        (f"first['introduction'] = 'x' * 201; {ANSWER}", "201 characters"),
        (f"first['category'] = 'Big Rules'; {ANSWER}", "not a slug"),
        (f"first['key'] = 'filed'; {ANSWER}", "key of another memory"),
        (f"plan['entries'].pop(); {ANSWER}", "is missing"),
        (f"plan['entries'].append(first); {ANSWER}", "comes twice"),
        (f"{ANSWER}; sys.exit('not logged in')", "exited with 1 .not logged in"),
    ):
        judge(code)
        with pytest.raises(NxsError, match=cause):
            project.ws.memory.migration.plan(judge="claude")
    assert project.tip == tip


def test_a_judge_that_never_answers_is_stopped_with_its_children(project, judge, tmp_path):
    lock = tmp_path / "alive"
    judge(
        f"import fcntl; f = open({str(lock)!r}, 'w'); fcntl.flock(f, 2); os.fork(); time.sleep(600)"
    )

    refusal = project.refusal("nxm", "migrate", "plan", "--with-judge", "--judge-timeout", "1s")

    assert "no answer within 1 s" in refusal["msg"]
    with FileLock(lock, timeout=60):  # Free only once the judge and its child are dead.
        pass


def test_any_command_line_can_judge_and_a_missing_one_is_named(project, monkeypatch):
    migration = project.ws.memory.migration
    assert migration.plan(judge="no-such-judge").entries == []  # Nothing to ask about.
    project.remember("fact")
    project.write("my judge.py", WELL + ANSWER)
    monkeypatch.chdir(project.path)

    assert migration.plan(judge=f"'{sys.executable}' 'my judge.py'").entries[0].key == "k1"
    with pytest.raises(NxsError, match="'no-such-judge' is no program"):
        migration.plan(judge="no-such-judge --flag")
