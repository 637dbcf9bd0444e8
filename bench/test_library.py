"""The library in a running process: no start-up, fsync on, the document regenerated."""

import itertools

import pytest

from gitstore import Workspace

from . import stores


@pytest.fixture(scope="module", params=stores.SIZES)
def clones(request, tmp_path_factory):
    return stores.team(tmp_path_factory.mktemp("team"), request.param, "ours", "theirs")


@pytest.fixture
def ws(clones):
    with Workspace.open(clones[0]) as opened:
        yield opened


def test_recall(benchmark, ws):
    assert benchmark(ws.memory.recall, "fact-500").key == "fact-500"


def test_prime(benchmark, ws):
    assert benchmark(ws.prime).omitted > 0


def test_remember(benchmark, ws):
    versions = itertools.count(1)

    def remember():
        values = stores.fact(500, next(versions))
        return ws.memory.remember(values.pop("body"), **values)

    assert benchmark.pedantic(remember, rounds=10, warmup_rounds=1).key == "fact-500"


def test_sync(benchmark, ws, clones):
    def ten_new_ops_on_each_side():
        for clone in clones:
            stores.write_facts(clone, 10)
        with Workspace.open(clones[1]) as theirs:
            theirs.sync()

    report = benchmark.pedantic(ws.sync, setup=ten_new_ops_on_each_side, rounds=5, warmup_rounds=1)
    assert (report.received, report.sent) == (10, 10)


def test_next_at_10000_items(benchmark, tmp_path):
    stores.fill_board(stores.empty(tmp_path / "board"), 10_000)
    with Workspace.open(tmp_path / "board") as ws:
        ws.board.next()
        assert len(benchmark(ws.board.next)) == 20
