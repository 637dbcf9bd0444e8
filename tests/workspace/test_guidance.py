"""What `nxs init` says is left to do, and its offer to do it."""

import pytest

from tests.repos import DOC

RULE = "---\npaths: [src/**]\n---\nMoney is whole cents.\n"


def steps(clone, *flags):
    listed = clone.run("nxs", "init", *flags).stdout.partition("\nNext:\n")[2]
    return [line.partition("  #")[0].strip() for line in listed.splitlines()]


def on_a_terminal(clone, typed, *flags, env=None):
    done = clone.answer(typed, "nxs", "init", *flags, env=env, shown=True)
    assert done.returncode == 0
    return [line.split("`")[1] for line in done.stderr.splitlines() if "[y/N]" in line]


def test_the_steps_fit_the_repository_and_go_once_they_are_taken(team):
    alice = team.clone("alice")
    alice.commit(**{".cursor/settings.json": "{}"})
    remember, *others = steps(alice)
    assert remember.startswith("nxm remember")
    assert others == [
        "nxs setup cursor",
        "nxs hooks install --sync",
        "nxs sync",
        f"git add .nxs {DOC}",
    ]
    alice.remember("first")
    for step in others:
        alice.run(*step.split())
    alice.commit()
    alice.git("push", "-q")
    assert steps(alice) == []
    assert steps(team.clone("bob")) == ["nxs hooks install --sync"]
    assert steps(alice, "--review") == [f"git add .nxs {DOC}", "nxm doc --publish"]


def test_a_terminal_is_offered_each_step_and_only_a_yes_runs_it(team):
    alice = team.clone("alice")
    alice.write(".claude/rules/money.md", RULE)
    offered = on_a_terminal(alice, "y\nyes\n\n\x04")
    assert offered == [
        "nxm import --from .claude/rules",
        "nxs setup claude",
        "nxs hooks install --sync",
        "nxs sync",
    ]
    assert list(alice.bodies().values()) == ["Money is whole cents."]
    alice.run("nxs", "setup", "claude", "--check")
    assert not alice.ws.hooks.status().installed
    assert team.remote.git("for-each-ref", "refs/nxs") == ""


@pytest.mark.parametrize(
    ("flags", "env"),
    [(["--quiet"], {}), (["--json"], {}), ([], {"CI": "true"}), ([], {"NXS_AGENT": "codex"})],
)
def test_a_script_or_an_agent_is_asked_nothing_even_on_a_terminal(team, flags, env):
    assert on_a_terminal(team.clone("alice"), "n\n" * 4, *flags, env=env) == []
