"""The stores of mulch and of the MCP server-memory, and JSON that is neither."""

import io
import json

import pytest

from gitstore import NxsError
from tests.importers.samples import SPELLINGS, json_lines, stored


def record(kind, number, **fields):
    time = f"2026-03-0{number}T08:00:00.000Z"
    return {"type": kind, "id": f"mx-{number}", "recorded_at": time, **fields}


MULCH = json_lines(
    record("convention", 1, content="Weights are in grams. " + "Never in ounces. " * 20),
    record("pattern", 2, name="Lazy label", description="Print late.", files=["Makefile", "../x"]),
    record("decision", 3, title="One carrier", rationale="Cheaper.", dir_anchors=["ship/"])
    | {"supersedes": ["mx-2"], "owner": "@bob", "evidence": {"commit": "abc123"}},
    record("failure", 4, description="Labels jammed.", resolution="Use thinner stock.")
    | {"outcomes": [{"status": "success", "notes": "no jam since"}], "severity": 3},
    record("pattern", 5, name="", description="First of two under one id."),
    record("pattern", 5, name="", description="Second of two under one id."),
    record("guide", 6, name="old", description="Gone.", status="archived"),
    record("failure", 1, description="Labels jammed.", resolution="An older copy.", id="mx-4"),
)
GRAPH = {
    "entities": [
        {"name": "Label printer", "entityType": "device", "observations": ["Jams", "Is\nloud"]},
        {"name": "depot", "entityType": "place", "observations": []},
    ],
    "relations": [
        {"from": "Label printer", "to": "depot", "relationType": "stands in"},
        {"from": "nobody", "to": "nothing", "relationType": "owns"},
    ],
}


def test_mulch_keeps_every_text_its_dates_and_its_files(project):
    project.write(".mulch/expertise/post.jsonl", SPELLINGS["utf-16"](MULCH))
    project.commit(**{"Makefile": "", "ship/a.py": "", "other/Makefile": ""})
    memory = project.ws.memory

    report = memory.import_from(".mulch")

    assert [skip.source for skip in report.skipped] == ["post.jsonl:8", "post.jsonl:7"]
    assert "'../x'" in report.notes[0].reason
    found = {m.key.removeprefix("post-"): m for m in memory.list(category="post")}
    assert len(found) == 6
    assert found["mx-1"].introduction == "Weights are in grams."
    assert found["lazy-label"].introduction == "Superseded: Print late."
    carrier = found["one-carrier"]
    assert (carrier.author, carrier.updated) == ("@bob", "2026-03-03T08:00:00Z")
    texts = "\n".join(project.bodies().values())
    for text in ("Cheaper.", "abc123", "thinner stock", "no jam since", "Severity: 3", "Second of"):
        assert text in texts
    for path, key in (("ship/a.py", "post-one-carrier"), ("Makefile", "post-lazy-label")):
        assert memory.context(paths=[path]).memories[0].key == key
    assert memory.import_from(".mulch/expertise/post.jsonl").unchanged == 6


def test_a_newer_record_of_mulch_does_not_replace_a_typed_memory(project, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2020-01-01T00:00:00Z")
    project.remember("one-carrier", "typed")
    project.ws.memory.import_from(io.BytesIO(MULCH.encode()))
    assert project.bodies()["one-carrier"] == "typed"


def test_each_entity_is_a_memory_with_its_observations_and_relations(project):
    lines = [{"type": "entity", **entity} for entity in GRAPH["entities"]]
    lines += [{"type": "relation", **relation} for relation in GRAPH["relations"]]
    report = project.ws.memory.import_from(project.write("memory.json", json_lines(*lines)))
    relation = "Relations:\n- Label printer stands in depot"
    assert stored(project) == {
        "Label-printer": (
            "Label printer (device): Jams",
            f"Label printer (device)\n\n- Jams\n- Is\n  loud\n\n{relation}",
        ),
        "depot": ("depot (place)", f"depot (place)\n\n{relation}"),
    }
    assert [skip.source for skip in report.skipped] == ["line 4"]
    whole = io.BytesIO(json.dumps(GRAPH, indent=2).encode())
    assert project.ws.memory.import_from(whole).unchanged == 2


def test_json_of_an_unknown_form_is_called_that(project):
    for text in ('{"name": "shop", "type": "module"}', '["a", "b"]', '{"role": "user"}\n' * 30):
        with pytest.raises(
            NxsError, match=r"unknown form.*nxm export.*beads.*mulch.*server-memory"
        ):
            project.ws.memory.import_from(io.BytesIO(text.encode()))
