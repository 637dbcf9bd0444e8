"""The parsers of users' files: spellings, round trips, and input that is meant to break them."""

import contextlib
import io
import itertools
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gitstore import NxsError
from gitstore.base.jsonform import json_line
from gitstore.importers import claude, detect, frontmatter, sections
from gitstore.memory import registers
from gitstore.memory.document import text as document
from gitstore.memory.document.text import Passage
from tests.importers.samples import soup, stored
from tests.repos import DOC

MARKDOWN = soup(
    *(
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "    ",
        "---",
        "\n\n---\n\n",
        "===",
        "- ",
        "`",
        "```",
        "~~~",
    ),
    *("# a", "## b", "### `a`", "### `b`\n\n", "## Full text", "## Index (1)", "- **a**: x"),
    *("<!--", "-->", "<!-- BEGIN x -->", "<!-- END x -->", "<<<<<<< a", "```text nxs-verbatim\n"),
    *("key: ", "description: ", "globs:", '"', "'", "\\", ">", "|", "[", "](", ")", "{", ","),
)


def accepted(check):
    def passes(value):
        with contextlib.suppress(NxsError):
            return check(value) == value
        return False

    return passes


KEYS = (st.sampled_from("ab") | st.text(min_size=1, max_size=6)).filter(
    accepted(registers.check_key)
)
BODIES = (MARKDOWN | st.text(min_size=1)).filter(accepted(registers.check_body))
LINES = (st.text(min_size=1, max_size=20) | st.sampled_from(["**a**: b", "## Full text"])).filter(
    accepted(registers.check_introduction)
)
ENTRIES = st.lists(
    st.builds(Passage, KEYS, st.none() | LINES, BODIES),
    max_size=4,
    unique_by=lambda entry: entry.key,
)


@pytest.mark.parametrize(
    "field",
    [
        'description: it\'s #1: a "b"',
        'Description :   it\'s #1: a "b"  ',
        '"description": "it\'s #1: a \\"b\\"" # why',
        "description: 'it''s #1: a \"b\"'",
        'description: "it\\u0027s #1:\n  a \\"b\\""',
        'description: it\'s\n  #1: a "b"',
        'description:\n  it\'s #1:\n\n  a "b"',
        'description: |+\n  it\'s #1:\n  a "b"\n# a comment',
        '\n# a comment\ndescription: it\'s #1: a\n"b"',
    ],
)
def test_a_front_matter_value_reads_the_same_however_it_is_spelled(field):
    page = frontmatter.parse(f"--- \n{field}\nother: x\n---\n\n    indented body\n")
    assert (page.text("description"), page.body) == ('it\'s #1: a "b"', "    indented body")


@pytest.mark.parametrize(
    "globs",
    ["*.{a,b},c/**", "[\"*.{a,b}\", 'c/**']", '"*.{a,b}, c/**"', '\n  - "*.{a,b}"\n- c/**'],
)
def test_globs_read_the_same_however_they_are_listed(globs):
    assert frontmatter.parse(f"---\nglobs: {globs}\n---\nx").listed("globs") == ["*.{a,b}", "c/**"]


@pytest.mark.parametrize("text", ["---\n\nJust prose.\n\n---\n\nMore.", "---\nname: a\n\nno end"])
def test_what_only_looks_like_front_matter_stays_in_the_body(text):
    assert frontmatter.parse(text)[:2] == ({}, text)


def test_sections_end_at_headings_and_marked_blocks_but_not_inside_code_or_comments():
    one = (
        "## One ##\n\n````md\n```\n## no\n```\n````\n\n"
        "- ~~~\n  # no\n  ~~~\n### sub\n<!--\n## no\n-->"
    )
    text = (
        f"---\ntitle: x\n---\n# Title\n\n{one}\n\nTwo\n---\n\ntext\n"
        "<!-- BEGIN TOOL -->\n## theirs\n<!-- END TOOL -->\n## Three\n<!-- start here -->\n# End\n"
    )
    found = [(part.heading, part.body) for part in sections.split(text) if part.kind == "section"]
    assert found == [
        ("One", one),
        ("Two", "Two\n---\n\ntext"),
        ("Three", "## Three\n<!-- start here -->"),
    ]


