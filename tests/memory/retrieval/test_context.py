import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitstore import NxsError
from gitstore.base.globs import matches
from tests.repos import Clone


def keys(repo, *task, **work):
    return [memory.key for memory in repo.ws.memory.context(*task, **work).memories]


def load(repo, *records):
    repo.ws.memory.import_from(io.BytesIO("".join(json.dumps(r) + "\n" for r in records).encode()))


def filler(count, **fields):
    line = "filler line with nothing in it " * 3
    return [
        {"key": f"f{n}", "body": f"filler{n}", "introduction": line, **fields} for n in range(count)
    ]


def test_words_and_identifiers_rank_the_best_match_first(repo):
    load(repo, *filler(20))
    repo.remember("retry", "chargeCard is retried twice.", introduction="payments get two retries")
    repo.remember("cards", "The card table is sharded.", introduction="sharding")
    repo.remember("db", "本番のデータベースは読み取り専用です", introduction="-")
    assert keys(repo, "Why does charge_card retry the payment?") == ["retry", "cards"]
    assert keys(repo, "データベースを直す") == ["db"]
    assert keys(repo, "hi, how are you?") == []


def test_a_path_finds_what_covers_it_applies_to_it_or_names_it(repo):
    repo.commit(**{"src/api/export.py": "1", "src/cli/export.py": "1", "tests/test_a.py": "1"})
    repo.remember("file", about="src/api/export.py")
    repo.remember("folder", about="src")
    repo.remember("glob", applies="*.{py,pyi}", category="rules")
    repo.remember("named", "Pages are cut in `api/export.py`.")
    repo.remember("other", "See src/cli/export.py.", applies="tests/**")
    repo.remember("unclear", "export.py is slow")
    found = repo.json("nxm", "context", "--path", "export.py", cwd=repo / "src/api")
    assert [(memory["key"], memory["why"]) for memory in found["memories"]] == [
        ("file", "about src/api/export.py"),
        ("folder", "about src"),
        ("glob", "applies to *.py"),
        ("named", "names api/export.py"),
    ]
    assert found["omitted"] == 0
    assert set(keys(repo, paths="tests/test_a.py")) == {"glob", "other"}
    assert set(keys(repo, paths=["src/cli"])) == {"folder", "other"}
    assert "- **glob**: about glob [rule]\n" in repo.ws.memory.context(paths="x.py").text


@pytest.mark.parametrize(
    "frame",
    [
        'File "/home/runner/work/shop/src/export.py", line 3, in run',
        r"at run (C:\builds\shop\src\export.py:3:1)",
        "./src/export.py:3: AssertionError",
        "it must be in export.py.",
    ],
)
def test_a_path_in_the_task_counts_however_it_is_spelled(repo, frame):
    repo.commit(**{"src/export.py": "1"})
    repo.remember("tied", "Nothing alike.", about="src/export.py")
    assert repo.ws.memory.context(frame).memories[0].why == "about src/export.py"


def test_a_task_of_a_mebibyte_is_read_to_its_end_and_a_longer_one_is_refused(repo):
    repo.remember("needle", "The flux capacitor overheats.")
    noise = " ".join(f"w{n}/x{n}.py" for n in range(4000))
    task = (noise * 30)[: 2**20 - 20] + " fluxCapacitor"
    assert repo.json("nxm", "context", "-", stdin=task)["memories"][0]["key"] == "needle"
    assert "limit" in repo.refusal("nxm", "context", "-", stdin=task + noise)["msg"]


def test_a_memory_on_a_board_item_appears_only_for_that_item(repo):
    item, other = (repo.ws.board.create(title).id for title in ("Page the export", "Else"))
    repo.remember("cutoff", "The export's cutoff.", scope="item", refs=item, about="README")
    repo.remember("paging", "Exports are paged.")
    assert keys(repo, "export cutoff", paths="README") == ["paging"]
    assert keys(repo, "export cutoff", item=other) == ["paging"]
    assert keys(repo, item=item[-4:]) == ["cutoff", "paging"]
    with pytest.raises(NxsError, match="no item"):
        keys(repo, item="nope")


