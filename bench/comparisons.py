"""Each target as a paired measurement. Every function yields (work, against, limit, result)."""

import itertools
import json
import os
import shutil
import sys
from contextlib import nullcontext
from functools import partial

from gitstore import Workspace

from . import stores, timing
from .timing import Server, paired, program, run, seconds

NXM, NXS, NXF = program("nxm"), program("nxs"), program("nxf")
RECALL = (NXM, "recall", "fact-500")
PRIME = (NXS, "prime")
_IMPORTS = "import click, sqlite3, json"
_versions = itertools.count(1)


def remember_command(number=500):
    fact = stores.fact(number, next(_versions))
    options = ("--key", fact["key"], "--introduction", fact["introduction"])
    return NXM, "remember", fact["body"], *options


def python(code):
    return lambda: run(None, sys.executable, "-c", code)


def start_up(root):
    (repo,) = stores.team(root, 10_000, "ours")
    bare, with_pygit2 = python(_IMPORTS), python(f"{_IMPORTS}, pygit2")
    yield "nxm recall", "the imports", 1.3, paired(lambda: run(repo, *RECALL), bare, 61)
    yield "nxs prime", "the imports", 1.6, paired(lambda: run(repo, *PRIME), bare, 61)
    result = paired(lambda: run(repo, *remember_command()), with_pygit2, 41)
    yield "nxm remember", "the imports and pygit2", 1.4, result
    result = paired(lambda: run(repo, *remember_command(10**6 + next(_versions))), with_pygit2, 41)
    yield "nxm remember, a new key", "the imports and pygit2", None, result
    stores.fill_board(repo, 10_000)
    yield (
        "nxf next, 10,000 items",
        "the imports",
        None,
        paired(lambda: run(repo, NXF, "next"), bare, 21),
    )


def peer(root):
    script = os.environ.get("NXS_BENCH_PEER")
    if not script and not timing.in_place_of_pairs:
        print("NXS_BENCH_PEER is not set: skipping the rows against server-memory")
        return
    (repo,) = stores.team(root, 10_000, "ours")
    (repo / ".nxs/config.toml").write_text('[document]\nupdate = "commit"\n')
    with open(root / "memory.jsonl", "w") as file:
        for fact in map(stores.fact, range(10_000)):
            entity = {"type": "entity", "name": fact["key"], "entityType": fact["category"]}
            print(json.dumps(entity | {"observations": [fact["body"]]}), file=file)

    def start_peer():
        if timing.in_place_of_pairs:
            return nullcontext()
        return Server(["node", script], env={**os.environ, "MEMORY_FILE_PATH": file.name})

    def start_and_read():
        servers = []
        took = seconds(lambda: servers.append(start_peer()))
        with servers[0] as server:
            return took + server.call("open_nodes", names=["fact-500"])

    def new_text():
        return stores.fact(500, next(_versions))["body"]

    result = paired(lambda: run(repo, *RECALL), start_and_read, 21)
    yield "nxm recall", "starting the peer and one read", 0.25, result
    with Server([NXS, "mcp", "serve"], cwd=repo) as ours, start_peer() as theirs:
        result = paired(
            lambda: ours.call("memory_show", key="fact-500"),
            lambda: theirs.call("open_nodes", names=["fact-500"]),
            101,
        )
        yield "memory_show", "the peer's read", 0.25, result
        result = paired(
            lambda: ours.call(
                "memory_update", key="fact-500", text=new_text(), introduction="line"
            ),
            lambda: theirs.call(
                "add_observations",
                observations=[{"entityName": "fact-500", "contents": [new_text()]}],
            ),
            61,
        )
        yield "memory_update", "the peer's write", 0.5, result


def _ten_new_ops_on_each_side(ours, theirs):
    for clone in (ours, theirs):
        stores.write_facts(clone, 10)
    with Workspace.open(theirs) as ws:
        ws.sync()


def sync(root):
    ours, theirs = stores.team(root, 10_000, "ours", "theirs")

    def with_nxs():
        _ten_new_ops_on_each_side(ours, theirs)
        return run(ours, NXS, "sync")

    def with_git():
        _ten_new_ops_on_each_side(ours, theirs)
        here = "refs/nxs-remotes/origin"
        fetch = (f"+refs/nxs/log:{here}/log", f"+refs/notes/nxs:{here}/notes")
        took = python(f"{_IMPORTS}, pygit2")() + run(ours, "git", "fetch", "-q", "origin", *fetch)
        run(ours, *RECALL)  # The join, which bare git is not charged for.
        return took + run(ours, "git", "push", "-q", "origin", "refs/nxs/log", "refs/notes/nxs")

    yield (
        "nxs sync, 10 + 10 ops",
        "git fetch, git push, the imports",
        2,
        paired(with_nxs, with_git, 15),
    )


