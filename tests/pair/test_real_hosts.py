"""Real Codex and Claude Code in tmux, against a scripted model. Opt in with NXS_TEST_HOSTS."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal

import pytest

from tests.hosts.conftest import hosts_prefix  # noqa: F401
from tests.hosts.drivers import DRIVERS
from tests.hosts.mock_model import MockModel
from tests.hosts.steps import Shell, Write
from tests.pair.papers import fill
from tests.pair.terminal import LONG, until
from tests.repos import OUTER_ENV, Clone

pytestmark = pytest.mark.skipif(not OUTER_ENV.get("NXS_TEST_HOSTS"), reason="set NXS_TEST_HOSTS=1")
TOOLS = ("node", "bash", "env", "grep", "ls", "uname", "sed")


@pytest.fixture
def project(tmp_path):
    clone = Clone(tmp_path / "project")
    clone.path.mkdir()
    clone.git("init", "-q")
    clone.init().commit("first", **{"src/app.py": "one\n"})
    return clone


@pytest.fixture(scope="session")
def installed(hosts_prefix):  # noqa: F811
    """Being of the session, it installs before `standin` takes npm off the PATH."""
    return hosts_prefix


@pytest.fixture
def real(installed, terminal, standin, home, monkeypatch):
    """Puts a real agent in its stand-in's place, set up as after a user's first session."""

    def install(name):
        driver = DRIVERS[name](installed, model, home)
        driver.prepare(terminal.project)
        (standin / "bin" / name).unlink()
        (standin / "bin" / name).symlink_to(driver.program)
        if name == "codex":
            config = home / ".codex/config.toml"
            # Codex may write /tmp, where this test's files are and a user's are not.
            settings = "sandbox_workspace_write.exclude_slash_tmp = true\n"
            settings += 'notice.model_migrations."gpt-5.5" = "gpt-6-sol"\n'
            config.write_text(settings + config.read_text())
        else:
            trusted = {str(terminal.project.path): {"hasTrustDialogAccepted": True}}
            answers = {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": ["dummy"]},
            }
            driver.save(".claude.json", {**answers, "projects": trusted})
            driver.save(".claude/settings.json", {"permissions": {"allow": ["Bash", "Write"]}})
        for variable, value in {
            **driver.full_environment(),
            "SHELL": str(standin / "bin/bash"),
        }.items():
            terminal.tmux("set-environment", "-g", variable, value)
        return driver

    for tool in TOOLS:
        (standin / "bin" / tool).symlink_to(shutil.which(tool, path=os.environ["OUTER_PATH"]))
    monkeypatch.delenv("NXS_PAIR_POLL_SECONDS")
    terminal.tmux("set-environment", "-gu", "NXS_PAIR_POLL_SECONDS")
    terminal.store = home / ".local/state/pstack/pair/demo"
    with MockModel() as model:
        yield install
        for pane in terminal.panes():
            print(terminal.tmux("capture-pane", "-p", "-t", pane).strip())
        model.shutdown()
    # Codex leaves a background server and its updater running for this test's HOME.
    for name in ("daemon-updater.pid", "daemon.pid"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            noted = json.loads((home / ".codex/app-server-daemon" / name).read_text())
            os.kill(noted["pid"], signal.SIGKILL)


def on(terminal, driver, prompt, *steps):
    tree = Clone(json.loads(terminal.text("pair.json") or "{}").get("git_root", ""))
    calls = [driver.calls(tree, step) for step in steps]
    driver.model.scripts[prompt] = [call for each in calls for call in each]


def expect_bootstrap(terminal, driver):
    ready = shlex.quote(f"{terminal.store}/reports/000-ready.md")
    on(terminal, driver, "pstack-pair BOOTSTRAP", Shell(f"echo 'status: ready' > {ready}"))


def expect_brief(terminal, driver, slug):
    """A committing brief, which the model answers with `done` whether the commit worked or not."""
    values = {"commit": "yes", "Verify": f"grep hello src/{slug}.py"}
    brief = terminal.brief(slug, **values)
    report = shlex.quote(f"{terminal.store}/reports/{brief.name}")
    on(
        terminal,
        driver,
        f"briefs/{brief.name}",
        Write(f"src/{slug}.py", "print('hello')\n"),
        Shell(f"git add -A && git commit -qm {slug} && nxs pair step demo HEAD {slug}"),
        Shell(f"printf 'status: done\\nhead: HEAD\\ntree: clean\\n' > {report}"),
        Shell(f"nxs pair finish demo {brief.stem}"),
    )
    return brief


def say(terminal, driver, prompt, *commands):
    """Have the agent in the master's pane run the commands, and return what it saw."""
    on(terminal, driver, prompt, *map(Shell, commands))
    terminal.tmux("send-keys", "-t", "%0", "-l", prompt)
    until(lambda: prompt in terminal.tmux("capture-pane", "-p", "-t", "%0"))

    def answered():
        asked = [request for request in driver.model.requests if request.prompt == prompt]
        if not asked:
            terminal.tmux("send-keys", "-t", "%0", "Enter", ";", "run-shell", "sleep 0.5")
        return len(asked) > len(commands) and asked[-1].text.rpartition(prompt)[2]

    return until(answered)


