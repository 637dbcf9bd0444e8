"""A store in format 2, and the page that describes it."""

import json

from tests.formats.fixtures import assert_prints_as_it_did, troubles, unbundle
from tests.formats.test_format_1 import PAGE
from tests.log.erase.traces import format_of
from tests.scenarios.test_manual import blocks


def test_the_store_opens_whole_and_the_format_page_shows_its_objects(tmp_path, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-07-01T00:00:00Z")
    clone = unbundle("format-2", tmp_path)
    assert_prints_as_it_did(clone, "format-2")
    lines = clone.git("log", "-p", "-m", "refs/nxs/log").split("\n")
    real = [json.loads(line[1:].rstrip(",")) for line in lines if line.startswith("+{")]
    assert [json.loads(block) in real for block in blocks(PAGE, "json")[3:]] == [True] * 2
    assert clone.ws.memory.restore("db").body == "Ask the vault for the database URL."
    assert (format_of(clone), troubles(clone), clone.warnings) == (2, [], [])
