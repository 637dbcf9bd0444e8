"""Against mulch, which keeps an agent's notes in JSON Lines files."""

import itertools
import json
import os
from functools import partial
from pathlib import Path

from . import stores, timing
from .comparisons import NXM, NXS, remember_command
from .timing import paired, run

SIZE = 880


def filled_mulch(root, prefix, facts):
    """Returns what runs a mulch command, in a project that has the facts."""
    modules = Path(prefix, "node_modules")
    bun, script = next(modules.glob("@oven/bun-*/bin/bun")), "@os-eco/mulch-cli/src/cli.ts"
    stores.git(root, "init", "-q", "theirs")
    theirs = partial(run, root / "theirs", bun, modules / script)
    theirs("init")
    for domain in sorted({fact["category"] for fact in facts}):
        theirs("add", domain)
        records = [
            {"type": "convention", "content": fact["body"], "classification": "foundational"}
            for fact in facts
            if fact["category"] == domain
        ]
        (root / "batch.json").write_text(json.dumps(records))
        theirs("record", domain, "--batch", root / "batch.json")
    return theirs


def mulch(root):
    prefix, facts = os.environ.get("NXS_BENCH_MULCH"), [*map(stores.fact, range(SIZE))]
    if not prefix and not timing.in_place_of_pairs:
        print("NXS_BENCH_MULCH is not set: skipping the rows against mulch")
        return
    (repo,) = stores.team(root, SIZE, "ours")
    theirs = None if timing.in_place_of_pairs else filled_mulch(root, prefix, facts)
    words = facts[500]["body"].split()[:2]
    result = paired(
        partial(run, repo, NXM, "search", *words), lambda: theirs("search", " ".join(words)), 21
    )
    yield f"nxm search, {SIZE}", "mulch search", 0.17, result
    result = paired(partial(run, repo, NXS, "prime"), lambda: theirs("prime"), 21)
    yield f"nxs prime, {SIZE}", "mulch prime", 0.17, result
    numbers = itertools.count(10**6)
    result = paired(
        lambda: run(repo, *remember_command(next(numbers))),
        lambda: theirs(
            "record", "rules", "--type", "convention", stores.fact(next(numbers))["body"]
        ),
        21,
    )
    yield f"nxm remember, {SIZE}", "mulch record", 0.5, result
