"""format-1.bundle is what users stored with the first release. It is never regenerated.

format-1.json has what commands printed for it. Later releases may add fields, and no more.
"""

import json
from pathlib import Path

import pytest

from gitstore.git.commits import commits_between
from gitstore.log.commit import ops_in
from tests.repos import PROJECT, Clone
from tests.scenarios.test_manual import blocks

HERE = Path(__file__).parent
PAGE = PROJECT / "docs/format.md"


@pytest.fixture
def old(tmp_path):
    Clone(tmp_path).git("clone", "-q", "-b", "main", HERE / "format-1.bundle", "old")
    clone = Clone(tmp_path / "old")
    clone.git("fetch", "-q", "origin", "refs/nxs/*:refs/nxs/*", "refs/notes/*:refs/notes/*")
    return clone


def holds(found, expected):
    if isinstance(expected, dict):
        return all(name in found and holds(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def test_the_store_opens_whole_and_takes_new_writes(old, tmp_path, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-07-01T00:00:00Z")
    for command, expected in json.loads((HERE / "format-1.json").read_text()).items():
        assert holds(old.json(*command.split()), expected), command
    assert old.ws.memory.migration.status().applied["author"] == "alice"
    restore = ("nxs", "pair", "restore", "demo", "--store", tmp_path / "pair")
    old.run(*restore, env={"NXS_PAIR_MASTER_MODE": "auto"})
    assert (tmp_path / "pair/session-handoff.md").read_text() == "Next: paging.\n"
    assert old.ws.memory.restore("cron").body == "Cron runs nightly."
    assert [f for f in old.ws.doctor().findings if f.level != "ok"] == []
    assert old.warnings == []


def test_the_bundle_uses_only_documented_ops(old):
    log = old.ws.log
    used = {
        (op.module, op.verb) for op in ops_in(log.trees(), commits_between(log.repo, [], old.tip))
    }
    table = PAGE.read_text().partition("## Modules")[2].partition("## Notes")[0]
    rows = [line.split("|") for line in table.split("\n") if line.startswith("| `")]
    documented = {(r[1].strip(" `"), verb.strip(" `")) for r in rows for verb in r[4].split(",")}
    assert len(used) > 15 and used <= documented | {("memory", "recover")}


def test_the_format_page_shows_real_objects_and_a_working_reader(old, monkeypatch):
    lines = old.git("log", "-p", "-m", "refs/nxs/log").split("\n")
    real = [json.loads(line[1:].rstrip(",")) for line in lines if line.startswith("+{")]
    assert [json.loads(block) in real for block in blocks(PAGE, "json")[:3]] == [True] * 3
    listing, note = blocks(PAGE, "text")
    command, _, output = listing.partition("\n")
    assert old.run(*command.split()[1:]).stdout == output
    assert note in old.git("notes", "--ref=nxs", "show", "HEAD~")
    monkeypatch.chdir(old.path)
    exec(blocks(PAGE, "python")[0], reader := {})
    assert {key: values["body"] for key, values in reader["memories"].items()} == old.bodies()
