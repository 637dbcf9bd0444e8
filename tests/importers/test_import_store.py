import json
import os
import subprocess

import pytest

from gitstore import NxsError, Workspace
from tests.importers.samples import CLAUDE, CLAUDE_MEMORIES, json_lines, stored, write_all
from tests.repos import DOC


def page(body, description=None):
    return f"---\ndescription: {description}\n---\n{body}" if description else body


def test_an_import_is_one_commit_and_a_second_run_changes_nothing(project):
    write_all(project, "c", CLAUDE)
    before = project.tip
    rehearsal = project.json("nxm", "import", "--from", "c", "--dry-run")
    assert project.tip == before

    receipt = project.json("nxm", "import", "--from", "c")

    assert receipt == rehearsal | {"dry_run": False}
    assert (receipt["imported"], receipt["keys"]) == (4, [*CLAUDE_MEMORIES])
    assert {*receipt["skipped"][0]} == {"source", "key", "reason"}
    assert project.git("rev-parse", "refs/nxs/log^") == before
    assert "**release-done**" in project.doc
    tip = project.tip
    again = project.ws.memory.import_from("c")
    assert (again.keys, again.unchanged, project.tip) == ([], 4, tip)
    assert {name: (project / "c" / name).read_bytes().decode() for name in CLAUDE} == CLAUDE


def test_a_second_run_undoes_no_edit_and_says_so(project):
    memory = project.ws.memory
    memory.import_from(write_all(project, "c", CLAUDE))
    project.remember("queue", "Jobs run on the fast queue.")
    memory.forget("preise")
    memory.classify("release-done", introduction="a better line")
    tip = project.tip

    told = {skip.key: skip.reason for skip in memory.import_from("c").skipped}

    assert project.tip == tip
    assert "edited here" in told["queue"]
    assert "forgotten here" in told["preise"]
    assert "filed differently" in told["release-done"]
    memory.import_from("c", overwrite=True)
    assert stored(project) == CLAUDE_MEMORIES


def test_a_changed_source_follows_up_its_own_import_and_keeps_the_filing(project):
    memory = project.ws.memory
    write_all(project, "r", {"a.mdc": page("one", "line"), "b.mdc": page("one", "line")})
    memory.import_from("r")
    memory.classify("a", category="style", introduction="my line")
    write_all(project, "r", {"a.mdc": page("two"), "b.mdc": page("one", "new line")})

    report = memory.import_from("r")

    assert stored(project) == {"b": ("new line", "one"), "a": ("my line", "two")}
    assert memory.recall("a").category == "style"
    assert any("old text's introduction" in note.reason for note in report.notes)


def test_two_sources_for_one_key_are_reported_and_not_merged(project):
    project.remember("typed", "by hand")
    project.ws.memory.import_from(write_all(project, "mine", {"tests.md": "alice's"}))
    write_all(project, "rules", {"tests.mdc": "a rule", "typed.mdc": "a rule"})
    write_all(project, "his", {"tests.md": "bob's"})

    rules = project.ws.memory.import_from("rules")
    bobs = Workspace.open(project.path, actor="bob").memory.import_from("his")

    assert project.bodies() == {"tests": "alice's", "typed": "by hand"}
    assert [skip.key for skip in rules.skipped + bobs.skipped] == ["tests", "typed", "tests"]
    assert all("by alice; --overwrite" in skip.reason for skip in rules.skipped + bobs.skipped)


def test_of_an_exported_text_and_the_stores_the_newer_stays(project, monkeypatch):
    monkeypatch.setenv("NXM_NOW", "2026-06-20T10:00:00Z")
    project.remember("old", "here")
    project.remember("new", "here")
    dated = {"body": "there", "author": "bob"}
    project.write(
        "in.jsonl",
        json_lines(
            {"key": "old", "updated": "2026-06-20T11:00:00+02:00", **dated},
            {"key": "new", "updated": "2026-06-20T11:00:00Z", **dated},
        ),
    )
    report = project.ws.memory.import_from("in.jsonl")
    assert stored(project) == {"old": ("about old", "here"), "new": (None, "there")}
    assert "newer text" in report.skipped[0].reason