def history(root):
    def first_read(ops):
        def measure():
            clone = root / "clone"
            shutil.rmtree(clone, ignore_errors=True)
            stores.git(root, "clone", "-q", stores.origin(10_000, ops), clone)
            stores.git(clone, "fetch", "-q", "origin", "+refs/nxs/*:refs/nxs-remotes/origin/*")
            return run(clone, *RECALL)

        return measure

    def cold(command):
        shutil.rmtree(warm / ".git/nxs")
        return run(warm, *command)

    (warm,) = stores.team(root, 10_000, "warm")
    for name, command in (("nxm recall", RECALL), ("nxs prime", PRIME)):
        result = paired(partial(cold, command), partial(run, warm, *RECALL), 11)
        yield f"{name} that builds the cache", "a warm nxm recall", 10, result
    yield (
        f"first read, {stores.LARGE:,} ops",
        "10,000 ops",
        1.5,
        paired(first_read(stores.LARGE), first_read(10_000), 7),
    )


def feed(root):
    def log_after(ops):
        clone = root / str(ops)
        stores.git(root, "clone", "-q", stores.origin(min(ops, 10_000), ops), clone)
        run(clone, NXS, "sync")
        run(clone, NXM, "log", "--limit", "20")
        return lambda: run(clone, NXM, "log", "--limit", "20")

    result = paired(log_after(stores.LARGE), log_after(1_000), 41)
    yield f"nxm log --limit 20, {stores.LARGE:,} ops", "1,000 ops", 1.5, result


def status(root):
    with_remote, alone = stores.team(root, 10_000, "ours", "alone")
    stores.git(alone, "remote", "remove", "origin")
    for repo, name in ((with_remote, "nxs status"), (alone, "nxs status, no remote")):
        run(repo, NXS, "hooks", "install", "--sync")
        result = paired(partial(run, repo, NXS, "status"), partial(run, repo, *RECALL), 41)
        yield name, "nxm recall", 1.6, result


def review(root):
    (root / "plain").mkdir()
    (plain,), (reviewed,) = (stores.team(at, 10_000, "ours") for at in (root / "plain", root))
    run(reviewed, NXS, "init", "--review")
    stores.commit_all(reviewed)
    stores.git(reviewed, "push", "-q")
    for name, command in (("nxm recall", RECALL), ("nxs prime", PRIME)):
        result = paired(partial(run, reviewed, *command), partial(run, plain, *command), 61)
        yield f"{name} under review", "without", 1.15, result


def importing(root):
    def import_of(size):
        def measure():
            shutil.rmtree(root / "new", ignore_errors=True)
            return run(stores.empty(root / "new"), NXM, "import", "--from", stores.export(size))

        return measure

    yield (
        f"importing {stores.LARGE:,}",
        "importing 10,000",
        12,
        paired(import_of(stores.LARGE), import_of(10_000), 3),
    )


def growth(root):
    repos = []
    for size in (100_000, 1_000):
        (root / str(size)).mkdir()
        repos += stores.team(root / str(size), size, "ours")
    for name, command in (("nxm recall", RECALL), ("nxs prime", PRIME)):
        large, small = (partial(run, repo, *command) for repo in repos)
        yield f"{name} at 100,000", "at 1,000", 1.3, paired(large, small, 41)


def library(root):
    """The calls of test_library.py at 10,000. They have no other side but another install."""
    ours, theirs = stores.team(root, 10_000, "ours", "theirs")

    def row(name, measure, pairs):
        return f"the library's {name}", None, None, paired(measure, None, pairs)

    def remember():
        values = stores.fact(500, next(_versions))
        return seconds(partial(ws.memory.remember, values.pop("body"), **values))

    def sync():
        _ten_new_ops_on_each_side(ours, theirs)
        return seconds(ws.sync)

    def mean_of(calls, action):
        # One such call is shorter than the time that a waiting process takes to get up to speed.
        return lambda: sum(seconds(action) for _ in range(calls)) / calls

    with Workspace.open(ours) as ws:
        yield row("recall", mean_of(100, partial(ws.memory.recall, "fact-500")), 41)
        yield row("prime", mean_of(10, ws.prime), 41)
        yield row("remember", remember, 21)
        yield row("sync", sync, 7)
    stores.fill_board(stores.empty(root / "board"), 10_000)
    with Workspace.open(root / "board") as ws:
        yield row("next, 10,000 items", mean_of(10, ws.board.next), 21)
