"""The real program, in a real tmux, with a scripted stand-in for the sidekick."""

import json
import shlex
import signal
from pathlib import Path

from tests.pair.papers import fill
from tests.pair.terminal import LONG, until

FINISH = 'report "$NAME" done; nxs pair finish "$STORE" "$NAME"'


def test_a_whole_pairing(terminal):
    pair, script, project = terminal.pair, terminal.script, terminal.project
    spawned = terminal.begin()
    assert (spawned["generation"], spawned["permission"]) == (1, "auto")
    assert terminal.noted("starts")[0]["cwd"] == str(project.path)

    script("PLAN-001-paging", 'report "$NAME" object; nxs pair notify "$STORE" "$NAME"')
    script("PLAN-002-paging", 'report "$NAME" agree; nxs pair notify "$STORE" "$NAME"')
    assert pair("discuss", terminal.draft("new-plan", "paging"))["report_status"] == "object"
    plan = terminal.draft("new-plan", "paging")
    assert "round: 2" in plan.read_text()
    assert pair("discuss", plan)["report_status"] == "agree"
    brief = terminal.brief("paging", playbook="feature", plan=plan)
    assert "no review" in pair("dispatch", brief, code=6)["error"]["msg"]
    terminal.draft("new-review", "002", verdict="agreed")
    pair("log", "plan", "agreed", "it is grounded", "reports/002-paging.md", "dispatch")

    script(
        "BRIEF-003-paging",
        'echo two > src/app.py; echo x > "read me"; nxs pair progress "$STORE" drafted; exit 10',
    )
    pair("dispatch", brief, "--send-only")
    until(lambda: terminal.text("progress/003-paging.md"))
    checkin = pair("wait", "--timeout", "0", code=4)
    assert checkin["touched"] == ["read me", "src/app.py"]
    assert checkin["outside_scope"] == ["read me"]
    assert checkin["progress"][0].endswith(" drafted")
    following = terminal.brief("docs")
    pair("queue", following)

    script("STEER-003-paging-s1", 'report "$NAME" object; nxs pair notify "$STORE" "$NAME"')
    assert pair("steer", terminal.draft("new-steer", "003", kind="narrow"))["state"] == "working"
    assert pair("wait", *LONG)["report"].endswith("003-paging-s1.md")
    script(
        "STEER-003-paging-s2",
        'nxs pair progress "$STORE" "steer s2 applied"; commit one\n'
        'nxs pair step "$STORE" HEAD "first cut"; exit 10',
    )
    answer = terminal.draft(
        "new-steer", "003", "--supersedes", "s1", kind="scope", scope_effect="may write: read me"
    )
    assert pair("steer", answer, *LONG)["steps"][0]["summary"] == "first cut"
    assert pair("wait", "--timeout", "0", code=4)["outside_scope"] == []

    script(
        "NOTE",
        'echo three > src/app.py; commit two; nxs pair step "$STORE" HEAD fixed --resolves n1\n'
        f"NAME=003-paging; {FINISH}",
    )
    note = terminal.draft("new-note", "003", status="blocking", Blocking="- off by one")
    pair("note", fill(note, Follow_ups="- index the column"))
    until(lambda: "rotation-required" in terminal.text("events.tsv"))
    done = pair("wait", *LONG)
    head = project.git("rev-parse", "HEAD")
    assert (done["report_status"], done["queued"]) == ("done", str(following))
    assert done["review_delta"] == f"{project.git('rev-parse', 'HEAD^')}..{head}"
    assert "- [003-paging n1] index the column" in terminal.text("followups.md")

    tree = Path(pair("scratch", "003-review", "--at", head)["scratch"])
    assert (terminal.store / "scratch/003-review/src/app.py").read_text() == "three\n"
    terminal.draft("new-review", "003", verdict="accept")
    assert pair("review", "003")["verdict"] == "accept"
    pair("log", "review", "accept", "meets the brief", "ran it", "next")
    pair("scratch", "003-review", "--remove")
    assert not tree.exists()

    script("BRIEF-004-docs", "exit 10")
    assert pair("dispatch", following, "--send-only")["rotated"] == 2
    assert terminal.panes() == ["%0", spawned["pane"]]
    first, second = terminal.noted("starts")
    assert first == second
    assert terminal.text("sessions/001-ready.md") and not terminal.text("queue")

    script("STOP", 'report 004-stop partial; nxs pair finish "$STORE" 004-stop')
    assert pair("stop", *LONG)["report_status"] == "partial"
    metrics = pair("metrics")
    assert (metrics["sidekick"]["briefs"], metrics["sidekick"]["plan_responses"]) == (2, 2)
    assert (metrics["queue"]["queued"], metrics["queue"]["taken"]) == (1, 1)
    assert [metrics["steps"][name] for name in ("steps", "notes", "blocking")] == [2, 1, 1]
    assert metrics["verdicts"] == {"accept": 1, "agreed": 1}
    assert metrics["briefs"][1]["ending"] == "stopped"
    reports = [(unit["report"], unit["review"]) for unit in pair("status")["units"]]
    assert reports == [("object", None), ("agree", "agreed"), ("done", "accept"), ("stopped", None)]


