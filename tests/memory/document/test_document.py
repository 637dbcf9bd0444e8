from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gitstore.memory.document.text import Passage, render
from tests.repos import DOC

MARKDOWN = MarkdownIt()
PIECES = st.sampled_from(
    [
        *("```", "````", "~~~", "  ```", "    ```", "\t```", "```py", "- ```", "> ```", "- a"),
        *("1. a", "   ```", "", "text", "---", "### `forged`", " ### `forged`", "<!--", "-->"),
        *("<div>", "<pre>", "<?", "<![CDATA[", "<!X", "<!-- x -->", "  x", "a\r```", "```\xa0"),
    ]
)


def status(repo, **options):
    return repo.ws.memory.document.check(**options).status


def kept_copy(repo):
    return Path(repo.warnings[-1].rpartition(" at ")[2]).read_text()


@settings(max_examples=600)
@given(st.lists(PIECES, min_size=1, max_size=6).map("\n".join))
def test_no_body_breaks_out_of_its_entry(body):
    text = render([Passage("a", "line", body), Passage("b", "line", "last")])
    tokens = MARKDOWN.parse(text)
    headings = [
        tokens[n + 1].content for n, t in enumerate(tokens) if t.markup == "###" and t.nesting > 0
    ]
    assert headings == ["`a`", "`b`"]
    assert body in text


def test_an_ordinary_body_with_code_stands_unwrapped():
    for body in ("## Use\n\n- step\n  ```sh\n  make <target>\n  ```", "<!-- closed -->"):
        assert render([Passage("a", "line", body)]).endswith(f"### `a`\n\n{body}\n")


@pytest.mark.parametrize(("count", "body"), [(500, "a text"), (501, "---"), (1100, "ends\n")])
def test_a_long_document_is_the_same_from_the_cache(repo, count, body):
    entries = [Passage(f"k{n}", f"line {n}", body) for n in range(count)]
    with repo.ws.log.write() as tx:
        for key, introduction, _ in entries:
            tx.put("memory", key, "remember", {"body": body, "introduction": introduction})
    assert repo.ws.memory.document.text() == render(entries)


def test_check_tells_the_statuses_apart(repo):
    repo.remember("k", "one")
    older = repo.doc
    repo.remember("k", "two")
    current = repo.doc
    cases = [
        (current, "in_sync"),
        (current.replace("\n", "\r\n"), "in_sync"),
        (older, "behind"),
        (older.replace("\n", "\r\n"), "behind"),
        (current.replace("\ntwo", "\nthree"), "edited"),
        (current.replace("about k", "about nothing"), "edited"),
        (current.replace("# Project memory", "# Ours"), "edited"),
        (b"\xff\xfe", "edited"),
    ]
    for text, expected in cases:
        repo.write(DOC, text)
        assert status(repo) == expected
    repo.write(DOC, older)
    shown = repo.run("nxm", "doc", "--check", code=1).stdout
    assert "-one\n+two\n" in shown
    assert "nxm doc --write" in shown
    assert repo.json("nxm", "doc", "--check", "--allow-behind")["status"] == "behind"
    repo.git("add", DOC)
    repo.run("nxm", "doc", "--write")
    assert (status(repo), status(repo, staged=True)) == ("in_sync", "behind")
    (repo / DOC).unlink()
    assert repo.json("nxm", "doc", "--check", code=1) == {
        "path": str(repo / DOC),
        "status": "missing",
    }


def test_a_hand_edit_is_overwritten_but_a_copy_is_kept(repo):
    repo.write(DOC, repo.doc + "\nmy note\n")
    repo.remember("k")
    assert "my note" not in repo.doc
    assert kept_copy(repo).endswith("my note\n")


def test_equal_bytes_are_not_written_again(repo):
    repo.remember("k")
    before = (repo / DOC).stat()
    repo.remember("note", scope="item", refs="ab12.0001")
    assert (repo / DOC).stat().st_ino == before.st_ino


