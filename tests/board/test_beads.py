import json

import pytest


def link(kind, target):
    return {"depends_on_id": target, "type": kind}


ISSUES = [
    {"_schema": "beads-jsonl/1"},
    {
        "id": "w-2",
        "title": "Wire it up",
        "dependencies": [link("blocks", "w-1"), link("related", "w-1")],
    },
    {"_type": "issue", "id": "w-1", "title": "Größe <cache>", "priority": 0, "issue_type": "bug"},
    {"id": "w-3", "title": "Done", "status": "closed", "close_reason": "shipped", "labels": ["ui"]},
    {"id": "w-1.1", "title": "Part", "status": "in_progress", "assignee": "bob", "notes": "half"}
    | {"dependencies": [link("parent-child", "w-1"), link("blocks", "elsewhere-9")]},
    {"id": "w-4", "title": "Deleted", "status": "tombstone"},
    {"id": "w-5", "title": ""},
    {"_type": "memory", "key": "k", "value": "v"},
]
LINES = "\n\n".join(map(json.dumps, ISSUES))


@pytest.mark.parametrize(
    "data",
    [LINES, LINES.replace("\n", "\r\n").encode("utf-16"), json.dumps(ISSUES, indent=2)],
    ids=["lines", "utf-16 crlf", "array"],
)
def test_issues_arrive_with_their_dependencies_and_every_skip_is_named(repo, data):
    repo.write("export", data)
    receipt = repo.json("nxf", "import", "--from", "export")
    assert receipt["ids"] == ["w-2", "w-1", "w-3", "w-1.1"]
    assert sorted(s["id"] for s in receipt["skipped"])[1:] == ["w-1.1", "w-2", "w-4", "w-5"]
    board = repo.ws.board
    assert [(entry.item.id, entry.blocked_by) for entry in board.blocked()] == [("w-2", ["w-1"])]
    assert [(e.item.title, e.item.priority) for e in board.next()] == [("Größe <cache>", "P0")]
    done, part = board.show("w-3").item, board.show("w-1.1").item
    assert (done.reason, done.description) == ("shipped", "Labels:\n- ui")
    assert (part.assignee, part.parent, part.description) == ("bob", "w-1", "Notes:\nhalf")


def test_an_odd_field_does_not_cost_the_issue(repo):
    odd = {"id": "a", "title": "two\nlines", "priority": "high", "issue_type": "User Story"}
    repo.write("export", json.dumps([odd, {"id": "b", "title": "b", "priority": 1.0}]))
    repo.ws.board.import_from("export")
    b, a = repo.ws.board.list()
    assert (b.priority, a.title) == ("P1", "two lines")
    assert a.description == "Type in beads:\nUser Story\n\nPriority in beads:\nhigh"


def test_the_export_is_named_once_with_or_without_from(repo):
    repo.write("export", LINES)
    assert repo.json("nxf", "import", "export")["imported"] == 4
    for words in ((), ("export", "--from", "export")):
        assert "give one export" in repo.run("nxf", "import", *words, code=2).stderr


def test_a_dry_run_and_a_second_run_write_nothing(repo):
    repo.write("export", LINES)
    assert len(repo.ws.board.import_from("export", dry_run=True).ids) == 4
    assert repo.ws.board.list() == []
    repo.ws.board.import_from("export")
    repo.ws.board.close("w-1", reason="done here")
    tip = repo.tip
    assert (repo.ws.board.import_from("export").ids, repo.tip) == ([], tip)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINES + '\n{"id": ', "line 16"),
        ('\n{"title": "no id"}', "line 2"),
        ('[{"id": "a", "title": "t"}', "closing"),
        ("7", "not a JSON object"),
        ("", "holds no issue"),
    ],
    ids=range(5),
)
def test_a_malformed_export_is_refused_whole(repo, text, cause):
    repo.write("export", text)
    assert cause in repo.refusal("nxf", "import", "--from", "export")["msg"]
    assert repo.ws.board.list() == []
