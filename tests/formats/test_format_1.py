"""A store in format 1, and the page that describes it."""

import json

import pytest

from tests.formats.fixtures import assert_prints_as_it_did, unbundle
from tests.repos import PROJECT
from tests.scenarios.test_manual import blocks

PAGE = PROJECT / "docs/format.md"


@pytest.fixture
def old(tmp_path):
    return unbundle("format-1", tmp_path)


def test_the_store_opens_whole_and_takes_new_writes(old, tmp_path, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-07-01T00:00:00Z")
    assert_prints_as_it_did(old, "format-1")
    assert old.ws.memory.migration.status().applied["author"] == "alice"
    restore = ("nxs", "pair", "restore", "demo", "--store", tmp_path / "pair")
    old.run(*restore, env={"NXS_PAIR_MASTER_MODE": "auto"})
    assert (tmp_path / "pair/session-handoff.md").read_text() == "Next: paging.\n"
    assert old.ws.memory.restore("cron").body == "Cron runs nightly."
    assert [f for f in old.ws.doctor().findings if f.level != "ok"] == []
    assert old.warnings == []


def test_the_bundle_uses_only_documented_ops(old):
    commits = old.git("rev-list", "--no-merges", "--min-parents=1", "refs/nxs/log").split()
    ops = [op for commit in commits for op in json.loads(old.git("show", f"{commit}:ops.json"))]
    used = {(op["module"], op["verb"]) for op in ops}
    table = PAGE.read_text().partition("## Modules")[2].partition("## Change files")[0]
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
