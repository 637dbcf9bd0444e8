"""A pair on a real repository and store, whose panes and clock are played by the test.

An hour of waiting takes no time here. test_tmux.py runs the same verbs in real panes.
"""

import contextlib
import os
import time
from dataclasses import dataclass, field

import pytest

from gitstore.base.errors import NxsError
from gitstore.pair.agents import sessions
from gitstore.pair.agents.channel import Channel
from gitstore.pair.clock import Clock
from gitstore.pair.exchange import sending, sidekick, steering, waiting
from gitstore.pair.mux.base import Mux
from gitstore.pair.record import creation, drafts, verdicts
from gitstore.pair.record.store import PairStore
from tests.pair.papers import fill, fill_brief


@contextlib.contextmanager
def refused(code, words):
    with pytest.raises(NxsError, match=words) as caught:
        yield
    assert caught.value.exit_code == code


class PlayedClock(Clock):
    def __init__(self):
        super().__init__(poll=5)
        self.time = time.time()
        self.agenda = []

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds
        for entry in [entry for entry in self.agenda if entry[0] <= self.time]:
            self.agenda.remove(entry)
            entry[1]()

    def after(self, seconds, action):
        self.agenda.append((self.time + seconds, action))


@dataclass
class Pane:
    status: str = "absent"
    screen: str = "> "
    prompts: list = field(default_factory=list)
    keys: list = field(default_factory=list)
    # What it does not react to: "esc", "exit" or "bootstrap".
    ignores: set = field(default_factory=set)


class PlayedMux(Mux):
    name = "herdr"
    submits = True

    def __init__(self, store):
        self.store = store
        self.panes = {"master": Pane("working")}
        self.opened = []
        self.starts = []
        self.shape = (200, 50)
        self.ignores = set()

    def own_pane(self):
        return "master"

    def claim(self, seat):
        return ""

    def size(self, pane):
        return self.shape

    def open(self, beside, where, cwd, label):
        self.opened.append(where)
        self.panes[name := f"p{len(self.opened)}"] = Pane()
        return name

    def is_vacant(self, seat):
        return seat.pane_id in self.panes and self.status(seat) == "absent"

    def start(self, seat, start):
        self.starts.append([start.kind, *start.args])
        self.panes[seat.pane_id] = Pane("idle", ignores=set(self.ignores))
        return ""

    def status(self, seat):
        return self.panes.get(seat.pane_id, Pane()).status

    def screen(self, pane):
        return self.panes[pane].screen

    def write(self, seat, line):
        pane = self.panes[seat.pane_id]
        pane.prompts.append(line)
        if line.startswith("/"):
            pane.status = pane.status if "exit" in pane.ignores else "absent"
        elif " BOOTSTRAP " not in line:
            pane.status = "working"
        elif "bootstrap" not in pane.ignores:
            self.store.write("reports/000-ready.md", "status: ready\n")

    def press(self, pane, key):
        self.panes[pane].keys.append(key)
        if key not in self.panes[pane].ignores:
            self.panes[pane].status = "absent" if key == "ctrl+d" else "idle"

    def pid(self, seat):
        return os.getpid()

    def close(self, pane):
        del self.panes[pane]

    def session(self, seat):
        return "" if self.status(seat) == "absent" else f"session-{len(self.starts)}"


class Desk:
    def __init__(self, project, folder, slug="demo"):
        self.project = project
        self.warnings = []
        self.clock = PlayedClock()
        self.store = PairStore(folder, self.warnings.append, self.clock)
        self.mux = PlayedMux(self.store)
        self.channel = Channel(self.store, self.mux)
        creation.init(self.store, slug, project.path, self.mux)

    @property
    def pane(self):
        return self.mux.panes[self.store.state.sidekick.pane_id]

    @property
    def master(self):
        return self.mux.panes["master"]

    def spawn(self, kind="claude", **options):
        return sessions.spawn(self.channel, sessions.Spawn(kind, **options)).printed

    def brief(self, slug="work", **values):
        return fill_brief(drafts.new_brief(self.store, slug), **values).stem

    def send(self, unit):
        return sending.dispatch(self.channel, unit, None).printed

    def running(self, slug="work", **values):
        self.send(unit := self.brief(slug, **values))
        return unit

    def answer(self, name, status="done", more="", then="idle"):
        """The sidekick writes a report, and by default ends its turn."""
        head = self.project.git("rev-parse", "HEAD")
        self.pane.status = then
        return self.store.write(f"reports/{name}.md", f"status: {status}\nhead: {head}\n{more}")

    def finish(self, name, status="done", **options):
        return sidekick.finish(self.channel, str(self.answer(name, status, **options))).printed

    def judge(self, unit, verdict="revise", despite=None):
        return verdicts.give(self.store, unit, verdict, despite).printed

    def wait(self, seconds=540):
        return waiting.wait(self.channel, seconds)

    def discussed(self, status, slug="design"):
        """One plan round. Returns the plan and the outcome."""
        plan = fill(drafts.new_plan(self.store, slug), Design="Use a cursor.").stem
        self.clock.after(20, lambda: self.answer(plan, status, "## Position\nOffsets suffice."))
        return plan, sending.discuss(self.channel, plan, 540)

    def draft_steer(self, unit, supersedes=None, force=False, withdraw=False, **values):
        path = drafts.new_steer(self.store, unit, supersedes, force=force, withdraw=withdraw)
        return fill(path, **{"kind": "withdraw" if withdraw else "redirect", **values}).stem

    def steer(self, name, seconds=0, **options):
        return steering.steer(self.channel, name, seconds, **options)

    def step(self, text="two\n", resolves=""):
        sha = self.project.commit("step", **{"src/app.py": text})
        sidekick.step(self.store, sha, "a step", resolves)
        return sha

    def note(self, unit, status="blocking", **values):
        values = {"Blocking": "- wrong" if status == "blocking" else "- none", **values}
        draft = fill(drafts.new_note(self.store, unit), status=status, **values)
        return steering.note(self.channel, str(draft)).printed
