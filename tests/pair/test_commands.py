import ast
import json
import re
from pathlib import Path

import click
import pytest
from gitstore.commands.pair import pair

from gitstore.base.jsonform import json_line
from gitstore.pair import doctor, rules
from gitstore.pair.agents import skill
from gitstore.pair.clock import Clock
from gitstore.pair.outcome import json_of
from gitstore.pair.record import texts
from gitstore.pair.rules.gates import PLAYBOOKS_WITHOUT_PLAN
from tests.pair.desk import refused


def test_outside_a_multiplexer_only_the_store_verbs_work(project, home):
    made = project.run("nxs", "pair", "init", "demo")
    assert made.stdout == f"{home}/.local/state/pstack/pair/demo\n"
    assert "not inside tmux" in made.stderr
    assert project.run("nxs", "pair", "new-brief", "demo", "x").stdout.endswith("001-x.md\n")
    assert "| 001 | brief | x | - | - |" in project.run("nxs", "pair", "status", "demo").stdout
    assert project.run("nxs", "pair", "permission").stdout == "auto\n"
    assert (
        project.run("nxs", "pair", "pause", "demo", "--reason", "a\nb").stdout == "paused: a\\nb\n"
    )
    assert project.run("nxs", "pair", "close", "demo").stdout == "closed: demo\nended: none\n"
    refusal = project.refusal("nxs", "pair", "spawn", "demo", "--kind", "claude")
    assert refusal["kind"] == "unsupported"
    assert "fail  multiplexer" in project.run("nxs", "pair", "doctor", code=1).stdout


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        ("frobnicate", 1, "No such command"),
        ("spawn STORE --kind emacs", 1, "prime-agent"),
        ("wait STORE --every nan", 1, "above 0"),
        ("queue STORE", 1, "either a BRIEF or --clear"),
        ("scratch STORE x --remove --at HEAD", 1, "either"),
        ("status nowhere", 1, "not a pair store"),
        ("report STORE", 4, "no report"),
        ("next STORE", 5, "never takes"),
    ],
)
def test_exit_codes_reach_the_shell(bare_desk, args, code, words):
    args = [bare_desk.store.path if arg == "STORE" else arg for arg in args.split()]
    assert words in bare_desk.project.refusal("nxs", "pair", *args, code=code)["msg"]


def test_a_bad_interval_in_the_environment_is_refused(monkeypatch):
    monkeypatch.setenv("NXS_PAIR_IDLE_SECONDS", "soon")
    with refused(1, "number of seconds"):
        Clock.from_environment()


def test_doctor_finds_out_what_is_trusted(terminal, home, project):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        f'[projects."{project.path}"]\ntrust_level = "trusted"'
    )
    (home / ".claude.json").write_text("{")
    findings = doctor.examine(project.path, None, pytest.fail)
    assert [(each.check, each.level) for each in findings if each.level != "ok"] == [
        ("skill", "warn"),
        ("archive", "warn"),
        ("claude trust", "warn"),
        ("codex trust", "warn"),
    ]
    assert "scratch" in findings[-1].detail


def test_the_skill_replaces_only_its_own_files(home):
    theirs = home / ".claude/skills/pstack-pair/SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("another skill")
    with refused(5, "not written by nxs"):
        skill.install()
    assert not (home / ".agents").exists()
    skill.install(force=True)
    skill.install()
    assert theirs.read_text().startswith("---\nname: pstack-pair\n")
    assert (home / ".agents/skills/pstack-pair/references/sidekick.md").exists()


def test_the_guides_name_only_verbs_and_options_that_exist():
    context = click.Context(pair)
    used = re.findall(r"`([a-z-]+) STORE([^`]*)`", "".join(map(texts.guide, texts.ROLES)))
    assert len(used) > 20
    for verb, rest in used:
        options = {name for param in pair.get_command(context, verb).params for name in param.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options


def test_the_rules_reach_no_files_processes_or_clock():
    pure = {"re", "json", "unicodedata", "fnmatch", "itertools", "statistics", "typing"}
    pure |= {"collections", "collections.abc", "dataclasses", "gitstore.pair.outcome"}
    pure |= {"gitstore.base.globs", "gitstore.base.markdown"}
    for path in Path(rules.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", node.names[0].name)
                assert name in pure or getattr(node, "level", 0) == 1, path


def test_doctor_finds_the_projects_skill_from_a_subfolder(project):
    skill.install(project.path)
    findings = doctor.examine(project / "src", None, pytest.fail)
    assert [each.level for each in findings if each.check == "skill"] == ["ok"]


def test_json_gives_typed_values_under_data(desk):
    desk.running()
    desk.step()
    stepped, checkin = desk.wait(), desk.wait()
    assert json_of(stepped.fields)["data"]["steps"][0]["number"] == 1
    assert (checkin.printed["report"], checkin.printed["check-in"]) == ("missing", "9m of 30m")
    [(name, data)] = json.loads(json_line(json_of(checkin.fields))).items()
    assert (name, data["report"], data["outside_scope"]) == ("data", None, [])
    assert data["check_in"] == {"minutes": 9, "timebox": 30, "over": False}
    assert data["steps"] == {"recorded": 1, "reviewed": 0, "open_notes": 0}
    status = desk.project.json("nxs", "pair", "status", desk.store.path)
    assert "| 001 | brief | work | running | - |" in desk.store.text("status.md")
    assert (status["data"]["units"][0]["seq"], status["data"]["units"][0]["review"]) == (1, None)


def test_the_guides_name_each_multiplexers_skill_and_give_each_playbook_its_steps():
    for role in texts.ROLES:
        assert "herdr --skill" in texts.guide(role) and "rex skill show" in texts.guide(role)
    playbooks = dict(re.findall(r"(?m)^### (.+)\n((?:(?!#).*\n)+)", texts.guide("sidekick")))
    planned = ("feature", "bug-fix", "refactoring", "perf-issue", "pstack-tdd")
    for name in (*planned, *PLAYBOOKS_WITHOUT_PLAN):
        assert "\n4. " in playbooks[name]