def test_changed_ties_and_removed_files_are_marked_and_other_names_are_not(repo):
    repo.commit(**{"a.py": "1", "lib/old.py": "1", "lib/kept.py": "1", "lib/new.py": "1"})
    repo.remember("tied", "quirk", about="a.py")
    repo.remember("gone", "quirk in lib/old.py")
    repo.remember("deleted", "quirk in lib/new.py")
    repo.remember("sound", "quirk in lib/kept.py, like example.com/x.js and vendor/never.py")
    (repo / "lib/old.py").unlink()
    repo.commit(**{"a.py": "2", "lib/kept.py": "2"})
    (repo / "lib/new.py").unlink()
    found = repo.ws.memory.context("quirk")
    assert {memory.key: (memory.stale, memory.stale_reason) for memory in found.memories} == {
        "tied": (True, "a.py has changed"),
        "gone": (True, "lib/old.py has gone"),
        "deleted": (True, "lib/new.py has gone"),
        "sound": (False, None),
    }
    assert "about gone [stale: lib/old.py has gone]\n" in found.text


def test_a_tie_follows_a_rename(repo):
    repo.commit(**{"old.py": "some content\n"})
    repo.remember("tied", about="old.py")
    repo.git("mv", "old.py", "new.py")
    repo.commit()
    assert keys(repo, paths="new.py") == ["tied"]


def test_every_budget_holds_and_the_rest_is_counted(repo):
    load(repo, *filler(100))
    for budget in (256, 300, 1000, None):
        found = repo.ws.memory.context("filler", budget=budget)
        assert (budget or 6000) - 150 < len(found.text.encode()) <= (budget or 6000)
        assert len(found.memories) + found.omitted == 100
        assert found.text.endswith(f"{found.omitted} more did not fit.\n")


def test_no_work_and_a_path_outside_are_refused(repo):
    for words, cause in (([], "--path"), ([" "], "--path"), (["--path", "../x"], "outside")):
        assert cause in repo.refusal("nxm", "context", *words)["msg"]


def test_applies_is_a_register_of_its_own_that_an_export_carries(repo, tmp_path):
    words = ("--applies", "tests\\**, ./*.{a,b}", "--applies", "docs/")
    record = repo.json("nxm", "remember", "t", "--key=k", "--introduction=i", *words)
    assert len(record) == 10
    repo.remember("k", "another text")
    exported = repo.run("nxm", "export").stdout
    assert json.loads(exported)["applies"] == ["/*.{a,b}", "docs/", "tests/**"]
    other = Clone(tmp_path / "other")
    repo.git("init", "-q", other.path)
    other.init().run("nxm", "import", "--from", "-", stdin=exported)
    assert keys(other, paths="tests/unit/x.py") == ["k"]
    repo.run("nxm", "classify", "k", "--applies", "")
    assert keys(repo, paths="tests/unit/x.py") == []
    for pattern in ("../x", "!x", "{a,b}" * 30):
        assert repo.refusal("nxm", "classify", "k", "--applies", pattern)["kind"] == "validation"


def test_patterns_match_what_gitignore_matches(repo):
    step = st.sampled_from(["a", "b", "*", "**", "?", "a*", "*.py", "[ab]"])
    patterns = st.tuples(st.sampled_from(["", "/"]), st.lists(step, min_size=1, max_size=3))
    names = ["a", "b", "ab", "a.py"]
    paths = [f"{x}/{y}/{z}.py" for x in names for y in names for z in "ac"] + ["c.py", "a/c.py"]

    @given(patterns)
    def agree(drawn):
        pattern = drawn[0] + "/".join(drawn[1])
        repo.write(".gitignore", pattern)
        ignored = repo.git("check-ignore", "--no-index", *paths, code=None).split()
        assert [path for path in paths if matches(pattern, path)] == ignored

    agree()
