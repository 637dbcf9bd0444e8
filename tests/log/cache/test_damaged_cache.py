"""A cache that SQLite can read but that holds other texts: none of them may reach the log."""

import contextlib
import io
import sqlite3

import pytest

from gitstore import NxsError
from tests.repos import sync_all


def damage(clone, old, new="rotten"):
    """Replace a word wherever the cache has it."""
    with contextlib.closing(sqlite3.connect(clone / ".git/nxs/cache.sqlite")) as db, db:
        for (table,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            for _, name, *_ in db.execute(f"PRAGMA table_info({table})").fetchall():
                for kind in ("text", "blob"):
                    db.execute(
                        f'UPDATE {table} SET "{name}" = CAST(replace("{name}", ?1, ?2) AS {kind}) '
                        f'WHERE typeof("{name}") = ?3 AND instr(CAST("{name}" AS text), ?1)',
                        (old, new, kind),
                    )


def assert_log_is_sound(clone):
    assert "rotten" not in clone.git("log", "-p", "refs/nxs/log")


@pytest.mark.parametrize("by_op", [False, True])
def test_restore(repo, by_op):
    repo.remember("k", "sound text", introduction="sound line")
    repo.ws.memory.forget("k")
    op = repo.ws.memory.history("k")[-1].op
    damage(repo, "sound")
    assert repo.ws.memory.restore("k", to=op if by_op else None).body == "sound text"
    assert_log_is_sound(repo)


def test_resolve(team, repo):
    bob = team.member("bob")
    repo.remember("k", "one", introduction="sound line")
    bob.remember("k", "two")
    sync_all(repo, bob)
    (op,) = (change.op for change in repo.ws.memory.history("k") if change.author == "alice")
    damage(repo, "sound")
    assert repo.ws.memory.resolve("k", keep=op).introduction == "sound line"
    assert_log_is_sound(repo)


def test_import(repo):
    repo.remember("k", introduction="sound line")
    damage(repo, "sound")
    line = b'{"_type": "memory", "key": "k", "value": "new"}'
    repo.ws.memory.import_from(io.BytesIO(line), overwrite=True)
    assert_log_is_sound(repo)


def test_migration(repo):
    repo.remember("k", "sound text")
    damage(repo, "sound")
    plan = repo.ws.memory.migration.plan()
    plan.entries[0] = plan.entries[0]._replace(category="rules")
    with pytest.raises(NxsError, match="doctor --repair"):
        repo.ws.memory.migration.apply(plan)


def test_ids_of_items_and_messages(repo):
    board, chat = repo.ws.board, repo.ws.chat
    item, other = board.create("one").id, board.create("two").id
    thread = chat.send("hello").id
    assert board.list() and chat.threads()
    for name in (item, thread):
        damage(repo, name, f"rotten{name}")
    for write in (
        lambda: board.create("three", parent=item),
        lambda: board.create("three", depends_on=item),
        lambda: board.update(other, parent=item),
        lambda: board.add_dependency(other, item),
        lambda: chat.reply(thread, "again"),
    ):
        with pytest.raises(NxsError):
            write()
    assert_log_is_sound(repo)
