"""Three real clones with wrong clocks, against a model that shares no code with the product.

The model is a set of writes for each clone. A write knows the writes that its clone held,
so "did not see each other" is read off directly instead of from version vectors.
"""

import itertools
import os
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from gitstore import NxsError
from tests.depth import IN_DEPTH
from tests.repos import Team, sync_all

CLONES = st.integers(0, 2)
SKEW = st.sampled_from([-(10**8), 0, 0, 10**8])
KEYS = st.sampled_from(["a", "b"])
ITEMS = st.integers(0, 2)
RANKS = {"architecture": 0, "rules": 1, "misc": 2, None: 3}


@dataclass(frozen=True, eq=False)
class Write:
    clock: int
    op: str
    author: str
    key: str
    values: dict
    saw: frozenset


class Model:
    def __init__(self):
        self.writes = frozenset()

    def on(self, key, register=None):
        found = [w for w in self.writes if w.key == key and register in (None, *w.values)]
        return sorted(found, key=lambda write: (write.clock, write.op))

    def value(self, key, register):
        return next((w.values[register] for w in reversed(self.on(key, register))), None)

    def unseen(self, key, register):
        """The values of the writes that no other write to the register has seen."""
        writes = self.on(key, register)
        return [w.values[register] for w in writes if not any(w in v.saw for v in writes)]

    def disputed(self, key, register):
        return len(set(self.unseen(key, register))) > 1

    def changed(self, key, values):
        return {n: v for n, v in values.items() if self.value(key, n) != v or self.disputed(key, n)}

    def memories(self):
        def order(key):
            first = self.on(key)[0]
            return RANKS[self.value(key, "category")], first.clock, first.op

        live = sorted((key for key in "ab" if self.value(key, "body")), key=order)
        return [
            (k, self.value(k, "body"), self.value(k, "introduction"), self.value(k, "category"))
            for k in live
        ]

    def reaches(self, start, goal, items):
        reached = {start}
        for _ in items:
            reached |= {b for a in reached for b in items if self.value(a, b)}
        return goal in reached


