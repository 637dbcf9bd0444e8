"""A tmux server of the test's own, and the real `nxs pair` run as its first pane's master."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.pair.papers import fill, fill_brief

LONG = ("--timeout", "120000")
# Shell for the stand-in's scripts.
PRELUDE = """
report() {
    printf 'Status: %s\\r\\nHead: %s\\r\\n' "$2" "$(git rev-parse HEAD)" > "$STORE/reports/$1.md"
}
commit() { git add -A; git commit -qm "$1"; }
await() { until [ -e "$STANDIN/$1" ]; do [ -e "$STANDIN/over" ] && exit; sleep 0.05; done; }
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return value


class Terminal:
    def __init__(self, project, standin, tmp_path, monkeypatch):
        self.project = project
        self.standin = standin
        self.monkeypatch = monkeypatch
        self.store = tmp_path / 'a `touch pwned` $(touch pwned) "store\'s";'
        self.children = []

    def __enter__(self):
        assert shutil.which("tmux"), "these tests need tmux"
        self.sockets = tempfile.mkdtemp()  # A socket's path must be short.
        self.monkeypatch.setenv("NXS_PAIR_POLL_SECONDS", "0.05")
        self.monkeypatch.setenv("SHELL", "/bin/sh")
        self.start_server()
        self.script("BOOTSTRAP", 'echo "status: ready" > "$STORE/reports/000-ready.md"')
        return self

    def __exit__(self, *_):
        self.flag("over")
        for child in self.children:
            child.kill()
            child.communicate()
        self.tmux("kill-server")
        shutil.rmtree(self.sockets)
        if (output := self.standin / "output").exists():
            print(output.read_text())
        assert self.noted("undocumented") == []

    def start_server(self):
        self.socket = f"{self.sockets}/{len(os.listdir(self.sockets))}"
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", "200", "-y", "50", "sh", "-i")
        self.monkeypatch.setenv("TMUX", f"{self.socket},0,0")
        self.monkeypatch.setenv("TMUX_PANE", "%0")

    def pose_as(self, mux):
        """Have the master and every new pane believe that they are in Herdr or Rex."""
        variables = {
            "tmux": {},
            "herdr": {"HERDR_ENV": "1", "HERDR_PANE_ID": "w1:p0"},
            "rex": {"REX_BLOCK": "b0"},
        }
        for name, value in variables[mux].items():
            self.monkeypatch.setenv(name, value)
            self.tmux("set-environment", "-g", name, value)

    def tmux(self, *args):
        command = ["tmux", "-S", self.socket, *args]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def panes(self, layout="#{pane_id}"):
        return self.tmux("list-panes", "-a", "-F", layout).splitlines()

    def script(self, name, text):
        (self.standin / f"{name}.sh").write_text(f"{PRELUDE}\n{text}\n")

    def flag(self, name):
        (self.standin / name).touch()

    def noted(self, name):
        path = self.standin / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def init(self):
        self.project.run("nxs", "pair", "init", "demo", "--store", self.store)

    def begin(self, *args):
        self.init()
        return self.pair("spawn", *(args or ("--kind", "claude")))

    def pair(self, verb, *args, code=0):
        said = self.project.json("nxs", "pair", verb, self.store, *args, code=code)
        return said.get("data", said)

    def background(self, verb, *args):
        command = ["nxs", "--json", "pair", verb, self.store, *args]
        self.children.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return self.children[-1]

    def draft(self, verb, *args, **values):
        return fill(self.pair(verb, *args)["path"], **values)

    def brief(self, slug, **values):
        return fill_brief(self.pair("new-brief", slug)["path"], **values)

    def text(self, name):
        path = Path(self.store, name)
        return path.read_text() if path.exists() else ""
