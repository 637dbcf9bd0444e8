import os
import re

import pytest

from gitstore import NxsError
from gitstore.memory.document import text as document
from tests.importers.samples import (
    BEADS,
    BEADS_ISSUES,
    CLAUDE,
    CLAUDE_MEMORIES,
    CURSOR,
    CURSOR_MEMORIES,
    SPELLINGS,
    TOKEN,
    json_lines,
    stored,
    write_all,
)
from tests.repos import DOC, Clone


def reasons(remarks):
    return "\n".join(f"{remark.source}: {remark.reason}" for remark in remarks)


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_of_every_source_gives_the_same_memories(project, spell):
    entry = document.Passage("from-doc", "a line", "## Heading\n\n```sh\nmake\n```")
    project.write("beads.jsonl", spell(BEADS))
    project.write(
        "ours.jsonl", spell(json_lines({"key": "ours", "body": "b", "introduction": "i"}))
    )
    project.write("copy.md", spell(document.render([entry])))
    folders = [write_all(project, "c", CLAUDE, spell), write_all(project, "r", CURSOR, spell)]

    sources = [*folders, "beads.jsonl", "ours.jsonl", "copy.md"]
    kinds = [project.ws.memory.import_from(source).kind for source in sources]

    assert kinds == ["claude", "cursor", "beads", "export", "document"]
    found = stored(project)
    assert found.pop("from-doc") == entry[1:]
    others = {"cart-size": (None, "at most < 9\nitems"), "ours": ("i", "b")}
    assert [*found.items()] == [*(CURSOR_MEMORIES | CLAUDE_MEMORIES | others).items()]
    assert [m.key for m in project.ws.memory.list(category="rules")] == [*CURSOR_MEMORIES]


def test_the_index_is_no_memory_and_its_links_are_not_followed(project):
    project.write("notes.md", "private")
    report = project.ws.memory.import_from(write_all(project, "c", CLAUDE))

    assert report.keys == [*CLAUDE_MEMORIES]
    assert "lost.md leads to no memory file" in reasons(report.skipped)
    assert "../notes.md leads out of the folder" in reasons(report.skipped)
    assert "metadata, name, type" in reasons(report.notes)


def test_an_index_with_real_content_points_to_migration(project):
    project.write("c/MEMORY.md", "# Notes\n\n## Build\n\n- run make twice\n")
    report = project.ws.memory.import_from("c")
    assert not report.keys
    assert "nxm migrate plan" in reasons(report.skipped)


@pytest.mark.parametrize(
    "line",
    [
        "* [A](./a.md) - one two",
        "1. **[A [old]](A.MD)**: one two",
        "- [A](<a.md>) – one\n  two",
        "[A](%61.md)—one two  ",
    ],
)
def test_index_lines_may_be_spelled_in_many_ways(project, line):
    write_all(project, "c", {"memory.md": line, "a.md": "text"})
    assert not project.ws.memory.import_from("c").skipped
    assert stored(project) == {"a": ("one two", "text")}


def test_whatever_a_folder_holds_besides_memories_is_named(project):
    files = {"good.MD": "fine", ".DS_Store": "x", "notes.txt": "x", "empty.md": "---\n---\n"}
    write_all(project, "c", files | {"twin.md": "---\nname: good\n---\nother", "key.md": TOKEN})
    project.write("c/latin.md", b"gr\xf6\xdfer")
    project.write("c/huge.md", "x" * (2**20 + 1))
    (project / "c/link.md").symlink_to(project.write("elsewhere.md", "private"))
    os.mkfifo(project / "c/pipe.md")

    report = project.ws.memory.import_from("c")

    assert project.bodies() == {"good": "fine"}
    expected = {
        ".DS_Store": "hidden",
        "empty.md": "blank",
        "huge.md": "limit",
        "key.md": "--allow-secret",
        "latin.md": "not valid UTF-8",
        "link.md": "symlink",
        "notes.txt": "not a .md file",
        "pipe.md": "not a .md file",
        "twin.md": "good.MD has the same key",
    }
    assert [skip.source for skip in report.skipped] == [*expected]
    assert all(expected[skip.source] in skip.reason for skip in report.skipped)
    assert TOKEN not in str(report)
    assert project.ws.memory.import_from("c", allow_secret=True).keys == ["key"]


def test_a_description_that_does_not_fit_is_named_and_never_cut(project):
    page = f"---\ndescription: {'w' * 201}\n---\ntext"
    write_all(project, "c", {"a.md": page, "b.md": page, "MEMORY.md": "- [B](b.md) — short"})
    report = project.ws.memory.import_from("c")
    assert stored(project) == {"b": ("short", "text"), "a": (None, "text")}
    assert report.unintroduced == ["a"]
    assert reasons(report.notes).count("201 characters") == 2


