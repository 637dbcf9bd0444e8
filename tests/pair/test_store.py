import json
import subprocess
import sys

import pytest

from gitstore.pair import overview
from gitstore.pair.exchange import sidekick
from gitstore.pair.record import creation, units
from gitstore.pair.record.store import PairStore
from tests.pair.desk import refused
from tests.repos import Clone

NASTY = 'a\tb\nc\r\\n $(touch pwned) `x` "; \x1b[2J\u2028 é'
WRITER = """
import sys
from gitstore.pair import overview
from gitstore.pair.exchange import sidekick
from gitstore.pair.record import drafts
from gitstore.pair.record.store import PairStore

store = PairStore.open(sys.argv[1], sys.exit)
print(flush=True)
sys.stdin.readline()
for number in range(15):
    overview.log(store, sys.argv[2], str(number), "", "", "")
    sidekick.progress(store, f"{sys.argv[2]} {number}")
    drafts.new_brief(store, sys.argv[2])
    with store.edit() as state:
        state.sidekick.generation += 1
"""


def test_both_agents_can_write_at_once(desk):
    unit = desk.running()
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, desk.store.path, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for name in ("master", "sidekick")
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    for writer in writers:
        with writer:
            assert writer.wait() == 0
    store = desk.store
    assert [name[:3] for name in store.names("briefs")] == [f"{n:03d}" for n in range(1, 32)]
    assert len(units.load(store, unit).progress) == 30 == store.state.sidekick.generation - 1
    assert len(store.text("decisions.tsv").splitlines()) == 31
    assert sum(event.name in ("log", "progress") for event in store.events()) == 60


def test_any_text_stays_in_its_cell_and_line(desk):
    store, unit = desk.store, desk.running()
    overview.log(store, NASTY, NASTY, "=1+1", "", "-")
    sidekick.step(store, desk.project.commit(), NASTY)
    sidekick.progress(store, NASTY)
    assert store.table("decisions.tsv", *[".*"] * 6)[1][1:] == [NASTY, NASTY, "=1+1", "", "-"]
    assert units.steps(store, unit)[0].summary == NASTY
    assert len(store.text(f"progress/{unit}.md").splitlines()) == 2
    assert {line.count("\t") for line in store.text("events.tsv").splitlines()} == {5}
    with refused(1, "needs a phase"):
        overview.log(store, "", "x", "", "", "")


def test_init_again_keeps_the_documents_and_mends_a_lost_pair_json(desk):
    store = desk.store
    store.write("standing-orders.md", "1. mine\n")
    for damage in ("{", '{"slug": "demo", "sent": {"epoch": "x"}}', "[]"):
        store.write("pair.json", damage)
        with refused(1, "pair.json is damaged"):
            overview.status(desk.channel)
    (store.path / "pair.json").unlink()
    creation.init(store, "demo", desk.project.path, desk.mux)
    assert store.text("standing-orders.md") == "1. mine\n"
    assert json.loads(store.text("pair.json"))["master"]["name"] == "demo-master"


def test_init_refusals(bare_desk, project, tmp_path):
    other = Clone(tmp_path / "other")
    project.git("init", "-q", other.path)
    for slug, folder, cwd, words in (
        ("Demo", tmp_path / "s", project.path, "cannot name a pair"),
        ("d" * 23, tmp_path / "s", project.path, "cannot name a pair"),
        ("demo", tmp_path / "s", tmp_path, "not in a git work tree"),
        ("demo", tmp_path / "line\nbreak", project.path, "control character"),
        ("demo", project / "store", project.path, "inside the work tree"),
        ("demo", other.path, project.path, "holds other files"),
        ("second", bare_desk.store.path, project.path, "belongs to the pair 'demo'"),
        ("demo", bare_desk.store.path, other.path, "works on"),
    ):
        with refused(1, words):
            creation.init(PairStore(folder, pytest.fail), slug, cwd, None)
    assert not (tmp_path / "s").exists()


def test_a_tilde_that_names_no_user_is_only_a_name(bare_desk):
    with refused(1, "not a pair store"):
        PairStore.open("~no-such-user", pytest.fail)
    with refused(1, "is not there"):
        bare_desk.store.resolve("briefs", "~no-such-user/001-work.md")
