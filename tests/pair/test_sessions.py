import json
import sys

import pytest

from gitstore.pair.agents import sessions
from gitstore.pair.exchange import sidekick
from tests.pair.desk import refused

PRIME = """
import json, os, sys
path = os.environ["STANDIN"] + "/daemon.json"
daemon = json.load(open(path))
args, socket = sys.argv[1:], None
if args[-2:-1] == ["--socket"]:
    *args, _, socket = args
if args[0] in ("list", "stop", "send") and socket != os.environ.get("PRIME_LISTENS_AT"):
    sys.exit("no daemon at that socket")
match args:
    case ["list", "--json"]:
        print(json.dumps({"sessions": daemon["sessions"]}))
    case ["stop", active, "--json"]:
        stays = [s for s in daemon["sessions"] if s["activeSessionId"] != active or s["stuck"]]
        daemon["sessions"] = stays
    case ["send", "--json", active, text]:
        daemon["sent"].append([active, text])
        receipt = {"deliveryMode": "steer", "deliveryStatus": "queued"}
        receipt["target"] = {"activeSessionId": active}
        print(json.dumps(receipt | json.loads(os.environ.get("PRIME_RECEIPT", "{}"))))
    case [*_, "Reply with exactly: OK"]:
        print("OK")
    case _:
        sys.exit(2)
json.dump(daemon, open(path, "w"))
"""


@pytest.mark.parametrize(
    ("shape", "options", "where"),
    [
        ((100, 50), {}, "right"),
        ((99, 50), {}, "down"),
        ((99, 50), {"direction": "right"}, "right"),
        ((99, 50), {"placement": "tab"}, "tab"),
    ],
)
def test_the_pane_goes_where_there_is_room(bare_desk, shape, options, where):
    bare_desk.mux.shape = shape
    bare_desk.spawn(**options)
    assert bare_desk.mux.opened == [where]


def test_spawn_refuses_what_cannot_work(bare_desk, monkeypatch):
    desk = bare_desk
    with refused(2, "no sidekick yet"):
        sessions.rotate(desk.channel)
    with refused(1, "needs --fallback"):
        desk.spawn(fallback_args=["x"])
    for pane in ("master", "gone"):
        with refused(5, "missing or in use"):
            desk.spawn(pane=pane)
    monkeypatch.setenv("PSTACK_PLACEMENT", "window")
    with refused(1, "split or tab"):
        desk.spawn()
    monkeypatch.setenv("PSTACK_PLACEMENT", "tab")
    desk.spawn()
    assert desk.mux.opened == ["tab"]
    with refused(5, "a claude sidekick runs"):
        desk.spawn()


def test_spawn_names_the_real_mode_and_warns_when_it_is_wider(bare_desk):
    assert bare_desk.spawn("devin")["permission"] == "bypassPermissions"
    assert bare_desk.warnings == ["devin runs with bypassPermissions, wider than the master's auto"]


def test_an_old_ready_report_does_not_count_and_spawn_can_be_taken_up_again(desk):
    desk.pane.status = "absent"
    desk.mux.ignores = {"bootstrap"}
    with refused(4, "did not write"):
        desk.spawn()
    with refused(5, "has not reported ready"):
        desk.send(desk.brief())
    desk.pane.status = "blocked"
    with refused(3, "ask the human"):
        desk.spawn()
    desk.pane.status, desk.pane.ignores = "idle", set()
    assert desk.spawn()["generation"] == 2 == len(desk.mux.starts)


def test_a_failed_preflight_starts_the_fallback_or_nothing(bare_desk, standin):
    desk = bare_desk
    (standin / "pi-is-down").touch()
    (standin / "bin/muse").unlink()
    with refused(2, "did not answer OK: fetch failed"):
        desk.spawn("pi")
    assert len((standin / "preflights").read_text().splitlines()) == 2
    with refused(2, "the fallback cannot start: muse is not on PATH"):
        desk.spawn("pi", fallback="muse")
    assert desk.mux.opened == []
    started = desk.spawn("pi", args=["--model", "m"], fallback="devin", fallback_args=["--x"])
    assert started["failover"] == "pi to devin: preflight failed"
    assert desk.mux.starts[0][-1] == "--x" and "--model" not in desk.mux.starts[0]