def test_one_file_of_a_folder_can_be_imported_alone(project):
    write_all(project, "c", CLAUDE)
    project.write(".cursorrules", "Old style.")
    assert project.ws.memory.import_from("c/queue.md").skipped == []
    project.ws.memory.import_from(".cursorrules")
    assert stored(project) == {
        "cursorrules": (None, "Old style."),
        "queue": CLAUDE_MEMORIES["queue"],
    }


def test_the_default_source_is_claude_codes_folder_also_from_a_worktree(project, home, tmp_path):
    with pytest.raises(NxsError, match="--from") as refused:
        project.ws.memory.import_from()
    assert refused.value.kind == "not_found"
    slug = re.sub("[^a-zA-Z0-9]", "-", str(project.path.resolve()))
    write_all(Clone(home), f".claude/projects/{slug}/memory", CLAUDE)
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "linked")

    assert Clone(tmp_path / "linked").ws.memory.import_from(dry_run=True).keys == [*CLAUDE_MEMORIES]
    assert project.json("nxm", "import")["imported"] == 4


def test_a_beads_export_without_memories_names_the_flag(project):
    project.write("issues.jsonl", BEADS_ISSUES)
    told = reasons(project.ws.memory.import_from("issues.jsonl").skipped)
    assert "--include-memories" in told
    assert "2 issues, which `nxf import" in told


def test_an_empty_export_is_named(project):
    project.write("failed.jsonl", "")
    assert "is empty" in reasons(project.ws.memory.import_from("failed.jsonl").skipped)


def test_a_malformed_line_refuses_everything_and_gives_its_number(project):
    tip = project.tip
    for line in (
        '{"key": "b", "body": "cut',
        "42",
        '{"key": "b"}',
        '{"key": 7, "body": "x"}',
        '{"_type": "memory", "key": "b"}',
        '{"key": "b", "body": "x", "category": "Not A Slug"}',
        '{"key": "b", "body": "x", "refs": [1]}',
        '{"key": "b", "body": "x", "about": {"../up": "0"}}',
        '{"key": "b", "body": "x", "author": "bob", "updated": "yesterday"}',
    ):
        project.write("in.jsonl", f'{{"key": "a", "body": "fine"}}\n\n{line}\n')
        with pytest.raises(NxsError, match=r"in\.jsonl, line 3"):
            project.ws.memory.import_from("in.jsonl")
    assert project.tip == tip


def test_what_is_no_source_is_refused_with_the_way_forward(project):
    for name, text, remedy in (
        (f"other/{DOC}", "# Another tool's file\n", "another tool"),
        ("CLAUDE.md", "## Build\n\nmake\n", "nxm migrate plan"),
        ("README.md", "Hello\n", "nxm remember --file"),
        ("table.csv", "key,body\n", "neither JSON"),
        ("cut.md", document.FIRST_LINE + "\n# Project memory\n", "Full text"),
        (
            "both.md",
            document.render([]).replace("\n## Full", "\n<<<<<<< HEAD\n## Full"),
            "conflict",
        ),
    ):
        project.write(name, text)
        with pytest.raises(NxsError, match=remedy):
            project.ws.memory.import_from(name)
    for path, cause in ((".", "whole project"), ("gone", "there is no gone"), ("", "is empty")):
        with pytest.raises(NxsError, match=cause):
            project.ws.memory.import_from(path)


def test_a_memory_folder_may_be_a_repository_of_its_own(project):
    project.git("init", "-q", "--template=", write_all(project, "memory", CLAUDE))
    assert project.ws.memory.import_from("memory").keys == [*CLAUDE_MEMORIES]


def test_a_document_of_another_release_has_other_notices_and_unwrapped_bodies(project):
    example = "## Usage\n\n```md\n\n---\n\n### `example`\n\nquoted\n```"
    project.write(
        "theirs.md",
        f"{document.FIRST_LINE}\n# Project memory\n\n> Their own notice.\n\n## Index (3)\n\n"
        "- **one**: the first\n- **two**: _(no introduction written yet)_\n- **lost**: no entry\n\n"
        f"## Full text\n\n### `one`\n\n{example}\n\n---\n\n### `two`\n\nsecond\n",
    )
    report = project.ws.memory.import_from("theirs.md")
    assert stored(project) == {"one": ("the first", example), "two": (None, "second")}
    assert "**lost**" in reasons(report.skipped)


def test_init_names_set_up_and_each_source_that_it_finds(project, home):
    assert project.json("nxs", "init")["found"] == []
    slug = re.sub("[^a-zA-Z0-9]", "-", str(project.path.resolve()))
    write_all(Clone(home), f".claude/projects/{slug}/memory", CLAUDE)
    write_all(project, ".cursor/rules", CURSOR)
    project.write(".beads/issues.jsonl", BEADS)
    project.write("CLAUDE.md", "## Build\n\nmake\n")

    said = project.run("nxs", "init").stdout

    for command in (
        "nxs setup claude",
        "nxm import",
        "nxm import --from .cursor/rules",
        "nxm import --from .beads/issues.jsonl",
        "nxf import --from .beads/issues.jsonl",
        "nxm migrate plan",
    ):
        assert f"\n  {command}  # " in said