def test_a_symlink_is_replaced_and_not_followed(repo, tmp_path):
    (tmp_path / "victim").write_text("mine")
    (repo / DOC).unlink()
    (repo / DOC).symlink_to(tmp_path / "victim")
    repo.remember("k")
    assert ((tmp_path / "victim").read_text(), status(repo)) == ("mine", "in_sync")


def test_a_document_that_cannot_be_written_does_not_lose_the_memory(repo):
    (repo / DOC).unlink()
    (repo / DOC).mkdir()
    repo.remember("k")
    assert set(repo.bodies()) == {"k"}
    assert f"{DOC} is not" in repo.warnings[0]
    assert not list(repo.path.glob(".*.tmp"))


@pytest.mark.parametrize("key", ["k", "new"])
def test_a_committed_document_that_is_ahead_is_left_alone_until_the_sync(team, repo, key):
    repo.remember("k", "one")
    repo.commit()
    repo.git("push", "-q")
    repo.ws.sync()
    bob = team.member("bob")
    repo.remember(key, "unsynced")
    repo.commit()
    repo.git("push", "-q")
    bob.git("pull", "-q")
    bob.remember("b")
    assert (bob.doc, status(bob)) == (repo.doc, "ahead")
    assert all(way in bob.warnings[0] for way in ("nxs sync", "nxm import", "nxm doc --write"))
    repo.ws.sync()
    bob.ws.sync()
    assert status(bob) == "in_sync"
    assert "unsynced" in bob.doc
    assert len(bob.warnings) == 1


def test_doc_write_overrides_an_ahead_document_for_good(team, repo):
    repo.remember("k")
    repo.commit()
    repo.git("push", "-q")
    bob = team.clone("bob")
    assert status(bob) == "ahead"
    bob.init().ws.memory.document.write()
    assert kept_copy(bob) == repo.doc
    bob.remember("b")
    assert status(bob) == "in_sync"


def test_without_a_remote_a_committed_change_of_text_is_a_hand_edit(repo):
    repo.git("remote", "remove", "origin")
    repo.remember("k", "one")
    repo.commit(**{DOC: repo.doc.replace("\none", "\ntyped")})
    assert status(repo) == "edited"
    repo.remember("b")
    assert "typed" in kept_copy(repo)


def test_a_branch_whose_upstream_alone_has_the_document_gets_no_copy_of_it(team, repo):
    repo.git("switch", "-qc", "topic")
    repo.commit()
    repo.git("push", "-q", "origin", "topic")
    bob = team.clone("bob", "--branch=topic")
    bob.git("reset", "-q", "--hard", "origin/main")
    assert not (bob.init() / DOC).exists()
    assert (team.clone("carol").init() / DOC).exists()


def test_a_checkout_older_than_the_document_gets_no_files_that_would_stop_a_pull(team, repo):
    bob = team.clone("bob")
    repo.remember("k")
    repo.commit()
    repo.git("push", "-q")
    repo.ws.sync()
    bob.git("fetch", "-q")
    bob.init().remember("b")
    assert (bob.git("status", "--porcelain"), "pull or merge" in bob.warnings[0]) == ("", True)
    bob.git("pull", "-q")
    assert status(bob) == "behind"


@pytest.mark.parametrize("changed_since", [False, True])
def test_adopting_a_hand_edit_keeps_a_text_that_the_editor_never_saw(repo, changed_since):
    repo.remember("k", "old")
    repo.commit()
    committed = repo.doc
    if changed_since:
        repo.remember("k", "newer")
    repo.commit(**{DOC: committed.replace("\nold", "\nold, with a typo fixed")})
    repo.ws.memory.import_from(DOC)
    assert repo.bodies() == {"k": "old, with a typo fixed"}
    rivals = [c.registers[0].rivals[0].value for c in repo.ws.memory.conflicts()]
    assert rivals == ["newer"] * changed_since
    assert repo.ws.doctor().ok


def test_in_commit_mode_writes_and_syncs_leave_the_file_alone(repo):
    repo.write(".nxs/config.toml", '[document]\nupdate = "commit"\n')
    before = repo.doc
    repo.remember("k")
    repo.ws.sync()
    assert (repo.doc, status(repo)) == (before, "behind")