def test_only_a_done_brief_and_an_idle_agent_are_rotated(desk):
    unit = desk.running()
    desk.finish(unit, "partial")
    with refused(5, "stays in its conversation"):
        sessions.rotate(desk.channel)
    desk.send(unit)
    desk.finish(unit, then="working")
    with refused(5, "is working"):
        sessions.rotate(desk.channel)
    desk.pane.status, desk.pane.ignores = "idle", {"exit"}
    with refused(2, "did not exit"):
        sessions.rotate(desk.channel)
    desk.pane.status = "absent"
    assert sessions.rotate(desk.channel).printed["generation"] == 2
    assert len(desk.mux.opened) == 1


def test_a_rotation_that_broke_off_at_a_dialog_does_not_rotate_twice(desk):
    desk.finish(desk.running())
    desk.mux.ignores = {"bootstrap"}
    with refused(4, "did not write"):
        desk.send(following := desk.brief("more"))
    desk.store.write("reports/000-ready.md", "status: ready")
    assert "rotated" not in desk.send(following)


def test_muse_keeps_its_conversation(bare_desk):
    desk = bare_desk
    desk.spawn("muse")
    desk.finish(desk.running())
    with refused(5, "keeps one conversation"):
        sessions.rotate(desk.channel)
    assert "rotated" not in desk.send(desk.brief("more"))


def test_failover_is_one_way_and_keeps_the_units_start(desk):
    with refused(5, "no fallback"):
        sessions.failover(desk.channel)
    desk.pane.status = "absent"
    desk.spawn("pi", fallback="codex")
    unit = desk.running()
    desk.step()
    with refused(5, "pass --force"):
        sessions.failover(desk.channel)
    desk.pane.status = "blocked"
    with refused(3, "dialog"):
        sessions.failover(desk.channel)
    desk.pane.status, desk.pane.ignores = "working", {"esc"}
    again = sessions.failover(desk.channel, "hangs", force=True).printed["dispatch again"]
    assert again.endswith(f"{unit}.md") and list(desk.mux.panes) == ["master", "p2"]
    assert "replaced before it answered" in desk.wait().printed["idle"]
    desk.send(again)
    desk.wait(0)
    assert desk.wait(0).printed["touched"] == ["src/app.py"]
    with refused(5, "already"):
        sessions.failover(desk.channel, force=True)


@pytest.fixture
def daemon(standin):
    """Prime's daemon. `daemon(name=session)` sets what it holds; `daemon()` reads it."""

    def access(stuck=False, **sessions):
        if sessions:
            held = [
                {"activeSessionId": name, "sessionId": session, "stuck": stuck}
                for name, session in sessions.items()
            ]
            (standin / "daemon.json").write_text(json.dumps({"sessions": held, "sent": []}))
        return json.loads((standin / "daemon.json").read_text())

    (standin / "bin/prime-agent").write_text(f"#!{sys.executable} -IS\n{PRIME}")
    access(ours="session-1", theirs="another")
    return access


@pytest.mark.parametrize("then", ["idle", "absent"])
def test_prime_is_steered_and_stopped_through_its_own_daemon_session(bare_desk, daemon, then):
    desk = bare_desk
    desk.spawn("prime-agent")
    unit = desk.running()
    desk.steer(desk.draft_steer(unit))
    assert daemon()["sent"][0][0] == "ours"
    sidekick.progress(desk.store, "steer s1 applied")
    desk.finish(unit, then=then)
    sessions.rotate(desk.channel)
    assert [session["activeSessionId"] for session in daemon()["sessions"]] == ["theirs"]


def test_a_prime_session_that_is_unclear_or_stays_stops_the_rotation(bare_desk, daemon):
    desk = bare_desk
    desk.spawn("prime-agent")
    desk.finish(desk.running())
    daemon(one="session-1", two="session-1")
    with refused(2, "cannot be told from the others"):
        sessions.rotate(desk.channel)
    assert len(daemon()["sessions"]) == 2
    daemon(stuck=True, ours="session-1")
    with refused(2, "still lists session ours"):
        sessions.rotate(desk.channel)


