"""What keeps long texts linear gives the ordinary results. bench/worst_texts.py times it."""

import difflib
import re
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from gitstore.base import diff
from gitstore.base.text import normalized
from gitstore.importers.migration import plan
from gitstore.memory.document import fences

N = 250_000


def test_a_line_of_backticks_is_stored_and_read(repo):
    body = "`" * N + "a" * N + "`"
    repo.run("nxm", "remember", "-", "--key", "k", "--introduction", "line", stdin=body)
    assert repo.doc.endswith(f"### `k`\n\n{body}\n")


def test_equal_headings_are_numbered_in_one_pass(repo, monkeypatch):
    repo.write("CLAUDE.md", "".join(f"## Note\n{n}\n" for n in range(100)))
    asked, free_key = [], plan.free

    def counting(stem, is_taken, tried):
        return free_key(stem, lambda key: asked.append(key) or is_taken(key), tried)

    monkeypatch.setattr(plan, "free", counting)
    keys = [entry.key for entry in repo.ws.memory.migration.plan().entries]
    assert keys == asked == ["note", *(f"note-{n}" for n in range(2, 101))]


@given(st.lists(st.sampled_from(["`", "```", "~", "~~~", " ", "\t", "a"])).map("".join))
def test_a_fence_is_what_it_was_in_the_first_release(line):
    released = re.match(r"([ \t]*)(`{3,}(?!.*`)|~{3,})(.*)", line)
    found = re.match(fences._FENCE, line)
    assert (found and found.groups()) == (released and released.groups())


lines = st.lists(st.sampled_from("abcd"), max_size=30)


@given(lines, lines, st.integers(0, 3))
def test_an_ordinary_diff_is_difflibs(old, new, context):
    expected = [*difflib.unified_diff(old, new, lineterm="", n=context)][2:]
    assert [*diff.unified(old, new, context)] == expected


@given(lines, lines, st.integers(0, 100))
def test_a_coarse_diff_still_leads_from_one_text_to_the_other(monkeypatch, old, new, steps):
    monkeypatch.setattr(diff, "_FREE_STEPS", steps)
    monkeypatch.setattr(diff, "_STEPS_PER_LINE", 0)
    shown = [*diff.unified(old, new, 100)][1:] or [f" {line}" for line in old]
    assert [line[1:] for line in shown if line[0] != "+"] == old
    assert [line[1:] for line in shown if line[0] != "-"] == new


@given(st.text("aé\u0301\u0316\u0323\u0344\u0f73\uff9e가\u1100\u1161\u11a8ﬁ", min_size=1))
def test_a_long_text_is_normalised_as_a_short_one(part):
    text = part * (600 // len(part) + 1)
    for form in ("NFC", "NFKD"):
        assert normalized(form, text) == unicodedata.normalize(form, text)
