import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitstore.base.text import fenced
from gitstore.pair.record import texts
from gitstore.pair.rules import gates, tsv
from gitstore.pair.rules.document import one_line, parse, with_header


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "line",
    [
        "status: done",
        "STATUS:DONE",
        "  Status :\tDone  ",
        "**Status:** done",
        "- **status**: `done`",
        "status: done (see below)",
        "status:\u00a0done.",
    ],
)
def test_a_header_is_read_in_any_case_and_with_any_line_end(line, end):
    text = end.join(["\ufeff# Report 001: x", "", line, "status: failed", "## Ran", "it"])
    assert (parse(text).word("status"), parse(text).section("ran")) == ("done", "it")


def test_headers_in_sections_and_code_are_only_text():
    document = parse("# Review\n```\nverdict: agreed\n## Fake\n```\n## Checked\nverdict: agreed\n")
    assert (document.headers, list(document.sections)) == ({}, ["checked"])


def test_braces_in_code_are_not_placeholders():
    text = "a `{{ x }}` ${{ secrets.y }}\n~~~\n{{z}}\n~~~\nthe {{goal}}"
    assert parse(text).placeholders == ((5, "{{goal}}"),)


def test_items_join_their_continuations_and_drop_none():
    document = parse("# N\n## A\n- one\n  more\n  - nested\n2. two\n## B\n- None.\n## C\nprose")
    assert document.items("a") == ["one more - nested", "two"]
    assert (document.items("b"), document.items("c")) == ([], ["prose"])


@pytest.mark.parametrize(
    ("text", "minutes"), [("45", 45), ("45 Min", 45), ("1.5 hours", 90), ("soon", None)]
)
def test_a_timebox_may_name_its_unit(text, minutes):
    assert gates.timebox(parse(f"timebox: {text}")) == minutes


@pytest.mark.parametrize("name", texts.TEMPLATES)
def test_no_template_passes_for_filled(name):
    known = dict.fromkeys(("nnn", "slug", "k"), "1")
    assert parse(texts.template(name, **known)).placeholders


@given(st.text(alphabet="`~\n#: a{}"))
def test_nothing_breaks_out_of_a_fence(text):
    document = parse(f"# T\n{fenced(text)}\nstatus: done")
    assert (document.headers, document.sections) == ({"status": "done"}, {})


@given(st.lists(st.text() | st.text(alphabet='\\\t\n\r"=-u0\u2028\x85'), min_size=2, max_size=4))
def test_a_row_holds_any_text_on_one_line(cells):
    line = tsv.row(cells)
    assert len(line.splitlines()) == 1 == len(one_line("x".join(cells)).splitlines())
    assert tsv.rows(line + "\r\n", len(cells)) == ([cells], [])
    (read,) = csv.reader(io.StringIO(line), delimiter="\t")
    assert len(read) == len(cells)
    assert not any(cell.startswith(("=", "+", "@")) for cell in read)


def test_a_header_is_set_among_the_headers_and_never_in_a_section():
    text = "# Review\n\nverdict: accept\n\n## Facts\n\n- despite: a fact\n"
    wanted = text.replace("accept\n", "accept\ndespite: a reason\n")
    assert with_header(text, "despite", "a reason") == wanted
