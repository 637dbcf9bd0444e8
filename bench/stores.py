"""Repositories to measure: built once under bench/out, and cloned afresh for each run."""

import json
import os
import random
import subprocess
import sysconfig
from pathlib import Path

from gitstore import Workspace

OUT = Path(__file__).resolve().parent / "out"
SIZES = (1_000, 10_000, 100_000)
LARGE = 100_000
_WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("a", "ei", "o", "u") for c in "lnrstx"]
_CATEGORIES = ("architecture", "rules", "deploy", "testing", "unsorted")


def isolate(home):
    """Keep the user's git config and nxs settings out of the measurements."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "NXM_", "NXS_", "XDG_"))]:
        if not name.startswith("NXS_BENCH"):
            del os.environ[name]
    Path(home, ".gitconfig").write_text(
        "[user]\nname = bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[receive]\nautogc = false\n"
    )
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1")
    # Git's hooks take the first nxs on PATH.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


def git(cwd, *args):
    subprocess.run(["git", *map(str, args)], cwd=cwd, check=True, capture_output=True)


def commit_all(path):
    git(path, "add", "-A")
    git(path, "commit", "-qm", "all")


def fact(number, version=0):
    """A memory with a text of about 300 bytes."""
    pick = random.Random(f"{number} {version}")
    return {
        "key": f"fact-{number}",
        "body": " ".join(pick.choices(_WORDS, k=71)),
        "introduction": " ".join(pick.choices(_WORDS, k=pick.randint(8, 24))),
        "category": _CATEGORIES[number % len(_CATEGORIES)],
    }


def export(size):
    path = OUT / f"exports/{size}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # The checkout ignores this folder, and an import makes personal memories of ignored files.
        git(path.parent, "init", "-q")
        path.write_text("".join(json.dumps(fact(number)) + "\n" for number in range(size)))
    return path


def empty(path):
    path.mkdir(parents=True)
    git(path, "init", "-q")
    git(path, "commit", "-q", "--allow-empty", "-m", "first")
    with Workspace.open(path) as ws:
        ws.init()
    return path


def origin(size, history=0):
    """A packed repository of `size` memories: one import, or `history` commits of one op each."""
    path = OUT / f"store-{size}-{history}"
    if not path.exists():
        draft = empty(OUT / f"draft-{os.urandom(4).hex()}")
        with Workspace.open(draft) as ws:
            if history:
                _write_history(ws.log, size, history)
            else:
                ws.memory.import_from(export(size))
            assert ws.status().memories == size
        git(draft, "gc", "-q", "--prune=now")
        draft.rename(path)
    return path


def team(root, size, *names):
    """Clones of a private bare copy of the store, each with a warm cache."""
    git(root, "clone", "-q", "--mirror", origin(size), "remote.git")
    for name in names:
        git(root, "clone", "-q", "--no-local", "remote.git", name)
        with Workspace.open(root / name) as ws:
            ws.sync()
            ws.init()
    return [root / name for name in names]


def write_facts(path, count):
    """`count` commits of one new op each, and the document once."""
    with Workspace.open(path) as ws:
        for _ in range(count):
            values = fact(random.randrange(10**6, 10**12))
            with ws.log.write() as tx:
                tx.put("memory", values.pop("key"), "remember", values)
        ws.memory.document.write()


def fill_board(path, size):
    """Half of the items are closed, and a third wait for another."""
    with Workspace.open(path) as ws, ws.log.write() as tx:
        for n in range(size):
            values = {
                "title": fact(n)["introduction"],
                "priority": f"P{n % 5}",
                "closed": n % 2 == 0,
            }
            waits = {f"needs:item.{n + 2}": True} if n % 3 == 0 else {}
            tx.put("board", f"item.{n}", "import", values | waits)


def _write_history(log, size, ops):
    """The commits that as many `remember` calls would make, stored in batches to save hours."""
    # Another install, which imports this file too, may keep these elsewhere.
    from gitstore.log.refs import LOG
    from gitstore.log.transaction import Transaction

    tip = log.tip()
    for start in range(0, ops, 2_000):
        trees, published = log.trees(), tip
        for number in range(start, min(start + 2_000, ops)):
            # Counted down, so that any length of history ends in the same texts.
            values = fact(number % size, (ops - 1 - number) // size)
            tx = Transaction(trees, tip, log.writer)
            tx.put("memory", values.pop("key"), "remember", values)
            tip = tx.commit()
        trees.objects.publish(LOG, published, tip, "history")