def start_master(terminal, line, ready):
    folder = shlex.quote(str(terminal.project.path))
    terminal.tmux("respawn-pane", "-k", "-t", "%0", "sh", "-c", f"cd {folder} && {line}")
    until(lambda: ready in terminal.tmux("capture-pane", "-p", "-t", "%0"))


@pytest.mark.parametrize(
    ("kind", "flags", "tree"),
    [
        ("codex", ["--allow-git"], []),
        ("codex", ["--allow-git"], ["--worktree"]),
        ("claude", ["--permission", "acceptEdits"], []),
        ("claude", ["--permission", "acceptEdits"], ["--worktree"]),
    ],
    ids=["codex", "codex-in-a-work-tree", "claude", "claude-in-a-work-tree"],
)
def test_a_committing_brief_is_completed_reviewed_and_followed_by_another(
    terminal, real, kind, flags, tree
):
    driver = real(kind)
    made = terminal.project.json("nxs", "pair", "init", "demo", *tree)
    expect_bootstrap(terminal, driver)
    terminal.pair("spawn", "--kind", kind, *flags)
    for slug in ("greet", "again"):
        brief = expect_brief(terminal, driver, slug)
        expect_bootstrap(terminal, driver)
        done = terminal.pair("dispatch", brief, "--skip-steps", *LONG)
        head = Clone(made["work_tree"]).git("rev-parse", "HEAD")
        assert (done["report_status"], done["head"]) == ("done", head)
        assert (done["touched"], len(done["commits"])) == ([f"src/{slug}.py"], 1)
        assert terminal.pair("review", brief)["checks"]["result"] == "passed"
    assert done["rotated"] == "generation 2"
    assert "001-greet.md" not in driver.model.requests[-1].text
    assert terminal.pair("close")["ended"] == "demo-sidekick"
    assert terminal.panes() == ["%0"]


def test_codex_cannot_commit_without_the_flag_as_spawn_says_and_its_done_is_refused(terminal, real):
    driver = real("codex")
    terminal.init()
    expect_bootstrap(terminal, driver)
    assert terminal.pair("spawn", "--kind", "codex")["cannot"][0]["flag"] == "--allow-git"
    brief = expect_brief(terminal, driver, "greet")
    assert "no commit was made" in terminal.pair("dispatch", brief, *LONG, code=4)["unready"]
    assert "Read-only file system" in driver.model.requests[-1].text


