"""Calls the library, and prints its members' signatures and what its results hold."""

import dataclasses
import inspect
import json
import os
from operator import attrgetter

from scene import commit, write_sources

from gitstore import Memory, NxsError, Workspace

PARTS = ("hooks", "config", "memory", "memory.migration", "memory.document", "board", "chat")
RESULTS = {}


def public(value):
    return {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}


def signature(member):
    if not inspect.isroutine(member):
        return []
    return [
        {"name": p.name, "kind": p.kind.name, "optional": p.default is not p.empty}
        for p in inspect.signature(member).parameters.values()
    ]


def paths(value, path=""):
    """How a caller reaches each part of a result: `.attribute`, `/key` or `[]`."""
    yield path
    if isinstance(value, dict):
        for key, member in value.items():
            yield from paths(member, f"{path}/{key}")
    elif isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        for member in value:
            yield from paths(member, f"{path}[]")
    elif type(value).__module__.startswith("gitstore"):
        for name, member in public(value).items():
            if not callable(member):
                yield from paths(member, f"{path}.{name}")


def note(command, result):
    """`command` is the one whose JSON has the same fields."""
    RESULTS.setdefault(command, []).extend(paths(result))
    return result


def board_and_chat(board, chat):
    item = note("nxf create", board.create("Paging")).id
    part = board.create("Part", parent=item).id
    note("nxf dep add", board.add_dependency(part, item))
    note("nxf blocked", board.blocked())
    note("nxf dep remove", board.remove_dependency(part, item))
    note("nxf close", board.close(part, reason="done"))
    note("nxf reopen", board.reopen(part))
    note("nxf import", board.import_from("beads.jsonl"))
    note("nxf list", board.list("open"))
    note("nxf next", board.next())
    thread = note("nxc send", chat.send("Question", to="bob", ref=item)).thread
    note("nxc reply", chat.reply(thread, "And another"))
    note("nxc show", chat.show(thread))
    note("nxc threads", chat.threads())
    return item


def memories(memory, item):
    record = note("nxm remember", memory.remember("Base", key="k", introduction="i", about=["app"]))
    assert isinstance(record, Memory)
    assert dataclasses.is_dataclass(record) and hash(record) == hash(memory.recall("k"))
    memory.remember("Empty", key="last", introduction="i", scope="item", refs=[item])
    note("nxm remember", record.as_json())
    note("nxm classify", memory.classify("k", category="rules"))
    note("nxm recall", memory.recall("k"))
    note("nxm reorder", memory.reorder(["k"]))
    note("nxm memories", memory.list())
    note("nxm index", memory.index())
    note("nxf show", memory.for_item(item))
    note("nxm search", memory.search("base"))
    note("nxm export", memory.export())
    note("nxm doc", memory.document.check())
    commit(app="two\n")
    note("nxm stale", memory.stale())
    note("nxm confirm", memory.confirm("k"))
    memory.forget("last")
    note("nxm restore", memory.restore("last"))


def rivals(alice, bob, item):
    alice.sync()
    bob.init()
    note("nxc inbox", bob.chat.inbox())
    note("nxs prime", bob.prime())
    for name, ws in (("alice", alice), ("bob", bob)):
        ws.memory.remember(name, key="k", introduction="i")
        note("nxf update", ws.board.update(item, title=name))
        note("nxf claim", ws.board.claim(item))
    bob.sync()
    note("nxs sync", alice.sync())
    note("nxs status", alice.status())
    note("nxf show", alice.board.show(item))
    note("nxm conflicts", alice.memory.conflicts())
    note("nxm history", alice.memory.history("k"))
    note("nxm resolve", alice.memory.resolve("k"))


def transfer(memory):
    note("nxm import", memory.import_from(".cursor/rules"))
    plan = note("nxm migrate plan", memory.migration.plan())
    for index, entry in enumerate(plan.entries):
        plan.entries[index] = entry._replace(category="rules", introduction="line")
    note("nxm migrate apply", memory.migration.apply(plan, keep_sources=False))
    note("nxm migrate status", memory.migration.status())


def upkeep(ws):
    note("nxs hooks install", ws.hooks.install())
    note("nxs hooks status", ws.hooks.status())
    note("nxs hooks uninstall", ws.hooks.uninstall())
    note("nxs doctor", ws.doctor())
    try:
        ws.memory.recall("no-such-key")
    except NxsError as error:
        note("nxm recall", error)


os.chdir("alice")
commit(app="one\n")
write_sources()
with Workspace.open() as alice, Workspace.open("../bob") as bob:
    note("nxs init", alice.init())
    item = board_and_chat(alice.board, alice.chat)
    memories(alice.memory, item)
    rivals(alice, bob, item)
    transfer(alice.memory)
    upkeep(alice)
    owners = {"ws": alice} | {f"ws.{part}": attrgetter(part)(alice) for part in PARTS}
    members = {
        f"{owner}.{name}": signature(member)
        for owner, value in owners.items()
        for name, member in public(value).items()
    }
print(json.dumps({"members": members, "results": RESULTS}))
