"""format-2.bundle is a store after two erasures. It is never regenerated.

format-2.json has what commands printed for it. Later releases may add fields, and no more.
"""

import json
from pathlib import Path

from tests.log.erase.traces import format_of, leak, traces, troubles
from tests.release.test_format_1 import PAGE, holds
from tests.repos import Clone
from tests.scenarios.test_manual import blocks

HERE = Path(__file__).parent


def test_the_store_opens_whole_and_the_format_page_shows_its_objects(tmp_path, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-07-01T00:00:00Z")
    Clone(tmp_path).git("clone", "-q", "-b", "main", HERE / "format-2.bundle", "store")
    clone = Clone(tmp_path / "store")
    clone.git("fetch", "-q", "origin", "refs/nxs/*:refs/nxs/*", "refs/notes/*:refs/notes/*")
    for command, expected in json.loads((HERE / "format-2.json").read_text()).items():
        assert holds(clone.json(*command.split()), expected), command
    lines = clone.git("log", "-p", "-m", "refs/nxs/log").split("\n")
    real = [json.loads(line[1:].rstrip(",")) for line in lines if line.startswith("+{")]
    assert [json.loads(block) in real for block in blocks(PAGE, "json")[3:]] == [True] * 2
    assert clone.ws.memory.restore("db").body == "Ask the vault for the database URL."
    assert (format_of(clone), troubles(clone), clone.warnings) == (2, [], [])


def test_the_release_reads_a_local_erasure_and_is_refused_a_generation(release, team):
    alice = team.member("alice")
    leak(alice)
    alice.remember("local", "never pushed")
    alice.ws.erase("local")
    alice.ws.sync()
    old = release.at(team.clone("old"))
    old.run("nxs", "init")
    assert old.run("nxs", "hooks", "install", "--sync").stderr == ""
    old.remember("unsynced")
    alice.ws.erase("db", everywhere=True)
    tips = old.tip, team.remote.git("for-each-ref", "refs/nxs", "refs/notes")

    assert old.refusal("nxs", "sync")["kind"] == "unsupported"
    assert "upgrade" in old.run("git", "push", "-q", "origin", "main:other").stderr
    assert old.json("nxm", "recall", "unsynced")["body"] == "text of unsynced"
    assert (old.tip, team.remote.git("for-each-ref", "refs/nxs", "refs/notes")) == tips

    upgraded = Clone(old.path)
    assert upgraded.ws.sync().sent == 1
    alice.ws.sync()
    assert alice.bodies() == upgraded.bodies() == {"unsynced": "text of unsynced"}
    assert traces(upgraded) == traces(alice) == traces(team.remote) == []
