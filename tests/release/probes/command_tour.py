"""Runs every command with --json where it has something to show, and prints the results.

Each is a forked process that runs the installed script, so the imports are paid for once.
"""

import gc
import importlib
import json
import os
import pkgutil
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from grammar import everything
from scene import commit, write_sources

import gitstore

COMMANDS = everything()
RESULTS = []


def import_the_library():
    for module in pkgutil.walk_packages(gitstore.__path__, "gitstore."):
        # The MCP server would bring its SDK, which takes longer than the rest together.
        if "mcp" not in module.name:
            importlib.import_module(module.name)
    gc.freeze()


def run(line, code=0):
    words = shlex.split(line)
    with tempfile.TemporaryFile() as output:
        if (child := os.fork()) == 0:
            os.dup2(output.fileno(), 1)
            sys.argv = [*words, "--json"]
            try:
                runpy.run_path(shutil.which(words[0]), run_name="__main__")
            except SystemExit as end:
                sys.stdout.flush()
                os._exit(end.code or 0)
        exit_code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        printed = output.read()
    assert code is None or exit_code == code, (line, exit_code, printed)
    command = max((name for name in COMMANDS if f"{line} ".startswith(f"{name} ")), key=len)
    RESULTS.append({"command": command, "printed": json.loads(printed)})
    return RESULTS[-1]["printed"]


def start():
    commit(app="one\n", old="a file that moves\n")
    write_sources()
    run("nxs init")
    run("nxm init")
    for name in ("nxs", "nxm", "nxf", "nxc"):
        run(f"{name} guide")
        run(f"{name} guide commands")
        run(f"{name} completion bash")


def board_and_chat():
    item = run("nxf create --title Paging --description Pages")["id"]
    part = run(f"nxf create --title Part --parent {item} --depends-on {item}")["id"]
    other = run("nxf create --title Other")["id"]
    run(f"nxm remember Empty --key last --introduction line --scope item --refs {item}")
    run(f"nxf dep add {part} {other}")
    run(f"nxf dep remove {part} {other}")
    run(f"nxf close {other} --reason done")
    run(f"nxf reopen {other}")
    run("nxf import --from beads.jsonl")
    run("nxf next")
    run("nxf blocked")
    thread = run(f"nxc send Question --to bob --ref {item}")["thread"]
    return item, thread


def memory():
    run("nxm remember Base --key k --introduction line --about app --about old")
    run("nxm classify k --category rules --refs a,b")
    run("nxm reorder k last")
    for line in ("recall k", "memories", "index", "search base", "export", "doc", "doc --write"):
        run(f"nxm {line}")
    run("nxm doc --check")
    subprocess.run(["git", "mv", "old", "new"], check=True)
    commit(app="two\n")
    run("nxm stale")
    run("nxm confirm k")
    run("nxm forget last")
    run("nxm restore last")


def rivals(item, thread):
    """Alice and Bob change the same things at once. Bob is later, and wins."""
    run("nxs sync")
    os.chdir("../bob")
    run("nxs init")
    run("nxc inbox")
    run("nxs prime")
    for name in ("alice", "bob"):
        os.chdir(f"../{name}")
        run(f"nxm remember {name} --key k --introduction line")
        run(f"nxf update {item} --title {name}")
        run(f"nxf claim {item}")
    run(f"nxc reply --thread {thread} Answer")
    run("nxs sync")
    os.chdir("../alice")
    for line in ("nxs sync", "nxs status", "nxm prime", "nxm conflicts", "nxm history k"):
        run(line)
    for line in (f"nxf show {item}", "nxf list --all", f"nxc show {thread}", "nxc threads"):
        run(line)
    run("nxm resolve k")


def transfer():
    run("nxm import --from .cursor/rules")
    plan = run("nxm migrate plan")
    filing = {"category": "rules", "introduction": "line"}
    entries = [entry | filing | {"key": f"new-{entry['key']}"} for entry in plan["entries"]]
    Path("plan.json").write_text(json.dumps(plan | {"entries": entries}))
    run("nxm migrate status")
    run("nxm migrate apply --plan plan.json --keep-sources")
    run("nxm migrate status")


def upkeep():
    for line in ("install --sync --check", "status", "run post-commit", "uninstall"):
        run(f"nxs hooks {line}")
    for flag in ("--mcp", "--check", "--remove"):
        run(f"nxs setup claude {flag}")
    run("nxs doctor")
    subprocess.run(["git", "update-ref", "-d", "refs/nxs/log"], check=True)
    run("nxs doctor --repair")


def pair():
    store = Path(run("nxs pair init demo")["store"])
    for line in ("permission", "help", "guide master", "template brief", "install-skill --project"):
        run(f"nxs pair {line}")
    run("nxs pair doctor", code=1)
    run("nxs pair new-plan demo paging")
    run("nxs pair new-brief demo paging")
    (store / "reports/002-paging.md").write_text("status: done\n")
    for line in (
        "report demo",
        "new-review demo 002",
        "notes demo",
        "queue demo --clear",
        "pause demo --reason lunch",
        "scratch demo try",
        "status demo",
        "resume demo",
        "log demo review accept why evidence result",
        "metrics demo",
        "scratch demo try --remove",
        "archive demo",
        "restore demo --store ../restored",
    ):
        run(f"nxs pair {line}")
    run("nxs pair next demo", code=None)


def refusals():
    run("nxm recall no-such-key", code=1)
    run("nxm recall --no-such-flag", code=2)
    run("nxs sync ../no-such-remote", code=1)
    run("nxf claim w-1")
    run("nxf claim w-1", code=1)
    os.chdir("..")
    run("nxs status", code=1)


import_the_library()
os.chdir("alice")
start()
ids = board_and_chat()
memory()
rivals(*ids)
transfer()
upkeep()
pair()
refusals()
print(json.dumps(RESULTS))
