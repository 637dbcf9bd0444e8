"""A pattern means the same however it is typed, and reads back as it was stored."""

import pytest

from gitstore import NxsError
from gitstore.base.globs import alternatives, matches
from gitstore.memory.registers import check_applies


def fits(patterns, path):
    return any(matches(each, path) for pattern in patterns for each in alternatives(pattern))


@pytest.mark.parametrize(
    ("typed", "meant", "other"),
    [
        (r"app/\[id\]/**", "app/[id]/page.tsx", "app/i/page.tsx"),
        (r"app/\[id]/**", "app/[id]/page.tsx", "app/d/page.tsx"),
        (r"\[id\].*", "pages/[id].tsx", "pages/i.tsx"),
        (r"**/\[\[...slug\]\]/*.{ts,js}", "app/[[...slug]]/a.js", "app/s]/a.js"),
        (r"app/\(shop\)/\[id\]/*.[jt]s", "app/(shop)/[id]/a.ts", "app/(shop)/[id]/a.cs"),
        (r"my\ docs/**", "my docs/a.md", "my/ docs/a.md"),
        (r"src/\{a,b\}/*", "src/{a,b}/x", "src/a/x"),
        (r"\!notes.md", "!notes.md", "notes.md"),
        (r"app\[id]\**", "app/[id]/page.tsx", "app[id]/page.tsx"),
        (r"src/app\*.py", "src/app/a.py", "src/app*.py"),
        ("“tests/**”, \u2018./docs\u2019", "docs/a.md", "src/docs/a.md"),
        ("“tests/**, docs/**”", "tests/a.py", "src/a.py"),
    ],
)
def test_escapes_separators_and_curly_quotes_are_read(typed, meant, other):
    stored = check_applies(typed)
    assert (fits(stored, meant), fits(stored, other)) == (True, False)
    assert check_applies(stored) == stored


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("“”", "is empty"), ("“!a”", "can match no path"), (r"\[" * 70 + r"\]", "limit")],
)
def test_what_could_not_be_read_back_is_refused(typed, cause):
    with pytest.raises(NxsError, match=cause):
        check_applies(typed)


def test_applies_and_forbid_edit_take_escaped_brackets(repo):
    pattern = r"app/\[id\]/**"
    repo.remember("ids")
    repo.run("nxm", "classify", "ids", "--applies", pattern, "--forbid-edit", f"“{pattern}”")
    [record] = repo.ws.memory.export()
    assert record["applies"] == record["forbid_edit"] == ["app/[[]id]/**"]