def test_a_sidekick_that_dies_is_replaced_by_the_fallback_in_its_pane(terminal):
    pane = terminal.begin("--kind", "pi", "--fallback", "devin")["pane"]
    brief = terminal.brief("work")
    terminal.script("BRIEF", "exit 30")
    died = terminal.pair("dispatch", brief, *LONG, code=2)
    assert (died["state"], died["report"]) == ("absent", None)
    assert "failover" in died["next"]
    swapped = terminal.pair("failover", "--reason", "it crashed")
    assert (swapped["kind"], swapped["pane"]) == ("devin", pane)
    terminal.script("BRIEF", FINISH)
    assert terminal.pair("dispatch", swapped["dispatch_again"], *LONG)["report_status"] == "done"


def test_a_dialog_ends_the_wait_and_gets_no_key(terminal):
    terminal.begin()
    terminal.script("BRIEF", "exit 20")
    assert terminal.pair("dispatch", terminal.brief("work"), *LONG, code=3)["state"] == "blocked"
    terminal.pair("stop", code=3)
    assert terminal.noted("dialog-keys") == []


def test_a_sidekick_that_goes_idle_without_a_report_ends_the_wait(terminal, monkeypatch):
    terminal.begin()
    terminal.script("BRIEF", "exit 0")
    monkeypatch.setenv("NXS_PAIR_IDLE_SECONDS", "0.2")
    idle = terminal.pair("dispatch", terminal.brief("work"), *LONG, code=4)
    assert (idle["state"], idle["report"], "check_in" in idle) == ("idle", None, False)


def test_a_killed_master_loses_nothing(terminal):
    terminal.begin()
    terminal.script("BRIEF", f"await go; {FINISH}")
    master = terminal.background("dispatch", terminal.brief("work"), *LONG)
    until(lambda: terminal.text("wait.pid"))
    master.kill()
    master.wait()
    terminal.flag("go")
    until(lambda: "end your turn" in (terminal.standin / "output").read_text())
    # The master's pane holds a shell, which would run the store's path if it were typed there.
    assert "master: absent" in (terminal.standin / "output").read_text()
    assert "pstack-pair" not in terminal.tmux("capture-pane", "-p", "-t", "%0")
    terminal.init()
    assert terminal.pair("wait", *LONG)["report_status"] == "done"
    assert "already shown" in terminal.pair("wait", *LONG, code=4)["idle"]
    assert not [*terminal.store.glob("*wait*")]


def test_a_newer_wait_supersedes_the_older(terminal):
    terminal.begin()
    terminal.script("BRIEF", f"await go; {FINISH}")
    older = terminal.background("dispatch", terminal.brief("work"), *LONG)
    until(lambda: terminal.text("wait.pid"))
    newer = terminal.background("wait", *LONG)
    assert (older.wait(), "superseded" in json.load(older.stdout)["data"]) == (4, True)
    terminal.flag("go")
    assert (newer.wait(), json.load(newer.stdout)["data"]["report_status"]) == (0, "done")


def test_a_signal_waits_until_the_brief_is_delivered(terminal, monkeypatch):
    terminal.begin()
    terminal.script("BRIEF", "exit 10")
    monkeypatch.setenv("NXS_PAIR_POLL_SECONDS", "0.4")  # Widens the gap between text and Enter.
    master = terminal.background("dispatch", terminal.brief("work"), *LONG)
    until(lambda: "send-brief" in terminal.text("events.tsv"))
    master.terminate()
    assert master.wait() == -signal.SIGTERM
    until(lambda: terminal.noted("claude-prompts")[-1].endswith("001-work.md"))


def test_an_idle_master_is_prompted_with_the_report(terminal):
    terminal.tmux("send-keys", "-t", "%0", "codex", "Enter")
    until(lambda: terminal.panes("#{pane_title}") == ["idle"])
    terminal.begin()
    terminal.script("BRIEF", FINISH)
    terminal.script("REPORT", "exit 10")
    terminal.pair("dispatch", terminal.brief("work"), "--send-only")
    prompts = until(lambda: terminal.noted("codex-prompts"))
    assert prompts == [f"pstack-pair REPORT {terminal.store}/reports/001-work.md"]