def test_export_piped_into_import_keeps_every_register_and_the_order(new_project):
    source, target = new_project(), new_project()
    source.write("app.py", "pass\n")
    source.remember("z", about=["app.py"], category="rules")
    source.remember("ticket", scope="item", refs="ab12.0001")
    for key in "bac":
        source.remember(key)
        source.ws.memory.reorder([key])  # All on position 1, where the newest leads.
    source.remember("gone")
    source.ws.memory.forget("gone")
    lines = source.run("nxm", "export").stdout

    later = {"NXM_ACTOR": "bob", "NXM_NOW": "2040-01-01T00:00:00Z"}
    target.run("nxm", "import", "--from", "-", stdin=lines, env=later)

    records = [json.loads(line) for line in lines.splitlines()]
    assert [record["key"] for record in records] == ["z", "c", "a", "b", "ticket"]
    assert [*records[0]["about"]] == ["app.py"]
    assert target.json("nxm", "export") == records
    assert target.doc == source.doc


def test_a_fresh_clone_without_a_log_adopts_the_committed_document(team):
    alice = team.member("alice")
    alice.remember("rule", category="rules")
    alice.remember("fact", "```\nunclosed")
    alice.commit()
    alice.git("push", "-q", "--no-verify")
    bob = team.clone("bob")

    done = bob.run("nxm", "import", "--from", DOC)

    assert (
        done.stderr == "warning: this clone has not fetched the team's memory yet; run `nxs sync`\n"
    )
    assert stored(bob) == stored(alice)
    assert bob.git("status", "--porcelain") == ""


def test_a_document_that_is_ahead_is_adopted_over_the_stores_text(team):
    alice = team.member("alice")
    alice.remember("fact", "old")
    alice.commit()
    alice.git("push", "-q", "--no-verify")
    alice.ws.sync()
    bob = team.member("bob")
    alice.remember("fact", "new")
    alice.commit()
    alice.git("push", "-q", "--no-verify")
    bob.git("pull", "-q")
    assert bob.ws.memory.document.check().status == "ahead"

    bob.ws.memory.import_from(DOC)

    assert bob.bodies() == {"fact": "new"}
    assert bob.ws.memory.document.check().status == "in_sync"


def test_a_repository_without_a_store_is_refused_even_in_a_dry_run(team):
    clone = team.clone("bob")
    with pytest.raises(NxsError, match="nxs init"):
        clone.ws.memory.import_from(write_all(clone, "c", CLAUDE), dry_run=True)


def test_a_long_import_shows_progress_on_a_terminal_only(project):
    pty = pytest.importorskip("pty")
    project.write("in.jsonl", json_lines(*({"key": f"k{n}", "body": "b"} for n in range(1000))))
    screen, terminal = pty.openpty()
    command = ["nxm", "import", "--from", "in.jsonl"]
    done = subprocess.run(command, cwd=project.path, stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)

    assert b"\rpreparing 500 of 1000\rpreparing 1000 of 1000, writing" in shown
    assert b"imported 1000 memories" in done.stdout
    assert b"preparing" not in done.stdout


def test_the_source_is_named_once_with_or_without_from(project):
    project.write("notes/queue.md", "Jobs share one queue.")
    assert project.json("nxm", "import", "notes")["keys"] == ["queue"]
    lines = project.run("nxm", "export").stdout
    assert project.json("nxm", "import", "-", stdin=lines)["unchanged"] == 1
    assert "the path is empty" in project.refusal("nxm", "import", "")["msg"]
    refused = project.run("nxm", "import", "notes", "--from", "notes", code=2)
    assert "give one source" in refused.stderr
