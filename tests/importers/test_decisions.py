"""A decision that was rejected or superseded does not read as a current one."""

import pytest

from tests.importers.samples import stored

BODY = "# Sessions\n\nOne file each."


def record(fields):
    return f"---\n{fields}\ndescription: Sessions are files\n---\n{BODY}\n"


@pytest.mark.parametrize(
    ("fields", "status", "in_force"),
    [
        ("status: rejected", "rejected", False),
        ("Status: “Deprecated” # since May", "Deprecated", False),
        ("status:\n  - proposed", "proposed", False),
        ('status: "superseded by [7](0007-db.md)"', "superseded by [7](0007-db.md)", False),
        ("status: superseded\nsuperseded-by: [ADR-7, ADR-8]", "superseded by ADR-7, ADR-8", False),
        ("status: accepted\nsuperseded_by: ADR-7", "accepted, superseded by ADR-7", False),
        ("status: Accepted\nsupersededBy: N/A", "Accepted", True),
        ("status: rejected\npaths: [db/**]", "rejected", False),
    ],
)
def test_the_text_has_the_status_and_so_has_the_line_of_one_not_in_force(
    project, fields, status, in_force
):
    project.write("docs/adr/0001.md", record(fields))
    assert project.ws.memory.import_from("docs/adr").notes == []
    line = "Sessions are files" if in_force else f"({status}) Sessions are files"
    assert stored(project) == {"0001": (line, f"Status: {status}\n\n{BODY}")}


def test_a_second_import_follows_a_change_of_status(project):
    for fields in ("status:", "status: proposed", "status: rejected"):
        project.write("docs/adr/0001.md", record(fields))
        assert project.ws.memory.import_from("docs/adr").keys == ["0001"]
    assert "(rejected) Sessions are files" in project.ws.prime().text
    assert project.ws.memory.import_from("docs/adr/0001.md").unchanged == 1


def test_a_status_alone_is_no_memory(project):
    project.write("docs/adr/0001.md", "---\nstatus: proposed\n---\n")
    assert "blank" in project.ws.memory.import_from("docs/adr").skipped[0].reason


def test_plain_notes_are_for_the_team_and_are_not_credited_to_claude_code(project):
    project.write("docs/adr/0001.md", BODY)
    done = project.run("nxm", "import", "docs/adr")
    assert (done.stderr, "Claude Code" in done.stdout) == ("", False)
    assert [memory.personal for memory in project.ws.memory.list()] == [False]