def test_arguments_reach_the_agent_as_they_are(terminal):
    args = ["a;", ";", "\\;", "#{pane_id} #(touch pwned)", "$(touch pwned)\n\t'", "", "--json"]
    terminal.begin("--kind", "muse", "--tab", "--permission", "none", "--", *args)
    assert terminal.noted("starts")[0]["args"] == ["--trust-workspace", *args]
    assert terminal.panes("#{window_name} #{window_active}")[1] == "demo-sidekick 0"


def test_an_enter_that_was_dropped_is_pressed_again(terminal):
    terminal.flag("drops-enter")
    assert terminal.begin()["generation"] == 1
    assert len(terminal.noted("claude-prompts")) == 1


def test_a_pane_in_copy_mode_still_gets_its_brief(terminal):
    terminal.tmux("copy-mode", "-t", terminal.begin()["pane"])
    terminal.script("BRIEF", FINISH)
    assert terminal.pair("dispatch", terminal.brief("work"), *LONG)["report_status"] == "done"


def test_an_agent_that_exits_at_once_is_quoted_and_its_pane_is_reused(terminal):
    terminal.flag("crashes")
    terminal.init()
    refusal = terminal.pair("spawn", "--kind", "claude", code=2)["error"]["msg"]
    assert "exited as it started" in refusal and "unknown option" in refusal
    (terminal.standin / "crashes").unlink()
    terminal.pair("spawn", "--kind", "claude")
    assert len(terminal.panes()) == 2


def test_a_pane_with_the_same_id_in_a_new_server_is_a_stranger(terminal):
    pane = terminal.begin()["pane"]
    terminal.tmux("kill-server")
    terminal.start_server()
    terminal.tmux("split-window", "-d", "cat", "-")
    terminal.init()
    terminal.pair("dispatch", terminal.brief("work"), code=2)
    terminal.pair("spawn", "--kind", "claude", "--pane", pane, code=5)
    assert terminal.pair("spawn", "--kind", "claude")["pane"] != pane
    assert f"{pane} cat" in terminal.panes("#{pane_id} #{pane_current_command}")


def test_a_person_who_is_the_master_is_never_typed_at(terminal):
    def types(*words):
        terminal.tmux("send-keys", "-t", "%0", shlex.join(map(str, words)), "Enter")

    types("nxs", "-C", terminal.project.path, "pair", "init", "demo", "--store", terminal.store)
    until(lambda: '"%0"' in terminal.text("pair.json"))
    terminal.pair("spawn", "--kind", "claude")
    terminal.script("BRIEF", "exit 10")
    types("nxs", "pair", "dispatch", terminal.store, terminal.brief("work"), *LONG)
    until(lambda: terminal.text("wait.pid"))
    # The pane is still, and its foreground has the same name as during `init`.
    assert terminal.pair("status")["master"] == "absent"


def test_a_planned_unit_costs_the_master_seven_commands(terminal, monkeypatch):
    terminal.project.init().commit()
    terminal.begin("--kind", "opencode")
    terminal.script("PLAN", 'report "$NAME" agree')
    terminal.script(
        "BRIEF",
        'echo two > src/app.py; commit two; nxs pair step "$STORE" HEAD two; report "$NAME" done\n'
        'printf "## Facts\\n- two: It says two." >> "$STORE/reports/$NAME.md"\n'
        'nxs pair finish "$STORE" 002',
    )
    verbs, pair = [], terminal.pair
    monkeypatch.setattr(terminal, "pair", lambda *args: verbs.append(args[0]) or pair(*args))
    terminal.draft("new-plan", "paging")
    terminal.pair("discuss", "001")
    terminal.draft("new-review", "001", verdict="agreed")
    values = {"playbook": "feature", "timebox": 5, "commit": "yes", "Verify": "cat src/app.py"}
    terminal.draft("new-brief", "paging", Scope="may write: src/", **values)
    assert terminal.pair("dispatch", "002", "--skip-steps")["touched"] == ["src/app.py"]
    checks = terminal.pair("review", "002")["checks"]
    assert (checks["result"], checks["total"]) == ("passed", 1)
    assert terminal.pair("review", "002", "--verdict", "accept")["remembered"] == ["two"]
    assert len(verbs) == 7
    assert pair("metrics")["verdicts"] == {"accept": 1, "agreed": 1}
    assert len(terminal.project.git("worktree", "list").splitlines()) == 1
    assert (pair("close")["ended"], terminal.panes()) == ("demo-sidekick", ["%0"])
    assert (pair("spawn")["kind"], len(terminal.panes())) == ("opencode", 2)