class World(RuleBasedStateMachine):
    def __init__(self, root, reached):
        super().__init__()
        self.reached = reached
        self.seconds = itertools.count(1_800_000_000, 7)
        os.environ["NXS_NOW"] = "1971-01-01T00:00:00Z"
        team = Team(root)
        first = team.member("u0")
        self.items = [first.ws.board.create("new").id for _ in range(3)]
        self.thread = first.ws.chat.send("hello", to="u1").thread
        first.ws.sync()
        self.clones = [first, team.member("u1"), team.member("u2")]
        self.models = [Model() for _ in self.clones]
        self.remote = frozenset()

    def act(self, at, skew, key, values, action):
        """Do `action`, which must write one op exactly if the model has `values` to write."""
        seconds = next(self.seconds) + skew
        os.environ["NXS_NOW"] = datetime.fromtimestamp(seconds, UTC).isoformat()
        clone, model = self.clones[at], self.models[at]
        before = clone.ws.log.tip()
        action(clone.ws)
        assert (clone.ws.log.tip() != before) == bool(values)
        if values:
            clock = max([seconds * 1000, *(write.clock + 1 for write in model.writes)])
            # Equal clocks are settled by the op's random id, which only the product knows.
            op = clone.git("show", "refs/nxs/log:ops.json").split('"id":"')[1][:16]
            model.writes |= {Write(clock, op, f"u{at}", key, values, model.writes)}

    def refused(self, at, action):
        with pytest.raises(NxsError):
            action(self.clones[at].ws)

    @rule(at=CLONES, skew=SKEW, key=KEYS, body=st.sampled_from("xyz"), line=st.sampled_from("pq"))
    def remember(self, at, skew, key, body, line):
        both = {"body": body, "introduction": line}
        values = self.models[at].changed(key, both)
        values = both if "body" in values else values
        self.act(
            at, skew, key, values, lambda ws: ws.memory.remember(body, key=key, introduction=line)
        )

    @rule(at=CLONES, skew=SKEW, key=KEYS, category=st.sampled_from(list(RANKS)))
    def classify_or_forget(self, at, skew, key, category):
        def action(ws):
            ws.memory.classify(key, category=category) if category else ws.memory.forget(key)

        if self.models[at].value(key, "body") is None:
            self.refused(at, action)
        else:
            values = {"category": category} if category else {"body": None}
            self.act(at, skew, key, self.models[at].changed(key, values), action)

    @rule(
        at=CLONES,
        skew=SKEW,
        item=ITEMS,
        values=st.sampled_from([{"title": "t"}, {"title": "u"}, {"priority": "P0"}]),
    )
    def update(self, at, skew, item, values):
        item = self.items[item]
        changed = self.models[at].changed(item, values)
        self.act(at, skew, item, changed, lambda ws: ws.board.update(item, **values))

    @rule(at=CLONES, skew=SKEW, pair=st.sampled_from([(0, 1), (1, 0), (1, 2), (2, 2)]))
    def toggle_dependency(self, at, skew, pair):
        item, blocker = (self.items[n] for n in pair)
        model = self.models[at]
        if model.value(item, blocker):
            self.act(
                at,
                skew,
                item,
                {blocker: False},
                lambda ws: ws.board.remove_dependency(item, blocker),
            )
        elif model.reaches(blocker, item, self.items):
            self.refused(at, lambda ws: ws.board.add_dependency(item, blocker))
        else:
            self.act(
                at, skew, item, {blocker: True}, lambda ws: ws.board.add_dependency(item, blocker)
            )

    @rule(at=CLONES, skew=SKEW)
    def claim(self, at, skew):
        item = self.items[0]
        if self.models[at].value(item, "claim"):
            self.refused(at, lambda ws: ws.board.claim(item))
        else:
            self.act(at, skew, item, {"claim": f"u{at}"}, lambda ws: ws.board.claim(item))

    @rule(at=CLONES, skew=SKEW)
    def reply(self, at, skew):
        text = f"reply {next(self.seconds)}"
        self.act(at, skew, "chat", {"text": text}, lambda ws: ws.chat.reply(self.thread, text))

    @rule(at=CLONES)
    def sync(self, at):
        self.clones[at].ws.sync()
        self.remote = self.models[at].writes = self.remote | self.models[at].writes
        self.compare(self.clones[at].ws, self.models[at])

    def compare(self, ws, model):
        assert [
            (m.key, m.body, m.introduction, None if m.category == "unsorted" else m.category)
            for m in ws.memory.index()
        ] == model.memories()
        conflicts = {
            (conflict.key, dispute.register): {v.value for v in (dispute.winner, *dispute.rivals)}
            for conflict in ws.memory.conflicts()
            for dispute in conflict.registers
        }
        registers = itertools.product("ab", ("body", "introduction", "category"))
        assert conflicts == {r: set(model.unseen(*r)) for r in registers if model.disputed(*r)}

        cyclic = {entry.item.id for entry in ws.board.blocked() if entry.cycle}
        for item in ws.board.list():
            needs = tuple(other for other in sorted(self.items) if model.value(item.id, other))
            assert item.depends_on == needs
            assert item.title == (model.value(item.id, "title") or "new")
            assert item.priority == (model.value(item.id, "priority") or "P2")
            assert item.assignee == model.value(item.id, "claim")
            assert (item.id in cyclic) == any(model.reaches(n, item.id, self.items) for n in needs)
        two_claims = model.disputed(self.items[0], "claim")
        assert bool(ws.status().lost_claims) == two_claims

        replies = model.on("chat")
        assert [m.body for m in ws.chat.show(self.thread)[1:]] == [
            w.values["text"] for w in replies
        ]
        assert not any(later in w.saw for w, later in itertools.combinations(replies, 2))

        situations = {
            "conflict": conflicts,
            "cycle": cyclic,
            "two claims": two_claims,
            "add against remove": any(model.disputed(a, b) for a in self.items for b in self.items),
            "different fields": any(
                a.key == b.key and a not in b.saw and b not in a.saw
                for a in model.writes
                for b in model.writes
                if "title" in a.values and "priority" in b.values
            ),
            "reply under a wrong clock": any(w.clock % 1000 for w in replies),
        }
        self.reached.update(name for name, happened in situations.items() if happened)

    def teardown(self):
        sync_all(*self.clones)
        everything = Model()
        everything.writes = frozenset().union(*(model.writes for model in self.models))
        for clone in self.clones:
            self.compare(clone.ws, everything)
        assert len({clone.doc for clone in self.clones}) == 1
        assert self.clones[0].ws.doctor().ok


def test_clones_converge_on_the_model_with_identical_documents(tmp_path):
    runs, reached = itertools.count(), set()
    run_state_machine_as_test(
        lambda: World(tmp_path / str(next(runs)), reached),
        settings=settings(max_examples=24 if IN_DEPTH else 4, stateful_step_count=50),
    )
    assert "conflict" in reached


def test_each_kind_of_race_converges_on_the_model(tmp_path):
    """Random runs may miss a race, so one run through the same machine has them all."""
    world = World(tmp_path, set())
    world.remember(0, 0, "a", "x", "p")
    world.remember(1, 10**8, "a", "y", "q")
    world.update(0, 0, 0, {"title": "t"})
    world.update(1, 0, 0, {"priority": "P0"})
    world.toggle_dependency(0, 0, (0, 1))
    world.toggle_dependency(1, 0, (1, 0))
    for at in (0, 2, 2):
        world.toggle_dependency(at, 0, (1, 2))
    world.claim(0, 0)
    world.claim(2, 0)
    world.reply(1, 10**8)
    world.sync(1)
    world.sync(2)
    world.reply(2, -(10**8))
    world.teardown()
    assert len(world.reached) == 6
