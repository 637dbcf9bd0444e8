"""A cache that is filled or advanced by more entities than are read one by one."""

import json
import os
import shlex
import shutil

import pytest

from gitstore.log.state import path_of

MANY = 500


@pytest.fixture
def large(repo):
    with repo.ws.log.write() as tx:
        for n in range(MANY):
            tx.put("memory", f"k{n}", "remember", {"body": f"text {n}", "category": "rules"})
    return repo


def lose_cache(repo):
    repo.ws.close()
    shutil.rmtree(repo / ".git/nxs")


def in_path_order():
    return sorted((f"state/{path_of('memory', f'k{n}')}", f"k{n}") for n in range(MANY))


@pytest.mark.usefixtures("any_team")
def test_a_lost_cache_is_filled_as_it_was_without_pygit2(large):
    large.ws.sync()
    primed, bodies = large.json("nxs", "prime"), large.bodies()
    assert bodies == {f"k{n}": f"text {n}" for n in range(MANY)}
    lose_cache(large)
    again = large.run("nxs", "prime", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gitstore.log.cache.mirror" in again.stderr
    assert "pygit2" not in again.stderr
    assert json.loads(again.stdout) == primed
    assert large.bodies() == bodies


def test_what_is_no_entity_is_skipped_and_shifts_none_of_the_others(large):
    (garbled, first), (replaced, second), (other, _) = in_path_order()[400:403]
    large.forge({garbled: "{", f"{garbled}x": ""})
    large.git("replace", *(large.git("rev-parse", f"refs/nxs/log:{p}") for p in (replaced, other)))
    lose_cache(large)
    assert large.run("nxs", "prime").stderr.count("malformed entity") == 2
    bodies = large.bodies()
    assert bodies == {f"k{n}": f"text {n}" for n in range(MANY) if f"k{n}" != first}
    assert second in bodies


@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("damage", ["deleted", "swapped"])
def test_a_damaged_object_among_many_is_named(large, place, damage):
    path, key = in_path_order()[place]
    loose = []
    for text in ("an older text", "the text"):
        large.remember(key, text)
        oid = large.git("rev-parse", f"refs/nxs/log:{path}")
        loose.append(large / f".git/objects/{oid[:2]}/{oid[2:]}")
    loose[1].unlink()
    if damage == "swapped":
        shutil.copy(*loose)
    lose_cache(large)
    assert f"git object {oid} of the log is missing" in large.run("nxs", "prime", code=1).stderr


@pytest.mark.skipif(os.name == "nt" or "NXS_BACKEND" in os.environ, reason="needs sh and pygit2")
def test_a_reader_that_dies_is_no_damage(large):
    path, key = in_path_order()[-1]
    oid = large.git("rev-parse", f"refs/nxs/log:{path}")
    git = shlex.quote(shutil.which("git"))
    script = f"""case "$*" in *--batch) ;; *) exec {git} "$@";; esac
while read -r oid && [ "$oid" != {oid} ]; do echo "$oid"; done | {git} "$@\""""
    env = {"PATH": f"{large.hook('bin/git', script).parent}{os.pathsep}{os.environ['PATH']}"}
    lose_cache(large)
    assert large.json("nxm", "recall", key, env=env)["body"] == f"text {key[1:]}"


def test_a_log_that_has_dropped_many_entities_and_changed_others_is_followed(large):
    assert len(large.bodies()) == MANY
    full = large.tip
    with large.ws.log.write() as tx:
        for n in range(MANY // 2, 2 * MANY):
            tx.put("memory", f"k{n}", "remember", {"body": "later"})
    assert [*large.bodies().values()].count("later") == 2 * MANY - MANY // 2
    large.git("update-ref", "refs/nxs/log", full)
    assert "moved back" in large.run("nxs", "prime").stderr
    assert large.bodies() == {f"k{n}": f"text {n}" for n in range(MANY)}


def test_a_large_write_fills_an_empty_cache_with_its_own_entities_and_the_older_ones(large):
    lose_cache(large)
    with large.ws.log.write() as tx:
        for n in range(MANY // 2, 2 * MANY):
            tx.put("memory", f"k{n}", "remember", {"body": f"later {n}"})
    texts = {f"k{n}": f"{'text' if n < MANY // 2 else 'later'} {n}" for n in range(2 * MANY)}
    assert large.bodies() == texts
