import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitstore import NxsError
from gitstore.base.budget import Budget
from gitstore.memory import view
from gitstore.memory.prime import Line, fitting


def load(repo, rows):
    with repo.ws.log.write() as tx:
        for key, line, category in rows:
            values = {"body": "SECRET BODY", "introduction": line, "category": category}
            tx.put("memory", key, "import", values)


def keys(primed):
    return [line["key"] for line in primed.memories]


@settings(max_examples=200)
@given(st.lists(st.integers(1, 30), max_size=20), st.integers(0, 100))
def test_fit_takes_each_line_that_still_fits(sizes, room):
    lines = [Line(f"0{n:02}", size, f"k{n}", None, "c") for n, size in enumerate(sizes)]
    expected, left = [], room
    for line in lines:
        if line.size <= left:
            expected.append(line)
            left -= line.size

    with closing(sqlite3.connect(":memory:")) as db:
        for statement in view.VIEW.schema:
            db.execute(statement)
        columns = ", ".join(Line._fields[:9])
        insert = f"INSERT INTO memories (listed, {columns}) VALUES (1{', ?' * 9})"
        db.executemany(insert, (line[:9] for line in lines))
        assert fitting(db, ("0", "2"), {}, Budget(room)) == expected


def test_prime_keeps_its_budget_with_10000_memories_of_200_emoji(repo):
    load(repo, [(f"k{n}", "😀" * 200, "rules" if n == 9999 else "misc") for n in range(10_000)])
    out = repo.run("nxs", "prime").stdout
    shown = out.count("- **")
    assert 8300 < len(out.encode()) <= 9216
    assert "- **k9999**" in out
    assert f"{10_000 - shown} more did not fit here; `nxm index`" in out
    assert "SECRET BODY" not in out
    assert repo.json("nxm", "index")["count"] == repo.json("nxs", "prime")["count"] == 10_000


def test_rules_come_first_and_what_is_shown_stays_in_reading_order(repo):
    rows = [("long", "x" * 200, "introduction"), ("short", "x", "architecture")]
    load(repo, rows + [(f"r{n}", "x" * 150, "rules") for n in range(4)])
    assert keys(repo.ws.prime(budget=950)) == ["short", "r0", "r1", "r2", "r3"]
    assert "did not fit" not in repo.ws.prime().text


def test_what_was_filed_or_placed_and_then_the_newest_get_the_room(repo):
    load(repo, [("overview", "x" * 99, "introduction"), ("rule", "x" * 99, "rules")])
    load(repo, [(f"k{n:02}", "x" * 99, "misc") for n in range(40)])
    repo.ws.memory.reorder(["k01"])
    repo.remember("k02", "rewritten", introduction="x" * 99)
    primed = repo.ws.prime(budget=2150)
    assert keys(primed) == ["overview", "rule", "k01", "k02", *(f"k{n}" for n in range(32, 40))]
    assert f"\n## Rules\n\n- **rule**: {'x' * 99}\n\n## Facts\n\n- **k01**" in primed.text
    assert all(word in primed.text for word in ("nxm context", "--category", "--about"))


def test_any_budget_holds_and_no_rule_gives_way_to_a_board_line(repo):
    load(repo, [(f"k{n}", None if n == 3 else "é" * (n * 9 + 1), "rules") for n in range(9)])
    repo.remember("loose")
    repo.ws.board.create("an item")
    repo.ws.chat.send("a question", to="alice")
    for budget in range(256, 2400, 7):
        everything, alone = (repo.ws.prime(budget=budget, memory_only=m) for m in (False, True))
        assert len(everything.text.encode()) <= budget
        assert set(keys(everything)) - {"loose"} == set(keys(alone)) - {"loose"}
        assert ("nxm index" in everything.text) == (len(everything.memories) < 10)
    assert set(everything.sections) == {"board", "chat"}


def test_a_missing_introduction_is_named_and_never_derived(repo):
    load(repo, [("k", None, "misc")])
    text = repo.ws.prime().text
    assert "- **k**: _(no introduction written yet)_\n" in text
    assert "1 memory with no introduction: `nxm classify KEY --introduction" in text


def test_the_budget_comes_from_the_config_and_has_a_floor(repo):
    load(repo, [(f"k{n}", "x" * 100, "misc") for n in range(30)])
    repo.write(".nxs/config.toml", "[prime]\nbudget = 2000\n")
    assert 1800 < len(repo.run("nxm", "prime").stdout.encode()) <= 2000
    with pytest.raises(NxsError, match="256 or more"):
        repo.ws.prime(budget=10)


def test_rules_for_the_whole_project_precede_those_for_paths_and_in_a_class_the_newest_stay(repo):
    repo.remember("old-rule", introduction="x" * 150, category="rules")
    for n in range(8):
        repo.remember(f"p{n}", introduction="x" * 150, category="rules", applies=f"ui/w{n}/**")
    primed = repo.ws.prime(budget=800)
    assert keys(primed) == ["old-rule", "p6", "p7"]
    (line,) = [line for line in primed.text.splitlines() if "p7" in line]
    assert (line.endswith(" [for ui/w7/**]"), line in repo.run("nxm", "index").stdout) == (
        True,
        True,
    )
    repo.ws.memory.classify_all([f"p{n}" for n in range(8)], category="architecture")
    repo.remember("new", introduction="x" * 150, category="architecture")
    assert keys(repo.ws.prime(budget=800)) == ["p7", "new", "old-rule"]


def test_stale_marks_stay_within_the_budget(repo):
    repo.commit(**{"a.py": "1\n"})
    for n in range(12):
        repo.remember(f"k{n}", introduction="x" * 60, about="a.py")
    repo.commit(**{"a.py": "2\n"})
    for budget in range(500, 1400, 150):
        primed = repo.ws.prime(budget=budget)
        assert len(primed.text.encode()) <= budget
        assert primed.text.count("[stale: a.py has changed]") == len(primed.memories) > 0