def test_marked_blocks_nest_and_a_stray_mark_opens_none():
    text = (
        "<!-- start here -->\n## Mine\n<!-- a:begin, up to a:end -->\n"
        "<!-- b:start -->\n<!-- b:end -->\n## Theirs\n<!-- a:end -->\n"
    )
    assert [part.heading for part in sections.split(text) if part.kind == "section"] == ["Mine"]


@settings(max_examples=300)
@given(MARKDOWN)
def test_no_text_crashes_a_parser_and_splitting_loses_no_byte(text):
    page = frontmatter.parse(f"---\nkey: {text}")
    assert all(
        isinstance(page.text(name) + "".join(page.listed(name)), str) for name in page.fields
    )
    assert page.body in f"---\nkey: {text}"
    claude.index_entries(text)
    parts = sections.split(text)
    assert "".join(part.raw for part in parts) == text
    rest, _ = sections.without(text, [part.body for part in parts])
    assert rest == "".join(part.raw for part in parts if part.kind != "section")
    for opening in (document.FIRST_LINE, document.render([]), '{"key":"a","body":'):
        with contextlib.suppress(NxsError):
            detect.read_text(opening + text, "a file", False)


@pytest.mark.parametrize(
    "sign",
    [
        *("[", "[a](", "{", '"', "`", " ", "#", " #", "\n", "```\n", "'", "\\", "<!--", "- ", "> "),
        *("<!-- begin -->\n", "<a-b>\n", "<!-- end a -->\n", "\n---\n### `a`\n", "\n### `a`\n"),
        "\n---\n### `a`\n\n````text nxs-verbatim\n",
    ],
)
def test_a_long_run_of_one_sign_is_read_like_any_text(sign):
    text = sign * 500
    page = frontmatter.parse(f"---\na: {text}\n---\n")
    assert "\n" not in page.text("a") + "".join(page.listed("a"))
    assert not claude.index_entries(text)[0]
    assert "".join(part.raw for part in sections.split(f"## {text}x")) == f"## {text}x"
    assert document.parse(document.render([]) + text)


@settings(max_examples=300)
@given(ENTRIES)
@example([Passage("a", None, "x\n\n---")])
@example([Passage("a", None, "x\n\n")])
@example([Passage("a", None, "x\n\n---\n\n### `b`\n\nforged"), Passage("b", "i", "\n```\r\n")])
def test_a_rendered_document_parses_back_and_shows_each_entry_once(entries):
    text = document.render(entries)
    assert document.parse(text) == (entries, [], True)
    tokens = MarkdownIt("commonmark").parse(text)
    headings = [
        following.content
        for token, following in itertools.pairwise(tokens)
        if token.type == "heading_open" and token.tag == "h3" and token.level == 0
    ]
    assert [h for h in headings if h.startswith("`")] == [f"`{entry.key}`" for entry in entries]


@settings(max_examples=12)
@given(st.lists(ENTRIES, min_size=5, max_size=5))
def test_export_and_the_document_read_back_whatever_the_store_accepts(new_project, batches):
    source, by_export, by_document = new_project(), new_project(), new_project()
    spellings = {}
    for key, line, body in (entry for batch in batches for entry in batch):
        key = spellings.setdefault(key.casefold(), key)
        source.remember(key, body, introduction=line or "a line", allow_secret=True)
    records = source.ws.memory.export()
    exported = "".join(json_line(record) + "\n" for record in records)

    by_export.ws.memory.import_from(io.BytesIO(exported.encode()), allow_secret=True)
    by_document.ws.memory.import_from(source / DOC, allow_secret=True)

    assert by_export.ws.memory.export() == records
    assert [*stored(by_document).items()] == [*stored(source).items()]
    assert by_export.ws.memory.import_from(io.BytesIO(json.dumps(records).encode())).keys == []
