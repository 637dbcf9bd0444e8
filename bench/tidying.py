"""`nxm tidy` and `nxs view` against an import of the same store, and the duplicates that are found.

NXS_BENCH_CORPUS names a folder with memories.jsonl, an export. NXS_BENCH_MOMENTS names one with
pairs.jsonl, whose lines have the keys `older` and `newer`, and a `relation` such as duplicate.
"""

import json
import os
import shutil
from functools import partial

from gitstore import Workspace

from . import stores
from .retrieval import lines_of
from .timing import paired, program, run

NXM, NXS = program("nxm"), program("nxs")
_COMMANDS = {"nxm tidy": (NXM, "tidy"), "nxs view": (NXS, "view", "--no-open")}


def tidying(root):
    corpus, moments = map(os.environ.get, ("NXS_BENCH_CORPUS", "NXS_BENCH_MOMENTS"))
    real = lines_of(corpus, "memories.jsonl") if corpus else []
    for size in (1_000, 10_000):
        exports = {"made-up": stores.export(size)}
        if real:
            exports["real"] = _repeated(real, size, root)
        for texts, export in exports.items():
            for name, command in _COMMANDS.items():
                measured = partial(_after_import, root / "new", export, command)
                result = paired(measured, partial(_import, root / "new", export), 3)
                yield f"{name}, {size:,} {texts} texts", "importing them", 2, result
    if not (corpus and moments):
        print("NXS_BENCH_CORPUS or NXS_BENCH_MOMENTS is not set: skipping the duplicates")
        return
    _import(root / "new", _repeated(real, len(real), root))
    print(f"\n{_duplicates(root / 'new', lines_of(moments, 'pairs.jsonl'))}\n")


def _import(repo, export):
    shutil.rmtree(repo, ignore_errors=True)
    return run(stores.empty(repo), NXM, "import", "--allow-secret", "--from", export)


def _after_import(repo, export, command):
    """The first run in a store, which builds whatever it needs in the cache."""
    _import(repo, export)
    return run(repo, *command)


def _repeated(memories, size, root):
    """An export of that size. From the second round on, each memory nearly repeats others."""
    path = root / f"exports/{size}.jsonl"
    path.parent.mkdir(exist_ok=True)
    stores.git(path.parent, "init", "-q")  # As for `stores.export`.
    with path.open("w") as file:
        for number in range(size):
            memory = memories[number % len(memories)]
            if number >= len(memories):
                memory = memory | {"key": f"copy-{number}", "body": f"{memory['body']} #{number}"}
            print(json.dumps(memory), file=file)
    return path


def _duplicates(repo, labelled):
    """For `remember`, the newer of each pair is forgotten and then written again."""
    wanted = [(p["older"], p["newer"]) for p in labelled if p["relation"] == "duplicate"]
    heard, named = [], 0
    with Workspace.open(repo, warn=heard.append) as ws:
        listed = [{*chore.keys} for chore in ws.memory.tidy() if chore.kind == "duplicate"]
        for older, newer in wanted:
            memory = ws.memory.recall(newer)
            ws.memory.forget(newer)
            heard.clear()
            line = memory.introduction
            ws.memory.remember(memory.body, key=newer, introduction=line, allow_secret=True)
            named += any(older in warning for warning in heard)
    found = sum({*pair} in listed for pair in wanted)
    return (
        f"Of {len(wanted)} labelled duplicates, `nxm tidy` finds {found} in {len(listed)} pairs, "
        f"and `nxm remember` names {named}."
    )
