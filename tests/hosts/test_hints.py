"""When the agent is told that something may be worth keeping."""

import pytest

from gitstore.hosts.delivery.lessons import teaches
from tests.hosts.hooks import PAYLOADS, Agent

FOR_A_RULE, FOR_A_TRAP = "--forbid-command", "--on-error"
REFUSED = "psql: error: connection to server on port {} failed: Connection refused"


@pytest.mark.parametrize(
    "prompt",
    [
        "No, we use poetry here, not pip",
        "Please remember that staging is shared",
        "going forward, put fixtures in conftest",
        "That’s wrong. Prices are net of tax.",
        "I already told you not to edit the schema",
        "stop using the old client",
        "no, don't touch the vendor folder",
        "don't edit the migrations by hand",
        "No, don't run npm install here",
        "Do not commit the lock file",
        "nein, nicht npm benutzen",
        "Merk dir: Migrationen werden erzeugt",
        "das ist falsch, die Preise sind netto",
        "bitte nie direkt auf main pushen",
    ],
)
def test_a_correction_or_a_request_to_remember_teaches(prompt):
    assert teaches(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "no",
        "never mind",
        "don't worry about the linter",
        "don't deploy the staging build yet",
        "that's wrong, try it again",
        "do we always use uv?",
        "remember when we broke the build?",
        "es geht immer noch nicht",
        "fix this:\n```\n# never call this twice\n```",
        "The export fails. " * 40 + "The list is sorted, always by date.",
    ],
)
def test_other_prompts_do_not(prompt):
    assert not teaches(prompt)


@pytest.mark.parametrize("sender", [name for name in PAYLOADS if "prompt" in PAYLOADS[name]])
def test_a_correction_gets_two_lines_and_is_not_stored(ready, sender):
    agent = Agent(ready, sender)
    if not any(" prompt " in line for line in agent.lines()):
        pytest.skip("this host passes nothing on at a prompt")
    agent("start")
    told = agent("prompt", prompt="no, we always use zorblax here")
    assert (told.count("\n"), "nxm remember" in told, FOR_A_RULE in told) == (2, True, True)
    kept = b"".join(f.read_bytes() for f in (ready / ".git/nxs").rglob("*") if f.is_file())
    assert b"zorblax" not in kept


def test_a_memory_that_says_it_already_comes_in_place_of_the_hint(ready):
    ready.remember("runner", "Start every script with uv run.", category="rules")
    ready.remember("story", "The pnpm cache moved. " + " ".join(f"w{n}x" for n in range(40)))
    ready.remember("alembic", "Never downgrade. Migrations go through `poetry shell`.")
    agent = Agent(ready, "claude")
    assert FOR_A_RULE in agent("prompt", prompt="we always use poetry shell", session_id="other")
    assert "**runner**" in agent("start")
    told = agent("prompt", prompt="no, we always use uv run here")
    assert ("Start every script with uv run." in told, FOR_A_RULE in told) == (True, False)
    assert FOR_A_RULE in agent("prompt", prompt="no, we always use pnpm here")


def test_a_command_that_failed_twice_in_one_way_and_passes_gets_the_hint(ready):
    agent = Agent(ready, "claude")
    for port in (5432, 5433):
        assert agent.shell("./migrate up", REFUSED.format(port), "failure") == ""
    assert agent.shell("ls", "a b") == ""
    assert FOR_A_TRAP in agent.shell("PGHOST=db ./migrate up --quiet", "done")
    assert agent.shell("./migrate up", "done") == ""


@pytest.mark.parametrize(
    "outputs",
    [
        [REFUSED.format(1)],
        [REFUSED.format(1), "fatal: no such role"],
        ["FAILED test_a.py::test_sum - assert 3 == 4\n1 failed in 0.1s"] * 2,
        ["src/a.ts(3,7): error TS2322: Type 'string' is not assignable"] * 2,
    ],
)
def test_one_failure_two_different_ones_or_a_red_test_get_none(ready, outputs):
    agent = Agent(ready, "claude")
    for output in outputs:
        agent.shell("make test", output, "failure")
    assert agent.shell("make test", "ok") == ""


def test_a_failure_that_a_memory_explained_gets_none(ready):
    ready.remember("db", "Start the database first.", on_error="Connection refused")
    agent = Agent(ready, "claude")
    for _ in range(2):
        agent.shell("make test", REFUSED.format(1), "failure")
    assert agent.shell("make test", "ok") == ""


def test_a_conversation_gets_three_at_most_and_a_project_can_have_none(ready):
    agent = Agent(ready, "claude")
    hinted = []
    for number in range(5):
        hinted.append(FOR_A_RULE in agent("prompt", prompt=f"never touch folder{number}x"))
        agent("compact")
    assert hinted == [True, True, True, False, False]
    ready.write(".nxs/config.toml", "[capture]\nhints = false\n")
    assert FOR_A_RULE not in agent("prompt", prompt="never touch vendor", session_id="new")
    assert FOR_A_TRAP not in "".join(
        agent.shell("make", REFUSED.format(1), kind) for kind in ("failure", "failure", "file")
    )


def test_an_empty_store_beside_a_handbook_points_to_the_guide(repo):
    repo.run("nxs", "setup", "claude")
    assert "guide adopt" not in repo.run("nxs", "prime").stdout
    repo.write("CLAUDE.md", "# Shop\n\nNever run npm.\n")
    assert "`nxm guide adopt`" in repo.run("nxs", "prime").stdout
    assert "--forbid-command" in repo.run("nxm", "guide", "adopt").stdout
    repo.remember("one")
    assert "guide adopt" not in repo.run("nxs", "prime").stdout
