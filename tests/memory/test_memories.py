import pickle

import pytest

from gitstore import NxsError, Workspace


def order(repo):
    return [memory.key for memory in repo.ws.memory.list(ordered=True)]


def test_author_and_updated_move_only_with_the_text(repo, monkeypatch):
    first = repo.remember("k", "text")
    monkeypatch.setenv("NXS_NOW", "2040-01-01T00:00:00Z")
    bob = Workspace.open(repo.path, actor="bob", warn=repo.warnings.append).memory
    bob.classify("k", category="rules")
    bob.reorder(["k"])
    same = bob.remember("text", key="k", introduction="a better line")
    assert (same.author, same.updated, same.introduction) == (
        "alice",
        first.updated,
        "a better line",
    )
    moved = bob.remember("other", key="k", introduction="line")
    assert (moved.author, moved.updated, moved.category) == ("bob", "2040-01-01T00:00:00Z", "rules")


def test_forget_hides_the_text_and_keeps_the_other_registers(repo):
    repo.remember("k", category="rules", scope="global", refs=" b, a,,b ")
    repo.ws.memory.forget("k")
    for again in (repo.ws.memory.recall, repo.ws.memory.forget):
        with pytest.raises(NxsError, match="no memory 'k'"):
            again("k")
    back = repo.remember("k", "new")
    assert (back.category, back.scope, back.refs) == ("rules", "global", ("a", "b"))


def test_reading_order_is_category_then_placement_then_first_write(repo):
    categories = [None, "zoo", "a-b", "a", "rules", "architecture", "introduction"]
    for n, category in enumerate(categories):
        repo.remember(f"c{n}", category=category)
    for key in ("z", "y", "x"):
        repo.remember(key)
    repo.remember("c0", "edited later")
    assert order(repo) == ["c6", "c5", "c4", "c3", "c2", "c1", "c0", "z", "y", "x"]
    repo.ws.memory.reorder(["x", "y"])
    assert order(repo)[6:] == ["x", "y", "c0", "z"]


def test_on_equal_positions_the_newer_placement_leads(repo):
    for key in "abc":
        repo.remember(key)
    for keys, expected in (("ab", "abc"), ("c", "cab"), ("ab", "acb")):
        repo.ws.memory.reorder(list(keys))
        assert order(repo) == list(expected)
    tip = repo.tip
    repo.ws.memory.reorder(["a", "b"])
    assert repo.tip == tip


@pytest.mark.parametrize("keys", [["a", "nope"], ["a", "a"], []])
def test_a_bad_reorder_writes_nothing(repo, keys):
    repo.remember("a")
    with pytest.raises(NxsError):
        repo.ws.memory.reorder(keys)
    assert repo.ws.memory.recall("a").ordinal is None


def test_each_broken_limit_is_refused_with_its_cause_and_writes_nothing(repo):
    cases = [
        ({"text": " \n"}, "blank"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "\udcff"}, "UTF-8"),
        ({"text": "é" * (2**19 + 1)}, "1048578 bytes"),
        ({"introduction": None}, "--introduction"),
        ({"introduction": "  "}, "empty"),
        ({"introduction": "😀" * 201}, "201 characters"),
        ({"introduction": "a\u2028b"}, "2 lines"),
        ({"key": ""}, "0 characters"),
        ({"key": "k" * 201}, "201 characters"),
        *(({"key": f"a{mark}b"}, "leave out") for mark in " `*\x1b\xa0\x85"),
        ({"key": "-k"}, "starts with '-'"),
        *(({"category": slug}, "slug") for slug in ("Rules", "", "_a", "a" * 65, "a\n")),
        ({"scope": "team"}, "item, project or global"),
        ({"refs": "a b"}, "reference"),
        ({"refs": [f"r{n}" for n in range(101)]}, "101 references"),
        ({"text": "-----BEGIN OPENSSH " + "PRIVATE KEY-----"}, "--allow-secret"),
        ({"introduction": "use ghp_" + "a1" * 18}, "GitHub token"),
        ({"text": "AKIA" + "A" * 16}, "AWS"),
    ]
    tip = repo.tip
    for change, cause in cases:
        with pytest.raises(NxsError, match=cause) as caught:
            repo.ws.memory.remember(**{"text": "text", "introduction": "line", **change})
        assert caught.value.kind == "validation"
    with pytest.raises(NxsError, match="nothing to classify"):
        repo.ws.memory.classify("k")
    assert repo.tip == tip


def test_what_the_limits_allow_is_stored_exactly(repo):
    keys = ["a/b", "../x", ".git", "K", "鍵", "x';DROP--", "%", "😀" * 200]
    for key in keys:
        repo.remember(key, f" {key}\r\n\n", introduction="😀" * 200)
    repo.remember("big", "x" * 2**20)
    repo.remember("token", "AKIA" + "A" * 16, allow_secret=True)
    repo.remember("prose", "a task-management-system-for-very-large-teams and risk-assessment")
    assert [repo.ws.memory.recall(key).body for key in keys] == [f" {key}\r\n\n" for key in keys]
    assert repo.ws.memory.document.check().status == "in_sync"
    repo.fsck()


def test_paths_may_be_path_objects_and_errors_cross_processes(repo):
    repo.remember("k", about=repo / "README")
    assert [memory.key for memory in repo.ws.memory.list(about=repo / "README")] == ["k"]
    with pytest.raises(NxsError) as caught:
        repo.ws.memory.reorder("nope")
    assert pickle.loads(pickle.dumps(caught.value)).msg == "no memory 'nope'"


def test_keys_are_normalised_and_search_ignores_case(repo):
    repo.remember("cafe\u0301", "Die STRAßE", introduction="hidden")
    repo.remember("other", "100% sure")
    assert repo.ws.memory.recall("caf\xe9").key == "caf\xe9"
    for search, keys in (
        ("strasse", ["café"]),
        ("CAFÉ", ["café"]),
        ("%", ["other"]),
        ("hidden", []),
    ):
        assert [memory.key for memory in repo.ws.memory.list(search)] == keys
    assert [memory.key for memory in repo.ws.memory.list(limit=1, offset=1)] == ["other"]
