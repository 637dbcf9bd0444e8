"""The real pi as the sidekick, against a scripted model. Opt in with NXS_TEST_PI=/path/to/pi."""

import json
import os
import shlex
import shutil

import pytest

from tests.pair.mock_model import MockModel
from tests.pair.terminal import LONG, until

PI = os.environ.get("NXS_TEST_PI")
pytestmark = pytest.mark.skipif(not PI, reason="set NXS_TEST_PI to an installed pi")


@pytest.fixture
def model(terminal, standin, home, monkeypatch):
    store = shlex.quote(str(terminal.store))

    def bash(command):
        return "bash", {"command": command}

    def report(name):
        head = "$(git rev-parse HEAD)"
        write = f'printf "status: done\\nhead: %s\\n" {head} > {store}/reports/{name}.md'
        return bash(f"{write} && nxs pair finish {store} {name}")

    def script(message):
        if not message.startswith("pstack-pair"):
            return [], "OK"
        _, verb, path = message.split(" ", 2)
        read = "read", {"path": path.rpartition(" read and follow ")[2]}
        if verb == "BOOTSTRAP":
            ready = {"path": f"{terminal.store}/reports/000-ready.md", "content": "status: ready\n"}
            return [read, ("write", ready)], "READY"
        if path.endswith("001-greet.md"):
            return [
                read,
                ("write", {"path": "src/greet.py", "content": "print('hello')\n"}),
                bash(f"nxs pair progress {store} written"),
                bash(f"until [ -e {standin}/go ]; do sleep 0.1; done"),
            ], "paused"
        if verb == "STEER":
            ack = bash(f"nxs pair progress {store} 'steer s1 applied'")
            return [
                read,
                ack,
                bash("git add -A && git commit -qm greet"),
                report("001-greet"),
            ], "done"
        return [read, report("002-look")], "done"

    with MockModel(script) as server:
        provider = {"baseUrl": server.url, "api": "openai-completions", "apiKey": "none"}
        (home / ".pi/agent").mkdir(parents=True)
        providers = {"providers": {"mock": {**provider, "models": [{"id": "m"}]}}}
        (home / ".pi/agent/models.json").write_text(json.dumps(providers))
        (standin / "bin/pi").unlink()
        (standin / "bin/pi").symlink_to(PI)
        (standin / "bin/node").symlink_to(shutil.which("node", path=os.environ["OUTER_PATH"]))
        monkeypatch.delenv("NXS_PAIR_POLL_SECONDS")
        terminal.tmux("set-environment", "-gu", "NXS_PAIR_POLL_SECONDS")
        yield server
        server.shutdown()


def test_pi_completes_a_brief_with_a_steer_and_is_rotated(terminal, model):
    terminal.project.init().remember("indent", introduction="Indent with tabs")
    terminal.project.commit("add nxs")
    terminal.begin("--kind", "pi", "--", "--offline", "--model", "mock/m")
    assert "Indent with tabs" in json.dumps(model.conversations[-1])

    terminal.pair("dispatch", terminal.brief("greet"), "--send-only")
    until(lambda: "until [ -e" in terminal.tmux("capture-pane", "-p", "-t", "%1"))
    checkin = terminal.pair("wait", "--timeout", "0", code=4)
    assert (checkin["state"], checkin["touched"]) == ("working", ["src/greet.py"])
    terminal.pair("steer", terminal.draft("new-steer", "1", kind="info"))
    terminal.flag("go")
    assert terminal.pair("wait", *LONG)["report_status"] == "done"
    assert terminal.project.git("show", "HEAD:src/greet.py") == "print('hello')"
    assert "steer s1 applied" in terminal.text("progress/001-greet.md")

    second = terminal.pair("dispatch", terminal.brief("look"), *LONG)
    assert (second["rotated"], second["report_status"]) == (2, "done")
    assert "001-greet.md" not in json.dumps(model.conversations[-1])