def test_prime_needs_herdr(bare_desk):
    bare_desk.mux.name = "rex"
    with refused(1, "set up in herdr, and this is rex"):
        bare_desk.spawn("prime-agent")
    with bare_desk.store.edit() as state:
        state.mux = "rex"
    with refused(1, "runs only in herdr"):
        bare_desk.spawn("prime-agent")


def test_prime_is_reached_at_its_own_socket_and_must_confirm_a_steer(
    bare_desk, daemon, monkeypatch
):
    desk = bare_desk
    monkeypatch.setenv("PRIME_LISTENS_AT", str(desk.project / "run/prime"))
    desk.spawn("prime-agent", args=["--daemon-socket", "run/prime"])
    steer = desk.draft_steer(desk.running())
    for receipt in ({"deliveryMode": "followUp"}, {"target": {"activeSessionId": "theirs"}}):
        monkeypatch.setenv("PRIME_RECEIPT", json.dumps(receipt))
        with refused(2, "did not confirm"):
            desk.steer(steer)
    monkeypatch.delenv("PRIME_RECEIPT")
    assert desk.steer(steer).printed["route"] == "daemon"
    sessions.close(desk.channel, force=True)
    assert len(daemon()["sessions"]) == 1


def test_a_preflight_does_not_run_as_the_masters_pane(bare_desk, monkeypatch):
    monkeypatch.setenv("HERDR_ENV", "1")
    assert bare_desk.spawn("prime-agent")["generation"] == 1


def test_only_the_first_start_takes_up_an_old_conversation(bare_desk):
    desk = bare_desk
    started = desk.spawn(args=["--resume", "abc", "--model", "m"])
    assert started["first start only"] == "--resume abc" and "first start only" in desk.warnings[0]
    desk.finish(desk.running())
    desk.running("more")
    assert [start[3:] for start in desk.mux.starts] == [
        ["--resume", "abc", "--model", "m"],
        ["--model", "m"],
    ]


def test_spawn_without_a_kind_restarts_what_was_recorded(bare_desk):
    desk = bare_desk
    with refused(1, "no sidekick yet; pass --kind"):
        desk.spawn(None)
    desk.spawn(
        args=["-c", "--model", "m"], permission="plan", fallback="devin", fallback_args=["-x"]
    )
    desk.pane.status = "absent"
    desk.spawn(None)
    assert desk.mux.starts[1] == ["claude", "--permission-mode", "plan", "--model", "m"]
    sessions.failover(desk.channel)
    desk.pane.status = "absent"
    assert desk.spawn(None)["failover"].startswith("claude to devin")
    assert desk.mux.starts[3] == desk.mux.starts[2] and desk.mux.starts[3][-1] == "-x"


def test_an_unlisted_kind_runs_on_its_own_flags(bare_desk):
    desk = bare_desk
    for kind in ("claud", "sh", "../opencode"):
        with refused(1, "no agent on PATH"):
            desk.spawn(kind)
    with refused(1, "would not hold"):
        desk.spawn("opencode", permission="plan")
    desk.mux.ignores = {"exit"}
    assert desk.spawn("opencode", args=["--agent", "build"])["permission"] == "unknown"
    assert "may be wider" in desk.warnings[0]
    desk.finish(desk.running())
    assert desk.send(desk.brief("more"))["rotated"] == "generation 2"
    assert desk.mux.starts == [["opencode", "--agent", "build"]] * 2 and len(desk.mux.panes) == 2


def test_close_ends_the_sidekick_after_a_partial_report_and_loses_nothing(desk):
    unit = desk.running()
    with refused(5, "is working"):
        sessions.close(desk.channel)
    desk.answer(unit, "partial")
    assert sessions.close(desk.channel).printed["ended"] == "demo-sidekick"
    assert list(desk.mux.panes) == ["master"]
    assert sessions.close(desk.channel).fields["ended"] is None
    assert desk.wait().printed["report_status"] == "partial"
    desk.spawn(None)
    assert desk.send(unit)["state"] == "sent"


def test_close_leaves_a_pane_that_was_the_users_own(bare_desk):
    bare_desk.spawn(pane=bare_desk.mux.open("master", "right", None, "mine"))
    sessions.close(bare_desk.channel)
    assert bare_desk.mux.panes["p1"].status == "absent"
