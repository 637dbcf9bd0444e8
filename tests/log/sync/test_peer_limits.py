"""What a peer sends is checked before the ref moves."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitstore import NxsError
from gitstore.git.commits import add_commit, read_commit
from gitstore.git.trees import FILE, FOLDER, Entry
from gitstore.log.refs import LOG, NOTES
from gitstore.log.state import path_of
from gitstore.log.sync import limits
from tests.repos import OUTER_ENV, copied

TRACKED = "refs/nxs-remotes/origin/log"


def forged(clone, parent, change):
    """A commit on `parent` with the root entries that `change(trees)` gives."""
    log = clone.ws.log
    trees = log.trees()
    root = trees.update(read_commit(trees.objects, parent).tree, change(trees))
    commit = add_commit(trees.objects, root, [parent], "forged", log.writer, 2**31)
    trees.objects.flush()
    return commit


def nested(trees, levels, width, entry):
    for _ in range(levels):
        entry = Entry(FOLDER, trees.store({f"n{n}": entry for n in range(width)}))
    return entry


def entity(key, clock, value="text"):
    write = {"stamp": [clock, "a"], "replica": "r", "author": "x", "time": "t", "value": value}
    register = {"seen": {"r": [clock, "a"]}, "writes": [write]}
    return json.dumps({"key": key, "born": [1, "a"], "registers": {"body": register}}).encode()


def stamped(clock):
    return lambda t: {f"state/{path_of('memory', 'z')}": t.file(entity("z", clock))}


HOSTILE = {
    "paths": lambda t: {"state/x": nested(t, 7, 10, t.file(b"x"))},
    "empty folders": lambda t: {"state/x": nested(t, 7, 10, Entry(FOLDER, t.store({})))},
    "repeated bytes": lambda t: {"state/x": nested(t, 3, 10, t.file(bytes(2**20)))},
    "depth": lambda t: {"junk": nested(t, 400, 1, t.file(b"x"))},
    "size": lambda t: {"ops.json": t.file(bytes(limits.MAX_FILE + 1))},
    "stamp": stamped(2**62 - 1),
    "clock": lambda t: {"meta.json": t.file(b'{"clock":%d,"format":1}' % (2**61 - 1))},
    "name": lambda t: {"state/x": Entry(FOLDER, t.store({"a/b": t.file(b"x")}))},
}


@pytest.fixture
@copied
def synced(repo):
    repo.remember("k")
    repo.ws.sync()
    return repo


@pytest.mark.parametrize("kind", HOSTILE)
def test_it_is_refused_and_the_named_remedy_works(team, synced, kind):
    good = synced.tip
    bad = forged(synced, good, HOSTILE[kind])
    if kind in ("depth", "size"):  # Buried under a commit that is sound.
        bad = synced.git("commit-tree", "-p", bad, "-m", "sound", f"{good}^{{tree}}")
    synced.git("push", "-q", "origin", f"{bad}:{LOG}")
    synced.git("update-ref", TRACKED, bad)
    assert (set(synced.bodies()), synced.tip) == ({"k"}, good)
    assert "not joined" in synced.warnings[0]
    with pytest.raises(NxsError) as caught:
        synced.ws.sync()
    assert (caught.value.kind, synced.tip) == ("sync", good)
    assert bad not in synced.git("rev-list", "--all", "--reflog")
    synced.remember("later")
    synced.run(*caught.value.remedy.split("`")[1].split())
    synced.ws.sync()
    assert team.remote.tip == synced.tip


@pytest.mark.parametrize("kind", ["new blob", "held blob", "tree", "tag"])
def test_a_log_that_is_no_commit_is_refused(synced, kind):
    good = synced.tip
    text = synced.git("cat-file", "commit", good)
    synced.git("tag", "-am", "a tag", "tag", good)
    names = {"held blob": f"{good}:meta.json", "tree": f"{good}^{{tree}}", "tag": "refs/tags/tag"}
    names["new blob"] = synced.git("hash-object", "-w", "--stdin", stdin=text)
    synced.git("push", "-qf", "origin", f"{names[kind]}:{LOG}")
    with pytest.raises(NxsError, match="is no commit"):
        synced.ws.sync()
    assert synced.tip == good


def test_a_repair_does_not_take_in_what_was_refused(team, synced):
    laptop = team.member("laptop", "-c", "user.name=alice")
    with laptop.ws.log.write() as tx:
        tx.clock = 2**62 - 1
        tx.put("memory", "z", "remember", {"body": "last word"})
    laptop.ws.sync()
    with pytest.raises(NxsError, match="clock"):
        synced.ws.sync()
    synced.ws.doctor(repair=True)
    assert set(synced.bodies()) == {"k"}


def test_the_limits_can_be_switched_off(synced):
    synced.git("update-ref", TRACKED, forged(synced, synced.tip, HOSTILE["stamp"]))
    synced.git("config", "nxs.noLimits", "true")
    assert set(synced.bodies()) == {"k", "z"}


def test_a_memory_at_the_highest_clock_can_be_forgotten_everywhere(team, synced):
    edge = forged(synced, synced.tip, stamped(limits.highest_clock()))
    synced.git("update-ref", TRACKED, edge)
    synced.ws.memory.forget("z")
    synced.ws.sync()
    assert set(team.member("bob").bodies()) == {"k"}


def test_an_import_of_any_size_is_accepted(team, synced, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE", 2**21)
    with synced.ws.log.write() as tx:
        for n in range(3):
            tx.put("memory", f"big{n}", "import", {"body": "x" * 2**20})
    synced.ws.sync()
    assert len(team.member("bob").bodies()) == 4


def test_hostile_notes_do_not_stop_the_log(team, synced):
    good = synced.git("rev-parse", NOTES)
    bad = forged(synced, good, HOSTILE["paths"])
    synced.git("push", "-q", "origin", f"{bad}:{NOTES}")
    synced.remember("later")
    assert synced.ws.sync().sent == 1
    assert bad not in synced.git("rev-list", NOTES)
    assert "notes were not merged" in synced.warnings[0]


def test_much_junk_makes_few_warnings(synced):
    junk = forged(synced, synced.tip, lambda t: {"state/x": nested(t, 3, 10, t.file(b"x"))})
    synced.git("update-ref", TRACKED, junk)
    status = synced.ws.status()
    assert synced.warnings[5:] == ["skipped 995 more like these"]
    assert (len(status.skipped), status.text.count("skipped")) == (1000, 6)
    assert len(synced.ws.doctor().findings) < 20


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)
CLOCKS = st.sampled_from([0, 1, 2**50, 2**61, 2**62, -1])
BLOBS = (
    st.binary(max_size=8)
    | st.builds(entity, st.just("k"), CLOCKS, JSON)
    | st.builds(lambda v: json.dumps(v).encode(), JSON)
    | st.builds(lambda v, c: json.dumps({"format": v, "clock": c}).encode(), JSON, CLOCKS)
)
K = f"state/{path_of('memory', 'k')}"
NAMES = st.sampled_from([*K.split("/"), "meta.json", ".git", "a/b", "\xff\n", "a b"])
NODES = st.recursive(
    st.tuples(st.sampled_from([FILE, FILE, FILE, "100755", "120000", "160000", "40000"]), BLOBS),
    lambda inner: st.lists(st.tuples(NAMES, inner), max_size=3),
    max_leaves=6,
)
PLACES = st.sampled_from(["meta.json", "ops.json", "state", "state/memory", K[:-31], K, K, "x"])


def stored(trees, node):
    """As it is: with names twice or out of order, and modes that lie."""
    if isinstance(node, tuple):
        return Entry(node[0], trees.objects.add("blob", node[1]))
    data = b"".join(trees.encoded({name: stored(trees, inner)}) for name, inner in node)
    return Entry(FOLDER, trees.objects.add("tree", data))


def test_no_tree_of_a_peers_makes_the_log_unreadable(synced):
    base, log = synced.tip, synced.ws.log
    synced.remember("k", "edited")
    start, notes = synced.tip, synced.git("rev-parse", NOTES)

    @settings(max_examples=int(OUTER_ENV.get("NXS_TEST_TREES", 20)))
    @given(st.sampled_from([base, start]), PLACES, NODES)
    def join(parent, place, node):
        log.close()
        (synced / ".git/nxs/cache.sqlite").unlink()
        synced.write(f".git/{LOG}", f"{start}\n")
        theirs = forged(synced, parent, lambda trees: {place: stored(trees, node)})
        synced.write(f".git/{TRACKED}", f"{theirs}\n")
        synced.write(f".git/{NOTES}", f"{notes}\n")
        synced.ws.prime()
        assert synced.ws.memory.history("k")
        synced.remember("k", "again")
        assert synced.bodies()["k"] == "again"
        synced.git("rev-list", "--objects", "--quiet", LOG)

    join()
