"""No command starts a model or reaches for the network, but those that are there to do so."""

import json
import os
import shlex
import sys

import click
from gitstore.commands.programs import program

from tests.importers.samples import BEADS

# ITEM, OTHER and THREAD stand for ids.
COMMANDS = """
nxs init
nxs hooks install --sync
nxm remember one --key a --introduction i --about README
nxm remember two --key b --introduction i
nxm recall a
nxm memories
nxm classify b --category rules
nxm reorder b a
nxm forget b
nxm restore b
nxm history b
nxm edit b
nxm rename b c
nxm remember own --key own --introduction i --personal
nxm share own
nxm log
nxm undo --agent
nxs view --no-open
nxm conflicts
nxm review
nxm resolve a
nxm stale
nxm confirm a
nxm index
nxm tidy
nxm check --command ls
nxm prime
nxm doc --check
nxm search one
nxm context one --path README
nxm export
nxm import --from beads.jsonl
nxm migrate status
nxm migrate plan
nxm migrate apply --plan plan.json
nxf create --title t
nxf update ITEM --priority P0
nxf dep add ITEM OTHER
nxf blocked
nxf dep remove ITEM OTHER
nxf show ITEM
nxf list
nxf next
nxf claim ITEM
nxf close ITEM --reason done
nxf reopen ITEM
nxf defer ITEM
nxf undefer ITEM
nxf prime
nxf import --from beads.jsonl
nxc send hello
nxc reply --thread THREAD hello
nxc threads
nxc show THREAD
nxc inbox
nxc done THREAD
nxc prime
nxm erase own --yes
nxs erase --id THREAD --yes
nxs prime
nxs status
nxs doctor --repair
nxs setup claude --mcp
nxs hooks run pre-commit
nxs hooks run post-commit
nxs hooks status
nxs hooks uninstall
nxs guide
nxs completion zsh
nxs mcp serve
"""

# All in one process, which is quick, under an audit hook that sees every use of a socket.
DRIVER = """
import json, sys
def audit(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "socket.gethostbyname"):
        print("SOCKET", args, file=sys.stderr)
sys.addaudithook(audit)
from gitstore.commands.boundary import run
from gitstore.commands.programs import program
for name, *args in json.loads(sys.argv[1]):
    if run(program(name), args):
        print("FAILED", name, *args, file=sys.stderr)
"""


def leaves(command, path):
    if not isinstance(command, click.Group):
        return [path]
    ctx = click.Context(command)
    names = command.list_commands(ctx)
    return [leaf for n in names for leaf in leaves(command.get_command(ctx, n), f"{path} {n}")]


def test_only_sync_and_the_judge_leave_the_machine(repo, assistants):
    repo.ws.sync()
    reached = assistants / "git-remote-spy.started"
    (assistants / "git-remote-spy").write_bytes((assistants / "claude").read_bytes())
    os.chmod(assistants / "git-remote-spy", 0o755)
    repo.git("remote", "set-url", "origin", "spy::remote")
    repo.write("beads.jsonl", BEADS)
    repo.write("CLAUDE.md", "## Build\n\nmake\n")
    repo.write("plan.json", '{"version": 1, "entries": []}')
    lines = COMMANDS.replace("THREAD", repo.json("nxc", "send", "hello")["thread"])
    for name in ("ITEM", "OTHER"):
        lines = lines.replace(name, repo.ws.board.create(name).id)
    commands = [shlex.split(line) for line in lines.strip().split("\n")]

    done = repo.run(sys.executable, "-c", DRIVER, json.dumps(commands))

    assert "SOCKET" not in done.stderr
    failed = {line for line in done.stderr.splitlines() if line.startswith("FAILED")}
    assert failed <= {"FAILED nxm resolve a"}, done.stderr  # It has no conflict to settle.
    assert not [*assistants.glob("*.started")]
    # The spies do see those that may.
    repo.run("nxs", "sync", code=1)
    repo.run("nxm", "migrate", "plan", "--with-judge", code=1)
    assert {*assistants.glob("*.started")} == {reached, assistants / "claude.started"}


def test_every_command_is_in_that_list():
    """The pair workflow is left out: starting agents is its job."""
    for name in ("nxs", "nxm", "nxf", "nxc"):
        for leaf in leaves(program(name), name):
            shared = leaf.split()[1] in ("init", "guide", "completion")
            listed = "\nnxs" + leaf[3:] if shared else f"\n{leaf}"
            assert listed in COMMANDS or leaf.startswith(("nxs pair", "nxs sync")), leaf