def test_codex_is_told_the_line_with_which_it_can_be_the_master(terminal, real):
    driver = real("codex")
    start_master(terminal, "exec codex", "Ask Codex")
    refusal = say(terminal, driver, "set up", "nxs pair init demo")
    line = re.search(r"restart you with `(.*?)`", refusal)[1]
    start_master(terminal, line.replace("&& codex", "&& exec codex"), "Ask Codex")
    say(
        terminal,
        driver,
        "once more",
        "nxs pair doctor && nxs pair init demo && nxs pair new-brief demo work",
    )
    values = {"playbook": "prototype", "timebox": 5, "commit": "yes", "plan": "none"}
    fill(terminal.store / "briefs/001-work.md", **values, Scope="may write: src/", Verify="ls")
    terminal.script("BRIEF", 'echo two > src/app.py; commit two; report "$NAME" done')
    script = (
        "nxs pair spawn demo --kind devin && nxs pair dispatch demo 1 && nxs pair review demo 1"
    )
    script += " && nxs pair review demo 1 --verdict accept && nxs pair archive demo"
    say(terminal, driver, "carry on", script)
    until(lambda: "demo/reviews/001-work.md" in terminal.text("pair.json"))
    assert "checks: passed, 1 of 1" in terminal.text("reviews/001-work.md")


@pytest.mark.parametrize(
    ("kind", "ready"), [("codex", "Ask Codex"), ("claude", "shift+tab to cycle")]
)
def test_a_half_written_message_stays_unsent_and_an_empty_box_gets_the_report(
    terminal, real, kind, ready
):
    def screen():
        return terminal.tmux("capture-pane", "-p", "-t", "%0")

    def finish():
        report = terminal.store / "reports/001-work.md"
        report.write_text("status: partial\n")
        until(lambda: terminal.pair("status")["master"] == "idle")
        return terminal.pair("finish", report)["master"]

    driver = real(kind)
    start_master(terminal, f"exec {kind}", ready)
    terminal.begin("--kind", "devin", "--tab")
    terminal.script("BRIEF", "exit 10")
    terminal.pair("dispatch", terminal.brief("work"), "--send-only")
    terminal.tmux("send-keys", "-t", "%0", "-l", "delete the old")
    until(lambda: "delete the old" in screen())
    assert finish() == "typing"
    assert "pstack-pair" not in screen()
    terminal.tmux("send-keys", "-t", "%0", "C-u")
    until(lambda: "delete the old" not in screen())
    assert finish() == "prompted"
    until(lambda: any("pstack-pair REPORT" in sent.text for sent in driver.model.requests))
    assert not any("delete the old" in sent.text for sent in driver.model.requests)


@pytest.mark.parametrize("kind", ["codex", "claude"])
def test_a_working_agent_is_steered_twice_and_interrupted(terminal, real, kind):
    driver = real(kind)
    terminal.init()
    expect_bootstrap(terminal, driver)
    terminal.pair("spawn", "--kind", kind, "--permission", "acceptEdits")
    brief = terminal.brief("work")
    busy = Shell("nxs pair progress demo busy; for n in 1 2 3 4 5 6 7 8 9; do sleep 1; done")
    on(terminal, driver, "briefs/001-work.md", *[busy] * 20)
    on(terminal, driver, "001-work-s1.md", *[busy] * 20)
    report = shlex.quote(f"{terminal.store}/reports/001-work.md")
    on(terminal, driver, "001-work-s2.md", Shell(f"echo 'status: partial' > {report}"))
    terminal.pair("dispatch", brief, "--send-only")
    until(lambda: terminal.text("progress/001-work.md"))
    assert (
        terminal.pair("steer", terminal.draft("new-steer", "1", kind="info"))["route"] == "prompt"
    )
    until(lambda: any("001-work-s1.md" in sent.text for sent in driver.model.requests))
    on(terminal, driver, "briefs/001-work.md")
    terminal.pair("steer", terminal.draft("new-steer", "1", kind="narrow"), "--interrupt")
    assert terminal.pair("wait", *LONG)["report_status"] == "partial"
    assert terminal.pair("close")["ended"] == "demo-sidekick"
