"""Writes, syncs and erasures on real clones, against a model that shares no code with them.

The model is a set of writes for each clone, and a set of erased writes. One more clone stays
offline until the end. NXS_TEST_ALL=1 adds random runs to the fixed one.
"""

import itertools
import os
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from gitstore import NxsError
from tests.depth import in_depth
from tests.log.erase.traces import format_of, subjects, traces
from tests.repos import Team, at_once, sync_all

EXAMPLES, STEPS = 40, 30
OFFLINE = 3
ONLINE, ANY = st.integers(0, 2), st.integers(0, OFFLINE)
KEYS = st.sampled_from("ab")


@dataclass(frozen=True)
class Write:
    number: int
    key: str
    op: str

    @property
    def text(self):
        return f"text-{self.number}-of"


class World(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.team, self.numbers = Team(root), itertools.count()
        os.environ["NXS_NOW"] = "2026-01-01T00:00:00Z"
        self.clones = [self.team.member("u0")]
        self.writes, self.erased = [set()], [set()]
        self.remote, self.erased_on_remote = set(), set()
        self.remember(0, "a")
        self.sync(0)
        for at in (1, 2, OFFLINE):
            self.clones.append(self.team.member(f"u{at}"))
            self.writes.append(set(self.remote))
            self.erased.append(set())

    @rule(at=ANY, key=KEYS)
    def remember(self, at, key):
        number = next(self.numbers)
        os.environ["NXS_NOW"] = datetime.fromtimestamp(1_800_000_000 + number * 60, UTC).isoformat()
        text, clone = Write(number, key, "").text, self.clones[at]
        clone.remember(key, f"{text} body", introduction=f"{text} line")
        self.writes[at].add(Write(number, key, clone.ws.memory.history(key)[0].op))

    @rule(at=ONLINE)
    def sync(self, at):
        self.clones[at].ws.sync()
        self.synced(at)

    @rule(at=ANY, key=KEYS)
    def erase_here(self, at, key):
        if not (writes := self.standing(at, key)):
            return
        newest = max(writes, key=lambda write: write.number)
        if newest in self.remote:
            with pytest.raises(NxsError, match="--everywhere"):
                self.clones[at].ws.erase(key, ops=newest.op)
        else:
            self.clones[at].ws.erase(key, ops=newest.op)
            self.erased[at].add(newest)
            self.compare(at)

    @rule(at=ONLINE, key=KEYS)
    def erase_everywhere(self, at, key):
        if writes := {write for write in self.writes[at] | self.remote if write.key == key}:
            self.clones[at].ws.erase(key, everywhere=True)
            self.erased[at] |= writes
            self.synced(at)

    @rule(first=ONLINE, key=KEYS, other=KEYS)
    def erase_twice_at_once(self, first, key, other):
        both = {
            first: self.standing(first, key),
            (first + 1) % 3: self.standing((first + 1) % 3, other),
        }
        both = {
            at: min(writes, key=lambda write: write.number) for at, writes in both.items() if writes
        }
        if len(both) < 2:
            return
        at_once(
            [
                lambda at=at, op=write.op: self.clones[at].ws.erase(ops=op, everywhere=True)
                for at, write in both.items()
            ]
        )
        for at, write in both.items():
            self.remote |= self.writes[at]
            self.erased_on_remote |= self.erased[at] | {write}
        for at in both:
            self.sync(at)

    def standing(self, at, key):
        return {write for write in self.writes[at] - self.erased[at] if write.key == key}

    def synced(self, at):
        self.remote |= self.writes[at]
        self.erased_on_remote |= self.erased[at]
        self.writes[at], self.erased[at] = set(self.remote), set(self.erased_on_remote)
        self.compare(at)

    def compare(self, at):
        clone, erased = self.clones[at], self.erased[at]
        bodies = {}
        for key in {write.key for write in self.writes[at]}:
            writes = [write for write in self.writes[at] if write.key == key]
            texts = {w.op: None if w in erased else f"{w.text} body" for w in writes}
            history = clone.ws.memory.history(key)
            assert {c.op: c.values.get("body") for c in history if c.verb != "erase"} == texts
            bodies[key] = texts[max(writes, key=lambda write: write.number).op]
        assert clone.bodies() == {key: body for key, body in bodies.items() if body}
        if erased:
            assert traces(clone, *(write.text for write in erased)) == []

    def teardown(self):
        sync_all(*reversed(self.clones))
        self.remote = self.remote.union(*self.writes)
        self.erased_on_remote = self.erased_on_remote.union(*self.erased)
        for at in range(len(self.clones)):
            self.synced(at)
        if self.erased_on_remote:
            assert traces(self.team.remote, *(w.text for w in self.erased_on_remote)) == []
        last = self.clones[OFFLINE]
        assert len({(clone.tip, clone.doc) for clone in self.clones}) == 1
        assert sum(line.startswith("remember") for line in subjects(last)) == len(self.remote)
        assert last.ws.doctor().ok


@in_depth
def test_clones_converge_on_the_model_in_which_only_erased_values_are_missing(tmp_path):
    runs = itertools.count()
    run_state_machine_as_test(
        lambda: World(tmp_path / str(next(runs))),
        settings=settings(
            max_examples=EXAMPLES, stateful_step_count=STEPS, phases=[Phase.generate]
        ),
    )


def test_one_run_with_each_kind_of_step(tmp_path):
    world = World(tmp_path)
    world.remember(OFFLINE, "b")
    world.remember(1, "b")
    world.sync(1)
    world.remember(2, "a")
    world.erase_here(2, "a")
    world.erase_here(1, "b")
    world.remember(2, "b")
    world.erase_twice_at_once(0, "a", "b")
    world.remember(0, "a")
    world.remember(OFFLINE, "a")
    world.erase_everywhere(0, "a")
    world.teardown()
    assert format_of(world.team.remote) == 2 and len(world.erased_on_remote) == 4
